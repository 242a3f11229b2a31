"""Attributes a change between two editions to its causes, by applying them one at a time.

Each step is an edition in memory. Index values stay on the old base until the step for new base
years, so that a rebasing and its rounding are never mistaken for a revision.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from costcast.arrays import Floats
from costcast.editions.diff import (
    SeriesChange,
    on_calendar,
    series_changes,
    shared_panels,
)
from costcast.editions.edition import Edition
from costcast.escalation.trades import FittedPanel, Trade
from costcast.workspace.settings import Settings

_Changes = list[SeriesChange]


@dataclass(frozen=True, eq=False)
class _StepEdition(Edition):
    """Its manifest gives the baskets, the views and the project models."""

    indices: dict[str, FittedPanel]

    @cached_property
    def panels(self) -> dict[str, FittedPanel]:
        return self.indices


def steps_between(old: Edition, new: Edition) -> Iterator[tuple[str, Edition]]:
    """Each cause, with the edition that applies it and all earlier ones. The last is `new`."""
    changes = {pair: series_changes(*pair) for pair in shared_panels(old, new)}
    now = new.manifest.settings

    def step(make: Callable[[FittedPanel, FittedPanel, _Changes], FittedPanel]) -> _StepEdition:
        made = {pair[0].name: make(*pair, own) for pair, own in changes.items()}
        return _StepEdition(old.workspace, "between", old.manifest, old.panels | made)

    steps: dict[str, Edition] = {
        "Revised index values": step(_revised),
        "New index data": step(_extended),
        "Moved forecasts": step(_reforecast),
    }
    was = _on_new_bases(old, [each for own in changes.values() for each in own])
    manifest = old.manifest.model_copy(update={"settings": was})
    rebased = _StepEdition(old.workspace, "between", manifest, new.panels)
    if any(each.link != 1 for own in changes.values() for each in own):
        steps["New base years"] = rebased
    if len(changes) < max(len(old.panels), len(new.panels)):
        steps["Other index data sets"] = rebased
    if (old.manifest.settings.baskets, old.manifest.settings.views) != (now.baskets, now.views):
        settings = was.model_copy(update={"baskets": now.baskets, "views": now.views})
        manifest = old.manifest.model_copy(update={"settings": settings})
        steps["House views and baskets"] = replace(rebased, manifest=manifest)
    models = [[d for d in e.manifest.datasets if d.kind != "indices"] for e in (old, new)]
    if models[0] != models[1]:
        # A model that was not fitted again still follows its index's new values and forecast.
        is_refitted = [d.fits for d in models[0]] != [d.fits for d in models[1]]
        steps["Refitted project models" if is_refitted else "Project models' indices"] = new
    yield from (steps | {next(reversed(steps)): new}).items()


def _on_new_bases(old: Edition, changes: _Changes) -> Settings:
    """The old settings, with each view's index values carried to its series' new base."""
    settings = old.manifest.settings
    views = dict(settings.views)
    links = {each.old.full_name: each.latest_link for each in changes}
    for name, view in views.items():
        if view.values and (link := links.get(old.catalogue.find(name).full_name, 1)) != 1:
            values = {period: value * link for period, value in view.values.items()}
            views[name] = view.model_copy(update={"values": values})
    return settings.model_copy(update={"views": views})


def _revised(old: FittedPanel, new: FittedPanel, changes: _Changes) -> FittedPanel:
    """The old edition's periods at their revised values, and its growth from the last of them."""
    published, median = old.outlook.published.copy(), old.outlook.median.copy()
    for change in changes:
        if change.revised:
            row = change.old.row
            published[row] = _corrected(change)
            median[:, row] = _carried(published[row], change.old.median)
    return replace(old, outlook=replace(old.outlook, published=published, median=median))


def _extended(old: FittedPanel, new: FittedPanel, changes: _Changes) -> FittedPanel:
    """All that is now published, then the old growth for each period, in the old ranges."""
    panel = _reforecast(old, new, changes)
    outlook = replace(panel.outlook, paths=panel.outlook.paths.copy())
    for was, now, *_ in changes:
        guide = _continued(on_calendar(was.median, old, new))
        if not (was.refusal or now.refusal) and np.isfinite(guide[:, now.span[1] :]).all():
            outlook.median[:, now.row] = _carried(outlook.published[now.row], guide)
            own = old.outlook.paths[was.row, -_steps(was) :]
            ahead = np.arange(_steps(now)).clip(max=len(own) - 1)
            outlook.paths[now.row, -len(ahead) :] = own[ahead]
    return replace(panel, outlook=outlook)


def _reforecast(old: FittedPanel, new: FittedPanel, changes: _Changes) -> FittedPanel:
    """The new edition on the old base."""
    published, median = new.outlook.published.copy(), new.outlook.median.copy()
    for change in changes:
        if change.link != 1:
            row, known = change.new.row, on_calendar(_corrected(change), old, new)
            is_kept = np.isfinite(known) & np.isfinite(published[row])
            published[row] = np.where(is_kept, known, published[row] / change.link)
            median[:, row] = _carried(published[row], change.new.median)
    return replace(new, outlook=replace(new.outlook, published=published, median=median))


def _corrected(change: SeriesChange) -> Floats:
    published = change.old.published.copy()
    for period, (_, value) in change.revised.items():
        published[period.ordinal - change.old.panel.outlook.first] = value / change.link
    return published


def _carried(published: Floats, guide: Floats) -> Floats:
    """Medians, as (scenarios, periods): the published values, and then the guide's growth."""
    known = np.flatnonzero(np.isfinite(published))
    columns, last = np.arange(len(published)), known[-1]
    filled = np.exp(np.interp(columns, known, np.log(published[known]), left=np.nan))
    forecast = guide * published[last] / guide[:, last, None]
    return np.where(columns > last, forecast, np.where(np.isnan(published), filled, published))


def _continued(median: Floats) -> Floats:
    """A forecast, kept at its last growth to the end of a later calendar."""
    known = np.flatnonzero(np.isfinite(median[0]))
    if len(known) > 1:
        last = known[-1]
        growth = median[:, last, None] / median[:, last - 1, None]
        median[:, last:] = median[:, last, None] * growth ** np.arange(median.shape[1] - last)
    return median


def _steps(trade: Trade) -> int:
    """How many periods its paths run for."""
    return min(trade.panel.columns - trade.span[1] - 1, int(trade.panel.outlook.paths.shape[1]))
