"""Every write to a workspace, stopped at each of its steps by a kill or by the drive.

A kill leaves the folder as it is at that moment, so a copy taken then stands for one.
"""

import errno
import html
import io
import os
import re
import shutil
from contextlib import contextmanager, suppress
from functools import partial
from itertools import count
from pathlib import Path

import pytest
from werkzeug.datastructures import FileStorage

from costcast import CostcastError
from costcast.imports.pending import save_all
from costcast.imports.places import import_places
from costcast.imports.undo import remove, undo
from costcast.workspace.folder import Workspace
from costcast.workspace.journal import Journal, dataset_keys
from costcast.workspace.migration import migrate
from costcast_server.app import create_app
from importer import Importer
from journal_inputs import KINDS, file_of

FORMAT_1 = Path(__file__).parents[1] / "released/format-1/workspace"
# The steps of a write, each with what a drive may answer.
STEPS = {"open": errno.EROFS, "fsync": errno.ENOSPC, "replace": errno.EIO}


@contextmanager
def before_each_step(action):
    def step(name, call, *arguments, **options):
        action(name)
        return call(*arguments, **options)

    with pytest.MonkeyPatch.context() as patch:
        for name in STEPS:
            patch.setattr(os, name, partial(step, name, getattr(os, name)))
        yield


def page(team, path, form=None):
    client = create_app("token", 1, str(team.workspace.folder), list).test_client()
    headers = {"Host": "localhost:1", "Authorization": "Bearer token"}
    address, method = f"/w/{team.workspace.id}/{path}", "POST" if form else "GET"
    reply = client.open(address, method=method, data=form, headers=headers)
    if reply.status_code >= 400:
        raise CostcastError(html.unescape(reply.text))
    return reply.text


def held(team):
    journals = (Journal.open(team.workspace, key) for key in dataset_keys(team.workspace))
    data = {each.key: (each.missing, each.data()) for each in journals}
    return data, team.workspace.settings()


def importing(kind):
    return lambda team: team.add(kind, file_of(kind, 2, 6))


def import_a_place(team):
    (path := team.folder / "places.csv").write_text("Place,Factor\nBoston,1.2\n")
    import_places(team.workspace, path, {"Boston": 1.2}, replace=False, accept=False)


CHANGES = {kind: importing(kind) for kind in KINDS} | {
    "places": import_a_place,
    "undo": lambda team: undo(team.journal("bids"), None),
    "removal": lambda team: remove(team.journal("bids")),
    "settings": lambda team: page(
        team, "settings", {"section": "places", "name": "Boston", "factor": "1.2"}
    ),
    "migration": lambda team: migrate(team.workspace),
}


@pytest.fixture
def team(tmp_path, monkeypatch):
    monkeypatch.setenv("COSTCAST_HOME", os.fspath(tmp_path))
    team = Importer(tmp_path)
    team.add("bids", file_of("bids", 0))
    return team


def copy_of(team, name):
    folder = shutil.copytree(team.workspace.folder, team.folder / name)
    return Importer(team.folder, Workspace(folder, team.workspace.id))


@pytest.mark.parametrize("name", CHANGES)
def test_a_change_that_is_stopped_at_any_step_loses_nothing_and_can_be_repeated(team, name):
    if name == "migration":
        unneeded = shutil.ignore_patterns("editions", "lumpsums", "subcosts")
        folder = shutil.copytree(FORMAT_1, team.folder / "old", ignore=unneeded)
        team = Importer(team.folder, Workspace.open(folder))
    change, before, killed = CHANGES[name], held(team), []
    done = copy_of(team, "done")
    with before_each_step(lambda _: killed.append(copy_of(done, f"killed {len(killed)}"))):
        change(done)
    assert len(killed) >= len(STEPS)
    assert (held(done) == before) == (name == "migration")
    for place, stopped in enumerate(killed):
        failed, steps = copy_of(team, f"failed {place}"), count()

        def fail(step, place=place, steps=steps):
            if next(steps) == place:
                raise OSError(STEPS[step], os.strerror(STEPS[step]))

        with before_each_step(fail), pytest.raises(CostcastError, match=r"written \(.*has room"):
            change(failed)
        assert not list(failed.workspace.folder.rglob("*.tmp"))
        for each in (stopped, failed):
            assert held(each) == before
            change(each)
            assert held(each) == held(done)


def test_a_tab_that_reaches_only_some_of_its_data_sets_says_so(team):
    def save():
        save_all([team.preview(kind, file_of(kind, 4)) for kind in ("unitprices", "bids")])

    def fill_up(step):
        if team.journal("unitprices").entries:
            raise OSError(errno.ENOSPC, "No space left on device")

    said = "saved in unitprices set. Repeat the import for bids set.*No space"
    with before_each_step(fill_up), pytest.raises(CostcastError, match=said):
        save()
    save()
    assert (len(team.journal("unitprices").entries), len(team.data("bids").ids)) == (1, 8)


def test_a_migration_keeps_what_the_old_release_stores_at_that_moment(team):
    folder = team.workspace.folder / "data/indices"
    folder.mkdir()
    one = '{"kind": "indices", "prices": {"Steel": {"2020-Q1": 100}}}'
    (path := folder / "set.json").write_text(one)
    two = one.replace("100}", '100, "2020-Q2": 101}')
    with before_each_step(lambda _: path.write_text(two)), suppress(CostcastError):
        migrate(team.workspace)
    migrate(team.workspace)
    assert team.series() == [100, 101]


def test_a_journals_page_follows_an_entry_that_finishes_syncing(team):
    (path,) = team.workspace.folder.glob("data/bids/set/*")
    content = path.read_bytes()
    path.write_bytes(content[:50])
    shown = page(team, "data/bids/set")
    assert "not synced yet" in shown
    path.write_bytes(content)
    assert "It holds 4 projects" in page(team, "data/bids/set")
    seen = re.search(r'name="seen" value="(\w+)"', shown)[1]
    with pytest.raises(CostcastError, match="A colleague has changed this data set"):
        page(team, "data/bids/set", {"seen": seen, "undo": 1})


def test_an_upload_that_fills_the_disk_gives_the_room_back(team, monkeypatch):
    def save_half(_, path):
        path.write_bytes(b"Contract,")
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(FileStorage, "save", save_half)
    with pytest.raises(CostcastError, match=r"\(No space left on device\). Make room"):
        page(team, "import", {"files": (io.BytesIO(file_of("bids", 4).encode()), "bids.csv")})
    assert not list(team.folder.glob("uploads/*"))
