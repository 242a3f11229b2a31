"""What columns and pay items are, judged by their values."""

from datetime import date

import pytest

from costcast.errors import InputError
from needs import shared

HEAD = "Contract,Date,Description,Unit,Quantity,Bidder,Unit Price,Amount"


def tab(contracts, head=HEAD, more=""):
    """Bolt bids 8,000 for asphalt and the given prices for the other items, Acme twice that."""
    return f"{head}\n" + "".join(
        f"{contract},2024-03-14,{item},{unit},{quantity},{bidder},{price * times},"
        f"{quantity * price * times}{more}\n"
        for contract, items in contracts.items()
        for bidder, times in (("Acme", 2), ("Bolt", 1))
        for item, unit, quantity, price in (("Asphalt", "TON", 100, 80), *items)
    )


def one(item, price=500, quantity=1):
    return item, "EACH", quantity, price


BONDS = ("Bonds", "LS", 1, 100)


def test_one_each_in_every_contract_is_a_lump_sum(read):
    contracts = {name: [one("Site setup"), one("Manhole"), one("Bollard")] for name in "ABC"}
    contracts["C"][2:] = one("Bollard", quantity=2), one("Flagpole")
    read("lumpsums", tab(contracts))
    assert (read.amounts, read.sizes) == ({"site setup": [500] * 3}, [9000, 9000, 10_000])


def test_a_small_file_goes_by_names_and_by_earlier_files(read):
    small = tab({"D": [one("Mobilization"), one("Site setup"), one("Traffic control sign")]})
    assert list(read("lumpsums", small).amounts) == ["mobilization"]
    read("lumpsums", tab({name: [one("Site setup")] for name in "ABC"}))
    assert list(read("lumpsums", small).amounts) == ["mobilization", "site setup"]


def test_an_item_that_was_counted_stays_so(read):
    read("lumpsums", tab({"A": [one("Bollard", quantity=4), BONDS]}))
    assert list(read("lumpsums", tab({n: [one("Bollard"), BONDS] for n in "BCD"})).amounts) == [
        "bonds"
    ]


def test_the_shared_lump_sums_as_each(read):
    read("lumpsums", shared("faults/lump-sums-as-each.csv"))
    assert (len(read.ids), read.sizes[0]) == (4, 400_000)
    assert (read.amounts["mobilization"][0], read.amounts["traffic upkeep"][0]) == (50_000, 30_000)
    assert None not in read.amounts["mobilization"] + read.amounts["traffic upkeep"]


def test_a_tabs_copies_of_bids_and_bidders_are_no_attributes(read):
    head = f"{HEAD},Job Size,Volume,Size k,Party,Lanes,Area sf,Town"
    read("lumpsums", tab({"A": [BONDS]}, head, ",8100,16200,8.1,ACME,2,5000,Luna"))
    assert list(read.attributes) == ["n_items", "top_items", "Lanes", "Area sf", "Town"]


def test_the_shared_low_bid_as_attribute(read):
    read("lumpsums", shared("faults/low-bid-as-attribute.csv"))
    assert read.roles["Job Size"] == read.roles["Bidder2Name"] == "ignore"
    assert list(read.attributes) == ["n_items", "top_items"]


@pytest.mark.parametrize("kind", ["bids", "lumpsums"])
def test_a_projects_copies_of_bids_and_bidders_are_no_attributes(read, kind):
    read(
        kind,
        "ID,Date,Estimate,Low Bid,Mobilization,Job Size,Next size,Winner,Party,Other,Designer,"
        "Work,Area sf\n"
        "A,2024-03-14,90000,80000,4000,80000,88000,Acme,Bolt,Dyne Inc,Ex Ltd,Road Works,500\n"
        "B,2024-03-14,50000,60000,3000,60000,61000,Bolt,Acme,Elm Paving,Ex Ltd,Paving,9000\n",
    )
    assert list(read.attributes) == ["Designer", "Work", "Area sf"]


