"""A fitted VARX and its forecasts."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from costcast.arrays import Floats
from costcast.errors import InputError


@dataclass(frozen=True, eq=False)
class Varx:
    """y[t] = intercept + sum of phi[i] @ y[t-1-i] + sum of beta[j] @ x[t-exogenous_lags[j]].

    For k series and m exogenous columns: `intercept` is (k,), `phi` (lags, k, k) and `beta`
    (len(exogenous_lags), k, m). `residuals` is (n, k), for the last n rows of the sample: all but
    those that the longest lag uses up. Units are those of the fitted y.
    """

    intercept: Floats
    phi: Floats
    beta: Floats
    exogenous_lags: tuple[int, ...]
    residuals: Floats
    strength: float

    def __post_init__(self) -> None:
        for array in (self.intercept, self.phi, self.beta, self.residuals):
            array.setflags(write=False)

    def forecast(
        self, y_recent: ArrayLike, x_future: ArrayLike, shocks: ArrayLike | None = None
    ) -> Floats:
        """Iterate ahead of `y_recent`, (at least `lags`, k), whose newest row is last.

        `x_future` is (steps, m), even when m is 0. With lagged exogenous terms it starts with the
        last max(exogenous_lags) observed rows, ahead of those. `shocks`, (..., steps, k), is added
        at each step and feeds the later ones. `y_recent` and `x_future` may have leading batch
        axes too. Returns (..., steps, k).
        """
        lags, k, _ = self.phi.shape
        recent = np.asarray(y_recent, dtype=float)
        if recent.ndim < 2 or recent.shape[-2] < lags or recent.shape[-1] != k:
            raise InputError(
                f"y_recent has shape {recent.shape}, which does not fit the model. "
                f"Give at least {lags} rows of {k} series."
            )
        drive = self._drive(np.asarray(x_future, dtype=float))
        steps = drive.shape[-2]
        if shocks is not None:
            if np.shape(shocks)[-2:] != (steps, k):
                raise InputError(
                    f"shocks has shape {np.shape(shocks)}, which does not fit x_future. "
                    f"Give {steps} steps of {k} series for each path."
                )
            drive = drive + np.asarray(shocks, dtype=float)
        batch = np.broadcast_shapes(drive.shape[:-2], recent.shape[:-2])
        path = np.empty((*batch, lags + steps, k))
        path[..., :lags, :] = recent[..., -lags:, :]
        path[..., lags:, :] = drive
        flat = path.reshape(-1, (lags + steps) * k)
        oldest_first = np.hstack(list(self.phi[::-1])).T
        for start in range(0, steps * k, k):
            now = start + lags * k
            flat[:, now : now + k] += flat[:, start:now] @ oldest_first
        return path[..., lags:, :]

    def _drive(self, x: Floats) -> Floats:
        """The intercept plus the exogenous terms at each step, (..., steps, k)."""
        lead, m = max(self.exogenous_lags, default=0), self.beta.shape[2]
        if x.ndim < 2 or x.shape[-2] <= lead or x.shape[-1] != m:
            raise InputError(
                f"x_future has shape {x.shape}, which does not fit the model. "
                f"Give {lead} observed rows and then a row for each step, with {m} columns."
            )
        rows = x.shape[-2]
        drive = np.zeros((*x.shape[:-2], rows - lead, 1)) + self.intercept
        for lag, beta in zip(self.exogenous_lags, self.beta, strict=True):
            drive += x[..., lead - lag : rows - lag, :] @ beta.T
        return drive
