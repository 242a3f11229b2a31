import subprocess
import sys

import pytest

from commands import run
from costcast.errors import CostcastError, InputError
from importer import Importer, index_file

PAGE = b"\n<!DOCTYPE html><html><title>Error</title></html>"
QUARTERS = ["2024-01-01,100", "2024-04-01,101", "2024-07-01,102"]


def test_the_preset_is_stored_as_published_and_a_second_download_changes_no_byte(offices, team):
    offices.series["WPUSI012011"] = 200, offices.recorded("indices/fred_WPUSI012011.csv")
    offices.series["GDPC1"] = offices.csv("GDPC1", QUARTERS)
    assert "57 series to 2025-08" in team.fetch("us-ppi", [])
    data, before = team.data(), team.files()
    materials = data.prices["WPUSI012011"]
    assert (len(materials), materials["1947-01"], materials["2025-08"]) == (944, 22.2, 341.692)
    assert data.macro["gdp"] == {"2024-Q1": 100, "2024-Q2": 101, "2024-Q3": 102}
    assert data.labels.keys() == data.covers.keys() == data.prices.keys()
    assert len(set(data.labels.values())) == len(data.labels)
    assert data.labels["PCU23816X23816X"] == "Roofing contractors"
    assert "nothing new" in team.update()
    assert team.files() == before
    assert {key for fields, _ in offices.requests for key in fields} == {"id"}


def test_unknown_ids_of_the_preset_are_named_and_lose_no_other_series(offices, team):
    replies = {"WPU134401": 404, "WPU801": 400, "WPU443": 200, "WPU1079": 200}
    offices.series |= {series: (status, PAGE) for series, status in replies.items()}
    said = team.fetch("us-ppi", [])
    assert "53 series to 2025-08" in said
    assert 'no series WPU134401 "Ceramic tile"' in said
    assert all(f"no series {series} " in said for series in replies)


@pytest.mark.slow
def test_series_that_a_preset_gains_wait_for_a_fetch(offices, team):
    offices.series["WPU801"] = 404, PAGE
    team.fetch("us-ppi", [])
    del offices.series["WPU801"]
    assert "56 series to 2025-08, nothing new" in team.update()
    assert "57 series" in team.fetch("us-ppi", [])


def test_missing_marks_are_gaps_and_a_rate_may_be_zero(offices, team):
    rows = "DATE,{}\n2024-01-01,{}\n2024-02-01,.\n2024-03-01,\n2024-04-01,1.250\n2024-05-01,2\n"
    offices.series["WPU1017"] = 200, rows.format("WPU1017", 3).encode()
    offices.series["TB3MS"] = 200, rows.format("TB3MS", "0.00").encode()
    team.fetch()
    assert team.data().prices["WPU1017"] == {"2024-01": 3, "2024-04": 1.25, "2024-05": 2}
    assert team.data().macro["rate"] == {"2024-01": 0, "2024-04": 1.25, "2024-05": 2}


@pytest.mark.slow
def test_the_commands_fetch_and_list_a_revision(offices, team, tmp_path):
    where = ["--workspace", team.workspace.folder]
    said = run(tmp_path, "fetch", "fred", "--name", "set", "--series", "wpu1017=Steel", *where)
    assert "1 series to 2025-08" in said
    rows = [*offices.months[:-1], "2025-08-01,340.5", "2025-09-01,342"]
    offices.series["WPU1017"] = offices.csv("WPU1017", rows)
    assert "1 value added, 1 revised" in team.update()
    listed = run(tmp_path, "revisions", "set", *where).splitlines()[1].split()
    assert listed[1:] == ["WPU1017", "Steel", "2025-08", "341.692", "340.500"]


def test_a_doubtful_download_waits_until_it_is_accepted(offices, team):
    team.fetch()
    offices.series["WPU1017"] = offices.csv("WPU1017", [*offices.months, "2025-09-01,3420"])
    said = team.failure()
    assert "from 341.692 in 2025-08 to 3420 in 2025-09" in said
    assert "`costcast fetch fred --name set --accept`" in said
    assert "1 value added" in team.fetch(series=[], accept=True)
    assert "nothing new" in team.update()


def test_added_ids_and_earlier_labels_are_remembered_until_replace(team):
    team.fetch(series={"WPU1017": "Steel"})
    team.fetch(series={"WPU1017": "Mill products", "WPU1081": ""})
    data, before = team.data(), team.files()
    assert (data.labels, data.aliases) == ({"WPU1017": "Mill products"}, {"WPU1017": ["Steel"]})
    assert "2 series" in team.update()
    assert team.files() == before
    team.fetch(series=["WPU1081"], replace=True)
    assert list(team.data().prices) == team.data().source.series == ["WPU1081"]


