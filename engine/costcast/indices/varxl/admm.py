"""ADMM for many strengths of one VARX-L objective at once, in single precision.

ADMM iterates on a point that the penalty splits in two: the coefficients, which are its proximal
map and so hold exact zeros, and the rest, which is the penalty's subgradient times a threshold.

A block is one equation at one strength if the penalty is separable, and otherwise all equations at
one strength. The blocks run as one batch, each in units of its own threshold, until they settle.
"""

from typing import NamedTuple

import numpy as np

from costcast.arrays import Array, Floats, Mask
from costcast.indices.varxl.penalties import TINY
from costcast.indices.varxl.problem import Problem

# A round's steps. The second, shorter one damps the oscillation that the first starts.
_RELAXATIONS = (2.2, 1.2)
_TOLERANCE = 2.5e-7
_SEPARABLE_RHO = 1.3  # Separate equations settle sooner at a larger rho.
# Settled blocks leave the batch once fewer than this share are still moving, as leaving takes time.
_FULL_ENOUGH = 0.8
# Acceleration can go round in circles, so it is on and off in turn for this many rounds.
_SPELL = 10


class Fits(NamedTuple):
    """Scaled coefficients and the penalty's subgradient at them, both (fractions, k, d)."""

    coef: Array
    subgradient: Array


def usual_rho(fractions: Floats | float) -> Floats:
    """ADMM's rho follows the penalty's curvature, which falls as the strength does."""
    return np.asarray(4 * fractions**0.85)


def iterate(problem: Problem, fractions: Floats, start: Fits, rounds: int) -> tuple[Fits, Mask]:
    """The fits, and which of their blocks have not settled, as (fractions, blocks)."""
    batch = _Batch(problem, fractions, start)
    ends = np.empty_like(batch.point)
    for count in range(rounds):
        moving = batch.advance(is_accelerated=count // _SPELL % 2 == 0)
        if np.count_nonzero(moving) < _FULL_ENOUGH * len(moving):
            ends[batch.places] = batch.point
            batch.keep(moving.nonzero()[0])
            if not batch.places.size:
                break
    ends[batch.places] = batch.point
    coef, shape = problem.penalty.shrink(ends, 1.0), start.coef.shape
    fits = Fits((coef * batch.thresholds).reshape(shape), (ends - coef).reshape(shape))
    return fits, np.bincount(batch.places, minlength=len(ends)).reshape(len(fractions), -1) > 0


class _Batch:
    """The blocks that are still running. `places` are their places among all the blocks."""

    def __init__(self, problem: Problem, fractions: Floats, start: Fits) -> None:
        regression, self._shrink = problem.regression, problem.penalty.shrink
        k, is_separable = len(regression.cross), problem.penalty.is_separable
        blocks = k if is_separable else 1
        shape = len(fractions) * blocks, k // blocks, -1
        coef, rest = start.coef.reshape(shape), start.subgradient.reshape(shape)
        strengths = (fractions * problem.top).repeat(blocks)
        rho = _rho(usual_rho(fractions).repeat(blocks), strengths, coef, rest)
        rho *= _SEPARABLE_RHO if is_separable else 1
        self.thresholds = (strengths / rho).astype(np.float32)[:, None, None]
        self._factors = regression.factors.astype(np.float32, "C")
        self._loadings = self._factors.T.copy()
        self._aims = np.tile(regression.aims.astype(np.float32), (len(fractions), 1)).reshape(shape)
        self._aims /= self.thresholds
        self._gain = 1 / np.add(regression.eigenvalues, rho[:, None, None], dtype=np.float32)
        coef = coef / self.thresholds
        self.point, self.places = coef + rest, np.arange(len(coef))
        self._step, residuals = self._step_from(coef, rest)
        objective = regression.floor / blocks * rho / strengths**2
        objective += rho * _dots(residuals, residuals) / 2 + _dots(rest, coef)
        # A step also moves the loss, whose curvature counts the more, the smaller rho is.
        # The errors of many blocks average out, so each may be larger.
        share = _TOLERANCE * np.sqrt(blocks) * rho / (rho + 3)
        self._allowed = (share * objective).astype(np.float32)
        self._slowing = np.ones_like(self._allowed)
        self._last: tuple[Array, ...] = ()

    def advance(self, *, is_accelerated: bool) -> Mask:
        """Run one round. Returns which blocks are still moving."""
        end = self.point
        for relaxation in _RELAXATIONS:
            # The very first step was worked out along with the objective.
            if self._last or end is not self.point:
                coef = self._shrink(end, 1.0)
                self._step = self._step_from(coef, end - coef)[0]
            self._step *= relaxation
            end = end + self._step
        move = end - self.point
        size = _dots(move, move) + TINY
        self.point = end
        if self._last and is_accelerated:
            self._extrapolate(move, size)
        self._last = end, move, size
        return self._moving()

    def _moving(self) -> Mask:
        """What is left to gain is a geometric series, at the slowest rate that has been seen."""
        allowed = self._allowed * self._slowing * _RELAXATIONS[-1] ** 2
        has_settled = _dots(self._step, self._step) <= allowed  # Never where a step is NaN.
        return np.asarray(~has_settled)

    def _extrapolate(self, move: Array, size: Array) -> None:
        """Anderson acceleration with a memory of one round, unless the moves have grown.

        A settled block is left alone, since no later step would correct an overshoot.
        """
        last_end, last_move, last_size = self._last
        change = move - last_move
        change_size = _dots(change, change) + TINY
        self._slowing = np.minimum(np.sqrt(change_size / last_size) + 1e-3, self._slowing)
        weight = (
            np.maximum(_dots(move, change) / change_size, -10) * (size < last_size) * self._moving()
        )
        self.point = self.point + weight[:, None, None] * (last_end - self.point)

    def keep(self, chosen: Array) -> None:
        for name in ("places", "point", "_aims", "_gain", "_allowed", "_slowing"):
            setattr(self, name, getattr(self, name).take(chosen, 0))
        self._last = tuple(each.take(chosen, 0) for each in self._last)

    def _step_from(self, coef: Array, rest: Array) -> tuple[Array, Array]:
        """ADMM's step, and the residuals of its ridge regression divided by rho."""
        rank, d = self._factors.shape
        residuals = ((rest - coef).reshape(-1, d) @ self._loadings).reshape(self._aims.shape)
        residuals += self._aims
        residuals *= self._gain
        step = (residuals.reshape(-1, rank) @ self._factors).reshape(rest.shape)
        step -= rest
        return step, residuals


def _rho(usual: Floats, strengths: Floats, coef: Array, subgradient: Array) -> Floats:
    """The geometric mean of the usual rho and half the curvature that a starting fit shows."""
    slope = _dots(subgradient, subgradient)
    curvature = strengths * np.sqrt(slope) / np.sqrt(_dots(coef, coef) + TINY)
    curvature = curvature.clip(usual / 10, 128 * usual)
    return np.where(slope > 0, np.sqrt(usual * curvature / 2), usual)


def _dots(left: Array, right: Array) -> Array:
    return np.asarray(np.vecdot(left.reshape(len(left), -1), right.reshape(len(left), -1)))
