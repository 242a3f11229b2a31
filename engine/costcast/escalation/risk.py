"""A plan's outturn total, with line ranges, risk events and delays drawn with the price paths.

Each of the edition's price paths is combined with `_REPEATS` draws of everything else, so arrays
of outcomes have the shape (paths, repeats).
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from costcast.arrays import Floats, Integers
from costcast.calendar.dates import When
from costcast.escalation.delays import Delay, delay_costs
from costcast.escalation.draws import (
    UNIFORM_RANGE,
    normals,
    through_percentiles,
    two_piece_normal,
    uniforms,
)
from costcast.escalation.plans import CarriedLine, Plan
from costcast.indices.outlook import PATH_COUNT, level_of

DEFAULT_CORRELATION = 0.3
_REPEATS = 128
_OUTCOMES = PATH_COUNT * _REPEATS
# In a long plan several paths share one block of line costs, so that at most this many are drawn.
_MOST_LINE_DRAWS = 5_000_000
_BLOCK_COUNTS = (1001, 143, 77, 13)  # Each divides PATH_COUNT.
_RISK_QUEUES = 2 * 101  # For each chance from 0% to 100%, with a delay and without.
# A driver's share is its mean over the outcomes within this many percentiles of the one asked for.
_DRIVER_WINDOW = 0.02


class Range(NamedTuple):
    """The P10, P50 and P90 of a cost, in base prices."""

    low: float
    middle: float
    high: float


class RangedLine(NamedTuple):
    """`points` are all of its cost's (percent, amount) in order, if it has more than three."""

    name: str
    line: CarriedLine
    cost: Range
    points: tuple[tuple[int, float], ...] = ()

    @property
    def has_range(self) -> bool:
        return self.cost.low < self.cost.high or bool(self.points)

    def drawn(self, z: Floats) -> Floats:
        if self.points:
            return through_percentiles(z, self.points)
        return two_piece_normal(z, *self.cost)


class Risk(NamedTuple):
    """An event that may add a cost, and may delay all spending from `start` on.

    carried: the lines whose prices its cost follows, with their shares. With none, it follows the
        plan as a whole.
    start: None stands for the start of the plan.
    """

    name: str
    chance: float
    cost: Range
    carried: tuple[tuple[CarriedLine, float], ...] = ()
    delay_months: float = 0
    start: When | None = None


class RiskDriver(NamedTuple):
    """One line's or risk's part of the allowance, by cause. All are in money of the day."""

    item: RangedLine | Risk
    prices: float
    cost: float
    delay: float

    @property
    def amount(self) -> float:
        return self.prices + self.cost + self.delay


class _Event(NamedTuple):
    """The outcomes in which a risk occurs, as places in the flattened array, and its cost there."""

    places: Integers
    costs: Floats


