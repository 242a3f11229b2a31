"""Files of past projects, checked against a history before they join its journal."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path

import numpy as np

from costcast import remedies
from costcast.arrays import Array
from costcast.errors import InputError, about, quoted
from costcast.imports.checks.histories import HistoryCheck, described
from costcast.imports.checks.truncation import cut_off
from costcast.imports.histories.headings import item_name, spoken
from costcast.imports.histories.history_file import LEAK, HistoryFile, SavedRoles
from costcast.imports.histories.projects import Projects, sum_of
from costcast.imports.histories.reader import reader_of
from costcast.imports.histories.roles import CHOSEN, Choices
from costcast.imports.identity import identify
from costcast.imports.pending import SHOWN_REVISIONS, Decisions, Pending, some_revisions
from costcast.kinds import KINDS
from costcast.limits import check_projects
from costcast.phrases import counted, left_out, some_of
from costcast.projects.leaks import gives_away
from costcast.tables.cell_text import words
from costcast.tables.columnar import Columnar
from costcast.workspace.datasets import HistoryData, Key, extent
from costcast.workspace.folder import Workspace
from costcast.workspace.history_ledger import SIZE, Field, HistoryLedger, new_ledger
from costcast.workspace.journal import Journal

_NAMED = 20
_SHORT_FILE, _TESTED_PROJECTS = 100, 400


@dataclass
class FileAccount(HistoryFile):
    """What a file was understood to hold, and what it changes.

    `revised` has the ids of projects. `effects` are sentences that hold once the file is saved.
    """

    summary: str = ""
    added: int = 0
    revised: list[str] = field(default_factory=list)
    effects: list[str] = field(default_factory=list)

    def remarks(self, *, is_stopped: bool = False) -> list[str]:
        """The notes, the effects unless the import is stopped, and every row that is left out."""
        return self.notes + ([] if is_stopped else self.effects) + left_out(self.left_out)


@dataclass
class HistoryImport(Pending):
    """`data` is the history as it would be, or None if a file cannot be read."""

    accounts: list[FileAccount] = field(default_factory=list)
    data: HistoryData | None = None

    @property
    def outcome(self) -> str:
        return extent(self.data) if self.data else extent()


def preview_histories(
    workspace: Workspace,
    kinds: Sequence[str],
    name: str,
    paths: Sequence[Path],
    choices: Choices,
    decisions: Decisions,
) -> list[HistoryImport]:
    """The same files for the data sets of this name of several kinds. Each file is read once.

    The roles in `choices` are for the first kind. Another passes over a column whose role it lacks.
    """
    kinds, bid_kinds = list(dict.fromkeys(kinds)), [k for k, each in KINDS.items() if each.is_bid]
    for kind in (kind for kind in kinds if len(kinds) > 1 and kind not in bid_kinds):
        raise InputError(f"A bid tab cannot feed {quoted(kind)}. Use {' or '.join(bid_kinds)}.")
    tables: dict[Path, Columnar] | None = {} if len(kinds) > 1 else None
    found = [preview_history(workspace, kinds[0], name, paths, choices, decisions, tables)]
    for kind in kinds[1:] if not found[0].problem else ():
        roles = {
            k: role if role in KINDS[kind].roles else "ignore" for k, role in choices.roles.items()
        }
        own = replace(choices, roles=roles)
        found.append(
            pending := preview_history(workspace, kind, name, paths, own, decisions, tables)
        )
        if problem := pending.problem:
            pending.problem = InputError(f"For {KINDS[kind].noun}: {problem.cause}", problem.remedy)
    return found


def preview_history(
    workspace: Workspace,
    kind: str,
    name: str,
    paths: Sequence[Path],
    choices: Choices,
    decisions: Decisions,
    tables: dict[Path, Columnar] | None = None,
) -> HistoryImport:
    """Read files against the stored history, and write nothing. `tables` keeps what is read."""
    pending = HistoryImport(Journal.for_import(workspace, Key(kind, name)), decisions)
    ledger = pending.journal.replay(new_ledger(kind))
    stored, saved = ledger.data(), SavedRoles.model_validate(ledger.mapping)
    ledger = new_ledger(kind) if decisions.replace else ledger
    try:
        if choices.letting and len(paths) > 1:
            raise InputError(
                "One letting date was given for several files. Import them one at a time, or put "
                "each date in its file's name, as in tab_2024-12-06.xlsx."
            )
        for path in paths:
            file = FileAccount(path, tables, {*ledger.names("amount"), *ledger.rare})
            pending.accounts.append(file)
            known = _known_ids(ledger, decisions.id_prefix)
            with about(str(path)):
                found = file.read(
                    KINDS[kind], choices, saved, is_alone=len(paths) == 1, known_ids=known
                )
                _add(pending, file, found, ledger, saved)
        _check_named(pending.accounts, choices)
    except InputError as problem:
        pending.problem = problem
        return pending
    pending.data = ledger.data()
    pending.is_news = pending.data != stored or bool(pending.journal.missing)
    pending.accounts[-1].effects += _holdings(pending.data, stored) + pending.warnings()
    return pending


def _known_ids(ledger: HistoryLedger, prefix: str) -> set[str]:
    return {each.removeprefix(prefix) for each in ledger.rows if each.startswith(prefix)}


def _add(
    pending: HistoryImport,
    file: FileAccount,
    found: Projects,
    ledger: HistoryLedger,
    saved: SavedRoles,
) -> None:
    kind = KINDS[ledger.kind]
    if ledger.rows and len(found.rows) < _SHORT_FILE:
        file.drop_attributes(found, saved, _leak_test(found, ledger))
    is_sparse = file.is_tab and bool(kind.item_noun) and not saved.items
    values, repeats = identify(found, ledger, pending.decisions.id_prefix, is_sparse=is_sparse)
    if repeats:
        file.left_out["the same as an earlier row"] = repeats
    if dropped := _withdrawn(file, ledger):
        file.effects.append(f"No longer in the history: {', '.join(name for _, name in dropped)}.")
    values = values.model_copy(update={"dropped": dropped, "mapping": saved.model_dump()})
    names = ledger.names("amount"), ledger.names("attribute")
    before = len(ledger.rows), len(ledger.changes), *names
    update = reader_of(kind).check(ledger, values, ledger.apply(values, date.today()), *before)
    check_projects(len(ledger.rows), "The history would hold")
    pending.files.append(file.path.name)
    pending.values.append(values)
    doubts = [*cut_off(file.path), *found.doubts, *update.doubts()]
    if file.is_tab or file.lists_bids:
        doubts += update.lost_low_bids(is_tab=file.is_tab)
    pending.doubts += [doubt.within(file.path.name) for doubt in doubts]
    _summarise(file, found, update, pending.journal.key.name)


def _leak_test(found: Projects, ledger: HistoryLedger) -> Callable[[str, Array], bool]:
    """A short file cannot show a leak by itself, so it is tested with stored projects too."""

    def stored(field: Field, dtype: type = float) -> Array:
        return np.array(ledger.columns[field][-_TESTED_PROJECTS:], dtype)

    # A file may repeat stored projects, which must not count twice.
    is_new = found.usable & ~np.isin(found.sizes, stored(SIZE))
    sizes = np.append(stored(SIZE), found.sizes[is_new])
    amounts = {name: stored(("amount", name)) for name in ledger.names("amount")}
    if not (amounts and found.amounts):
        return lambda heading, column: False
    paid = np.append(sum_of(amounts), sum_of(found.amounts)[is_new])
    fields = {spoken(name): ("attribute", name) for name in ledger.names("attribute")}

    def is_leak(heading: str, column: Array) -> bool:
        if (field := fields.get(spoken(heading))) is None:
            return False
        is_text = column.dtype == object or str in set(map(type, stored(field, object)))
        joined = np.append(stored(field, object if is_text else float), column[is_new])
        return gives_away(joined, paid, sizes)

    return is_leak


def _summarise(file: FileAccount, found: Projects, update: HistoryCheck, name: str) -> None:
    changes, labels = update.revised, update.labels
    file.added = len(labels) - update.stored
    file.revised = list(dict.fromkeys(labels[each.row] for each in changes))
    others = len(update.rows) - file.added - len(file.revised)
    file.summary = (
        f"{extent(update.given)}{_span(found)}: {file.added:,} added, "
        f"{len(file.revised):,} revised, {others:,} already stored"
    )
    lines = [described(update.ledger, each, labels[each.row]) for each in changes[:SHOWN_REVISIONS]]
    file.effects += some_revisions(lines, len(changes), name)
    file.notes += [f"Check {finding}" for finding in update.unusual()[:_NAMED]]


def _check_named(files: list[FileAccount], choices: Choices) -> None:
    headings = {words(column.heading) for file in files for column in file.columns}
    for heading, role in choices.roles.items() if len(files) > 1 else ():
        if words(heading) not in headings:
            raise InputError(
                f"No file has a column '{heading}'.",
                remedies.using("Choose another for {}.", remedies.role(role)),
            )


def _withdrawn(file: FileAccount, ledger: HistoryLedger) -> list[Field]:
    """A column that the user or the data has turned against leaves the stored projects too."""
    changed = [column for column in file.columns if column.why in (CHOSEN, LEAK)]
    kept = ("attribute", "category", "contract-type")
    unwanted = {("attribute", spoken(c.heading)) for c in changed if c.role not in kept}
    if "price" in KINDS[ledger.kind].roles:
        others = {item_name(c.heading) for c in changed if c.role in ("ignore", *kept)}
        prices = {item_name(c.heading) for c in file.columns if c.role == "price"}
        unwanted |= {("amount", spoken(name)) for name in others - prices}
    return [(group, name) for group, name in ledger.columns if (group, spoken(name)) in unwanted]


def _span(found: Projects) -> str:
    days = found.dates[found.usable & ~np.isnat(found.dates)]
    if not len(days):
        return ", undated"
    return f" of {days[0]}" if days.min() == days.max() else f", {days.min()} to {days.max()}"


def _holdings(data: HistoryData, stored: HistoryData) -> list[str]:
    lines = []
    if noun := reader_of(KINDS[data.kind]).amounts_noun:
        counts = {name: sum(map(bool, column)) for name, column in data.amounts.items()}
        names = [f"{name} ({counts[name]:,})" for name in sorted(counts, key=lambda n: -counts[n])]
        lines.append(f"{noun} in the history, with their projects: {some_of(names, _NAMED)}.")
    if data.rare_amounts:
        lines.append(
            f"{len(data.rare_amounts):,} rarer lump sums are kept until they are frequent."
        )
    if stored.ids and (dropped := len(set(stored.ids) - set(data.ids))):
        lines.append(f"Dropped: {counted(dropped, 'stored project')}.")
    return lines
