"""A trade's index under one scenario and basis, and the factors that it gives."""

import math
from collections.abc import Callable
from copy import copy

import numpy as np

from costcast.arrays import Floats
from costcast.calendar.dates import When
from costcast.calendar.periods import MONTHLY
from costcast.errors import InputError, UnavailableError
from costcast.escalation.spending import Profile, Spending, even
from costcast.escalation.trades import Trade
from costcast.indices.outlook import MEDIAN_RANK, PATH_COUNT, SCENARIOS
from costcast.limits import FORECAST_YEARS

_CACHED_PERCENTILES = 256  # For each curve, since a plan's lines often share dates.


class Curve:
    """`levels` is the P50 index for each column. A real one is in the latest period's money."""

    def __init__(
        self,
        future: Callable[["Curve"], Floats],
        early_rules: bool,
        trade: Trade,
        scenario: str = SCENARIOS[0],
        basis: str = "nominal",
    ) -> None:
        """`future` is `future_paths`, behind a cache that an edition's curves share.

        `early_rules` is the edition's `keeps_early_rules`.
        """
        self.trade, self.panel, self._future = trade, trade.panel, future
        self._shortens_quarters = early_rules and self.panel.frequency == MONTHLY
        self.scenario, self.basis = scenario, basis
        self.sources = [trade, trade.panel.cpi] if basis == "real" else [trade]
        # The last column up to which nothing is uncertain.
        self.certain = min(source.span[1] for source in self.sources)
        levels = trade.median[SCENARIOS.index(scenario)]
        if basis == "real":
            cpi = self.panel.cpi
            anchor = cpi.median[0, np.clip(self.panel.latest, *cpi.span)]
            levels = levels * anchor / cpi.median[SCENARIOS.index(scenario)]
        self.levels: list[float] = levels.tolist()
        # For a replay, the past column after which this curve repeats the index's changes.
        self.replayed: int | None = None
        # The months that have been checked, since a long range asks for each many times.
        self._by_month: dict[int, Spending] = {}
        self._percentiles: dict[tuple[int | None, Spending, int], float] = {}

    def replay(self, base: int, period: When) -> "Curve":
        """From `base` on, the index repeats what it did after a past period. It has no range."""
        start, curve = self.column(period), copy(self)
        if start >= self.certain:
            raise InputError(
                f"{self.trade.full_name} is published up to {self.panel.period(self.certain)}, so "
                f"nothing after {period} can be replayed. Name an earlier period."
            )
        factor, room = self.levels[base] / self.levels[start], len(self.levels) - base
        repeated = [factor * level for level in self.levels[start : start + room]]
        curve.levels = self.levels[:base] + repeated + [math.nan] * (room - len(repeated))
        curve.certain, curve.replayed = len(self.levels), start
        curve.scenario, curve._by_month = f"replay {period}", {}
        return curve

    def column(self, when: When) -> int:
        """The column that holds a date, if the index has a value there."""
        return self.spending(when, None).first

    def checked(self, column: int) -> int:
        if 0 <= column < len(self.levels) and self.levels[column] > 0:
            return column
        raise self._no_value_error(column)

    def spending(self, start: When, end: When | None, profile: Profile = even) -> Spending:
        if end is None:
            if (at_once := self._by_month.get(start.month)) is None or start.is_year:
                self.panel.check_date(start)
                at_once = Spending(self.checked(self.panel.column(start)))
                self._by_month[start.month] = at_once
            return at_once
        outlook = self.panel.outlook
        months = MONTHLY // outlook.per_year
        begin, finish = self._bounds(start)[0], self._bounds(end)[1]
        first = self.checked(math.floor(begin / months) - outlook.first)
        last = self.checked(math.ceil(finish / months) - 1 - outlook.first)
        if finish <= begin:
            raise InputError(
                f"The spending ends ({self.panel.period(last)}) before it starts "
                f"({self.panel.period(first)}). Give an end_date on or after its start."
            )
        if first == last:
            return Spending(first)
        offset = begin - months * (outlook.first + first)
        return Spending(first, last - first + 1, months, offset, finish - begin, profile)

    def mean_level(self, spending: Spending) -> float:
        if spending.columns == 1:
            return self.levels[spending.first]
        levels = self.levels[spending.first : spending.last + 1]
        return math.fsum(map(float.__mul__, spending.shares.tolist(), levels))

    def paths(self, first: int, last: int) -> Floats:
        """The index on each path, as (columns, paths), from `first` to `last` inclusive.

        If all of those columns are certain, one path stands for them all.
        """
        if first > self.certain:
            return self._future(self)[first - self.certain - 1 : last - self.certain]
        known = np.array(self.levels[first : min(last, self.certain) + 1])[:, None]
        if last <= self.certain:
            return known
        return np.vstack([known.repeat(PATH_COUNT, axis=1), self.paths(self.certain + 1, last)])

    def level(self, spending: Spending, rank: int) -> float:
        """The spending's mean index at a rank among the paths."""
        if rank == MEDIAN_RANK or spending.last <= self.certain:
            return self.mean_level(spending)
        return self._ranked(None, spending, rank)

    def target_level(self, base: int, spending: Spending, rank: int) -> float:
        """The index that gives the factor at a rank, when divided by the P50 index at `base`."""
        if rank == MEDIAN_RANK:
            return self.mean_level(spending)
        if base <= self.certain:
            return self.level(spending, rank)
        return self._ranked(base, spending, rank) * self.levels[base]

    def _bounds(self, when: When) -> tuple[float, float]:
        """Where spending over a date starts and ends, in months."""
        if self._shortens_quarters and when.end - when.start == 3:
            return when.month, when.month + 1
        return when.start, when.end

    def _ranked(self, base: int | None, spending: Spending, rank: int) -> float:
        """The spending's mean index at a rank, over the same path's index at any `base`."""
        key = base, spending, rank
        if (found := self._percentiles.get(key)) is None:
            if len(self._percentiles) >= _CACHED_PERCENTILES:
                self._percentiles.clear()
            drawn = spending.shares @ self.paths(spending.first, spending.last)
            at_p50 = self.mean_level(spending)
            if base is not None:
                drawn, at_p50 = drawn / self.paths(base, base)[0], at_p50 / self.levels[base]
            found = self._percentiles[key] = at_rank(centred(drawn, at_p50), rank)
        return found

    def _no_value_error(self, column: int) -> UnavailableError:
        period, panel = self.panel.period(column), self.panel
        if self.replayed is not None and self.trade.span[0] <= column < panel.columns:
            return UnavailableError(f"The replay ends before {period}. Replay an earlier period.")
        if column >= panel.columns:
            return UnavailableError(
                f"{period} is over {FORECAST_YEARS} years after the latest index of {panel.name} "
                f"({panel.published_period(panel.latest)}). Use a date up to "
                f"{panel.period(panel.columns - 1)}, or import newer indices."
            )
        source = next(s for s in self.sources if column < 0 or np.isnan(s.median[0, column]))
        first, last = map(panel.published_period, source.span)
        if column < source.span[0]:
            return UnavailableError(
                f"{period} is before {source.full_name} starts, in {first}. "
                "Use a later date, or an older series."
            )
        return UnavailableError(
            f"{source.full_name} is published up to {last}, and has no forecast for {period}. "
            + (source.refusal or "Import its newer values.")
        )


def at_rank(outcomes: Floats, rank: int) -> float:
    return float(np.partition(outcomes, rank)[rank])


def centred(drawn: Floats, at_p50: Floats | float) -> Floats:
    """Shifts each row of paths, in place, so that its median is the P50 that is worked by hand."""
    drawn += at_p50 - np.partition(drawn, MEDIAN_RANK)[..., MEDIAN_RANK, None]
    return drawn


def future_paths(curve: Curve) -> Floats:
    """The index on each path after the last certain column, as (columns, paths)."""
    steps, scenario = len(curve.levels) - curve.certain - 1, SCENARIOS.index(curve.scenario)
    trade, *deflator = curve.sources
    if trade.refusal or steps > curve.panel.outlook.paths.shape[1]:
        cause = trade.refusal or "Its CPI ends too long ago. Import newer values."
        raise UnavailableError(f"{trade.full_name} has no forecast range. {cause}")
    paths: Floats = np.array(curve.levels[-steps:])[:, None] * trade.spread(scenario)[-steps:]
    return paths / deflator[0].spread(scenario)[-steps:] if deflator else paths
