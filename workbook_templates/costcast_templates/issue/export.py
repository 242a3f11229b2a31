"""Export Values: a copy for a client, which holds what the estimate shows and nothing else."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from costcast.errors import CostcastError, InputError
from costcast.formulas.cells import is_blank
from costcast.phrases import some_of
from costcast.workspace.registry import Choice
from costcast_templates.builder.book import RISK_NOTES
from costcast_templates.issue.client_copy.basis_rows import (
    drop_prompts,
    surprises_in_basis,
    withhold_in_basis,
)
from costcast_templates.issue.client_copy.basis_sheets import BasisCheck
from costcast_templates.issue.client_copy.cells import freeze_cells
from costcast_templates.issue.client_copy.charts import Charts
from costcast_templates.issue.client_copy.drawings import clean_drawings, clean_pictures
from costcast_templates.issue.client_copy.hidden_names import HiddenNames
from costcast_templates.issue.client_copy.parts import WORKBOOK_TYPES, clean_workbook, removals
from costcast_templates.issue.client_copy.rules import freeze_rules
from costcast_templates.issue.client_copy.sheets import clean_sheet
from costcast_templates.issue.client_copy.styles import Styles, drop_unused_texts
from costcast_templates.issue.client_copy.visibility import Visibility, hide_spare_rows
from costcast_templates.issue.estimate import open_estimate, pinned_edition
from costcast_templates.xlsx.areas import Place
from costcast_templates.xlsx.calculator import Calculator, Outcome, on_stored_values
from costcast_templates.xlsx.links import unlink_addin
from costcast_templates.xlsx.tokens import tokens
from costcast_templates.xlsx.workbook import SavedWorkbook, Value


class Export(NamedTuple):
    """`cells` counts those that now hold a value in place of a formula."""

    workbook: bytes
    cells: int
    notes: list[str]


def export_values(path: Path, workspace: Choice = None, suffix: str = ".xlsx") -> Export:
    """The stored values are what the user saw. The edition, if it is at hand, only checks them.

    suffix: that of the file to be made, since Excel opens none whose content says otherwise.
    """
    if suffix.lower() not in WORKBOOK_TYPES:
        raise InputError(f"A {suffix} file would not open. End the copy's name with .xlsx.")
    calculator = open_estimate(path)
    book = calculator.book
    outcome, notes = _settle_values(calculator, workspace)
    basis = BasisCheck(calculator, outcome, workspace)
    superseded, about_basis = basis.superseded()
    try:
        notes += [*about_basis, *_strip(calculator, suffix, basis, superseded)]
    except (ValueError, LookupError, TypeError) as error:
        raise error if isinstance(error, CostcastError) else book.package.damaged() from None
    frozen = sum(place in book.values for place in book.formula_cells)
    return Export(book.package.to_bytes(), frozen, notes)


def _settle_values(calculator: Calculator, workspace: Choice) -> tuple[Outcome | None, list[str]]:
    """Make sure that every formula has its value, since nothing will work one out in the copy.

    Gives the workbook on its edition, if that is at hand, and notes.
    """
    book, worked, outcome = calculator.book, dict[Place, Value](), None
    own = [p for p in book.formulas if calculator.translations[p].calls]
    own_cells = {place for start in own for place in calculator.filled(start)}
    if errors := book.errors(sorted(own_cells)):
        raise InputError(
            f"{book.path} has errors in Costcast's cells: {some_of(errors)}. Fix them (EXPLAIN "
            "gives the reason), save it, and export again."
        )
    # A program that does not work formulas out leaves 0 or nothing in their place.
    empty = book.placeholders | own_cells | (book.formulas.keys() - book.values.keys())
    empty = {place for place in empty if not book.values.get(place)}
    try:
        outcome = calculator.on(pinned_edition(book, workspace))
        worked = outcome.values
        book.values |= {p: worked[p] for p in empty - own_cells if worked.get(p) is not None}
        notes = calculator.doubts(outcome)
    except CostcastError as error:
        notes = [f"The stored values were not checked against their edition. {error}"]
        tests = [(p, book.formulas[p].text) for p in empty if p in book.formulas]
        worked = dict(zip(dict(tests), on_stored_values(book, tests), strict=True))
    missing = {place for place in book.formulas if place not in book.values}
    missing |= {p for p in empty if not book.values.get(p) and _is_something(worked.get(p))}
    if missing:
        raise InputError(
            f"{book.path} has no stored value for {some_of(list(map(str, sorted(missing))))}. "
            "Open it with the add-in, recalculate, save it, and export again."
        )
    return outcome, notes


def _is_something(value: Value) -> bool:
    return abs(value) > 1e-6 if isinstance(value, int | float) else not is_blank(value)


def _strip(
    calculator: Calculator, suffix: str, basis: BasisCheck, superseded: list[str]
) -> list[str]:
    book = calculator.book
    # The link to the add-in is no news to the user.
    unlink_addin(book)
    removed = some_of(list(removals(book.package)), 8)
    notes = [f"These were removed: {removed}."] if removed else []
    hide_spare_rows(book)
    styles = Styles(book)
    visibility = Visibility(book, styles, superseded)
    hidden = HiddenNames(calculator, visibility)
    notes += basis.file_notes(hidden)
    if compared := hidden.comparables_sheets():
        visibility = Visibility(book, styles, [*superseded, *compared])
        notes.append(f"The sheet {some_of(compared)} is about a hidden line, and was left out.")
    shown = [sheet for sheet in book.sheets if sheet not in visibility.sheets]
    if not shown:
        raise InputError(f"Every sheet of {book.path} is hidden. Unhide those that are to be sent.")
    notes += visibility.notes()
    notes += freeze_rules(book, shown)
    withheld = hidden.withhold_in_reports()
    if basis.kept:
        withheld += withhold_in_basis(book, basis.kept, hidden)
    Charts(book, visibility, styles).freeze()
    places = ["charts"] * hidden.withhold_in_charts()
    places += [str(place) for place in withheld if place not in visibility.cells]
    if places:
        notes.append(f"Hidden lines and risks are withheld here too: {some_of(places)}.")
    notes += freeze_cells(calculator, visibility)
    for sheet in visibility.sheets:
        book.remove_sheet(sheet)
    if basis.kept:
        notes += drop_prompts(book, basis.kept)
        notes += surprises_in_basis(book, basis.kept, f"The sheet {basis.kept}")
    notes += hidden.notes()
    notes += clean_drawings(book, visibility)
    for sheet in shown:
        clean_sheet(book, sheet)
    notes += _surprises(calculator, styles)
    styles.drop_unused()
    drop_unused_texts(book)
    clean_workbook(book, suffix)
    clean_pictures(book.package)
    return list(dict.fromkeys(notes))


def _surprises(calculator: Calculator, styles: Styles) -> Iterator[str]:
    """What stays in the copy that its sender might not expect."""
    book = calculator.book
    if errors := book.errors(book.values):
        yield f"These cells show errors: {some_of(errors)}."
    if faint := [str(place) for place in book.values if styles.is_camouflaged(place)]:
        yield f"These cells have text in the colour of their background: {some_of(faint)}."
    if unprinted := list(map(str, _outside_print_areas(book))):
        yield f"These cells are outside the print area, but in the copy: {some_of(unprinted)}."
    for head in (place for place, value in book.values.items() if value == RISK_NOTES):
        below = (p for p in book.values if p._replace(row=head.row) == head and p.row > head.row)
        if written := [str(place) for place in sorted(below) if not is_blank(book.values[place])]:
            yield (
                f"Your notes under {RISK_NOTES} are in the copy: {some_of(written)}. If they are "
                "internal, hide that column and export again."
            )
    labels = (place for place, value in book.values.items() if value == "House view")
    reasons = (place._replace(column=place.column + 2) for place in sorted(labels))
    if explained := [str(place) for place in reasons if place in book.values]:
        yield f"These cells give your team's reason for a house view: {some_of(explained)}."
    for place, formula in calculator.translations.items():
        if "COMPARABLES" in formula.calls and place in book.values:
            yield f"The sheet {place.sheet} shows the prices of your past projects."


def _outside_print_areas(book: SavedWorkbook) -> Iterator[Place]:
    printed = {
        name.sheet: [area for each in tokens(name.text) if (area := book.area(each.text))]
        for name in book.every_name("_xlnm.Print_Area")
    }
    for place in sorted(book.values):
        if (areas := printed.get(place.sheet)) and not any(each.holds(place) for each in areas):
            yield place
