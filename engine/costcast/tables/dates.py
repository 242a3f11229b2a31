"""Dates and periods as files spell them."""

import re
from datetime import date, timedelta
from functools import lru_cache
from typing import Literal

import numpy as np
import pandas as pd

from costcast import remedies
from costcast.arrays import Integers
from costcast.calendar.days import SERIAL_ZERO, day_readings, has_day_first
from costcast.calendar.periods import Period, parse_period
from costcast.errors import InputError
from costcast.limits import FORECAST_YEARS
from costcast.tables.cell_text import Cell, text
from costcast.tables.cells import Cells

DayOrPeriod = date | Period

_SHORT_YEAR = re.compile(r"(q[1-4]|[1-4]q|[^\W\d]{3,}\.?)[-/' ]*(\d\d)")
_FLAG = re.compile(r" ?(\([pre]\)|\*+)$")

# Spanish, Portuguese, Italian and Dutch, where they differ from what `parse_period` knows.
_OTHER_MONTHS = {
    name: month
    for month, names in {
        "jan": "enero ene janeiro gennaio gen januari",
        "feb": "febrero fevereiro febbraio februari",
        "mar": "marzo março marco maart mrt",
        "apr": "abril abr aprile",
        "may": "mayo maio maggio mag mei",
        "jun": "junio junho giugno giu",
        "jul": "julio julho luglio lug",
        "aug": "agosto ago augustus",
        "sep": "septiembre setiembre setembro settembre set",
        "oct": "octubre outubro out ottobre ott",
        "nov": "noviembre novembro",
        "dec": "diciembre dezembro dicembre dic",
    }.items()
    for name in names.split()
}
_MONTH_RANGE = re.compile(
    "|".join(
        rf"({first}[a-z]* ?(?:[-\u2013]|to) ?{last}[a-z]*)"
        for first, last in (("jan", "mar"), ("apr", "jun"), ("jul", "sep"), ("oct", "dec"))
    )
)
_WORD = re.compile(r"[^\W\d]{3,}")


def year_in(cell: Cell) -> int | None:
    """The year that a cell names by itself, with or without a flag such as `(p)`."""
    found = re.fullmatch(
        r"(?:[sf]?fy ?)?((?:19|20|21)\d\d)(?: ?(?:\([pre]\)|[pre]|\*+))?", text(cell).lower()
    )
    return int(found[1]) if found else None


def is_year(cell: Cell) -> bool:
    return year_in(cell) is not None


def part_of_year(cell: Cell) -> Period | None:
    """A month or a quarter that is written without its year, as a period of the year 2000."""
    period = _readings(f"2000 {text(cell)}")[0]
    return period if isinstance(period, Period) else None


def is_date(cell: Cell) -> bool:
    """Whether a cell is a date or a period, with the day or the month first."""
    return any(_readings(cell))


def date_order(cells: Cells) -> Literal["dmy", "mdy"] | None:
    """The order of day and month that a column proves, if it does."""
    distinct = pd.unique(cells)
    orders = _fitting_orders([_readings(cell) for cell in distinct], distinct, periods=False)
    return None if len(orders) != 1 else "dmy" if "dmy" in orders else "mdy"


def read_dates(cells: Cells, rows: Integers, order: str | None, *, periods: bool) -> Cells:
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
                "does not have the same order of day and month as the one given or the other dates"
                if len(orders) < 2
                else "may have the day or the month first, and no other date settles it"
            )
            raise InputError(
                f"'{distinct[code]}' in row {rows[codes == code][0]} {cause}.",
                remedies.using("Say which order all the dates have with {}.", remedies.DATES),
            )
    return np.fromiter(chosen, object, len(chosen))[codes]


def _fitting_orders(
    pairs: list[tuple[DayOrPeriod | None, DayOrPeriod | None]], cells: Cells, periods: bool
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
    if all(map(has_day_first, differing)):
        return {"dmy"}
    firsts = {
        order
        for order, days in readings.items()
        if all(isinstance(day, date) and day.day == 1 for day in days)
    }
    return firsts if periods and firsts and len(pairs) > 1 else orders


@lru_cache(maxsize=1 << 14)
def _readings(cell: Cell) -> tuple[DayOrPeriod | None, DayOrPeriod | None]:
    """What a cell means with the day first, and with the month first."""
    # A number stored as 2024.1 may have been typed as 2024.1 (January) or 2024.10 (October).
    if not (isinstance(cell, str) or cell.is_integer()):
        return None, None
    plain = _FLAG.sub("", text(cell).casefold())
    plain = _WORD.sub(lambda word: _OTHER_MONTHS.get(word[0], word[0]), plain)
    plain = _MONTH_RANGE.sub(lambda months: f"q{months.lastindex}", plain)
    return day_readings(plain, _full_year) or ((when := _serial_or_period(plain)), when)


def _serial_or_period(plain: str) -> DayOrPeriod | None:
    if re.fullmatch(r"[1-7]\d{4}", plain):
        return SERIAL_ZERO[False] + timedelta(int(plain))
    if found := _SHORT_YEAR.fullmatch(plain):
        return parse_period(f"{found[1]} {_full_year(found[2])}")
    return parse_period(re.sub(r"^(\d{4})(\d\d)$", r"\1-\2", plain))


def _full_year(year: str) -> int:
    """Two digits mean the latest such year that a forecast could reach."""
    latest = date.today().year + FORECAST_YEARS
    return int(year) if len(year) == 4 else latest - (latest - int(year)) % 100
