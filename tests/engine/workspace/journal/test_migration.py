"""A workspace of an earlier format gets today's, with a colleague still on an earlier release."""

import json
import os
import shutil
import subprocess
import sys
import tarfile
import tomllib
from io import BytesIO
from pathlib import Path

import pytest

import costcast
from commands import environment
from costcast.editions.edition import newest_edition
from costcast.imports.undo import remove
from costcast.workspace.datasets import Key
from costcast.workspace.files import FORMAT
from costcast.workspace.folder import Workspace
from costcast.workspace.journal import Journal, dataset_keys, load_dataset
from costcast.workspace.migration import migrate
from costcast.workspace.refresh import refresh, snapshots
from importer import Importer, index_file, rising

ROOT = Path(__file__).parents[4]
RELEASE = ROOT / "tests/released/format-1"
SAMPLE = Key("indices", "sample")


@pytest.fixture
def old(team):
    """It is no demo here, so that it takes imports."""
    folder = shutil.copytree(RELEASE / "workspace", team.folder / "old")
    settings = folder / "costcast.toml"
    settings.write_bytes(settings.read_bytes().replace(b"demo = true", b"").replace(b"\n", b"\r\n"))
    return Importer(team.folder, Workspace.open(folder))


def everything(workspace):
    return {key: load_dataset(workspace, key) for key in dataset_keys(workspace)}


def test_reading_changes_nothing_and_the_first_write_migrates_all_of_it(old):
    before, workspace = old.stored(), old.workspace
    edition = newest_edition(workspace)
    held = {dataset.key: edition.data(dataset) for dataset in edition.manifest.datasets}
    assert (everything(workspace), old.stored()) == (held, before)
    added = old.add("indices", index_file(rising(8)))
    assert everything(workspace) == held | {Key("indices", "set"): added}
    settings, after = workspace.folder / "costcast.toml", old.stored()
    assert after[settings] == before.pop(settings).replace(b"format = 1", b"format = %d" % FORMAT)
    assert set(before.values()) <= set(after.values())
    migrate(workspace)
    assert old.stored() == after
    for case in json.loads((RELEASE / "numbers.json").read_bytes())[:9]:
        found = costcast.calc(*case["call"], workspace=workspace.folder)
        assert found == pytest.approx(case["value"], abs=1e-6)


def test_settings_without_a_format_gain_one(old):
    path = old.workspace.folder / "costcast.toml"
    path.write_bytes(path.read_bytes().replace(b"format = 1", b""))
    migrate(old.workspace)
    assert tomllib.loads(path.read_text())["format"] == FORMAT


@pytest.mark.parametrize("kept", [0, 100])
def test_a_file_that_has_not_synced_is_waited_for_or_removed(old, kept):
    path = old.workspace.folder / "data/indices/sample.json"
    content, held = path.read_bytes(), load_dataset(old.workspace, SAMPLE)
    path.write_bytes(content[:kept]) if kept else path.unlink()
    migrate(old.workspace)
    assert snapshots(old.workspace, notes := [])[SAMPLE].data == held
    assert "stays as it is" in notes[0]
    Journal.open(old.workspace, SAMPLE).write(Journal.open(old.workspace, SAMPLE).entry("import"))
    path.write_bytes(content)
    assert load_dataset(old.workspace, SAMPLE) == held
    remove(Journal.open(old.workspace, SAMPLE))
    assert SAMPLE not in snapshots(old.workspace, [])


@pytest.mark.parametrize("kept", [0, 100])
def test_a_removal_covers_a_file_that_finishes_syncing_later(old, kept):
    path = old.workspace.folder / "data/indices/sample.json"
    content = path.read_bytes()
    path.write_bytes(content[:kept]) if kept else path.unlink()
    remove(Journal.open(old.workspace, SAMPLE))
    path.write_bytes(content)
    assert Journal.open(old.workspace, SAMPLE).data() is None


def test_an_import_made_with_the_old_release_before_the_upgrade_synced_is_kept(old):
    path = old.workspace.folder / "data/indices/sample.json"
    content = json.loads(path.read_bytes())
    migrate(old.workspace)
    content["prices"]["Late"] = {"2020-Q1": 100.0}
    path.write_text(json.dumps(content))
    migrate(old.workspace)
    assert "Late" in load_dataset(old.workspace, SAMPLE).prices


def test_from_format_2_only_the_number_in_the_settings_changes(team):
    release = ROOT / "tests/released/format-2"
    folder = shutil.copytree(release / "workspace", team.folder / "old")
    old = Importer(team.folder, Workspace.open(folder))
    before, pin = old.stored(), newest_edition(old.workspace).id
    settings = folder / "costcast.toml"
    migrate(old.workspace)
    raised = before[settings].replace(b"format = 2", b"format = %d" % FORMAT)
    assert old.stored() == before | {settings: raised}
    assert newest_edition(Workspace.open(folder)).id == pin


@pytest.fixture
def release_0_2(request, tmp_path):
    """Runs that release's command, from this repository's history."""
    commit = {"0.2.0": "8dc945e", "0.2.1": "3787468"}[request.param]
    command = ["git", "archive", commit, "engine", "server", "addin", "workbook_templates"]
    archive = shutil.which("git") and subprocess.run(command, cwd=ROOT, capture_output=True).stdout
    if not archive:
        pytest.skip("This checkout has no history, which holds the earlier releases.")
    with tarfile.open(fileobj=BytesIO(archive)) as files:
        files.extractall(tmp_path / "earlier", filter="data")
    source = os.pathsep.join(map(os.fspath, (tmp_path / "earlier").iterdir()))

    def run(*words):
        env = environment(tmp_path / "colleague") | {"PYTHONPATH": source}
        command = [sys.executable, "-m", "costcast_server", *words]
        done = subprocess.run(command, env=env, cwd=tmp_path, capture_output=True, text=True)
        return done.stdout + done.stderr

    return run


@pytest.mark.slow
@pytest.mark.parametrize(
    ("release_0_2", "settings_have_synced"),
    [("0.2.0", True), ("0.2.0", False), ("0.2.1", True)],
    indirect=["release_0_2"],
)
def test_the_old_release_is_told_to_upgrade_and_changes_nothing(
    old, release_0_2, settings_have_synced
):
    settings = old.workspace.folder / "costcast.toml"
    earlier, where = settings.read_bytes(), ("--workspace", old.workspace.folder)
    old.add("indices", index_file(rising(8)))
    if not settings_have_synced:
        settings.write_bytes(earlier)
    before = old.stored()
    assert "Upgrade Costcast" in release_0_2("refresh", *where)
    assert "Upgrade Costcast" in release_0_2(
        "import", "indices", "file.csv", "--name", "sample", "--replace", *where
    )
    assert old.stored() == before


@pytest.mark.slow
@pytest.mark.parametrize("release_0_2", ["0.2.1"], indirect=True)
def test_the_old_release_gives_no_number_from_a_new_edition(team, release_0_2):
    team.add("indices", index_file(rising(12)))
    refresh(team.workspace)
    settings = team.workspace.folder / "costcast.toml"
    settings.write_text(settings.read_text().replace(f"format = {FORMAT}", "format = 2"))
    call = ("calc", "PRICEINDEX", "Steel", "2030-01", "--workspace", team.workspace.folder)
    assert "Upgrade Costcast" in release_0_2(*call)
