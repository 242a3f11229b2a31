"""Tells a blank cell from a zero. This runs inside LibreOffice's Python.

Calc gives an add-in 0 for a reference to one blank cell, and does not say which cell is calling.
So when a 0 arrives, the workbook's formulas are read to find the calls that fit the arguments.
The 0 is a blank only if it is one in all of them.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from .typed import BLANK, ROWS, UNKNOWN, Call


class Blanks:
    def __init__(self, calls: list[Call]) -> None:
        # By formula, then the places whose values are known, then those values: the blank places.
        self._calls: dict[str, dict[tuple[int, ...], dict[tuple[Any, ...], set[int]]]] = {}
        for call in calls:
            self._add(*call)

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
        known = tuple(place for place, value in enumerate(values) if value is not UNKNOWN)
        blank = {place for place in known if values[place] is BLANK}
        key = tuple(_comparable(0.0 if place in blank else values[place]) for place in known)
        by_values = self._calls.setdefault(formula, {}).setdefault(known, {})
        by_values[key] = by_values.get(key, blank) & blank


def _comparable(value: object) -> object:
    """Numbers lose some digits, since a cell's text does not hold them all."""
    if isinstance(value, float):
        return f"{value:.10g}"
    return ROWS if isinstance(value, tuple) else value
