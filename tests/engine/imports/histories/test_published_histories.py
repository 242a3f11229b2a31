"""Real files, imported with no options."""

from datetime import date

import numpy as np
import pandas as pd
import pytest

from costcast.errors import InputError
from needs import shared

KNOWN_BEFORE = {
    "description",
    "length_mi",
    "route",
    "county",
    "prequal_class",
    "plan_pages",
    "dbe_pct",
    "days_letting_to_completion",
    "n_items",
    "top_items",
}


def same(stored, expected):
    np.testing.assert_allclose(np.array(stored, float), expected, rtol=0, atol=0.005)


def contracts(name):
    return pd.read_csv(shared(f"data/bids/{name}.csv"), index_col="contract_id", dtype={0: str})


def tab(name):
    return shared(f"data/formats/bid_tabs/{name}")


@pytest.mark.parametrize("owner", ["michigan", "colorado", "ohio", "north_carolina"])
def test_lump_sums_and_their_construction_cost(team, owner):
    data, source = team.add("lumpsums", shared(f"data/bids/{owner}.csv")), contracts(owner)
    source = source[source.filter(regex="^ls_").sum(axis=1) > 0]
    whole, parts = ("engineers_estimate", "^ee_")
    if whole not in source:
        whole, parts = "low_bid", "^ls_"
    sizes = source[whole] - source.filter(regex=parts).sum(axis=1)
    source, sizes = source[sizes > 0], sizes[sizes > 0]
    assert data.ids == source.index.tolist()
    assert list(map(str, data.dates)) == source["letting_date"].tolist()
    same(data.sizes, sizes)
    items = source.filter(regex="^ls_")
    assert list(data.amounts) == [name[3:].replace("_", " ") for name in items]
    for prices, name in zip(data.amounts.values(), items, strict=True):
        same(prices, items[name].where(items[name] > 0))
    others = source.filter(regex="^(?!ls_|ee_|low_bid|n_bidders|engineers_est|letting_date)")
    assert set(data.attributes) == set(others)


@pytest.mark.parametrize("kind", ["lumpsums", "bids"])
def test_michigan_has_no_identifier_bid_or_price_as_an_attribute(team, kind):
    data = team.add(kind, shared("data/bids/michigan.csv"))
    assert set(data.attributes) == KNOWN_BEFORE
    assert data.mapping["columns"] == team.roles
    assert len(team.roles) == 25


@pytest.mark.parametrize(("owner", "contract_type"), [("colorado", None), ("ohio", "work_type")])
def test_bids(team, owner, contract_type):
    data, source = team.add("bids", shared(f"data/bids/{owner}.csv")), contracts(owner)
    same(data.sizes, source["engineers_estimate"])
    same(data.amounts["low_bid"], source["low_bid"])
    same(data.bidders, source["n_bidders"])
    assert data.contract_type == contract_type


def test_bids_need_an_estimate(team):
    with pytest.raises(InputError, match=r"the role .the engineer's estimate"):
        team.add("bids", shared("data/bids/north_carolina.csv"))


@pytest.mark.parametrize(
    ("name", "size"),
    [
        ("cambridge", "gross_floor_area_sqft"),
        ("cambridge_all_permits", "gross_floor_area_sqft"),
        ("north_carolina_roads", "length_miles"),
    ],
)
def test_the_total_is_neither_trade_nor_attribute(team, name, size):
    path = shared(f"data/buildings/{name}.csv")
    data, source = team.add("subcosts", path), pd.read_csv(path, index_col="project_id")
    left_out = [row for rows in team.file.left_out.values() for row in rows]
    assert len(data.ids) + len(left_out) == len(source)
    source = source.loc[data.ids]
    assert [f"cost_{trade}" for trade in data.amounts] == list(source.filter(like="cost_"))[:-1]
    np.testing.assert_allclose(np.sum(list(data.amounts.values()), axis=0), source["cost_total"])
    assert set(data.attributes) == set(
        source.filter(regex=f"^(?!cost_|group_id|year|month|{size})")
    )
    assert data.size_name == size
    assert data.dates[0] == date(source["year"].iloc[0], source["month"].iloc[0], 15)


@pytest.mark.slow
def test_a_michigan_letting_reproduces_its_contracts(team):
    source = contracts("michigan").query("letting_date == '2024-12-06'")
    bids, sums = (team.add(kind, tab("michigan_2024-12-06.xlsx")) for kind in ("bids", "lumpsums"))
    assert (len(source), len(bids.ids), set(bids.dates)) == (65, 67, {date(2024, 12, 6)})
    assert sums.ids == bids.ids
    at = [bids.ids.index(contract) for contract in source.index]
    found = {
        "engineers_estimate": bids.sizes,
        "low_bid": bids.amounts["low_bid"],
        "n_bidders": bids.bidders,
        "n_items": bids.attributes["n_items"],
    }
    for name in source.filter(regex="^ls_"):
        found[name] = sums.amounts[name[3:].replace("_", " ")]
    for name, values in found.items():
        same([values[place] for place in at], source[name])
    assert len(sums.amounts) < 20 < len(sums.rare_amounts)


@pytest.mark.slow
def test_tabs_join_a_history_on_its_own_lump_sums_and_size(team):
    before = team.add("lumpsums", shared("data/bids/michigan.csv"))
    after = team.add("lumpsums", tab("michigan_2024-12-06.xlsx"))
    assert team.file.added == 2
    assert after.sizes[:-2] == before.sizes
    assert {name: prices[:-2] for name, prices in after.amounts.items()} == before.amounts


def test_small_michigan_tabs(team):
    files = tab("michigan_2015-10-07.xlsx"), tab("michigan_2024-02-09.xlsx")
    data = team.add("bids", *files)
    assert data.ids == ["84915-107966", "25072-202002"]
    for place, file in enumerate(files):
        lines = pd.read_excel(file, dtype=str, engine="openpyxl")
        amounts = lines["Ext Amount"].str.replace("[$,]", "", regex=True).astype(float)
        totals = amounts.groupby(lines["Vend Rank"]).sum()
        same([data.sizes[place], data.amounts["low_bid"][place]], totals[["0", "1"]])


def test_a_north_carolina_tab_has_no_header_and_three_bidders_a_row(team):
    data = team.add("lumpsums", tab("north_carolina_2024-05-07.xls"))
    assert (data.ids, data.dates) == (["C204953"], [date(2024, 5, 7)])
    assert data.amounts == {"design and construction": [1_133_975_300]}
    assert data.sizes == [1_147_238_700 - 1_133_975_300]
    assert (data.attributes["n_items"], data.attributes["County"]) == ([47], ["BUNCOMBE"])
    assert team.file.left_out == {"a total": [48, 49, 50, 51, 52]}
