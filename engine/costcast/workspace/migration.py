"""Brings a workspace to today's format.

In format 1 a data set was the one file `data/KIND/NAME.json`. That file becomes the first entry of
its journal, byte for byte. In its place stands a marker that names format 2, so that release 0.2.0
asks for an upgrade even before the new settings have synced.

Format 3 changed only what new editions hold, so from format 2 only the settings' number is raised.
"""

import json
from contextlib import suppress
from pathlib import Path

from pydantic_core import from_json

from costcast.workspace.datasets import NAME
from costcast.workspace.files import checksum, content_or_nothing, write_whole
from costcast.workspace.folder import Workspace

_MARKER = b'{"format": 2, "entry": "'


def entry_id(number: int, content: bytes) -> str:
    """The number 0 is for files of format 1, so that every colleague gives them the same id."""
    return f"{number:06}-{checksum(content)[:12]}"


def format_1_entry(path: Path) -> tuple[str, bytes | None]:
    """The id of a format 1 file's entry, and its content unless that has moved to the journal."""
    content = content_or_nothing(path)
    if content.startswith(_MARKER):
        with suppress(ValueError):
            return from_json(content)["entry"], None
    return entry_id(0, content), content


def migrate(workspace: Workspace) -> None:
    """Run before each write. Every step may be repeated, by several people at once."""
    workspace.raise_format()
    for path in format_1_files(workspace):
        if not NAME.fullmatch(path.stem):
            continue
        entry, content = format_1_entry(path)
        if content and _is_whole(content):
            write_whole(path.with_suffix("") / f"{entry}.json", content)
            marker = json.dumps({"format": 2, "entry": entry}).encode()
            write_whole(path, marker, replacing=content)


def format_1_files(workspace: Workspace) -> list[Path]:
    """The files, their markers, and any copies of either that a sync program has made."""
    return sorted(workspace.folder.glob("data/*/[!.]*.json"))


def _is_whole(content: bytes) -> bool:
    """A file that is still syncing stays where it is, for the sync program to finish."""
    with suppress(ValueError):
        return bool(from_json(content))
    return False
