"""A saved workbook: its formulas, its names, and the values stored with them."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from functools import cached_property, lru_cache
from pathlib import Path
from string import digits
from typing import Literal, NamedTuple

from costcast.calendar.days import SERIAL_ZERO
from costcast.editions.pins import PIN_NAME
from costcast.errors import InputError, about
from costcast.formulas.cells import check_size
from costcast.limits import check_workbook
from costcast_templates.xlsx.areas import Area, Place, split_sheet
from costcast_templates.xlsx.package import TRUE, Element, Package, add_child, drop, link_id, tag
from costcast_templates.xlsx.tokens import copied, tokens


@dataclass(frozen=True)
class ErrorValue:
    code: str

    def __str__(self) -> str:
        return self.code


Value = float | str | bool | ErrorValue | None


class CellFormula(NamedTuple):
    """`area` is what it fills: a `fixed` array's range, or what a `spill` took when saved."""

    text: str
    area: Area
    kind: Literal["cell", "fixed", "spill"]


class Name(NamedTuple):
    """`sheet` is empty for a name of the whole workbook."""

    name: str
    sheet: str
    element: Element

    @property
    def text(self) -> str:
        return str(self.element.text or "").strip().removeprefix("=")


class ExcelTable(NamedTuple):
    area: Area
    columns: list[str]
    header_rows: int
    total_rows: int


