"""Export Values: a copy for a client, which needs no add-in."""

import re
from pathlib import Path
from typing import NamedTuple

from costcast.errors import CostcastError, InputError
from costcast.formulas.cells import is_blank
from costcast.phrases import some_of
from costcast.workspace.registry import Choice
from costcast_templates.issued.estimate import open_estimate, pinned_edition
from costcast_templates.issued.surprises import surprises
from costcast_templates.issued.trimming import hide_spare_rows, remove_lists
from costcast_templates.saved.areas import Area, Place, split_sheet
from costcast_templates.saved.links import unlink_addin
from costcast_templates.saved.package import drop
from costcast_templates.saved.recalculating import Calculator, Outcome
from costcast_templates.saved.tokens import copied
from costcast_templates.saved.translating import Translation
from costcast_templates.saved.workbook import ErrorValue, Name, SavedWorkbook, Value
from costcast_templates.terms import text_constant

_LONGEST_FORMULA = 8192


class Export(NamedTuple):
    """`cells` counts those that now hold a value in place of a formula."""

    workbook: bytes
    cells: int
    notes: list[str]


def export_values(path: Path, workspace: Choice = None) -> Export:
    """The stored values are what the user saw. The edition, if it is at hand, only checks them."""
    calculator = open_estimate(path)
    book, outcome = calculator.book, None
    try:
        outcome = calculator.on(pinned_edition(book, workspace))
        notes = calculator.doubts(outcome)
    except CostcastError as error:
        notes = [f"The stored values were not checked against their edition. {error}"]
    unlink_addin(book)
    held = [name for name in book.names.values() if _translated(book, name).calls]
    constants = {name: _constant(calculator, name, outcome) for name in held}
    for name, constant in constants.items():
        name.element.text = constant or name.element.text
    starts = [
        place
        for place, formula in book.formulas.items()
        if calculator.translations[place].calls
        and (not held or Translation(book, place, formula.text).calls)
    ]
    places = [place for start in starts for place in calculator.filled(start)]
    _check_values(book, starts, places, outcome)
    _fix_spill_references(book, starts)
    for place in places:
        book.replace_formula(place, book.values.get(place))
    hide_spare_rows(book)
    remove_lists(book)
    notes += _remove_the_rest(book, [name for name in held if not constants[name]])
    notes += surprises(calculator)
    return Export(book.package.to_bytes(), len(places), list(dict.fromkeys(notes)))


def _translated(book: SavedWorkbook, name: Name, offset: int = 0) -> Translation:
    """As seen from A1, or from a cell that far down and across."""
    place = Place(name.sheet or next(iter(book.sheets)), 1 + offset, 1 + offset)
    return Translation(book, place, copied(name.text, offset, offset))


def _constant(calculator: Calculator, name: Name, outcome: Outcome | None) -> str | None:
    """A name's value as a formula. It has none if it depends on the cell that uses it."""
    book = calculator.book
    formula, elsewhere = _translated(book, name), _translated(book, name, 1)
    if not outcome or outcome.unknown or formula.obstacle or formula.text != elsewhere.text:
        return None
    rows = calculator.table(formula)
    if not rows or any(isinstance(cell, ErrorValue) for row in rows for cell in row):
        return None
    text = ";".join(",".join(map(_written, row)) for row in rows)
    text = text if len(rows) == len(rows[0]) == 1 else f"{{{text}}}"
    return text if len(text) <= _LONGEST_FORMULA else None


def _written(value: Value) -> str:
    return text_constant(value or "") if isinstance(value, str | None) else repr(value).upper()


def _check_values(
    book: SavedWorkbook, starts: list[Place], places: list[Place], outcome: Outcome | None
) -> None:
    if errors := book.errors(places):
        raise InputError(
            f"{book.path} has errors in Costcast's cells: {some_of(errors)}. Mend them (EXPLAIN "
            "gives the reason), save it, and export again."
        )
    worked = outcome.values if outcome else {}
    missing = [place for place in starts if place not in book.values]
    # A program that could not work a formula out may have left 0 or nothing in its place.
    missing += [p for p in places if not book.values.get(p) and _is_something(worked.get(p))]
    if missing:
        cells = some_of([str(place) for place in dict.fromkeys(missing)])
        raise InputError(
            f"{book.path} has no stored value for {cells}. "
            "Open it with the add-in, recalculate, save it, and export again."
        )


def _is_something(value: Value) -> bool:
    return abs(value) > 1e-6 if isinstance(value, int | float) else not is_blank(value)


def _fix_spill_references(book: SavedWorkbook, starts: list[Place]) -> None:
    """`B2#` means nothing once B2 holds a value, so it becomes the range that B2 filled."""
    areas = {place: book.formulas[place].area for place in starts}
    for place, formula in book.formulas.items():
        if (text := _without_spills(book, formula.text, place.sheet, areas)) != formula.text:
            book.package.edit(book.sheets[place.sheet])
            _write_formula(book, place, text)
    sheets = {part: sheet for sheet, part in book.sheets.items()}
    for part, element in book.package.formula_elements():
        if (
            text := _without_spills(book, element.text, sheets.get(part, ""), areas)
        ) != element.text:
            book.package.edit(part)
            element.text = text


def _write_formula(book: SavedWorkbook, place: Place, text: str) -> None:
    """Cells that shared one formula each get their own."""
    element = book.cells[place].find("{*}f")
    element.text = text
    if element.get("t") == "shared":
        group = f"{{*}}sheetData/{{*}}row/{{*}}c/{{*}}f[@si='{element.get('si')}']"
        members = set(book.package.read(book.sheets[place.sheet]).iterfind(group))
        for other, formula in book.formulas.items():
            if (member := book.cells[other].find("{*}f")) in members:
                member.attrib.clear()
                member.text = text if other == place else formula.text


def _without_spills(book: SavedWorkbook, text: str, sheet: str, areas: dict[Place, Area]) -> str:
    def plain(found: re.Match[str]) -> str:
        name = found[1] and book.name(found[1], sheet)
        own, address = split_sheet(name.text if name else found[1] or "")
        anchor = Area.of(book.sheet_named(own or sheet) or "", address)
        if not anchor or anchor.first not in areas:
            return found[0]
        return anchor.prefix * bool(own) + areas[anchor.first].address

    spill = r"\"[^\"]*\"|_xlfn\.ANCHORARRAY\(((?:'[^']*'|[^()'])+)\)"
    return re.sub(spill, plain, text) if "ANCHORARRAY" in text else text


def _remove_the_rest(book: SavedWorkbook, names: list[Name]) -> list[str]:
    """Names with no one value, tables' column formulas, and the folder that Excel saved it in."""
    package, notes = book.package, []
    root = package.edit(book.part)
    corner = Place(next(iter(book.sheets)), 1, 1)
    for part in package.parts_of_type("table+xml"):
        for element in package.edit(part).findall("{*}tableColumns/{*}tableColumn/{*}*"):
            if element.text and Translation(book, corner, element.text).calls:
                drop(element)
    for name in names:
        drop(name.element)
    if names:
        lost = some_of([name.name for name in names])
        notes.append(
            f"These names had no one value, and were left out: {lost}. Their cells keep theirs."
        )
    for section in root.findall("{*}definedNames"):
        if not len(section):
            drop(section)
    for folder in root.findall("{*}AlternateContent/{*}Choice/{*}absPath"):
        drop(folder.getparent().getparent())
    return notes
