"""A saved formula, restated in plain references for the calculator, with all that it reads."""

import copy
import re
from functools import cache

import formualizer

from costcast.editions.pins import PIN_NAME
from costcast_templates.xlsx.areas import Area, Place, split_sheet
from costcast_templates.xlsx.functions import REPLACED
from costcast_templates.xlsx.tokens import Token, copied, tokens
from costcast_templates.xlsx.workbook import ExcelTable, Name, SavedWorkbook

PIN_FUNCTION = "COSTCAST_PIN"
# Nothing in the formula says which cells these read.
_ROAMING = {"INDIRECT", "OFFSET", "TABLE"}
# Their results depend on formats, the computer or a what-if table, which the calculator lacks.
_UNFOLLOWED = {"CELL", "INFO", "TABLE"}
_SKIPPING = re.compile(r"AGGREGATE\(|SUBTOTAL\((?!\s*\d\d?\s*,)", re.IGNORECASE)
_DEEPEST_NAME = 20


class Translation:
    """calls: Costcast's formulas in it, also through names. others: its other functions.

    roams: whether it may read any cell, as INDIRECT may. obstacle: why it cannot be worked out.
    original: the translation higher in its column that it is a copy of, or else itself.
    """

    def __init__(self, book: SavedWorkbook, place: Place, formula: str) -> None:
        self._book, self.place, self._formula, self.original = book, place, formula, self
        self.reads: list[Area] = []
        self._relative: dict[int, str] = {}  # The addresses that move with a copy, by their places.
        self.calls: set[str] = set()
        self.others: set[str] = set()
        self.reads_pin = self.roams = self.is_subtotal = False
        self.obstacle = ""
        self.text = self._restated(formula, 0)
        if self.is_subtotal and any(map(self._skips_rows, self.reads)):
            self.obstacle = "a subtotal over hidden rows"

    def copied_to(self, place: Place, formula: str) -> "Translation | None":
        """The translation of a formula in the same column, if that is a copy of this one."""
        down = place.row - self.place.row
        if self.obstacle or self.is_subtotal or copied(self._formula, down) != formula:
            return None
        moved = copy.copy(self)
        moved.place, moved.text, moved.reads = place, copied(self.text, down), list(self.reads)
        for number, address in self._relative.items():
            area = self.reads[number]
            moved.reads[number] = Area.of(area.sheet, copied(address, down)) or area
        return moved

    def _read(self, area: Area, address: str) -> str:
        """Note a reference, and give it with its sheet."""
        if copied(address, 1) != address:
            self._relative[len(self.reads)] = address
        self.reads.append(area)
        return area.prefix + address

    def _skips_rows(self, area: Area) -> bool:
        """The calculator sees every row, as SUBTOTAL(9, ...) does where no filter is on."""
        hidden = self._book.hidden_rows.get(area.sheet, [])
        skips = area.sheet in self._book.filtered_sheets or _SKIPPING.search(self.text)
        return bool(skips) and any(area.top <= row <= area.bottom for row in hidden)

    def _restated(self, formula: str, depth: int) -> str:
        words: list[str] = []
        inside: list[Token] = []
        for token in tokens(formula):
            kind, text = token
            if kind in ("Sep Arg", "Func Close") and inside and inside[-1].is_costcast:
                # The calculator would hand over an omitted argument as 0.
                last = next(word for word in reversed(words) if word.strip())
                words += ['""'] * last.endswith((",", "("))
            if kind == "call":
                text = self._call(token, depth)
            elif kind == "reference":
                text = self._reference(text, depth, inside[-1].function if inside else "")
            elif kind == "unreadable":
                self.obstacle, self.roams = "a formula that cannot be read", True
            if kind == "call" or kind.endswith("Open"):
                inside.append(token)
            elif kind.endswith("Close") and inside:
                inside.pop()
            words.append(text)
        return "".join(words)

    def _call(self, token: Token, depth: int) -> str:
        function = token.function
        self.roams |= function in _ROAMING
        self.is_subtotal |= function in ("SUBTOTAL", "AGGREGATE")
        if token.is_costcast:
            self.calls.add(function)
            return f"{function}("
        if function in ("SINGLE", "ANCHORARRAY"):
            return "@(" if function == "SINGLE" else "("
        self.others.add(function)
        if name := self._book.name(function, self.place.sheet):
            self._named(name, depth)
        if name or function in _UNFOLLOWED or not (function in REPLACED or _is_known(function)):
            self.obstacle = f"the function {function}"
        return token.text

    def _reference(self, text: str, depth: int, function: str) -> str:
        sheet, rest = split_sheet(text)
        if rest.lower().startswith("_xlpm."):
            return text
        # Excel writes [0]! for a name of the workbook itself.
        sheets = self._sheets(sheet) if sheet not in ("", "[0]") else [self.place.sheet]
        areas = [area for each in sheets if (area := Area.of(each, rest))]
        if areas and function == "ANCHORARRAY":
            return f"{self._read(areas[0], rest)}#"
        if areas:
            return ",".join(self._read(area, rest) for area in areas)
        if sheets and (name := self._book.name(rest, sheets[0])):
            return self._named(name, depth)
        if sheets and rest.casefold() == PIN_NAME.casefold():
            self.reads_pin = True
            return f"{PIN_FUNCTION}()"
        table = self._book.tables.get(rest.partition("[")[0].casefold())
        if sheets and table and (area := _part_of_table(table, rest, self.place.row)):
            is_relative = "#this row" in rest.casefold()
            return self._read(area, area.address.replace("$", "") if is_relative else area.address)
        self.obstacle = f"the reference {text}"
        return text

    def _sheets(self, span: str) -> list[str]:
        """One sheet, or all from `First:Last`. None if it is another workbook's."""
        names, ends = list(self._book.sheets), map(self._book.sheet_named, span.split(":"))
        places = [names.index(end) if end else -1 for end in ends]
        return names[min(places) : max(places) + 1] if min(places) >= 0 else []

    def _named(self, name: Name, depth: int) -> str:
        if name.name.casefold() == PIN_NAME.casefold():
            self.reads_pin = True
            return f"{PIN_FUNCTION}()"
        if depth > _DEEPEST_NAME or self.obstacle.startswith("the circular"):
            self.obstacle = f"the circular name {name.name}"
            return name.name
        # A name's relative references are saved as seen from A1.
        seen = copied(name.text, self.place.row - 1, self.place.column - 1)
        return f"({self._restated(seen, depth + 1)})"


