"""From the networks' forecasts to any percentile of a line's price, or of a schedule's total."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from costcast.arrays import Array
from costcast.projects.spread import ODDS, odds_of
from costcast.unitprices.features import KNOTS
from costcast.unitprices.networks import NORMAL_WIDTH, LogForecast

# A line's amount grows at least as fast as its quantity to this power.
LEAST_GROWTH = 0.1
# At h years from the history, the variance of a log price grows by
# _SWINGS² (h - _TESTED_YEARS) + (_TREND h)². The back-test's errors include the first quarter.
_SWINGS, _TREND, _TESTED_YEARS = 0.06, 0.012, 0.25
_CENTRE = int(np.flatnonzero(KNOTS == 0)[0])


def drift(years_away: float) -> float:
    """The increase in a squared width for a date this far from the history."""
    swings = _SWINGS**2 * max(years_away - _TESTED_YEARS, 0)
    return NORMAL_WIDTH**2 * (swings + (_TREND * years_away) ** 2)


def standardised_error(shape: Array, levels: Array) -> Array:
    """The error over its width at each level, from a table of its quantiles (odds,)."""
    return np.asarray(np.interp(odds_of(levels), ODDS, shape))


def at_quantity(logs: Array, place: Array) -> Array:
    """(n,): values (n, knots) at each line's place."""
    knot = (place - KNOTS[0]).astype(int).clip(0, len(KNOTS) - 2)
    rows, part = np.arange(len(logs)), place - KNOTS[knot]
    return np.asarray((1 - part) * logs[rows, knot] + part * logs[rows, knot + 1])


def increasing(logs: Array) -> Array:
    """Log prices (n, knots), adjusted outward from the usual quantity so that amounts rise."""
    tilt = (1 - LEAST_GROWTH) * KNOTS
    amounts = logs + tilt
    lower = np.minimum.accumulate(amounts[:, _CENTRE::-1], axis=1)
    upper = np.maximum.accumulate(amounts[:, _CENTRE:], axis=1)
    return np.asarray(np.hstack([lower[:, :0:-1], upper]) - tilt)


class ScheduleSums(NamedTuple):
    """What the total of each of m schedules depends on. Allowances have no part in it.

    middle: (m,), the log of the sum of the lines' P50 amounts.
    shift_terms: (m, 5), which predict how far the total's median lies from that. All are zero
        for a single line.
    squares: (m, 3), the parts of the total's squared width: the lines' own, the products of
        different lines', and 1 less the concentration.
    sides: (m, 2), the lines' mean distances to P10 and P90. owned: (m,), the share with own prices.
    """

    middle: Array
    shift_terms: Array
    squares: Array
    sides: Array
    owned: Array

    @classmethod
    def of(
        cls, schedule: Array, quantity: Array, forecast: LogForecast, own: Array, is_lump_sum: Array
    ) -> "ScheduleSums":
        """From lines (n,), each with its schedule's number from 0 up, and its log own price."""
        amount = quantity * np.exp(forecast.middle)
        total = np.bincount(schedule, amount)
        share, width = amount / total[schedule], forecast.width.clip(0, 2)

        def mean(values: Array) -> Array:
            return np.bincount(schedule, share * values)

        spread, alone = 1 - mean(share), mean(share * width**2)
        gap = np.log(mean(np.exp(np.nan_to_num(own - forecast.middle)))).clip(-1, 1)
        skew = (forecast.above - forecast.below).clip(-1, 1)
        shift_terms = [spread, mean((1 - share) * width**2), mean((1 - share) * skew)]
        return cls(
            np.log(total),
            np.column_stack([*shift_terms, spread * mean(is_lump_sum), spread * gap]),
            np.column_stack([alone, mean(width) ** 2 - alone, spread]),
            np.column_stack([mean(forecast.below), mean(forecast.above)]),
            mean(~np.isnan(own)),
        )


@dataclass(frozen=True)
class Calibration:
    """The distribution of a back-test's errors.

    line_shape, total_shape: (odds,), quantiles of the errors over their widths.
    shifts: (5,), the weights of `ScheduleSums.shift_terms`.
    squares: (3,), the weights of `ScheduleSums.squares`: 1, the correlation between lines, and the
        squared width of the error that is common to a whole contract.
    """

    line_shape: Array
    total_shape: Array
    shifts: Array
    squares: Array

    def totals(self, sums: ScheduleSums, levels: Array, added: float) -> Array:
        """(m, levels): log totals. `added` is the `drift`."""
        width = np.sqrt(sums.squares @ self.squares + added)[:, None]
        many, one = (
            standardised_error(shape, levels) for shape in (self.total_shape, self.line_shape)
        )
        side = np.sqrt(sums.sides[:, (one > 0).astype(int)] ** 2 + added)
        # A total that is nearly all one line takes that line's error distribution.
        single = (1 - sums.squares[:, 2:]) ** 3
        middle = sums.middle + sums.shift_terms @ self.shifts
        return np.asarray(middle[:, None] + single * one * side + (1 - single) * many * width)


@dataclass(frozen=True)
class Ranges:
    """The calibrations of prices without an own price, and with one."""

    modelled: Calibration
    owned: Calibration

    def lines(
        self, forecast: LogForecast, has_own: Array, levels: Array, added: float = 0
    ) -> Array:
        """(n, k): log prices at each line's level (n,). `added` is the `drift`."""
        both = (standardised_error(each.line_shape, levels) for each in (self.owned, self.modelled))
        error = np.where(has_own, *both)[:, None]
        side = np.where(error < 0, forecast.below, forecast.above)
        return np.asarray(forecast.middle + error * np.sqrt(side**2 + added * (side > 0)))

    def totals(self, sums: ScheduleSums, levels: Array, added: float = 0) -> Array:
        """(m, levels): log totals."""
        modelled, owned = (each.totals(sums, levels, added) for each in (self.modelled, self.owned))
        return np.asarray(modelled + sums.owned[:, None] * (owned - modelled))
