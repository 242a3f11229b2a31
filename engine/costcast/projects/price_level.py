"""How a date moves a price: by an index or a steady rate, and by the history's own level."""

import math
from dataclasses import dataclass
from datetime import date
from functools import lru_cache

import numpy as np

from costcast.arrays import Array
from costcast.calendar.periods import Period
from costcast.errors import InputError
from costcast.limits import FORECAST_YEARS
from costcast.projects.rows import year_of

# The prior of a history's yearly log growth is Student's t about the long-run rate. Its heavy tails
# let a history that shows high inflation clearly keep it.
_PRIOR_SCALE, _PRIOR_DEGREES = 0.01, 3
# The standard deviation of the log price level that the market adds in a year.
_YEARLY_VOLATILITY = 0.03
_RIDGE = 3.0
# A date this many years before the history, or after it, gets a warning.
_YEARS_BEFORE, _YEARS_AFTER = 1, 3


def refuse_distant_date(day: date, dates: tuple[str, str], noun: str) -> None:
    """`dates` are the history's first and last, in ISO form. `noun` is what it holds."""
    first, last = _years(dates)
    if not first - FORECAST_YEARS <= year_of(day) <= last + FORECAST_YEARS:
        raise InputError(
            f"{day} is more than {FORECAST_YEARS} years from the history, which runs from "
            f"{' to '.join(dates)}. Use a nearer date, or add newer {noun}."
        )


def distant_date_warning(day: date, dates: tuple[str, str]) -> str | None:
    first, last = _years(dates)
    if first - _YEARS_BEFORE <= year_of(day) <= last + _YEARS_AFTER:
        return None
    return f"{day} is far from the history's dates, {' to '.join(dates)}."


@lru_cache(maxsize=64)
def _years(dates: tuple[str, str]) -> tuple[float, float]:
    return year_of(date.fromisoformat(dates[0])), year_of(date.fromisoformat(dates[1]))


@dataclass(frozen=True)
class PriceIndex:
    """An index with a value for every month or quarter, from the period with ordinal `first`."""

    per_year: int
    first: int
    values: Array

    def __call__(self, years: Array) -> Array:
        """The value of the period that holds each date."""
        places = np.floor(years * self.per_year).astype(int) - self.first
        for year in years[(places < 0) | (places >= len(self.values))]:
            self.require(year)
        return np.asarray(self.values[places])

    def require(self, year: float) -> None:
        """Refuse a date for which the index has no value."""
        ordinals = math.floor(year * self.per_year), self.first, self.first + len(self.values) - 1
        if not ordinals[1] <= ordinals[0] <= ordinals[2]:
            asked, first, last = (Period(self.per_year, ordinal) for ordinal in ordinals)
            raise InputError(
                f"The linked index runs from {first} to {last}, so it has no value for {asked}. "
                "Use a date in that span, or link a longer index."
            )


@dataclass(frozen=True)
class SteadyRate:
    """Prices that grow by `rate` a year, for a history with no index.

    is_learnt: whether the rate is the history's own trend, shrunk toward `long_run_rate`.
    """

    rate: float
    long_run_rate: float
    is_learnt: bool = False

    @classmethod
    def long_run(cls, rate: float) -> "SteadyRate":
        """Prices that grow at the long-run rate which a caller gave."""
        if not -0.5 < rate < 1:
            raise InputError(
                f"The long-run rate is {rate!r}. Give a fraction a year, such as 0.03."
            )
        return cls(rate, rate)

    def __call__(self, years: Array) -> Array:
        """The price level at each date, 1 at the start of 2000."""
        return np.asarray((1 + self.rate) ** (years - 2000))

    def __str__(self) -> str:
        long_run = f"the long-run rate of {self.long_run_rate:.1%} a year"
        if not self.is_learnt:
            return long_run
        return f"{self.rate:.2%} a year, which is the history's own trend shrunk toward {long_run}"


def own_trend(years: Array, controls: Array, logs: Array, long_run_rate: float) -> SteadyRate:
    """The posterior mean growth of log unit rates (n,), in the prices of their day.

    controls: (n, d), standardised. Without them, a drift toward costlier kinds of project would
        be taken for inflation.
    """
    span = float(np.ptp(years))
    if span == 0:
        return SteadyRate(long_run_rate, long_run_rate, True)
    design = np.column_stack([years, controls])
    design -= design.mean(axis=0)
    # A control that repeats the date, such as a year or a serial number, would hide the trend.
    squares = (design**2).sum(axis=0)
    design[:, 1:] *= ((design[:, 0] @ design) ** 2 < 0.8 * squares[0] * squares)[1:]
    penalty = np.diag([1e-9, *[_RIDGE] * controls.shape[1]])
    logs, weights = logs - logs.mean(), np.ones(len(logs))
    for _ in range(5):
        inverse = np.linalg.inv((design.T * weights) @ design + penalty)
        slopes = inverse @ (design.T @ (weights * logs))
        residuals = logs - design @ slopes
        residuals -= np.median(residuals)
        deviation = 1.48 * np.median(np.abs(residuals)) + 1e-6
        weights = 1 / np.maximum(np.abs(residuals) / (1.5 * deviation), 1)  # Huber's weights
    spare = max(len(logs) - np.trace(np.eye(len(penalty)) - inverse @ penalty), 1)
    error = np.sqrt(deviation**2 * inverse[0, 0] * len(logs) / spare + _YEARLY_VOLATILITY**2 / span)
    steps = np.linspace(-0.5, 1, 3001)
    growths = np.log1p(long_run_rate) + steps
    prior = -(_PRIOR_DEGREES + 1) / 2 * np.log1p((steps / _PRIOR_SCALE) ** 2 / _PRIOR_DEGREES)
    odds = prior - ((growths - slopes[0]) / error) ** 2 / 2
    growth = np.average(growths, weights=np.exp(odds - odds.max()))
    # Rounded to what is shown, so that a reader can repeat the arithmetic.
    return SteadyRate(round(float(np.expm1(growth)), 4), long_run_rate, True)


def seasons(years: Array) -> Array:
    """(n, 4): a yearly wave and, at half its height, a half-yearly one."""
    turn = 2 * np.pi * years
    return np.column_stack([np.sin(turn), np.cos(turn), np.sin(2 * turn) / 2, np.cos(2 * turn) / 2])


@dataclass(frozen=True)
class Trend:
    """A log level by date: straight lines between `levels` at `years`, plus a season (4,)."""

    years: Array
    levels: Array
    season: Array

    def level(self, years: Array) -> Array:
        return np.asarray(np.interp(years, self.years, self.levels))

    def __call__(self, years: Array) -> Array:
        return np.asarray(self.level(years) + seasons(years) @ self.season)
