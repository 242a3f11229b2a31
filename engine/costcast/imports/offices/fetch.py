"""`costcast fetch`: data sets that come from a statistics office, and stay up to date.

The HTTP library and the table reader are imported where they are used, so that a Refresh with no
such data set takes no time to load them.
"""

import dataclasses
from collections.abc import Callable, Mapping
from contextlib import ExitStack, closing, suppress
from functools import cache, partial
from typing import TYPE_CHECKING

from costcast.errors import CostcastError, FailureNote, InputError, Remedy, UnavailableError, quoted
from costcast.imports.checks import DoubtError, doubt_error
from costcast.imports.index_import import IndexImport, as_stored
from costcast.imports.offices.credentials import FRED_KEY, GENESIS_TOKEN
from costcast.imports.offices.presets import PRESETS, Preset, fred_id, preset_name
from costcast.imports.pending import Decisions
from costcast.methods import NamedProgress
from costcast.names import plain
from costcast.starter import STARTER_PRESET, holds_starter
from costcast.workspace.datasets import IndexData, Source
from costcast.workspace.files import checksum
from costcast.workspace.folder import Workspace
from costcast.workspace.index_ledger import IndexValues
from costcast.workspace.journal import Journal, dataset_keys

if TYPE_CHECKING:
    from costcast.imports.offices.connection import Connection
    from costcast.imports.offices.download import Download


class StoppedDownloadError(DoubtError):
    """`name` and `source` say what to download again, once a user has accepted the warning."""

    name: str
    source: Source

    @property
    def checksum(self) -> str:
        return checksum(self.cause.encode())


def fetch(
    workspace: Workspace,
    name: str,
    preset: str,
    series: Mapping[str, str],
    progress: NamedProgress,
    decisions: Decisions,
) -> list[str]:
    """Start or update a data set, and say what changed. A failure changes nothing.

    `series` are FRED ids to add from now on, each with a label or with none.
    """
    preset, labels = preset_name(preset), {fred_id(each): text for each, text in series.items()}
    pending, replace = IndexImport.into(workspace, name, decisions), decisions.replace
    stored = pending.stored
    held = stored.source or (
        Source(preset=STARTER_PRESET) if holds_starter(pending.journal) else None
    )
    known = held if held and not replace else Source(preset=preset)
    if not replace and stored.prices and (not held or known.preset != preset):
        origin = f"the preset {known.preset}" if held else "imported files"
        raise InputError(
            f"The data set {name} holds {origin}, not {preset}.",
            Remedy(
                "Choose another --name, or start it afresh with --replace.",
                "Choose another name, or remove that data set on the Data page first.",
            ),
        )
    source = Source(preset=preset, series=sorted({*known.series, *labels}))
    if not (source.series or PRESETS[preset].fred or PRESETS[preset].building):
        raise InputError(
            f"The preset {preset} has no series of its own.",
            Remedy("Name some with --series.", 'Name some in the field "FRED series".'),
        )
    with ExitStack() as stack:
        got = _download(partial(_connect, stack), name, source, PRESETS[preset], progress)
    for unknown in sorted(labels.keys() & got.withdrawn):
        raise UnavailableError(f"FRED has no series {unknown}. Check the id on its site.")
    return _store(workspace, name, source, got, labels, decisions)


def update_fetched(workspace: Workspace, progress: NamedProgress) -> list[str]:
    """Download each fetched data set again. The lines say what changed, or why nothing could.

    Series that a later release adds to a preset wait for `fetch`, since their names could clash
    with those that a team's formulas already use.
    """
    lines = []
    with ExitStack() as stack:
        connect = cache(partial(_connect, stack))
        for name, source, stored in _fetched(workspace):
            try:
                preset = PRESETS[preset_name(source.preset)].only({*stored.prices, *source.series})
                got = _download(connect, name, source, preset, progress)
                lines += _store(workspace, name, source, got, {}, Decisions())
            except CostcastError as error:
                outcome = f"{name} was not updated, and its stored data stays in use."
                lines.append(FailureNote.of(outcome, error))
    return lines


