"""A pay item's name without what differs from one contract to the next.

Data sets and editions store these names, so a change here would part an item from its history.
"""

import math
import re

# Brackets with a digit in them say which structure or area a lump sum is for.
_BRACKETS = r"\([^)]*\d[^)]*\)?"
_PARTICULARS = re.compile(rf"(?<=\bmax|\bmin)[\W_]*\$[\W_\d]*$|\s*{_BRACKETS}\s*$", re.I)
_QUALIFIERS = re.compile(rf"{_BRACKETS}|,\s*(?:max|min)(?:\b[\W_\d]*$|_.*)", re.I)
# A measured item's brackets usually give its class, unless they hold a structure's number.
_STRUCTURE = re.compile(r"\s*\((?:\w+ of \d{4,}|(?:str|sn)\W*\d+)\)\s*$", re.I)
_LIMIT = re.compile(
    r"\b(max|min)(?:imum)?[\W_]*\$ ?((?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?)(?![,.]?\d)", re.I
)


def printed_limits(description: str) -> tuple[float, float] | None:
    """The least and the most that may be bid, where the name gives either."""
    found = {side.lower(): float(n.replace(",", "")) for side, n in _LIMIT.findall(description)}
    return (found.get("min", 0), found.get("max") or math.inf) if found else None


def without_limits(description: str) -> str:
    """`Mobilization, Max $50,000` is `Mobilization`."""
    found = _LIMIT.search(description)
    return description[: found.start()].rstrip(" ,;:-([") if found else description


def lump_sum_name(description: str) -> str:
    """As a pay item: `Mobilization, Max$59,700.00` is `Mobilization, Max`."""
    return _PARTICULARS.sub("", description) or description


def lump_sum_work(description: str) -> str:
    """The work alone, with or without a cap: `Mobilization, Max$59,700.00` is `Mobilization`.

    A history of lump sums has one price for all the pay items of one work.
    """
    return _QUALIFIERS.sub("", description).strip() or description


def measured_name(description: str) -> str:
    """`Surface Sealer (S02 of 13033)` is `Surface Sealer`."""
    return _STRUCTURE.sub("", description) or description
