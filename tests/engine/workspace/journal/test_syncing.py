"""What sync programs do to a workspace, and colleagues who act on half of it."""

import errno
import json
import os
import shutil
from pathlib import Path

import pytest

from commands import add_settings
from costcast import UnavailableError
from costcast.imports.undo import remove, undo
from costcast.workspace.conflicts import conflict_copies
from costcast.workspace.folder import Workspace
from costcast.workspace.journal import dataset_keys
from costcast.workspace.refresh import refresh, snapshots
from importer import index_file, rising
from journal_inputs import file_of

VALUES = rising(24)
OLD_BASE, NEW_BASE = index_file(VALUES[:20]), index_file([value / 2 for value in VALUES[:20]])
NEXT_ON_OLD_BASE = index_file(VALUES[20:21], "2025-Q1")
VIEW = '[views.Steel]\nrate = 0.05\nreason = "Tariffs"'


@pytest.fixture
def files(team):
    """Those of three imports of bids, with four projects each."""
    for first in (0, 4, 8):
        team.add("bids", file_of("bids", first))
    return sorted(team.workspace.folder.glob("data/bids/set/*"))


@pytest.mark.parametrize("name", [".{}.icloud", "{}.nextcloud", "~syncthing~{}.tmp"])
def test_a_placeholder_shows_that_an_entry_is_on_its_way(team, files, name):
    content = files[-1].read_bytes()
    files[-1].rename(files[-1].with_name(name.format(files[-1].name))).write_bytes(b" ")
    with pytest.raises(UnavailableError, match=r"Entry 3 of bids set .* has not synced"):
        team.data("bids")
    files[-1].write_bytes(content)
    assert len(team.data("bids").ids) == 12


def test_an_entry_that_cannot_be_downloaded_holds_up_only_its_own_data_set(
    team, files, monkeypatch
):
    def read(path, read=Path.read_bytes):
        if path == files[0]:
            raise OSError(errno.EIO, "The cloud file provider is not running")
        return read(path)

    refresh(team.workspace)
    team.add("indices", OLD_BASE)
    monkeypatch.setattr(Path, "read_bytes", read)
    assert len(snapshots(team.workspace, notes := [])) == 2
    assert "bids set stays as it is in the last edition" in notes[0]


@pytest.mark.parametrize("name", ["{} (1).json", "{}-LAPTOP.json", "{}.sync-conflict-2027.json"])
def test_a_conflict_copy_counts_once_and_stands_in_for_a_damaged_entry(team, files, name):
    shutil.copy(files[1], files[1].with_name(name.format(files[1].stem)))
    assert len(team.journal("bids").entries) == 3
    files[1].write_bytes(b"")
    assert (len(team.data("bids").ids), conflict_copies(team.workspace)) == (12, [])


@pytest.mark.parametrize(
    "second", ["data/bids/set (1)", "data/bids 2/set", "data (Ann's conflicted copy)/bids/set"]
)
def test_a_second_folder_of_a_data_set_is_read_too(team, files, second):
    (folder := team.workspace.folder / second).mkdir(parents=True)
    files[-1].rename(folder / files[-1].name)
    assert len(team.data("bids").ids) == 12
    assert (dataset_keys(team.workspace), conflict_copies(team.workspace)) == (
        [("bids", "set")],
        [],
    )


def test_entries_in_a_folder_of_another_name_are_pointed_out(team, files):
    (folder := team.workspace.folder / "data/bids/set-LAPTOP").mkdir()
    files[-1].rename(folder / files[-1].name)
    assert conflict_copies(team.workspace)[0].startswith(f"{folder} holds entries that are not")


def test_only_a_copy_of_a_format_1_file_that_holds_other_data_is_pointed_out(team, files):
    folder = team.workspace.folder / "data/bids"
    for name in ("set.json", "set (1).json"):
        (folder / name).write_text(json.dumps({"format": 2, "entry": "000000-0123456789ab"}))
    (folder / "._set.json").write_bytes(b"macOS keeps a file's attributes here")
    (folder / "set (2).json").write_text('{"kind": "bids"}')
    (note,) = conflict_copies(team.workspace)
    assert "set (2).json is not used" in note


@pytest.mark.parametrize("is_removal", [True, False])
def test_starting_again_covers_entries_that_had_not_arrived(team, files, is_removal):
    team.add("bids", file_of("bids", 12))
    late = {path: path.read_bytes() for path in files[1:]}
    for path in late:
        path.unlink()
    if is_removal:
        remove(team.journal("bids"))
    new = None if is_removal else team.add("bids", file_of("bids", 20), replace=True)
    for path, content in late.items():
        path.write_bytes(content)
    assert team.journal("bids").data() == new


def test_one_letting_that_two_colleagues_import_at_once_counts_once(team):
    tabs = [file_of("unitprices", 0, scale=scale) for scale in (1, 1.02)]
    imports = [team.preview("unitprices", tab) for tab in tabs]
    for each in imports:
        each.save()
    assert team.data("unitprices") == imports[-1].data


