"""Spreadsheet formulas that carry their values, so that a workbook reads right unrecalculated."""

import math
import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

from costcast.errors import CostcastError
from costcast.formulas.cells import BLANK, Grid, is_blank


@dataclass(frozen=True)
class Term:
    """A formula's text, without `=`, and what it comes to. A range's value is a list of rows."""

    text: str
    value: Any
    is_compound: bool = False

    @classmethod
    def of(cls, value: "Term | str | float | None") -> "Term":
        if isinstance(value, Term):
            return value
        if isinstance(value, str):
            return cls(text_constant(value), value)
        return cls("" if value is None else repr(value), value)

    def __add__(self, other: "Term | float") -> "Term":
        return self._with("+", operator.add, other)

    def __sub__(self, other: "Term | float") -> "Term":
        return self._with("-", operator.sub, other)

    def __mul__(self, other: "Term | float") -> "Term":
        return self._with("*", operator.mul, other)

    def __truediv__(self, other: "Term | float") -> "Term":
        return self._with("/", operator.truediv, other)

    def exceeds(self, other: "Term | float") -> "Term":
        return self._with(">", operator.gt, other)

    def joined(self, other: "Term | float") -> "Term":
        other = Term.of(other)
        return Term(f"{self.text}&{other.text}", f"{self.value}{other.value or BLANK}", True)

    def _with(self, sign: str, work: Callable[[Any, Any], Any], other: "Term | float") -> "Term":
        terms = (self, Term.of(other))
        text = sign.join(f"({t.text})" if t.is_compound else t.text for t in terms)
        # A blank operand occurs only in a spare row, whose formula `unless_blank` guards.
        usable = all(isinstance(t.value, int | float | date) for t in terms)
        return Term(text, work(*(t.value for t in terms)) if usable else BLANK, True)


NOT_AVAILABLE = Term("NA()", None)


def text_constant(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def function(name: str, value: Any, *arguments: "Term | str | float | None") -> Term:
    return Term(f"{name}({','.join(Term.of(each).text for each in arguments)})", value)


def numbers_in(cells: Term) -> list[float]:
    return [cell for cell in Grid.of(cells.value).cells if isinstance(cell, int | float)]


def total(cells: Term) -> Term:
    return function("SUM", math.fsum(numbers_in(cells)), cells)


def count(cells: Term) -> Term:
    return function("COUNT", len(numbers_in(cells)), cells)


def height(cells: Term) -> Term:
    return function("ROWS", len(cells.value), cells)


def is_error(value: Term) -> Term:
    """False as a template is written, which is refused if any of its cells fails."""
    return function("ISERROR", False, value)


def choose(test: Term, then: Term | str | float, otherwise: Term | str | float) -> Term:
    return function("IF", Term.of(then if test.value else otherwise).value, test, then, otherwise)


def is_empty(cell: Term) -> Term:
    return Term(f'{cell.text}=""', is_blank(cell.value), True)


def unless_blank(cells: Term | Sequence[Term], formula: Term) -> Term:
    """Blank where any of the cells is."""
    tests = [is_empty(cell) for cell in ([cells] if isinstance(cells, Term) else cells)]
    either = function("OR", any(test.value for test in tests), *tests)
    return choose(either if tests[1:] else tests[0], BLANK, formula)


def pick(table: Term, row: int, column: int) -> Term:
    """One cell of a table, counted from 1, for a formula that spills where arrays cannot grow."""
    rows = table.value
    if isinstance(rows, CostcastError):
        raise rows
    inside = isinstance(rows, list) and row <= len(rows)
    return function("INDEX", rows[row - 1][column - 1] if inside else BLANK, table, row, column)
