"""The six VARX-L penalties of Nicholson, Matteson and Bien (2017).

Each acts on a batch of coefficient matrices, (batch, k, d): k equations by the d columns
[lag 1 | ... | lag p | first exogenous block | ...]. Values and norms are (batch,).
"""

from typing import Protocol

import numpy as np

from costcast.arrays import Array
from costcast.errors import InputError

PENALTIES = ("Basic", "Lag", "OwnOther", "SparseLag", "SparseOO", "EFX")
TINY = 1e-30


class Penalty(Protocol):
    # Whether P is a sum over the equations, which can then be solved one by one.
    is_separable: bool

    def value(self, coef: Array) -> Array:
        """The penalty P of each matrix."""

    def shrink(self, coef: Array, threshold: float) -> Array:
        """The proximal map of threshold * P."""

    def dual_norm(self, slope: Array) -> Array:
        """The least threshold that shrinks each matrix to zero."""


def _soft_threshold(coef: Array, threshold: float) -> Array:
    return np.asarray(coef - coef.clip(-threshold, threshold))


def _kept(norm: Array, threshold: Array | float) -> Array:
    """The share of a group that is left once its norm is cut by the threshold."""
    return np.asarray(1 - threshold / np.maximum(norm, threshold))


class Lasso:
    """Each coefficient stands alone."""

    is_separable = True

    def value(self, coef: Array) -> Array:
        return np.asarray(np.abs(coef).sum(axis=(1, 2)))

    def shrink(self, coef: Array, threshold: float) -> Array:
        return _soft_threshold(coef, threshold)

    def dual_norm(self, slope: Array) -> Array:
        return np.asarray(np.abs(slope).max(axis=(1, 2)))


class Groups:
    """Disjoint groups weighted by the root of their size, mixed with a share `alpha` of lasso.

    Each lag is a group, and so is each exogenous column. With `own`, each lag's diagonal is taken
    out into a group of its own.
    """

    is_separable = False

    def __init__(self, k: int, lags: int, exogenous: int, own: bool, alpha: float) -> None:
        self.k, self.lags, self.alpha = k, lags, alpha
        self.own = own and k > 1  # A lone series has no others to be set apart from.
        self.widths = np.array([k] * lags + [1] * exogenous)
        self.starts = self.widths.cumsum() - self.widths
        self.ones = np.ones(k, np.float32)
        self.weights = (1 - alpha) * np.sqrt(self._sums(np.ones((1, k, self.widths.sum())))[0])

    def _diagonals(self, coef: Array) -> Array:
        """A view, (batch, lags, k), that can be written to."""
        blocks = coef[..., : self.lags * self.k].reshape(-1, self.k, self.lags, self.k)
        return np.asarray(np.einsum("bili->bli", blocks))

    def _sums(self, terms: Array) -> Array:
        """Each group's total, (batch, groups), own groups last. Overwrites `terms`."""
        totals = []
        if self.own:
            diagonals = self._diagonals(terms)
            totals.append(diagonals.sum(axis=2))
            diagonals[:] = 0
        columns = self.ones @ terms
        return np.concatenate([np.add.reduceat(columns, self.starts, axis=1), *totals], axis=1)

    def _spread(self, values: Array) -> Array:
        """Each coefficient's entry in `values`, (batch, groups), in a shape that broadcasts."""
        spread = values[:, None, : len(self.widths)].repeat(self.widths, axis=2)
        if self.own:
            spread = spread.repeat(self.k, axis=1)
            self._diagonals(spread)[:] = values[:, -self.lags :, None]
        return spread

    def _norms(self, coef: Array) -> Array:
        return np.asarray(np.sqrt(self._sums(coef * coef)))

    def value(self, coef: Array) -> Array:
        return np.asarray(self._norms(coef) @ self.weights + self.alpha * Lasso().value(coef))

    def shrink(self, coef: Array, threshold: float) -> Array:
        if self.alpha:
            coef = _soft_threshold(coef, self.alpha * threshold)
        kept = _kept(self._norms(coef), (threshold * self.weights).astype(coef.dtype))
        return np.asarray(coef * self._spread(kept))

    def dual_norm(self, slope: Array) -> Array:
        if not self.alpha:
            return np.asarray((self._norms(slope) / self.weights).max(axis=1))
        size = np.abs(slope)
        level = np.zeros((len(slope), len(self.weights)))
        # Newton's method on |soft_threshold(slope, alpha t)| = weight * t, which is convex in t.
        while True:
            left = np.maximum(size - self._spread(self.alpha * level), 0)
            norm = self._norms(left)
            fall = self.alpha * self._sums(left) / (norm + TINY) + self.weights
            step = (norm - self.weights * level) / fall
            level += step
            if not (step > 1e-8 * level).any():
                return np.asarray(level.max(axis=1))


class EndogenousFirst:
    """In each equation, the i-th exogenous block is a group inside the group of the i-th lag."""

    is_separable = True

    def __init__(self, k: int, lags: int, m: int, blocks: int) -> None:
        self.depth = max(lags, blocks)
        labels = np.r_[np.arange(lags).repeat(k), self.depth + np.arange(blocks).repeat(m)]
        self.members = (labels[:, None] == np.arange(2 * self.depth)).astype(np.float32)

    def _norms(self, coef: Array) -> tuple[Array, Array]:
        norms = np.sqrt(np.square(coef) @ self.members)
        return norms[..., : self.depth], norms[..., self.depth :]

    def value(self, coef: Array) -> Array:
        lagged, exogenous = self._norms(coef)
        return np.asarray((np.hypot(lagged, exogenous) + exogenous).sum(axis=(1, 2)))

    def shrink(self, coef: Array, threshold: float) -> Array:
        rows = coef.reshape(-1, coef.shape[2])
        squares = self.members.T @ np.square(rows).T
        lagged, exogenous = squares[: self.depth], squares[self.depth :]
        inner = _kept(np.sqrt(exogenous), threshold)
        outer = _kept(np.sqrt(lagged + inner * inner * exogenous), threshold)
        kept = np.concatenate([outer, outer * inner]).T @ self.members.T
        return np.asarray(rows * kept).reshape(coef.shape)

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
    own, alpha = name in ("OwnOther", "SparseOO"), 1 / (k + 1) if "Sparse" in name else 0
    return Groups(k, lags, blocks * m, own, alpha)
