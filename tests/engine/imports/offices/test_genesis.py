import json
import os
import subprocess
from itertools import pairwise

import pytest
from pytest import approx

from commands import command
from costcast.errors import InputError
from costcast.home import home
from costcast.imports.offices.genesis import _TRADES, other_names
from needs import shared

TABLE = "61261-0002"
EARTH = {"T1": "Erdarbeiten"}
VALUES = [round(100 * 1.02**place, 1) for place in range(16)]


def test_the_excerpt_gives_office_trades_without_vat_under_both_languages(offices, team):
    team.fetch("de-office", [])
    data, before = team.data(), team.files()
    assert data.prices == {"BPNB443": {"2025-Q2": 136.1}, "BPNB535": {"2025-Q1": 143.0}}
    assert data.labels["BPNB443"] == "Trockenbauarbeiten"
    assert data.aliases == {
        "BPNB443": ["drywall works"],
        "BPNB535": [
            "Elektro-, Sicherheits- und Informationstechnische Anlagen",
            "electrical, security, and information technology systems",
        ],
    }
    assert "without VAT" in data.covers["BPNB443"]
    assert list(data.macro) == ["cpi", "gdp", "rate"]
    assert data.macro["cpi"] == {"2025-01": 120.3, "2025-02": 120.8}
    assert "nothing new" in team.update()
    assert team.files() == before


@pytest.mark.parametrize(
    ("preset", "building"),
    [("de-office", "BPNG1"), ("de-residential", "BPNBK"), ("de-industrial", "BPNG2")],
)
def test_the_request_names_the_building_and_the_token_goes_to_genesis_alone(
    offices, team, preset, building
):
    rows = offices.excerpt.replace("BPNG1", building)
    offices.tables[TABLE] = offices.zipped(rows)
    team.fetch(preset, [])
    (form,) = (fields for fields, _ in offices.requests if fields.get("name") == TABLE)
    assert int(form.pop("endyear")) >= 2026
    assert form == {
        **{"name": TABLE, "area": "all", "format": "ffcsv", "language": "de", "startyear": "1958"},
        **{"classifyingvariable1": "STEMW1", "classifyingkey1": "STEMW2"},
        **{"classifyingvariable2": "BAUAR1", "classifyingkey2": building},
    }
    for fields, headers in offices.requests:
        login = (None, None) if "id" in fields else ("made-up-token", "")
        assert (headers["username"], headers["password"]) == login


def test_missing_marks_are_gaps(offices, team):
    offices.tables[TABLE] = offices.trades(EARTH, [99.5, "-", "/", "x", 101.0])
    team.fetch("de-office", [])
    assert team.data().prices["T1"] == {"2020-Q1": 99.5, "2021-Q1": 101}


def test_a_monthly_id_joins_at_each_quarters_middle_month(offices, team):
    rows = [f"2025-0{month}-01,{100 + month}" for month in range(1, 8)]
    offices.series["WPU1017"] = offices.csv("WPU1017", rows)
    team.fetch("de-office")
    assert team.data().prices["WPU1017"] == {"2025-Q1": 102, "2025-Q2": 105}


def test_a_new_base_year_and_a_new_label_move_no_escalation(offices, team):
    offices.tables[TABLE] = offices.trades(EARTH, VALUES)
    team.fetch("de-office", [])
    rebased = [round(value / VALUES[8] * 100, 1) for value in VALUES[8:]]
    offices.tables[TABLE] = offices.trades({"T1": "Erdarb."}, rebased, first_year=2022)
    assert "Revised T1 to a new base" in team.update()
    data = team.data()
    steps = [later / earlier for earlier, later in pairwise(data.prices["T1"].values())]
    assert steps == approx([1.02] * 15, abs=0.002)
    assert (data.labels["T1"], data.aliases["T1"]) == ("Erdarbeiten", ["earthworks", "Erdarb."])
    assert [each.period for each in data.revisions] == [None]
    assert "nothing new" in team.update()


