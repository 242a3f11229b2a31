from datetime import date

import pytest

from costcast.errors import InputError

HEAD = "Contract,County,Line,Description,Unit,Qty,Bidder,Unit Price\n"
BIDDERS = {"Engineer's Estimate": 1, "Acme": 1.5, "Bolt": 0.5}


def lines(contract, *more):
    items = [("Mobilization", "LS", 1, 1000), ("Asphalt", "TON", 100, 80), *more]
    return "".join(
        f'{contract},Luna,{line},"{item}",{unit},{quantity},{bidder},{price * factor}\n'
        for line, (item, unit, quantity, price) in enumerate(items)
        for bidder, factor in BIDDERS.items()
    )


def test_the_low_bidder_is_the_cheapest_who_priced_the_job(team):
    tab = HEAD + lines("A") + "A,Luna,0,Mobilization,LS,1,Half Done Inc,10\n,,,Total,,,Bolt,4500\n"
    bids, sums = (team.add(kind, tab, letting="2024-03-14") for kind in ("bids", "lumpsums"))
    assert (bids.sizes, bids.amounts, bids.bidders) == ([9000], {"low_bid": [4500]}, [3])
    assert (sums.sizes, sums.amounts) == ([8000], {"mobilization": [500]})
    assert sums.dates == [date(2024, 3, 14)]
    assert sums.attributes == {"n_items": [2], "top_items": ["Asphalt"], "County": ["Luna"]}
    assert team.file.left_out == {"a total": [9]}


def test_letter_case_and_punctuation_make_no_new_bidder_or_county(team):
    tab = HEAD + lines("A").replace("Bolt", "BOLT.", 1).replace("Luna", "LUNA", 1)
    data = team.add("bids", tab, letting="2024-03-14")
    assert (data.amounts, data.bidders) == ({"low_bid": [4500]}, [2])
    assert data.attributes["County"] == ["LUNA"]


def test_a_bid_that_lacks_lines_is_named(team):
    team.add("bids", HEAD + lines("A").replace("Bolt", "Blot", 1), letting="2024-03-14")
    assert "not taken as low: Blot for A, Bolt for A." in " ".join(team.file.notes)


def test_one_item_for_several_structures_is_one_lump_sum(team):
    more = [(f"Cofferdams (B0{number} of 33082)", "LSUM", 1, 200) for number in (1, 2)]
    data = team.add("lumpsums", HEAD + lines("A", *more), letting="2024-03-14")
    assert data.amounts["cofferdams"] == [200]


@pytest.mark.parametrize("unit", ["L.S.", "L SUM", "Lump Sum", "LPSM"])
def test_the_spellings_of_a_lump_sums_unit(team, unit):
    data = team.add("lumpsums", HEAD + lines("A", ("Bonds", unit, 1, 200)), letting="2024-03-14")
    assert (data.sizes, data.amounts["bonds"]) == ([8000], [100])


def test_a_rare_lump_sum_waits_until_it_is_frequent(team):
    rare = ("Cofferdams", "LS", 1, 200)
    common = "".join(lines(f"C{number}") for number in range(20))
    data = team.add("lumpsums", HEAD + lines("A", rare) + common, letting="2024-03-14")
    assert (list(data.amounts), data.rare_amounts) == (["mobilization"], {"cofferdams": {"A": 100}})
    data = team.add("lumpsums", HEAD + lines("B", rare) + lines("D", rare), letting="2024-04-18")
    assert data.amounts["cofferdams"] == [100, *[None] * 20, 100, 100]
    assert data.rare_amounts == {}
    stored = team.stored()
    team.add("lumpsums", HEAD + lines("A", rare) + common, letting="2024-03-14")
    assert team.stored() == stored


def test_a_contract_pasted_twice_is_not_doubled(team):
    data = team.add("bids", HEAD + lines("A") * 2 + lines("B"), letting="2024-03-14")
    assert data.ids == ["B"]
    assert team.file.left_out == {"each line of the contract is there twice": list(range(2, 14))}


@pytest.mark.parametrize(
    ("files", "letting", "message"),
    [
        ([lines("A")], None, "A bid tab's date"),
        ([lines("A")], "03/04/2024", "no certain date"),
        ([lines("A"), lines("B")], "2024-03-14", "given for several files"),
        (
            [lines("A") + "A,Luna,3,Signs,EA,2,,50\n"],
            "2024-03-14",
            "Row 8 has an amount and no bid",
        ),
    ],
)
def test_refusals(team, files, letting, message):
    with pytest.raises(InputError, match=message):
        team.add("bids", *(HEAD + file for file in files), letting=letting)


@pytest.mark.parametrize("owner", ["MDOT Estimate", "Engineer", "ENG. EST."])
def test_the_estimate_is_never_the_low_bid(team, owner):
    tab = lines("A").replace("Bolt", owner).replace("Engineer's Estimate", "Best Paving")
    data = team.add("bids", HEAD + tab, letting="2024-03-14")
    assert (data.sizes, data.amounts, data.bidders) == ([4500], {"low_bid": [9000]}, [2])


@pytest.mark.parametrize("row", [",LS,1,{},50000", "Mobilization,LS,1,{},"])
def test_a_tab_without_items_or_without_prices_is_refused(team, row):
    rows = "".join(f"C1,2024-03-15,{row.format(bidder)}\n" for bidder in ("Acme Inc", "Bolt Inc"))
    header = "Contract,Letting Date,Description,Unit,Quantity,Bidder,Unit Price\n"
    with pytest.raises(InputError):
        team.add("lumpsums", header + rows)


def capped(contract, item):
    return HEAD + lines(contract).replace("Mobilization", item)


@pytest.mark.parametrize(
    "item", ["Mobilization, Max${}", "Mobilization Maximum ${}", "Mobilization ({})"]
)
def test_a_cap_or_a_structure_makes_no_new_lump_sum(team, item):
    tabs = capped("A", item.format("59,700")), capped("B", item.format("80,000"))
    team.add("lumpsums", tabs[0], letting="2024-03-14")
    assert team.add("lumpsums", tabs[1], letting="2024-04-14").amounts == {
        "mobilization": [500, 500]
    }


def test_a_lump_sum_that_is_stored_with_its_cap_keeps_that_name(team):
    team.add("lumpsums", capped("A", "Mobilization Max 5,000"), letting="2024-03-14")
    data = team.add("lumpsums", capped("B", "Mobilization Max $5,000"), letting="2024-04-14")
    assert data.amounts == {"mobilization max 5 000": [500, 500]}
