"""Letting results with a row for each bidder, or with each contract's bids side by side."""

from datetime import date

import numpy as np
import pytest

from costcast.errors import InputError
from needs import shared

HEAD = "Contract,Date,County,Estimate,Bidder,Bid Amount,Status\n"
A, B = "A,2024-03-14,Luna,1000,", "B,2024-04-18,Taos,2000,"
FIRST, SECOND = f"{A}Acme,1100,\n{A}Bolt,900,\n", f"{B}Acme,2100,\n{B}Crane,2500,\n"
PLAIN = HEAD + FIRST + SECOND
SHARED = "Contract,Date,County,Estimate,"
SHAPES = {
    "plain": PLAIN,
    "subtotals": f"{HEAD}{FIRST}A Total,,,,,2000,\nA Average,,,,,1000,\n{SECOND}"
    "B Total,,,,,4600,\nGrand Total,,,,,6600,\n",
    "unlabelled subtotals": f"{HEAD}{FIRST},,,,,2000,\n{SECOND},,,,,2300,\n",
    "summaries as bidders": f"{PLAIN}{A}Average Bid,1000,\n{A}Low Bid,900,\n{A}Spread,200,\n",
    "counts": f"{HEAD}{FIRST}A Count,,,,,2,\nA Min,,,,,900,\n{SECOND}{B}Number of bids,2,\n",
    "cells written once": f"{HEAD}{A}Acme,1100,\n,,,,Bolt,900,\n{B}Acme,2100,\n,,,,Crane,2500,\n",
    "a row to head each contract": f"{HEAD}{A},,\n,,,,Acme,1100,\n,,,,Bolt,900,\n"
    f"{B},,\n,,,,Acme,2100,\n,,,,Crane,2500,\n",
    "rejected bids": f"{PLAIN}{A}Crane,500,Rejected - no bond\n{B}Bolt,Withdrawn,\n"
    f"{B}Dyne (irregular),800,\n",
    "a row pasted twice": f"{PLAIN}{A}Bolt,900,\n",
    "another award": HEAD.replace("Status", "Awarded") + FIRST.replace("1100,", "1100,1") + SECOND,
    "the estimate as a bidder": "Contract,Date,County,Bidder,Bid Amount,Status\n"
    + f"{FIRST}{A}Engineer's Estimate,1000,\n{B}Engineer's Estimate,2000,\n{SECOND}".replace(
        "Luna,1000", "Luna"
    ).replace("Taos,2000", "Taos"),
    "ranks without names": f"{SHARED}Rank,Bid\n{A}1,900\n{A}2,1100\n{B}1,2100\n{B}2,2500\n",
    "firms under any heading": f"{SHARED}Party,Total\n{A}Acme Inc,1100\n{A}Bolt LLC,900\n"
    f"{B}Acme Inc,2100\n{B}Crane Paving,2500\n",
    "bids across": f"{SHARED}Bid 1,Bid 2,Bid 3\n{A}1100,900,\n{B}2100,,2500\n",
    "names and bids across": f"{SHARED}Bidder 1,Bid 1,Bidder 2,Bid 2\n"
    f"{A}Acme,1100,Bolt,900\n{B}Acme,2100,Crane,2500\n",
    "firms across": f"{SHARED}Acme Inc,Bolt LLC,Crane Co\n{A}1100,900,\n{B}2100,,2500\n",
    "a table of contracts": f"Contract,Date,County,Estimate\n{A[:-1]}\n{B[:-1]}\n\n"
    "Contract,Bidder,Bid Amount\nA,Acme,1100\nA,Bolt,900\nB,Acme,2100\nB,Crane,2500\n",
}


@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_gives_the_same_contracts(read, shape):
    read("bids", SHAPES[shape])
    assert (read.ids, read.dates) == (["A", "B"], [date(2024, 3, 14), date(2024, 4, 18)])
    assert (read.sizes, read.amounts) == ([1000, 2000], {"low_bid": [900, 2100]})
    assert (read.bidders, read.attributes) == ([2, 2], {"County": ["Luna", "Taos"]})


@pytest.mark.slow
def test_one_history_takes_every_shape_in_turn(read):
    projects = f"{SHARED}Bidder,Bid Amount\n{A}Bolt,900\n{B}Acme,2100\n"
    for content in (projects, *SHAPES.values(), projects):
        assert read("bids", content).amounts == {"low_bid": [900, 2100]}
    assert read.bidders is None


def test_a_table_for_each_contract(read):
    content = "".join(
        f"Contract:,{name}\nBid opening:,2024-03-14\nEngineer's Estimate:,{estimate}\n"
        f"No.,Bidder,Amount\n1,Acme,{low}\n2,Bolt,2900\n\n"
        for name, estimate, low in (("A", 1000, 900), ("B", 2000, 2100))
    )
    read("bids", content)
    assert (read.ids, read.sizes, read.amounts) == (
        ["A", "B"],
        [1000, 2000],
        {"low_bid": [900, 2100]},
    )


@pytest.mark.parametrize(
    "roles", [{}, {"Contract": "ignore"}, {"Bidder": "ignore"}, {"Bid Amount": "low-bid"}]
)
def test_no_option_makes_every_bid_a_low_bid(read, roles):
    assert read("bids", PLAIN, roles=roles).amounts == {"low_bid": [900, 2100]}


def test_an_award_to_a_higher_bidder_is_named(read):
    assert "another bidder was awarded A." in read("bids", SHAPES["another award"]).notes


def test_lump_sums_are_the_low_bidders(read):
    rows = [("Estimate", 1000, 80), ("Acme", 1100, 70), ("Bolt", 900, 95)]
    content = "".join(f"A,2024-03-14,{name},{total},{price}0\n" for name, total, price in rows)
    read(
        "lumpsums", "Contract,Date,Bidder,Total Bid,Mobilization\n" + content.replace("00,", "000,")
    )
    assert (read.sizes, read.amounts) == ([9200], {"mobilization": [950]})


def test_a_bidder_with_two_totals_leaves_its_contract_out(read):
    assert read("bids", f"{PLAIN}{A}Bolt,300,\n").ids == ["B"]


def test_an_amount_of_nobodys_stops_the_import(read):
    with pytest.raises(InputError, match="Row 6 has an amount and no bidder"):
        read("bids", f"{PLAIN}{B},1700,\n")


@pytest.mark.parametrize("roles", [{}, {"Contract": "ignore"}])
def test_bids_without_bidders_are_not_all_low(read, roles):
    content = f"{SHARED}Bid Amount\n{A}1100\n{A}900\n{B}2100\n{B}2500\n"
    with pytest.raises(InputError, match="all the bids and not only the low ones"):
        read("bids", content, roles=roles)


def test_the_shared_results(read):
    read("bids", shared("faults/row-per-bidder.csv"))
    assert len(read.ids) == 24
    assert np.median(np.divide(read.amounts["low_bid"], read.sizes)) == pytest.approx(0.9475)
    assert (set(read.bidders), read.attributes) == ({3}, {})
