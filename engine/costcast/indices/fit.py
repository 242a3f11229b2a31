"""Fits a panel of price indices, and scores its back-test for the report."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from joblib import Memory

from costcast.arrays import Floats
from costcast.errors import InputError
from costcast.indices.averages import known_mean
from costcast.indices.backtest import Backtest
from costcast.indices.default import WIDEST_STUDY, fit_default
from costcast.indices.dynamics import dynamic_flags
from costcast.indices.forecasters import CANDIDATES, FLAT_RATE
from costcast.indices.history import HORIZON, QUARTERS, QuarterlyHistory, history_of
from costcast.indices.inputs import read_panel
from costcast.indices.model import IndexModel
from costcast.indices.outlook import PATH_UNIT, RANKS, Outlook
from costcast.indices.panel import MACRO, STALEST_YEARS, Panel
from costcast.indices.paper.diagnostics import Findings
from costcast.indices.paper.method import fit_paper
from costcast.indices.paper.study import CLASSES, SMALL_VARX, VECM
from costcast.indices.paper.systems import economy
from costcast.indices.parallel import Runner, one_thread
from costcast.indices.projection import Projection, Result, outlook_of
from costcast.indices.report import ByHorizon, Composite, IndexReport, IndexScore
from costcast.methods import LONG_RUN_RATE, ForecasterKind, Method, Progress, check_method

_METHODS = {"default": fit_default, "paper": fit_paper}
_LEAST_RATE, _MOST_RATE = -0.2, 1.0
_KINDS: dict[str, ForecasterKind] = dict.fromkeys(CLASSES, "model")
_KINDS |= {candidate.name: candidate.kind for candidate in CANDIDATES}


def fit_indices(
    prices: pd.DataFrame,
    macro: pd.DataFrame | None = None,
    *,
    method: Method = "default",
    long_run_rate: float = LONG_RUN_RATE,
    weights: Mapping[str, float] | None = None,
    progress: Progress | None = None,
    memory: Memory | None = None,
) -> IndexModel:
    """Back-test and forecast a panel of nominal price indices: monthly, quarterly or yearly.

    prices, macro: tables of series, period and value. The macro series are cpi, gdp (real) and
        rate (three months, in percent); any may be missing, and each has its own frequency.
    method: `default`, or `paper` for the published VARX-L study, which needs months or quarters.
    long_run_rate: the prior for yearly escalation, as a fraction; also the flat-rate rule.
    weights: each series' share of the aggregate. Equal by default; a series not named has none.
    progress: called with the jobs done and their total.
    memory: keeps each origin's results, keyed on the data up to it. It never changes a result.

    The fits run as joblib jobs, so `joblib.parallel_config` sets the number of workers.
    """
    check_method(method)
    if not (isinstance(long_run_rate, int | float) and _LEAST_RATE <= long_run_rate < _MOST_RATE):
        raise InputError(
            f"The long-run rate is {long_run_rate!r}. Give a fraction a year, such as 0.03 for 3%,"
            f" from {_LEAST_RATE} to below {_MOST_RATE}."
        )
    panel = read_panel(prices, macro, weights)
    if method == "paper" and panel.is_yearly:
        raise InputError(
            'The method "paper" models quarterly lags and seasons, and these indices are yearly.'
            " Use the default method."
        )
    with one_thread():
        history = history_of(panel, long_run_rate)
        if history.names:
            result = _METHODS[method](panel, long_run_rate, Runner(memory, progress))
        else:
            result = _no_forecast(panel)
        errors = known_mean(result.backtest.percentage_errors(result.backtest.forecast), 0)
        outlook = outlook_of(panel, history, result.projection, errors)
        report = _report(method, long_run_rate, panel, history, result, outlook)
    return IndexModel(outlook, report)


def _no_forecast(panel: Panel) -> Result:
    none, unknown = np.empty((0, QUARTERS)), np.full((1, len(panel.names), HORIZON), np.nan)
    backtest = Backtest([panel.length - 1], unknown, {}, unknown, np.stack([unknown] * 2))
    return Result(Projection(none, np.stack([none] * 2), none, ()), backtest, {}, Findings())


def _report(
    method: Method,
    rate: float,
    panel: Panel,
    history: QuarterlyHistory,
    result: Result,
    outlook: Outlook,
) -> IndexReport:
    backtest = result.backtest
    scores = [_score("forecast", "forecast", backtest.forecast, backtest, None)] + [
        _score(name, _KINDS[name], forecasts, backtest, result.shares.get(name))
        for name, forecasts in backtest.candidates.items()
        if np.isfinite(forecasts).any()
    ]
    dynamic = history.length - 1 - np.flatnonzero(dynamic_flags(history) * history.is_published)
    return IndexReport(
        method=method,
        latest=panel.quarters_back(0),
        long_run_rate=rate,
        origins=tuple(str(panel.period(origin)) for origin in backtest.origins[:-1]),
        scores=tuple(scores),
        outcomes_by_horizon=tuple(np.isfinite(backtest.inside).sum(axis=(0, 1)).tolist()),
        coverage=_overall(backtest.inside),
        coverage_by_horizon=_by_horizon(backtest.inside),
        notes=(*_macro_notes(panel, history), *_notes(method, history, result, outlook)),
        dynamic_periods=tuple(panel.quarters_back(quarters) for quarters in dynamic.tolist()),
        composite=_composite(panel, outlook),
        series_errors=_series_errors(outlook.names, backtest),
        **result.findings._asdict(),
    )


def _series_errors(names: tuple[str, ...], backtest: Backtest) -> dict[str, tuple[float, float]]:
    rule = backtest.candidates.get(FLAT_RATE)
    if rule is None:
        return {}
    own, other = map(backtest.percentage_errors, (backtest.forecast, rule))
    pairs = (
        (name, _overall(own[:, row]), _overall(other[:, row])) for row, name in enumerate(names)
    )
    return {name: (a, b) for name, a, b in pairs if a is not None and b is not None}


def _score(
    name: str,
    kind: ForecasterKind,
    forecasts: Floats,
    backtest: Backtest,
    weight: float | None,
) -> IndexScore:
    errors = backtest.percentage_errors(forecasts)
    return IndexScore(
        name=name,
        kind=kind,
        mape=_overall(errors),
        mape_by_horizon=_by_horizon(errors),
        outcomes=int(np.isfinite(errors).sum()),
        weight=weight,
    )


def _by_horizon(values: Floats) -> ByHorizon:
    return tuple(_overall(values[..., step]) for step in range(HORIZON))


def _overall(values: Floats) -> float | None:
    return float(known_mean(values)) if np.isfinite(values).any() else None


def _macro_notes(panel: Panel, history: QuarterlyHistory) -> list[str]:
    notes = [
        f"The models leave out {name}: it needs two values, one of them in the last"
        f" {STALEST_YEARS} years of the panel."
        for name in MACRO
        if name in panel.macro and name not in history.macro
    ]
    if "cpi" not in history.macro:
        notes.append("Without a CPI, the models work on nominal prices.")
    if not history.is_yearly and not economy(history):
        notes.append(
            f"The paper's {SMALL_VARX} and {VECM} are left out: they need macro data (gdp or rate)."
        )
    return notes


def _notes(
    method: Method, history: QuarterlyHistory, result: Result, outlook: Outlook
) -> list[str]:
    notes = list(outlook.refused.values())
    if not history.names:
        return notes
    if not history.is_yearly:
        notes += _model_notes(method, history, result)
    if not np.isfinite(result.backtest.inside[..., -1]).any():
        notes.append(
            f"The back-test has no outcome {HORIZON // 4} years ahead, so the ranges there are"
            " untested on this panel."
        )
    return notes


def _model_notes(method: Method, history: QuarterlyHistory, result: Result) -> list[str]:
    lacking_macro = () if economy(history) else (SMALL_VARX, VECM)
    notes = [
        f"The {name} is left out: no series has a history that it can be fitted to."
        for name, forecasts in result.backtest.candidates.items()
        if np.isnan(forecasts[-1]).all() and name not in lacking_macro
    ]
    studied = {each.series for each in result.findings.diagnostics}
    if method == "default" and len(history.names) > WIDEST_STUDY:
        notes.append(f"With over {WIDEST_STUDY} series, only the paper method runs its study.")
    elif left_out := [name for name in history.names if name not in studied]:
        which = ", ".join(left_out) if studied else "every series"
        notes.append(f"The paper's study leaves out, as too short or constant: {which}.")
    if method == "default" and studied:
        notes.append("The models of the paper's study take no part in this forecast.")
    return notes


def _composite(panel: Panel, outlook: Outlook) -> Composite | None:
    weights = panel.weights * panel.forecastable
    if not weights.any():
        return None
    rows, latest = np.flatnonzero(weights), (panel.length - 1) // panel.spacing
    columns = np.arange(1, HORIZON * outlook.per_year // 4 + 1) + latest
    steps = columns - outlook.median.shape[2]
    shares = 100 * weights[rows] / weights.sum() / outlook.median[0, rows, latest]
    parts = outlook.median[:, rows][..., columns] * shares[:, None]
    spread = np.exp(PATH_UNIT * outlook.paths[np.ix_(rows, steps)])
    totals = np.einsum("crs,rsp->csp", parts, spread)
    usual, calm, dynamic = np.sort(totals)[..., RANKS].swapaxes(1, 2).tolist()
    return Composite(
        periods=tuple(str(panel.period(column * panel.spacing)) for column in columns.tolist()),
        p10=usual[0],
        p50=usual[1],
        p90=usual[2],
        calm=calm[1],
        dynamic=dynamic[1],
    )
