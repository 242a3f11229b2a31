"""The unit-root tests and the hold-out comparison that choose each series' model."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from statsmodels.tsa.stattools import adfuller, kpss

from costcast.arrays import Floats
from costcast.indices import varxl
from costcast.indices.dynamics import dynamic_flags
from costcast.indices.history import QuarterlyHistory
from costcast.indices.paper import systems
from costcast.indices.paper.systems import LAGS, System, moves, sample_lengths
from costcast.indices.parallel import Job, Runner
from costcast.indices.report import HoldOut, UnitRoot

CLASSES = VARXL, SMALL_VARX, VECM = "VARX-L", "small VARX", "VECM"
_HOLD_OUT = 24
_SHORTEST_TRAINING = 16
_MOST_VINTAGES = 7
_LEVEL = 0.05
_MOST_DIFFERENCES = 2


class Specification(NamedTuple):
    """What it takes to fit a model again on a later history.

    names: the series modelled together. `penalty` and `fraction` are a VARX-L's alone.
    """

    model: str
    names: tuple[str, ...]
    penalty: str = ""
    fraction: float = 0.0


class HoldOutTrial(NamedTuple):
    spec: Specification
    score: HoldOut


@dataclass(frozen=True, eq=False)
class Study:
    """Everything is by series name, and learnt from the quarters before the hold-out.

    orders: each series' differencing order; `economy_orders` those of `systems.economy`, by name.
    ranks: the cointegration rank, where it could be tested.
    trials: the best trial of each model class, best first.
    """

    hold_out: int
    unit_roots: dict[str, tuple[UnitRoot, ...]]
    orders: dict[str, int]
    economy_orders: dict[str, int]
    ranks: dict[str, int]
    trials: dict[str, list[HoldOutTrial]]

    def fit(self, spec: Specification, history: QuarterlyHistory) -> System | None:
        rows = history.rows(spec.names)
        orders = np.array([self.orders[history.names[row]] for row in rows])
        if not len(rows):
            return None
        if spec.model == VARXL:
            return systems.fit_penalised(history, rows, orders, spec.penalty, spec.fraction)
        if not (economy := systems.economy(history)):
            return None
        levels = np.vstack([history.real[rows], *economy.values()])
        if spec.model == SMALL_VARX:
            orders = np.append(orders, [self.economy_orders.get(name, 1) for name in economy])
            return systems.fit_small_varx(levels, systems.exogenous(history), rows[0], orders)
        rank, system = systems.fit_vecm(levels, systems.exogenous(history), rows[0]) or (0, None)
        return system if rank else None


class Trained(NamedTuple):
    """What the quarters before a hold-out teach: a study with no trials yet, and its models."""

    study: Study
    systems: dict[Specification, System]


def run_study(history: QuarterlyHistory) -> Study | None:
    """None if no series is long enough to train on and hold out."""
    hold_out = hold_out_of(history)
    return tried(train(history.before(hold_out)), history, hold_out) if hold_out else None


def hold_out_of(history: QuarterlyHistory) -> int:
    """How many quarters the paper would hold out, or zero if that leaves too few to train on."""
    longest = int(sample_lengths(history).max())
    hold_out = min(_HOLD_OUT, longest // 3)
    return hold_out if longest - hold_out >= _SHORTEST_TRAINING else 0


def train(training: QuarterlyHistory) -> Trained:
    study = _tests(training)
    specs = _penalised_specifications(study, training)
    specs += [Specification(m, (name,)) for name in study.orders for m in (SMALL_VARX, VECM)]
    fitted = {spec: system for spec in specs if (system := study.fit(spec, training))}
    return Trained(study, fitted)


def tried(trained: Trained, history: QuarterlyHistory, hold_out: int) -> Study:
    """The study, with its models' errors on the last `hold_out` quarters."""
    trials: dict[str, list[HoldOutTrial]] = {name: [] for name in trained.study.orders}
    training, flags = history.before(hold_out), dynamic_flags(history)[-hold_out:]
    for spec, system in trained.systems.items():
        for name, score in _scores(spec, system, system.change(training, flags), history):
            trials[name].append(HoldOutTrial(spec, score))
    for own in trials.values():
        best: dict[str, HoldOutTrial] = {}
        # Rounded, so that models which tie are not ranked by their last digits.
        for trial in sorted(own, key=lambda trial: round(trial.score.mape, 4)):
            best.setdefault(trial.spec.model, trial)
        own[:] = best.values()
    return replace(trained.study, hold_out=hold_out, trials=trials)


