"""Journals under several authors, a syncing drive, and the `costcast data` commands."""

import json
import shutil
import subprocess
import sys
from functools import partial

import pytest

import costcast
from commands import add_settings, environment, run
from costcast.editions.edition import newest_edition
from costcast.imports.undo import remove, undo
from costcast.workspace.migration import entry_id
from costcast.workspace.refresh import refresh
from importer import index_file, rising

VALUES = rising(24)
HEAD = "Contract,Date,Estimate,Low bid\n"
CALL = ("ESCALATE", 1000, "Steel", "2020-Q1", "2024-Q1")
# Both read the journal before either writes, in every round.
COLLEAGUE = """
import sys
from pathlib import Path
from costcast.workspace.folder import Workspace
from importer import Importer, index_file

who, folder = int(sys.argv[1]), Path(sys.argv[2])
team = Importer(folder, Workspace.open(folder / "team"))
for turn in range(50):
    row = f"{turn},2024-01-31,{1000 + 7 * turn + who},{900 + 7 * turn}"
    files = {"bids": "Contract,Date,Estimate,Low bid\\n" + f"{'AB'[who]}{row}\\n"}
    files["indices"] = index_file([100, 101], series=f"S{who}-{turn}")
    pending = [team.preview(kind, file, called=f"{who}") for kind, file in files.items()]
    print(flush=True)
    input()
    for each in pending:
        each.save()
"""


def entry_files(team, kind="indices"):
    return sorted(team.workspace.folder.glob(f"data/{kind}/set/*.json"))


@pytest.mark.slow
def test_fifty_rounds_of_simultaneous_imports_lose_nothing(team, request):
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    options |= {"env": environment(team.folder), "cwd": request.config.rootpath / "tests"}
    commands = [[sys.executable, "-c", COLLEAGUE, who, team.folder] for who in "01"]
    with (
        subprocess.Popen(commands[0], **options) as one,
        subprocess.Popen(commands[1], **options) as other,
    ):
        for _ in range(50):
            assert all(each.stdout.readline() for each in (one, other))
            for each in (one, other):
                each.stdin.write(b"\n")
    assert (one.returncode, other.returncode) == (0, 0)
    assert (len(team.data("bids").ids), len(team.data().prices)) == (100, 100)


def test_different_projects_imported_at_once_under_one_id_are_both_kept(team):
    rows = "A,2024-01-31,1000,900\n", "A,2024-01-31,5000,5200\n", "A,2024-01-31,1000,900\n"
    for each in [team.preview("bids", HEAD + row) for row in rows]:
        each.save()
    assert (team.data("bids").ids, team.data("bids").sizes) == (["A", "A (2)"], [1000, 5000])
    assert team.add("bids", HEAD + "A,2024-01-31,5000,5100\n").amounts["low_bid"] == [900, 5100]


def test_a_removal_spares_an_import_that_its_author_could_not_see(team):
    team.add("bids", HEAD + "A,2024-01-31,1000,900\n")
    seen = team.journal("bids")
    team.add("bids", HEAD + "B,2024-01-31,2000,1900\n")
    remove(seen)
    assert team.data("bids").ids == ["B"]


@pytest.mark.parametrize(
    ("late", "reason"),
    [
        (index_file([VALUES[20]], "2025-Q1"), "on different base years"),
        (index_file([100], "2025-01", "Wood"), "does not fit"),
    ],
)
def test_imports_at_once_that_contradict_each_other_reach_no_edition(team, late, reason):
    team.add("indices", index_file(VALUES[:20]))
    first = refresh(team.workspace).edition
    rebased = index_file([value / 2 for value in VALUES[:20]])
    for each in [
        team.preview("indices", rebased),
        team.preview("indices", late, replace="Wood" in late),
    ]:
        each.decisions = team.last.decisions
        each.save()
    done = refresh(team.workspace)
    assert done.edition.id == first.id
    assert reason in done.notes[0]
    undo(team.journal(), 3)
    assert refresh(team.workspace).is_new


def test_an_undo_that_would_leave_two_bases_side_by_side_stops(team):
    halves = [value / 2 for value in VALUES]
    for file in (
        index_file(VALUES[:20]),
        index_file(halves[:20]),
        index_file(halves[20:], "2025-Q1"),
    ):
        team.add("indices", file)
    with pytest.raises(costcast.InputError, match="different base years"):
        undo(team.journal(), 2)
    undo(team.journal(), 1)
    assert team.series() == halves


