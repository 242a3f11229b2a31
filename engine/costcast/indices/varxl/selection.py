"""Fit a VARX-L at a given strength, or choose the strength by rolling cross-validation."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from costcast.arrays import Array, Floats
from costcast.errors import InputError
from costcast.indices.varxl.model import Varx
from costcast.indices.varxl.penalties import PENALTIES
from costcast.indices.varxl.problem import LaggedSample, Problem
from costcast.indices.varxl.solver import ConvergenceError, solve, track

FRACTIONS = np.geomspace(1, 1 / 50, 10)


@dataclass(frozen=True, eq=False)
class Selection:
    """The outcome of rolling cross-validation, in the units of y.

    `msfe`, (10,), is the squared one-step error at each of FRACTIONS, summed over series and
    averaged over the window, and `fraction` is the best. `errors`, (len(origins), k), is actual
    less forecast for the rows `origins`, which follow the window and took no part in the choice.
    `model` uses all rows.
    """

    msfe: Floats
    fraction: float
    origins: range
    errors: Floats
    model: Varx


def fit(sample: LaggedSample, penalty: str, strength: float) -> Varx:
    """Minimise half the sum of squared errors plus `strength` times the penalty."""
    _require_positive("strength", strength)
    problem = Problem(sample.regression(sample.periods), sample.penalty(penalty))
    return sample.model(solve(problem, strength / max(problem.lambda_max, strength)), strength)


def fit_fraction(sample: LaggedSample, penalty: str, fraction: float) -> Varx:
    """`fit` at a fraction of these rows' lambda_max, such as an earlier `Selection.fraction`."""
    _require_positive("fraction", fraction)
    problem = Problem(sample.regression(sample.periods), sample.penalty(penalty))
    return sample.model(solve(problem, fraction), fraction * problem.lambda_max)


def select(
    sample: LaggedSample, penalty: str, window: tuple[int, int] | None = None, stride: int = 1
) -> Selection:
    """Choose among ten fractions of lambda_max, from 1 to 1/50, by one-step forecasts.

    Each row t of range(*window, stride) is forecast from y[:t], at fractions of the lambda_max of
    y[:t]. The window defaults to the middle third. The rows after it, at the same stride, are
    forecast at the chosen fraction alone; a window that ends at len(y) leaves none.
    """
    origins = _trial_origins(sample, window, stride)
    msfe = _cross_validate(sample, penalty, origins)
    best = FRACTIONS[[msfe.argmin()]]
    later = range(origins.stop, sample.periods, stride)
    errors = [sample.errors(*fits) for fits in roll(sample, penalty, later, best)]
    return Selection(
        msfe=msfe,
        fraction=best.item(),
        origins=later,
        errors=np.reshape(errors, (len(later), sample.targets.shape[1])),
        model=fit_fraction(sample, penalty, best.item()),
    )


def best_fractions(y: Floats, x: Floats, lags: int) -> dict[str, float]:
    """By penalty, the fraction that `select` would choose. One whose fits fail is left out."""
    sample, found = LaggedSample(y, x, lags), {}
    for penalty in PENALTIES:
        with suppress(ConvergenceError):
            msfe = _cross_validate(sample, penalty, _trial_origins(sample))
            found[penalty] = float(FRACTIONS[msfe.argmin()])
    return found


def _trial_origins(
    sample: LaggedSample, window: tuple[int, int] | None = None, stride: int = 1
) -> range:
    first, periods = sample.lead + 2, sample.periods
    start, stop = window or (max(periods // 3, first), 2 * periods // 3)
    if not (first <= start < stop <= periods and stride >= 1):
        raise InputError(
            f"Cannot cross-validate on rows {start} to {stop} of {periods} at stride {stride}. "
            f"Give a window within rows {first} to {periods}, and a stride of 1 or more."
        )
    return range(start, stop, stride)


def _cross_validate(sample: LaggedSample, penalty: str, origins: range) -> Floats:
    trials = [sample.errors(*fits) for fits in roll(sample, penalty, origins, FRACTIONS)]
    return np.asarray(np.square(trials).sum(axis=2).mean(axis=0))


def roll(
    sample: LaggedSample, penalty: str, origins: range, fractions: Floats
) -> Iterator[tuple[int, Array]]:
    """Each origin with its scaled coefficients, (fractions, k, d)."""
    fits, made, below_top = None, sample.penalty(penalty), fractions < 1
    for origin in origins:
        regression = sample.regression(origin)
        coef = np.zeros((len(fractions), *regression.cross.shape), np.float32)
        if below_top.any():
            fits = track(Problem(regression, made), fractions[below_top], fits)
            coef[below_top] = fits.coef
        yield origin, coef


def _require_positive(name: str, value: float) -> None:
    if not 0 < value < math.inf:
        raise InputError(f"The {name} {value} cannot weigh a penalty. Give a number above 0.")