class Translator:
    """Most of a large workbook's formulas are filled down a column. It parses only the first."""

    def __init__(self, book: SavedWorkbook) -> None:
        self._book = book
        self._last: dict[tuple[str, int], Translation] = {}

    def of(self, place: Place, formula: str) -> Translation:
        column = place.sheet, place.column
        if column in self._last and (found := self._last[column].copied_to(place, formula)):
            return found
        self._last[column] = Translation(self._book, place, formula)
        return self._last[column]


def _part_of_table(table: ExcelTable, reference: str, row: int) -> Area | None:
    """From a structured reference, such as `Lines[[#This Row],[Cost]]`."""
    items = re.findall(r"\[((?:'.|[^\[\]'])+)\]", reference.casefold())
    whole = table.area
    first, last = whole.top + table.header_rows, whole.bottom - table.total_rows
    spans = {
        "#all": (whole.top, whole.bottom),
        "#data": (first, last),
        "#headers": (whole.top, whole.top),
        "#totals": (whole.bottom, whole.bottom),
        "#this row": (row, row),
    }
    rows = [end for item in items for end in spans.get(item, ())] or [first, last]
    names = [re.sub("'(.)", r"\1", item) for item in items if item not in spans]
    if not set(names) <= set(table.columns):
        return None
    columns = [whole.left + table.columns.index(name) for name in names]
    columns = columns or [whole.left, whole.right]
    return Area(whole.sheet, min(rows), min(columns), max(rows), max(columns))


@cache
def _is_known(function: str) -> bool:
    """Asked beforehand, since IFERROR would hide the calculator's #NAME?."""
    book = formualizer.Workbook()
    book.add_sheet("S")
    try:
        book.set_formula("S", 1, 1, f"={function}()")
        result = book.evaluate_cell("S", 1, 1)
    except formualizer.FormualizerHostError:
        return False
    return not (isinstance(result, dict) and result["kind"] in ("Name", "NImpl"))
