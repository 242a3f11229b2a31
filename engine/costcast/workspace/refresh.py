"""Refresh: fit what has changed, and publish an edition."""

import getpass
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from typing import NamedTuple

from costcast import __version__, remedies
from costcast.editions.edition import (
    Edition,
    newest_edition,
    next_number,
    published_data,
    published_datasets,
)
from costcast.editions.manifest import Manifest
from costcast.errors import CostcastError, FailureNote, InputError, UnavailableError, about, quoted
from costcast.escalation.catalogue import TradeCatalogue
from costcast.escalation.views import check_in_force
from costcast.imports.index_import import broken_joins
from costcast.imports.offices.fetch import update_fetched
from costcast.kinds import dataset_kinds
from costcast.methods import NamedProgress
from costcast.names import suggestion
from costcast.starter.ready_trades import lost_names, with_ready_trades
from costcast.workspace.conflicts import conflict_copies, lost_settings
from costcast.workspace.datasets import Data, IndexData, Key, view_value
from costcast.workspace.fits import Fitter
from costcast.workspace.folder import SETTINGS_FILE, Workspace
from costcast.workspace.journal import Journal, dataset_keys
from costcast.workspace.migration import migrate
from costcast.workspace.settings import Settings, View


class Refreshed(NamedTuple):
    edition: Edition
    is_new: bool
    refitted: list[Key]
    notes: list[str]


def refresh(
    workspace: Workspace, progress: NamedProgress = lambda *_: None, *, download: bool = True
) -> Refreshed:
    """Publishing is the last step and a single rename, so a failure leaves the last edition."""
    settings = workspace.settings()
    if settings.id != workspace.id:
        raise InputError(
            f"The id in {workspace.folder / SETTINGS_FILE} is {settings.id}, not {workspace.id}.",
            remedies.add_workspace("Put it back, or join the new workspace"),
        )
    notes = update_fetched(workspace, progress) if download else []
    notes += conflict_copies(workspace)
    current = snapshots(workspace, notes)
    if not current:
        raise InputError("The workspace has no data to fit.", remedies.FIRST_DATA)
    _check_names(settings, dataset_keys(workspace))
    settings = with_ready_trades(settings, {key: each.data for key, each in current.items()})
    last = None
    with suppress(CostcastError):
        last = newest_edition(workspace)
    notes += lost_names(last.manifest.settings, settings) if last else []
    notes += lost_settings(last.manifest.settings, settings) if last else []
    earlier = {each.key: each for each in last.manifest.datasets} if last else {}
    manifest = Manifest(
        number=0,
        published=datetime.now(UTC),
        publisher=getpass.getuser(),
        release=__version__,
        settings=settings,
        datasets=[],
    )
    refitted = []
    for key, (data, entries) in current.items():
        fitter = Fitter(Edition.draft(workspace, manifest), key.name, earlier.get(key), progress)
        with about(f"The data set {key.name}"):
            fitted = fitter.fit(data, (each.data for each in current.values()))
        manifest.datasets.append(fitted.model_copy(update={"entries": entries}))
        notes += fitter.notes
        refitted += [key] * fitter.has_fitted
    manifest.settings = restated(Edition.draft(workspace, manifest), current, notes)
    content = manifest.settings, manifest.datasets
    if last and (last.manifest.settings, last.manifest.datasets) == content and last.is_shared():
        return Refreshed(last, False, refitted, notes)
    manifest.number = next_number(workspace)
    manifest.published = datetime.now(UTC).replace(microsecond=0)
    edition = Edition.draft(workspace, manifest)
    # The catalogue checks the baskets and views. Published editions must pass its checks for ever,
    # so a stricter one stands here.
    check_in_force(edition.catalogue.trades)
    migrate(workspace)
    edition.publish()
    return Refreshed(edition, True, refitted, notes)


def _check_names(settings: Settings, keys: list[Key]) -> None:
    """`keys` has the removed data sets too, whose settings wait in case the removal is undone."""
    for kind in dataset_kinds():
        names = [key.name for key in keys if key.kind == kind]
        for name in getattr(settings, kind, {}).keys() - names:
            raise InputError(
                f"There are settings for the {kind} data set {quoted(name)}, which is not "
                f"in the workspace.{suggestion(name, names)} Fix the name, or remove the section."
            )


class Snapshot(NamedTuple):
    data: Data
    entries: list[str]


def snapshots(workspace: Workspace, notes: list[str]) -> dict[Key, Snapshot]:
    """A data set whose journal is not whole stays as the last edition has it, with a note."""
    found, published = {}, published_datasets(workspace)
    for key in dataset_keys(workspace):
        journal = Journal.open(workspace, key)
        try:
            if data := _checked_data(journal):
                found[key] = Snapshot(data, list(journal.entries))
        except CostcastError as error:
            if key not in published:
                raise
            last = max(published[key], key=lambda dataset: len(dataset.entries))
            found[key] = Snapshot(published_data(workspace, last), last.entries)
            outcome = f"{key} stays as it is in the last edition, until it is repaired or removed."
            notes.append(FailureNote.of(outcome, error))
    return found


def _checked_data(journal: Journal) -> Data | None:
    journal.check_whole()
    data = journal.data()
    if isinstance(data, IndexData):
        for doubt in broken_joins(journal, journal.unchecked)[:1]:
            raise UnavailableError(
                f"Two changes to {journal.key} were made at once, and seem to be on different "
                f"base years. {doubt.finding}",
                remedies.undo(journal.key, "N", "To import its file again, first take it back"),
            )
    return data


def restated(draft: Edition, current: Mapping[Key, Snapshot], notes: list[str]) -> Settings:
    """The settings, with house views' index values on the present base year of their series."""
    settings = draft.manifest.settings
    links = {
        (key.name, series): factors
        for key, (data, _) in current.items()
        if isinstance(data, IndexData)
        for series, factors in data.view_links.items()
    }
    if not links:
        return settings
    without_views = settings.model_copy(update={"views": {}})
    trades = TradeCatalogue(draft.panels.values(), without_views).directory
    views = dict(settings.views)
    for name, view in settings.views.items():
        for trade in trades.matches(name)[:1] if view.values else []:
            if factors := links.get((trade.panel.name, trade.name)):
                views[name] = _on_present_base(name, view, factors, notes)
    return settings.model_copy(update={"views": views})


def _on_present_base(name: str, view: View, factors: dict[str, float], notes: list[str]) -> View:
    own = {period: factors.get(view_value(period, value)) for period, value in view.values.items()}
    values = {period: view.values[period] * link for period, link in own.items() if link}
    if not values:
        return view
    written = ", ".join(f"{quoted(period)} = {value:.6g}" for period, value in values.items())
    if len(values) < len(own):
        raise InputError(
            f"The view {quoted(name)} in the settings has values from before and after its series "
            f"changed its base year. Write them all on the new base, where the older are {written}."
        )
    notes.append(
        f"The view {quoted(name)} was written on an earlier base year. On the present one it is "
        f"{written}, and the edition uses that."
    )
    return view.model_copy(update={"values": values})
