"""Counts, lists, row numbers and column names, as people read them."""

import re
import unicodedata
from collections.abc import Mapping, Sequence

# How a column's name may end, and that unit as a page prints it.
_UNITS = {unit: unit for unit in ("ft", "m", "mi", "miles", "km", "acres", "cy", "sy", "lf")}
_UNITS |= {"sqft": "sq ft", "sf": "sq ft", "sqm": "m²", "m2": "m²", "m3": "m³", "pct": "%"}
# A terminal's colour codes, control characters, and marks that hide or turn text round.
_INVISIBLE = re.compile(
    r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1b\xad\u200b\u200e\u200f\u202d\u202e\ufeff]"
)


def one_line(text: str) -> str:
    """A user's text as a person reads it."""
    return unicodedata.normalize("NFC", " ".join(_INVISIBLE.sub("", text).split()))


def column_label(name: str) -> str:
    """`gross_floor_area_sqft` as "Gross floor area (sq ft)"."""
    *words, last = name.replace("_sq_ft", "_sqft").split("_")
    is_unit = last.lower() in _UNITS and words and words[-1] != "per"
    label = " ".join([*words, f"({_UNITS[last.lower()]})" if is_unit else last])
    return label[:1].upper() + label[1:] if name.islower() else label


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def shortened(text: str) -> str:
    return text if len(text) <= 80 else text[:77] + "..."


def some_of(names: Sequence[str], most: int = 5) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def left_out(rows: Mapping[str, Sequence[int]]) -> list[str]:
    """A line for each reason why rows of a file were left out."""
    return [f"Left out, {row_list(each)}: {reason}" for reason, each in rows.items()]


def row_list(rows: Sequence[int]) -> str:
    """Every row, with runs as ranges: `rows 4, 7-12`."""
    given = set(rows)
    firsts = sorted(row for row in given if row - 1 not in given)
    lasts = sorted(row for row in given if row + 1 not in given)
    spans = (f"{a}" if a == b else f"{a}-{b}" for a, b in zip(firsts, lasts, strict=True))
    return f"row{'s' * (len(rows) > 1)} {', '.join(spans)}"
