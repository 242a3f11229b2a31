"""Several tables in one file, the facts above them, and headings that span columns."""

import pytest

from costcast.errors import InputError
from costcast.tables.files import open_file
from costcast.tables.stacked import tables_in
from costcast.tables.text import read_text
from needs import shared

ITEMS = "Item,Quantity,Price\nSand,4,10.5\nLime,2,30\n"
BIDDERS = "Bidder,Town,Amount\nAsh,York,102\nElm,Hull,110\n"


def tables(content, expected=()):
    return tables_in(read_text(content.encode()), expected)


def shapes(content, expected=()):
    return [(table.own[0], table.rows.tolist()) for table in tables(content, expected)]


def test_tables_are_parted_by_a_gap_or_a_title():
    assert shapes(f"{ITEMS}\n{BIDDERS}") == [("Item", [2, 3]), ("Bidder", [6, 7])]
    assert shapes(f"{ITEMS}Bidders\n{BIDDERS}") == [("Item", [2, 3]), ("Bidder", [6, 7])]
    assert shapes(ITEMS + BIDDERS, ("bidder", "amount")) == [("Item", [2, 3]), ("Bidder", [5, 6])]


def test_a_total_stays_with_its_table_and_facts_go_with_theirs():
    first, second = tables(f"Job:,7\n{ITEMS}Total,,102\n\nJob:,8\nLet,2024-03-05\n\n{ITEMS}")
    assert (first.rows.tolist(), first.facts) == ([3, 4, 5], [("Job", "7")])
    assert second.facts == [("Job", "8"), ("Let", "2024-03-05")]


@pytest.mark.parametrize(
    "rest", ["\nGrit,3,8\n", "Grit,none yet,ask\nClay,3,8\n", "\nPart B,Drains\nClay,3,8\n", ITEMS]
)
def test_gaps_words_and_repeats_within_a_table_start_no_other(rest):
    assert len(tables(ITEMS + rest)) == 1


def test_a_repeated_title_continues_the_table():
    assert shapes(2 * f"Job:,7\n{ITEMS}") == [("Item", [3, 4, 7, 8])]


def test_facts():
    (table,) = tables(f"Ring road\nSeries Id: X1\nOwner,City\nJob:,7,Let:,2024-03-05\n\n{ITEMS}")
    assert table.facts == [
        ("", "Ring road"),
        ("Series Id", "X1"),
        ("Owner", "City"),
        ("Job", "7"),
        ("Let", "2024-03-05"),
    ]
    assert (table.fact(("contract", "job")), table.fact(("county",))) == ("7", None)


def test_groups_reach_to_the_next_heading_of_any_higher_row():
    (table,) = tables(
        "Road,,Ash,,Estimate,\n,,York,,,\nJob 7\nItem,Unit,Price,Sum,Price,Sum\nSand,t,1,2,3,4\n"
    )
    assert table.groups[2:] == [("Ash", "York")] * 2 + [("Estimate",)] * 2
    assert table.headings[:3] == ["Item", "Unit", "Ash, York, Price"]


def test_only_a_repeated_heading_needs_its_group():
    (table,) = tables(",Plan,,Actual,\nJob,Area,Cost,Cost,Days\nA,1,2,3,4\nB,5,6,7,8\n")
    assert [table.find(name) for name in ("area", "Plan, Area", "actual cost")] == [1, 1, 3]
    with pytest.raises(InputError, match=r"2 columns.*Choose one of 'Plan, Cost', 'Actual, Cost'"):
        table.find("Cost")


def test_published_tabs():
    _, items, bidders = tables_in(open_file(shared("faults/stacked-bidders-across.csv"), None), ())
    assert (len(items.rows), len(bidders.rows)) == (4, 2)
    assert items.fact(("letting date",)) == "03/24/2023"
    (tab,) = tables_in(open_file(shared("faults/owner-tab-bidders-across.xlsx"), None), ())
    assert tab.groups[4::2] == [("Alder Paving",), ("Birch Civil",), ("Engineer's Estimate",)]
    assert ("", "2023-03-24") in tab.facts
    (table,) = tables_in(open_file(shared("faults/two-header-rows.csv"), None), ())
    assert (table.find("A-1"), table.find("A-9")) == (2, 8)
