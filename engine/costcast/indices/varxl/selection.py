"""Fit a VARX-L at a given strength, or choose the strength by rolling cross-validation."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from costcast.arrays import Floats
from costcast.errors import InputError
from costcast.indices.varxl.model import Varx
from costcast.indices.varxl.problem import LaggedSample
from costcast.indices.varxl.solver import ConvergenceError, solve, track

FRACTIONS = np.geomspace(1, 1 / 50, 10)


@dataclass(frozen=True, eq=False)
class Selection:
    """The outcome of rolling cross-validation, in the units of y.

    `grid`, (10,), is the candidate strengths for all rows, and `msfe`, (10,), each one's squared
    one-step error, summed over series and averaged over the window. `strength` is the best, and
    `fraction` its share of lambda_max. `errors`, (len(origins), k), is actual less forecast for the
    rows `origins`, which follow the window and took no part in the choice. `model` uses all rows.
    """

    grid: Floats
    msfe: Floats
    strength: float
    fraction: float
    origins: range
    errors: Floats
    model: Varx


def fit(
    y: ArrayLike,
    x: ArrayLike,
    penalty: str,
    strength: float,
    lags: int = 4,
    exogenous_lags: Sequence[int] = (0,),
) -> Varx:
    """Minimise half the sum of squared errors plus `strength` times the penalty.

    y is (periods, k) and x is (periods, m), where m may be 0. Neither is standardised here. An
    exogenous lag of 0 enters x in its own period.
    """
    _require_positive("strength", strength)
    sample = LaggedSample(y, x, penalty, lags, exogenous_lags)
    problem = sample.problem(sample.periods)
    return sample.model(solve(problem, strength / max(problem.lambda_max, strength)), strength)


def fit_fraction(
    y: ArrayLike,
    x: ArrayLike,
    penalty: str,
    fraction: float,
    lags: int = 4,
    exogenous_lags: Sequence[int] = (0,),
) -> Varx:
    """`fit` at a fraction of these rows' lambda_max, such as an earlier `Selection.fraction`."""
    _require_positive("fraction", fraction)
    sample = LaggedSample(y, x, penalty, lags, exogenous_lags)
    problem = sample.problem(sample.periods)
    return sample.model(solve(problem, fraction), fraction * problem.lambda_max)


def select(
    y: ArrayLike,
    x: ArrayLike,
    penalty: str,
    lags: int = 4,
    exogenous_lags: Sequence[int] = (0,),
    window: tuple[int, int] | None = None,
    stride: int = 1,
) -> Selection:
    """Choose among ten fractions of lambda_max, from 1 to 1/50, by one-step forecasts.

    Each row t of range(*window, stride) is forecast from y[:t], at fractions of the lambda_max of
    y[:t]. The window defaults to the middle third. The rows after it, at the same stride, are
    forecast at the chosen fraction alone; a window that ends at len(y) leaves none.
    """
    sample = LaggedSample(y, x, penalty, lags, exogenous_lags)
    periods = sample.periods
    origins = _trial_origins(sample, window, stride)
    msfe = _cross_validate(sample, origins)
    best = int(msfe.argmin())
    later = range(origins.stop, periods, stride)
    errors = [sample.errors(*fits) for fits in roll(sample, later, FRACTIONS[[best]])]
    problem = sample.problem(periods)
    grid = FRACTIONS * problem.lambda_max
    return Selection(
        grid=grid,
        msfe=msfe,
        strength=float(grid[best]),
        fraction=float(FRACTIONS[best]),
        origins=later,
        errors=np.reshape(errors, (len(later), sample.targets.shape[1])),
        model=sample.model(solve(problem, FRACTIONS[best]), float(grid[best])),
    )


def best_fraction(y: ArrayLike, x: ArrayLike, penalty: str, lags: int = 4) -> float | None:
    """The fraction that `select` would choose, without its later fits. None if a fit fails."""
    sample = LaggedSample(y, x, penalty, lags, (0,))
    try:
        return float(FRACTIONS[_cross_validate(sample, _trial_origins(sample)).argmin()])
    except ConvergenceError:
        return None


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


def _cross_validate(sample: LaggedSample, origins: range) -> Floats:
    trials = [sample.errors(*fits) for fits in roll(sample, origins, FRACTIONS)]
    return np.asarray(np.square(trials).sum(axis=2).mean(axis=0))


def roll(sample: LaggedSample, origins: range, fractions: Floats) -> Iterator[tuple[int, Floats]]:
    """Each origin with its coefficients, (fractions, k, d)."""
    fits = None
    for origin in origins:
        problem = sample.problem(origin)
        fits = track(problem, fractions, fits)
        yield origin, fits.coef * problem.unit


def _require_positive(name: str, value: float) -> None:
    if not 0 < value < math.inf:
        raise InputError(f"The {name} {value} cannot weigh a penalty. Give a number above 0.")
