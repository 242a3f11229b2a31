"""The division of CSI MasterFormat, or the group of UniFormat, that a typed code lies in."""

import re

from costcast.errors import InputError, quoted
from costcast.names import plain

_DATASET, _TITLE = r"(?P<dataset>.+/)?", r"(?:[ :].*)?"
# Such as "03 30 00", "033000" or "03 31 13.13 Heavyweight Concrete".
_SECTION = re.compile(rf"{_DATASET}(?P<division>\d\d)[ -]?\d\d[ -]?\d\d(?:\.\d\d?)?{_TITLE}")
# A spreadsheet turns a typed 051200 into 51200.
_NUMBER = re.compile(rf"{_DATASET}(?P<division>[1-9])(?P<rest>\d{{4}})(?:\.\d\d?)?{_TITLE}")
_DIVISION = re.compile(rf"{_DATASET}div(?:ision|\.)? ?(?P<division>\d\d?){_TITLE}")
# Such as "A1010" or "B2010.20 Exterior Wall Construction".
_ELEMENT = re.compile(rf"{_DATASET}(?P<group>[a-g][1-9]0)\d\d(?:\.\d\d)?{_TITLE}")


def division_of(code: str) -> str | None:
    """Its name in the form "05 00 00" or "b20", behind the code's data set if it has one."""
    if element := _ELEMENT.fullmatch(plain(code)):
        return f"{element['dataset'] or ''}{element['group']}"
    matches = (each.fullmatch(plain(code)) for each in (_SECTION, _NUMBER, _DIVISION))
    found = next(filter(None, matches), None)
    return f"{found['dataset'] or ''}{found['division']:0>2} 00 00" if found else None


def check_one_meaning(code: str) -> None:
    """Before 2004 a section had five digits, and 16100 was electrical work."""
    if (found := _NUMBER.fullmatch(plain(code))) and found["division"] == "1":
        rest = found["rest"]
        raise InputError(
            f"{quoted(code)} could be section 01 {rest[:2]} {rest[2:]}, or in division 1{rest[0]} "
            "of the 1995 MasterFormat. Write the section with its spaces, or name the trade."
        )