def import_while_the_new_base_is_cut_short(team):
    team.add("indices", NEW_BASE)
    path = max(team.workspace.folder.glob("data/indices/set/*"))
    content = path.read_bytes()
    path.write_bytes(content[:50])
    team.add("indices", NEXT_ON_OLD_BASE)
    path.write_bytes(content)


def publish_before_the_new_base_arrives(team):
    team.add("indices", NEW_BASE)
    path = max(team.workspace.folder.glob("data/indices/set/*"))
    away = path.rename(team.folder / "away")
    team.add("indices", NEXT_ON_OLD_BASE)
    refresh(team.workspace)
    away.rename(path)


def undo_the_new_base_while_a_colleague_builds_on_it(team):
    team.add("indices", NEW_BASE)
    seen = team.journal()
    team.add("indices", index_file([VALUES[20] / 2], "2025-Q1"))
    undo(seen, 2)


@pytest.mark.parametrize(
    "mishap",
    [
        import_while_the_new_base_is_cut_short,
        publish_before_the_new_base_arrives,
        undo_the_new_base_while_a_colleague_builds_on_it,
    ],
)
def test_two_base_years_never_meet_in_an_edition(team, mishap):
    team.add("indices", OLD_BASE)
    refresh(team.workspace)
    mishap(team)
    (kept,) = snapshots(team.workspace, notes := []).values()
    *_, before, last = kept.data.prices["Steel"].values()
    assert last / before == pytest.approx(1, abs=0.05)
    assert "different base years. Entry 3" in notes[0]
    undo(team.journal(), 3)
    snapshots(team.workspace, notes := [])
    assert not notes


def test_an_undo_that_was_confirmed_is_published(team):
    team.add("indices", OLD_BASE)
    team.add("indices", NEW_BASE)
    team.add("indices", index_file([VALUES[20] / 2], "2025-Q1"))
    undo(team.journal(), 2, accept=True)
    (kept,) = snapshots(team.workspace, []).values()
    assert kept.data == team.data()


def test_settings_that_a_sync_program_set_aside_or_held_back_are_pointed_out(team):
    settings = team.workspace.folder / "costcast.toml"
    team.add("indices", OLD_BASE)
    earlier = settings.read_bytes()
    add_settings(team.workspace.folder, VIEW)
    copy = shutil.copy(settings, settings.with_stem("costcast (Ann's conflicted copy)"))
    assert refresh(team.workspace).notes == []
    settings.write_bytes(earlier)
    of_copy, of_edition = refresh(team.workspace).notes
    assert f"{copy} is not used, and differs from costcast.toml in views.Steel." in of_copy
    assert "settings that costcast.toml lacks: views.Steel." in of_edition


def test_settings_that_a_colleague_saves_meanwhile_are_never_overwritten(team):
    def save(place, meanwhile=list):
        with team.workspace.editing_settings() as settings:
            settings.setdefault("places", {})[place] = 1.1
            meanwhile()

    with pytest.raises(UnavailableError, match="A colleague was changing"):
        save("Boston", lambda: save("Denver"))
    save("Boston")
    assert list(team.workspace.settings().places) == ["Denver", "Boston"]


def test_a_save_gives_way_to_one_that_is_under_way_but_not_to_one_that_was_killed(team):
    def save():
        with team.workspace.editing_settings() as settings:
            settings["places"] = {"Boston": 1.1}

    (other := team.workspace.folder / ".0123456789ab.tmp").write_text("[places]")
    with pytest.raises(UnavailableError, match="A colleague was changing"):
        save()
    os.utime(other, (0, other.stat().st_mtime - 60))
    save()
    assert team.workspace.settings().places == {"Boston": 1.1}


@pytest.mark.parametrize("content", [b"", b"\0" * 400, b"# A Costcast workspace\nformat = 1\n"])
def test_settings_that_are_half_synced_are_left_for_the_sync_program(team, content):
    pending = team.preview("bids", file_of("bids", 0))
    (settings := team.workspace.folder / "costcast.toml").write_bytes(content)
    with pytest.raises(UnavailableError, match="finish syncing"):
        pending.save()
    assert team.stored() == {settings: content}


@pytest.mark.parametrize(
    "arrived", [".costcast.toml.icloud", "data/bids/a/000001-0123456789ab.json"]
)
def test_a_workspace_whose_settings_are_late_is_not_started_again(tmp_path, arrived):
    (tmp_path / arrived).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / arrived).touch()
    with pytest.raises(UnavailableError, match="finish syncing"):
        Workspace.create(tmp_path)


def test_a_drive_that_does_not_answer_is_named(team, monkeypatch):
    def fail(*_, **__):
        raise OSError(errno.EHOSTDOWN, "Host is down")

    with monkeypatch.context() as patch:
        patch.setattr(Path, "stat", fail)
        for opening in (Workspace.open, Workspace.create):
            with pytest.raises(UnavailableError, match=r"\(Host is down\)"):
                opening(team.workspace.folder)