def _tests(training: QuarterlyHistory) -> Study:
    economy, x = systems.economy(training), systems.exogenous(training)
    roots, orders, ranks = {}, {}, {}
    for row in np.flatnonzero(sample_lengths(training) >= _SHORTEST_TRAINING).tolist():
        name, price = training.names[row], training.real[row]
        orders[name], roots[name] = differencing(price)
        if economy and (found := systems.fit_vecm(np.vstack([price, *economy.values()]), x, row)):
            ranks[name] = found[0]
    economy_orders = {name: differencing(levels)[0] for name, levels in economy.items()}
    return Study(0, roots, orders, economy_orders, ranks, {})


def _penalised_specifications(study: Study, training: QuarterlyHistory) -> list[Specification]:
    """A VARX-L for each vintage and penalty, at the strength that cross-validation chooses."""
    vintages: list[tuple[str, ...]] = []
    jobs: list[Job] = []
    for rows in systems.vintages(training, _MOST_VINTAGES, _SHORTEST_TRAINING):
        vintages.append(names := tuple(training.names[row] for row in rows))
        y, x, _ = systems.standardised(training, rows, np.array([study.orders[n] for n in names]))
        jobs.append((varxl.best_fractions, (y, x, LAGS)))
    return [
        Specification(VARXL, names, *chosen)
        for names, fractions in zip(vintages, Runner().run(jobs), strict=True)
        for chosen in fractions.items()
    ]


def _scores(
    spec: Specification, system: System, change: Floats, history: QuarterlyHistory
) -> Iterator[tuple[str, HoldOut]]:
    """`change` is one forecast across the hold-out, given its actual flags, as in the paper."""
    # Real prices in the money of the latest period.
    real = (history.real + (history.logs - history.real)[:, -1:])[system.rows]
    actual = np.exp(real[:, -change.shape[1] :])
    residuals = np.exp(real[:, -change.shape[1] - 1, None] + change.clip(-20, 20)) - actual
    mapes = 100 * np.abs(residuals / actual).mean(axis=1)
    rmses = np.sqrt((residuals**2).mean(axis=1))
    for row, mape, rmse in zip(system.rows, mapes, rmses, strict=True):
        yield history.names[row], HoldOut(model=spec.model, mape=mape, rmse=rmse)


def differencing(levels: Floats) -> tuple[int, tuple[UnitRoot, ...]]:
    """The least order at which both tests find `levels` stationary, and the tests up to it.

    A series that cannot be tested is differenced once.
    """
    values = levels[np.isfinite(levels)]
    tests: list[UnitRoot] = []
    for order in range(_MOST_DIFFERENCES + 1):
        if not (test := _tested(np.diff(values, order), order)):
            return 1, tuple(tests)
        tests.append(test)
        if test.adf_p < _LEVEL < test.kpss_p:
            break
    return order, tuple(tests)


def _tested(values: Floats, order: int) -> UnitRoot | None:
    if not moves(values):
        return None
    values = (values - values.mean()) / values.std()
    # KPSS warns whenever its p-value leaves its table, from 0.01 to 0.1; it is then that bound.
    with warnings.catch_warnings(action="ignore"):
        try:
            adf = adfuller(values, maxlag=min(8, len(values) // 4), result_object=True).pvalue
            stationary = kpss(values, result_object=True).pvalue
        except (ValueError, OverflowError):
            return None
    if not np.isfinite([adf, stationary]).all():
        return None
    return UnitRoot(differences=order, adf_p=adf, kpss_p=stationary)
