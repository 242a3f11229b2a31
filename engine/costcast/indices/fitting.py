"""Fit a panel of price indices."""

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd
from joblib import Memory

from costcast.errors import InputError
from costcast.indices.backtest import by_horizon, outcomes, overall, percentage_errors
from costcast.indices.dynamics import dynamic_flags
from costcast.indices.forecasters.rules import drift, flat_rate, no_change
from costcast.indices.history import HORIZON, History, history_of, known_mean
from costcast.indices.model import IndexModel
from costcast.indices.projection import QUARTERS, Projection, outlook_of
from costcast.indices.report import Report, Score
from costcast.indices.tidy import read_panel


def fit_indices(
    prices: pd.DataFrame,
    macro: pd.DataFrame | None = None,
    *,
    method: str = "default",
    long_run_rate: float = 0.03,
    weights: Mapping[str, float] | None = None,
    progress: Callable[[int, int], None] | None = None,
    memory: Memory | None = None,
) -> IndexModel:
    """Fit tables of series, period and value. So far every method is the flat rate."""
    if method not in ("default", "paper"):
        raise InputError(f"{method!r} is no method. Use default or paper.")
    panel = read_panel(prices, macro, weights)
    history = history_of(panel, long_run_rate)
    origins = list(range(panel.length - 1 - panel.per_year, 0, -panel.per_year))[:20][::-1]
    actual = outcomes(panel, origins)
    rules = {"flat rate": flat_rate, "drift": drift, "no change": no_change}
    said = np.full((len(rules), *actual.shape), np.nan)
    for number, origin in enumerate(origins):
        past = panel.until(origin)
        for place, rule in enumerate(rules.values()):
            said[place, number, past.forecastable] = rule(history_of(past, long_run_rate))
    errors = percentage_errors(said, actual)
    named = [("forecast", "forecast", errors[0])]
    named += [(name, "rule", error) for name, error in zip(rules, errors, strict=True)]
    last = panel.length - 1
    report = Report(
        method=method,
        latest=str(panel.period(last)),
        long_run_rate=long_run_rate,
        origins=tuple(str(panel.period(origin)) for origin in origins),
        scores=tuple(
            Score(name=n, kind=k, mape=overall(e), mape_by_horizon=by_horizon(e), weight=None)
            for n, k, e in named
        ),
        outcomes_by_horizon=tuple(np.isfinite(errors[0]).sum(axis=(0, 1))),
        coverage=None,
        coverage_by_horizon=(None,) * HORIZON,
        notes=(),
        dynamic_periods=tuple(
            str(panel.period(last - (history.length - 1 - quarter) * panel.stride))
            for quarter in np.flatnonzero(dynamic_flags(history))
        ),
        composite=None,
    )
    if progress:
        progress(1, 1)
    return IndexModel(outlook_of(panel, history, _flat(history), known_mean(errors[0], 0)), report)


def _flat(history: History) -> Projection:
    ahead = np.arange(1, QUARTERS + 1)
    spread = np.sqrt(known_mean((history.growth[:, -40:] - history.prior) ** 2, 1))
    width = 1.28 * (spread[:, None] + 0.001) * ahead**0.65
    change = np.tile(history.prior * ahead, (len(width), 1))
    return Projection(change, np.stack([width, width]), ("flat rate",) * len(width))
