"""Lines as an estimator gives them, and their prices."""

import math
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from costcast.arrays import Array
from costcast.errors import CostcastError, InputError
from costcast.projects.rows import Value
from costcast.projects.spread import checked_levels
from costcast.unitprices.catalogue import PayItem
from costcast.unitprices.networks import LogForecast
from costcast.unitprices.ranges import Ranges, ScheduleSums, at_quantity, increasing

NO_LINES = "The schedule has no lines. Give at least one item with a quantity."


class Line(NamedTuple):
    """A line of a schedule, as typed.

    item: a code or a description, as `Catalogue.find` takes it.
    own_price: the estimator's unit price, in the prices of the letting date. None, NaN and 0 all
        mean that there is none.
    unit, description: tell apart the items that share a code. Both may be left out.
    limits: the least and the most that may be bid for a unit.
    """

    item: str
    quantity: float
    own_price: float | None = None
    unit: str | None = None
    description: str | None = None
    limits: tuple[float, float] | None = None

    @property
    def bracketed_unit(self) -> str:
        """The unit as it is typed after an item's name."""
        return f" ({self.unit})" if self.unit else ""

    @property
    def has_own_price(self) -> bool:
        return bool(self.own_price) and not math.isnan(self.own_price or 0)


class Letting(NamedTuple):
    """A checked contract: its date, and a value or None for each of the predictor's attributes."""

    day: date
    values: tuple[Value, ...]


@dataclass(frozen=True)
class Prices:
    """Priced lines, in the money of the letting date. A level is a percentile from 0.01 to 0.99.

    items: for each line, its item, or None if the history lacks it.
    errors: for each line, why it has no price, or None. A bad line fails alone.

    The other arrays are for the m lines that have a price, whose places in `lines` are `priced`.
    """

    lines: tuple[Line, ...]
    items: tuple[PayItem | None, ...]
    errors: tuple[CostcastError | None, ...]
    priced: Array
    forecast: LogForecast
    place: Array
    quantity: Array
    own: Array
    is_lump_sum: Array
    ranges: Ranges
    inflation: float
    drift: float
    _by_level: dict[float, Array] = field(default_factory=dict)

    def unit_prices(self, levels: ArrayLike = 0.5) -> Array:
        """(n,): the low bidder's unit prices, at one level or each at its own, or NaN."""
        asked = np.broadcast_to(checked_levels(levels), len(self.lines))[self.priced]
        logs = self.ranges.lines(self.forecast, ~np.isnan(self.own), asked, self.drift)
        found = np.full(len(self.lines), np.nan)
        prices = self.inflation * np.exp(at_quantity(increasing(logs), self.place))
        found[self.priced] = prices.clip(*self._limits)
        return found

    def unit_price(self, place: int, level: float = 0.5) -> float:
        """One line's unit price. Raises that line's error if it has one."""
        if error := self.errors[place]:
            raise error.with_traceback(None)
        if level not in self._by_level:
            self._by_level[level] = self.unit_prices(level)
        return float(self._by_level[level][place])

    def totals(self, levels: ArrayLike) -> Array:
        """(levels,): the low bid for all the lines, whose errors are correlated.

        Its P50 is usually above the sum of the lines' P50s, since prices are skewed upward. A line
        with a quantity of zero adds nothing, and any other line's error is raised.
        """
        asked = np.atleast_1d(checked_levels(levels))
        for number, (line, error) in enumerate(zip(self.lines, self.errors, strict=True), 1):
            if error and line.quantity != 0:
                raise error.within(f"Line {number}")
        if not len(self.priced):
            raise InputError(NO_LINES)
        fixed, sums = self._sums
        if sums is None:
            return np.full(len(asked), self.inflation * fixed)
        bid = np.exp(self.ranges.totals(sums, asked, self.drift)[0])
        return np.asarray(self.inflation * (fixed + bid))

    def total(self, level: float = 0.5) -> float:
        return float(self.totals(level)[0])

    def risk_shares(self) -> Array:
        """(n,): each line's share of the total's uncertainty, or 0 if it has no price."""
        forecast, found = self._at_quantities, np.zeros(len(self.lines))
        spreads = self.quantity * np.exp(forecast.middle) * forecast.width
        correlation = min(float(self.ranges.modelled.squares[1]), 1)
        found[self.priced] = spreads * (spreads + correlation * (spreads.sum() - spreads))
        return found / (found.sum() or 1)

    @cached_property
    def _limits(self) -> Array:
        """(2, m): the least and the most that may be bid on each line."""
        limits = [self.lines[place].limits or (0, np.inf) for place in self.priced]
        return np.array(limits, dtype=float).reshape(-1, 2).T

    @cached_property
    def _at_quantities(self) -> LogForecast:
        """A line whose P50 reaches its cap counts at the cap, as an allowance does."""
        knots = increasing(self.forecast.middle), *self.forecast[1:]
        middle, below, above = (at_quantity(each, self.place) for each in knots)
        least, most = np.log(self._limits.clip(1e-300) / self.inflation)
        middle = middle.clip(min=least)
        room = most - middle
        return LogForecast(
            middle + room.clip(max=0), below * (room > 0), above.clip(max=room).clip(0)
        )

    @cached_property
    def _sums(self) -> tuple[float, ScheduleSums | None]:
        """The allowances' amount, and the sums of the other lines if there are any."""
        forecast = self._at_quantities
        is_bid = forecast.above > 0
        fixed = float(self.quantity[~is_bid] @ np.exp(forecast.middle[~is_bid]))
        if not is_bid.any():
            return fixed, None
        schedule, bid = np.zeros(is_bid.sum(), np.intp), LogForecast(*(a[is_bid] for a in forecast))
        own, is_lump_sum = self.own[is_bid], self.is_lump_sum[is_bid]
        return fixed, ScheduleSums.of(schedule, self.quantity[is_bid], bid, own, is_lump_sum)
