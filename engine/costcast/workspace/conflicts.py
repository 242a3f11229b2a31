"""A Refresh's notes on colleagues' changes that a sync program has set aside or held back."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from costcast.errors import CostcastError
from costcast.phrases import some_of
from costcast.workspace.datasets import NAME
from costcast.workspace.files import read_whole
from costcast.workspace.folder import SETTINGS_FILE, Workspace, parse_settings
from costcast.workspace.journal_files import ENTRY_ID, entry_files, stored_keys
from costcast.workspace.migration import format_1_entry, format_1_files
from costcast.workspace.settings import Settings


def conflict_copies(workspace: Workspace) -> list[str]:
    """A note for each copy that holds something which the workspace lacks."""
    return [*_settings_copies(workspace), *_data_copies(workspace)]


def lost_settings(published: Settings, now: Settings) -> list[str]:
    """A settings file that is late or cut short looks like one from which entries were removed."""
    kept = _entries(now)
    if not (lost := [name for name in _entries(published) if name not in kept]):
        return []
    return [
        f"The last edition had settings that {SETTINGS_FILE} lacks: {some_of(lost, 8)}. If nobody "
        "removed them, let that file finish syncing and refresh again."
    ]


def _settings_copies(workspace: Workspace) -> Iterator[str]:
    for path in sorted(workspace.folder.glob("costcast?*.toml")):
        with suppress(CostcastError):
            own, copy = workspace.settings(), parse_settings(path, read_whole(path))
            kept = _entries(own)
            others = [name for name, value in _entries(copy).items() if kept.get(name) != value]
            if others or copy.id != own.id:
                yield (
                    f"{path} is not used, and differs from {SETTINGS_FILE} in "
                    f"{some_of(others or ['its id'], 8)}. A sync program makes such a copy when "
                    "two people save at once. Enter again what should count, and delete the copy."
                )


def _entries(settings: Settings) -> dict[str, Any]:
    """What the team has set, by dotted name. A basket, a view or an exclusion is one entry."""
    sections = settings.model_dump(exclude_defaults=True, exclude={"id", "demo", "baskets"})
    found = {"country": sections.pop("country")} if settings.country else {}
    found |= {f"baskets.{name}": each for name, each in settings.baskets.items() if not each.ready}
    for section, entries in sections.items():
        for name, value in entries.items():
            if section in ("views", "places"):
                found[f"{section}.{name}"] = value
                continue
            excluded = {f"exclude.{each}": why for each, why in value.pop("exclude", {}).items()}
            found |= {f"{section}.{name}.{key}": each for key, each in (value | excluded).items()}
    return found


def _data_copies(workspace: Workspace) -> Iterator[str]:
    used = {entry for key in stored_keys(workspace) for entry in entry_files(workspace, key)}
    used |= {format_1_entry(p)[0] for p in format_1_files(workspace) if NAME.fullmatch(p.stem)}
    for path in format_1_files(workspace):
        if format_1_entry(path)[0] not in used:
            yield (
                f"{path} is not used. If two people imported at once, import its files again and "
                "delete it."
            )
    strays: set[Path] = set()
    for path in workspace.folder.glob("data*/*/*/*.json"):
        if ENTRY_ID.fullmatch(path.stem) and path.stem not in used:
            strays.add(path.parent)
    for folder in sorted(strays):
        yield (
            f"{folder} holds entries that are not used. If a sync program made this folder, move "
            "its files into that of their data set."
        )
