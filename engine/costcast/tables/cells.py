"""Cells, and work on whole columns of them."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

# A float is a number that a workbook stored as one, so its decimal mark is never in doubt.
# Text is stripped, an empty cell is "", and a workbook's date is ISO text.
Cell = str | float
Cells = NDArray[np.object_]
Rows = NDArray[np.intp]
Mask = NDArray[np.bool_]


def text(cell: Cell) -> str:
    """A cell as a person reads it, on one line."""
    return " ".join(cell.split()) if isinstance(cell, str) else f"{cell:.15g}"


def words(cell: Cell) -> str:
    """A cell's words in lower case, so that `OBS_VALUE` and `Obs. value` compare equal."""
    return " ".join(re.findall(r"[^\W_]+|%", text(cell).casefold()))


def each(read: Callable[[Any], object], cells: Cells, dtype: type = object) -> NDArray[Any]:
    """Apply `read` to a column, once for each distinct cell."""
    codes, distinct = pd.factorize(cells)
    return np.fromiter(map(read, distinct), dtype, len(distinct))[codes]


def matching(pattern: re.Pattern[str], cells: Cells) -> Mask:
    """Which cells of a column have the pattern among their words."""
    return each(lambda cell: pattern.search(words(cell)) is not None, cells, bool)


def mostly(test: Callable[[Cell], object], cells: Cells) -> bool:
    """Whether at least half of a column's filled cells pass, judged on an even sample."""
    filled = cells[cells != ""]
    sample = filled[:: len(filled) // 101 + 1]
    return 2 * sum(bool(test(cell)) for cell in sample) >= len(sample) > 0
