"""The cells of the copy: values in place of all formulas, and nothing where nothing shows."""

from collections.abc import Iterator
from urllib.parse import unquote

from costcast.phrases import some_of
from costcast_templates.issue.client_copy.paths import without_paths
from costcast_templates.issue.client_copy.visibility import Visibility
from costcast_templates.xlsx.areas import Area, Place
from costcast_templates.xlsx.calculator import Calculator
from costcast_templates.xlsx.package import drop, keep_attributes, keep_children, link_id
from costcast_templates.xlsx.workbook import SavedWorkbook, Value


def freeze_cells(calculator: Calculator, visibility: Visibility) -> list[str]:
    """Gives notes for the user."""
    book, notes = calculator.book, []
    changed: dict[Place, Value] = {place: book.values.get(place) for place in book.formula_cells}
    texts = {p: text for p, text in _paths(calculator) if p not in visibility.cells}
    if texts:
        notes.append(f"Paths were taken out of these cells: {some_of(list(map(str, texts)))}.")
    # A picture in a cell is saved as an error, with a pointer to the picture.
    pictures = [p for p, cell in book.cells.items() if cell.get("vm") and p not in changed]
    if pictures := [place for place in pictures if place not in visibility.cells]:
        notes.append(f"Pictures inside cells were removed: {some_of(list(map(str, pictures)))}.")
    changed |= texts | dict.fromkeys([*visibility.cells, *pictures])
    for cell in book.cells.values():
        keep_attributes(cell, ("r", "s", "t"))
        keep_children(cell, ("v", "is"))
        for reading in cell.findall("{*}is/{*}rPh"):
            drop(reading)
    for place, value in changed.items():
        book.values.pop(place, None)
        if value not in (None, ""):
            book.values[place] = value
        if place in book.cells or place in book.values:
            book.store(place, book.values.get(place))
    return notes


def _paths(calculator: Calculator) -> Iterator[tuple[Place, str]]:
    """The texts that hold a path, as they are without it."""
    book = calculator.book
    asking = [p for p, each in calculator.translations.items() if each.others & {"CELL", "INFO"}]
    # These may hold any piece of the workbook's own path.
    derived = calculator.dependents.reached(asking, by_roaming=False)
    targets = dict(_linked_files(book))
    for place, value in book.values.items():
        if not isinstance(value, str):
            continue
        text = without_paths(value)
        if text == value and {"/", "\\"} & set(value) and place in derived:
            text = ""
        spelt = value.replace("\\", "/")
        if "/" in spelt and targets.get(place, "").endswith(spelt):
            text = ""
        if text != value:
            yield place, text


def _linked_files(book: SavedWorkbook) -> Iterator[tuple[Place, str]]:
    """A hyperlink's cell shows its target, unless it was given other words."""
    for sheet, part in book.sheets.items():
        targets = {link.id: unquote(link.target) for link in book.package.links(part, "hyperlink")}
        for each in book.package.read(part).iterfind("{*}hyperlinks/{*}hyperlink"):
            target = targets.get(link_id(each) or "", "").replace("\\", "/")
            area = Area.of(sheet, each.get("ref", ""))
            if area and "/" in target and not target.startswith(("http:", "https:")):
                yield area.first, target
