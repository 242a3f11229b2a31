"""Tells a blank cell from a zero. This runs inside LibreOffice's Python.

Calc gives an add-in 0 for a reference to one blank cell, and does not say which cell is calling.
So when a 0 arrives, the workbook's formulas are read to find the calls that fit the arguments.
The 0 is a blank only if it is one in all of them.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Any

_FILLED = 1 | 2 | 4 | 16  # CellFlags: numbers, dates, text and formulas
_TOKEN = re.compile(r"""(?:"[^"]*")+|(?:'[^']*')+|[\w.]*\(|[{});]|[\w.]+|.""", re.DOTALL)
_CELL = r"(?:\$?((?:'[^']*')+|\w+)\.)?\$?([A-Z]{1,3})\$?(\d+)"  # Sheet, column and row
_REFERENCE = re.compile(_CELL)
_RANGE = re.compile(f"{_CELL}:{_CELL}")
_NUMBER = re.compile(r"-?\d+(\.\d+)?(E[-+]?\d+)?")
_BLANK, _OMITTED, _ROWS, _UNKNOWN = object(), None, object(), object()

Cells = dict[tuple[str, int, int], str]  # By sheet, column and row from 0: what was typed there


class Blanks:
    """The calls in a workbook as it stands, to the formulas that `argument_counts` names."""

    def __init__(self, document: Any, argument_counts: dict[str, int]) -> None:
        self._counts = argument_counts
        # By formula, then the places whose values are known, then those values: the blank places.
        self._calls: dict[str, dict[tuple[int, ...], dict[tuple[Any, ...], set[int]]]] = {}
        cells = _typed_cells(document)
        names = {name.getName(): name.getContent() for name in document.NamedRanges}
        # A name with a relative row or column means another cell in each formula.
        fixed = {name: text for name, text in names.items() if re.search(r"\$[A-Z]+\$\d+$", text)}
        for (sheet, _, _), typed in cells.items():
            for formula, texts in _calls(typed) if _is_formula(typed) else ():
                if formula in self._counts:
                    self._add(formula, [_value(fixed.get(t, t), sheet, cells) for t in texts])

    def restore(self, formula: str, given: Sequence[Any]) -> list[Any]:
        """The arguments of a call, with None for each 0 that came from a blank cell."""
        fits = [
            by_values[values]
            for known, by_values in self._calls.get(formula, {}).items()
            if (values := tuple(_comparable(given[place]) for place in known)) in by_values
        ]
        blank = set.intersection(*fits) if fits else set()
        return [None if place in blank else value for place, value in enumerate(given)]

    def _add(self, formula: str, values: list[object]) -> None:
        count = self._counts[formula]
        values = [*values, *[_OMITTED] * count][:count]
        known = tuple(place for place, value in enumerate(values) if value is not _UNKNOWN)
        blank = {place for place in known if values[place] is _BLANK}
        key = tuple(_comparable(0.0 if place in blank else values[place]) for place in known)
        by_values = self._calls.setdefault(formula, {}).setdefault(known, {})
        by_values[key] = by_values.get(key, blank) & blank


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
        return _OMITTED
    if _NUMBER.fullmatch(text):
        return float(text)
    if re.fullmatch(r'"[^"]*"', text):
        return text[1:-1]
    if _RANGE.fullmatch(text):
        return _ROWS
    reference = _REFERENCE.fullmatch(text)
    if not reference:
        return _UNKNOWN
    named, letters, row = reference.groups()
    if named:
        sheet = named[1:-1].replace("''", "'") if named.startswith("'") else named
    column = sum((ord(letter) - 64) * 26**power for power, letter in enumerate(letters[::-1]))
    typed = cells.get((sheet, column - 1, int(row) - 1))
    if typed is None:
        return _BLANK
    if _is_formula(typed):
        return _UNKNOWN
    return float(typed) if _NUMBER.fullmatch(typed) else typed.removeprefix("'")


def _comparable(value: object) -> object:
    """Numbers lose some digits, since a cell's text does not hold them all."""
    if isinstance(value, float):
        return f"{value:.10g}"
    return _ROWS if isinstance(value, tuple) else value
