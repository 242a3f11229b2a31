"""A copy of a workbook on another edition, with none of the old edition's numbers left in it."""

import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from costcast.editions.diff import destination
from costcast.editions.edition import Edition
from costcast.editions.pins import PIN_NAME, Pins
from costcast.errors import CostcastError
from costcast.phrases import some_of
from costcast.workspace.registry import Choice
from costcast_templates.builder.book import before_pin
from costcast_templates.issue.estimate import open_estimate, pinned_edition
from costcast_templates.xlsx.areas import Place
from costcast_templates.xlsx.calculator import Calculator
from costcast_templates.xlsx.package import add_child, drop, section
from costcast_templates.xlsx.tokens import text_constant
from costcast_templates.xlsx.workbook import ErrorValue, SavedWorkbook, Value

# The start of a workbook's elements, in the order that the format demands.
_ORDER = ("sheets", "functionGroups", "externalReferences", "definedNames", "calcPr")
# A template's header gives the title of one edition, for as long as that is the pin.
_HEADER = re.compile(rf'IF\({PIN_NAME}="[^"]*","[^"]*\. Pin: ","Edition "\)')


class Pinned(NamedTuple):
    workbook: bytes
    edition: Edition
    notes: list[str]


def pinned_copy(path: Path, edition: str | None = None, workspace: Choice = None) -> Pinned:
    """On `edition`, or else on the newest of the pin's workspace."""
    calculator = open_estimate(path)
    # With a full pin to move to, the old one may be lost or mistyped.
    if not workspace and "/" not in (edition or "") and calculator.book.pin:
        new = destination(pinned_edition(calculator.book, None), edition)
    else:
        new = Pins(workspace, edition).edition()
    notes = move_pin(calculator, new)
    return Pinned(calculator.book.package.to_bytes(), new, notes)


def move_pin(calculator: Calculator, edition: Edition) -> list[str]:
    """A cell that cannot be worked out for sure is left with no value. Gives notes for the user."""
    book, doubtful = calculator.book, set[Place]()
    with suppress(CostcastError):
        old = pinned_edition(book, edition.workspace.folder)
        start = calculator.on(old)
        doubtful = set(calculator.differing(start)) - book.placeholders
        doubtful |= calculator.confirmed(start).unknown.keys()
    outcome = calculator.on(edition)
    empty = [*outcome.unknown, *(doubtful - outcome.unknown.keys())]
    for place, value in (outcome.values | dict.fromkeys(empty)).items():
        book.store(place, value)
    _write_pin(book, edition.pin)
    _retitle_headers(book, edition, outcome.values)
    _forget_other_values(book)
    notes = []
    if empty:
        cells = some_of([str(place) for place in sorted(empty)])
        notes.append(f"These cells have no value until the copy is recalculated: {cells}.")
    if failed := [str(p) for p, value in outcome.values.items() if isinstance(value, ErrorValue)]:
        reason = outcome.failures[0] if outcome.failures else ""
        notes.append(
            f"These cells hold errors on this edition: {some_of(failed)}. {reason}".strip()
        )
    return notes


def _write_pin(book: SavedWorkbook, pin: str) -> None:
    root = book.package.edit(book.part)
    for name in book.every_name(PIN_NAME):
        if area := book.area(name.text):
            book.replace_formula(area.first, pin)
        else:
            name.element.text = text_constant(pin)
    if not book.name(PIN_NAME):
        element = add_child(section(root, "definedNames", _ORDER), "definedName")
        element.set("name", PIN_NAME)
        element.text = text_constant(pin)


def _retitle_headers(book: SavedWorkbook, edition: Edition, worked: dict[Place, Value]) -> None:
    title, pin = f"{edition.manifest.title}. Pin: ", edition.pin
    for place, formula in book.formulas.items():
        if (found := _HEADER.search(formula.text)) and isinstance(shown := worked.get(place), str):
            book.store(place, shown.replace(f"Edition {pin}", title + pin))
            book.cells[place].find("{*}f").text = formula.text.replace(
                found[0], before_pin(edition)
            )


def _forget_other_values(book: SavedWorkbook) -> None:
    """Charts and pivot tables keep copies of the cells that they show."""
    package = book.package
    section(package.edit(book.part), "calcPr", _ORDER).set("fullCalcOnLoad", "1")
    for part in package.parts_of_type("chart+xml"):
        for cache in list(package.edit(part).iter("{*}numCache", "{*}strCache")):
            # A series from another workbook has nothing but its copy.
            if not re.search(r"\[[1-9]", cache.getparent().findtext("{*}f") or ""):
                drop(cache)
    for part in package.parts_of_type("pivotCacheDefinition+xml"):
        package.edit(part).set("refreshOnLoad", "1")
