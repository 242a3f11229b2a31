"""How a workbook's total would change on another edition, and why."""

import math
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from costcast.errors import CostcastError, InputError, UnavailableError, quoted
from costcast.formulas.cells import is_blank
from costcast.workspace.between import steps_between
from costcast.workspace.comparing import destination
from costcast.workspace.editions import Edition
from costcast.workspace.registry import Choice
from costcast_templates.book import TOTAL_NAME
from costcast_templates.issued.estimate import open_estimate, pinned_edition
from costcast_templates.saved.answers import PER_PROJECT
from costcast_templates.saved.areas import Area, Place
from costcast_templates.saved.recalculating import Calculator, Outcome
from costcast_templates.saved.workbook import ErrorValue, SavedWorkbook

_MONEY = ("ESCALATE", "ESCALATETOTAL", "PRICEADJUST", "LSPRICE")
# A total below this is taken for a ratio or a chance, which cents would hide.
_SMALLEST_MONEY = 10


class Preview(NamedTuple):
    """`causes` add up to `after - before`. All are rounded to `decimals`: for money, to the cent.

    total: what was added up, in words. notes: sentences that the user must see with the numbers.
    """

    old: Edition
    new: Edition
    total: str
    before: float
    after: float
    causes: dict[str, float]
    decimals: int
    notes: list[str]


class _Total(NamedTuple):
    words: str
    places: list[Place]


def preview_move(
    path: Path, edition: str | None = None, cell: str | None = None, workspace: Choice = None
) -> Preview:
    """From the workbook's pin to `edition`, or else to the newest of the pin's workspace."""
    calculator = open_estimate(path)
    old = pinned_edition(calculator.book, workspace)
    new = destination(old, edition)
    total, start = _total_of(calculator, cell), calculator.on(old)
    notes = calculator.doubts(start)
    before = _amount(calculator.book, total, start, old)
    end = calculator.on(new)
    after = _amount(calculator.book, total, end, new)
    decimals = 2 if abs(before) >= _SMALLEST_MONEY else 6

    def amount_on(step: Edition) -> float:
        if step is new:
            return after
        # Project models change only with the last step.
        if calculator.called <= PER_PROJECT:
            return before
        return _amount(calculator.book, total, calculator.on(step), step)

    causes = _causes(steps_between(old, new), amount_on, before, decimals)
    notes += _new_failures(start, end)
    return Preview(
        old,
        new,
        total.words,
        round(before, decimals),
        round(after, decimals),
        causes,
        decimals,
        notes,
    )


def _causes(
    steps: Iterable[tuple[str, Edition]],
    amount_on: Callable[[Edition], float],
    before: float,
    decimals: int,
) -> dict[str, float]:
    causes, last, together = {}, round(before, decimals), []
    for cause, step in steps:
        together.append(cause)
        # A step fails when an old house view does not fit the new data. The next takes both causes.
        with suppress(CostcastError):
            amount = round(amount_on(step), decimals)
            causes[" and ".join(together).capitalize()] = round(amount - last, decimals)
            last, together = amount, []
    return causes


def _total_of(calculator: Calculator, cell: str | None) -> _Total:
    book = calculator.book
    if cell or book.name(TOTAL_NAME):
        typed = (cell or TOTAL_NAME).strip().removeprefix("=")
        name = book.name(typed)
        alone = Area.of(next(iter(book.sheets)), typed) if len(book.sheets) == 1 else None
        area = book.area(name.text if name else typed) or alone
        if not area or area.shape != (1, 1):
            meant = f"{typed}, which is ={name.text}," if name else quoted(typed)
            raise InputError(
                f"{meant} is not one cell of {book.path}. Give the total's cell with its sheet, "
                f'such as --cell "{next(iter(book.sheets))}!B13".'
            )
        return _Total(f"{name.name} ({area.first})" if name else str(area.first), [area.first])
    starts = [p for p, each in calculator.translations.items() if each.calls & set(_MONEY)]
    remedy = f"Name the total's cell {TOTAL_NAME} (on the command line, --cell does the same)."
    if not starts:
        raise InputError(f"{book.path} has no total to follow. {remedy}")
    used = [name for name in _MONEY if name in calculator.called]
    words = (
        f"The sum of every cell with {' or '.join(used)}, which may count a cost twice. {remedy}"
    )
    return _Total(words, [place for start in starts for place in calculator.filled(start)])


def _amount(book: SavedWorkbook, total: _Total, outcome: Outcome, edition: Edition) -> float:
    amounts = []
    for place in total.places:
        if place in outcome.unknown:
            raise UnavailableError(
                f"{place} cannot be worked out here: {outcome.unknown[place]}. Choose a cell ahead "
                "of that with --cell, or make a copy with `costcast pin` and open it."
            )
        value = outcome.at(place, book)
        if isinstance(value, ErrorValue):
            reason = outcome.failures[0] if outcome.failures else "Mend the cells that it reads."
            raise UnavailableError(f"{place} is {value} on edition {edition.pin}. {reason}")
        if isinstance(value, float):
            amounts.append(value)
        elif len(total.places) == 1:
            held = "nothing" if is_blank(value) else quoted(value)
            raise InputError(f"{place} holds {held}, not a total. Give another cell with --cell.")
    return math.fsum(amounts)


def _new_failures(start: Outcome, end: Outcome) -> list[str]:
    """IFERROR may hide these, or they may lie outside the total."""
    if len(end.failures) <= len(start.failures):
        return []
    earlier = set(map(str, start.failures))
    reason = next((each for each in end.failures if str(each) not in earlier), end.failures[0])
    return [f"Some formulas that work now would fail on the new edition. The first: {reason}"]
