"""The paper's three classes of vector autoregression, fitted to real prices in logs."""

import warnings
from dataclasses import dataclass

import numpy as np
from statsmodels.tsa.vector_ar.vecm import VECM, coint_johansen

from costcast.arrays import Floats, Integers, Mask
from costcast.indices import varxl
from costcast.indices.averages import lagged
from costcast.indices.dynamics import dynamic_flags
from costcast.indices.history import QuarterlyHistory

LAGS = 4
EXOGENOUS = ("Q2", "Q3", "Q4", "dynamics")
_MOST_SMALL_LAGS = 6
_WIDEST_SYSTEM = 40
_TOLERANCE = 1e-7


@dataclass(frozen=True, eq=False)
class System:
    """A fitted VARX whose first equations are those of a history's `rows`.

    Equation i models row i's real log price, differenced `orders[i]` times, over `scales[i]`.
    sample: (quarters, equations), what was fitted; it ends at the origin.
    """

    model: varxl.Varx
    sample: Floats
    rows: Integers
    orders: Integers
    scales: Floats

    def change(
        self, history: QuarterlyHistory, flags: Floats, shocks: Floats | None = None
    ) -> Floats:
        """(..., rows, steps), the change in real logs, given the dynamics flag at each step."""
        ahead = self.model.forecast(self.sample, _terms(history.quarter + 1, flags), shocks)
        values = ahead[..., : len(self.rows)].swapaxes(-1, -2) * self.scales[:, None]
        before, last = history.real[self.rows, -2:].T[:, :, None]
        orders = self.orders[:, None]
        growth = np.where(orders == 2, last - before + values.cumsum(axis=-1), values)
        return np.where(orders == 0, values - last, growth.cumsum(axis=-1))


def exogenous(history: QuarterlyHistory) -> Floats:
    """(quarters, EXOGENOUS)."""
    return _terms(history.quarter - history.length + 1, dynamic_flags(history))


def _terms(first_quarter: int, flags: Floats) -> Floats:
    seasons = np.eye(4)[(first_quarter + np.arange(len(flags))) % 4]
    return np.column_stack([seasons[:, 1:], flags])


def economy(history: QuarterlyHistory) -> dict[str, Floats]:
    """The log of real GDP and the real interest rate, (quarters,), as far as they are given."""
    found = {name: history.macro[name] for name in ("gdp", "rate") if name in history.macro}
    if "rate" in found and "cpi" in history.macro:
        found["rate"] = found["rate"] - (history.macro["cpi"] - lagged(history.macro["cpi"], 4))
    return {name: values for name, values in found.items() if moves(values)}


def moves(rows: Floats) -> Mask:
    """Whether each row departs from a straight line, without which there is nothing to fit."""
    return np.asarray((np.abs(np.diff(rows, 2)) > _TOLERANCE).any(axis=-1))


def sample_lengths(history: QuarterlyHistory) -> Integers:
    """(series,), the quarters of real prices; zero for a price that has never moved."""
    return np.asarray(np.isfinite(history.real).sum(axis=1) * moves(history.logs))


