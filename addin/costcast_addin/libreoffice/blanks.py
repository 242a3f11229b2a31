"""Tells a blank cell from a zero.

Calc gives an add-in 0 for one blank cell, and does not say which cell is calling. So when a 0
arrives, the workbook's formulas are read to find the calls that fit the arguments. The 0 is a blank
if it is one in all of them, and a zero if it can be blank in none. Otherwise it is ambiguous.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any

from ..workbook import is_formula
from .typed import (
    NUMBER,
    QUOTED,
    RANGE,
    REFERENCE,
    Address,
    TypedCall,
    TypedWorkbook,
    address,
    constant,
)

_CHECKED = 20  # Cells. To check more for each call would take longer than its answer.
_TEXT = re.compile(r'"[^"]*"')
# In a defined name, any other reference means another cell in each formula.
_ABSOLUTE = re.compile(r"\$(?:(?:'[^']*')+|\w+)\.\$[A-Z]+\$\d+")
_OPERATORS_AND_BRACKETS = re.compile(rf"{QUOTED}|[][(){{}}*/^&%<>=-]|(?<=[^+\s])\s*\+")


class _Mark(Enum):
    BLANK = auto()
    ROWS = auto()
    WORKED_OUT = auto()  # A formula's result, which is never blank
    UNKNOWN = auto()  # A function such as IF or VLOOKUP may pass a blank cell on.


_NOT_KNOWN = (_Mark.WORKED_OUT, _Mark.UNKNOWN)


@dataclass
class _Alike:
    """Calls that cannot be told apart. Each field goes by an argument's place."""

    may_be_blank: set[int] = field(default_factory=set)
    may_be_zero: set[int] = field(default_factory=set)
    cells: dict[int, set[Address]] = field(default_factory=dict)


class Blanks:
    def __init__(self, typed: TypedWorkbook) -> None:
        self._typed = typed
        # By formula, then the places whose values are known, then those values.
        self._calls: dict[str, dict[tuple[int, ...], dict[tuple[Any, ...], _Alike]]] = {}
        for call in typed.calls:
            self._add(call)

    def restore(self, formula: str, given: Sequence[Any]) -> tuple[list[Any], list[int]]:
        """The arguments with None for each blank cell's 0, and the places of ambiguous 0s."""
        fits, restored, ambiguous = self._fits(formula, given), list(given), []
        for place in _zeros(given):
            may_be_blank = any(place in fit.may_be_blank for fit in fits)
            if may_be_blank == any(place in fit.may_be_zero for fit in fits):
                ambiguous.append(place)
            elif may_be_blank:
                restored[place] = None
        return restored, ambiguous

    def is_current(self, formula: str, given: Sequence[Any]) -> bool:
        """False if the call shows an edit since the reading. Calc may not report a macro's."""
        fits = self._fits(formula, given)
        sources = (fit.cells.get(place, ()) for fit in fits for place in _zeros(given))
        return bool(fits) and all(
            self._typed.is_as_read(at)
            for cells in sources
            if len(cells) <= _CHECKED
            for at in cells
        )

    def _fits(self, formula: str, given: Sequence[Any]) -> list[_Alike]:
        comparable = list(map(_comparable, given))
        return [
            fit
            for known, by_values in self._calls.get(formula, {}).items()
            if (fit := by_values.get(tuple(comparable[place] for place in known)))
        ]

    def _add(self, call: TypedCall) -> None:
        sources = [self._source(text, call.sheet) for text in call.arguments]
        sources += [None] * (self._typed.formulas[call.formula] - len(sources))
        values = [self._cell(each) if isinstance(each, tuple) else each for each in sources]
        known = tuple(at for at, value in enumerate(values) if value not in _NOT_KNOWN)
        by_values = self._calls.setdefault(call.formula, {}).setdefault(known, {})
        alike = by_values.setdefault(tuple(_comparable(values[at]) for at in known), _Alike())
        for place, value in enumerate(values):
            if value in (_Mark.BLANK, _Mark.UNKNOWN):
                alike.may_be_blank.add(place)
            if value in (0, *_NOT_KNOWN):
                alike.may_be_zero.add(place)
            if value in (0, _Mark.BLANK) and isinstance(source := sources[place], tuple):
                alike.cells.setdefault(place, set()).add(source)

    def _cell(self, at: Address) -> object:
        typed = self._typed.cells.get(at)
        if typed is None:
            return _Mark.BLANK
        return _Mark.WORKED_OUT if is_formula(typed) else constant(typed)

    def _source(self, text: str, sheet: str | None) -> Any:
        """An argument's value or its cell's address, where that is plain without calculating."""
        if text in (names := self._typed.names[sheet]):
            text, sheet = names[text], None
        if not text:
            return None
        if reference := REFERENCE.fullmatch(text):
            if sheet is None and not _ABSOLUTE.fullmatch(text):
                return _Mark.UNKNOWN
            return address(sheet or "", *reference.groups())
        if NUMBER.fullmatch(text):
            return float(text)
        if _TEXT.fullmatch(text):
            return text[1:-1]
        if RANGE.fullmatch(text):
            return _Mark.ROWS
        return _Mark.WORKED_OUT if _is_arithmetic(text) else _Mark.UNKNOWN


def _zeros(given: Sequence[Any]) -> list[int]:
    return [place for place, value in enumerate(given) if value == 0]


def _is_arithmetic(text: str) -> bool:
    """Whether an operator stands outside all brackets. A leading plus changes nothing."""
    depth = 0
    for token in _OPERATORS_AND_BRACKETS.findall(text):
        if token in ("(", "[", "{"):
            depth += 1
        elif token in (")", "]", "}"):
            depth -= 1
        elif depth == 0 and token[0] not in "\"'":
            return True
    return False


def _comparable(value: object) -> object:
    """Numbers lose some digits, since a cell's text does not hold them all."""
    if isinstance(value, float):
        return f"{value + 0:.10g}"
    if value is _Mark.BLANK:
        return "0"
    return _Mark.ROWS if isinstance(value, tuple) else value
