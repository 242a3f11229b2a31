"""Whether a series is by month, by quarter or by year."""

from datetime import date

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from costcast import remedies
from costcast.arrays import Mask
from costcast.calendar.periods import MONTHLY, QUARTERLY, YEARLY, Period, month_of
from costcast.errors import InputError
from costcast.tables.cell_text import Cell, text
from costcast.tables.cells import Cells
from costcast.tables.dates import DayOrPeriod

EXPORT_ADVICE = "Export the series by month, quarter or year."

# A date or a period as (month's ordinal, day). A whole month has day 0, a whole quarter -1 and
# a whole year -2.
Stamps = NDArray[np.int64]
_WHOLE = {MONTHLY: 0, QUARTERLY: -1, YEARLY: -2}


def fiscal_year_message(cell: Cell) -> str:
    return f"'{text(cell)}' is a fiscal year. Write the calendar year that holds most of it."


def series_in_words(name: str) -> str:
    """A series as the subject of a message."""
    return f"'{name}'" if name else "The series"


def stamps(whens: Cells) -> Stamps:
    """Dates and periods (n,) as stamps (n, 2)."""

    def stamp(when: DayOrPeriod) -> tuple[int, int]:
        if isinstance(when, date):
            return month_of(when), when.day
        return when.middle_month, _WHOLE[when.per_year]

    codes, distinct = pd.factorize(whens)
    return np.array([stamp(when) for when in distinct], dtype=np.int64).reshape(-1, 2)[codes]


def is_quarterly_average(own: Stamps) -> Mask:
    """The quarters that are published with a monthly series, and only sum up its months."""
    months, days = own.T
    quarters: Mask = days == _WHOLE[QUARTERLY]
    overlap = quarters.any() and np.isin(months[quarters], months[~quarters]).any()
    return quarters & (overlap and 2 * quarters.sum() < len(own))


def frequency(name: str, own: Stamps, file_months: NDArray[np.int64]) -> int:
    """Periods a year of one series. One too short to show its step takes the whole file's."""
    months, days = own.T
    quarters = days == _WHOLE[QUARTERLY]
    if (days == _WHOLE[YEARLY]).all():
        return YEARLY
    if quarters.all():
        return QUARTERLY
    if quarters.any():
        raise InputError(
            f"{series_in_words(name)} has both months and quarters. Keep one of the two."
        )
    dates = np.unique(months[days > 0] * 32 + days[days > 0])
    for month in (dates // 32)[1:][np.diff(dates // 32) == 0][:1]:
        raise InputError(
            f"{series_in_words(name)} has several dates in {Period(MONTHLY, int(month))}, so it "
            f"is weekly or daily. {EXPORT_ADVICE}",
            remedies.using(
                "If day and month are the wrong way round, say so with {}.", remedies.DATES
            ),
        )
    months = np.unique(months)
    step = np.gcd.reduce(np.diff(months if len(months) > 2 else file_months))
    if step == 13 and not days.any():
        raise InputError(fiscal_year_message(str(Period(MONTHLY, int(months[0])))))
    if step and step % 12 == 0:
        return YEARLY
    if step == 1 and months[-1] - months[0] >= 12 and set(months % 12) == {0, 1, 2, 3}:
        raise InputError(
            f"{series_in_words(name)} has only the periods 1 to 4 of each year, which may be "
            "months or quarters. Write quarters like 2024-Q1."
        )
    return QUARTERLY if step and step % 3 == 0 else MONTHLY
