"""Bid tabs as cities, counties and airports print them, with columns for each bidder."""

import csv
import io
from datetime import date

import pytest
import xlsxwriter

from costcast.errors import InputError
from needs import shared

DAY = date(2024, 3, 14)
TITLE = 'Town of Elm\nContract No. 24-07\n"Bid Date: March 14, 2024"\n'
NAMES = ",,,,Engineer's Estimate,,Acme Inc,,Bolt LLC,\n"
HEAD = "No.,Description,Unit,Qty,Unit Price,Total,Unit Price,Total,Unit Price,Total\n"
MOBILIZATION = "1,Mobilization,LS,1,1000,1000,1500,1500,900,900\n"
ASPHALT = "2,Asphalt,TON,100,80,8000,85,8500,75,7500\n"
CURB = "3,Curb,LF,50,20,1000,22,1100,24,1200\n"
LINES = MOBILIZATION + ASPHALT + CURB
TOTAL = ",Total,,,,10000,,11100,,9600\n"
FENCE = "4,Fence,LF,100,10,1000,5,500,40,4000\n"
TAB = TITLE + NAMES + HEAD + LINES + TOTAL


def columns(content, *kept):
    rows = [row if len(row) == 1 else [row[c] for c in kept] for row in rows_of(content)]
    written = io.StringIO()
    csv.writer(written, lineterminator="\n").writerows(rows)
    return written.getvalue()


def rows_of(content):
    return list(csv.reader(io.StringIO(content)))


def workbook(path, sheets):
    with xlsxwriter.Workbook(path, {"strings_to_numbers": True}) as book:
        for name, content in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows_of(content)):
                sheet.write_row(number, 0, row)
    return path


def dearer(content):
    """The same tab with 100 more for every mobilization."""
    content = content.replace("1000,1000,1500,1500,900,900", "1100,1100,1600,1600,1000,1000")
    return content.replace("10000,,11100,,9600", "10100,,11200,,9700")


