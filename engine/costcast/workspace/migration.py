"""Brings a workspace to today's format.

In format 1 a data set was the one file `data/KIND/NAME.json`. That file becomes the first entry of
its journal, byte for byte. In its place stands a marker that names format 2, so that release 0.2.0
asks for an upgrade even before the new settings have synced.

Format 3 changed only what new editions hold, so from format 2 only the settings' number is raised.
"""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from pydantic_core import from_json

from costcast.workspace.datasets import NAME
from costcast.workspace.files import FORMAT, check_format, checksum, read_whole, write_whole
from costcast.workspace.folder import SETTINGS_FILE, Workspace

_MARKER = b'{"format": 2, "entry": "'


def entry_id(number: int, content: bytes) -> str:
    """The number 0 is for files of format 1, so that every colleague gives them the same id."""
    return f"{number:06}-{checksum(content)[:12]}"


def format_1_entry(path: Path) -> tuple[str, bytes | None]:
    """The id of a format 1 file's entry, and its content unless that has moved to the journal."""
    content = read_whole(path)
    if content.startswith(_MARKER):
        with suppress(ValueError):
            return from_json(content)["entry"], None
    return entry_id(0, content), content


def migrate(workspace: Workspace) -> None:
    """Run before each write. Every step may be repeated, by several people at once."""
    _raise_format(workspace.folder / SETTINGS_FILE)
    for path in _format_1_files(workspace):
        if not NAME.fullmatch(path.stem):
            continue
        entry, content = format_1_entry(path)
        if content is not None and _is_whole(content):
            write_whole(path.with_suffix("") / f"{entry}.json", content)
            write_whole(path, json.dumps({"format": 2, "entry": entry}).encode())


def conflict_copies(workspace: Workspace) -> list[str]:
    """A line for each sync tool's copy of a format 1 file, such as `us (1).json`."""
    return [
        f"{path} is not used. If two people imported at once, import its files again and delete it."
        for path in _format_1_files(workspace)
        if not NAME.fullmatch(path.stem)
    ]


def _format_1_files(workspace: Workspace) -> Iterator[Path]:
    return iter(sorted(workspace.folder.glob("data/*/*.json")))


def _is_whole(content: bytes) -> bool:
    """A file that is still syncing stays where it is, for the sync tool to finish."""
    with suppress(ValueError):
        return bool(from_json(content))
    return False


def _raise_format(path: Path) -> None:
    import tomlkit

    settings = tomlkit.parse(read_whole(path).decode("utf-8-sig"))
    check_format(path, found := settings.get("format", 1))
    if str(found) != str(FORMAT):
        settings["format"] = FORMAT
        write_whole(path, tomlkit.dumps(settings).encode())
