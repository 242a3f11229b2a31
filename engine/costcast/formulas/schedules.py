"""A contract's schedule, from the ranges `items`, `quantities` and `own_prices`."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from costcast.errors import CostcastError, InputError, about
from costcast.formulas.arguments import read_name, read_number, refuse_error_cell
from costcast.formulas.cells import CellRange, are_plain, is_blank
from costcast.formulas.plan_tables import is_total_label
from costcast.limits import SCHEDULE_LINES, LimitError

# A blank, a dash or the column's own heading. Any other word, such as TBD or LS, stands on a line.
_NO_QUANTITY = re.compile(r"[\W_]*|\D*(?:quant|qu?n?ty|menge)\D*", re.IGNORECASE)


class ScheduleRow(NamedTuple):
    """A row that holds something. `number` is its place in the ranges, from 1.

    problem: why it cannot be priced. Its other fields then have what could be read.
    may_be_heading: whether it has words and no quantity, as a heading or a subtotal has. Only a
        history can tell that from an item whose quantity was forgotten.
    """

    number: int
    item: str = ""
    quantity: float | None = None
    own_price: float | None = None
    problem: CostcastError | None = None
    may_be_heading: bool = False


@dataclass(frozen=True, eq=False)
class Schedule:
    """Blank rows and those with a quantity of zero are left out.

    Calls that pass the same cells get the same object, so that it can be the key of a cache.
    """

    rows: tuple[ScheduleRow, ...]


def read_schedule(ranges: dict[str, CellRange]) -> Schedule | None:
    """From the ranges by their arguments' names, with the items first. None if all are blank."""
    columns = {name: _hashable(grid) for name, grid in ranges.items()}
    if not any(columns.values()):
        return None
    # A range that is left out arrives as one blank cell.
    given = {name: grid for name, grid in ranges.items() if columns[name] or not grid.is_single}
    sizes = {len(grid.cells) for grid in given.values()}
    if len(sizes) > 1 or any(min(grid.height, grid.width) > 1 for grid in given.values()):
        shapes = ", ".join(f"{name} is {g.height} by {g.width}" for name, g in given.items())
        raise InputError(
            f"The schedule's ranges do not match: {shapes}. Give one column each, with the same "
            "rows."
        )
    for name in list(ranges)[:2]:
        if name not in given:
            raise InputError(f"{name} is blank. A schedule needs both items and quantities.")
    return _schedule(*columns.values())


def _hashable(grid: CellRange) -> tuple[Any, ...]:
    """The cells up to the last filled one, with an error cell as its failure."""
    cells = list(grid.cells)
    while cells and is_blank(cells[-1]):
        cells.pop()
    return tuple(cells if are_plain(cells) else map(_unless_error, cells))


class _ErrorCell(NamedTuple):
    kind: type[CostcastError]
    reason: str


def _unless_error(cell: object) -> object:
    try:
        refuse_error_cell(cell)
    except CostcastError as error:
        return _ErrorCell(type(error), str(error))
    # As a key, TRUE would be the same as 1.
    return str(cell).upper() if isinstance(cell, bool) else cell


@lru_cache(maxsize=32)
def _schedule(*columns: tuple[Any, ...]) -> Schedule:
    count = max(map(len, columns))
    cells = zip(*((*column, *[None] * (count - len(column))) for column in columns), strict=True)
    rows = (_row(number, *row) for number, row in enumerate(cells, 1))
    kept = tuple(row for row in rows if row and row.quantity != 0)
    if len(kept) > SCHEDULE_LINES:
        raise LimitError(
            f"The schedule has {len(kept):,} lines, and the limit is {SCHEDULE_LINES:,}. Select "
            "the lines of one contract."
        )
    return Schedule(kept)


def _row(number: int, item: object, quantity: object, own: object = None) -> ScheduleRow | None:
    has_none = quantity is None or (isinstance(quantity, str) and _NO_QUANTITY.fullmatch(quantity))
    if is_blank(item) and has_none:
        return None
    row = ScheduleRow(number, may_be_heading=bool(has_none))
    try:
        with about("items"):
            row = row._replace(item=read_name(_filled(item, "Name the item, or clear the row.")))
        with about("quantities"):
            remedy = "Give 1 for a lump sum, or 0 to leave the line out."
            row = row._replace(quantity=read_number(_filled(quantity, remedy)))
        with about("own_prices"):
            return row if is_blank(own) else row._replace(own_price=read_number(_filled(own, "")))
    except CostcastError as error:
        # An own price makes a line of a row, even if the history lacks its item.
        is_priced = isinstance(own, int | float) and not is_total_label(item) and own != 0
        is_heading = row.may_be_heading and bool(row.item) and not is_priced
        return row._replace(problem=error.with_traceback(None), may_be_heading=is_heading)


def _filled(cell: object, remedy: str) -> object:
    if isinstance(cell, _ErrorCell):
        raise cell.kind(cell.reason)
    if is_blank(cell):
        raise InputError(f"Its cell is blank. {remedy}")
    return cell
