"""Simulated price indices."""

from collections.abc import Mapping
from datetime import date

import numpy as np

from costcast.arrays import Array, Floats
from costcast.calendar.periods import QUARTERLY, Period, month_of
from costcast.workspace.datasets import IndexData

_FIRST, _QUARTERS = Period(QUARTERLY, 2002 * 4), 98
# For each trade: its real growth a year, its pull from the building cycle, and its own noise.
_TRADES = {
    "Earthworks": (0.004, 1.1, 0.006),
    "Concrete": (0.006, 1.2, 0.007),
    "Structural steel": (0.002, 2.2, 0.020),
    "Roofing": (0.010, 1.0, 0.007),
    "Facade": (0.006, 0.9, 0.005),
    "Finishes": (0.004, 0.7, 0.004),
    "Mechanical": (0.012, 0.8, 0.004),
    "Electrical": (0.010, 0.9, 0.006),
}


def sample_indices() -> IndexData:
    """Eight quarterly trades to 2026-Q2, with a shared cycle, a season and one price surge."""
    random = np.random.default_rng(2027)
    cycle = np.zeros(_QUARTERS)
    for quarter, shock in enumerate(random.normal(0, 0.0028, _QUARTERS)):
        cycle[quarter] = 0.7 * cycle[quarter - 1] + shock
    cycle[77:83] += [0.008, 0.016, 0.02, 0.016, 0.01, 0.002]
    inflation = 0.0055 + 0.35 * cycle + random.normal(0, 0.002, _QUARTERS)
    season = np.resize([0.003, 0.001, -0.001, -0.003], _QUARTERS)
    prices = {}
    for name, (growth, pull, noise) in _TRADES.items():
        own = random.normal(growth / 4, noise, _QUARTERS)
        prices[name] = _by_period(100 * np.exp(np.cumsum(inflation + pull * cycle + season + own)))
    output = 0.005 + 0.3 * np.roll(cycle, -2) + random.normal(0, 0.004, _QUARTERS)
    macro = {
        "cpi": _by_period(100 * np.exp(np.cumsum(inflation))),
        "gdp": _by_period(1000 * np.exp(np.cumsum(output))),
        "rate": _by_period(0.5 + 300 * np.convolve(inflation, np.ones(6) / 6)[:_QUARTERS]),
    }
    return IndexData(simulated=True, prices=prices, macro=macro)


def levels_on(index: Mapping[str, float], days: list[date]) -> Floats:
    """A sample index in the quarter of each day."""
    return np.array([index[str(Period.holding(month_of(day), QUARTERLY))] for day in days])


def _by_period(values: Array) -> dict[str, float]:
    ordinals = range(_FIRST.ordinal, _FIRST.ordinal + _QUARTERS)
    return {
        str(Period(QUARTERLY, ordinal)): round(value, 1)
        for ordinal, value in zip(ordinals, values.tolist(), strict=True)
    }
