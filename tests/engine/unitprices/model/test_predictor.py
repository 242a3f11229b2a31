"""Pricing with a fitted model: finding items, percentiles, the working, and storage."""

import json
import math
import subprocess
import sys
from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from costcast import InputError, UnavailableError
from costcast.projects.price_level import SteadyRate
from costcast.projects.storage import unpack
from costcast.unitprices import explain
from costcast.unitprices.history import read_bids
from costcast.unitprices.schedule import Line
from simulated_bids import simulated_bids, split

SCHEDULE = [
    Line("Mobilization", 1),
    Line("403-100", 5000),
    Line("203-100", 7000, 21.0),
    Line("202-100", 600),
    Line("700-000", 5000),
]


@pytest.fixture
def letting(predictor):
    return predictor.letting(date(2023, 6, 2), {"County": "north"})


@pytest.mark.parametrize(
    ("typed", "code", "unit"),
    [
        ("403100", "403-100", "TON"),
        (" asphalt  SURFACE course ", "403-100", "TON"),
        ("403-100 Asphalt Surface Course", "403-100", "TON"),
        ("Mobilization, Max", "626-000", "LS"),
        ("63010", "0630-10", "HOUR"),
        ("202-300 (each)", "202-300", "EA"),
        ("Removal of Curb [Ft]", "202-300", "LF"),
    ],
)
def test_items_are_found_as_people_type_them(predictor, typed, code, unit):
    assert predictor.catalogue.find(typed)[:2] == (code, unit)


@pytest.mark.parametrize(
    ("line", "kind", "message"),
    [
        (Line("Asphalt Surfase Course", 9), UnavailableError, r'Did you mean "403-100 \(TON\)"'),
        (Line("Sidewalk Removal", 9), UnavailableError, r'Did you mean "202-100 \(SY\)"'),
        (Line("403-101", 9), UnavailableError, r'Did you mean "403-100 \(TON\)"'),
        (Line("403-100", 9, unit="SY"), UnavailableError, '"403-100" is bid in TON, not in "SY"'),
        (Line("403-100 (SY)", 9), UnavailableError, '"403-100" is bid in TON, not in "SY"'),
        (Line("403-010 (TON)", 9), UnavailableError, r'Did you mean "403-100 \(TON\)"'),
        (Line("202-300", 9), InputError, r'more than one unit.*"202-300 \(EA\)"'),
        (Line("403-100", -9), InputError, 'quantity of "403-100" is -9'),
        (Line("403-100", math.nan), InputError, "quantity of"),
        (Line("403-100", 9, -1.0), InputError, 'own price of "403-100" is -1'),
        (Line(" ", 9), InputError, "item is blank"),
    ],
)
def test_a_bad_line_fails_alone_and_fails_the_total(predictor, letting, line, kind, message):
    prices = predictor.price([*SCHEDULE, line], letting)
    assert np.isnan(prices.unit_prices()).tolist() == [False] * len(SCHEDULE) + [True]
    with pytest.raises(kind, match=f"Line 6: .*{message}"):
        prices.total()
    with pytest.raises(kind, match=message):
        predictor.unit_price(line, letting)


def test_a_lump_sum_needs_no_max_except_in_an_edition_from_before_that_rule():
    bids = simulated_bids(12).replace({"Mobilization": "Mobilization, Max"})
    catalogue = read_bids(bids, SteadyRate(0, 0)).catalogue
    assert catalogue.find("mobilization").code == "626-000"
    with pytest.raises(UnavailableError, match='which is "Mobilization, Max"'):
        replace(catalogue, reads_free_wording=False).find("Mobilization")


def test_search_finds_by_words_or_by_spelling(predictor):
    assert [each.code for each in predictor.catalogue.search("pipe 16")] == ["603-16"]
    assert predictor.catalogue.search("excavaton")[0].code == "203-100"


def test_an_unknown_item_takes_its_own_price(predictor, letting):
    prices = predictor.price([*SCHEDULE, Line("Gazebo", 2, 70_000)], letting)
    assert prices.unit_price(5) == approx(70_000, rel=0.1)
    assert prices.unit_price(5, 0.1) < 65_000 < 75_000 < prices.unit_price(5, 0.9)
    assert prices.total() - predictor.price(SCHEDULE, letting).total() == approx(150_000, rel=0.25)


