"""Robust Bayesian regression on blocks of columns, each with its own prior variance.

The variances maximise the marginal likelihood, by MacKay's fixed point, under a weak prior that
steadies short histories. Rows are reweighted on the way, so that the fit tends to the median.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.linalg import blas, lapack

from costcast.arrays import Array
from costcast.projects.encoding import settled

# The prior is that the blocks together explain this share of the variance. It counts as much as one
# well-determined coefficient in each block.
_PRIOR_SHARE = 0.25
# As in Huber's loss, a residual is squared up to this many deviations, and linear beyond.
_HUBER_THRESHOLD = 0.6
_ROWS_AT_ONCE = 2000


class BlockFit(NamedTuple):
    """weights: (p, k) for each block. intercept: (k,). residuals: (n, k), by leave-one-out."""

    weights: list[Array]
    intercept: Array
    residuals: Array


def regress(
    blocks: list[Array], target: Array, row_weights: Array, prior_factors: Array
) -> BlockFit:
    """Fit a target (n, k) to blocks (n, p).

    row_weights: (n,), each row's weight to begin with.
    prior_factors: (blocks,), factors on the prior variances.
    """
    count = len(blocks)
    owners = np.repeat(np.arange(count), [block.shape[1] for block in blocks])
    design, centre, unit = np.hstack(blocks), target.mean(axis=0), target.std(axis=0).mean() + 1e-6
    means, target = np.zeros(len(owners)), settled((target - centre) / unit)
    energy = np.array([block.var(axis=0).sum() for block in blocks])
    usual = prior_factors * _PRIOR_SHARE / max((energy > 1e-9).sum(), 1) / np.maximum(energy, 0.1)
    variances, noise, weights = usual, 0.5, row_weights
    for steps in (3, 3, 3) if len(design) < 2000 else (3, 2):
        shift, level = weights @ design / weights.sum(), weights @ target / weights.sum()
        design -= shift
        means, target, centre = means + shift, target - level, centre + unit * level
        root = np.sqrt(weights)[:, None]
        form = _ByRows if 1.5 * len(design) < len(owners) else _ByColumns
        system = form(design, root, target * root, owners)
        for _ in range(steps):
            found, degrees = system.solve(variances / noise)
            residuals = target - design @ found
            sizes = np.bincount(owners, (found**2).mean(axis=1), count)
            variances = (sizes + usual) / (degrees + 1)
            spare = max(len(design) - 1 - degrees.sum(), 1)
            noise = max(weights @ (residuals**2).mean(axis=1) / spare, 1e-4)
        residuals /= 1 - system.leverages()[:, None]
        del system  # Its matrices would otherwise stand beside the next one's.
        lengths = np.sqrt((residuals**2).mean(axis=1))
        weights = row_weights / np.hypot(
            1, lengths / (_HUBER_THRESHOLD * np.quantile(lengths, 0.7) + 1e-3)
        )
        weights /= weights.mean()
    parts = [unit * found[owners == block] for block in range(count)]
    return BlockFit(parts, centre - unit * means @ found, unit * residuals)


def inverse_root(matrix: Array) -> Array:
    """The lower triangle L with inverse(I + matrix) = L.T @ L. It overwrites `matrix`."""
    matrix[np.diag_indices_from(matrix)] += 1
    root, _ = lapack.dpotrf(matrix.T, lower=True, overwrite_a=True)
    return np.asarray(lapack.dtrtri(root, lower=True, overwrite_c=True)[0])


class _ByColumns:
    """The normal equations, for a design with more rows than columns."""

    def __init__(self, design: Array, root: Array, target: Array, owners: Array) -> None:
        self._design, self._row_scales, self._owners = design, root, owners
        self._products = sum(part.T @ part for part in self._weighted())
        self._moments = design.T @ (root * target)

    def _weighted(self) -> Iterator[Array]:
        """The design's weighted rows, a part at a time: a whole copy would double its memory."""
        for start in range(0, len(self._design), _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            yield self._design[rows] * self._row_scales[rows]

    def solve(self, ratios: Array) -> tuple[Array, Array]:
        """Weights (p, k) and each block's effective degrees of freedom, given prior / noise."""
        scales = np.sqrt(ratios[self._owners])
        root = self._root = inverse_root(self._products * scales * scales[:, None])
        shares = 1 - np.einsum("ij,ij->j", root, root)
        root *= scales
        return root.T @ (root @ self._moments), np.bincount(self._owners, shares, len(ratios))

    def leverages(self) -> Array:
        """(n,): how much each row's own target moved its fit in the last solution."""
        root = np.asfortranarray(self._root, np.float32)
        turned = (blas.strmm(1.0, root, part.T, lower=True) for part in self._weighted())
        return np.concatenate([np.einsum("ij,ij->j", each, each) for each in turned]).clip(0, 0.999)


class _ByRows:
    """The same solutions through the kernel matrix, for a design with few rows."""

    def __init__(self, design: Array, root: Array, target: Array, owners: Array) -> None:
        self._design, self._target, self._owners = design * root, target, owners

    def solve(self, ratios: Array) -> tuple[Array, Array]:
        scales = np.sqrt(ratios[self._owners])
        scaled = self._design * scales
        root = self._root = inverse_root(scaled @ scaled.T)
        whitened = root @ scaled
        shares = np.einsum("ij,ij->j", whitened, whitened)
        weights = scales[:, None] * (whitened.T @ (root @ self._target))
        return weights, np.bincount(self._owners, shares, len(ratios))

    def leverages(self) -> Array:
        return np.asarray(1 - np.einsum("ij,ij->j", self._root, self._root))
