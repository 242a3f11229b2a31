"""A data set's journal: an immutable file for each import, download, undo and removal.

An entry's number is one more than the highest that its author could see, so the order of entries
needs no lock and no common clock. This is a released format: later releases must read it.
"""

import getpass
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime
from functools import cached_property
from itertools import dropwhile
from pathlib import Path
from typing import Annotated, Literal, TypeVar

from pydantic import Tag, ValidationError
from pydantic_core import from_json

from costcast import remedies
from costcast.editions.edition import published_datasets
from costcast.errors import InputError, UnavailableError, quoted
from costcast.frozen import Frozen
from costcast.kinds import dataset_kinds
from costcast.names import suggestion
from costcast.workspace.datasets import BY_KIND, Data, IndexData, Key, Kind, dataset_name
from costcast.workspace.files import (
    FORMAT,
    check_format,
    content_or_nothing,
    is_present,
    write_whole,
)
from costcast.workspace.folder import Workspace
from costcast.workspace.history_ledger import HistoryLedger, HistoryValues, new_ledger
from costcast.workspace.index_ledger import IndexLedger, IndexValues
from costcast.workspace.journal_files import entry_files, format_1_file, journal_folder, stored_keys
from costcast.workspace.migration import entry_id, format_1_entry, migrate

Action = Literal["import", "fetch", "undo", "remove", "migration"]
Values = Annotated[IndexValues, Tag("indices")] | Annotated[HistoryValues, Tag("history")]
Ledger = TypeVar("Ledger", IndexLedger, HistoryLedger)
# Stands for the file of a data set that an edition of format 1 holds, until that file arrives.
_FORMAT_1_FILE = "000000-000000000000"


class Entry(Frozen):
    """One import, download, undo or removal. A file of format 1 records no author and no time.

    values: what each of `files` gave.
    after: the latest entries that its author could see, which shows when one has not synced.
    cancels: the entries that it puts out of force, for as long as it is in force itself.
    accepted: whether its author confirmed values that the plausibility check had flagged.
    """

    format: int = FORMAT
    action: Action
    by: str = ""
    made: datetime | None = None
    files: list[str] = []
    after: list[str] = []
    cancels: list[str] = []
    accepted: bool = False
    values: list[Annotated[Values, BY_KIND]] = []

    @property
    def day(self) -> date:
        return self.made.date() if self.made else date.min


