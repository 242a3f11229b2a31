"""How far outcomes fall from a forecast, as learnt from back-test errors on the log scale."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from costcast.arrays import Array
from costcast.errors import InputError
from costcast.projects.forecaster import Predictions
from costcast.projects.models.evaluators import Linear, squared_distances

# A distribution is held as its quantiles at these log-odds, and is linear between them.
ODDS = np.linspace(-8, 8, 65)
MIDDLE = len(ODDS) // 2
# A project's own scale starts from the history's, which counts as this many like projects.
_PRIOR_PROJECTS = 2
_BATCH = 2000


def odds_of(levels: Array) -> Array:
    return np.asarray(np.log(levels / (1 - levels)))


def logistic(odds: Array) -> Array:
    return np.asarray((1 + np.tanh(odds / 2)) / 2)


def checked_levels(levels: ArrayLike) -> Array:
    asked = np.asarray(levels, dtype=float)
    if len(outside := asked[~((asked >= 0.01) & (asked <= 0.99))]):
        raise InputError(f"The level {outside[0]:g} is out of range. Use one from 0.01 to 0.99.")
    return asked


def credibility(levels: Array, count: int, prior_count: int) -> Array:
    """The weight of an empirical quantile against a prior's. It grows with the errors beyond it."""
    beyond = count * np.minimum(levels, 1 - levels)
    return np.asarray(np.minimum(beyond / (beyond + 5), count / (count + prior_count)))


def read_off(curves: Array, levels: Array) -> Array:
    """(n,): each curve (n, odds) at its own level."""
    step, part = np.divmod(np.interp(odds_of(levels), ODDS, np.arange(len(ODDS))), 1)
    rows, below = np.arange(len(curves)), step.astype(int)
    return np.asarray((1 - part) * curves[rows, below] + part * curves[rows, below + 1])


def values_at(curves: Array, levels: ArrayLike) -> Array:
    """(n,): the value whose log each curve gives at its own level, or at one level for all."""
    asked = np.broadcast_to(checked_levels(levels), len(curves))
    return np.asarray(np.exp(read_off(curves, asked)))


def deciles(curves: Array) -> Array:
    """(n, 3): each curve's P10, P50 and P90."""
    return np.column_stack([read_off(curves, np.full(len(curves), q)) for q in (0.1, 0.5, 0.9)])


@dataclass(frozen=True)
class Errors:
    """Quantiles `shape` (odds,), times a width that depends on the project.

    log_width reads the forecast and its width_inputs, and is held within `limits`.
    """

    shape: Array
    log_width: Linear
    limits: tuple[float, float]

    def widths(self, centre: Array, width_inputs: Array) -> Array:
        inputs = np.column_stack([centre, width_inputs])
        return np.asarray(np.exp(self.log_width(inputs).clip(*self.limits)))

    def __call__(self, centre: Array, width_inputs: Array) -> Array:
        return np.asarray(self.widths(centre, width_inputs) * self.shape)


@dataclass(frozen=True)
class LocalScale:
    """How large the back-test's residuals were on like projects, as a factor on the usual.

    centres: (m, d), the tested projects' dense columns. sizes: (m,), their residuals over the mean.
    bandwidth: the squared distance at which a project counts 1/e as much as an identical one.
    """

    centres: Array
    sizes: Array
    bandwidth: float

    def __call__(self, dense: Array, counts: Array | None = None) -> Array:
        """(n,). counts: (n, m), which of the tested projects count for each row."""
        weights = squared_distances(dense, self.centres)
        weights *= -1 / self.bandwidth
        np.exp(weights, out=weights)
        if counts is not None:
            weights *= counts
        alike = weights.sum(axis=1)
        mean = (weights @ self.sizes + _PRIOR_PROJECTS) / (alike + _PRIOR_PROJECTS)
        # Few similar projects make the forecast itself uncertain, like a small sample's mean.
        return np.asarray(mean * np.sqrt(1 + 1 / (1 + alike)))


@dataclass(frozen=True)
class Spread:
    """The errors with as many attributes as the history has (`informed`), and with none.

    drift: the variance that each year between a date and the history adds.
    span: the history's first and last year.
    local: a factor on the `full` errors, which older editions lack.
    cap: (odds,), the most that each quantile may be, where the history shows a cap.
    """

    full: Errors
    bare: Errors
    informed: float
    drift: float
    span: tuple[float, float]
    local: LocalScale | None = None
    cap: Array | None = None

    def __call__(self, centre: Array, predictions: Predictions, years: Array) -> Array:
        """(n, odds): the quantiles of log(value / size) about the forecasts `centre`."""
        lacking = (1 - predictions.informed / self.informed).clip(0, 1)[:, None]
        full = self.full(centre, predictions.width_inputs)
        bare = self.bare(centre, predictions.width_inputs)
        middles = full[:, MIDDLE, None], bare[:, MIDDLE, None]
        if self.local:
            # Only the width is local, so like projects never move P50.
            batches = np.array_split(predictions.dense, 1 + len(centre) // _BATCH)
            scales = np.concatenate([self.local(batch) for batch in batches])
            full = middles[0] + (full - middles[0]) * scales[:, None]
        # What unknown attributes would have explained adds to the variance.
        squares = (1 - lacking) * (full - middles[0]) ** 2 + lacking * (bare - middles[1]) ** 2
        offsets = np.sign(ODDS) * np.sqrt(squares)
        middle = middles[0] + lacking * (middles[1] - middles[0])
        # Between log-odds of -1.75 and 1.75, a normal distribution spans 2.09 deviations.
        deviation = (offsets[:, MIDDLE + 7] - offsets[:, MIDDLE - 7]) / 2.09
        away = np.abs(years - years.clip(*self.span))
        widening = np.sqrt(1 + self.drift * away / deviation**2)[:, None]
        curves = centre[:, None] + middle + offsets * widening
        return np.asarray(curves if self.cap is None else np.minimum(curves, self.cap))
