"""Dates and periods as files spell them."""

import re
from contextlib import suppress
from datetime import date, timedelta
from typing import Literal

import numpy as np
import pandas as pd

from costcast.errors import InputError
from costcast.limits import FORECAST_YEARS
from costcast.periods import MONTH_NUMBERS, Period, parse_period
from costcast.tables.cells import Cell, Cells, Rows, text

When = date | Period

_YEAR, _NAME = r"(?P<y>(?:19|20|21)\d\d)", rf"(?P<m>{'|'.join(MONTH_NUMBERS)})\.?"
_ANY_YEAR, _DAY = r"(?P<y>(?:19|20|21)?\d\d)", r"(?P<d>\d\d?)(?:\.|st|nd|rd|th|er)?"
_CLOCK = r"(?:,?[t ]\d\d?:\d\d[\d:.]* ?(?:[ap]m|z|utc|[-+][\d:]+)?)?"
_CERTAIN = [
    re.compile(pattern + _CLOCK)
    for pattern in (
        rf"{_YEAR}[-/.](?P<m>\d\d?)[-/.](?P<d>\d\d?)",
        rf"{_YEAR}(?P<m>\d\d)(?P<d>\d\d)",
        rf"{_DAY}[-/ ]?{_NAME}[-/, ]*{_ANY_YEAR}",
        rf"{_NAME}[- ]{_DAY}[-, ]+{_ANY_YEAR}",
    )
]
# With hyphens the year needs four digits, as 24-01-31 could also start with it.
_EITHER_ORDER = re.compile(
    rf"(?P<first>\d\d?)(?:[/.] ?|-(?=\d+-\d{{4}}))(?P<second>\d\d?)[-/.] ?{_ANY_YEAR}{_CLOCK}"
)
_SHORT_YEAR = re.compile(r"(q[1-4]|[1-4]q|[^\W\d]{3,}\.?)[-/' ]*(\d\d)")
_FLAG = re.compile(r" ?(\([pre]\)|\*+)$")
_SERIAL_ZERO = date(1899, 12, 30)


def is_year(cell: Cell) -> bool:
    return re.fullmatch(_YEAR, text(cell)) is not None


def is_date(cell: Cell) -> bool:
    """Whether a cell is a date or a period, with the day or the month first."""
    return any(_readings(cell))


def date_order(cells: Cells) -> Literal["dmy", "mdy"] | None:
    """The order of day and month that a column proves, if it does."""
    distinct = pd.unique(cells)
    orders = _fitting_orders([_readings(cell) for cell in distinct], distinct, periods=False)
    return None if len(orders) != 1 else "dmy" if "dmy" in orders else "mdy"


def read_dates(cells: Cells, rows: Rows, order: str | None, *, periods: bool) -> Cells:
    """Cells (n,) as a `date` or a `Period` each, and None for a cell that is neither.

    `rows` (n,) are the row numbers for messages. With `periods`, the dates stand for months or
    quarters, so 01/02/2024 and 01/03/2024 are the firsts of two months, not two days of January.
    """
    codes, distinct = pd.factorize(cells)
    pairs = [_readings(cell) for cell in distinct]
    orders = _fitting_orders(pairs, distinct, periods) if order is None else {order}
    chosen = [pair["dmy" not in orders] for pair in pairs]
    for code, (dmy, mdy) in enumerate(pairs):
        unsettled = len(orders) != 1 and dmy != mdy
        if unsettled or ((dmy or mdy) and not chosen[code]):
            cause = (
                "does not have the same order of day and month as --dates or the other dates"
                if len(orders) < 2
                else "may have the day or the month first, and no other date settles it"
            )
            raise InputError(
                f"'{distinct[code]}' in row {rows[codes == code][0]} {cause}. Say which order "
                "all the dates have with --dates dmy or --dates mdy."
            )
    return np.fromiter(chosen, object, len(chosen))[codes]


def _fitting_orders(
    pairs: list[tuple[When | None, When | None]], cells: Cells, periods: bool
) -> set[str]:
    """The orders of day and month that the column leaves open."""
    differing = {cell: pair for cell, pair in zip(cells, pairs, strict=True) if pair[0] != pair[1]}
    readings = {
        order: [pair[side] for pair in differing.values()]
        for side, order in enumerate(("dmy", "mdy"))
    }
    orders = {order for order, days in readings.items() if all(days)}
    if len(orders) < 2:
        return orders
    if all("." in cell[:3] for cell in differing):
        return {"dmy"}  # No country writes the month first with dots.
    firsts = {
        order
        for order, days in readings.items()
        if all(isinstance(day, date) and day.day == 1 for day in days)
    }
    return firsts if periods and firsts and len(pairs) > 1 else orders


def _readings(cell: Cell) -> tuple[When | None, When | None]:
    """What a cell means with the day first, and with the month first."""
    plain = _FLAG.sub("", text(cell).casefold())
    if found := _EITHER_ORDER.fullmatch(plain):
        year, first, second = found["y"], found["first"], found["second"]
        return _day(year, second, first), _day(year, first, second)
    # A stored 2024.1 has lost what told January from October.
    when = _certain(plain) if isinstance(cell, str) or cell.is_integer() else None
    return when, when


def _certain(plain: str) -> When | None:
    for spelling in _CERTAIN:
        if found := spelling.fullmatch(plain):
            return _day(found["y"], found["m"], found["d"])
    if re.fullmatch(r"[1-7]\d{4}", plain):
        return _SERIAL_ZERO + timedelta(int(plain))
    if found := _SHORT_YEAR.fullmatch(plain):
        return parse_period(f"{found[1]} {_full_year(found[2])}")
    return parse_period(re.sub(r"^(\d{4})(\d\d)$", r"\1-\2", plain))


def _day(year: str, month: str, day: str) -> date | None:
    with suppress(ValueError):
        return date(_full_year(year), MONTH_NUMBERS.get(month) or int(month), int(day))
    return None


def _full_year(year: str) -> int:
    """Two digits mean the latest such year that a forecast could reach."""
    latest = date.today().year + FORECAST_YEARS
    return int(year) if len(year) == 4 else latest - (latest - int(year)) % 100
