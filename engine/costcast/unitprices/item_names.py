"""An item's name without what differs from one contract to the next."""

import math
import re

# A cap on a lump sum's price, or the structure that it is for.
_PARTICULARS = re.compile(r"(?<=\bmax|\bmin)[\W_]*\$[\W_\d]*$|\s*\([^)]*\d[^)]*\)?\s*$", re.I)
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
    """`Mobilization, Max$59,700.00` is `Mobilization, Max`."""
    return _PARTICULARS.sub("", description) or description


def measured_name(description: str) -> str:
    """`Surface Sealer (S02 of 13033)` is `Surface Sealer`."""
    return _STRUCTURE.sub("", description) or description
