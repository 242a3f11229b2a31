"""From a quarterly forecast at the latest period to an Outlook on the panel's own calendar."""

from dataclasses import dataclass

import numpy as np

from costcast.arrays import Floats
from costcast.calendar.periods import Period
from costcast.indices.backtest import Backtest
from costcast.indices.calibration import percentiles_of
from costcast.indices.dynamics import dynamic_chance, scenario_gap
from costcast.indices.history import QuarterlyHistory, complete_logs
from costcast.indices.inflation import inflation_ahead, inflation_widths
from costcast.indices.outlook import PATH_COUNT, Outlook
from costcast.indices.panel import Panel, bridge_holes, last_known
from costcast.indices.paper.diagnostics import Findings
from costcast.indices.paths import draw_paths
from costcast.limits import FORECAST_YEARS


@dataclass(frozen=True, eq=False)
class Projection:
    """A method's forecast of a history's series, in nominal logs, 1 to QUARTERS quarters ahead.

    change: (series, QUARTERS), the median change from the origin.
    widths: (2, series, QUARTERS), from P50 down to P10 and up to P90.
    gap: (series, QUARTERS), the dynamic scenario less the calm one; above zero.
    models: what produced each series' forecast.
    """

    change: Floats
    widths: Floats
    gap: Floats
    models: tuple[str, ...]


def outlook_of(
    panel: Panel, history: QuarterlyHistory, projection: Projection, errors: Floats
) -> Outlook:
    """`errors` is (names, quarters ahead), as in the Outlook."""
    published, rows = _published(panel), np.flatnonzero(panel.forecastable)
    logs, gaps = bridge_holes(np.log(published)), np.zeros_like(published)
    ends, columns = last_known(published), np.arange(published.shape[1])
    ahead = (columns - panel.length + 1) / panel.stride
    known = complete_logs(panel)
    logs[rows] = np.hstack([known, known[:, -1:] + _at(projection.change, ahead[panel.length :])])
    gaps[rows] = _at(projection.gap, ahead)
    growth, widths = history.growth, projection.widths
    if has_cpi := len(published) > len(panel.names):
        cpi = logs[-1, ends[-1] % panel.stride : ends[-1] + 1 : panel.stride]
        since = (columns - ends[-1]) / panel.stride
        logs[-1, since > 0] = cpi[-1] + _at(inflation_ahead(cpi, history.prior), since[since > 0])
        past = np.diff(history.macro.get("cpi", np.full(history.length, np.nan)), prepend=np.nan)
        gaps[-1] = _at(scenario_gap(history, past[None]), np.minimum(ahead, since))
        rows, growth = np.append(rows, len(panel.names)), np.vstack([growth, past])
        widths = np.concatenate([widths, inflation_widths(cpi)], axis=1)
    steps = columns[ends[rows].min(initial=panel.length - 1) + 1 :]
    quarters = (steps - ends[rows, None]) / panel.stride
    percentiles = percentiles_of(_spans(widths, quarters), quarters, history.constants)
    paths = np.zeros((len(published), len(steps), PATH_COUNT), np.int16)
    first = Period(panel.per_year, panel.first + int(steps[0]))
    paths[rows] = draw_paths(growth, history.quarter, first, percentiles)
    # The unconditional forecast already holds dynamic quarters, at their usual frequency.
    chance = dynamic_chance(history)
    median = np.exp([logs, logs - chance * gaps, logs + (1 - chance) * gaps])
    models = dict(zip(history.names, projection.models, strict=True))
    # Counted back from the calendar's end, which is a published period like its start.
    own = slice((len(steps) - 1) % panel.spacing, None, panel.spacing)
    return Outlook(
        names=panel.names,
        per_year=panel.frequency,
        first=panel.period(0).ordinal,
        has_cpi=has_cpi,
        published=published[:, :: panel.spacing],
        median=np.where(np.isnan(published), median, published)[..., :: panel.spacing],
        paths=np.ascontiguousarray(paths[:, own]),
        errors=errors,
        models=tuple(models.get(name, "no forecast") for name in panel.names),
        refused=panel.refusals(),
        is_aligned=True,
    )


def _published(panel: Panel) -> Floats:
    periods = panel.length + FORECAST_YEARS * panel.per_year
    cpi = panel.macro.get("cpi", np.empty(0))[:periods]
    rows = [*panel.prices, cpi] if np.isfinite(cpi).any() else list(panel.prices)
    return np.array([np.pad(row, (0, periods - len(row)), constant_values=np.nan) for row in rows])


def _at(by_quarter: Floats, quarters: Floats) -> Floats:
    """Rows that start at zero and hold quarters 1, 2, ..., interpolated at any `quarters`.

    Past the last quarter, the last year's slope goes on.
    """
    knots = np.pad(by_quarter, ((0, 0), (1, 0)))
    last = knots.shape[1] - 1
    quarters = np.broadcast_to(quarters.clip(0), (len(knots), quarters.shape[-1]))
    below = np.minimum(quarters.astype(int), last - 1)
    low, high = (np.take_along_axis(knots, below + step, 1) for step in (0, 1))
    beyond = (quarters - last).clip(0) * (knots[:, -1:] - knots[:, -5:-4]) / 4
    return np.asarray(low + (high - low) * (quarters - below).clip(max=1) + beyond)


def _spans(widths: Floats, quarters: Floats) -> Floats:
    """(2, rows, steps), the widths at `quarters` (rows, steps) after each row's last value."""
    # Inside the first quarter a straight line would be too narrow: it is variances that add up.
    return np.stack([np.sqrt(_at(side**2, quarters)) for side in widths])


@dataclass(frozen=True, eq=False)
class Result:
    """What either method returns. `shares` has each candidate's weight in the projection."""

    projection: Projection
    backtest: Backtest
    shares: dict[str, float]
    findings: Findings
