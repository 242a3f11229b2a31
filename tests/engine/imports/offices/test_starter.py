import runpy
from pathlib import Path

import pandas as pd
import platformdirs
import pytest
from pytest import approx

from commands import add_settings, copy_home, run
from costcast import calc, starter
from costcast.errors import InputError
from costcast.imports.offices.presets import PRESETS
from costcast.starter import add_starter, starter_values
from costcast.workspace.datasets import Key
from costcast.workspace.journal import load_dataset
from costcast.workspace.registry import workspace_for_import
from importer import index_file
from needs import shared

SCRIPT = Path(__file__).parents[4] / "scripts/make_starter_data.py"
KEY = Key("indices", "us-ppi")


def test_the_script_makes_the_file_that_is_shipped():
    made = runpy.run_path(SCRIPT)["starter_table"](shared("data/indices"))
    assert made == Path(starter.__file__).with_name("bls.csv").read_text("utf-8")


def test_every_series_is_current_and_has_the_presets_name_and_a_credit():
    values = starter_values()
    assert {max(each) for each in values.prices.values()} == {starter.LATEST}
    assert values.labels.items() < PRESETS["us-ppi"].labels.items()
    assert all("Bureau of Labor Statistics" in values.covers[series] for series in values.prices)
    assert values.prices["PCU23811X23811X"]["2025-08"] == 186.798
    assert values.macro["cpi"]["2024-11"] == 315.493


@pytest.fixture
def home(started_home, offices, tmp_path):
    return copy_home(started_home, tmp_path / "home")


def test_with_no_workspace_a_formula_names_the_command_that_makes_one(tmp_path):
    assert "`costcast start`" in run(tmp_path, "calc", "ESCALATE", *starter.EXAMPLE, status=1)


def test_one_command_makes_escalate_answer_with_no_network(home):
    value = calc("ESCALATE", *starter.EXAMPLE)
    assert 1_000_000 < value < 1_250_000
    assert f"{value:,.0f}" in (home / "printed.txt").read_text("utf-8")


def test_starting_again_and_refreshing_change_nothing(home, offices):
    files = set((home / "workspace").rglob("*"))
    assert "nothing was added" in run(home, "start")
    assert "Nothing has changed" in run(home, "refresh")
    assert set((home / "workspace").rglob("*")) == files
    assert not offices.requests


def test_ready_trades_answer_to_their_codes_and_names(home):
    concrete = starter_values().prices["PCU23811X23811X"]
    for name in (
        3,
        "03",
        "Division 03",
        "Div 03",
        "03 - Concrete",
        "concrete",
        "us-ppi/03 Concrete",
    ):
        factor = calc("ESCALATE", 1, name, "2020-02", "2025-08")
        assert factor == approx(concrete["2025-08"] / concrete["2020-02"])
    assert calc("ESCALATE", 1, "B20", "2025-Q2", "2028-Q1", percentile="P80", basis="real") > 1
    assert "model-labelled" in run(home, "trades")


def test_a_teams_own_basket_and_view_apply_to_ready_trades(home):
    own = '[baskets.Concrete]\nbase = "2021-01"\nweights = { Cement = 1 }'
    add_settings(home / "workspace", f'{own}\n[views."26"]\nrate = 0.1\nreason = "Data centres"')
    assert 'no longer stand for a ready trade: "03 Concrete"' in run(home, "refresh")
    dates = "2020-02", "2028-02"
    assert calc("ESCALATE", 1, "03", *dates) == approx(calc("ESCALATE", 1, "Cement", *dates))
    assert calc("ESCALATE", 1, "Electrical", "2026-02", "2027-02") == approx(1.1)


def test_the_default_workspace_is_among_the_users_documents(monkeypatch, tmp_path):
    # An add-in starts the server with the usual folder in this variable.
    monkeypatch.setenv("COSTCAST_HOME", str(tmp_path / "data"))
    monkeypatch.setattr(platformdirs, "user_data_path", lambda *_: tmp_path / "data")
    monkeypatch.setattr(platformdirs, "user_documents_path", lambda: tmp_path / "Documents")
    assert workspace_for_import(None).folder == tmp_path / "Documents/Costcast workspace"


@pytest.mark.parametrize("name", ["us-ppi", "other"])
def test_a_workspace_with_indices_is_left_alone(team, name):
    team.fetch("us-ppi", [], name=name)
    before = team.files()
    assert f"already ({name}), so nothing was added" in add_starter(team.workspace)
    assert team.files() == before


def real_revisions():
    """By series, the factors by which BLS revised the four months that were last in 2023."""
    older, newer = (
        pd.read_csv(shared(f"data/indices/{name}.csv")).set_index(["series", "period"])["value"]
        for name in ("us_monthly", "us_trades_monthly")
    )
    factors = (newer / older).dropna().groupby("series").tail(4)
    return {series: list(own) for series, own in factors.groupby("series")}


@pytest.mark.slow
def test_a_fetch_extends_the_starter_data_and_revises_its_preliminary_months(offices, team):
    add_starter(team.workspace)
    shipped, revisions = starter_values(), real_revisions()
    for series, values in shipped.prices.items():
        factors = revisions.get(series, [1.004, 0.99, 1.01, 1.02])
        last = zip(sorted(values)[-4:], factors, strict=True)
        new = values | {month: round(values[month] * factor, 3) for month, factor in last}
        new["2025-09"] = new["2025-08"]
        offices.series[series] = offices.csv(series, [f"{m}-01,{v}" for m, v in new.items()])
    months = pd.period_range("1947-02", "2025-09", freq="M").astype(str)
    cpi = pd.Series(shipped.macro["cpi"]).reindex(months).interpolate().round(3)
    offices.series["CPIAUCNS"] = offices.csv("CPIAUCNS", [f"{m}-01,{v}" for m, v in cpi.items()])

    assert "57 series to 2025-09" in team.fetch("us-ppi", [], name="us-ppi")
    data = load_dataset(team.workspace, KEY)
    assert {each.period for each in data.revisions} == {"2025-05", "2025-06", "2025-07", "2025-08"}
    assert data.prices["WPU057303"]["2025-08"] == approx(307.439 * revisions["WPU057303"][-1], 1e-5)
    assert data.macro["cpi"] == cpi.to_dict()
    assert "preliminary" not in str(data.covers)
    assert "nothing new" in team.update()


@pytest.mark.slow
def test_a_fetch_still_knows_the_starter_data_after_an_import_into_it(team, tmp_path):
    add_starter(team.workspace)
    (path := tmp_path / "own.csv").write_text(index_file([100], "2025-01", "Own"))
    run(
        tmp_path,
        "import",
        "indices",
        path,
        "--name",
        "us-ppi",
        "--workspace",
        team.workspace.folder,
    )
    with pytest.raises(InputError, match="holds the preset us-ppi, not de-office"):
        team.fetch("de-office", name="us-ppi")