@dataclass(frozen=True)
class Journal:
    """A data set's journal, as far as it has reached this computer.

    entries: by id and in order, with None for one that is damaged or has not synced yet.
    editions: the ids of the entries in the latest edition. Colleagues who refresh at once publish
        several latest editions.
    """

    workspace: Workspace
    key: Key
    entries: dict[str, Entry | None]
    editions: list[set[str]]

    @classmethod
    def open(cls, workspace: Workspace, key: Key) -> "Journal":
        """Read a data set's journal, which is empty if the name is new."""
        key = Key(key.kind, dataset_name(key.name))
        published = published_datasets(workspace).get(key, [])
        found = _read_entries(workspace, key)
        migrated = [each for each in found if _number(each) == 0] or [_FORMAT_1_FILE]
        editions = [set(dataset.entries or migrated) for dataset in published]
        earlier = [each for entry in found.values() if entry for each in entry.after]
        entries = dict.fromkeys(set(earlier).union(*editions)) | found
        return cls(workspace, key, dict(sorted(entries.items(), key=_order)), editions)

    @classmethod
    def named(cls, workspace: Workspace, kind: Kind, name: str) -> "Journal":
        """Read the journal that a user names, which must exist."""
        if kind not in dataset_kinds():
            raise InputError(
                f"{quoted(kind)} is no kind of data set.{suggestion(kind, dataset_kinds())} "
                f"The kinds are {', '.join(dataset_kinds())}."
            )
        journal = cls.open(workspace, Key(kind, name))
        if not journal.entries:
            names = [key.name for key in dataset_keys(workspace) if key.kind == kind]
            raise UnavailableError(
                f"No data set of {kind} is named {quoted(name)}.{suggestion(name, names)}",
                remedies.listed("data", "Data"),
            )
        return journal

    @classmethod
    def for_import(cls, workspace: Workspace, key: Key) -> "Journal":
        workspace.refuse_if_demo()
        return cls.open(workspace, key)

    @cached_property
    def cancelled(self) -> dict[str, str]:
        """The entries that are out of force, each with the entry that cancels it."""
        cancelled: dict[str, str] = {}
        for own, entry in reversed(self.entries.items()):
            if entry and own not in cancelled:
                cancelled |= dict.fromkeys(self._cancelled_by(entry), own)
        return cancelled

    def _cancelled_by(self, entry: Entry) -> set[str]:
        """A removal or a replacement also covers what came before the entries that it names.

        Its author may have known such an entry only by its id, and nothing of those before it. A
        format 1 file that was still syncing had another id then, so it is covered by its number.
        """
        covered = set(entry.cancels)
        if not covered or entry.action == "undo":
            return covered
        if any(_number(own) == 0 and not self.entries.get(own) for own in covered):
            covered.update(own for own in self.entries if _number(own) == 0)
        for own, earlier in reversed(self.entries.items()):
            if earlier and own in covered:
                covered.update(earlier.after)
        return covered

    @cached_property
    def in_force(self) -> dict[str, Entry]:
        """The entries that give values and are not cancelled."""
        live = ((own, entry) for own, entry in self.entries.items() if own not in self.cancelled)
        return {own: entry for own, entry in live if entry and entry.values}

    @property
    def missing(self) -> list[str]:
        return [own for own, e in self.entries.items() if e is None and own not in self.cancelled]

    @cached_property
    def unpublished(self) -> set[str]:
        """The entries in no edition yet. A removed data set that editions leave out has none."""
        is_waiting = self.editions or self.in_force
        return set(self.entries).difference(*self.editions) if is_waiting else set()

    @property
    def unchecked(self) -> list[str]:
        """The entries in force that no Refresh has yet checked against all those before them.

        An entry that arrives late may sort before published ones, and an undo may change what any
        entry follows. An undo that its author confirmed vouches for the entries before it.
        """
        checked = set.intersection(*self.editions) if self.editions else set()
        ids = list(self.entries)
        undos = {own: e for own, e in self.entries.items() if e and e.action == "undo"}
        confirmed = [self.position(own) for own, entry in undos.items() if entry.accepted]
        later = ids[max(confirmed, default=1) :]
        if undos.keys() <= checked:
            new = set(dropwhile(checked.__contains__, ids))
            later = [own for own in later if own in new]
        return [own for own in later if own in self.in_force]

    def position(self, entry: str) -> int:
        """The number by which users know an entry."""
        return list(self.entries).index(entry) + 1

    def check_whole(self) -> None:
        for entry in self.missing[:1]:
            place = self.position(entry)
            raise UnavailableError(
                f"Entry {place} of {self.key} is damaged, or has not synced to "
                f"{self._folder}. Wait, or restore it from a backup.",
                remedies.undo(self.key, place, "If it is lost for good, pass over it"),
            )

    def replay(self, ledger: Ledger) -> Ledger:
        """Apply the entries in force to an empty ledger."""
        for own, entry in self.in_force.items():
            try:
                for values in entry.values:
                    ledger.apply(values, entry.day)  # type: ignore[arg-type]
            except InputError as error:
                place = self.position(own)
                raise InputError(
                    f"Entry {place} of {self.key} does not fit those before it. {error}",
                    remedies.undo(self.key, place, "Take the entry back"),
                ) from None
        return ledger

    def data(self) -> Data | None:
        """What the entries in force give, or None if they leave nothing to fit."""
        if self.key.kind == "indices":
            indices = self.replay(IndexLedger()).data()
            return indices if indices.prices else None
        history = self.replay(new_ledger(self.key.kind)).data()
        return history if history.ids else None

    def entry(
        self,
        action: Action,
        values: Sequence[Values] = (),
        files: Sequence[str] = (),
        cancels: Sequence[str] = (),
        *,
        accepted: bool = False,
    ) -> Entry:
        """A new entry by this user, which is not written yet."""
        seen = {each for entry in self.entries.values() if entry for each in entry.after}
        return Entry(
            action=action,
            by=getpass.getuser(),
            made=datetime.now(UTC),
            files=list(files),
            # A format 1 file's id changes while it is half synced, so nothing may depend on it.
            after=[each for each in self.entries if each not in seen and _number(each)],
            cancels=list(cancels),
            accepted=accepted,
            values=list(values),
        )

    def with_entry(self, entry: Entry) -> "Journal":
        """The journal as it would be if this entry were written."""
        return replace(self, entries=self.entries | {entry_id(self._next_number, b""): entry})

    def write(self, entry: Entry) -> None:
        migrate(self.workspace)
        content = entry.model_dump_json().encode()
        name = f"{entry_id(self._next_number, content)}.json"
        write_whole(self._folder / name, content)

    @property
    def _folder(self) -> Path:
        return journal_folder(self.workspace, self.key)

    @property
    def _next_number(self) -> int:
        return 1 + max(map(_number, self.entries), default=0)


