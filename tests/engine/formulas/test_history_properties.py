"""Rules that hold for any input to the formulas on histories, which are simulated."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

import costcast
from commands import add_settings
from costcast.projects.price_level import SteadyRate
from costcast.unitprices.history import read_bids
from costcast.workspace.refresh import refresh
from importer import Importer
from simulated_bids import ITEMS, PLACES, simulated_bids

pytestmark = pytest.mark.slow

# The unit of each workspace's amounts is 1 / rate: whole money, thousands and cents.
RATES = [1, 0.001, 100]
LEVELS = ["P1", 10, 50, 80, 95, 99]
CODES = [code for code, *_ in ITEMS[:3]]
PRICED = ["LSPRICE", "LSPRICE with a schedule", "SUBCOSTS", "UNITPRICE", "BIDTOTAL"]
PRICED += ["UNITPRICE in a schedule"]
RATIOS = ["BIDRATIO", "BIDCHANCE"]
# A size from 1 to 30, a day's serial number, and a county.
projects = st.tuples(st.floats(1, 30), st.integers(45300, 46500), st.sampled_from([*PLACES, None]))


def files(rate):
    """Each kind of history as a file's text, with its amounts multiplied by the rate."""
    bids = simulated_bids(40).rename(columns={"own_price": "engineers_unit_price"})
    bids = bids[bids["unit"] != "Dlr"].copy()  # An allowance is 1.00 a dollar, in any history.
    bids[["unit_price", "engineers_unit_price"]] *= rate
    random = np.random.default_rng(0)
    common = bids.drop_duplicates("contract")[["contract", "letting_date", "county"]]
    size, noise = random.lognormal(2, 0.7, 40), random.lognormal(0, 0.1, (3, 40))
    money = rate * 1e5 * size * common["county"].map(PLACES)
    tables = {
        "unitprices": bids,
        "lumpsums": bids,
        "bids": common.assign(estimate=money, low_bid=money * noise[0]),
        "subcosts": common.assign(
            floor_area=1000 * size, cost_frame=money * noise[1], cost_services=money * noise[2] / 3
        ),
    }
    return {kind: pd.DataFrame(table).to_csv(index=False) for kind, table in tables.items()}


@pytest.fixture(scope="module")
def calcs(tmp_path_factory):
    """By rate, the formulas on a workspace whose histories were imported in that unit."""
    found = {}
    for rate in RATES:
        importer = Importer(tmp_path_factory.mktemp("histories"))
        for kind, text in files(rate).items():
            importer.add(kind, text)
        add_settings(importer.workspace.folder, "[places]\nNorth = 120\nSouth = 85\nMiddle = 100")
        refresh(importer.workspace)
        found[rate] = partial(costcast.calc, workspace=importer.workspace.folder)
    return found


def ask(calcs, case, rows, percentile="P80", rate=1):
    """A case's results as an array, for one project or for a range of them."""
    sizes, days, counties = (np.array(each, dtype=object) for each in zip(*rows, strict=True))
    money, formula = rate * 1e5 * sizes, case.split()[0]
    schedule = {"items": [*CODES, "Mobilization"], "quantities": [5000, 2500, 700, 1]}
    own = {"own_prices": [rate * 95.0, None, rate * 14.0, None]}
    first, named = {
        "LSPRICE": (["Mobilization", money, days], {"cap": money / 8}),
        "LSPRICE with a schedule": (["Mobilization", money, days], schedule),
        "SUBCOSTS": (["set", 1000 * sizes, days], {}),
        "UNITPRICE": ([CODES[0], 400 * sizes, days], {}),
        "UNITPRICE in a schedule": ([CODES[1], 400 * sizes, days], schedule | own),
        "BIDTOTAL": ([*schedule.values(), days], own),
        "BIDRATIO": ([money, None, days], {}),
        "BIDCHANCE": ([money, None, days, 1.05 * money], {}),
    }[case]
    named = named | {"attribute_names": "county", "attribute_values": counties}
    named |= {} if formula == "BIDCHANCE" else {"percentile": percentile}
    found = calcs[rate](formula, *first, **named)
    if formula == "SUBCOSTS":
        found = found[1:] if isinstance(found[0][1], str) else [[cost for _, cost in found]]
    return np.array(found, dtype=float, ndmin=2)


@pytest.mark.parametrize("case", PRICED + RATIOS)
@settings(max_examples=6)
@given(st.lists(projects, min_size=2, max_size=4))
def test_a_range_equals_its_cells(calcs, case, rows):
    cells = np.vstack([ask(calcs, case, [row]) for row in rows])
    assert ask(calcs, case, rows) == approx(cells, rel=1e-9)


@pytest.mark.parametrize("case", [*PRICED, "BIDRATIO"])
@settings(max_examples=10)
@given(projects)
def test_percentiles_are_ordered(calcs, case, row):
    assert (np.diff(ask(calcs, case, [row], LEVELS), axis=0) >= 0).all()


@settings(max_examples=10)
@given(projects, st.lists(st.floats(0.5, 2), min_size=2, max_size=6))
def test_a_larger_budget_never_has_a_lower_chance(calcs, row, shares):
    estimate, day = 1e5 * row[0], row[1]
    chances = calcs[1]("BIDCHANCE", estimate, None, day, estimate * np.sort(shares))
    assert (np.diff([0, *np.ravel(chances), 1]) >= 0).all()


@pytest.mark.parametrize("rate", RATES[1:])
@pytest.mark.parametrize("case", PRICED + RATIOS)
@settings(max_examples=6)
@given(projects, st.sampled_from(LEVELS))
def test_a_history_in_thousands_or_cents_scales_each_result(calcs, case, rate, row, percentile):
    """To 2%, as fitting trees and networks magnifies differences in rounding to about 0.5%."""
    expected = ask(calcs, case, [row], percentile) * (1 if case in RATIOS else rate)
    assert ask(calcs, case, [row], percentile, rate) == approx(expected, rel=0.02)


@pytest.mark.parametrize("rate", RATES)
def test_only_a_penny_is_a_token_price_in_any_unit(rate):
    bids = simulated_bids(20).query("unit != 'Dlr'").copy()
    bids.loc[0, "unit_price"] = 0.01
    history = read_bids(bids.assign(unit_price=rate * bids["unit_price"]), SteadyRate(0.03, 0.03))
    assert history.price[history.is_token] == approx([0.01 * rate])


def test_a_table_of_location_factors_equals_its_cells_and_undoes_itself(calcs):
    places = list(PLACES)
    table = calcs[1]("LOCATIONFACTOR", places, [places])
    assert table == [[calcs[1]("LOCATIONFACTOR", a, b) for b in places] for a in places]
    assert np.array(table) * np.transpose(table) == approx(1)
