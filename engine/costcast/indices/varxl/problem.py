"""One origin's regression, scaled to unit size and factorised once for all strengths."""

import numpy as np

from costcast.arrays import Floats
from costcast.indices.varxl.penalties import Penalty

NEGLIGIBLE_EIGENVALUE = 1e-15


class Problem:
    """Minimise 0.5 * |targets - coef @ regressors.T|^2 + fraction * top * P(coef).

    It is built from centred rows, (n, d) and (n, k), and scales each by one number, so that the
    targets, kept as (k, n), have norm 1 and the Gram matrix has a mean eigenvalue of 1. No step or
    tolerance then depends on the data's units. `unit` turns coefficients back into those units,
    and `top` is `lambda_max` after scaling.

    The same loss is `floor` + 0.5 * |aims - coef @ factors.T|^2, where the r <= min(n, d) rows of
    `factors` are orthogonal, with squared norms `eigenvalues`.
    """

    def __init__(self, regressors: Floats, targets: Floats, penalty: Penalty) -> None:
        n, d = regressors.shape
        x_size = float(np.linalg.norm(regressors) / np.sqrt(d)) or 1.0
        y_size = float(np.linalg.norm(targets)) or 1.0
        x, y = regressors / x_size, targets.T / y_size
        self.regressors, self.targets, self.penalty = x, y, penalty
        self.cross = y @ x
        self.unit = y_size / x_size
        self.top = float(penalty.dual_norm(self.cross[None])[0])
        self.lambda_max = self.top * x_size * y_size

        values, vectors = np.linalg.eigh(x @ x.T if n <= d else x.T @ x)
        kept = values > NEGLIGIBLE_EIGENVALUE * values[-1]
        self.eigenvalues, vectors = values[kept], vectors[:, kept]
        if n <= d:
            self.factors, self.aims = vectors.T @ x, y @ vectors
        else:
            roots = np.sqrt(self.eigenvalues)
            self.factors, self.aims = (vectors * roots).T, self.cross @ vectors / roots
            self.factors[:, ~x.any(axis=0)] = 0  # Rounding must not revive a constant column.
        self.floor = max(1 - float(np.vdot(self.aims, self.aims)), 0) / 2

    def objective(self, fractions: Floats, coef: Floats) -> Floats:
        """The objective of each scaled matrix in `coef`, (fractions, k, d)."""
        loss = np.square(self.targets - coef @ self.regressors.T).sum(axis=(1, 2)) / 2
        return np.asarray(loss + fractions * self.top * self.penalty.value(coef))

    def relative_gap(self, fraction: float, coef: Floats, witness: Floats) -> float:
        """A proven bound on how far the objective at `coef` is above the optimum, as a share.

        Both matrices are (1, k, d). The residuals of `witness`, scaled until they are feasible, are
        the dual point. It reads the rows themselves, so it checks the factorisation too.
        """
        strength = fraction * self.top
        primal = self.objective(np.array([fraction]), coef)[0]
        point = self.targets - witness[0] @ self.regressors.T
        point *= strength / max(strength, self.penalty.dual_norm(point[None] @ self.regressors)[0])
        return float(1 - np.vdot(point, self.targets - point / 2) / primal)
