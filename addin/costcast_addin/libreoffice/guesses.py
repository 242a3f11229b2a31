"""Guesses the arguments that a workbook's calls will get, so that all can be asked for at once.

Calc calls the add-in for one cell at a time, and a request takes longer than its answer. An answer
is used only for a call whose real arguments equal the guess, so a wrong guess costs time alone.
"""

from __future__ import annotations

import re
import time
from collections.abc import Iterator
from datetime import date
from typing import Any

from ..workbook import is_formula
from .imitations import OPERATORS, Rows, functions
from .typed import CELL, NUMBER, QUOTED, RANGE, REFERENCE, Address, Typed, address, constant

_SECONDS_A_CALL = 0.0003  # Guessing for longer would take more than the requests that it saves.
_HEAD_START_SECONDS = 0.05  # For tables and inputs that many lines share
_LARGEST_RANGE = 5_000  # Cells
_SHORT_RANGES = 100  # Cells: one project's attributes. A longer list is worth its own request.
_TOKEN = re.compile(
    rf"[\w.]*\(|{CELL}(?::{CELL})?(?!\w)|{QUOTED}|[\d.]+(?:E[-+]?\d+)?|\w+|<>|[<>]=|\S"
)
_NO_GUESS = (ArithmeticError, LookupError, RecursionError, TypeError, ValueError)


def likely_calls(typed: Typed, day_zero: date) -> Iterator[tuple[Any, ...]]:
    """Each is a formula and its arguments. Dates count from `day_zero`."""
    workbook = _Guesser(typed, day_zero)
    deadline = time.monotonic() + _HEAD_START_SECONDS + _SECONDS_A_CALL * len(typed.calls)
    for formula, sheet, texts in typed.calls:
        if time.monotonic() > deadline:
            return
        if sheet is None:
            continue
        try:
            values = [workbook.argument(text, sheet) for text in texts]
        except _NO_GUESS:
            continue
        if sum(len(each) * len(each[0]) for each in values if type(each) is tuple) <= _SHORT_RANGES:
            yield formula, *values, *[None] * (typed.formulas[formula] - len(values))


class _Guesser:
    """A blank cell is None as an argument, and empty text in an expression."""

    def __init__(self, typed: Typed, day_zero: date) -> None:
        self._typed, self._functions = typed, functions(day_zero)
        self._results: dict[Address, Any] = {}
        self._ranges: dict[tuple[Address, Address], Rows] = {}

    def argument(self, text: str, sheet: str) -> Any:
        text = self._typed.names[sheet].get(text, text)
        if reference := REFERENCE.fullmatch(text):
            at = address(sheet, *reference.groups())
            return self._cell(at) if at in self._typed.cells else None
        return self._formula(text, sheet) if text else None

    def _cell(self, at: Address) -> Any:
        typed = self._typed.cells.get(at, "")
        if not is_formula(typed):
            return constant(typed)
        if at not in self._results:
            self._results[at] = None  # Which stands if the guess fails, or comes back to this cell
            self._results[at] = self._formula(typed.strip("{}")[1:], at[0])
        if self._results[at] is None:
            raise LookupError(typed)
        return self._results[at]

    def _range(self, first: Address, last: Address) -> Rows:
        if (first, last) not in self._ranges:
            columns, rows = range(first[1], last[1] + 1), range(first[2], last[2] + 1)
            if len(columns) * len(rows) > _LARGEST_RANGE:
                raise LookupError(first, last)
            self._ranges[first, last] = tuple(
                tuple(self._cell((first[0], column, row)) for column in columns) for row in rows
            )
        return self._ranges[first, last]

    def _formula(self, text: str, sheet: str) -> Any:
        tokens = ["", *reversed([token[0] for token in _TOKEN.finditer(text)])]  # A stack
        value = self._expression(tokens, sheet)
        if tokens != [""]:
            raise ValueError(text)
        return value

    def _expression(self, tokens: list[str], sheet: str, looser: int = 0) -> Any:
        """Takes tokens up to an operator that binds no tighter than `looser`."""
        value = self._operand(tokens, sheet)
        if tokens[-1] == "%":
            tokens.pop()
            value /= 100
        while tokens[-1] in OPERATORS and OPERATORS[tokens[-1]][0] > looser:
            binding, operation = OPERATORS[tokens.pop()]
            value = operation(value, self._expression(tokens, sheet, binding))
        return value

    def _operand(self, tokens: list[str], sheet: str) -> Any:
        token = tokens.pop()
        if reference := REFERENCE.fullmatch(token):
            return self._cell(address(sheet, *reference.groups()))
        if token.endswith("("):
            return self._function(token[:-1], tokens, sheet)
        if NUMBER.fullmatch(token):
            return float(token)
        if token.startswith('"'):
            return token[1:-1].replace('""', '"')
        if token in ("+", "-"):
            value = self._operand(tokens, sheet)
            return -value if token == "-" else value
        if block := RANGE.fullmatch(token):
            first, last = block.groups()[:3], block.groups()[3:]
            return self._range(address(sheet, *first), address(sheet, *last))
        return self._formula(self._typed.names[sheet][token], sheet)

    def _function(self, name: str, tokens: list[str], sheet: str) -> Any:
        function = self._functions[name.rpartition(".")[2]]
        arguments = []
        while tokens[-1] != ")":
            arguments.append(self._expression(tokens, sheet))
            if tokens[-1] == ";":
                tokens.pop()
        tokens.pop()
        return function(*arguments)
