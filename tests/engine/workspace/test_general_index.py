"""Which index moves a history's prices when the settings name none."""

from datetime import date

import pytest

from costcast.escalation.trades import FittedPanel
from costcast.imports.offices.presets import PRESETS
from costcast.unitprices.bid_lines import BidLines
from costcast.workspace.datasets import HistoryData
from costcast.workspace.general_index import general_index, is_of_its_country
from made import outlook

US = {key: label for group in PRESETS["us-ppi"].fred.values() for key, label in group.items()}
GERMAN = {"B1": "Bauleistungen am Bauwerk", "B2": "Betonarbeiten"}
BUILDING_TYPES = {"WPU801102": "", "WPU801103": "", "WPU801101": ""}
DAYS = [date(2022, 3, 1), date(2026, 3, 1)]


def chosen(panels, size="area", kind="subcosts", name="past", days=DAYS, lines=None):
    fitted = [FittedPanel(key, outlook(list(each)), each) for key, each in panels.items()]
    history = HistoryData(
        kind=kind, ids=[], dates=[], size_name=size, sizes=[], amounts={}, attributes={}
    ).model_copy(update={"lines": lines})
    trade = general_index([t for panel in fitted for t in panel.series()], history, name, days)
    return trade and trade.full_name


def test_the_presets_have_a_general_index():
    assert chosen({"us-ppi": US}).startswith("us-ppi/WPU801")
    assert chosen({"us-ppi": US}, "length_miles") == "us-ppi/WPUIP231231"
    assert chosen({"us-ppi": US}, "cost", "lumpsums", "highways") == "us-ppi/WPUIP231231"
    assert chosen({"de-office": GERMAN}) == "de-office/B1"


def test_bid_lines_follow_the_index_for_roads():
    lines = BidLines.joined([]).packed()
    assert chosen({"us-ppi": US}, "low bid", "unitprices", lines=lines) == "us-ppi/WPUIP231231"


def test_a_history_takes_its_own_type_of_building_or_else_offices():
    assert chosen({"us": BUILDING_TYPES}, name="schools") == "us/WPU801102"
    assert chosen({"us": BUILDING_TYPES}) == "us/WPU801103"


@pytest.mark.parametrize(
    "title", ["Construction Cost Index", "All-in tender price index", "all_work", "Baupreisindex"]
)
def test_a_teams_own_series_is_known_by_its_title(title):
    assert chosen({"own": {title: "", "Steel": ""}}) == f"own/{title}"


def test_no_material_or_single_trade_is_ever_taken():
    titles = ["Construction materials", "Construction wages", "Building paper", "Roofing", "Index"]
    titles += ["Construction machinery", "Prefabricated metal buildings", "Office furniture"]
    assert chosen({"own": dict.fromkeys(titles, "")}) is None


def test_the_headings_tell_the_country():
    both = {"us": BUILDING_TYPES, "de-office": GERMAN}
    assert chosen(both, "gross_floor_area_sqft") == "us/WPU801103"
    assert chosen(both, "BGF (m²)") == "de-office/B1"
    assert chosen(both) is None
    assert chosen({"us": BUILDING_TYPES}, "Area m2") is None
    assert chosen({"de-office": GERMAN}, "Area (SF)") is None


@pytest.mark.parametrize(
    ("panel", "name", "attributes", "is_shown"),
    [
        (BUILDING_TYPES, "toronto", {"City": ["Toronto, Ontario"]}, False),
        (BUILDING_TYPES, "past", {"Street": ["Ohio Street"]}, False),
        (BUILDING_TYPES, "north-carolina", {}, True),
        (BUILDING_TYPES, "past", {"DBE goal": [5.0]}, True),
        (BUILDING_TYPES, "past", {"City": ["Austin, Texas"]}, True),
        (GERMAN, "wien", {"Nutzfläche": [5.0]}, False),
        (GERMAN, "schulen-deutschland", {}, True),
        ({"Construction cost index": ""}, "toronto", {}, True),
    ],
)
def test_units_and_language_do_not_show_a_country(panel, name, attributes, is_shown):
    trade = next(iter(FittedPanel("set", outlook(list(panel)), panel).series()))
    columns = {"ids": ["1"], "dates": [None], "sizes": [1.0], "attributes": attributes}
    history = HistoryData(kind="subcosts", size_name="area_sqft", amounts={}, **columns)
    assert is_of_its_country(trade, history, name) == is_shown


def test_two_series_that_fit_equally_are_no_clear_choice():
    assert chosen({"de-office": GERMAN, "de-residential": GERMAN}) is None


@pytest.mark.parametrize("day", [date(2019, 6, 1), date(2029, 6, 1)])
def test_an_index_must_be_published_over_the_historys_dates(day):
    assert chosen({"de-office": GERMAN}, days=[*DAYS, day]) is None
