"""Users' own headings and habits."""

from datetime import date

import numpy as np
import pandas as pd
import pytest

from costcast.errors import InputError

LETTINGS = """\
Lettings of District 3
Contract No.,Letting Date,Project Name,Region,Division,Work Type,AADT,Engineer's Estimate,Low Bid,\
Second Bid,# Bidders,Awarded To,Final Cost,% Over Estimate,Completion Date,Traffic Control,\
Mobilization ($),Traffic Control Days,Pavement Marking
A-1,1/17/2023,Elm St,3,03,Bridge,12000,"$1,250,000","$1,190,400.25",1300000,4,Acme,1250000,-4.8%,\
9/1/2023,"$40,000","$100,000",120,8000
A-2,2/3/2023,Oak St,4,11,Paving,TBD,"$830,000","$901,200",950000,2,Bolt,990000,8.6%,\
10/1/2023,incl.,"$70,000",130,9000
A-3,3/7/2023,Ash St,3,03,Paving,9000,"$500,000",rejected,,1,,,,,,,,
A-4,3/7/2023,Fir St,3,03,Paving,7000,"$400,000","$410,000",,1,Acme,,2.5%,,"$9,000",,140,7000
Total,,,,,,,"$2,980,000","$2,501,600.25",,,,,,,,,,
"""
KNOWN_BEFORE = ["Region", "Division", "Work Type", "AADT", "Traffic Control Days"]
BUILDINGS = """\
Project;Year;Use;GFA m2;Site area;Storeys;Structure;Roofing;Electrical;Total cost;Cost per m2
School A;2019;School;1.200;5.000;2;600.000;90.000,50;110.000;800.000,50;667
Office B;2021;Office;3.400;4.000;5;2.000.000;;500.000;3.000.000;882
"""


def test_ordinary_headings_as_bids(team):
    data = team.add("bids", LETTINGS)
    assert data.ids == ["A-1", "A-2", "A-4"]
    assert data.dates[1] == date(2023, 2, 3)
    assert data.sizes == [1_250_000, 830_000, 400_000]
    assert data.amounts == {"low_bid": [1_190_400.25, 901_200, 410_000]}
    assert (data.bidders, data.contract_type) == ([4, 2, 1], "Work Type")
    assert list(data.attributes) == KNOWN_BEFORE
    assert data.attributes["Region"] == ["3", "4", "3"]
    assert data.attributes["Division"] == ["03", "11", "03"]
    assert data.attributes["AADT"] == [12000, None, 7000]
    assert team.file.left_out["no low bid above zero"] == [5]
    assert team.file.left_out["a total"] == [7]
    assert "'AADT' is no number in row 4, and is a gap there." in team.file.notes


def test_ordinary_headings_as_lump_sums(team):
    data = team.add("lumpsums", LETTINGS)
    assert data.amounts == {
        "traffic control": [40_000, None, 9000],
        "mobilization": [100_000, 70_000, None],
    }
    assert list(data.attributes) == KNOWN_BEFORE
    data = team.add("lumpsums", LETTINGS, roles={"pavement marking": "price", "AADT": "ignore"})
    assert data.amounts["pavement marking"] == [8000, 9000, 7000]
    assert "AADT" not in data.attributes


@pytest.mark.parametrize(
    ("columns", "cells", "size"),
    [
        ("Low Bid", "1000", 900),
        ("Low Bid,Estimate,Mobilization Est.", "1000,2000,150", 1850),
        ("Estimate,Construction Cost", "2000,1700", 1700),
    ],
)
def test_the_construction_cost(team, columns, cells, size):
    data = team.add("lumpsums", f"Date,Mobilization,{columns}\n2024-01-31,100,{cells}\n")
    assert (data.sizes, data.amounts) == ([size], {"mobilization": [100]})


def test_buildings_keep_what_the_trades_leave_of_the_total(team):
    data = team.add("subcosts", BUILDINGS)
    assert (data.ids, data.size_name, data.sizes) == (
        ["School A", "Office B"],
        "GFA m2",
        [1200, 3400],
    )
    assert data.dates == [date(2019, 7, 1), date(2021, 7, 1)]
    assert data.amounts == {
        "structure": [600_000, 2_000_000],
        "roofing": [90_000.5, None],
        "electrical": [110_000, 500_000],
        "unallocated": [0, 500_000],
    }
    assert list(data.attributes) == ["Use", "Site area", "Storeys"]


def test_a_trade_that_is_dropped_moves_into_the_remainder(team):
    team.add("subcosts", BUILDINGS)
    data = team.add("subcosts", BUILDINGS, roles={"Electrical": "ignore"})
    totals = np.nansum(np.array(list(data.amounts.values()), float), axis=0)
    assert totals.tolist() == [800_000.5, 3_000_000]


def test_the_total_tells_unknown_trades_from_quantities(team):
    rows = "ID,BGF,Rohbau,Ausbau,Gesamt\nA,100,50000,30000,80000\nB,200,90000,70000,160000\n"
    data = team.add("subcosts", rows)
    assert (list(data.amounts), data.dates) == (["rohbau", "ausbau"], [None, None])


def test_an_unknown_column_is_asked_about_where_no_total_tells(team):
    with pytest.raises(InputError, match="'Rohbau' may be a trade's cost or a quantity"):
        team.add("subcosts", "ID,BGF,Rohbau,Electrical\nA,100,50000,30000\n")


