"""Work on whole columns of cells."""

from collections.abc import Callable, Collection
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from costcast.arrays import Array, Mask
from costcast.tables.cell_text import Cell, text

Cells = NDArray[np.object_]

HEAD_ROWS = 100  # A table starts within this many filled rows.
YES, NO = ("y", "yes", "true", "x", "1"), ("n", "no", "false", "0")
# The words for a total, as a pattern that each reader extends with those of its own kind of table.
TOTAL_WORDS = r"(?:sub ?-?)?totals?|summe|(?:ins)?gesamt"
SAVE_AGAIN = "Save or download it again, as CSV, xlsx, xls or ods."


class Grid(NamedTuple):
    """Cells (rows, columns) from the file's first row on, and a text file's separator."""

    cells: Cells
    separator: str | None


def each(read: Callable[[Any], object], cells: Cells, dtype: type | str = object) -> Array:
    """Apply `read` to a column, once for each distinct cell."""
    codes, distinct = pd.factorize(cells)
    return np.fromiter(map(read, distinct), dtype, len(distinct))[codes]


def is_among(cells: Cells, found: Collection[Cell]) -> Mask:
    """As `np.isin`, which is slow on text and cannot sort a mix of text and numbers."""
    return each(found.__contains__, cells, bool) if found else np.zeros(len(cells), bool)


def carried_on(cells: Cells) -> Cells:
    """Cells as text, each empty one taking the text before it, as under a merged cell."""
    last_filled = np.maximum.accumulate(np.arange(len(cells)) * (cells != ""))
    return each(text, cells[last_filled])


def mostly(test: Callable[[Cell], object], cells: Cells) -> bool:
    """Whether at least half of a column's filled cells pass, judged on an even sample."""
    filled = cells[cells != ""]
    sample = filled[:: len(filled) // 31 + 1]
    return 2 * sum(bool(test(cell)) for cell in sample) >= len(sample) > 0
