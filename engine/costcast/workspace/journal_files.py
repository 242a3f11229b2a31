"""Finding the files of journals in a folder that a sync program shares among colleagues.

An entry's name holds its checksum, so any file that mentions the name is safe to consider. It may
be the entry, a conflict copy of it, or a placeholder that shows that the entry has yet to arrive.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from costcast.kinds import dataset_kinds
from costcast.workspace.datasets import NAME, Key
from costcast.workspace.files import checksum
from costcast.workspace.folder import Workspace

ENTRY_ID = re.compile(r"\d{6}-[0-9a-f]{12}")
# When two colleagues start one data set at once, some sync programs keep both folders, and call
# the second `us (1)`, `us 2` or `us (conflicted copy)`.
_SECOND_FOLDER = re.compile(r" (\(\d\d?\)|\d\d?|\(.*conflict.*\))$", re.IGNORECASE)


def journal_folder(workspace: Workspace, key: Key) -> Path:
    """Where new entries are written."""
    return workspace.folder / "data" / key.kind / key.name


def format_1_file(workspace: Workspace, key: Key) -> Path:
    return journal_folder(workspace, key).with_suffix(".json")


def stored_keys(workspace: Workspace) -> set[Key]:
    """The data sets of which any file has arrived."""
    return {
        key
        for key, path in _places(workspace, "data*/*/*")
        if path == format_1_file(workspace, key) or any(_entries_in(path))
    }


def entry_files(workspace: Workspace, key: Key) -> dict[str, list[Path]]:
    """The files that may hold each entry, by its id. None of them is read."""
    found: dict[str, list[Path]] = {}
    for own, folder in _places(workspace, f"data*/{key.kind}*/{key.name}*"):
        for entry, path in _entries_in(folder) if own == key else ():
            found.setdefault(entry, []).append(path)
    return found


def journal_state(workspace: Workspace, key: Key) -> str:
    """A checksum that changes whenever a file of the journal arrives, goes or finishes syncing."""
    paths = [path for each in entry_files(workspace, key).values() for path in each]
    facts = []
    for path in sorted([format_1_file(workspace, key), *paths]):
        with suppress(OSError):
            status = path.stat()
            facts.append((path.name, status.st_size, status.st_mtime_ns))
    return checksum(repr(facts).encode())[:16]


def _places(workspace: Workspace, pattern: str) -> Iterator[tuple[Key, Path]]:
    """The journals' folders and the format 1 files that match, each with its data set."""
    for path in workspace.folder.glob(pattern):
        top, kind, name = (_SECOND_FOLDER.sub("", part) for part in path.parts[-3:])
        name = name.removesuffix(".json")
        if top == "data" and kind in dataset_kinds() and NAME.fullmatch(name):
            yield Key(kind, name), path


def _entries_in(folder: Path) -> Iterator[tuple[str, Path]]:
    for path in folder.glob("*"):
        if found := ENTRY_ID.search(path.name):
            yield found[0], path
