"""Learning the ranges of lines and totals from back-test errors, starting from a prior."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import minimize
from scipy.special import stdtrit as student_quantile

from costcast.arrays import Array
from costcast.projects.spread import MIDDLE, ODDS, credibility, logistic
from costcast.unitprices.networks import LogForecast
from costcast.unitprices.ranges import Calibration, Ranges, ScheduleSums

_LEVELS = logistic(ODDS)
_PRIOR = Calibration(
    student_quantile(3, _LEVELS) / student_quantile(3, 0.9),
    student_quantile(5, _LEVELS) / student_quantile(5, 0.9),
    np.array([0, 0.2, 0.15, 0, 0.3]),
    np.array([1, 0.15, 0.1**2]),
)
_SHIFT_DEVIATIONS = np.array([0.015, 0.15, 0.15, 0.06, 0.25])
# How many contracts a prior shape is worth, and the age in years at which a contract counts half.
_PRIOR_CONTRACTS, _HALF_LIFE = 30, 2.0


@dataclass(frozen=True)
class TestedLines:
    """Back-tested lines, with log prices over the index. Each array is (n,).

    low: NaN for a token. amount: the low bidder's. own: NaN where the forecast had no own price.
    share: of the contract, as forecast.
    """

    forecast: LogForecast
    row: Array
    contract: Array
    year: Array
    quantity: Array
    low: Array
    amount: Array
    own: Array
    share: Array
    is_lump_sum: Array

    def rows(self, chosen: Array) -> "TestedLines":
        forecast, *others = vars(self).values()
        return TestedLines(
            LogForecast(*(each[chosen] for each in forecast)), *(a[chosen] for a in others)
        )

    def totals(self) -> tuple[ScheduleSums, Array, Array]:
        """For each contract: the sums, the log of the low bid, and the place of its first line."""
        _, firsts, schedule = np.unique(self.contract, return_index=True, return_inverse=True)
        sums = ScheduleSums.of(schedule, self.quantity, self.forecast, self.own, self.is_lump_sum)
        return sums, np.log(np.bincount(schedule, self.amount)), firsts


def calibrate(modelled: TestedLines, owned: TestedLines) -> Ranges:
    """From the lines that could be priced without own prices, and from those priced with them."""
    first = _calibration([modelled, modelled.rows(~modelled.is_lump_sum)], _PRIOR)
    return Ranges(first, _calibration([owned], replace(first, shifts=_PRIOR.shifts)))


def _calibration(trials: list[TestedLines], prior: Calibration) -> Calibration:
    """`trials` are the same contracts with different lines, such as without their lump sums."""
    lines = trials[0].rows(~np.isnan(trials[0].low))
    if not len(lines.row):
        return prior
    latest, contracts = lines.year.max(), len(np.unique(lines.contract))
    miss = lines.low - lines.forecast.middle
    errors = miss / np.where(miss < 0, lines.forecast.below, lines.forecast.above)
    weights = lines.share * 0.5 ** ((latest - lines.year) / _HALF_LIFE)
    line_shape = _shape(errors, weights, 4 * contracts, prior.line_shape)
    totals = [(trial.year, *trial.totals()) for trial in trials if len(trial.row)]
    sums = ScheduleSums(*map(np.concatenate, zip(*(each[1] for each in totals), strict=True)))
    miss = np.concatenate([each[2] for each in totals]) - sums.middle
    ages = latest - np.concatenate([years[firsts] for years, _, _, firsts in totals])
    weights = 0.5 ** (ages / _HALF_LIFE) / len(totals)
    shifts, squares = _total_errors(sums, miss, weights, prior)
    errors = (miss - sums.shift_terms @ shifts) / np.sqrt(sums.squares @ squares)
    return Calibration(
        line_shape, _shape(errors, weights, contracts, prior.total_shape), shifts, squares
    )


def _total_errors(
    sums: ScheduleSums, miss: Array, weights: Array, prior: Calibration
) -> tuple[Array, Array]:
    """The most probable shifts and squares, for errors from Student's t."""
    count, width = len(prior.shifts), student_quantile(5, 0.9)

    def parts(steps: Array) -> tuple[Array, Array]:
        shifts = prior.shifts + _SHIFT_DEVIATIONS * steps[:count]
        return shifts, prior.squares * np.exp([0, *(0.7 * steps[count:])])

    def cost(steps: Array) -> float:
        shifts, squares = parts(steps)
        variance = sums.squares @ squares / width**2
        misfit = 3 * np.log1p((miss - sums.shift_terms @ shifts) ** 2 / (5 * variance))
        # The contracts of one letting share a market, so each counts as less than one.
        return float(0.5 * weights @ (misfit + np.log(variance) / 2) + steps @ steps / 2)

    return parts(minimize(cost, np.zeros(count + 2), method="L-BFGS-B").x.round(3))


def _shape(errors: Array, weights: Array, count: int, prior: Array) -> Array:
    """(odds,): quantiles about the median, shrunk to the prior where few errors lie beyond."""
    order = np.argsort(errors, kind="stable")
    passed = (np.cumsum(weights[order]) - weights[order] / 2) / weights.sum()
    seen = np.interp(_LEVELS, passed, errors[order])
    seen -= seen[MIDDLE]
    weight = credibility(_LEVELS, count, _PRIOR_CONTRACTS)
    middle = np.abs(ODDS) <= 2.5
    ratio = np.abs(seen[middle]).sum() / np.abs(prior[middle]).sum()
    size = 1 + (ratio - 1) * count / (count + _PRIOR_CONTRACTS / 3)
    shape = np.sort(weight * seen + (1 - weight) * size * prior) + 1e-4 * ODDS
    return np.asarray(shape - shape[MIDDLE])
