"""The six VARX-L penalties of Nicholson, Matteson and Bien (2017).

Each acts on a batch of coefficient matrices, (batch, k, d): k equations by the d columns
[lag 1 | ... | lag p | first exogenous block | ...]. Thresholds and results are (batch,).
"""

from typing import Protocol

import numpy as np

from costcast.errors import InputError
from costcast.indices.varxl.model import Array

PENALTIES = ("Basic", "Lag", "OwnOther", "SparseLag", "SparseOO", "EFX")
TINY = 1e-30


class Penalty(Protocol):
    def value(self, coef: Array) -> Array:
        """The penalty P of each matrix."""

    def shrink(self, coef: Array, threshold: Array) -> Array:
        """The proximal map of threshold * P."""

    def dual_norm(self, slope: Array) -> Array:
        """The least threshold that shrinks each matrix to zero."""


def _soften(coef: Array, threshold: Array) -> Array:
    bound = threshold[:, None, None]
    return coef - np.clip(coef, -bound, bound)


def _kept(norm: Array, threshold: Array) -> Array:
    """The share of a group that is left once its norm is cut by the threshold."""
    return np.maximum(norm - threshold, 0) / (norm + TINY)


class Lasso:
    """Each coefficient stands alone."""

    def value(self, coef: Array) -> Array:
        return np.asarray(np.abs(coef).sum(axis=(1, 2)))

    def shrink(self, coef: Array, threshold: Array) -> Array:
        return _soften(coef, threshold)

    def dual_norm(self, slope: Array) -> Array:
        return np.asarray(np.abs(slope).max(axis=(1, 2)))


class Groups:
    """Disjoint groups weighted by the root of their size, mixed with a share `alpha` of lasso."""

    def __init__(self, labels: Array, alpha: float) -> None:
        self.members = (labels.reshape(-1, 1) == np.unique(labels)).astype(float)
        self.weights = (1 - alpha) * np.sqrt(self.members.sum(axis=0))
        self.alpha = alpha

    def _norms(self, coef: Array) -> Array:
        return np.sqrt(np.square(coef).reshape(len(coef), -1) @ self.members)

    def value(self, coef: Array) -> Array:
        return self._norms(coef) @ self.weights + self.alpha * Lasso().value(coef)

    def shrink(self, coef: Array, threshold: Array) -> Array:
        if self.alpha:
            coef = _soften(coef, self.alpha * threshold)
        kept = _kept(self._norms(coef), threshold[:, None] * self.weights)
        return coef * (kept @ self.members.T).reshape(coef.shape)

    def dual_norm(self, slope: Array) -> Array:
        size = np.abs(slope).reshape(len(slope), -1)
        level = np.zeros((len(slope), len(self.weights)))
        # Newton's method on |soften(slope, alpha t)| = weight * t, which is convex in t.
        while True:
            left = np.maximum(size - self.alpha * level @ self.members.T, 0)
            norm = self._norms(left)
            fall = self.alpha * (left @ self.members) / (norm + TINY) + self.weights
            step = (norm - self.weights * level) / fall
            level += step
            if not (step > 1e-8 * level).any():
                return np.asarray(level.max(axis=1))


class EndogenousFirst:
    """In each equation, the i-th exogenous block is a group inside the group of the i-th lag."""

    def __init__(self, k: int, lags: int, m: int, blocks: int) -> None:
        self.depth = max(lags, blocks)
        labels = np.r_[np.arange(lags).repeat(k), self.depth + np.arange(blocks).repeat(m)]
        self.members = (labels[:, None] == np.arange(2 * self.depth)).astype(float)

    def _norms(self, coef: Array) -> tuple[Array, Array]:
        norms = np.sqrt(np.square(coef) @ self.members)
        return norms[..., : self.depth], norms[..., self.depth :]

    def value(self, coef: Array) -> Array:
        lagged, exogenous = self._norms(coef)
        return np.asarray((np.hypot(lagged, exogenous) + exogenous).sum(axis=(1, 2)))

    def shrink(self, coef: Array, threshold: Array) -> Array:
        lagged, exogenous = self._norms(coef)
        bound = threshold[:, None, None]
        inner = _kept(exogenous, bound)
        outer = _kept(np.hypot(lagged, inner * exogenous), bound)
        return coef * (np.concatenate([outer, outer * inner], axis=2) @ self.members.T)

    def dual_norm(self, slope: Array) -> Array:
        lagged, exogenous = self._norms(slope)
        both = (lagged**2 + exogenous**2) / (2 * exogenous + TINY)
        return np.asarray(np.where(exogenous > lagged, both, lagged).max(axis=(1, 2)))


def make_penalty(name: str, k: int, lags: int, m: int, blocks: int) -> Penalty:
    """The named penalty for k series and `blocks` lags of m exogenous columns."""
    if name not in PENALTIES:
        raise InputError(f"{name!r} is not a VARX-L penalty. Use one of {', '.join(PENALTIES)}.")
    if name == "Basic":
        return Lasso()
    if name == "EFX":
        return EndogenousFirst(k, lags, m, blocks)
    labels = np.tile(np.r_[np.arange(lags).repeat(k), lags + np.arange(blocks * m)], (k, 1))
    if name in ("OwnOther", "SparseOO"):
        own = np.tile(np.eye(k, dtype=bool), lags)
        labels[:, : k * lags][own] -= lags
    return Groups(labels, 1 / (k + 1) if name.startswith("Sparse") else 0)