class Simulation:
    """Lines and risks are drawn in the order of their sizes, so their given order has no effect.

    `early_rules` is the edition's `keeps_early_rules`.
    """

    def __init__(
        self,
        lines: Sequence[RangedLine],
        risks: Sequence[Risk],
        correlation: float,
        early_rules: bool,
    ) -> None:
        self.lines, self.risks = sorted(lines, key=_line_order), sorted(risks, key=_risk_order)
        self.plan = Plan((each.line, each.cost.middle) for each in self.lines)
        self._correlation, self._early_rules = correlation, early_rules
        self._risk_slots = range(len(risks)) if early_rules else _slots_by_chance(self.risks)
        self._costs = self.plan.costs
        self._ranged = [n for n, each in enumerate(self.lines) if each.has_range]
        drawn = len(self._ranged) * _REPEATS
        fitting = (n for n in _BLOCK_COUNTS if n * drawn <= _MOST_LINE_DRAWS)
        self._blocks = next(fitting, _BLOCK_COUNTS[-1])

    @cached_property
    def totals(self) -> Floats:
        """(paths, repeats)"""
        totals = self._line_totals + self._delay_costs
        for event in self._events:
            totals.ravel()[event.places] += event.costs
        return totals

    @cached_property
    def outcomes(self) -> Floats:
        """The totals from the lowest to the highest."""
        return np.sort(self.totals, axis=None)

    def drivers(self, rank: int) -> list[RiskDriver]:
        """Parts of the total at a rank, less the plan at P50. They add up to that difference.

        Each is the item's mean excess in the outcomes near that total (an Euler allocation).
        """
        level, ordered = level_of(rank), self.outcomes
        reach = min(_DRIVER_WINDOW, level / 2, (1 - level) / 2)
        low, high = (quantile(ordered, level + side * reach) for side in (-1, 1))
        is_near = (low <= self.totals) & (self.totals <= high)
        weights = is_near / is_near.sum()
        parts = np.vstack([self._line_parts(weights), self._risk_parts(weights.ravel())])
        # The mean of those outcomes is not quite the percentile itself.
        rest = quantile(ordered, level) - self.plan.at_p50 - parts.sum()
        parts += rest * np.abs(parts) / (np.abs(parts).sum() or 1)
        items: list[RangedLine | Risk] = [*self.lines, *self.risks]
        return [RiskDriver(item, *part) for item, part in zip(items, parts.tolist(), strict=True)]

    @cached_property
    def _unordered_factors(self) -> Floats:
        return self.plan.factors_by_path()

    @cached_property
    def _path_order(self) -> dict[object, Integers]:
        """For each group of joint paths, its paths from the lowest total to the highest.

        Groups that were drawn apart thus move in step, as they do in ESCALATETOTAL.
        """
        groups = [each.line.curve.panel.path_group for each in self.lines]
        orders = defaultdict[object, Integers](lambda: np.arange(PATH_COUNT))
        for group in set(groups):
            costs = self._costs * [each is group for each in groups]
            # Rounding keeps the order of equal totals the same on every processor.
            totals = costs @ self._unordered_factors / (np.abs(costs).sum() or 1)
            orders[group] = totals.astype(np.float32).argsort(kind="stable")
        return orders

    @cached_property
    def _factors(self) -> Floats:
        """(lines, paths): what one unit of each line's cost comes to."""
        factors = np.empty_like(self._unordered_factors)
        for row, own, line in zip(factors, self._unordered_factors, self.plan.lines, strict=True):
            # Every place is in range, and without "clip" NumPy would buffer each row.
            own.take(self._path_order[line.curve.panel.path_group], out=row, mode="clip")
        return factors

    @cached_property
    def _price_totals(self) -> Floats:
        """(paths,): the plan with every line at its own cost."""
        totals: Floats = self._costs @ self._factors
        return totals

    @cached_property
    def _overruns(self) -> Floats:
        """(blocks, ranged lines, repeats): each drawn cost less the line's own, in base prices.

        One common draw gives every pair of lines the same correlation (a Gaussian copula).
        """
        count = self._blocks * _REPEATS
        common = math.sqrt(self._correlation) * normals(uniforms(0, count))
        overruns = np.empty((len(self._ranged), count))
        for row, place in zip(overruns, self._ranged, strict=True):
            z = normals(uniforms(2 * place + 1, count))
            z *= math.sqrt(1 - self._correlation)
            z += common
            np.subtract(self.lines[place].drawn(z), self._costs[place], out=row)
        return overruns.reshape(len(self._ranged), self._blocks, _REPEATS).swapaxes(0, 1)

    def _by_block(self, by_path: Floats) -> Floats:
        """From (paths, n) to (blocks, paths of the block, n). Path p is in block p mod blocks."""
        return by_path.reshape(PATH_COUNT // self._blocks, self._blocks, -1).swapaxes(0, 1)

    @cached_property
    def _ranged_factors(self) -> Floats:
        return np.ascontiguousarray(self._by_block(self._factors[self._ranged].T))

    @cached_property
    def _line_totals(self) -> Floats:
        overruns = (self._ranged_factors @ self._overruns).swapaxes(0, 1)
        totals: Floats = self._price_totals[:, None] + overruns.reshape(PATH_COUNT, _REPEATS)
        return totals

    @cached_property
    def _events(self) -> list[_Event]:
        """One draw says whether a risk occurs, and its place below the chance gives the cost."""
        events = []
        for slot, risk in zip(self._risk_slots, self.risks, strict=True):
            draws = uniforms(2 * slot + 2, _OUTCOMES)
            places = np.flatnonzero(draws < risk.chance * UNIFORM_RANGE)
            z = normals((draws[places] / risk.chance).astype(np.uint32))
            factors = self._risk_factors(risk)[places // _REPEATS]
            events.append(_Event(places, two_piece_normal(z, *risk.cost) * factors))
        return events

    def _risk_factors(self, risk: Risk) -> Floats:
        """(paths,)"""
        if not risk.carried:
            return self._plan_factors
        own = Plan(_on_latest_bases(risk.carried).items())
        factors = np.full(PATH_COUNT, own.at_p50)
        for group, excess in own.excess_by_path().items():
            factors += excess[self._path_order[group]]
        return factors

    @cached_property
    def _plan_factors(self) -> Floats:
        """(paths,): what one unit of cost comes to, if it is shared as the lines' costs are.

        Lines at a fixed price have no share, unless there are no others.
        """
        escalates = np.array([not line.curve.trade.is_fixed for line in self.plan.lines])
        counted = escalates if escalates.any() else ~escalates
        sizes = np.abs(self._costs) * counted
        sizes = sizes if sizes.any() else counted.astype(float)
        factors: Floats = sizes / sizes.sum() @ self._factors
        return factors

    @cached_property
    def _delays(self) -> dict[int, Delay]:
        """By their risks' places."""
        return {
            place: Delay(
                self._first_delayed_month(risk), risk.delay_months, self._events[place].places
            )
            for place, risk in enumerate(self.risks)
            if risk.delay_months
        }

    def _first_delayed_month(self, risk: Risk) -> int:
        if risk.start is None:
            return 0
        return risk.start.month if self._early_rules else math.floor(risk.start.start)

    @cached_property
    def _delay_costs(self) -> Floats:
        """They are worked out on the lines' own costs, and scaled by each outcome's overrun."""
        costs = delay_costs(self.plan, list(self._delays.values()), self._path_order, _REPEATS)
        if self._delays and self._costs.any():
            gross = np.abs(self._costs) @ self._factors
            costs *= 1 + (self._line_totals - self._price_totals[:, None]) / gross[:, None]
        return costs

    def _line_parts(self, weights: Floats) -> Floats:
        """(lines, 3): the weighted means of the excess through prices, cost and delay."""
        parts = np.zeros((len(self.lines), 3))
        parts[:, 0] = self._costs * (self._factors @ weights.sum(axis=1) - self.plan.factors)
        overruns = self._by_block(weights) @ self._overruns.swapaxes(1, 2)
        parts[self._ranged, 1] = (overruns * self._ranged_factors).sum(axis=(0, 1))
        return parts

    def _risk_parts(self, weights: Floats) -> Floats:
        """(risks, 3). Delays that come together share their cost by months times money moved."""
        parts = np.zeros((len(self.risks), 3))
        parts[:, 1] = [weights[event.places] @ event.costs for event in self._events]
        sizes = {place: delay.size(self.plan) for place, delay in self._delays.items()}
        together = np.zeros(_OUTCOMES)
        for place, delay in self._delays.items():
            together[delay.places] += sizes[place]
        per_size = weights * self._delay_costs.ravel() / np.where(together, together, 1)
        for place, delay in self._delays.items():
            parts[place, 2] = sizes[place] * per_size[delay.places].sum()
        return parts


def quantile(ordered: Floats, level: float) -> float:
    """Of sorted outcomes. With prices as the only risk, it is the path that has that rank."""
    return float(ordered[round(level * (len(ordered) - 1))])


def _slots_by_chance(risks: Sequence[Risk]) -> list[int]:
    """Numbers that give each risk a stream of draws of its own. `risks` has the largest first.

    Risks queue by their chance in whole percent, and by whether they delay. A new risk leaves the
    other queues' draws as they were. In its own it moves the smaller risks back by one, so each
    stream there passes to a larger risk, and the total does not fall by being drawn afresh.
    """
    queued, slots = Counter[int](), []
    for risk in risks:
        queue = 2 * round(100 * risk.chance) + bool(risk.delay_months)
        slots.append(queued[queue] * _RISK_QUEUES + queue)
        queued[queue] += 1
    return slots


def _on_latest_bases(costs: Iterable[tuple[CarriedLine, float]]) -> dict[CarriedLine, float]:
    """Published bases differ by a known factor, so lines that differ only in them become one."""
    merged = defaultdict[CarriedLine, float](float)
    for (curve, base, spending), cost in costs:
        latest = max(base, curve.certain)
        growth = curve.levels[latest] / curve.levels[base]
        merged[CarriedLine(curve, latest, spending)] += cost * growth
    return merged


def _identity(line: CarriedLine) -> tuple[object, ...]:
    return line.curve.trade.full_name, line.base, line.spending.first, line.spending.shares.tolist()


def _line_order(each: RangedLine) -> tuple[object, ...]:
    return -abs(each.cost.middle), _identity(each.line), each.cost, each.points


def _risk_order(risk: Risk) -> tuple[object, ...]:
    carried = sorted((_identity(line), share) for line, share in risk.carried)
    size = -risk.chance * abs(risk.cost.middle), -risk.chance * risk.delay_months
    return size, risk.chance, risk.cost, risk.start or (), carried