def test_a_size_that_equals_the_low_bid_includes_the_lump_sums(read):
    content = "Date,Size,Low Bid,Mobilization\n2024-03-14,80000,80000,4000\n"
    assert read("lumpsums", content).sizes == [76_000]


@pytest.mark.parametrize(
    ("head", "more"),
    [
        (HEAD.replace("Unit Price,Amount", "Amount,Unit Price"), ""),
        (HEAD.replace("Quantity,Bidder,Unit Price", "Unit Price,Bidder,Quantity"), ""),
        (HEAD.replace("Amount", "Value,Amount"), ",8600"),
        (HEAD.replace("Amount", "Extension,Bid Total"), ",8600"),
    ],
)
def test_the_amount_is_the_column_that_is_quantity_times_price(read, head, more):
    read("lumpsums", tab({"A": [BONDS, one("Mobilization"), ("Curb", "LF", 5, 20)]}, head, more))
    assert (read.sizes, read.amounts) == ([8100], {"bonds": [100], "mobilization": [500]})


def test_amounts_that_nothing_explains_stop_the_import(read):
    content = tab({"A": [BONDS]}).replace(",8000", ",700").replace(",16000", ",900")
    with pytest.raises(InputError, match="'Amount' is not 'Quantity' times 'Unit Price': row 2"):
        read("lumpsums", content)


@pytest.mark.parametrize(
    ("cells", "message"),
    [("900,900,950", "one of them is a copy"), ("900,950,800", "not the low bid")],
)
def test_headings_of_bids_that_the_values_contradict(read, cells, message):
    with pytest.raises(InputError, match=message):
        read("bids", "Date,Estimate,Low Bid,Second Bid\n" + f"2024-03-14,{cells}\n" * 3)


def test_a_position_that_numbers_the_lines_is_no_rank(read):
    rows = tab({"A": [BONDS]}, f"{HEAD},Pos", ",@").splitlines()
    content = "\n".join(row.replace("@", str(n)) for n, row in enumerate(rows))
    assert read("lumpsums", content).sizes == [8000]


def test_a_low_bidder_spelt_in_two_ways_leaves_its_contract_out(read):
    rows = tab({"A": [BONDS, one("Sign")], "B": [BONDS]}, f"{HEAD},Rank", ",@").splitlines()
    content = "\n".join(row.replace("@", "1" if "Bolt" in row else "2") for row in rows)
    assert read("lumpsums", content.replace("1,Bolt,500", "1,Blot,500")).ids == ["B"]
    assert "spell the low bidder's name one way" in next(iter(read.file.left_out))


def test_a_column_of_the_estimates_unit_prices(read):
    content = tab({"A": [BONDS]}, f"{HEAD},Engineer's Unit Price", ",90")
    assert (read("bids", content).sizes, read.amounts) == ([9090], {"low_bid": [8100]})


def test_lines_of_several_contracts_are_not_summed_for_lack_of_ids(read):
    content = tab({name: [one("Mobilization", price)] for name, price in (("A", 5), ("B", 7))})
    with pytest.raises(InputError, match="look like those of several contracts"):
        read("lumpsums", content.replace("Contract", "Call"))


def test_a_year_and_a_quarter_under_a_group_heading(read):
    content = "DATES,,ONE,,TWO,\nSTART YEAR,START QUARTER,V-1,V-2,V-2,V-9\n2019,3,120,4,5,90000\n"
    read("subcosts", content, roles={"V-1": "size", "V-9": "cost"})
    assert (read.dates, read.sizes) == ([date(2019, 8, 15)], [120])


def test_a_spreadsheets_subtotals_are_no_buildings(read):
    content = "Project,GFA,Roofing\nA,100,5000\nB,200,7000\nSchools Total,300,12000\nC,50,900\n"
    assert read("subcosts", content).ids == ["A", "B", "C"]
