"""Minimises the VARX-L objective: `track` for the many trial fits, `solve` for a model to keep.

Both start with the batched ADMM of `admm`. Fits that must be exact then go on in double precision.
"""

import itertools
import math

import numpy as np

from costcast.arrays import Floats, Mask
from costcast.errors import CostcastError
from costcast.indices.varxl.active_set import polish
from costcast.indices.varxl.admm import Fits, iterate, usual_rho
from costcast.indices.varxl.penalties import Lasso
from costcast.indices.varxl.problem import Problem

RELAXATION = 1.7
# Rounds of the batched ADMM. A lasso has fewer, since its active set finishes it faster.
TRIAL_ROUNDS, LASSO_ROUNDS = 500, 24
GAP = 1e-10
LOOSEST_GAP = 1e-6
ROUNDS_FOR_GAP = 10
ROUNDS = 60
ROUND_STEPS = 300
RHO_MULTIPLES = np.array([1, 0.1, 10, 1e-2, 1e-3, 1e-4, 1e-5])
STEPS_BETWEEN_GAPS = 10
MEMORY = 8
RIDGE = 1e-8


class ConvergenceError(CostcastError):
    """The solver ran out of steps before it reached the optimum."""


def track(problem: Problem, fractions: Floats, last: Fits | None = None) -> Fits:
    """Fit fractions of lambda_max below 1, starting from the `last` fits of a nearby problem.

    Objectives end within about 5e-7 of the optimum, by an estimate. Fits that are slow to get there
    are finished exactly.
    """
    if last is None or not problem.top:
        last = Fits(*np.zeros((2, len(fractions), *problem.regression.cross.shape), np.float32))
    if not problem.top:
        return last
    is_lasso = isinstance(problem.penalty, Lasso)
    fits, unsettled = iterate(problem, fractions, last, LASSO_ROUNDS if is_lasso else TRIAL_ROUNDS)
    if is_lasso and unsettled.any():
        unsettled = _polish(problem, fractions, fits, unsettled)
    for index in np.flatnonzero(unsettled.any(axis=1)):
        coef, subgradient = (each[index].astype(float) for each in fits)
        _certify(problem, fractions[index], coef, subgradient)
        fits.coef[index], fits.subgradient[index] = coef, subgradient
    return fits


def solve(problem: Problem, fraction: float) -> Floats:
    """The coefficients, (k, d), in the data's units, proven optimal by a duality gap."""
    if fraction >= 1 or not problem.top:
        return np.zeros_like(problem.regression.cross)
    fractions = np.array([fraction])
    fits = Fits(*(each.astype(float) for each in track(problem, fractions)))
    if isinstance(problem.penalty, Lasso):
        _polish(problem, fractions, fits, np.ones(fits.coef.shape[:2], bool))
    _certify(problem, fraction, fits.coef[0], fits.subgradient[0])
    return np.asarray(fits.coef[0] * problem.regression.unit)


def _polish(problem: Problem, fractions: Floats, fits: Fits, chosen: Mask) -> Mask:
    """Finish the `chosen` lasso equations, (fractions, k). Returns those left unsolved."""
    x, (fraction, equation) = problem.regression.regressors, chosen.nonzero()
    gram, cross, coef = x.T @ x, problem.regression.cross[equation], fits.coef[chosen].astype(float)
    strengths, unsolved = fractions[fraction] * problem.top, chosen.copy()
    unsolved[chosen] = ~polish(gram, cross, strengths, coef)
    fits.coef[chosen] = coef
    fits.subgradient[chosen] = ((cross - coef @ gram) / strengths[:, None]).clip(-1, 1)
    return unsolved


def _certify(problem: Problem, fraction: float, coef: Floats, subgradient: Floats) -> None:
    """Update one fit, (k, d), until its duality gap closes, with another rho whenever it stalls.

    Nearly identical series leave the objective nearly flat, and then GAP can be out of reach.
    """
    choices = itertools.cycle(usual_rho(fraction) * RHO_MULTIPLES)
    rho, best = next(choices), math.inf
    for finished in range(ROUNDS):
        gap = _accelerate(problem, fraction, rho, coef, subgradient)
        if gap <= (GAP if finished < ROUNDS_FOR_GAP else LOOSEST_GAP):
            return
        if gap > best / 2:
            rho = next(choices)
        best = min(best, gap)
    raise ConvergenceError(
        f"The VARX-L fit at strength {fraction * problem.lambda_max:.3g} ({fraction:.3g} of "
        f"lambda_max) did not converge: its duality gap is still {gap:.1e}. Bring the series and "
        "exogenous columns to similar scales, drop duplicate series, or use a greater strength."
    )


def _accelerate(
    problem: Problem, fraction: float, rho: float, kept: Floats, subgradient: Floats
) -> float:
    """A round of accelerated ADMM in double precision. Returns the least duality gap it met.

    It starts from `kept` and `subgradient`, both (k, d), and leaves that best fit in them.
    """
    aims, factors = problem.regression.aims, problem.regression.factors
    threshold, gain = fraction * problem.top / rho, 1 / (problem.regression.eigenvalues + rho)
    point = (kept + threshold * subgradient)[None]
    anderson, best = Anderson(point.size), math.inf
    for count in range(ROUND_STEPS):
        coef = problem.penalty.shrink(point, threshold)
        rest = point - coef
        step = (aims - (coef - rest) @ factors.T) * gain @ factors - rest
        if count % STEPS_BETWEEN_GAPS == 0:
            gap = problem.relative_gap(fraction, coef, witness=coef + step)
            if gap < best:
                best, kept[:], subgradient[:] = gap, coef[0], rest[0] / threshold
            if gap <= GAP:
                break
        point = anderson.advance(point, RELAXATION * step)
    return best


class Anderson:
    """Anderson acceleration: extrapolates from the last few steps, and restarts if that fails."""

    def __init__(self, size: int) -> None:
        self.step_changes = np.zeros((MEMORY, size))
        self.end_changes = np.zeros((MEMORY, size))
        self.count = 0
        self.last: tuple[Floats, Floats, float] | None = None

    def advance(self, point: Floats, step: Floats) -> Floats:
        """The next point to try, given that the plain iteration would go to `point + step`."""
        end, size = point + step, float(np.vdot(step, step))
        last, self.last = self.last, (step, end, size)
        if last is None or not size:
            return end
        last_step, last_end, last_size = last
        if self.count and size > last_size:
            self.count, self.last = 0, None
            return last_end
        self.step_changes[self.count % MEMORY] = (step - last_step).ravel()
        self.end_changes[self.count % MEMORY] = (end - last_end).ravel()
        self.count += 1
        changes = self.step_changes[: self.count]
        system = changes @ changes.T
        system.flat[:: len(system) + 1] += RIDGE * (system.trace() + size)
        weights = np.linalg.solve(system, changes @ step.ravel())
        return end - (weights @ self.end_changes[: self.count]).reshape(end.shape)
