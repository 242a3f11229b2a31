"""The values that go into a formula and come out of it."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from costcast.calendar.dates import When
from costcast.errors import CostcastError, InputError
from costcast.limits import CALL_CELLS

BLANK = ""
Cell = float | str | CostcastError
Table = list[list[Cell]]
Result = Cell | Table
# The types of nearly all cells. Testing a whole range for them is quicker than examining each cell.
_PLAIN_TYPES = {str, float, int, type(None)}


class CellRange(NamedTuple):
    """An argument's cells, row by row. A single value is one row of one."""

    height: int
    width: int
    cells: Sequence[Any]

    @classmethod
    def of(cls, value: Any) -> "CellRange":
        """From a cell, a list of rows, or a flat list, which is a column."""
        if not isinstance(value, list | tuple):
            # A pandas table would iterate over its headings, and its gaps are blank cells.
            if hasattr(value, "notna"):
                value = value.astype(object).where(value.notna(), None).to_numpy()
            if isinstance(value, np.generic):
                value = value.item()
            if isinstance(value, str | Mapping) or not isinstance(value, Iterable):
                return cls(1, 1, (value,))
            return cls.of(value.tolist() if hasattr(value, "tolist") else list(value))
        if not value or not isinstance(value[0], list | tuple):
            return cls(len(value), 1, value) if value else cls.of(None)
        are_rows = all(issubclass(kind, list | tuple) for kind in set(map(type, value)))
        if not (width := len(value[0])) or not are_rows or set(map(len, value)) != {width}:
            raise InputError("A range's rows differ in length, or are empty. Give a rectangle.")
        return cls(len(value), width, list(chain.from_iterable(value)))

    @property
    def is_single(self) -> bool:
        return len(self.cells) == 1

    def stretched(self, height: int, width: int) -> Sequence[Any]:
        """The cells repeated across or down to fill a shape, as a spreadsheet repeats them."""
        cells = self.cells
        if self.width < width:
            cells = [cell for cell in cells for _ in range(width)]
        return cells if self.height == height else list(cells) * height


class PlanRow(NamedTuple):
    cost: float
    trade: str
    base_date: When
    start_date: When
    end_date: When | None


# A plan's lines as read, each under its place in the ranges, from 1.
Lines = dict[int, PlanRow]


def is_blank(cell: object) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


def are_plain(cells: Iterable[object]) -> bool:
    """Whether each cell holds a number, text or nothing, so that none is an error or a list."""
    return set(map(type, cells)) <= _PLAIN_TYPES


def check_size(cells: int) -> None:
    if cells > CALL_CELLS:
        raise InputError(
            f"The call holds {cells:,} cells, and the limit is {CALL_CELLS:,}. "
            "Select only the rows in use, or split the range."
        )