@pytest.mark.parametrize("status", [200, 404])
def test_a_withdrawn_series_keeps_its_values_and_holds_up_no_other(offices, team, status):
    team.fetch(series=["WPU1017", "WPU1081"])
    offices.series["WPU1081"] = status, PAGE
    offices.months.append("2025-09-01,342")
    assert "no series WPU1081" in team.update()
    assert [max(values) for values in team.data().prices.values()] == ["2025-09", "2025-08"]


@pytest.mark.parametrize(
    ("replies", "reason"),
    [
        ({"CPIAUCNS": (200, PAGE)}, "web page in place of CPIAUCNS"),
        (dict.fromkeys(["GDPC1", "TB3MS", "WPU1017", "WPU1081"], (200, PAGE)), "web page"),
        ({"WPU1081": (403, PAGE)}, "HTTP 403"),
        ({"WPU1081": (503, PAGE)}, "HTTP 503"),
        ({"WPU1081": (200, b"")}, "cut short"),
        ({"WPU1081": (200, b"DATE,WPU1081\n2025-07-01,340.1\n2025-08-01,34")}, "cut short"),
        ({"WPU1081": (200, b"DATE,WPU1081\n")}, "WPU1081"),
        ({"WPU1081": (200, b"DATE,WPU10\n2025-07-01,340\n2025-08-01,341\n")}, "WPU1081"),
        ({"WPU1081": (200, b"DATE,WPU1081\n2025-07-01,340\n2025-08-01,0\n")}, "above zero"),
    ],
)
def test_one_bad_reply_changes_nothing(offices, team, replies, reason):
    team.fetch(series=["WPU1017", "WPU1081"])
    offices.months.append("2025-09-01,342")
    offices.series |= replies
    assert reason in team.failure()


@pytest.mark.parametrize(
    ("preset", "series", "reason"),
    [
        ("us-pi", [], 'Did you mean "us-ppi"'),
        ("fred", [], "Name some in the field"),
        ("fred", ["A,B"], "no FRED id"),
        ("fred", ["WPU1017", "TYPO"], "FRED has no series TYPO"),
        ("fred", ["WEEKLY"], "no monthly, quarterly or yearly series"),
        ("de-office", ["YEARS"], "YEARS is yearly.*of its own"),
        ("us-ppi", ["ECI"], "ECI is quarterly.*of its own"),
    ],
)
def test_a_fetch_that_is_refused_stores_nothing(offices, team, preset, series, reason):
    offices.series["TYPO"] = 200, PAGE
    offices.series["ECI"] = offices.csv("ECI", QUARTERS)
    offices.series["YEARS"] = offices.csv("YEARS", [f"{y}-01-01,100" for y in (2022, 2023, 2024)])
    offices.series["WEEKLY"] = offices.csv("WEEKLY", [f"2024-01-{d},3" for d in (10, 17, 24)])
    before = team.files()
    with pytest.raises(CostcastError, match=reason):
        team.fetch(preset, series)
    assert team.files() == before


def test_a_quarterly_id_has_a_data_set_of_its_own(offices, team):
    offices.series["ECI"] = offices.csv("ECI", QUARTERS)
    assert "1 series to 2024-Q3" in team.fetch(series=["ECI"])


def own_file(team, **options):
    importer = Importer(team.workspace.folder.parent, team.workspace)
    importer.add("indices", index_file([100], "2025-01", "Own"), **options)


def test_an_import_adds_to_a_fetched_data_set_and_with_replace_ends_its_updates(team):
    team.fetch()
    own_file(team)
    assert "2 series" in team.update()
    with pytest.raises(InputError, match="holds the preset fred"):
        team.fetch("de-office")
    own_file(team, replace=True)
    assert team.update() == ""
    with pytest.raises(InputError, match="holds imported files"):
        team.fetch()


def test_a_refresh_with_nothing_fetched_loads_no_http_library(team):
    own_file(team)
    code = (
        "import pathlib, sys, costcast_server.cli\n"
        "from costcast.imports.offices import fetch; from costcast.workspace import folder\n"
        "workspace = folder.Workspace.open(pathlib.Path(sys.argv[1]))\n"
        "print(fetch.update_fetched(workspace, print), {'httpx', 'pandas'} & set(sys.modules))"
    )
    said = subprocess.check_output([sys.executable, "-c", code, team.workspace.folder], text=True)
    assert said.strip() == "[] set()"
