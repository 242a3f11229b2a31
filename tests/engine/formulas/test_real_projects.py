"""Price dates, siblings and wording, on Cambridge's buildings and Michigan's lettings."""

import re
import shutil

import pandas as pd
import pytest
from pytest import approx

import costcast
from costcast.workspace.folder import Workspace
from costcast.workspace.refresh import refresh
from costcast_server.pages import home
from needs import shared
from pages_client import Pages

DEVICES = ("minor traffic devices", 2_500_000, "2026-06")


@pytest.fixture
def calc(real_home):
    return lambda *call: costcast.calc(*call, workspace=real_home / "workspace")


def total(calc, day, *known):
    return calc("SUBCOSTS", "cambridge", 66000, day, *known)[-1][1]


def rows(table):
    return {label: rest for label, *rest in table}


def test_a_building_follows_its_index_as_escalate_does(calc):
    factor = calc("ESCALATE", 1, "us/WPU801103", "2027-01", "2031-01")
    assert total(calc, "2031-01") / total(calc, "2027-01") == approx(factor, rel=1e-9)
    assert total(calc, "2027-06") > 1.3 * total(calc, "2019-06")
    said = rows(calc("EXPLAIN", "SUBCOSTS", "cambridge", 66000, "2031-08"))
    assert said["Price index"][0] == "us/WPU801103"
    assert said["Age of data, years"][0] == 5


def test_the_dates_factor_is_the_move_of_the_index_and_names_are_readable(calc):
    said = rows(calc("EXPLAIN", "SUBCOSTS", "cambridge", 66000, "2028-06", "height_ft", 60))
    factor, note = said["Factor: Date"]
    assert factor == approx(calc("ESCALATE", 1, "us/WPU801103", "2026-08-15", "2028-06"))
    now, then = map(float, re.findall(r"[\d.]+(?= for )", note))
    assert now / then == approx(factor, rel=1e-5)
    assert said["Size"][1] == "Gross floor area (sq ft)"
    assert "Factor: Height (ft)" in said
    heads = calc("COMPARABLES", "SUBCOSTS", "cambridge", 66000, "2028-06", "height_ft", 60)[0]
    assert (heads[2], heads[-1]) == ("Gross floor area (sq ft)", "Height (ft)")


def test_comparables_are_carried_as_escalate_would_carry_them(calc):
    table = calc("COMPARABLES", "SUBCOSTS", "cambridge", 66000, "2030-06")
    for _, day, _, value, adjusted, *_ in table[1:]:
        assert adjusted == approx(calc("ESCALATE", value, "us/WPU801103", day, "2030-06"))


def test_road_work_takes_the_long_run_rate_where_only_buildings_have_an_index(calc):
    assert rows(calc("EXPLAIN", "LSPRICE", *DEVICES))["Price index"][0] == "3.00% a year"
    for _, day, _, value, adjusted, *_ in calc("COMPARABLES", "LSPRICE", *DEVICES)[1:]:
        years = (pd.Timestamp("2026-06-15") - pd.Timestamp(day)).days / 365.25
        assert adjusted == approx(value * 1.03**years, rel=1e-3)


def test_square_feet_alone_bring_a_steady_rate_and_the_offer_of_a_us_index(real_home, tmp_path):
    folder = shutil.copytree(real_home / "workspace", tmp_path / "workspace")
    settings = folder / "costcast.toml"
    settings.write_text(settings.read_text("utf-8").replace('index = "us/WPU801103"', ""), "utf-8")
    edition, _, _, notes = refresh(Workspace.open(folder))
    assert any("country of the index us/WPU801103. Say where" in note for note in notes)

    def calc(*call):
        return costcast.calc(*call, workspace=folder)

    rate = edition.histories.find("subcosts", "cambridge").predictor.index.rate
    assert 0.02 < rate < 0.05
    assert total(calc, "2027-06") > 1.2 * total(calc, "2019-06")
    assert total(calc, "2032-06") / total(calc, "2027-06") == approx((1 + rate) ** 5)
    said = rows(calc("EXPLAIN", "SUBCOSTS", "cambridge", 66000, "2027-06"))
    assert "own trend" in said["Price index"][1]


@pytest.mark.parametrize(("country", "index"), [("us", "us/WPU801103"), ("other", "")])
def test_the_home_page_asks_once_for_the_country_whose_index_histories_take(
    real_home, tmp_path, monkeypatch, country, index
):
    folder = shutil.copytree(real_home / "workspace", tmp_path / "workspace")
    settings = folder / "costcast.toml"
    settings.write_text(settings.read_text("utf-8").replace('index = "us/WPU801103"', ""), "utf-8")
    pages, refreshes = Pages(Workspace.open(folder)), []
    monkeypatch.setattr(home, "launch", lambda workspace, _: refreshes.append(refresh(workspace)))
    assert "Where are your projects?" in pages.open("")
    pages.open("country", {"country": "atlantis"})
    assert pages.reply.status_code == 400
    assert "Where are your projects?" not in pages.open("country", {"country": country})
    ((edition, _, _, notes),) = refreshes
    assert edition.histories.find("subcosts", "cambridge").index == index
    assert not any("steady rate" in note for note in notes)


def test_sibling_buildings_count_once(calc):
    schemes = pd.read_csv(shared("data/buildings/cambridge.csv"), index_col=0)["group_id"]
    for area in (60000, 135000):
        labels = [row[0] for row in calc("COMPARABLES", "SUBCOSTS", "cambridge", area, "2027-06")]
        assert schemes[labels[1:]].nunique() == 10


def test_a_true_attribute_does_not_widen_the_range(calc):
    def width(*known):
        return total(calc, "2027-06", *known, "P90") / total(calc, "2027-06", *known, "P10")

    assert width("dwelling_units", 60) <= 1.02 * width(None, None)


def test_negative_units_are_refused(calc):
    with pytest.raises(costcast.InputError, match="cannot be -60"):
        total(calc, "2027-06", "dwelling_units", -60)


@pytest.mark.parametrize("text", ["HMA mill and overlay", "mill & fill", "2in mill, HMA ovly"])
def test_an_estimators_words_find_resurfacing_jobs(calc, text):
    in_full = "hot mix asphalt cold milling and resurfacing"
    price = calc("LSPRICE", *DEVICES, "description", text)
    assert price == approx(calc("LSPRICE", *DEVICES, "description", in_full), rel=0.1)
    table = calc("COMPARABLES", "LSPRICE", *DEVICES, "description", text)
    assert sum("resurfacing" in row[-1] for row in table[1:]) >= 9


def test_nonsense_is_priced_as_a_blank_and_the_result_says_so(calc):
    call = ("LSPRICE", *DEVICES, "description", "asdf qwer")
    assert calc(*call) == calc(*call[:4])
    said = rows(calc("EXPLAIN", *call))
    assert said["Attributes given"][0] == 0
    assert "counts as blank" in said["Warning"][1]
    assert calc("COMPARABLES", *call)[0][-1] == "Description (unfamiliar, so not used)"


def test_comparables_show_their_bidders(calc):
    bidders = pd.read_csv(shared("data/bids/michigan.csv"), index_col=0)["n_bidders"]
    table = calc("COMPARABLES", "BIDRATIO", 2e6, None, "2026-06", "bidders", 3)
    assert [row[-1] for row in table[1:]] == bidders[[row[0] for row in table[1:]]].tolist()
