"""How a file's projects join a history, and which must stop the import."""

import numpy as np
import pandas as pd
import pytest

from costcast.imports.undo import undo
from needs import shared

TRADES = {"Structure": 900, "Roofing": 150, "HVAC": 450}


def buildings(seed=0, count=20, prefix=""):
    random = np.random.default_rng(seed)
    area = random.integers(2000, 9000, count)
    costs = {
        n: (area * rate * random.lognormal(0, 0.1, count)).round() for n, rate in TRADES.items()
    }
    return pd.DataFrame({"ID": [f"{prefix}{n + 1}" for n in range(count)], "GFA m2": area, **costs})


def bids(count=20):
    estimates = 100_000 + 37_003 * np.arange(count)
    lows = (estimates * np.random.default_rng(0).lognormal(0, 0.1, count)).round(2)
    days = pd.date_range("2022-01-03", periods=count, freq="7D").strftime("%Y-%m-%d")
    ids = [f"C{number}" for number in range(count)]
    return pd.DataFrame({"Contract": ids, "Date": days, "Estimate": estimates, "Low bid": lows})


def csv(table):
    return table.to_csv(index=False)


def test_an_absent_trade_is_unknown_and_a_correction_leaves_the_other_trades(team):
    first = buildings()
    team.add("subcosts", csv(first), csv(buildings(1, 5, "Q").drop(columns="HVAC")))
    data = team.add("subcosts", csv(first[["ID", "GFA m2"]].assign(Roofing=first.Roofing + 1000)))
    assert data.amounts["hvac"] == [*first.HVAC, *[None] * 5]
    assert data.amounts["structure"][:20] == list(first.Structure)
    assert data.amounts["roofing"][:20] == list(first.Roofing + 1000)


def test_the_remainder_is_what_all_known_trades_leave_of_the_total(team):
    head = "ID,GFA m2,Structure,Roofing,Total\n"
    data = team.add("subcosts", head + "A,100,7000,1000,10000\nB,100,9000,,9000\n")
    assert (data.amounts["unallocated"], data.amounts["roofing"]) == ([2000, 0], [1000, 0])
    data = team.add("subcosts", "ID,GFA m2,Roofing,Total\nA,100,1200,10000\n")
    assert (data.amounts["unallocated"], data.amounts["structure"]) == ([1800, 0], [7000, 9000])
    data = team.add("subcosts", "ID,GFA m2,HVAC\nA,100,1500\n")
    assert (data.amounts["unallocated"], data.amounts["hvac"]) == ([300, 0], [1500, 0])


@pytest.mark.parametrize("prefix", ["", "Q"])
def test_a_trade_under_a_new_heading_does_not_count_twice(team, prefix):
    team.add("subcosts", csv(buildings()))
    renamed = buildings(len(prefix), prefix=prefix).rename(columns={"HVAC": "Mechanical"})
    assert 'new trade "mechanical", and lacks the stored "hvac"' in team.refusal(
        "subcosts", csv(renamed)
    )


