"""Months, quarters and years: how people spell them, and how they are counted."""

import re
from datetime import date
from typing import NamedTuple

MONTHLY, QUARTERLY, YEARLY = 12, 4, 1
FREQUENCIES = {MONTHLY: "monthly", QUARTERLY: "quarterly", YEARLY: "yearly"}

_MONTH_NAMES = [
    "january jan januar jänner jän janvier janv",
    "february feb febr februar février fevrier févr fevr fév fev",
    "march mar marc märz maerz marz mär mrz mars",
    "april apr apri avril avr",
    "may mai",
    "june jun juni juin",
    "july jul juli juillet juil",
    "august aug augu août aout",
    "september sep sept septembre",
    "october oct octo oktober okt octobre",
    "november nov nove novembre",
    "december dec dece dezember dez décembre decembre déc",
]
ENGLISH_MONTHS = tuple(names.split()[0] for names in _MONTH_NAMES)
MONTH_NUMBERS = {
    name: number for number, names in enumerate(_MONTH_NAMES, 1) for name in names.split()
}
_YEAR, _GAP = r"(?P<year>(?:19|20|21)\d\d)", r"[-\u2013/._,: ]"
_QUARTER = r"(?:q|qtr|quarter|quart|quartal|vierteljahr|vj|t|trim|trimestre)\.?"
_PARTS = [
    (QUARTERLY, rf"{_QUARTER} ?0?(?P<part>[1-4])"),
    (QUARTERLY, rf"(?P<part>[1-4])(?:\.|st|nd|rd|th|er|e|ème)? ?{_QUARTER}"),
    (MONTHLY, rf"(?P<part>{'|'.join(MONTH_NUMBERS)})\.?"),
]
_MONTH = r"(?P<part>0?[1-9]|1[0-2])"
_SPELLINGS = [
    (per_year, re.compile(pattern))
    for per_year, pattern in [
        *((per_year, rf"{_YEAR}{_GAP}*{part}") for per_year, part in _PARTS),
        *((per_year, rf"{part}{_GAP}*{_YEAR}") for per_year, part in _PARTS),
        # 2027.1 and 2027:1 may be January, the first quarter, or October less its zero.
        (MONTHLY, rf"(?!\d+[.,:]\d$){_YEAR}(?:{_GAP}*(?:m|monat)|{_GAP}+){_MONTH}"),
        (MONTHLY, rf"{_MONTH}{_GAP}+{_YEAR}"),
    ]
]


class Period(NamedTuple):
    """A month, a quarter or a year. `ordinal` is year * per_year + its place, from 0."""

    per_year: int
    ordinal: int

    @classmethod
    def holding(cls, month: int, per_year: int) -> "Period":
        """The period that holds a month, given as that month's ordinal."""
        return cls(per_year, month * per_year // 12)

    @classmethod
    def stored(cls, text: str) -> "Period":
        """The period that `str` wrote as `2027`, `2027-Q3` or `2027-08`."""
        year, _, part = text.partition("-")
        per_year = YEARLY if not part else QUARTERLY if part[0] == "Q" else MONTHLY
        return cls(per_year, int(year) * per_year + int(part.lstrip("Q") or 1) - 1)

    @property
    def middle_month(self) -> int:
        """The ordinal of the month that stands for this period."""
        months = 12 // self.per_year
        return self.ordinal * months + months // 2

    @property
    def middle_day(self) -> date:
        """The day that stands for this period in a project history."""
        return month_start(self.middle_month).replace(day=15)

    def __str__(self) -> str:
        year, place = divmod(self.ordinal, self.per_year)
        if self.per_year == YEARLY:
            return str(year)
        return f"{year}-Q{place + 1}" if self.per_year == QUARTERLY else f"{year}-{place + 1:02}"


# One series' values.
ByPeriod = dict[Period, float]


def month_of(day: date) -> int:
    """The ordinal of the month that holds a day."""
    return day.year * MONTHLY + day.month - 1


def month_start(month: int) -> date:
    """The first day of the month with this ordinal."""
    return date(month // MONTHLY, month % MONTHLY + 1, 1)


def parse_period(text: str) -> Period | None:
    """Read `2027-Q3`, `Q3 2027`, `2027-08`, `Aug 2027` and their like; None for anything else."""
    plain = " ".join(text.casefold().split())
    for per_year, spelling in _SPELLINGS:
        if found := spelling.fullmatch(plain):
            part = MONTH_NUMBERS.get(found["part"]) or int(found["part"])
            return Period(per_year, int(found["year"]) * per_year + part - 1)
    return None


def parse_period_or_year(text: str) -> Period | None:
    """Also `2027`, for text that must be a period. In a table's cell that may be an amount."""
    if found := re.fullmatch(_YEAR, text.strip()):
        return Period(YEARLY, int(found["year"]))
    return parse_period(text)
