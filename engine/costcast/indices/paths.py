"""Joint futures: seeded paths that move together across trades and persist through time."""

import numpy as np
from numpy.typing import NDArray
from scipy.signal import lfilter

from costcast.arrays import Floats
from costcast.indices.outlook import PATH_COUNT, PATH_UNIT, RANKS
from costcast.indices.smoothing import known_mean, lagged

SEED = 1968
_FACTORS = 12
# Of the variance: a wrong long-run rate is wrong for every trade, which no past correlation shows.
_SHARED = 0.15
_CORRELATION_QUARTERS = 100
_TAIL_FREEDOM = 5


def draw_paths(growth: Floats, widths: Floats, per_year: int) -> NDArray[np.int16]:
    """(rows, steps, PATH_COUNT) deviations from the median, in PATH_UNITs.

    growth: (rows, quarters) of past log growth, which gives correlation and persistence.
    widths: (2, rows, steps), the log distance from P50 down to P10 and up to P90; zero while a
        row is still published.
    """
    random, shape = np.random.default_rng(SEED), (widths.shape[2], PATH_COUNT)
    loadings = _loadings(growth).astype(np.float32)
    common = random.standard_normal((_FACTORS, *shape), np.float32)[: loadings.shape[1]]
    # A stormy future is stormy for every trade, which fattens the tails of a total too.
    storm = np.sqrt(_TAIL_FREEDOM / random.chisquare(_TAIL_FREEDOM, PATH_COUNT))
    persistence = _persistence(growth) ** (4 / per_year)
    paths = np.zeros((len(growth), *shape), np.int16)
    for row, loading in enumerate(loadings):
        own = np.sqrt(max(1 - loading @ loading, 0)) * random.standard_normal(shape, np.float32)
        ahead = widths[1, row] > 0
        shocks = (np.tensordot(loading, common, 1) + own)[ahead]
        walks = lfilter([1], [1, -persistence[row]], shocks, axis=0).cumsum(axis=0) * storm
        paths[row, ahead] = _as_units(_stretched(walks, widths[:, row, ahead]))
    return paths


def _as_units(deviations: Floats) -> NDArray[np.int16]:
    limit = np.iinfo(np.int16).max
    return np.rint(deviations / PATH_UNIT).clip(-limit, limit).astype(np.int16)


def _stretched(walks: Floats, widths: Floats) -> Floats:
    """Walks (steps, paths), each step scaled to have exactly its P10, P50 and P90."""
    low, middle, high = np.sort(walks, axis=1)[:, RANKS].T[:, :, None]
    down, up = widths[:, :, None]
    stretch = np.where(walks < middle, down / (middle - low), up / (high - middle))
    return np.asarray((walks - middle) * stretch)


def _loadings(growth: Floats) -> Floats:
    """(rows, factors), from the correlation of yearly changes, which lets trades lead and lag."""
    recent = growth[:, -_CORRELATION_QUARTERS:]
    centred = np.nan_to_num(recent - known_mean(recent, 1)[:, None])
    yearly = np.nansum([lagged(centred, lag) for lag in range(4)], axis=0)
    yearly /= np.linalg.norm(yearly, axis=1, keepdims=True) + 1e-9
    vectors, sizes, _ = np.linalg.svd(yearly, full_matrices=False)
    loadings = np.sqrt(1 - _SHARED) * (vectors * sizes)[:, : _FACTORS - 1]
    # The sign of a singular vector is arbitrary, and must not change the paths.
    loadings *= np.where(loadings.sum(axis=0) < 0, -1, 1)
    return np.column_stack([np.full(len(growth), np.sqrt(_SHARED)), loadings])


def _persistence(growth: Floats) -> Floats:
    """(rows,), the share of a quarter's surprise that recurs in the next."""
    centred = np.nan_to_num(growth - known_mean(growth, 1)[:, None])
    products = (centred[:, 1:] * centred[:, :-1]).sum(axis=1)
    return np.asarray((products / ((centred**2).sum(axis=1) + 1e-12)).clip(0, 0.8))
