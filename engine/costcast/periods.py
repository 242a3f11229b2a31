"""Months and quarters: how people spell them, and how they are counted."""

import re
from typing import NamedTuple

MONTHLY, QUARTERLY = 12, 4

_MONTHS = [
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
]
_MONTH_NUMBERS = {
    name[:length]: number for number, name in enumerate(_MONTHS, 1) for length in (3, 4, 9)
}
_YEAR, _GAP = r"(?P<year>(?:19|20|21)\d\d)", r"[-\u2013/._, ]"
_SPELLINGS = [
    (per_year, re.compile(pattern))
    for per_year, pattern in [
        (QUARTERLY, rf"{_YEAR}{_GAP}*q(?P<part>[1-4])"),
        (QUARTERLY, rf"q(?P<part>[1-4]){_GAP}*{_YEAR}"),
        (QUARTERLY, rf"(?P<part>[1-4])q{_GAP}*{_YEAR}"),
        (MONTHLY, rf"{_YEAR}(?:{_GAP}*m|{_GAP}+)(?P<part>0?[1-9]|1[0-2])"),
        (MONTHLY, rf"(?P<part>0?[1-9]|1[0-2]){_GAP}+{_YEAR}"),
        (MONTHLY, rf"(?P<part>{'|'.join(_MONTH_NUMBERS)}){_GAP}*{_YEAR}"),
        (MONTHLY, rf"{_YEAR}{_GAP}*(?P<part>{'|'.join(_MONTH_NUMBERS)})"),
    ]
]


class Period(NamedTuple):
    """A month or a quarter. `ordinal` is year * per_year + its place in the year, from 0."""

    per_year: int
    ordinal: int

    @classmethod
    def holding(cls, month: int, per_year: int) -> "Period":
        """The period that holds a month, given as that month's ordinal."""
        return cls(per_year, month * per_year // 12)

    @property
    def middle_month(self) -> int:
        """The ordinal of the month that stands for this period."""
        months = 12 // self.per_year
        return self.ordinal * months + months // 2

    def __str__(self) -> str:
        year, place = divmod(self.ordinal, self.per_year)
        return f"{year}-Q{place + 1}" if self.per_year == QUARTERLY else f"{year}-{place + 1:02}"


def parse_period(text: str) -> Period | None:
    """Read `2027-Q3`, `Q3 2027`, `2027-08`, `Aug 2027` and their like; None for anything else."""
    plain = " ".join(text.casefold().split())
    for per_year, spelling in _SPELLINGS:
        if found := spelling.fullmatch(plain):
            part = _MONTH_NUMBERS.get(found["part"]) or int(found["part"])
            return Period(per_year, int(found["year"]) * per_year + part - 1)
    return None
