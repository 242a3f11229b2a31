"""ADMM for 0.5 * |targets - regressors @ coef.T|^2 + strength * P(coef), on centred rows."""

import numpy as np

from costcast.errors import CostcastError
from costcast.indices.varxl.model import Array
from costcast.indices.varxl.penalties import Penalty

MAX_STEPS = 100_000


class ConvergenceError(CostcastError):
    """The solver ran out of steps before it reached the optimum."""


def solve(
    regressors: Array, targets: Array, penalty: Penalty, strengths: Array, start: Array, tol: float
) -> Array:
    """The coefficients, (strengths, k, d), to a relative duality gap of `tol`."""
    gram, cross = regressors.T @ regressors, targets.T @ regressors
    top = penalty.dual_norm(cross[None])[0]
    result = np.zeros_like(start)
    live = np.flatnonzero(strengths < top)
    if not live.size:
        return result
    values, vectors = np.linalg.eigh(gram)
    rho = (4 * values.mean() * (strengths[live] / top) ** 0.7)[:, None, None]
    coef = start[live]
    point = coef + (cross - coef @ gram) / rho
    for step in range(MAX_STEPS):
        coef = penalty.shrink(point, strengths[live] / rho.ravel())
        if step % 10 == 0:
            errors = targets.T - coef @ regressors.T
            loss = np.square(errors).sum(axis=(1, 2))
            primal = loss / 2 + strengths[live] * penalty.value(coef)
            scale = strengths[live] / np.maximum(
                penalty.dual_norm(errors @ regressors), strengths[live]
            )
            dual = scale * (errors * targets.T).sum(axis=(1, 2)) - scale**2 * loss / 2
            result[live] = coef
            going = primal - dual > tol * primal
            live, coef, point, rho = live[going], coef[going], point[going], rho[going]
            if not live.size:
                return result
        smooth = ((cross + rho * (2 * coef - point)) @ vectors / (values + rho)) @ vectors.T
        point += 1.7 * (smooth - coef)
    raise ConvergenceError(
        f"The VARX-L fit at strength {strengths[live[0]]:.3g} did not converge in {MAX_STEPS} "
        "steps. Standardise the series, or use a greater strength."
    )
