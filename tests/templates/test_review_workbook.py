"""The workbook of `costcast review`."""

import io

import openpyxl
import pytest
from pytest import approx

from commands import run
from costcast.unitprices.review.letting import review_letting
from costcast_templates.review.workbook import review_workbook
from lettings import bid, saved, tab
from needs import shared

UNBALANCED = {"Acme Paving": bid(aggregate=0.01, rock=380), "Birch Construction": bid()}


def workbook(path, **options):
    content = review_workbook(review_letting(path, confirm=None))
    return openpyxl.load_workbook(io.BytesIO(content), **options)


def rows(sheet):
    return [[cell for cell in row if cell is not None] for row in sheet.values]


def words(sheet):
    return " ".join(str(cell) for row in rows(sheet) for cell in row)


def test_the_summary_links_each_contract_and_names_those_not_reviewed(tmp_path):
    partial = tab({"Acme Paving": bid(), "Birch Construction": bid(1.1, guardrail=None)}, "C-2")
    book = workbook(saved(tmp_path, tab(UNBALANCED), partial))
    assert book.sheetnames == ["Summary", "Flagged prices", "C-1", "C-1 bids"]
    assert "NOT REVIEWED: C-2. Birch Construction has no price" in words(book["Summary"])
    (row,) = (row for row in book["Summary"].rows if row[0].value == "C-1")
    assert row[0].hyperlink.location == "'C-1'!A1"
    assert [cell.value for cell in row[1:5]] == ["Acme Paving", 2, 990_050, 1_000_000]
    assert [cell.value for cell in row[9:13]] == [2, approx(149_950), 140_000, None]
    assert row[-1].value == "Low bidder could change"


def test_the_contracts_that_matter_most_come_first(tmp_path):
    rival = {"Birch Construction": bid(1.5)}
    contracts = [
        tab({"Acme Paving": bid()} | rival, "Plain"),
        tab({"Acme Paving": bid(rock=0.01)} | rival, "Small"),
        tab({"Acme Paving": bid(aggregate=0.01)} | rival, "Large"),
        tab({"Acme Paving": bid(rock=0.01), "Birch Construction": bid(0.96)}, "Close"),
    ]
    book = workbook(saved(tmp_path, *contracts))
    for name in ("Summary", "Flagged prices"):
        linked = [row[0].value for row in book[name].rows if row[0].hyperlink]
        assert linked[:3] == ["Close", "Large", "Small"]
    assert "Read Close first" in words(book["Summary"])
    assert "The most is at stake on Large (149,950, or 17.6%" in words(book["Summary"])


def test_the_memo_states_the_facts_on_one_page_and_decides_nothing(tmp_path):
    memo = workbook(saved(tmp_path, tab(UNBALANCED)))["C-1"]
    for fact in (
        "Acme Paving made the lowest bid, 990,050.00. The second bid is 9,950.00 (1.0%) higher.",
        "1 penny price, on an item estimated at 150,000, with 149,950 at stake",
        "On 2 flagged lines, a change of 25% or less in the quantity would alter the low bidder.",
        "☐ Award",
    ):
        assert fact in words(memo)
    assert ["5", "Rock Excavation (CY)", 500, approx(9950 / 140_000), 536, 2] in rows(memo)
    assert "recommend" not in words(memo).lower()
    assert memo.sheet_properties.pageSetUpPr.fitToPage
    assert memo.page_setup.fitToHeight in (None, 1)


def test_the_bids_stand_side_by_side_with_totals_that_need_no_calculation(tmp_path):
    found = rows(workbook(saved(tmp_path, tab(UNBALANCED)), data_only=True)["C-1 bids"])
    assert found[3][-3:] == ["Agency's estimate", "1. Acme Paving", "2. Birch Construction"]
    assert found[4:7] == [
        ["Total", 1_000_000, 990_050, 1_000_000],
        ["Total with the changes tried", 990_050, 1_000_000],
        ["Rank with the changes tried", 1, 2],
    ]
    assert found[11][-6:] == ["High", 140_000, 190_000, 100, 380, 100]


def test_a_lone_bid_with_no_estimate_is_reviewed_for_what_it_is(tmp_path):
    book = workbook(saved(tmp_path, tab({"Acme Paving": bid(rock=0.01)}, estimate=None)))
    for fact in ("made the only bid", "has no estimate", "1 penny price.", "nothing to compare"):
        assert fact in words(book["C-1"])


def test_names_from_the_tab_stay_text(tmp_path):
    bidders = ["=1+1 Paving", "<r>Birch & Sons</r>", "{=2+2}", "http://example.org/paving"]
    names = ["A/B'[1]:*?", "A\\B'[1]:*?", "Summary", "history", "=C1", "7" * 40, "7" * 41]
    tables = [tab({each: bid(1 + n / 9) for n, each in enumerate(bidders)}, name) for name in names]
    book = workbook(saved(tmp_path, *tables))
    assert len(book.sheetnames) == 2 + 2 * len(names)
    assert set(names) <= {row[0] for row in book["Summary"].values}
    memo = book.worksheets[2]
    assert set(bidders) <= {str(cell).strip() for row in memo.values for cell in row}
    for sheet in book:
        for cell in (cell for row in sheet.rows for cell in row if cell.data_type == "f"):
            assert cell.value.startswith(("=ROUND(", "=RANK("))


@pytest.mark.slow
def test_the_command_writes_beside_the_tab_and_overwrites_nothing(tmp_path):
    table = tab(UNBALANCED).drop(columns="Letting date").rename(columns={"Bidder": "Who"})
    options = saved(tmp_path, table), "--letting", "2025-03-07", "--bidder", "Who"
    printed = run(tmp_path, "review", *options)
    assert "Flagged 2 of their 6 lines" in printed
    assert "Import earlier lettings as unit prices" in printed
    assert (tmp_path / "tab (review).xlsx").exists()
    assert "overwrites no workbook" in run(tmp_path, "review", *options, status=1)


def test_michigans_six_penny_bids_are_found():
    path = shared("data/formats/bid_tabs/michigan_2024-12-06.xlsx")
    found = review_letting(path, confirm="confirm")
    assert (len(found.reviews), found.unread) == (67, [])
    one = [each for each in found.reviews if each.contract.name == "41026-201305"]
    book = openpyxl.load_workbook(io.BytesIO(review_workbook(found._replace(reviews=one))))
    assert "6 penny prices, on items estimated at 725,999" in words(book["41026-201305"])


def test_the_estimate_is_that_of_the_design_that_the_bidders_chose():
    (review,) = review_letting(
        shared("data/formats/bid_tabs/michigan_2015-10-07.xlsx"), confirm="confirm"
    ).reviews
    assert review.contract.estimate == approx(1_973_747.66, abs=0.5)
    assert "The tab's estimate is 5,964,667.31 in all" in review.remarks[0]
