"""From a quarterly forecast at the latest period to an Outlook on the panel's own calendar."""

from dataclasses import dataclass

import numpy as np

from costcast.indices.dynamics import scenario_shifts, surge
from costcast.indices.history import History, complete_logs
from costcast.indices.inflation import inflation_ahead, inflation_widths
from costcast.indices.outlook import PATH_COUNT, SCENARIOS, Outlook
from costcast.indices.panel import Floats, Panel, bridge_holes, last_known
from costcast.indices.paths import draw_paths
from costcast.limits import FORECAST_YEARS

QUARTERS = 4 * FORECAST_YEARS


@dataclass(frozen=True, eq=False)
class Projection:
    """A method's forecast of a history's series, in nominal logs, 1 to QUARTERS quarters ahead.

    change: (series, QUARTERS), the median change from the origin.
    widths: (2, series, QUARTERS), from P50 down to P10 and up to P90.
    models: what produced each series' forecast.
    """

    change: Floats
    widths: Floats
    models: tuple[str, ...]


def outlook_of(panel: Panel, history: History, projection: Projection, errors: Floats) -> Outlook:
    """`errors` is (names, quarters ahead), as in the Outlook."""
    published = _published(panel)
    has_cpi = len(published) > len(panel.names)
    rows = np.flatnonzero(np.append(panel.forecastable, [True] * has_cpi))
    ends, columns = last_known(published)[rows], np.arange(published.shape[1])
    logs, growth, widths = bridge_holes(np.log(published)), history.growth, projection.widths
    quarters = (columns - panel.length + 1) / panel.stride
    known = complete_logs(panel)
    future = known[:, -1:] + _at(projection.change, quarters[panel.length :])
    logs[rows[: len(known)]] = np.hstack([known, future])
    if has_cpi:
        cpi = logs[-1, ends[-1] % panel.stride : ends[-1] + 1 : panel.stride]
        ahead = (columns[ends[-1] + 1 :] - ends[-1]) / panel.stride
        logs[-1, ends[-1] + 1 :] = cpi[-1] + _at(inflation_ahead(cpi, history.prior), ahead)[0]
        widths = np.concatenate([widths, inflation_widths(cpi)], axis=1)
        past = history.macro.get("cpi", np.full(history.length, np.nan))
        growth = np.vstack([growth, np.diff(past, prepend=np.nan)])
    median = np.repeat(logs[None], len(SCENARIOS), axis=0)
    median[:, rows] += scenario_shifts(history, surge(history, growth), quarters)
    steps = columns[ends.min(initial=panel.length - 1) + 1 :]
    paths = np.zeros((len(published), len(steps), PATH_COUNT), np.int16)
    if len(rows):
        spans = _spans(widths, (steps - ends[:, None]) / panel.stride)
        paths[rows] = draw_paths(growth, spans, panel.per_year)
    models = iter(projection.models)
    return Outlook(
        names=panel.names,
        per_year=panel.per_year,
        first=panel.first,
        has_cpi=has_cpi,
        published=published,
        median=np.where(np.isnan(published), np.exp(median), published),
        paths=paths,
        errors=errors,
        models=tuple(next(models) if made else "no forecast" for made in panel.forecastable),
        refused=panel.refusals(),
    )


def _published(panel: Panel) -> Floats:
    periods = panel.length + FORECAST_YEARS * panel.per_year
    rows = [*panel.prices, *([panel.macro["cpi"][:periods]] if "cpi" in panel.macro else [])]
    padded = [np.pad(row, (0, periods - len(row)), constant_values=np.nan) for row in rows]
    return np.array([row for row in padded if np.isfinite(row).any()])


def _at(by_quarter: Floats, quarters: Floats) -> Floats:
    """Rows that start at zero and hold quarters 1, 2, ..., read at any quarters, on straight lines.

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
    # Inside the first quarter a straight line would be too narrow: surprises add up as variances.
    return np.stack([np.sqrt(_at(side**2, quarters)) for side in widths])