def test_a_subtotal_among_the_trades_stops_the_import(team):
    with pytest.raises(InputError, match="more than the total in most rows"):
        team.add("subcosts", "ID,GFA,HVAC,Plumbing,MEP,Total\nA,100,500,300,800,800\n")


def test_an_unlabelled_total_row_is_no_building(team):
    rows = "".join(f"P{n},{n}00,{n}000\n" for n in (2, 3, 4, 5))
    assert len(team.add("subcosts", f"Project,GFA,Roofing\n{rows},1400,14000\n").ids) == 4
    assert team.file.left_out == {"the sum of the rows above": [6]}


@pytest.mark.parametrize("label", ["Grand total", "Sub-totals", "Summe", "Insgesamt"])
def test_a_labelled_total_row_is_no_building(team, label):
    rows = f"Project,GFA,Roofing\nA,200,2000\n{label},200,2000\nB,300,3000\n"
    assert team.add("subcosts", rows).ids == ["A", "B"]


@pytest.mark.parametrize(
    ("first", "second", "cells", "role"),
    [
        ("Contract No", "Project No", "A,B", "id"),
        ("Bid Date", "Opening Date", "2024-01-30,2024-01-31", "date"),
        ("Work Type", "Project Type", "Bridge,New", "contract-type"),
        ("State Estimate", "Engineer's Estimate", "900,950", "estimate"),
    ],
)
def test_two_candidates_are_the_users_to_choose_between(team, first, second, cells, role):
    rest = {"date": ("Date", "2024-01-31"), "estimate": ("Estimate", "990"), "": ("Low Bid", "800")}
    headings, values = zip(*(pair for key, pair in rest.items() if key != role), strict=True)
    file = f"{first},{second},{','.join(headings)}\n{cells},{','.join(values)}\n"
    with pytest.raises(
        InputError, match=f"'{first}' and '{second}' could each be .* with the role"
    ):
        team.add("bids", file)
    team.add("bids", file, roles={second: role})
    team.add("bids", file)
    assert team.roles[second] == role != team.roles[first]


def test_unknown_columns_that_give_the_answer_away(team):
    draw = np.random.default_rng(0)
    estimate, ratio = draw.lognormal(14, 1, 200).round(), draw.lognormal(0, 0.15, 200)
    lanes, bid = draw.integers(1, 7, 200), (estimate * ratio).round()
    table = pd.DataFrame(
        {
            "Date": "2024-01-31",
            "Estimate": estimate,
            "Low Bid": bid,
            "Score": (100 * ratio + draw.normal(0, 1, 200)).round(1),
            "Delta k": ((bid - estimate) / 1e4).round(2),
            "Bond m": (bid / 1e6).round(4),
            "Flag": np.where(ratio > 1, "red", "green"),
            "Lanes": lanes,
            "Length": (estimate / 1e6 * draw.lognormal(0, 0.1, 200)).round(3),
            "Urban": np.where(ratio * draw.lognormal(0, 0.1, 200) > 1, "yes", "no"),
        }
    ).to_csv(index=False)
    assert list(team.add("bids", table).attributes) == ["Lanes", "Length", "Urban"]
    team.add("bids", table, roles={"Score": "attribute"})
    assert "Score" in team.add("bids", table).attributes


@pytest.mark.parametrize(
    ("file", "roles", "message"),
    [
        ("Date,Estimate,Low Bid\n01/02/2024,900,800\n", {}, "Order of dates"),
        ("Date;Estimate;Low Bid\n2024-01-31;1.900;1.800\n", {}, "Decimal mark"),
        ("Date,Estimate,Low Bid\n2024-01-31,900,800\n", {"Bid": "low-bid"}, "no column 'Bid'"),
        ("Date,Estimate,Low Bid\n2024-01-31,900,800\n", {"Date": "cost"}, "no column for 'cost'"),
        ("Estimate,Low Bid\n900,800\n", {}, "the role .the date"),
        ("Date,Estimate,Low Bid\n2024-01-31,0,800\n", {}, "no estimate above zero"),
        ("Date,Estimate,Low Bid\n" + "2024-01-31,9,8\n" * 4 + "2024-01-31,9,ca. 8", {}, "row 6"),
    ],
)
def test_refusals_name_the_remedy(team, file, roles, message):
    before = team.stored()
    with pytest.raises(InputError, match=message):
        team.add("bids", file, roles=roles)
    assert team.stored() == before


def test_utf_8_is_never_taken_for_a_windows_code_page(team):
    note = "\u76d6\u803d\u8230\u5145" * 8
    data = team.add("bids", f"Date,Note,Estimate,Low Bid\n2024-01-31,{note},900,800\n")
    assert data.attributes == {"Note": [note]}


@pytest.mark.parametrize(
    ("headings", "cells", "day"),
    [
        ("Year,Month", "2019.0,3.0", date(2019, 3, 15)),
        ("Year,Month", "2019,Sep", date(2019, 9, 15)),
        ("Fiscal Year", "FY2019", date(2019, 7, 1)),
        ("Letting", "Q3 2019", date(2019, 8, 15)),
        ("Let Date,Award Date", "43525,2019-04-01", date(2019, 3, 1)),
    ],
)
def test_dates_as_people_keep_them(team, headings, cells, day):
    data = team.add("bids", f"ID,{headings},Estimate,Low Bid\n12.0,{cells},900,800\n")
    assert (data.ids, data.dates, data.attributes) == (["12"], [day], {})
