"""A house view: a team's own P50 for a trade, inside the model's range and scenarios."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from costcast.arrays import Floats
from costcast.calendar.dates import read_date
from costcast.errors import InputError
from costcast.escalation.trades import Trade
from costcast.workspace.settings import View

# An outside forecast that starts further than this from the model's is on another base year.
_WIDEST_GAP = 0.15
_STEEPEST = np.log(2)


def with_view(trade: Trade, view: View) -> Trade:
    """The trade on the view's path. Where the view is silent, it grows as the model says."""
    last = trade.span[1]
    logs = np.log(trade.median[:, last:])
    growth = np.diff(logs[0])
    if view.values:
        stated = _growth_through_values(trade, view)
        growth[: len(stated)] = stated
    else:
        per_year = trade.panel.outlook.per_year
        for step in range(len(growth)):
            year = trade.panel.period(last + 1 + step).ordinal // per_year
            if (rate := view.rates.get(year, view.rate)) is not None:
                growth[step] = np.log1p(rate) / per_year
    scenario_gaps = np.nan_to_num(logs - logs[0])[:, 1:]
    median = trade.median.copy()
    median[:, last + 1 :] = trade.published[last] * np.exp(np.cumsum(growth) + scenario_gaps)
    return replace(trade, median=median, view=view)


def check_in_force(trades: list[Trade]) -> None:
    """Refuse a view whose years have all passed, or lie beyond the forecast, in all its trades."""
    years: dict[int, set[int]] = {}
    for trade in trades:
        periods = map(trade.panel.period, range(trade.span[1] + 1, trade.panel.columns))
        years.setdefault(id(trade.view), set()).update(p.ordinal // p.per_year for p in periods)
    for trade in trades:
        view, ahead = trade.view, years[id(trade.view)]
        if view and view.rates and view.rate is None and ahead.isdisjoint(view.rates):
            raise InputError(
                f"The view of {trade.full_name} in the settings has no rate from {min(ahead)} to "
                f"{max(ahead)}, the years still to be forecast. Update it or remove it."
            )


def _growth_through_values(trade: Trade, view: View) -> Floats:
    """Log growth for each step up to the view's last value. Published values outrank the view's."""
    panel, last = trade.panel, trade.span[1]
    dated = {read_date(period): value for period, value in view.values.items()}
    for when in dated:
        panel.check_date(when)
        if panel.is_yearly and not when.is_year:
            raise InputError(f"It has a value for {when}, and the index is yearly. Give years.")
    stated = {panel.column(when): value for when, value in dated.items()}
    if len(stated) < len(view.values):
        raise InputError("Two of its values fall in one period of the index. Keep one.")
    columns = sorted(column for column in stated if last < column < panel.columns)
    if not columns:
        raise InputError(
            f"It has no value from {panel.period(last + 1)} to {panel.period(panel.columns - 1)}, "
            "the periods still to be forecast. Update it or remove it."
        )
    first = columns[0]
    expected = np.nan_to_num(trade.median[0, first], nan=trade.published[last])
    years = (first - last) / panel.outlook.per_year
    if abs(np.log(stated[first] / expected)) > _WIDEST_GAP * (1 + years):
        raise InputError(
            f"Its {stated[first]:g} for {panel.period(first)} is far from the index's "
            f"{trade.published[last]:g} in {panel.period(last)}, as if on another base year. "
            "Give the values on this index's base, or give rates."
        )
    for before, column in pairwise(columns):
        years = (column - before) / panel.outlook.per_year
        if abs(np.log(stated[column] / stated[before])) > _STEEPEST * max(years, 1):
            raise InputError(
                f"It goes from {stated[before]:g} in {panel.period(before)} to {stated[column]:g} "
                f"in {panel.period(column)}. Check for a typing error: a view may at most double "
                "or halve in a year."
            )
    logs = np.log([trade.published[last], *(stated[column] for column in columns)])
    return np.diff(np.interp(np.arange(last, columns[-1] + 1), [last, *columns], logs))
