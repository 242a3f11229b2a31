"""Which sheets and cells a reader of the workbook sees."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator

from xlsxwriter.utility import xl_col_to_name

from costcast.formulas.cells import is_blank
from costcast.formulas.risk_tables import SIMULATED_AMOUNT
from costcast.phrases import row_list, shortened, some_of
from costcast_templates.builder.book import HELPER_NOTES, ROWS_NAME
from costcast_templates.builder.line_list import HINT
from costcast_templates.issue.client_copy.styles import Styles
from costcast_templates.xlsx.areas import Area, Place
from costcast_templates.xlsx.package import TRUE, Element
from costcast_templates.xlsx.workbook import SavedWorkbook

# A row in points, or a column in characters, that is smaller than this shows nothing.
_LEAST_HEIGHT, _LEAST_WIDTH = 2.0, 0.3
_SHEET_KINDS = ("worksheet", "chartsheet")
_SHOWS_NOTHING = re.compile(r'(?:""|" "|\\? |\[\w+\])*')


class Visibility:
    """`sheets`, `rows` and `columns` are the hidden ones, and `cells` all that show no value.

    left_out: further sheets that the copy goes without, of which the user has been told.
    """

    def __init__(self, book: SavedWorkbook, styles: Styles, left_out: Collection[str] = ()) -> None:
        self._book, self._left_out = book, left_out
        shown = {link.target for link in book.package.links(book.part) if link.kind in _SHEET_KINDS}
        self.sheets = [
            name
            for name, part in book.sheets.items()
            if name in book.hidden_sheets or part not in shown or self._goes_unsaid(name)
        ]
        self.rows: dict[str, set[int]] = {}
        self.columns: dict[str, set[int]] = {}
        self._in_merges: dict[Place, bool] = {}
        for sheet, part in book.sheets.items():
            self._read(sheet, book.package.read(part))
        self.cells = {
            place
            for place, value in book.values.items()
            if not self._is_in_view(place) or _is_masked(styles.number_format(place), value)
        }

    def is_folded(self, place: Place) -> bool:
        """Whether it is in a hidden row or column."""
        return place.row in self.rows[place.sheet] or place.column in self.columns[place.sheet]

    def notes(self) -> Iterator[str]:
        book = self._book
        if sheets := [each for each in self.sheets if not self._goes_unsaid(each)]:
            yield f"Hidden sheets were removed: {some_of(sheets)}."
        rows, columns = defaultdict[str, set[int]](set), defaultdict[str, set[int]](set)
        others = []
        for place in sorted(self.cells):
            if place.sheet in self.sheets or is_blank(value := book.values[place]) or value == HINT:
                continue
            if place.column in self.columns[place.sheet]:
                columns[place.sheet].add(place.column)
            elif place.row in self.rows[place.sheet]:
                rows[place.sheet].add(place.row)
            elif value:
                others.append(str(place))
        emptied = [f"{shortened(row_list(list(own)))} of {sheet}" for sheet, own in rows.items()]
        for place in (p for p in self.cells if book.values[p] == SIMULATED_AMOUNT):
            columns[place.sheet].discard(place.column)  # The cost plan hides it by itself.
        for sheet, own in ((sheet, own) for sheet, own in columns.items() if own):
            letters = some_of([xl_col_to_name(column - 1) for column in sorted(own)])
            emptied.append(f"column{'s' * (len(own) > 1)} {letters} of {sheet}")
        if emptied:
            yield (
                f"Hidden rows and columns were emptied: {'; '.join(emptied)}. Totals keep their "
                "values. To send them, unhide them and export again."
            )
        if others:
            yield f"Cells whose value does not show were emptied: {some_of(others)}."

    def _goes_unsaid(self, sheet: str) -> bool:
        """As do a template's Lists, which name all of a team's trades, and its Workings."""
        return self._book.subtitle(sheet) in HELPER_NOTES or sheet in self._left_out

    def _is_in_view(self, place: Place) -> bool:
        if place.sheet in self.sheets:
            return False
        return self._in_merges.get(place, not self.is_folded(place))

    def _read(self, sheet: str, root: Element) -> None:
        rows = self.rows[sheet] = {
            int(row.get("r"))
            for row in root.iterfind("{*}sheetData/{*}row")
            if row.get("hidden") in TRUE or float(row.get("ht", _LEAST_HEIGHT)) < _LEAST_HEIGHT
        }
        columns = self.columns[sheet] = {
            number
            for each in root.iterfind("{*}cols/{*}col")
            if each.get("hidden") in TRUE or float(each.get("width", _LEAST_WIDTH)) < _LEAST_WIDTH
            for number in range(int(each.get("min")), int(each.get("max")) + 1)
        }
        for merge in root.iterfind("{*}mergeCells/{*}mergeCell"):
            if area := Area.of(sheet, merge.get("ref", "")):
                # Merged cells show their first value, wherever any of them is in view.
                self._in_merges |= dict.fromkeys(self._book.used(area).places(), False)
                self._in_merges[area.first] = not (
                    rows.issuperset(range(area.top, area.bottom + 1))
                    or columns.issuperset(range(area.left, area.right + 1))
                )


def hide_spare_rows(book: SavedWorkbook) -> None:
    """Those after the last line of a template's list."""
    for name in book.every_name(ROWS_NAME):
        if not (area := book.area(name.text)):
            continue
        used = [
            place.row
            for place, value in book.values.items()
            if place.sheet == area.sheet and not is_blank(value) and value != HINT
        ]
        last = max((row for row in used if area.top <= row <= area.bottom), default=area.top)
        for row in book.package.edit(book.sheets[area.sheet]).iterfind("{*}sheetData/{*}row"):
            if last < int(row.get("r")) <= area.bottom:
                row.set("hidden", "1")


def _is_masked(number_format: str, value: object) -> bool:
    """A format such as `;;;` has a section for positive, negative, zero and text."""
    if ";" not in number_format:
        return False
    if isinstance(value, float):
        number = 0 if value > 0 else 1 if value < 0 else 2
    elif isinstance(value, str):
        number = 3
    else:
        return False
    sections = number_format.split(";")
    return number < len(sections) and bool(_SHOWS_NOTHING.fullmatch(sections[number]))