def test_new_wording_keeps_an_established_price(predictor, letting):
    reworded = Line("403-100", 4000, description="Hot mix, top lift")
    usual = predictor.unit_price(Line("403-100", 4000), letting)
    assert predictor.unit_price(reworded, letting) == approx(usual, rel=0.05)


@pytest.mark.parametrize("level", [0.01, 0.5, 0.99])
@pytest.mark.parametrize("own", [None, 14.0])
def test_amounts_are_smooth_and_increasing_in_quantity(predictor, letting, level, own):
    quantities = np.geomspace(0.01, 1e7, 140)
    lines = [Line("202-100", quantity, own) for quantity in quantities]
    within = [predictor.unit_price(line, letting, level, SCHEDULE) for line in lines]
    for prices in (within, predictor.price_each(lines, letting).unit_prices(level)):
        growth = np.diff(np.log(prices * quantities)) / np.diff(np.log(quantities))
        assert 0.09 < growth.min() <= growth.max() < 2


def test_percentiles_are_in_order_and_totals_are_correlated(predictor, letting):
    prices, levels = predictor.price(SCHEDULE, letting), np.arange(1, 100) / 100
    amounts = np.array([prices.unit_prices(q) for q in levels]) * [e.quantity for e in SCHEDULE]
    assert (np.diff(amounts[:, :4], axis=0) > 0).all()
    assert amounts[:, 4] == approx(5000)
    totals, above = prices.totals(levels), amounts[89] - amounts[49]
    assert (np.diff(totals) > 0).all()
    assert np.sqrt(above @ above) < totals[89] - totals[49] < above.sum()
    assert prices.risk_shares().sum() == approx(1)
    with pytest.raises(InputError, match="out of range"):
        prices.total(0.999)


def test_the_total_of_one_line_is_its_amount(predictor, letting):
    prices = predictor.price([Line("202-100", 600), Line("403-100", 0)], letting)
    for level in (0.05, 0.5, 0.9):
        assert prices.total(level) == approx(600 * prices.unit_price(0, level), rel=0.005)


def test_a_line_takes_its_place_in_the_schedule(predictor, letting):
    expected = predictor.price(SCHEDULE, letting).unit_price(2)
    assert predictor.unit_price(Line("Excavation", 7000), letting, schedule=SCHEDULE) == expected
    assert predictor.placed(Line("Flagging", 9), SCHEDULE)[1] == len(SCHEDULE)
    curbs = [Line("202-300 (LF)", 9, 7.0), Line("202-300 (EA)", 9, 350.0)]
    assert predictor.placed(Line("202-300 (Each)", 9, math.nan), curbs)[0][1].own_price == 350


def test_a_table_gives_the_same_prices_and_names_its_errors(model, letting):
    table = pd.DataFrame([*SCHEDULE, Line("Gazebo", 1)], index=list("abcdef"))
    table = table.drop(columns="limits").assign(letting_date="2023-06-02", county="North")
    expected = model.predictor.price(SCHEDULE, letting)
    assert model.predict(table)["p90"].tolist()[:5] == approx(expected.unit_prices(0.9))
    assert model.totals(table[:5])["p50"].tolist() == approx([expected.total()])
    assert model.errors(table).index.tolist() == ["f"]
    for ask in (lambda: model.totals(table), lambda: model.predict(table[5:])):
        with pytest.raises(UnavailableError, match='no bids for "Gazebo"'):
            ask()
    with pytest.raises(UnavailableError, match='Did you mean "county"'):
        model.predict(table.rename(columns={"county": "countty"}))


def test_a_table_keeps_to_a_printed_cap(model):
    table = pd.DataFrame({"item": ["626-000"], "description": "Mobilization, Max$900.00"})
    assert model.predict(table.assign(quantity=1, letting_date="2023-06-02"))["p90"][0] == 900


def test_the_working_leads_from_the_weighted_average_to_the_price(predictor, letting, bids):
    working = explain.working(predictor, SCHEDULE[2], letting, SCHEDULE)
    low = split(bids)[0].query(
        "item == '203-100' and bidder_rank == 1 and letting_date > '2020-12-15'"
    )
    assert working.baseline == approx(np.average(low["unit_price"], weights=low["quantity"]))
    factors = dict(working.drivers)
    assert list(factors)[-4:] == ["Letting date", "county", "Rest of the schedule", "Own price"]
    assert factors["county"] == approx(1.2, rel=0.08)
    assert working.baseline * math.prod(factors.values()) == approx(working.p50)
    assert working.p50 == predictor.price(SCHEDULE, letting).unit_price(2)
    assert not working.warnings