@pytest.mark.parametrize(("old", "new"), [("Storeys", "Floors"), ("Occupancy", "Use")])
@pytest.mark.parametrize("prefix", ["", "Q"])
def test_an_attribute_under_a_new_heading_does_not_split_the_history(team, prefix, old, new):
    def described(table):
        places = range(len(table))
        uses = [("School", "Office")[place % 2] for place in places]
        return table.assign(Storeys=[1 + place % 5 for place in places], Occupancy=uses)

    team.add("subcosts", csv(described(buildings())))
    later = described(buildings(len(prefix), prefix=prefix))
    refusal = team.refusal("subcosts", csv(later.rename(columns={old: new})))
    assert f'new attribute "{new}", and lacks the stored "{old}"' in refusal
    unlike = later.drop(columns=old).assign(Frame=["Steel", "Timber"] * (len(later) // 2))
    assert "Frame" in team.add("subcosts", csv(unlike)).attributes


def test_blank_cells_erase_nothing(team):
    head = "Contract,Date,County,Construction cost,Mobilization,Traffic Control\n"
    before = team.add("lumpsums", head + "A,2024-01-31,Luna,90000,5000,3000\n")
    assert team.add("lumpsums", head + "A,2024-01-31,,90000,5000,\n") == before
    after = team.add("lumpsums", "Contract,Mobilization\nA,5500\n")
    assert (after.sizes, after.amounts) == ([90000], before.amounts | {"mobilization": [5500]})


def test_a_correction_whose_project_is_undone_leaves_no_half_project(team):
    team.add("bids", csv(bids()[:3]))
    team.add("bids", "Contract,Low bid\nC0,99000\n", csv(bids()[3:5]))
    undo(team.journal("bids"), 1)
    assert team.data("bids").ids == ["C3", "C4"]
    undo(team.journal("bids"), 3)
    assert team.data("bids").amounts["low_bid"][0] == 99000


@pytest.mark.parametrize("count", [1, 20])
def test_other_projects_under_the_stored_ids_stop_or_are_kept_apart(team, count):
    team.add("subcosts", csv(buildings()))
    other = csv(buildings(1)[:count])
    assert "--id-prefix" in team.refusal("subcosts", other)
    for _ in range(2):
        data = team.add("subcosts", other, id_prefix="B-")
        assert (len(data.ids), data.ids[20]) == (20 + count, "B-1")


def test_stored_projects_under_other_ids_stop(team):
    team.add("bids", csv(bids()))
    assert "20 projects would count twice" in team.refusal(
        "bids", csv(bids().assign(Contract=range(500, 520)))
    )


def test_rows_without_ids_count_once_however_often_they_come(team):
    bare = bids().drop(columns="Contract")
    assert len(team.add("bids", csv(pd.concat([bare] * 3))).ids) == 20
    assert len(team.last.accounts[0].left_out["the same as an earlier row"]) == 40
    bare.loc[4, "Low bid"] = 250_000
    data = team.add("bids", csv(bare))
    assert (len(data.ids), data.amounts["low_bid"][4]) == (20, 250_000)


def test_rows_without_ids_find_their_projects_by_their_values(team):
    team.add("subcosts", csv(buildings()))
    assert len(team.add("subcosts", csv(buildings().drop(columns=["ID", "HVAC"]))).ids) == 20


def test_twins_without_ids_that_differ_in_an_attribute_are_two(team):
    file = "Date,County,Estimate,Low bid\n2024-01-31,Luna,1000,900\n2024-01-31,Taos,1000,900\n"
    assert team.add("bids", file, file).attributes == {"County": ["Luna", "Taos"]}


@pytest.mark.parametrize("factor", [10, 0.1, 0.001])
@pytest.mark.parametrize("column", ["Estimate", "Low bid"])
@pytest.mark.parametrize("stored", [0, 19, 20])
def test_a_slip_in_a_bid_stops(team, factor, column, stored):
    table = bids().astype({"Estimate": float})
    if stored:
        team.add("bids", csv(table[:stored]))
    table.loc[19, column] = slip = round(table.loc[19, column] * factor)
    assert f"{slip:,}" in team.refusal("bids", csv(table))


@pytest.mark.parametrize("column", ["GFA m2", "Roofing", "Structure"])
@pytest.mark.parametrize("factor", [10, 0.01])
def test_a_slip_in_a_building_stops_and_its_correction_passes(team, column, factor):
    table = buildings().astype({"GFA m2": float})
    table.loc[7, column] = round(table.loc[7, column] * factor)
    assert "would be usual" in team.refusal("subcosts", csv(table))
    team.add("subcosts", csv(table), accept=True)
    assert team.add("subcosts", csv(buildings())).sizes == list(buildings()["GFA m2"])


def test_a_file_in_thousands_stops(team):
    team.add("subcosts", csv(buildings()))
    table = buildings(1, prefix="Q")
    table[list(TRADES)] //= 1000
    assert "There are 12 more" in team.refusal("subcosts", csv(table))


@pytest.mark.parametrize("cut", [4, 8, 11, 13])
@pytest.mark.parametrize("is_first", [True, False])
def test_a_history_whose_last_row_is_cut_short_stops(team, cut, is_first):
    whole = buildings().to_csv(index=False, float_format="%.2f")
    if not is_first:
        team.add("subcosts", whole)
    assert "cut off" in team.refusal("subcosts", whole[:-cut])
    assert len(team.add("subcosts", whole.rstrip()).ids) == 20


@pytest.mark.parametrize(
    ("day", "reason"), [("2122-05-02", "after today"), ("1922-05-02", "next project")]
)
def test_a_mistyped_year_stops(team, day, reason):
    table = bids()
    table.loc[17, "Date"] = day
    assert reason in team.refusal("bids", csv(table))


def test_an_older_file_does_not_take_a_correction_back(team):
    team.add("bids", csv(bids()))
    team.add("bids", "Contract,Low bid\nC0,99000\n")
    assert "C0: low bid from 99,000 to 101,265.24, as before" in team.refusal("bids", csv(bids()))


@pytest.mark.parametrize(
    ("kind", "file"),
    [
        *(
            ("lumpsums", f"bids/{name}")
            for name in ("michigan", "colorado", "north_carolina", "ohio")
        ),
        *(("bids", f"bids/{name}") for name in ("michigan", "colorado", "ohio")),
        ("subcosts", "buildings/cambridge_all_permits"),
        ("subcosts", "buildings/north_carolina_roads"),
    ],
)
def test_a_real_history_passes(team, kind, file):
    assert team.preview(kind, shared(f"data/{file}.csv")).obstacle is None


def test_a_slip_in_a_first_import_of_very_varied_projects_is_named(team):
    team.add("subcosts", shared("data/buildings/cambridge.csv"))
    assert any(
        note.startswith("Check") and "is 1.55." in note for note in team.last.accounts[0].notes
    )
