"""Numbers as people write them: either decimal mark, thousands marks, currency signs."""

import re
from contextlib import suppress
from functools import lru_cache
from typing import Literal

import numpy as np
import pandas as pd

from costcast import remedies
from costcast.arrays import Floats, Integers
from costcast.errors import InputError
from costcast.tables.cell_text import Cell
from costcast.tables.cells import Cells

_MISSING = re.compile(
    r"|[.\u2026]+|[-\u2013\u2014]+|[/x]|:(?: ?[a-z]+)?|\(?(?:n[./]?[ad]\.?|[sx])\)?"
    r"|#n/a|#nv|nan|null|none|k\. ?a\.",
    re.IGNORECASE,
)
_CURRENCY = r"(?:(?:us|ca?|au?|nz)?\$|[€£¥₹]|usd|eur|gbp|chf|cad|aud)"
# Offices flag a figure as provisional, revised or estimated with a letter or a star behind it.
_WRITTEN_NUMBER = re.compile(
    rf"(?P<before>[-+(]?)\s*{_CURRENCY}?\s*(?P<sign>[-+(]?)"
    r"(?P<digits>[.,]?\d(?:[\d.,'\s]*\d)?(?:e[-+]?\d+)?)"
    rf"\s*(?:{_CURRENCY}|%)?(?P<after>\)?)\s*(?:[pre]|\([pre]\)|\*+)?",
    re.IGNORECASE,
)
_LOOKALIKES = str.maketrans("\u2212\u2013\u2019\uff0e", "--'.")
_MARKS = {"point": (".", ","), "comma": (",", ".")}
_SPELLINGS = {
    name: re.compile(
        rf"-?(?:\d*|[1-9]\d{{0,2}}([{group}'\s])\d{{3}}(?:\1\d{{3}})*)(?:[{mark}]\d+)?(?:e[-+]?\d+)?"
    )
    for name, (mark, group) in _MARKS.items()
}
_PLAIN = re.compile(r"\d+[.,]?\d+")
_BARE = re.compile(r"[-\d.,\n]*")
# If 12.345 is the largest value, the index may well be 12,345. From 50.000 on, it is not.
_LOWEST_INDEX_PEAK = 50
_THREE_DECIMALS = re.compile(r"-?[1-9]\d{0,2}[.,]\d{3}")


def is_missing(cell: Cell) -> bool:
    """Whether a cell is empty or holds a mark for a missing value, such as `...` or `n/a`."""
    return (
        isinstance(cell, str) and not cell[-1:].isdigit() and _MISSING.fullmatch(cell) is not None
    )


@lru_cache(maxsize=1 << 14)
def is_number(cell: Cell) -> bool:
    """Whether a cell is a number under either decimal mark."""
    if not isinstance(cell, str):
        return True
    if _PLAIN.fullmatch(cell):
        return True
    digits = _bare_number(cell)
    return bool(digits) and any(spelling.fullmatch(digits) for spelling in _SPELLINGS.values())


def decimal_mark(cells: Cells) -> Literal["point", "comma"] | None:
    """The decimal mark that the first unambiguous cell proves."""
    marks = (_decimal_mark(cell) for cell in pd.unique(cells) if isinstance(cell, str))
    mark = next(filter(None, marks), None)
    return None if mark is None else "point" if mark == "point" else "comma"


def index_decimal_mark(cells: Cells) -> str | None:
    """The decimal mark of indices that all look like 362.064.

    Read in thousands they would have the same ratios, at a level that no index has.
    """
    filled = (cell for cell in pd.unique(cells) if not is_missing(cell))
    marks, levels = set(), []
    for cell in filled:
        if not (isinstance(cell, str) and _THREE_DECIMALS.fullmatch(cell)):
            return None
        marks.add("point" if cell[-4] == "." else "comma")
        levels.append(int(cell[:-4]))
    return marks.pop() if len(marks) == 1 and max(levels) >= _LOWEST_INDEX_PEAK else None