def test_a_table_that_is_too_large_comes_in_parts(offices, team):
    def part(fields):
        first, last = int(fields["startyear"]), min(int(fields["endyear"]), 2023)
        if last - first > 12:
            return 200, offices.recorded("genesis/tablefile_12531-0043_status98_de.json")
        if (first := max(first, 1990)) > last:
            return 200, offices.recorded("genesis/tablefile_63121-0001_status104_de.json")
        return offices.trades(EARTH, [100] * 4 * (last - first + 1), first)

    offices.tables[TABLE] = part
    team.fetch("de-office", [])
    assert len(team.data().prices["T1"]) == 4 * 34


@pytest.mark.parametrize("table", [TABLE, "61111-0002"])
@pytest.mark.parametrize(
    ("file", "reason"),
    [
        ("tablefile_61111-0021_status-1_de.json", "status -1"),
        ("tablefile_12531-0043_status98_de.json", "status 98"),
        ("tablefile_12531-0043_status99_de.json", "status 99"),
        ("tablefile_63121-0001_status104_en.json", "no objects matching"),
        ("tablefile_12211-0001_ffcsv_de.zip", "cannot be used"),
        ("tablefile_81000-0001_ffcsv_de.zip", "cannot be used"),
    ],
)
def test_a_recorded_error_or_another_table_changes_nothing(offices, team, table, file, reason):
    team.fetch("de-office", [])
    offices.months.append("2025-09-01,342")
    offices.tables[table] = 200, offices.recorded(f"genesis/{file}")
    assert reason in team.failure()


def test_made_up_errors_are_explained_without_the_token(offices, team):
    team.fetch("de-office", [])

    def status(code):
        return json.dumps({"Status": {"Code": code, "Content": "for made-up-token"}}).encode()

    for reply, reason in [
        ((200, status(2)), "--new-token"),
        ((401, b""), "--new-token"),
        ((200, status(90)), "status 90"),
        ((200, b"<html>Wartung</html>"), "web page"),
        ((200, offices.zipped(offices.excerpt)[1][:-40]), "damaged"),
        (offices.zipped(offices.excerpt.replace(";STEMW2;", ";STEMW1;")), "no index level"),
        (offices.zipped(offices.excerpt.replace("BAUAR4", "BAUAR9")), "layout is new"),
    ]:
        offices.tables[TABLE] = reply
        assert reason in (said := team.failure())
        assert "made-up-token" not in said


@pytest.mark.slow
def test_the_token_is_kept_in_the_users_own_folder(offices, team, monkeypatch):
    team.fetch("de-office", [])
    monkeypatch.delenv("COSTCAST_GENESIS_TOKEN")
    assert "needs a token of your own" in team.failure()
    words = command("fetch", "de-office", "--new-token", "--workspace", team.workspace.folder)
    done = subprocess.run(words, input=b" another-token\r\n", capture_output=True, check=True)
    assert offices.requests[-1][1]["username"] == "another-token"
    assert b"another-token" not in b"".join([done.stdout, done.stderr, *team.files().values()])
    assert os.name == "nt" or (home() / "genesis-token").stat().st_mode & 0o077 == 0
    assert "stays in use" not in team.update()


def test_a_mistyped_token_is_not_shown(team, monkeypatch):
    monkeypatch.setenv("COSTCAST_GENESIS_TOKEN", "made-up\ntöken")
    with pytest.raises(InputError, match="Copy it again") as caught:
        team.fetch("de-office", [])
    assert "made-up" not in str(caught.value)


def test_each_of_the_papers_trades_has_a_german_one_and_none_is_guessed():
    lines = shared("papers/escalation-varx.txt").read_text("utf-8").splitlines()
    papers = {line.split("\t")[0] for line in lines if line.count("\t") == 3}
    names = other_names({german: german for _, german, _ in _TRADES})
    ours = {english for _, english in names.values()}
    assert len(ours & papers) == 33
    # The paper's names for these two, plumbing and carpentry, mean other trades in English.
    assert {"sheet metal works", "joinery works"} <= ours
    assert other_names({"A": "Heizanlagen", "B": "Heizkörper"}) == {}
