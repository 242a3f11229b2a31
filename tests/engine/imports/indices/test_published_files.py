"""Real exports, each checked against figures read off the file."""

import csv

import pytest

from costcast.errors import InputError
from costcast.imports.indices.columns import NAMELESS
from costcast.imports.indices.index_file import read_indices
from costcast.imports.indices.labels import read_labels
from costcast.tables.options import ReadOptions
from index_files import plain
from needs import shared


def read(name, folder="data"):
    found = read_indices(shared(f"{folder}/{name}"), ReadOptions())
    return found, plain(found)


def tidy(name):
    series = {}
    for row in csv.DictReader(shared(f"data/indices/{name}.csv").read_text("utf-8").splitlines()):
        series.setdefault(row["series"], {})[row["period"]] = float(row["value"])
    return series


@pytest.mark.parametrize("name", ["de", "de_macro", "fr_monthly", "us", "us_macro", "us_monthly"])
def test_tidy_files_keep_every_value(name):
    found, series = read(f"indices/{name}.csv")
    assert series == tidy(name)
    assert found.left_out == []


def test_labels():
    labels = read_labels(shared("data/indices/us_labels.csv"), ReadOptions())
    assert (len(labels), labels["WPU057303"]) == (41, "No. 2 diesel")


def test_destatis_buildings_are_quarterly_and_equal_the_tidy_copy():
    name = "baupreisindizes_wohngebaeude_nichtwohngebaeude_originalwert.csv"
    _, series = read(f"formats/indices/{name}")
    assert len(series) == 3
    assert series["Bürogebäude, 2021=100"] == tidy("de")["office"]


def test_destatis_civil_works():
    _, series = read("formats/indices/baupreisindizes_ingenieurbau_instandhaltung_originalwert.csv")
    assert [s["2026-Q2"] for s in series.values()] == [147.8, 133.2, 142.2, 144.0, 136.6]
    assert series["Straßen, 2021=100"]["2000-Q3"] == 60.6


def test_destatis_consumer_prices_without_changes_and_residual():
    found, series = read("formats/indices/verbraucherpreisindex_gesamtindex_bv41.csv")
    assert [s["2026-07"] for s in series.values()] == [125.6]
    assert found.macro == {"Originalwert, 2020=100": "cpi"}
    assert series["Originalwert, 2020=100"]["1997-03"] == 73.0
    assert sum(role.startswith("not used") for role in found.roles.values()) == 6


def test_fred():
    (name, values), *others = read("formats/indices/fred_WPUSI012011.csv")[1].items()
    assert (name, len(values), others) == ("WPUSI012011", 944, [])
    assert (values["1947-01"], values["2025-08"]) == (22.2, 341.692)


def test_insee_goes_by_year_and_month_not_by_the_day_of_publication():
    assert read("formats/indices/insee_bt02.csv")[1] == {NAMELESS: tidy("fr_monthly")["BT02"]}


def test_statistics_canada():
    found, series = read("formats/indices/statcan_18100204.zip")
    assert len(series) == 26
    assert sum(map(len, series.values())) + len(found.left_out) == 11804
    assert (series["v107792869"]["1981-01"], series["v107792907"]["2018-10"]) == (31.0, 118.8)
    assert found.labels["v107792904"] == "Alberta, Electric power selling price under 5000kw"


def test_genesis():
    found, series = read("formats/genesis/61261-0002_five_rows.csv")
    assert series == {
        "STEMW1, BPNBK, BAULEISTBW": {"2025-Q4": 135.0},
        "STEMW1, BPNG1, BPNB470": {"2025-Q4": 147.7},
        "STEMW2, BPNG1, BPNB443": {"2025-Q2": 136.1},
        "STEMW2, BPNG1, BPNB535": {"2025-Q1": 143.0},
    }
    assert found.left_out == [(6, "no value")]
    assert found.labels["STEMW2, BPNG1, BPNB443"].endswith("Bürogebäude, Trockenbauarbeiten")


def test_a_genesis_reply_that_holds_no_table():
    with pytest.raises(InputError, match="JSON"):
        read("formats/genesis/tablefile_12531-0043_status98_de.json")


def fault(name):
    return read(name, "faults")


@pytest.mark.parametrize("name", ["names-above-metadata.xlsx", "names-above-metadata-next.xlsx"])
def test_names_above_metadata(name):
    found, series = fault(name)
    assert (found.labels["Z101A"], found.labels["Z102B"]) == ("Halls", "Bridges")
    assert series["Z101A"]["2022-Q4"] / series["Z101A"]["2020-Q1"] == pytest.approx(1.11)


def test_series_reports():
    (found, first), (_, second) = (fault(f"series-report-20240{m}05.csv") for m in "12")
    assert second == {"XYZ0001": first["XYZ0001"] | {"2024-01": 208.4}}
    assert found.labels == {"XYZ0001": "Gravel, invented"}


def test_percent_columns():
    (values,) = fault("percent-column.csv")[1].values()
    assert values["2023-12"] / values["2022-01"] == pytest.approx(1.1474, abs=5e-5)
    assert list(fault("percent-column-negative.csv")[1]) == ["Custo Obra-Geral(9001)"]


def test_months_down_and_years_across():
    values = fault("months-down-years-across.csv")[1][NAMELESS]
    assert list(values.values()) == [100 + month / 2 for month in range(36)]
    assert (min(values), max(values)) == ("2021-01", "2023-12")


def test_yearly_series():
    assert fault("yearly.csv")[1]["Cost index"]["1997"] == 5564
    assert read("indices/europe_annual.csv")[1] == tidy("europe_annual")


def test_macro_series_and_labels_need_no_option():
    assert read("indices/us_macro.csv")[0].macro == {name: name for name in ("cpi", "gdp", "rate")}
    found, series = read("indices/us_labels.csv")
    assert (series, found.summary) == ({}, "41 labels")


@pytest.mark.parametrize("name", ["brazil", "de_states", "uk", "us_highway", "us_trades_monthly"])
def test_no_real_price_series_is_taken_for_a_change_or_a_macro_series(name):
    found, series = read(f"indices/{name}.csv")
    assert (series, found.macro) == (tidy(name), {})