SHAPES = {
    "plain": TAB,
    "no total": TITLE + NAMES + HEAD + LINES,
    "unlabelled total": TAB.replace(",Total,,,,", ",,,,,"),
    "total under the unit prices": TAB.replace(TOTAL, ",,,Total:,10000,,11100,,9600,\n"),
    "a total of every column": TAB.replace(TOTAL, "Total,,,151,1100,10000,1607,11100,999,9600\n"),
    "a total with a unit": TAB.replace(",Total,,,", ",Base Bid Total,LS,1,"),
    "the estimate by its author": TAB.replace("Engineer's Estimate", "City Engineer"),
    "full-width letters": TAB.replace(",LS,", ",\uff2c\uff33,"),
    "headings run together": TAB.replace("Description,Unit,", "ITEMDESCRIPTION,UNITNAME,"),
    "names in the headings": TITLE
    + "No.,Description,Unit,Qty,Engineer Unit Price,Engineer Amount,Acme Unit Price,Acme Amount,"
    + "Unit Price - Bolt,Amount - Bolt\n"
    + LINES,
    "headings beside the names": TITLE
    + "No.,Description,Unit,Qty,Engineer's Estimate,,Acme Inc,,Bolt LLC,\n"
    + ",,,,Unit Price,Total,Unit Price,Total,Unit Price,Total\n"
    + LINES,
    "headings over two rows": TITLE
    + NAMES
    + "Item,,,Estimated,Unit,Total,Unit,Total,Unit,Total\n"
    + "No.,Description,Unit,Quantity,Price,Price,Price,Price,Price,Price\n"
    + LINES,
    "addresses": TAB.replace(
        NAMES, ",,,,,,Bidder 1,,Bidder 2,\n" + NAMES + ",,,,,,1 Main St,,9 Oak Rd,\n"
    ),
    "names over the totals": TAB.replace(NAMES, ",,,,,Opinion of Cost,,Acme Inc,,Bolt LLC\n"),
    "unit prices only": columns(TITLE + NAMES + HEAD + LINES, 0, 1, 2, 3, 4, 6, 8),
    "amounts before unit prices": columns(
        TAB.replace(NAMES, ",,,,,Estimate,,Acme Inc,,Bolt LLC\n"), 0, 1, 2, 3, 5, 4, 7, 6, 9, 8
    ),
    "bare names over amounts": TITLE
    + "Description,Unit,Qty,Engineer's Estimate,Acme,Bolt\n"
    + columns(LINES + TOTAL, 1, 2, 3, 5, 7, 9),
    "bare names over unit prices": TITLE
    + "Description,Unit,Qty,Engineer's Estimate,Acme,Bolt\n"
    + columns(LINES, 1, 2, 3, 4, 6, 8)
    + "Total,,,10000,11100,9600\n",
    "sections": TITLE
    + NAMES
    + HEAD
    + "Schedule A\n"
    + MOBILIZATION
    + ASPHALT
    + ",Subtotal Schedule A,,,,9000,,10000,,8400\nSchedule B\n"
    + CURB
    + ",Schedule B Subtotal,,,,1000,,1100,,1200\n"
    + TOTAL,
    "sections with their own header": TITLE
    + NAMES
    + HEAD
    + MOBILIZATION
    + ASPHALT
    + "\nSchedule B\n"
    + NAMES
    + HEAD
    + CURB
    + TOTAL,
    "totals above their sections": TITLE
    + NAMES
    + HEAD
    + "Roadway,,,,,10000,,11100,,9600\n"
    + LINES
    + "Alternate 1,,,,,1000,,500,,4000\n"
    + FENCE
    + "Base Bid Total:,,,,,10000,,11100,,9600\n",
    "an alternate": TAB.replace(",Total,,", ",Total Base Bid,,")
    + "Add Alternate No. 1 - Fencing\n"
    + FENCE
    + ",Total Alternate 1,,,,1000,,500,,4000\n,Total Base + Alt 1,,,,11000,,11600,,13600\n",
    "an alternate by its name": TITLE + NAMES + HEAD + LINES + FENCE.replace("F", "Alt 1: F", 1),
    "lines after the base bid": TAB.replace(",Total,,", ",Total Base Bid,,") + FENCE,
    "tax and contingency": TAB.replace(",Total,,", ",Subtotal,,")
    + ",Contingency,,,,1000,,,,\n,Sales Tax,,,,,,1110,,960\n,Total,,,,11000,,12210,,10560\n",
    "remarks": TAB
    + ",Bid Bond,,,,,,Yes,,Yes\n,Over estimate,,,,,,1100,,-400\n,Percent,,,,,,11%,,-4%\n"
    + ",Working days,,,,60,,55,,50\n",
    "an average": TITLE
    + NAMES.replace("\n", ",Average,\n")
    + HEAD.replace("\n", ",Unit Price,Total\n")
    + "".join(
        line.replace("\n", f",{price}\n")
        for line, price in zip(
            (MOBILIZATION, ASPHALT, CURB), ("100,100", "8,800", "2,100"), strict=True
        )
    ),
    "spare columns": TITLE
    + NAMES
    + HEAD.replace("\n", ",Unit Price,Total\n")
    + LINES.replace("\n", ",,0\n"),
    "a second block": columns(TAB, *range(8))
    + "\n"
    + columns(NAMES + HEAD + LINES + TOTAL, 0, 1, 2, 3, 8, 9),
    "a second block with the title and the estimate again": columns(TAB, *range(8))
    + "\n"
    + columns(TAB, *range(6), 8, 9),
    "stacked": "Letting Date,Contract Id\n2024-03-14,24-07\n\n"
    + "Line,Description,Unit,Qty,Engineers (Unit Price),Engineers (Extension),"
    + "07 (Unit Price),07 (Extension),12 (Unit Price),12 (Extension)\n"
    + LINES
    + "\nBidder Number,Bidder Name,Bidder Amount\n07,Acme,11100\n12,Bolt,9600\n",
    "a summary first": TITLE
    + "\nRank,Bidder,Total Bid\n1,Bolt LLC,9600\n2,Acme Inc,11100\n\n"
    + NAMES
    + HEAD
    + LINES,
}


@pytest.mark.slow
@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_gives_the_same_contract(read, shape):
    read("bids", SHAPES[shape])
    assert (read.ids, read.dates, read.sizes) == (["24-07"], [DAY], [10_000])
    assert (read.amounts, read.bidders) == ({"low_bid": [9600]}, [2])
    assert read.attributes == {"n_items": [3], "top_items": ["Asphalt | Curb"]}
    read("lumpsums", SHAPES[shape])
    assert (read.sizes, read.amounts) == ([9000], {"mobilization": [900]})


@pytest.mark.slow
def test_one_history_takes_every_shape_in_turn(read):
    for content in SHAPES.values():
        assert read("bids", content).amounts == {"low_bid": [9600]}