class SavedWorkbook:
    """`values` lacks empty cells, and formulas that were saved without a value.

    placeholders: formulas' cells that hold 0 or nothing, in a file that asks to be recalculated.
    """

    def __init__(self, path: Path, content: bytes | None = None) -> None:
        self.path, self.package = path, Package(path, content)
        self.sheets: dict[str, str] = {}
        self.names: dict[tuple[str, str], Name] = {}
        self.cells: dict[Place, Element] = {}
        self.values: dict[Place, Value] = {}
        self.formulas: dict[Place, CellFormula] = {}
        self.tables: dict[str, ExcelTable] = {}
        self.hidden_rows: dict[str, list[int]] = {}
        self.filtered_sheets: set[str] = set()
        self.placeholders: set[Place] = set()
        try:
            self._read()
        except InputError:
            raise
        except (ValueError, LookupError, TypeError):
            raise self.package.damaged() from None

    def sheet_named(self, name: str) -> str | None:
        return next((each for each in self.sheets if each.casefold() == name.casefold()), None)

    def name(self, name: str, sheet: str = "") -> Name | None:
        """What a name means on a sheet."""
        return self.names.get((sheet, name.casefold())) or self.names.get(("", name.casefold()))

    def area(self, reference: str) -> Area | None:
        """What a plain reference with a sheet's name stands for."""
        sheet, address = split_sheet(reference)
        found = self.sheet_named(sheet)
        return Area.of(found, address) if found else None

    def every_name(self, name: str) -> list[Name]:
        """Excel gives a copied sheet a name of its own."""
        return [each for (_, key), each in self.names.items() if key == name.casefold()]

    @cached_property
    def formula_cells(self) -> list[Place]:
        """Every cell that a formula fills."""
        return [place for each in self.formulas.values() for place in each.area.places()]

    @cached_property
    def corner(self) -> tuple[int, int]:
        """The last row and the last column that any sheet uses."""
        used = [*self.cells, *(each.area.last for each in self.formulas.values())]
        return max((p.row for p in used), default=1), max((p.column for p in used), default=1)

    def used(self, area: Area) -> Area:
        """Without the rows and columns past any that are in use, as `A:A` has."""
        rows, columns = self.corner
        return area._replace(bottom=min(area.bottom, rows), right=min(area.right, columns))

    @property
    def hidden_sheets(self) -> list[str]:
        entries = self.package.read(self.part).iterfind("{*}sheets/{*}*")
        return [each.get("name") for each in entries if each.get("state", "visible") != "visible"]

    @property
    def pin(self) -> str | None:
        if not (name := self.name(PIN_NAME)):
            return None
        if area := self.area(name.text):
            return str(self.values.get(area.first) or "").strip() or None
        if [token.kind for token in tokens(name.text)] != ["Operand Text"]:
            raise InputError(
                f"In {self.path}, the name {PIN_NAME} is ={name.text}. Make it a pin in quotes, "
                "or a cell that holds one."
            )
        return name.text[1:-1].strip() or None

    def label(self, place: Place, worked: Mapping[Place, Value]) -> str:
        """The first words to the left of a cell. `worked` has values that replace stored ones."""
        cells = (place._replace(column=number) for number in range(1, place.column))
        row = (worked.get(cell, self.values.get(cell)) for cell in cells)
        return next((" ".join(v.split()) for v in row if isinstance(v, str) and v.strip()), "")

    def subtitle(self, sheet: str) -> Value:
        """What stands under a sheet's title, by which a template's sheets are known."""
        return self.values.get(Place(sheet, 2, 1))

    def columns_headed(self, *headings: str) -> set[tuple[str, int]]:
        """The sheets and columns in which a cell holds one of these."""
        return {(p.sheet, p.column) for p, value in self.values.items() if value in headings}

    def errors(self, places: Iterable[Place]) -> list[str]:
        """Those that show one, each with its code."""
        return [f"{p} ({v})" for p in places if isinstance(v := self.values.get(p), ErrorValue)]

    def store(self, place: Place, value: Value) -> None:
        """Put a value in a cell of the package, under its formula if it has one."""
        cell = self._cell(place)
        for child in list(cell.iterchildren("{*}v", "{*}is")):
            cell.remove(child)
        for key in ("t", "vm"):
            cell.attrib.pop(key, None)
        has_formula = bool(len(cell)) and tag(cell[0]) == "f"
        if isinstance(value, str) and not has_formula:
            cell.set("t", "inlineStr")
            text = add_child(add_child(cell, "is", 0), "t")
            text.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")
            text.text = escaped(value)
        elif value is not None:
            if kind := {str: "str", bool: "b", ErrorValue: "e"}.get(type(value)):
                cell.set("t", kind)
            shown = int(value) if isinstance(value, bool) else value
            add_child(cell, "v", int(has_formula)).text = escaped(str(shown))

    def replace_formula(self, place: Place, value: Value) -> None:
        cell = self._cell(place)
        cell.attrib.pop("cm", None)
        for formula in cell.findall("{*}f"):
            drop(formula)
            # Excel calls a file damaged if this list names a cell with no formula, and remakes it.
            for link in self.package.links(self.part, "calcChain"):
                self.package.remove(self.part, link)
        self.store(place, value)

    def remove_sheet(self, sheet: str) -> None:
        """With its own names. No formula may still read it."""
        package, number = self.package, list(self.sheets).index(sheet)
        root, part = package.edit(self.part), self.sheets.pop(sheet)
        drop(root.findall("{*}sheets/{*}*")[number])
        package.remove(self.part, next(e for e in package.links(self.part) if e.target == part))
        for element in list(root.iter("{*}definedName", "{*}workbookView")):
            if element.get("localSheetId") == str(number):
                drop(element)
            for key in ("localSheetId", "activeTab", "firstSheet"):
                if int(element.get(key, 0)) >= max(number, 1):
                    element.set(key, str(int(element.get(key)) - 1))
        self.names = {key: name for key, name in self.names.items() if name.sheet != sheet}
        self.cells = {place: cell for place, cell in self.cells.items() if place.sheet != sheet}
        self.values = {place: each for place, each in self.values.items() if place.sheet != sheet}

    def _cell(self, place: Place) -> Element:
        """A cell's element, to change."""
        sheet = self.package.edit(self.sheets[place.sheet])
        if place not in self.cells:
            data = sheet.find("{*}sheetData")
            rows = {int(each.get("r")): each for each in data.iterchildren("{*}row")}
            if place.row not in rows:
                rows[place.row] = add_child(data, "row", sum(row < place.row for row in rows))
                rows[place.row].set("r", str(place.row))
            before = sum(place._replace(column=c) in self.cells for c in range(1, place.column))
            self.cells[place] = add_child(rows[place.row], "c", before)
            self.cells[place].set("r", place.area.address.replace("$", ""))
        return self.cells[place]

    def _read(self) -> None:
        self.part = self.package.links("", "officeDocument")[0].target
        root, links = self.package.read(self.part), self.package.links(self.part)
        self.date1904 = any(e.get("date1904") in TRUE for e in root.iter("{*}workbookPr"))
        self._strings = [
            _text(item)
            for link in links
            if link.kind == "sharedStrings"
            for item in self.package.read(link.target).iterchildren("{*}si")
        ]
        targets, sheets = {link.id: link.target for link in links}, root.findall("{*}sheets/{*}*")
        self.sheets = {each.attrib["name"]: targets[link_id(each) or ""] for each in sheets}
        if not self.sheets:
            raise self.package.damaged()
        for element in root.iter("{*}definedName"):
            name, scope = element.attrib["name"], element.get("localSheetId")
            sheet = list(self.sheets)[int(scope)] if scope else ""
            self.names[sheet, name.casefold()] = Name(name, sheet, element)
        for sheet, part in self.sheets.items():
            self._read_cells(sheet, self.package.read(part))
            tables = [self.package.read(link.target) for link in self.package.links(part, "table")]
            for table in tables:
                self._read_table(sheet, table)
            if any(
                each.findall("{*}autoFilter/{*}*") for each in (self.package.read(part), *tables)
            ):
                self.filtered_sheets.add(sheet)
        areas = (math.prod(each.area.shape) for each in self.formulas.values())
        check_workbook(sum(areas), str(self.path))
        self._drop_false_values(root)

    def _drop_false_values(self, root: Element) -> None:
        """Libraries that write workbooks give every formula 0 or nothing in place of a value.

        One that edits a workbook leaves the old values in an array, in all but its first cell.
        """
        for first, formula in self.formulas.items():
            if self.values.get(first) in (None, "") and self.cells[first].get("t") != "str":
                for place in list(formula.area.places())[1:]:
                    self.values.pop(place, None)
        filled = self.formula_cells
        if not any(map(self.values.get, filled)):
            for place in filled:
                self.values.pop(place, None)
        if any(each.get("fullCalcOnLoad") in TRUE for each in root.iter("{*}calcPr")):
            self.placeholders = {place for place in filled if not self.values.get(place)}

    def _read_cells(self, sheet: str, root: Element) -> None:
        shared: dict[str, tuple[Place, str]] = {}
        number = 0
        for row in root.iterfind("{*}sheetData/{*}row"):
            number, column = int(row.get("r", number + 1)), 0
            row.set("r", str(number))
            if row.get("hidden") in TRUE:
                self.hidden_rows.setdefault(sheet, []).append(number)
            for cell in row.iterchildren("{*}c"):
                address = cell.get("r")
                column = _column(address.rstrip(digits)) if address else column + 1
                place = Place(sheet, number, column)
                self.cells[place] = cell
                if not len(cell):
                    continue
                children = {tag(child): child for child in cell}
                if "f" in children:
                    self._read_formula(place, children["f"], shared)
                if (value := self._value(cell.get("t"), children)) is not None:
                    self.values[place] = value

    def _read_formula(
        self, place: Place, element: Element, shared: dict[str, tuple[Place, str]]
    ) -> None:
        text, kind = element.text or "", element.get("t")
        if kind == "shared":
            origin, text = shared.setdefault(element.get("si"), (place, text))
            text = copied(text, place.row - origin.row, place.column - origin.column)
        if kind in ("array", "dataTable"):
            area, spills = _area(place.sheet, element.get("ref")), element.getparent().get("cm")
            with about(f"The array formula in {place}"):
                check_size(math.prod(area.shape))
            self.formulas[place] = CellFormula(
                text or "TABLE()", area, "spill" if spills else "fixed"
            )
        elif text:
            self.formulas[place] = CellFormula(text, place.area, "cell")

    def _value(self, kind: str | None, children: dict[str, Element]) -> Value:
        """Of a cell, from its type and its elements by name."""
        if kind == "inlineStr":
            return _text(children["is"]) if "is" in children else ""
        if "v" not in children:
            return None
        if not (text := children["v"].text):
            return "" if "f" in children or kind == "str" else None
        match kind:
            case "s":
                return self._strings[int(text)]
            case "str":
                return _unescaped(text)
            case "b":
                return text in TRUE
            case "e":
                return ErrorValue(text)
            case "d":
                zero = datetime.combine(SERIAL_ZERO[self.date1904], time())
                moment = datetime.fromisoformat(text if "-" in text else f"{zero:%Y-%m-%d}T{text}")
                return (moment.replace(tzinfo=None) - zero) / timedelta(days=1)
        return float(text)

    def _read_table(self, sheet: str, root: Element) -> None:
        self.tables[root.attrib["displayName"].casefold()] = ExcelTable(
            _area(sheet, root.get("ref")),
            [_unescaped(each.attrib["name"]).casefold() for each in root.iter("{*}tableColumn")],
            int(root.get("headerRowCount", 1)),
            int(root.get("totalsRowCount", 0)),
        )


def _area(sheet: str, address: str) -> Area:
    if not (area := Area.of(sheet, address)):
        raise ValueError(address)
    return area


@lru_cache(maxsize=1024)
def _column(letters: str) -> int:
    return _area("", f"{letters}1").left


def _text(item: Element) -> str:
    runs = [*item.findall("{*}t"), *item.findall("{*}r/{*}t")]
    return _unescaped("".join(run.text or "" for run in runs))


def _unescaped(text: str) -> str:
    return re.sub(r"_x([0-9A-Fa-f]{4})_", lambda found: chr(int(found[1], 16)), text)


def escaped(text: str) -> str:
    unsafe = r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)"
    return re.sub(unsafe, lambda found: f"_x{ord(found[0]):04X}_", text)
