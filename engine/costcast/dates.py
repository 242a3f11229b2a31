"""A date as a formula takes it: a day, a month or a quarter."""

import calendar
import re
from datetime import date, datetime, timedelta
from typing import NamedTuple

from costcast.errors import InputError, quoted
from costcast.periods import Period, parse_period

# Wide enough for the oldest official indices, and narrow enough that a year is no date.
_FIRST_DAY, _LAST_DAY = date(1913, 1, 1), date(2199, 12, 31)
_DAY_ZERO = {False: date(1899, 12, 30), True: date(1904, 1, 1)}
_REMEDY = "Use a date cell, or a period such as 2027-Q3 or 2027-08."
_DAY_SPELLINGS = ["%Y/%m/%d", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y", "%d-%b-%Y"]
_DAY_SPELLINGS += ["%d %b %Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y"]


class When(NamedTuple):
    """`month` is the ordinal of the month that stands for the date: a quarter's middle one.

    `start` and `end` bound it in months on the same count, where a day is a part of its month.
    `day` stands for it in a project model: of a period, the 15th of that month.
    """

    month: int
    start: float
    end: float
    day: date

    @classmethod
    def of_day(cls, day: date) -> "When":
        month, days = day.year * 12 + day.month - 1, calendar.monthrange(day.year, day.month)[1]
        return cls(month, month + (day.day - 1) / days, month + day.day / days, day)

    @classmethod
    def of_period(cls, period: Period) -> "When":
        months, middle = 12 // period.per_year, period.middle_month
        day = date(middle // 12, middle % 12 + 1, 15)
        return cls(middle, period.ordinal * months, (period.ordinal + 1) * months, day)


def read_date(value: object, date1904: bool = False) -> When:
    """Read a spreadsheet's serial number, a date, or text."""
    if isinstance(value, str):
        if period := parse_period(value):
            return When.of_period(period)
        return When.of_day(_spelt_day(value.strip()))
    if isinstance(value, date) and value.year > 0:  # pandas' missing date has the year NaN.
        return When.of_day(date(value.year, value.month, value.day))
    if isinstance(value, int | float) and not isinstance(value, bool):
        zero = _DAY_ZERO[date1904]
        if (_FIRST_DAY - zero).days <= value <= (_LAST_DAY - zero).days:
            return When.of_day(zero + timedelta(days=int(value)))
    raise InputError(f"{quoted(value)} is no plausible date. {_REMEDY}")


def _spelt_day(text: str) -> date:
    iso = re.fullmatch(r"(\d{4}-\d\d?-\d\d?)([T ]\d\d:.*)?", text)
    readings = set()
    for spelling in ["%Y-%m-%d"] if iso else _DAY_SPELLINGS:
        try:
            readings.add(datetime.strptime(iso[1] if iso else text, spelling).date())
        except ValueError:
            continue
    if len(readings) > 1:
        first, second = sorted(readings)
        raise InputError(f"{quoted(text)} could be {first} or {second}. Write one of those.")
    if not readings or not _FIRST_DAY <= min(readings) <= _LAST_DAY:
        raise InputError(f"{quoted(text)} is no date or period. {_REMEDY}")
    return readings.pop()
