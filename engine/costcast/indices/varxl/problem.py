"""A panel laid out as a regression on its own lags, and that regression scaled for the solver."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from costcast.arrays import Array, Floats
from costcast.errors import InputError
from costcast.indices.varxl.model import Varx
from costcast.indices.varxl.penalties import Penalty, make_penalty

NEGLIGIBLE_EIGENVALUE = 1e-15


class Regression:
    """The loss 0.5 * |targets - coef @ regressors.T|^2, which serves every penalty.

    It is built from centred rows, (n, d) and (n, k), and scales each by one number, so that the
    targets, kept as (k, n), have norm 1 and the Gram matrix has a mean eigenvalue of 1. No step or
    tolerance then depends on the data's units. `unit` turns coefficients back into those units,
    and `strength_unit` turns strengths back.

    The same loss is `floor` + 0.5 * |aims - coef @ factors.T|^2, where the r <= min(n, d) rows of
    `factors` are orthogonal, with squared norms `eigenvalues`.
    """

    def __init__(self, regressors: Floats, targets: Floats) -> None:
        n, d = regressors.shape
        x_size = float(np.linalg.norm(regressors) / np.sqrt(d)) or 1.0
        y_size = float(np.linalg.norm(targets)) or 1.0
        x, y = regressors / x_size, targets.T / y_size
        self.regressors, self.targets, self.cross = x, y, y @ x
        self.unit, self.strength_unit = y_size / x_size, x_size * y_size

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


class Problem:
    """Minimise a regression's loss + fraction * top * P(coef). `top` is `lambda_max`, scaled."""

    def __init__(self, regression: Regression, penalty: Penalty) -> None:
        self.regression, self.penalty = regression, penalty
        self.top = float(penalty.dual_norm(regression.cross[None])[0])
        self.lambda_max = self.top * regression.strength_unit

    def objective(self, fractions: Floats, coef: Floats) -> Floats:
        """The objective of each scaled matrix in `coef`, (fractions, k, d)."""
        x, y = self.regression.regressors, self.regression.targets
        loss = np.square(y - coef @ x.T).sum(axis=(1, 2)) / 2
        return np.asarray(loss + fractions * self.top * self.penalty.value(coef))

    def relative_gap(self, fraction: float, coef: Floats, witness: Floats) -> float:
        """A proven bound on how far the objective at `coef` is above the optimum, as a share.

        Both matrices are (1, k, d). The residuals of `witness`, scaled until they are feasible, are
        the dual point. It reads the rows themselves, so it checks the factorisation too.
        """
        x, y, strength = self.regression.regressors, self.regression.targets, fraction * self.top
        primal = self.objective(np.array([fraction]), coef)[0]
        point = y - witness[0] @ x.T
        point *= strength / max(strength, self.penalty.dual_norm(point[None] @ x)[0])
        return float(1 - np.vdot(point, y - point / 2) / primal)


def _checked(name: str, values: ArrayLike) -> Floats:
    table = np.asarray(values, dtype=float)
    if table.ndim != 2:
        raise InputError(f"{name} has shape {table.shape}. Give a table with a row per period.")
    if not np.isfinite(table).all():
        row, column = np.argwhere(~np.isfinite(table))[0]
        raise InputError(
            f"{name} holds {table[row, column]} in row {row}, column {column}, and a VARX-L needs "
            "a number in every period. Fill the gap, or leave that series out."
        )
    return table


def _centred(table: Floats) -> Floats:
    # Taking off the first row makes a constant column exactly zero, which its mean may not.
    shifted = table - table[0]
    return np.asarray(shifted - shifted.mean(axis=0))


class LaggedSample:
    """`targets`, (n, k), and `regressors`, (n, d), for the periods from `lead` on.

    y is (periods, k) and x is (periods, m), where m may be 0. Neither is standardised here. An
    exogenous lag of 0 enters x in its own period.

    An origin is the number of periods known: a fit at origin t sees y[:t], and forecasts y[t]. Each
    origin's regression is kept, so one sample should serve all the penalties that are tried.
    """

    def __init__(
        self, y: ArrayLike, x: ArrayLike, lags: int = 4, exogenous_lags: Sequence[int] = (0,)
    ) -> None:
        y, x = _checked("y", y), _checked("x", x)
        self.periods, k = y.shape
        if len(x) != self.periods or not k:
            raise InputError(
                f"y has shape {y.shape} and x has shape {x.shape}. "
                "Give at least one series, and the same periods in both."
            )
        if lags < 1 or min(exogenous_lags, default=0) < 0:
            raise InputError(
                f"lags={lags} with exogenous_lags={exogenous_lags} does not look back in time. "
                "Give at least 1 lag, and exogenous lags of 0 or more."
            )
        self.lags, self.exogenous_lags, self.m = lags, tuple(exogenous_lags), x.shape[1]
        self.lead = max([lags, *exogenous_lags])
        if self.periods < self.lead + 2:
            raise InputError(
                f"{self.periods} periods are too few for {self.lead} lags. "
                f"Give at least {self.lead + 2} periods, or fewer lags."
            )
        terms = [(y, lag) for lag in range(1, lags + 1)] + [(x, lag) for lag in exogenous_lags]
        self.regressors = np.hstack([z[self.lead - lag : self.periods - lag] for z, lag in terms])
        self.targets = y[self.lead :]
        self._regressions: dict[int, Regression] = {}

    def penalty(self, name: str) -> Penalty:
        k = self.targets.shape[1]
        return make_penalty(name, k, self.lags, self.m, len(self.exogenous_lags))

    def regression(self, origin: int) -> Regression:
        """On the rows before an origin. Centring them leaves the intercept free."""
        if origin not in self._regressions:
            rows = slice(origin - self.lead)
            centred = _centred(self.regressors[rows]), _centred(self.targets[rows])
            self._regressions[origin] = Regression(*centred)
        return self._regressions[origin]

    def errors(self, origin: int, coef: Array) -> Floats:
        """Actual less forecast, (batch, k), one step on from an origin's scaled fits."""
        rows = origin - self.lead
        regressor = self.regressors[rows] - self.regressors[:rows].mean(axis=0)
        forecast = coef @ (self.regression(origin).unit * regressor)
        return np.asarray(self.targets[rows] - self.targets[:rows].mean(axis=0) - forecast)

    def model(self, coef: Floats, strength: float) -> Varx:
        """The model that has these coefficients, (k, d), on all rows."""
        k = len(coef)
        unexplained = self.targets - self.regressors @ coef.T
        intercept = unexplained.mean(axis=0)
        phi, beta = np.hsplit(coef + 0.0, [k * self.lags])  # Adding zero turns -0.0 into 0.0.
        return Varx(
            intercept=intercept,
            phi=phi.reshape(k, self.lags, k).swapaxes(0, 1),
            beta=beta.reshape(k, len(self.exogenous_lags), self.m).swapaxes(0, 1),
            exogenous_lags=self.exogenous_lags,
            residuals=unexplained - intercept,
            strength=strength,
        )
