"""Opening a saved estimate, and finding its edition."""

from pathlib import Path

from costcast import remedies
from costcast.editions.edition import Edition
from costcast.editions.pins import Pins
from costcast.errors import InputError
from costcast.workspace.registry import Choice
from costcast_templates.builder.checks import FAULTS
from costcast_templates.xlsx.calculator import Calculator
from costcast_templates.xlsx.workbook import SavedWorkbook


def open_estimate(path: Path) -> Calculator:
    calculator = Calculator(SavedWorkbook(path))
    if not calculator.called:
        raise InputError(
            f"{path} has no Costcast formula. Give the working estimate, not a copy with values "
            "only."
        )
    for fault in (value for value in calculator.book.values.values() if value in FAULTS):
        raise InputError(f"{path} has no total. {fault} Then save it, and try again.")
    return calculator


def pinned_edition(book: SavedWorkbook, workspace: Choice) -> Edition:
    if not book.pin:
        raise InputError(
            f"{book.path} has no pin, so nothing says which edition gave its numbers. Recalculate "
            "and save it with the add-in.",
            remedies.PINNED_COPY,
        )
    return Pins(workspace, book.pin).edition()
