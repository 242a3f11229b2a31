"""The escalation that delays add to a plan, by moving its spending to later periods."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from costcast.arrays import Floats, Integers
from costcast.calendar.periods import MONTHLY
from costcast.errors import UnavailableError
from costcast.escalation.plans import Outlay, Plan
from costcast.escalation.trades import FittedPanel
from costcast.indices.outlook import PATH_COUNT


class Delay(NamedTuple):
    """It moves the spending that was planned for the period that holds `first_month`, or later.

    `places` are the outcomes in which it occurs.
    """

    first_month: int
    months: float
    places: Integers

    def first_column(self, panel: FittedPanel) -> int:
        return panel.column_of_month(self.first_month)

    def size(self, plan: Plan) -> float:
        """Its months times the base cost that it moves."""
        moved = (
            np.abs(each.costs[each.columns >= self.first_column(each.curve.panel)]).sum()
            for each in plan.outlays
        )
        return self.months * math.fsum(moved)


def delay_costs(
    plan: Plan, delays: Sequence[Delay], path_order: Mapping[object, Integers], repeats: int
) -> Floats:
    """(paths, repeats). Delays that occur together add up, so a period has their total so far."""
    costs = np.zeros((PATH_COUNT, repeats))
    for panel in dict.fromkeys(each.curve.panel for each in plan.outlays) if delays else ():
        starts = sorted({delay.first_column(panel) for delay in delays})
        steps = np.zeros((PATH_COUNT, repeats))
        for start, end in zip(starts, [*starts[1:], panel.columns], strict=True):
            for delay in delays:
                if delay.first_column(panel) == start:
                    steps.ravel()[delay.places] += delay.months * panel.outlook.per_year / MONTHLY
            if spent := list(_spent(plan, panel, start, end)):
                later = _cost_by_shift(spent, math.ceil(steps.max()))
                costs += _interpolated(later.T[path_order[panel.path_group]], steps)
    return costs


def _spent(plan: Plan, panel: FittedPanel, start: int, end: int) -> Iterator[Outlay]:
    """What the plan spends in a panel's columns from `start` on, and before `end`."""
    for curve, base, columns, costs, amounts in plan.outlays:
        kept = (start <= columns) & (columns < end) & (amounts != 0)
        if curve.panel is panel and kept.any():
            yield Outlay(curve, base, columns[kept], costs[kept], amounts[kept])


def _cost_by_shift(spent: list[Outlay], longest: int) -> Floats:
    """(longest + 1, paths): what this spending costs more if it comes that many columns later."""
    totals, shifts = np.zeros((longest + 1, PATH_COUNT)), np.arange(longest + 1)[:, None]
    for curve, base, columns, _, amounts in spent:
        first, last = int(columns[0]), int(columns[-1]) + longest
        try:
            curve.checked(last)
        except UnavailableError as error:
            raise error.within("The delays together move spending too far") from None
        moved = np.zeros((longest + 1, last - first + 1))
        moved[shifts, shifts + columns - first] = amounts
        totals += moved @ curve.paths(first, last) / curve.paths(base, base)
    totals -= totals[0].copy()
    return totals


def _interpolated(by_shift: Floats, steps: Floats) -> Floats:
    """`by_shift` is (paths, shifts). A part of a period moves that part of its spending."""
    whole = steps.astype(np.intp)
    slopes = np.diff(by_shift, append=by_shift[:, -1:])
    places = whole + by_shift.shape[1] * np.arange(PATH_COUNT)[:, None]
    costs: Floats = by_shift.take(places) + (steps - whole) * slopes.take(places)
    return costs
