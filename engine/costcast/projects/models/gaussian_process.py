"""Fitting a Gaussian process as a linear model on blocks of basis functions.

Each block (size, numbers, one attribute's terms, a kernel, the market's level, the season) has its
own prior variance, which the marginal likelihood sets. An irrelevant block shrinks to zero.
"""

from dataclasses import replace

import numpy as np
from scipy.linalg import cholesky, solve_triangular

from costcast.arrays import Array
from costcast.limits import FORECAST_YEARS
from costcast.projects.encoding import settled
from costcast.projects.learner import TrainingSample
from costcast.projects.models.ensemble import GaussianProcess
from costcast.projects.models.evaluators import Kernel, Linear
from costcast.projects.models.regression import regress
from costcast.projects.price_level import Trend, seasons

# In years. The market's level is the sum of a fast and a slow mean-reverting process.
_TIME_SCALES = (0.5, 5)


def fit_process(sample: TrainingSample, bare: bool = False) -> GaussianProcess:
    """With `bare`, it learns from size and date alone."""
    return process_and_residuals(sample, bare)[0]


def process_and_residuals(
    sample: TrainingSample, bare: bool = False
) -> tuple[GaussianProcess, Array]:
    """A process, and its leave-one-out residuals (n, 1 + trades)."""
    features, target = sample.features, sample.target
    dense = settled(features.dense[:, : 1 if bare else None])
    numbers = sample.encoder.numbers[: dense.shape[1]]
    owners = sample.encoder.term_owners[: 0 if bare else None]
    kernels = _kernels(dense, numbers, sample.encoder.owners[: dense.shape[1]])
    terms = np.split(features.terms[:, : len(owners)], np.flatnonzero(np.diff(owners)) + 1, axis=1)
    blocks = [dense[:, :1], dense[:, numbers], *terms, *(kernel(dense) for kernel in kernels)]
    knots, shapes = _level_shapes(features.rows.year, sample.subject.persistence)
    timed = [
        *(_at(features.rows.year, knots, shape) for shape in shapes),
        seasons(features.rows.year),
    ]
    # A run of similar projects can look like a level or a season, so those have small priors.
    prior_factors = np.array(
        [1] * len(blocks) + [0.3, 0.3, 0.3 * sample.subject.persistence + 1e-9, 0.1]
    )
    if sample.subject.follows_index:
        # The index accounts for the market, so only the slow level is left to learn.
        prior_factors[-4:] = 1e-9, 0.03, 1e-9, 1e-9
    fits = [regress([*blocks, *timed], target[:, :1], sample.weights, prior_factors)]
    if target.shape[1] > 1:
        fits.append(regress(blocks, target[:, 1:], sample.weights, prior_factors[: len(blocks)]))

    weights = [np.hstack([fit.weights[block] for fit in fits]) for block in range(len(blocks))]
    slopes = np.zeros((dense.shape[1], target.shape[1]))
    slopes[:1], slopes[numbers] = weights[:2]
    *levels, season = (each[:, 0] for each in fits[0].weights[len(blocks) :])
    fitted = zip(kernels, weights[-len(kernels) :], strict=True)
    process = GaussianProcess(
        Linear(slopes, np.concatenate([fit.intercept for fit in fits])),
        np.vstack(weights[2 : -len(kernels)]),
        tuple(replace(kernel, weights=kernel.weights @ each) for kernel, each in fitted),
        Trend(knots, np.hstack(shapes) @ np.concatenate(levels), season),
    )
    return process, np.hstack([fit.residuals for fit in fits])


def _kernels(dense: Array, numbers: Array, owners: Array) -> list[Kernel]:
    """Kernels on size, on all numbers, and on everything, as Nyström's basis functions."""
    views = [(owners < 0, 12), (numbers | (owners < 0), 100), (owners > -2, 250)]
    kernels: dict[bytes, Kernel] = {}
    for view, count in views:
        if view.tobytes() not in kernels:
            scales = view * (0.6 if view.sum() == 1 else 1) / np.sqrt(len(set(owners[view])))
            points = np.unique(dense * scales, axis=0)
            centres = points[np.unique(np.linspace(0, len(points) - 1, count).astype(int))]
            kernels[view.tobytes()] = nystrom_kernel(scales, centres)
    return list(kernels.values())


def nystrom_kernel(scales: Array, centres: Array) -> Kernel:
    """A kernel whose outputs are basis functions with independent weights. Centres are scaled."""
    between = Kernel(np.ones(len(scales)), centres, np.empty(0)).similarities(centres)
    return Kernel(scales, centres, _whitening(between))


def _whitening(covariance: Array) -> Array:
    identity = np.eye(len(covariance))
    return np.asarray(solve_triangular(cholesky(covariance + 1e-6 * identity), identity))


def _level_shapes(years: Array, persistence: float) -> tuple[Array, list[Array]]:
    """Knots (m,) to the end of the forecast, and blocks (m, p) of the shapes a level can take."""
    first, last = years.min(), years.max()
    months = np.unique(np.floor((last - years) * 12))
    # Recent months each keep a knot, since the forecast starts from them.
    ranks = np.unique(np.round(np.linspace(0, 1, 60) ** 1.5 * (len(months) - 1)).astype(int))
    past = last - months[ranks][::-1] / 12
    ahead = np.geomspace(0.1, FORECAST_YEARS, 20)
    knots = np.concatenate([past, last + ahead])
    shapes = [
        np.exp(-np.abs(knots[:, None] - past) / scale)
        @ _whitening(np.exp(-np.abs(past[:, None] - past) / scale))
        for scale in _TIME_SCALES
    ]
    carried = persistence * -np.expm1(-ahead / max(persistence, 1e-9))
    # In decades at least, so that a year or two of history cannot set a steep trend.
    shapes.append(np.concatenate([past - last, carried])[:, None] / max(last - first, 10))
    return knots, shapes


def _at(years: Array, knots: Array, shapes: Array) -> Array:
    return np.column_stack([np.interp(years, knots, shape) for shape in shapes.T])