def read_numbers(
    cells: Cells, rows: Integers, decimal: str | None, separator: str | None
) -> Floats:
    """Cells (n,) that share one decimal mark, as numbers (n,), with NaN for a missing value.

    `rows` (n,) are the row numbers for messages, and `separator` is that of a text file.
    """
    # A workbook's column of numbers has nothing to settle.
    if pd.api.types.infer_dtype(cells, skipna=False) != "string":
        is_filled = cells != ""
        if pd.api.types.infer_dtype(cells[is_filled]) == "floating":
            return np.where(is_filled, cells, np.nan).astype(float)
    codes, distinct = pd.factorize(cells)
    if decimal and (regular := _convert_at_once(distinct, decimal)) is not None:
        return regular[codes]

    def place(cell: Cell) -> str:
        return f"'{cell}' in row {rows[cells == cell][0]}"

    written = np.array([isinstance(c, str) and not is_missing(c) for c in distinct], dtype=bool)
    values = np.array([np.nan if isinstance(c, str) else c for c in distinct], dtype=float)
    texts: list[str] = distinct[written].tolist()
    mark = decimal or next(filter(None, map(_decimal_mark, texts)), None)
    # A file that separates its fields with commas writes 362.064 with a decimal point.
    doubtful = (t for t in texts if _THREE_DECIMALS.fullmatch(_bare_number(t)))
    if mark is None and (cell := next((t for t in doubtful if "," in t or separator != ","), "")):
        raise InputError(
            f"{place(cell)} may have a decimal mark or a thousands mark, and no other number "
            "settles it.",
            remedies.using("Name the decimal mark with {}.", remedies.DECIMAL),
        )
    values[written] = _convert(texts, mark or "point")
    for cell in distinct[written & ~np.isfinite(values)][:1]:
        if _decimal_mark(cell) in (None, mark):
            raise InputError(f"{place(cell)} is not a number. Correct the cell or empty it.")
        cause = (
            "your choice or the rest of the file"
            if decimal
            else place(next(filter(_decimal_mark, texts)))
        )
        raise InputError(
            f"{place(cell)} is not a number with a decimal {mark}, which {cause} calls for. Write "
            "every number with the same decimal mark."
        )
    return values[codes]


def _convert_at_once(cells: Cells, decimal: str) -> Floats | None:
    """Text such as 1,234.50 or $80, converted all at once. None if any cell is something else."""
    mark, group = _MARKS[decimal]
    if pd.api.types.infer_dtype(cells) != "string":
        return None
    filled = cells != ""
    joined = "\n".join(cells[filled]) + "\n"
    number = rf"\$?-?(?:[1-9]\d{{0,2}}(?:[{group}]\d{{3}})++|\d{{1,20}}+)(?:[{mark}]\d++)?+"
    if joined.count("\n") != filled.sum() or not re.fullmatch(rf"(?:{number}\n)++", joined):
        return None
    values = np.full(len(cells), np.nan)
    values[filled] = joined.replace("$", "").replace(group, "").replace(mark, ".").split()
    return values


def _bare_number(cell: str) -> str:
    """The sign, digits and marks of a number, or "" if the cell is something else."""
    found = _WRITTEN_NUMBER.fullmatch(cell if cell.isascii() else cell.translate(_LOOKALIKES))
    sign = found["before"] + found["sign"] + found["after"] if found else ""
    if not found or sign not in ("", "+", "-", "()"):
        return ""
    return ("-" if sign in ("-", "()") else "") + found["digits"].lower()


def _decimal_mark(cell: str) -> str | None:
    """The decimal mark that a cell proves, by being a number under that mark alone."""
    if cell.isdecimal():
        return None
    digits = _bare_number(cell)
    fits = [name for name, spelling in _SPELLINGS.items() if spelling.fullmatch(digits)]
    return fits[0] if len(fits) == 1 else None


def _convert(texts: list[str], decimal: str) -> list[float]:
    """Texts as numbers, with NaN for one that is not a number under this decimal mark."""
    mark, group = _MARKS[decimal]
    joined = "\n".join(texts)
    if _BARE.fullmatch(joined) and group not in joined:
        with suppress(ValueError):  # Cell by cell, below, finds the one at fault.
            return [float(cell.replace(mark, ".")) for cell in texts]

    def convert(digits: str) -> float:
        if not (found := digits and _SPELLINGS[decimal].fullmatch(digits)):
            return np.nan
        return float(digits.replace(found[1] or group, "").replace(mark, "."))

    return [convert(_bare_number(cell)) for cell in texts]