@pytest.mark.parametrize("letting", [None, "2023-03-24"])
@pytest.mark.parametrize(
    ("name", "contract"),
    [("stacked-bidders-across.csv", "900001"), ("owner-tab-bidders-across.xlsx", "77")],
)
def test_the_shared_tabs(read, name, contract, letting):
    read("bids", shared(f"faults/{name}"), letting=letting)
    assert (read.ids, read.dates) == ([contract], [date(2023, 3, 24)])
    assert (read.sizes, read.amounts, read.bidders) == ([83_000], {"low_bid": [81_000]}, [2])
    read("lumpsums", shared(f"faults/{name}"), letting=letting)
    assert read.amounts == {"mobilization": [36_000], "traffic control": [15_000]}
    assert read.sizes == [31_000]


SECOND = dearer(TAB).replace("24-07", "24-08").replace("March 14", "April 18")


@pytest.mark.parametrize("is_workbook", [False, True])
def test_several_contracts(read, tmp_path, is_workbook):
    sheets = {"Elm": TAB, "Oak": SECOND}
    read("bids", workbook(tmp_path / "tabs.xlsx", sheets) if is_workbook else f"{TAB}\n{SECOND}")
    assert (read.ids, read.dates) == (["24-07", "24-08"], [DAY, date(2024, 4, 18)])
    assert (read.sizes, read.amounts) == ([10_000, 10_100], {"low_bid": [9600, 9700]})


def test_contracts_under_one_header(read):
    content = f"{NAMES}{HEAD}Job 7\n{LINES}{TOTAL}Job 8\n{dearer(LINES + TOTAL)}"
    read("bids", content, letting="2024-03-14")
    assert (read.ids, read.amounts) == (["7", "8"], {"low_bid": [9600, 9700]})


def test_an_alternate_on_its_own_sheet_is_no_contract(read, tmp_path):
    sheets = {"Base": TAB, "Alternate 1": NAMES + HEAD + FENCE}
    assert read("bids", workbook(tmp_path / "tab.xlsx", sheets)).amounts == {"low_bid": [9600]}


def test_tabs_without_ids_neither_collide_nor_double(team):
    first = NAMES + HEAD + LINES
    for content in (first, dearer(first), first, f"Elm\n{first}\nOak\n{dearer(first)}"):
        data = team.add("bids", content, letting="2024-03-14")
    assert data.amounts == {"low_bid": [9600, 9700]}


@pytest.mark.parametrize("mark", ["Bolt LLC (withdrawn)", "Bolt LLC - Non-Responsive"])
def test_a_rejected_bid_is_not_low(read, mark):
    read("bids", TAB.replace("Bolt LLC", mark))
    assert (read.amounts, read.bidders) == ({"low_bid": [11_100]}, [1])


def test_a_bid_that_skips_a_line_is_not_low(read):
    more = "".join(f"{n},Sign {n},EA,2,5,10,5,10,5,10\n" for n in range(4, 9))
    lines = LINES.replace("75,7500", "No Bid,").replace("24,1200", "90,4500") + more
    assert read("bids", TITLE + NAMES + HEAD + lines).amounts == {"low_bid": [11_150]}


def test_alternates_that_bidders_choose_between_are_part_of_the_bid(read):
    choice = "Alternate A\n4,Pipe,LF,10,,,30,300,,\nAlternate B\n5,Box,LF,10,20,200,,,40,400\n"
    read("bids", TITLE + NAMES + HEAD + LINES + choice)
    assert (read.sizes, read.amounts) == ([10_200], {"low_bid": [10_000]})


def test_the_users_date_comes_before_one_above_the_header(read):
    assert read("bids", TAB, letting="2024-03-15").dates == [date(2024, 3, 15)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (TAB.replace(CURB, ""), "add up to 9,000.00, but its total is 10,000.00"),
        (SHAPES["stacked"].replace(CURB, ""), "Bolt add up to 8,400.00"),
        (SHAPES["stacked"] + "15,Crane,9000\n", "Crane add up to 0.00"),
        (SHAPES["no total"].replace("75,7500", "75,750"), "750.00 of Bolt LLC is not 100 times 75"),
        (TITLE + HEAD + LINES, "no bidder's name"),
        (SHAPES["bare names over amounts"].partition("Total")[0], "unit prices or amounts"),
        (TAB.replace("Bid Date", "Printed"), "A bid tab's date"),
        (columns(TAB, 0, 1, 2, 3, 6, 7, 8, 9), "no engineer's estimate"),
    ],
)
def test_refusals_name_the_cause(read, content, message):
    with pytest.raises(InputError, match=message):
        read("bids", content)