def test_the_working_warns_where_the_history_says_little(predictor):
    letting = predictor.letting(date(2029, 1, 1), {"county": "Nort"})
    warnings = explain.working(predictor, Line("603-36", 1e6, 9000), letting).warnings
    assert set(warnings) == {"item", "quantity", "own_price", "letting_date", "county"}
    assert explain.working(predictor, Line("Gazebo", 1, 50), letting).rule == "own price"


def test_a_lump_sum_has_a_quantity_of_one_unless_past_bids_had_others(predictor):
    item = next(each for each in predictor.catalogue.search("") if each.is_lump_sum)
    assert explain.usual_quantities(predictor, item) == (1, 1)
    quantity = replace(predictor.past.quantity, distinct=predictor.past.quantity.distinct * 8000)
    in_dollars = replace(predictor, past=replace(predictor.past, quantity=quantity))
    assert explain.usual_quantities(in_dollars, item) == (4000, 16_000)


def test_past_bids_are_the_low_bids_exactly(predictor, bids):
    given = split(bids)[0].query("item == '202-100' and bidder_rank == 1")
    found = explain.past_bids(predictor, predictor.catalogue.find("202-100"))
    columns = ["contract", "county", "quantity", "unit_price"]
    rows = [(b.contract, b.attributes["county"], b.quantity, b.price) for b in found]
    assert sorted(rows) == sorted(given[columns].itertuples(index=False, name=None))
    assert found[0].adjusted / found[0].price == approx(1.03**3, rel=0.08)


def test_comparables_are_near_in_place_and_quantity(predictor, letting):
    for schedule in ((), SCHEDULE):
        found = explain.comparables(predictor, Line("403-100", 5000), letting, 5, schedule)
        assert {bid.attributes["county"] for bid in found} == {"North"}
        assert all(3000 < bid.quantity < 8500 and 0 < bid.similarity <= 1 for bid in found)


def test_a_stored_model_gives_the_same_prices_with_numpy_alone(predictor, letting, tmp_path):
    facts, arrays = predictor.stored()
    (tmp_path / "facts.json").write_text(json.dumps(facts, allow_nan=False))
    np.savez(tmp_path / "arrays.npz", allow_pickle=False, **arrays)
    expected = predictor.price(SCHEDULE, letting).total(0.8)
    assert unpack(facts, arrays).price(SCHEDULE, letting).total(0.8) == expected
    program = f"""
import datetime, json, sys, numpy
import costcast.unitprices.explain
from costcast.projects.storage import unpack
from costcast.unitprices.schedule import Letting, Line
predictor = unpack(json.load(open("facts.json")), dict(numpy.load("arrays.npz")))
print(predictor.price({SCHEDULE!r}, {letting!r}).total(0.8))
assert not {{"pandas", "scipy", "sklearn"}} & set(sys.modules)
"""
    printed = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path)
    assert float(printed) == approx(expected, rel=1e-6)


def test_a_long_schedule_has_the_same_prices_in_batches(predictor, letting, monkeypatch):
    expected = predictor.price(SCHEDULE, letting)
    monkeypatch.setattr("costcast.unitprices.predictor._BATCH", 2)
    found = replace(predictor).price(SCHEDULE, letting)
    assert found.unit_prices(0.8) == approx(expected.unit_prices(0.8), rel=1e-12)
    assert found.total(0.8) == approx(expected.total(0.8), rel=1e-12)


def renamed(predictor, name):
    first, *others = predictor.attributes
    return replace(predictor, attributes=(replace(first, name=name), *others))


def test_an_attribute_is_also_found_by_the_label_that_explain_shows(predictor, letting):
    assert renamed(predictor, "haul_km").letting(letting.day, {"Haul (km)": "north"}) == letting


def test_an_attribute_with_the_name_of_a_step_keeps_its_own_factor(predictor, letting):
    working = explain.working(renamed(predictor, "Quantity"), Line("403-100", 5000), letting)
    factors = [factor for _, factor in working.drivers]
    assert working.baseline * math.prod(factors) == approx(working.p50)