def vintages(history: QuarterlyHistory, most: int, shortest: int) -> list[Integers]:
    """Groups of rows, longest sample first; each holds every series that had started by its start.

    Where more than `most` starts exist, the ones that add least sample are merged into the next.
    A group too wide to solve quickly is cut into blocks.
    """
    lengths = sample_lengths(history)
    spans = sorted({int(length) for length in lengths if length >= shortest}, reverse=True)
    while len(spans) > most:
        joining = np.diff([0, *((lengths >= span).sum() for span in spans[:-1])])
        spans.pop(int(np.argmin(joining * -np.diff(np.log(spans)))))
    groups = [np.flatnonzero(lengths >= span) for span in spans]
    return [
        block for rows in groups for block in np.array_split(rows, -(-len(rows) // _WIDEST_SYSTEM))
    ]


def standardised(
    history: QuarterlyHistory, rows: Integers, orders: Integers
) -> tuple[Floats, Floats, Floats]:
    """A VARX-L's y and x, and the scale of each y. One penalty needs comparable columns."""
    y = _aligned(history.real[rows], orders)
    scales = np.maximum(y.std(axis=0), _TOLERANCE)
    return y / scales, exogenous(history)[-len(y) :], scales


def fit_penalised(
    history: QuarterlyHistory, rows: Integers, orders: Integers, penalty: str, fraction: float
) -> System | None:
    """At a fraction of the strength that leaves no coefficient; None if the solver gives up."""
    y, x, scales = standardised(history, rows, orders)
    try:
        model = varxl.fit_fraction(varxl.LaggedSample(y, x, LAGS), penalty, fraction)
    except varxl.ConvergenceError:
        return None
    return System(model, y, rows, orders, scales)


def fit_small_varx(levels: Floats, x: Floats, row: int, orders: Integers) -> System | None:
    """Least squares on `levels` (the row's price, then the economy), differenced `orders` times."""
    y = _aligned(levels, orders)
    x = x[len(x) - len(y) :]
    if not (lags := _best_lags(y, x)):
        return None
    coefficients = np.asarray(np.linalg.lstsq(_design(y, x, lags), y[lags:])[0].T, float)
    return _small_system(coefficients, y, x, row, orders[0])


def fit_vecm(levels: Floats, x: Floats, row: int) -> tuple[int, System | None] | None:
    """The cointegration rank by Johansen's trace test at 5%, and the VECM of that rank."""
    y = _aligned(levels, np.zeros(len(levels), int))
    x = x[len(x) - len(y) :]
    if not (lags := _best_lags(y, x)):
        return None
    y_centred, used = y - y.mean(axis=0), x[lags:].std(axis=0) > 0
    try:
        # A sample that is close to singular shows as a warning, and is no basis for a forecast.
        with warnings.catch_warnings(action="error", category=RuntimeWarning):
            test = coint_johansen(y_centred, 0, lags - 1)
            rank = int(np.cumprod(test.lr1 > test.cvt[:, 1]).sum())
            vecm = VECM(
                y, x[:, used], k_ar_diff=lags - 1, coint_rank=rank, deterministic="co"
            ).fit()
    except (np.linalg.LinAlgError, RuntimeWarning):
        return None
    fixed = np.zeros((len(levels), 1 + len(used)))
    fixed[:, np.append(True, used)] = vecm.det_coef
    return rank, _small_system(np.hstack([fixed, *vecm.var_rep]), y, x, row, 0)


def _aligned(levels: Floats, orders: Integers) -> Floats:
    """(quarters, rows), each row differenced by its order, from where all have a value."""
    table = np.array(
        [
            np.diff(row, order, prepend=[np.nan] * order)
            for row, order in zip(levels, orders, strict=True)
        ]
    ).T
    return np.asarray(table[np.isfinite(table).all(axis=1)])


def _design(y: Floats, x: Floats, lags: int) -> Floats:
    past = [y[lags - lag : -lag] for lag in range(1, lags + 1)]
    return np.column_stack([np.ones(len(y) - lags), x[lags:], *past])


def _best_lags(y: Floats, x: Floats) -> int:
    """The order with the least AIC, with three rows for each coefficient; 0 if there is none."""
    k = y.shape[1]
    most = min(_MOST_SMALL_LAGS, (len(y) - 3 * (1 + x.shape[1])) // (3 * k + 1))
    if most < 1 or not moves(y.T).all():
        return 0
    x = x[:, x[most:].std(axis=0) > 0]
    # One factorisation holds the residuals of every shorter model, whose columns come first.
    factor = np.asarray(np.linalg.qr(np.hstack([_design(y, x, most), y[most:]]), mode="r"))
    left = [factor[1 + x.shape[1] + k * lags :, -k:] for lags in range(1, most + 1)]
    fit = np.linalg.slogdet([residuals.T @ residuals for residuals in left])[1]
    return 1 + int(np.argmin(fit + 2 * k * k * np.arange(most) / (len(y) - most)))


def _small_system(
    coefficients: Floats, y: Floats, x: Floats, row: int, order: int
) -> System | None:
    """From (k, columns of `_design`); None if its forecasts would explode."""
    k = y.shape[1]
    intercept, beta, phi = np.hsplit(coefficients, [1, 1 + x.shape[1]])
    lags = phi.shape[1] // k
    companion = np.vstack([phi, np.eye(k * (lags - 1), k * lags)])
    if np.abs(np.linalg.eigvals(companion)).max() > 1.05:
        return None
    model = varxl.Varx(
        intercept=intercept[:, 0],
        phi=phi.reshape(k, lags, k).swapaxes(0, 1),
        beta=beta[None],
        exogenous_lags=(0,),
        residuals=y[lags:] - _design(y, x, lags) @ coefficients.T,
        strength=0.0,
    )
    return System(model, y, np.array([row]), np.array([order]), np.ones(1))
