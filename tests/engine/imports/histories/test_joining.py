"""Adding to a history, month after month."""

from datetime import date

import pytest

from commands import run
from costcast.errors import InputError

HEAD = "Contract,Date,County,Estimate,Low Bid\n"
FIRST = HEAD + "A,2024-01-31,Luna,1000,900\nB,2024-01-31,,2000,2100\n"


@pytest.mark.parametrize(
    "file", [FIRST, "No.,Year,Estimate,Low Bid\n1,2024,1000,900\n2,2024,1000,950\n"]
)
def test_a_file_imported_twice_adds_nothing(team, file):
    assert len(team.add("bids", file).ids) == 2
    stored = team.stored()
    team.add("bids", file)
    assert (team.file.added, team.file.revised, team.stored()) == (0, [], stored)


def test_a_row_counter_that_starts_again_overwrites_nothing(team):
    team.add("bids", "No.,Year,Estimate,Low Bid\n1,2024,1000,900\n")
    assert team.add("bids", "No.,Year,Estimate,Low Bid\n1,2024,5000,4000\n").sizes == [1000, 5000]


def test_a_changed_project_is_revised_and_keeps_what_the_file_lacks(team):
    team.add("bids", FIRST)
    data = team.add("bids", "CONTRACT,date,estimate,low_bid,Lanes\nA,2024-01-30,1000,950,2\n")
    assert (data.ids, data.amounts["low_bid"]) == (["A", "B"], [950, 2100])
    assert data.dates[0] == date(2024, 1, 30)
    assert data.attributes == {"County": ["Luna", None], "Lanes": [2, None]}
    assert "Revised project A: low bid from 900 to 950" in team.file.effects
    assert len(team.journal("bids").entries) == 2


def test_a_contract_that_is_let_again_is_another_project(team):
    again = HEAD + "A,2024-06-28,Luna,1100,1050\n"
    team.add("bids", FIRST, again)
    data = team.add("bids", again, FIRST)
    assert (data.ids, data.sizes) == (["A", "B", "A (2024-06-28)"], [1000, 2000, 1100])


def test_a_repeated_row_is_left_out_and_a_contradiction_stops(team):
    assert len(team.add("bids", FIRST + "A,2024-01-31,Luna,1000,900\n").ids) == 2
    assert team.file.left_out == {"the same as an earlier row": [4]}
    with pytest.raises(InputError, match="Rows 2 and 4 are both 'A', and differ in low_bid"):
        team.add("bids", FIRST + "A,2024-01-31,Luna,1000,901\n")


def test_next_months_file_needs_no_options(team):
    head = "Nr;Tag;Soll;Ist\n"
    roles = {"Soll": "estimate", "Ist": "low-bid"}
    team.add("bids", head + "A7;13/01/2024;1.000,50;900\n", roles=roles)
    data = team.add("bids", head + "B7;01/02/2024;2.000;2.100\n")
    assert (data.dates[1], data.sizes) == (date(2024, 2, 1), [1000.5, 2000])


def test_nothing_is_stored_unless_every_file_is_good(team):
    team.add("bids", FIRST)
    stored = team.stored()
    with pytest.raises(InputError, match=r"file1\.csv"):
        team.add("bids", HEAD + "C,2024-02-29,Luna,1000,900\n", "Date,Note\n2024-01-31,none\n")
    assert team.preview("bids", HEAD + "C,2024-02-29,Luna,1000,900\n").data.ids == ["A", "B", "C"]
    assert team.stored() == stored


def test_replace_starts_again(team):
    team.add("bids", FIRST)
    assert team.add("bids", HEAD + "C,2024-02-29,Luna,1000,900\n", replace=True).ids == ["C"]


def test_sizes_in_another_unit_do_not_join(team):
    team.add("subcosts", "ID,GFA m2,Roofing\nA,100,5000\n")
    with pytest.raises(InputError, match="'GFA sqft' here and 'GFA m2' in the history"):
        team.add("subcosts", "ID,GFA sqft,Roofing\nB,1000,5000\n")


@pytest.mark.slow
def test_the_limit_on_projects(team):
    rows = "".join(f"P{number},2024-01-31,,1000,900\n" for number in range(199_999))
    with pytest.raises(InputError, match="200,001 projects, and the limit is 200,000"):
        team.add("bids", FIRST, HEAD + rows)


@pytest.mark.slow
def test_the_command_prints_its_account_and_leaves_the_source(tmp_path):
    source = tmp_path / "lettings.csv"
    source.write_text(content := FIRST.replace("Low Bid", "Ist") + "C,2024-01-31,Luna,,900\n")
    command = ("import", "bids", source, "--name", "Owner")
    assert "--low-bid COLUMN" in run(tmp_path, *command, status=1)
    assert "one role" in run(tmp_path, *command, "--low-bid", "Ist", "--ignore", "Ist", status=1)
    printed = run(tmp_path, *command, "--low-bid", "ist", "--contract-type", "County")
    for line in (
        "2 projects of 2024-01-31: 2 added",
        "low-bid (as you chose): Ist",
        "contract-type (as you chose): County",
        "Left out, row 4: no estimate above zero",
    ):
        assert line in printed
    assert source.read_text() == content
