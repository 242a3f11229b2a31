"""A workbook as it was typed, and the calls that its formulas make.

No formula's result is read, which would start a calculation inside the one under way.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from com.sun.star.table.CellContentType import EMPTY

from ..workbook import is_formula
from .cells import defined_names

_FILLED = 1 | 2 | 4 | 16  # CellFlags: numbers, dates, text and formulas
QUOTED = r"""(?:"[^"]*")+|(?:'[^']*')+"""
NUMBER = re.compile(r"-?\d+(?:\.\d+)?(?:E[-+]?\d+)?")
CELL = r"(?:\$?((?:'[^']*')+|\w+)\.)?\$?([A-Z]{1,3})\$?(\d+)"  # Sheet, column and row
REFERENCE = re.compile(CELL)
RANGE = re.compile(f"{CELL}:{CELL}")
_PUNCTUATION = re.compile(rf"{QUOTED}|[\w.]*\(|[][{{}});]")
_IN_THIS_ROW = re.compile(r"([\w.]+)\[\[#This Row\];\[([^]]*)\]\]")  # Table and heading

Address = tuple[str, int, int]  # Sheet, then column and row from 0


class TypedCall(NamedTuple):
    """`sheet` is None for a call in a defined name. `arguments` are their texts."""

    formula: str
    sheet: str | None
    arguments: list[str]


class TypedWorkbook:
    """`formulas` has the number of arguments of each. `names` are those in force on each sheet."""

    def __init__(self, document: Any, formulas: dict[str, int]) -> None:
        self.formulas, self.cells = formulas, _cells(document)
        self._live_cell = cache(lambda at: document.Sheets[at[0]].getCellByPosition(*at[1:]))
        _resolve_tables(self.cells, document)
        self.names: dict[str | None, dict[str, str]] = {None: defined_names(document)}
        for sheet in document.Sheets:
            self.names[sheet.getName()] = {**self.names[None], **defined_names(sheet)}
        texts: list[tuple[str | None, str]] = [
            (sheet, typed) for (sheet, _, _), typed in self.cells.items() if is_formula(typed)
        ]
        texts += {(None, text) for names in self.names.values() for text in names.values()}
        mentions_one = re.compile("|".join(formulas), re.IGNORECASE).search
        self.calls = [
            TypedCall(function, sheet, arguments)
            for sheet, text in texts
            if mentions_one(text)
            for function, arguments in _functions(text)
            if function in formulas
        ]

    def is_as_read(self, at: Address) -> bool:
        """Whether a cell is still blank, or still filled."""
        return bool(self._live_cell(at).getType() == EMPTY) == (at not in self.cells)


def address(own_sheet: str, sheet: str | None, letters: str, row: str) -> Address:
    """From the groups of `CELL`, in a formula on `own_sheet`."""
    if sheet and sheet.startswith("'"):
        sheet = sheet[1:-1].replace("''", "'")
    return sheet or own_sheet, _column(letters), int(row) - 1


def constant(typed: str) -> float | str:
    """The value of a cell that holds no formula."""
    return float(typed) if NUMBER.fullmatch(typed) else typed.removeprefix("'")


@cache
def _column(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**power for power, letter in enumerate(letters[::-1])) - 1


def _cells(document: Any) -> dict[Address, str]:
    cells = {}
    for sheet in document.Sheets:
        name = sheet.getName()
        for block in sheet.queryContentCells(_FILLED):
            corner = block.getRangeAddress()
            for row, line in enumerate(block.getFormulaArray(), corner.StartRow):
                for column, typed in enumerate(line, corner.StartColumn):
                    cells[name, column, row] = typed
    return cells


def _resolve_tables(cells: dict[Address, str], document: Any) -> None:
    """Writes each of Excel's references to a table's own row, such as [@Cost], as its cell's."""
    columns = {}
    for table in document.DatabaseRanges:
        area, block = table.getDataArea(), table.getReferredCells()
        sheet = block.Spreadsheet.getName()
        for number, column in enumerate(block.Columns.ElementNames, area.StartColumn):
            heading = cells.get((sheet, number, area.StartRow))
            columns[sheet, table.getName(), heading] = column
    for (sheet, column, row), typed in cells.items() if columns else ():
        for found in _IN_THIS_ROW.finditer(typed) if is_formula(typed) else ():
            if letters := columns.get((sheet, found[1], found[2])):
                typed = typed.replace(found[0], f"{letters}{row + 1}")
                cells[sheet, column, row] = typed


def _functions(typed: str) -> Iterator[tuple[str, list[str]]]:
    """Each function in a formula, with the text of its arguments."""
    opened: list[tuple[str, list[int]]] = []
    for token in _PUNCTUATION.finditer(typed):
        text = token[0]
        if text[-1] in "({[":
            opened.append((text[:-1].rpartition(".")[2].upper(), [token.end()]))
        elif opened and text in ";)}]":
            function, starts = opened[-1]
            starts.append(token.end())
            if text != ";":
                opened.pop()
                pieces = range(len(starts) - 1)
                yield function, [typed[starts[at] : starts[at + 1] - 1].strip() for at in pieces]
