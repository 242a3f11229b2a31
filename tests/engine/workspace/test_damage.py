"""Damaged files, a disk with no room, and slips in the settings."""

import json
import shutil

import pytest

import costcast
from commands import FORECAST, add_settings, run
from costcast.editions.edition import edition_ids, newest_edition
from costcast.sample.histories import sample_highways
from costcast.sample.indices import sample_indices
from costcast.workspace.datasets import Key
from costcast.workspace.files import FORMAT
from costcast.workspace.folder import Workspace
from costcast.workspace.journal import load_dataset, store_dataset
from costcast.workspace.refresh import refresh

CALL = ("calc", *FORECAST)


@pytest.fixture
def workspace(small_home, tmp_path, monkeypatch):
    """A workspace on a drive, of whose edition this user has no copy yet."""
    (tmp_path / "me").mkdir()
    monkeypatch.setenv("COSTCAST_HOME", str(tmp_path / "me"))
    return Workspace.open(shutil.copytree(small_home / "workspace", tmp_path / "team"))


def test_a_refresh_replaces_an_edition_that_only_my_own_copy_still_holds(workspace):
    mine = newest_edition(workspace)
    (workspace.editions / f"{mine.id}.json").write_bytes(b"")
    done = refresh(workspace)
    assert (done.is_new, done.refitted) == (True, [])
    assert done.edition.is_shared()


def test_a_folder_with_a_copy_of_the_settings_has_none_of_the_editions(workspace, tmp_path):
    newest_edition(workspace)
    (tmp_path / "other").mkdir()
    shutil.copy(workspace.folder / "costcast.toml", tmp_path / "other")
    assert edition_ids(Workspace.open(tmp_path / "other")) == []


@pytest.mark.slow
def test_a_damaged_own_copy_is_mended_before_the_drive_goes_away(workspace, tmp_path):
    me = tmp_path / "me"
    run(me, "workspace", "add", workspace.folder)
    value = costcast.calc(*FORECAST)
    for part in me.glob("editions/parts/*"):
        part.write_bytes(b"")
    run(me, *CALL)
    workspace.folder.rename(tmp_path / "away")
    assert f"{value:.2f}" in run(me, *CALL)


def test_a_data_set_that_is_edited_or_misplaced_is_refused(tmp_path):
    workspace = Workspace.create(tmp_path)
    store_dataset(workspace, "a", sample_highways(sample_indices().prices["Earthworks"], 5))
    shutil.copytree(tmp_path / "data/lumpsums", tmp_path / "data/bids")
    with pytest.raises(costcast.InputError, match="holds lumpsums"):
        load_dataset(workspace, Key("bids", "a"))
    (path,) = tmp_path.glob("data/bids/a/*")
    path.write_text(json.dumps(json.loads(path.read_bytes()) | {"by": "another"}))
    with pytest.raises(costcast.UnavailableError, match="damaged"):
        load_dataset(workspace, Key("bids", "a"))


def test_a_cache_that_cannot_be_written_is_explained(workspace, tmp_path):
    (tmp_path / "me" / "cache").touch()
    add_settings(workspace.folder, "[indices.sample]\nlong_run_rate = 0.06")
    with pytest.raises(costcast.UnavailableError, match="working files"):
        refresh(workspace)


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ('[views.Concrete]\nrates = { 2072 = 0.05 }\nreason = "x"', "no rate from 2026 to 2041"),
        ('[views."sample/"]\nrates = { 2020 = 0.05 }\nreason = "x"', "no rate from 2026 to 2041"),
        ('[baskets.B]\nbase = "2022-Q1"\nweights = { 300.1 = 1 }', "a dot goes in quotes"),
    ],
)
def test_a_setting_that_cannot_work_publishes_nothing(workspace, settings, reason):
    add_settings(workspace.folder, settings)
    with pytest.raises(costcast.InputError, match=reason):
        refresh(workspace)
    assert len(edition_ids(workspace)) == 1


def test_the_format_may_stand_in_quotes(workspace):
    path = workspace.folder / "costcast.toml"
    path.write_text(path.read_text().replace(f"format = {FORMAT}", f'format = "{FORMAT}"'))
    assert Workspace.open(workspace.folder) == workspace


def test_a_folder_named_like_a_users_home_is_only_a_folder():
    with pytest.raises(costcast.UnavailableError, match="is no workspace"):
        costcast.calc(*FORECAST, workspace="~old estimates")
