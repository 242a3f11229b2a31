"""A cost plan's total and its spending over time, from the joint paths."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from costcast.arrays import Floats, Integers
from costcast.calendar.periods import MONTHLY, Period
from costcast.escalation.curves import Curve, at_rank, centred
from costcast.escalation.spending import Spending, share_table
from costcast.escalation.trades import FittedPanel
from costcast.indices.outlook import PATH_COUNT

_LINES_AT_ONCE = 128  # Their paths take 1 MB, which stays in the processor's cache.


class CarriedLine(NamedTuple):
    """When, and on which index, a cost is carried. `base` is the column of its prices."""

    curve: Curve
    base: int
    spending: Spending


class _CurveLines:
    """Those of a list of lines that are on one curve, as arrays. `places` are theirs in the list.

    shares: (lines, columns), the share of each line's cost in each column from `first` to `last`.
    factors: what one unit of each line's cost comes to at P50.
    """

    def __init__(self, curve: Curve, places: list[int], lines: Sequence[CarriedLine]) -> None:
        self.curve, self.places = curve, np.array(places)
        self.bases = np.array([lines[place].base for place in places])
        self.first, self.shares = share_table([lines[place].spending for place in places])
        self.last, levels = self.first + self.shares.shape[1] - 1, np.array(curve.levels)
        self.base_levels = levels[self.bases]
        self.factors = self.shares @ levels[self.first : self.last + 1] / self.base_levels

    @property
    def is_certain(self) -> bool:
        return bool(max(self.last, self.bases.max()) <= self.curve.certain)

    def factors_by_path(self) -> Iterator[tuple[Integers, Floats]]:
        """Some lines at a time: their places, and their factors as (lines, paths)."""
        curve, columns = self.curve, self.shares.shape[1]
        paths = np.broadcast_to(curve.paths(self.first, self.last), (columns, PATH_COUNT))
        is_forecast = self.bases > curve.certain
        weights = self.shares / np.where(is_forecast, 1, self.base_levels)[:, None]
        for start in range(0, len(self.places), _LINES_AT_ONCE):
            rows = slice(start, start + _LINES_AT_ONCE)
            drawn, bases = weights[rows] @ paths, self.bases[rows]
            for row in np.flatnonzero(is_forecast[rows]):
                drawn[row] /= curve.paths(bases[row], bases[row])[0]
            yield self.places[rows], centred(drawn, self.factors[rows, None])


def _by_curve(lines: Sequence[CarriedLine]) -> list[_CurveLines]:
    places = defaultdict[Curve, list[int]](list)
    for place, line in enumerate(lines):
        places[line.curve].append(place)
    return [_CurveLines(curve, own, lines) for curve, own in places.items()]


class Instalment(NamedTuple):
    """One year's or quarter's spending, in its three parts."""

    period: Period
    base_cost: float
    escalation: float
    allowance: float


class Outlay(NamedTuple):
    """What lines on one curve spend in each of `columns`.

    `costs` are in each line's own base prices, and `amounts` in the prices of the column `base`.
    """

    curve: Curve
    base: int
    columns: Integers
    costs: Floats
    amounts: Floats


class Plan:
    """Lines and their costs. `factors` has what one unit of each line's cost comes to at P50."""

    def __init__(self, costs: Iterable[tuple[CarriedLine, float]]) -> None:
        pairs = list(costs)
        self.lines = [line for line, _ in pairs]
        self.costs = np.array([cost for _, cost in pairs], dtype=float)
        self._groups, self.factors = _by_curve(self.lines), np.empty(len(pairs))
        for group in self._groups:
            self.factors[group.places] = group.factors
        self.base_cost = math.fsum(self.costs.tolist())
        self.at_p50 = math.fsum((self.costs * self.factors).tolist())

    def by_curve(self) -> dict[Curve, tuple[float, float]]:
        """The cost of each curve's lines, in base prices and escalated at P50."""
        costs = ((group, self.costs[group.places]) for group in self._groups)
        return {g.curve: (math.fsum(own), math.fsum(own * g.factors)) for g, own in costs}

    def factors_by_path(self) -> Floats:
        """(lines, paths): what one unit of each line's cost comes to."""
        factors = np.empty((len(self.lines), PATH_COUNT))
        for group in self._groups:
            for places, own in group.factors_by_path():
                factors[places] = own
        return factors

    def excess_by_path(self) -> dict[FittedPanel | None, Floats]:
        """For each group of joint paths, its lines' total on each path less their sum at P50."""
        excess = defaultdict[FittedPanel | None, Floats](lambda: np.zeros(PATH_COUNT))
        for group in (each for each in self._groups if not each.is_certain):
            for places, factors in group.factors_by_path():
                costs = self.costs[places]
                excess[group.curve.panel.path_group] += (
                    costs @ factors - costs @ self.factors[places]
                )
        return excess

    def allowance(self, rank: int) -> float:
        """The total at a rank among the paths, less the sum of the lines' P50s.

        Groups whose paths were drawn apart are taken as perfectly correlated, since treating them
        as independent would understate the risk.
        """
        return math.fsum(at_rank(outcomes, rank) for outcomes in self.excess_by_path().values())

    def total(self, rank: int) -> float:
        return self.at_p50 + self.allowance(rank)

    def flow(self, rank: int, per_year: int, first_month: int = 1) -> list[Instalment]:
        """The total by year or quarter. The allowance is shared by standard deviation.

        A fiscal year that starts in `first_month` is numbered by the year in which it ends.
        """
        shift = (1 - first_month) % MONTHLY
        months = [_months(each.curve.panel, each.columns) for each in self.outlays]
        ordinals = [(each + shift) * per_year // MONTHLY for each in months]
        periods = np.arange(min(o[0, 0] for o in ordinals), max(o[-1, -1] for o in ordinals) + 1)
        plain, escalated = np.zeros((2, len(periods)))
        drawn = np.zeros((len(periods), PATH_COUNT))
        for (curve, base, columns, costs, amounts), own in zip(self.outlays, ordinals, strict=True):
            # (periods, columns): the share of each column's months that fall in each period.
            shares = (own == periods[:, None, None]).mean(axis=2)
            plain += shares @ costs
            escalated += shares @ (amounts * np.take(curve.levels, columns)) / curve.levels[base]
            uncertain = np.flatnonzero(np.maximum(columns, base) > curve.certain)
            if len(uncertain):
                paths = curve.paths(columns[uncertain[0]], columns[-1])
                drawn += (shares * amounts)[:, uncertain] @ paths / curve.paths(base, base)
        spreads = drawn.std(axis=1)
        allowances = self.allowance(rank) / (spreads.sum() or 1) * spreads + 0.0
        parts = np.column_stack([plain, escalated - plain, allowances]).tolist()
        rows = zip(periods.tolist(), parts, strict=True)
        return [Instalment(Period(per_year, ordinal), *own) for ordinal, own in rows]

    @cached_property
    def outlays(self) -> list[Outlay]:
        """One for each curve's published base dates, and one for each base date that is forecast.

        Published bases differ by a known factor, so the first stands for them all.
        """
        outlays = []
        for group in self._groups:
            curve, costs = group.curve, self.costs[group.places]
            columns = np.arange(group.first, group.last + 1)
            is_published = group.bases <= curve.certain
            bases = np.where(is_published, group.bases[is_published.argmax()], group.bases)
            for base in np.unique(bases).tolist():
                own = bases == base
                amounts = costs[own] * (curve.levels[base] / group.base_levels[own])
                spent = np.array([costs[own], amounts]) @ group.shares[own]
                outlays.append(Outlay(curve, base, columns, *spent))
        return outlays


def _months(panel: FittedPanel, columns: Integers) -> Integers:
    """(columns, months): the ordinals of the months in each column."""
    count = MONTHLY // panel.outlook.per_year
    return count * (panel.outlook.first + columns[:, None]) + np.arange(count)
