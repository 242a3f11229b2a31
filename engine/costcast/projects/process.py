"""Fitting a Gaussian process as a linear model on blocks of basis functions.

Each block (size, numbers, one attribute's terms, a kernel, the market's level, the season) has its
own prior variance, which the marginal likelihood sets. A block that says nothing shrinks away.
"""

from dataclasses import replace

import numpy as np
from scipy.linalg import cholesky, solve_triangular

from costcast.limits import FORECAST_YEARS
from costcast.projects.encoding import NumberCode, settled
from costcast.projects.evaluators import Kernel, Linear
from costcast.projects.evidence import regress
from costcast.projects.learning import Sample
from costcast.projects.members import Process
from costcast.projects.storage import Array
from costcast.projects.timing import Trend, seasons

_CENTRES = 300


def fit_process(sample: Sample, bare: bool = False) -> Process:
    """With `bare`, from size and date alone."""
    features, encoder = sample.features, sample.encoder
    dense = settled(features.dense[:, : 1 if bare else None])
    owners = encoder.term_owners[: 0 if bare else None]
    kernels = [_kernel(dense, scales) for scales in _views(sample, dense.shape[1])]
    knots, curves = _time_curves(features.rows.year, sample.subject.persistence)
    years = features.rows.year
    hats = np.maximum(
        1 - np.abs(np.interp(years, knots, np.arange(len(knots)))[:, None] - np.arange(len(knots))),
        0,
    )
    groups = [
        [dense[:, :1], dense[:, 1:]],
        [features.terms[:, : len(owners)][:, owners == owner] for owner in np.unique(owners)],
        [kernel(dense) for kernel in kernels],
        [hats @ curve for curve in curves],
        [seasons(years)],
    ]
    found, intercept = regress([block for group in groups for block in group], sample.target)
    weights = iter(found)
    linear, terms, bumps, levels, season = ([next(weights) for _ in group] for group in groups)
    level = sum(curve @ each[:, 0] for curve, each in zip(curves, levels, strict=True))
    return Process(
        Linear(np.vstack(linear), intercept),
        np.vstack([np.empty((0, len(intercept))), *terms]),
        tuple(replace(k, weights=k.weights @ w) for k, w in zip(kernels, bumps, strict=True)),
        Trend(knots, np.asarray(level), season[0][:, 0]),
    )


def _views(sample: Sample, width: int) -> list[Array]:
    """The scales (d,) of each kernel: on size, on all numbers, and on everything."""
    codes, owners = sample.encoder.codes, sample.encoder.owners[:width]
    numbers = np.array([owner < 0 or isinstance(codes[owner], NumberCode) for owner in owners])
    views = {view.tobytes(): view for view in (owners < 0, numbers, np.ones(width, dtype=bool))}
    return [view * 0.6 / np.sqrt(len(set(owners[view]))) for view in views.values()]


def _kernel(dense: Array, scales: Array) -> Kernel:
    """A kernel whose outputs are basis functions with independent weights (Nyström's)."""
    if np.count_nonzero(scales) == 1:
        centres = np.outer(np.linspace(dense[:, 0].min(), dense[:, 0].max(), 12), scales)
    else:
        chosen = np.unique(np.linspace(0, len(dense) - 1, _CENTRES).astype(int))
        centres = dense[chosen] * scales
    between = Kernel(np.ones(len(scales)), centres, np.empty(0)).bumps(centres)
    return Kernel(scales, centres, _whitening(between))


def _whitening(covariance: Array) -> Array:
    identity = np.eye(len(covariance))
    return np.asarray(solve_triangular(cholesky(covariance + 1e-6 * identity), identity))


def _time_curves(years: Array, persistence: float) -> tuple[Array, list[Array]]:
    """Knots (m,) to the end of the forecast, and blocks (m, ·) of the shapes a level can take."""
    first, last = years.min(), years.max()
    past = np.linspace(first, last, min(int((last - first) * 12) + 1, 100))
    ahead = np.geomspace(0.1, FORECAST_YEARS, 20)
    knots = np.concatenate([past, last + ahead])
    curves = [
        np.exp(-np.abs(knots[:, None] - past) / memory)
        @ _whitening(np.exp(-np.abs(past[:, None] - past) / memory))
        for memory in (0.5, 5)
    ]
    if persistence:
        carried = persistence * -np.expm1(-ahead / persistence)
        curves.append(np.concatenate([past - last, carried])[:, None])
    return knots, curves
