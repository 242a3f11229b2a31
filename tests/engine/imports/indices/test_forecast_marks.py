"""Past values that a file marks as forecasts are never stored as published ones."""

import pytest

from costcast.errors import InputError
from costcast.imports.indices.index_file import read_indices
from costcast.tables.options import ReadOptions
from importer import Importer
from index_files import plain, read_text, workbook

PUBLISHED = {"2021": 100, "2022": 104, "2023": 109}
DOWN = "Year,Steel\n2021,100\n2022,104\n2023,109\n"
ACROSS = "Trade,2021,2022,2023,2024,2025\n{}Steel,100,104,109,112,115\n"


def beside(heading, actual, forecast):
    rows = [f"{year},{value},{actual}" for year, value in PUBLISHED.items()]
    return "\n".join(
        [f"Year,Steel,{heading}", *rows, f"2024,112,{forecast}", f"2025,115,{forecast}\n"]
    )


@pytest.mark.parametrize(
    "content",
    [
        beside("Status", "Actual", "Forecast"),
        beside("Type", "Actual", "Estimate"),
        beside("Notes", "", "projected at 3% a year"),
        beside("", "", "est."),
        beside("Comment", "", "assumed 4% escalation"),
        beside("Source", "BLS", "Consultant estimate"),
        beside("Sample", "", "Forecast"),
        f"{DOWN}2024f,112\n2025p,115\nf = forecast, p = projection\n",
        beside("Art", "Ist", "Prognose"),
        beside("A/F", "A", "F"),
        beside("Basis", "A", "E"),
        beside("OBS_FLAG", "", "f"),
        beside("Forecast?", "No", "Yes"),
        beside("is_forecast", "0", "1"),
        "Status,Year,Steel\nActual,2021,100\n,2022,104\n,2023,109\nForecast,2024,112\n,2025,115\n",
        f"{DOWN}2024 (forecast),112\n2025 (forecast),115\n",
        f"{DOWN}2024E,112\n2025F,115\n",
        f"{DOWN}2024,112 f\n2025,115 (proj.)\n",
        f"{DOWN}2024*,112\n2025,115*\n* Forecast\n",
        f"{DOWN}2024,112 (p)\n2025 (p),115\n(p) projected\n",
        f"{DOWN}Forecast,\n2024,112\n2025,115\n",
        f"{DOWN}\nForecast\nYear,Steel\n2024,112\n2025,115\n",
        "Year,Steel\nForecast\n2025,115\n2024,112\nActual\n2023,109\n2022,104\n2021,100\n",
        "Year,Steel,Steel (forecast)\n2021,100,\n2022,104,\n2023,109,109\n2024,,112\n2025,,115\n",
        "series,kind,year,value\nSteel,Actual,2021,100\nSteel,Actual,2022,104\n"
        "Steel,Actual,2023,109\nSteel,Forecast,2023,107\nSteel,Forecast,2024,112\n",
        ",Actual,,,Forecast,\n" + ACROSS.format(""),
        ACROSS.format("Status,Actual,Actual,Actual,Forecast,Forecast\n"),
        ACROSS.format("") + "Status,A,A,A,F,F\n",
        ACROSS.format("").replace("2024,2025", "2024e,2025e"),
    ],
)
def test_marked_values_are_left_out_and_named(tmp_path, content):
    found = read_text(tmp_path, content)
    assert plain(found) == {"Steel": PUBLISHED}
    assert "a forecast" in " ".join([*found.remarks(), *found.roles.values()])
    assert not found.doubts


def test_a_sheet_of_forecasts_is_left_out(tmp_path):
    header = ["Year", "Steel"]
    published, later = [header, *map(list, PUBLISHED.items())], [header, [2024, 112], [2025, 115]]
    path = workbook(tmp_path / "index.xlsx", Published=published, Forecast=later)
    assert plain(read_indices(path, ReadOptions())) == {"Steel": PUBLISHED}


def test_a_mark_on_a_year_holds_for_its_quarters(tmp_path):
    content = "Year,Quarter,Steel\n2023,Q3,100\n,Q4,101\n2024 (forecast),Q1,102\n,Q2,103\n"
    assert plain(read_text(tmp_path, content)) == {"Steel": {"2023-Q3": 100, "2023-Q4": 101}}


def test_a_lone_column_headed_estimate_is_published(tmp_path):
    assert plain(read_text(tmp_path, DOWN.replace("Steel", "Estimate"))) == {"Estimate": PUBLISHED}


def test_a_mark_on_the_first_forecast_alone_stops_the_import(tmp_path):
    content = beside("Notes", "", "forecast").removesuffix("forecast\n") + "\n"
    assert "later periods are not" in Importer(tmp_path).refusal("indices", content)


def test_each_series_goes_by_its_own_flags(tmp_path):
    content = (
        "Month,Steel,Steel status,Glass,Glass status\n"
        "2024-01,100,,200,\n2024-02,101,,201,\n2024-03,102,forecast,202,\n"
    )
    found = plain(read_text(tmp_path, content))
    assert (list(found["Steel"].values()), list(found["Glass"].values())) == (
        [100, 101],
        [200, 201, 202],
    )


@pytest.mark.parametrize(
    "content",
    [
        beside("Status", "final", "provisional"),
        beside("Notes", "", "above forecast"),
        beside("Status", "", "first estimate"),
        beside("OBS_FLAG", "", "e"),
        beside("Measure", "Estimate", "Estimate"),
        f"{DOWN}2024,112 (e)\n2025,115*\n* Provisional; (e) estimated\n",
    ],
)
def test_an_office_s_provisional_figures_are_published(tmp_path, content):
    assert plain(read_text(tmp_path, content)) == {"Steel": PUBLISHED | {"2024": 112, "2025": 115}}


def test_a_file_of_forecasts_alone_is_refused(tmp_path):
    with pytest.raises(InputError, match="Every value is marked as a forecast"):
        read_text(tmp_path, beside("Status", "Forecast", "Forecast"))


@pytest.mark.parametrize(
    "content",
    [
        f"{DOWN}Note: figures in italics are forecasts\n",
        f"Actual and forecast\n{DOWN}",
        f"{DOWN}Note: 2022 and 2023 are estimates\n",
    ],
)
def test_a_mention_of_forecasts_that_marks_no_value_stops_the_import(tmp_path, content):
    team = Importer(tmp_path)
    assert "marks no value as a forecast" in team.refusal("indices", content)
    assert team.add("indices", content, accept=True).prices == {"Steel": PUBLISHED}