@pytest.mark.slow
@pytest.mark.parametrize("lost", ["folder", "first", "last", "cut"])
def test_what_has_not_synced_is_never_dropped_from_an_edition(team, lost):
    team.add("indices", index_file(VALUES[:20]))
    team.add("indices", index_file(VALUES[20:], "2025-Q1"))
    value = refresh(team.workspace) and costcast.calc(*CALL)
    folder, (first, last) = team.workspace.folder / "data", entry_files(team)
    shutil.copytree(folder, team.folder / "synced")
    if lost == "cut":
        last.write_bytes(last.read_bytes()[:50])
    else:
        shutil.rmtree(folder) if lost == "folder" else {"first": first, "last": last}[lost].unlink()
    team.add("indices", index_file(VALUES, series="Wood"))
    add_settings(team.workspace.folder, "[indices.set]\nlong_run_rate = 0.04")
    done = refresh(team.workspace)
    assert "indices set stays as it is in the last edition" in done.notes[0]
    assert (done.is_new, done.edition.manifest.datasets[0].summary) == (True, "1 series to 2025-Q4")
    assert costcast.calc(*CALL) == value
    shutil.copytree(team.folder / "synced", folder, dirs_exist_ok=True)
    assert refresh(team.workspace).edition.manifest.datasets[0].summary == "2 series to 2025-Q4"


def test_an_entry_that_is_lost_for_good_can_be_passed_over(team):
    for row in ("A,2024-01-31,1000,900\n", "B,2024-01-31,2000,1900\n"):
        team.add("bids", HEAD + row)
    entry_files(team, "bids")[0].unlink()
    with pytest.raises(costcast.UnavailableError, match=r"Entry 1 of bids set.*Undo"):
        refresh(team.workspace)
    undo(team.journal("bids"), 1)
    assert team.data("bids").ids == ["B"]


def test_a_manifest_that_is_cut_short_leaves_the_edition_before(team):
    team.add("indices", index_file(VALUES[:20]))
    first = refresh(team.workspace).edition
    team.add("indices", index_file(VALUES))
    path = team.workspace.editions / f"{refresh(team.workspace).edition.id}.json"
    path.write_bytes(path.read_bytes()[:200])
    assert newest_edition(team.workspace).id == first.id
    assert costcast.calc(*CALL) == pytest.approx(10 * VALUES[16])
    assert refresh(team.workspace).edition.manifest.number == 3


def test_an_entry_of_a_later_release_asks_for_an_upgrade(team):
    team.add("indices", index_file(VALUES))
    (path,) = entry_files(team)
    content = json.dumps(json.loads(path.read_bytes()) | {"format": 99, "more": 1}).encode()
    path.with_name(f"{entry_id(2, content)}.json").write_bytes(content)
    with pytest.raises(costcast.UnavailableError, match="Upgrade Costcast"):
        team.data()


@pytest.fixture
def pin(team):
    """An edition of indices and bids, after which the indices were imported a second time."""
    team.add("indices", index_file(VALUES[:20]), called="first")
    team.add("bids", HEAD + "=A1,2024-01-31,1000,900\n")
    pin = refresh(team.workspace).edition.pin
    team.add("indices", index_file(VALUES), called="second")
    return pin


@pytest.fixture
def data(team, pin):
    return partial(run, team.folder, "data")


def test_the_list_says_which_entries_are_in_no_edition(data):
    listed = data()
    assert "indices set: 1 series to 2025-Q4" in listed
    first, second = (line for line in listed.splitlines() if "values from" in line)
    assert first.endswith("20 values from first.csv")
    assert second.endswith("in no edition yet")


@pytest.mark.slow
def test_show_prints_csv_in_which_text_is_never_a_formula(data):
    assert data("show", "indices", "set") == index_file([f"{value:g}" for value in VALUES])
    assert data("show", "bids", "set") == "id,date,estimate,low_bid\n'=A1,2024-01-31,1000,900\n"


@pytest.mark.slow
def test_undo_takes_the_last_entry_back_and_only_once(data, pin):
    assert "Entry 2 is undone: 24 values from second.csv" in data("undo", "indices", "set")
    assert data("show", "indices", "set") == data("show", "indices", "set", "--edition", pin)
    assert "undo that entry" in data("undo", "indices", "set", 2, status=1)


@pytest.mark.slow
def test_a_removed_data_set_is_in_no_new_edition_until_that_is_undone(team, data):
    assert "Did you mean" in data("remove", "bids", "sets", status=1)
    assert "`costcast data undo bids set 2` takes it back" in data("remove", "bids", "set")
    assert [each.kind for each in refresh(team.workspace).edition.manifest.datasets] == ["indices"]
    data("undo", "bids", "set")
    assert len(refresh(team.workspace).edition.manifest.datasets) == 2


def test_each_undo_goes_one_entry_further_back_and_can_be_undone(team):
    states = [team.add("indices", index_file(VALUES[:count])) for count in (10, 15, 20)]
    for state in (states[1], states[0]):
        undo(team.journal(), None)
        assert team.data() == state
    undo(team.journal(), 4)
    assert team.data().prices == states[2].prices
