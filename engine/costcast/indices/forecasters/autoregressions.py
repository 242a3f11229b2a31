"""The paper's models as candidates for the default: first differences, and no search."""

from collections.abc import Iterable

import numpy as np

from costcast.arrays import Floats
from costcast.indices.dynamics import dynamic_flags
from costcast.indices.forecasters import systems
from costcast.indices.history import HORIZON, History
from costcast.indices.inflation import deflator_ahead

_PENALTY, _FRACTION = "SparseOO", 0.4
_SHORTEST_SAMPLE = 24


def penalised_varx(history: History) -> Floats:
    """Each series follows the longer of two vintages that holds it."""
    fitted = [
        systems.fit_penalised(history, rows, np.ones_like(rows), _PENALTY, _FRACTION)
        for rows in reversed(systems.vintages(history, 2, _SHORTEST_SAMPLE))
    ]
    return _nominal(history, fitted)


def small_varx(history: History) -> Floats:
    economy, x = systems.economy(history), systems.exogenous(history)
    orders = np.ones(1 + len(economy), int)
    fitted = [
        systems.fit_small_varx(np.vstack([price, *economy.values()]), x, row, orders)
        for row, price in enumerate(history.real)
        if economy
    ]
    return _nominal(history, fitted)


def vecm(history: History) -> Floats:
    economy, x = systems.economy(history), systems.exogenous(history)
    found = [
        systems.fit_vecm(np.vstack([price, *economy.values()]), x, row)
        for row, price in enumerate(history.real)
        if economy
    ]
    return _nominal(history, (system for _, system in filter(None, found)))


def _nominal(history: History, fitted: Iterable[systems.System | None]) -> Floats:
    change = np.full((len(history.logs), HORIZON), np.nan)
    usual = np.full(HORIZON, dynamic_flags(history).mean())
    for system in filter(None, fitted):
        change[system.rows] = system.change(history, usual)
    return np.asarray(change + deflator_ahead(history)[:, :HORIZON])