def _fetched(workspace: Workspace) -> list[tuple[str, Source, IndexData]]:
    found = []
    for key in dataset_keys(workspace):
        # The Refresh itself reports a journal that is not whole.
        with suppress(CostcastError):
            journal = Journal.open(workspace, key) if key.kind == "indices" else None
            data = journal.data() if journal and not journal.missing else None
            if isinstance(data, IndexData) and data.source:
                found.append((key.name, data.source, data))
    return found


def _connect(stack: ExitStack) -> "Connection":
    from costcast.imports.offices.connection import Connection

    return stack.enter_context(closing(Connection()))


def _download(
    connect: Callable[[], "Connection"],
    name: str,
    source: Source,
    preset: Preset,
    progress: NamedProgress,
) -> "Download":
    from costcast.imports.offices.download import download

    token = GENESIS_TOKEN.load() if preset.building else ""
    if token is None:
        raise UnavailableError(
            "GENESIS needs a token of your own. Register for a free one at genesis.destatis.de.",
            GENESIS_TOKEN.remedy,
        )
    added = [fred_id(each) for each in source.series]
    report = partial(progress, f"{name} download")
    return download(connect(), preset, added, report, fred_key=FRED_KEY.load(), token=token)


def _store(
    workspace: Workspace,
    name: str,
    source: Source,
    got: "Download",
    labels: Mapping[str, str],
    decisions: Decisions,
) -> list[str]:
    # Read again, since a colleague may have imported into it during the download.
    pending = IndexImport.into(workspace, name, decisions)
    stored = IndexData() if decisions.replace else pending.stored
    # A name that has worked in a formula goes on working when the office rewords it.
    names = {
        series: _distinct(
            labels.get(series, ""),
            stored.labels.get(series, ""),
            *stored.aliases.get(series, []),
            *got.names.get(series, []),
        )
        for series in got.prices
    }
    values = IndexValues(
        prices=as_stored(got.prices),
        macro=as_stored(got.macro),
        labels={series: each[0] for series, each in names.items() if each},
        aliases={series: each[1:] for series, each in names.items()},
        covers=got.covers,
        source=source,
    )
    if decisions.replace:
        pending.start_again(stored, [values])
    pending.add(f"the download of {source.preset}", values)
    pending.finish()
    if pending.doubts and not decisions.accept:
        stop = _stopped(name, source, pending)
        if stop.checksum != decisions.accepted_warning:
            raise stop
        pending.decisions = dataclasses.replace(decisions, accept=True)
    pending.save("fetch")
    return _account(name, pending, got)


def _stopped(name: str, source: Source, pending: IndexImport) -> StoppedDownloadError:
    confirm = Remedy(
        f"run `costcast fetch {source.preset} --name {name} --accept`, with any --series again",
        'press "Accept these values" on the home page',
    )
    doubted = doubt_error(
        pending.doubts, "Some downloaded values look wrong.", confirm, advice=False
    )
    stop = StoppedDownloadError(doubted.cause, doubted.remedy)
    stop.name, stop.source = name, source
    return stop


def _distinct(*names: str) -> list[str]:
    spellings: dict[str, str] = {}
    for name in filter(None, names):
        spellings.setdefault(plain(name), name)
    return list(spellings.values())


def _account(name: str, pending: IndexImport, got: "Download") -> list[str]:
    prices = pending.ledger.prices
    held = f"{len(prices)} series to {max(max(values) for values in prices.values())}"
    changes = pending.changes if pending.added or pending.revisions else "nothing new"
    gone = [
        f"FRED sent no series {' '.join([each, *map(quoted, got.names.get(each, []))])}, and may "
        "have withdrawn it. Any stored values stay, and the other series are up to date."
        for each in got.withdrawn
    ]
    return [f"{name}: {line}" for line in (f"{held}, {changes}.", *pending.remarks(), *gone)]
