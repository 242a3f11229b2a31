"""The calls that a workbook's formulas make, read from their text. This runs inside LibreOffice."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

_FILLED = 1 | 2 | 4 | 16  # CellFlags: numbers, dates, text and formulas
_TOKEN = re.compile(r"""(?:"[^"]*")+|(?:'[^']*')+|[\w.]*\(|[{});]|[\w.]+|.""", re.DOTALL)
_CELL = r"(?:\$?((?:'[^']*')+|\w+)\.)?\$?([A-Z]{1,3})\$?(\d+)"  # Sheet, column and row
_REFERENCE = re.compile(_CELL)
_RANGE = re.compile(f"{_CELL}:{_CELL}")
_NUMBER = re.compile(r"-?\d+(\.\d+)?(E[-+]?\d+)?")
BLANK, OMITTED, ROWS, UNKNOWN = object(), None, object(), object()

Cells = dict[tuple[str, int, int], str]  # By sheet, column and row from 0: what was typed there
Call = tuple[str, list[object]]  # A formula, and each argument's value or one of the marks above


def typed_calls(document: Any, argument_counts: dict[str, int]) -> list[Call]:
    """Each call to the formulas that `argument_counts` names, as the workbook stands."""
    cells, found = _typed_cells(document), []
    names = {name.getName(): name.getContent() for name in document.NamedRanges}
    # A name with a relative row or column means another cell in each formula.
    fixed = {
        name: text for name, text in names.items() if re.search(r'\$[A-Z]+\$\d+$|^".*"$', text)
    }
    for (sheet, _, _), typed in cells.items():
        for formula, texts in _calls(typed) if _is_formula(typed) else ():
            if count := argument_counts.get(formula):
                values = [_value(fixed.get(text, text), sheet, cells) for text in texts]
                found.append((formula, [*values, *[OMITTED] * count][:count]))
    return found


def filled_cells(document: Any) -> int:
    """How many cells `typed_calls` would read."""
    return sum(
        (block.EndRow - block.StartRow + 1) * (block.EndColumn - block.StartColumn + 1)
        for sheet in document.Sheets
        for block in sheet.queryContentCells(_FILLED).getRangeAddresses()
    )


def _typed_cells(document: Any) -> Cells:
    """Reads no formula's result, which would start a calculation inside the one under way."""
    cells = {}
    for sheet in document.Sheets:
        name = sheet.getName()
        for block in sheet.queryContentCells(_FILLED):
            corner = block.getRangeAddress()
            for row, line in enumerate(block.getFormulaArray(), corner.StartRow):
                for column, typed in enumerate(line, corner.StartColumn):
                    cells[name, column, row] = typed
    return cells


def _is_formula(typed: str) -> bool:
    return typed.startswith(("=", "{="))


def _calls(typed: str) -> Iterator[tuple[str, list[str]]]:
    """Each function in a formula, with the text of its arguments."""
    opened: list[tuple[str, list[int]]] = []
    for token in _TOKEN.finditer(typed):
        text = token[0]
        if text[-1] in "({":
            opened.append((text[:-1].rpartition(".")[2].upper(), [token.end()]))
        elif opened and text in (";", ")", "}"):
            function, starts = opened[-1]
            starts.append(token.end())
            if text != ";":
                opened.pop()
                pieces = range(len(starts) - 1)
                yield function, [typed[starts[at] : starts[at + 1] - 1].strip() for at in pieces]


def _value(text: str, sheet: str, cells: Cells) -> object:
    """What an argument must be, as far as that can be told without calculating."""
    if not text:
        return OMITTED
    if _NUMBER.fullmatch(text):
        return float(text)
    if re.fullmatch(r'"[^"]*"', text):
        return text[1:-1]
    if _RANGE.fullmatch(text):
        return ROWS
    reference = _REFERENCE.fullmatch(text)
    if not reference:
        return UNKNOWN
    named, letters, row = reference.groups()
    if named:
        sheet = named[1:-1].replace("''", "'") if named.startswith("'") else named
    column = sum((ord(letter) - 64) * 26**power for power, letter in enumerate(letters[::-1]))
    typed = cells.get((sheet, column - 1, int(row) - 1))
    if typed is None:
        return BLANK
    if _is_formula(typed):
        return UNKNOWN
    return float(typed) if _NUMBER.fullmatch(typed) else typed.removeprefix("'")