def dataset_keys(workspace: Workspace) -> list[Key]:
    """Every data set, with indices first, even if it is removed or only an edition shows it."""
    keys = stored_keys(workspace).union(published_datasets(workspace))
    return sorted(keys, key=lambda key: (dataset_kinds().index(key.kind), key.name))


def dataset_names(workspace: Workspace) -> list[str]:
    return sorted({key.name for key in dataset_keys(workspace)})


def load_dataset(workspace: Workspace, key: Key) -> Data:
    """The whole data set. It is an error if an entry is missing, or if nothing is in force."""
    journal = Journal.named(workspace, *key)
    journal.check_whole()
    if (data := journal.data()) is None:
        raise UnavailableError(
            f"The data set {journal.key} holds nothing now.",
            remedies.undo(journal.key, "N", "Take an entry back"),
        )
    return data


def store_dataset(workspace: Workspace, name: str, data: Data) -> None:
    """Make a data set hold exactly this. It is for generated data, which needs no check."""
    journal = Journal.open(workspace, Key(data.kind, name))
    if journal.data() != data:
        values = (IndexValues if isinstance(data, IndexData) else HistoryValues)(**dict(data))
        journal.write(journal.entry("import", [values], cancels=list(journal.entries)))


def _number(entry: str) -> int:
    return int(entry.partition("-")[0])


def _order(item: tuple[str, Entry | None]) -> tuple[int, float, str]:
    """Release 0.2.0 only ever added to its file, so of two such files the longer is the later."""
    own, entry = item
    if entry and entry.made:
        return _number(own), entry.made.timestamp(), own
    return _number(own), len(entry.model_dump_json()) if entry else 0, own


def _read_entries(workspace: Workspace, key: Key) -> dict[str, Entry | None]:
    found: dict[str, Entry | None] = {}
    # This is read first, since a migration writes the entry before the marker that names it.
    if is_present(path := format_1_file(workspace, key)):
        own, content = format_1_entry(path)
        found[own] = _decoded(path, own, content, key.kind) if content else None
    for own, paths in entry_files(workspace, key).items():
        copies = (_decoded(path, own, content_or_nothing(path), key.kind) for path in paths)
        found[own] = found.get(own) or next(filter(None, copies), None)
    return found


def _decoded(path: Path, own: str, content: bytes, kind: Kind) -> Entry | None:
    if entry_id(_number(own), content) != own:
        return None
    try:
        if _number(own) == 0:
            entry = Entry.model_validate({"action": "migration", "values": [from_json(content)]})
        else:
            entry = Entry.model_validate_json(content)
    except ValueError as error:
        if _number(own) == 0 or not isinstance(error, ValidationError):
            return None
        raise UnavailableError(
            f"{path} was written by a later release than this one. Upgrade Costcast."
        ) from None
    check_format(path, entry.format)
    for other in {values.kind for values in entry.values} - {kind}:
        raise InputError(f"{path} holds {other}, not {kind}. Move it back under data/{other}.")
    return entry
