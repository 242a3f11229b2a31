"""What Explain Cell says of a total, from a saved copy of its workbook."""

import pytest
import xlsxwriter

from costcast_server.buttons.totals import traced
from costcast_templates.xlsx.areas import Area
from costcast_templates.xlsx.workbook import SavedWorkbook

CALL = '=ESCALATE(1,"Concrete","2024-Q1","2025-Q1")'


@pytest.fixture
def trace(tmp_path):
    """Of A1. `cells` has each formula with its stored value."""

    def trace(cells, names=()):
        with xlsxwriter.Workbook(tmp_path / "plan.xlsx") as book:
            sheet = book.add_worksheet("Plan")
            for address, (formula, value) in cells.items():
                sheet.write_formula(address, formula, None, value)
            for name in names:
                book.define_name(*name)
        found = traced(SavedWorkbook(tmp_path / "plan.xlsx"), Area.of("Plan", "A1").first)
        return "\n".join(found["paragraphs"]).splitlines(), found["source"]

    return trace


@pytest.mark.slow
def test_two_thousand_lines_with_running_totals_take_a_few_lines(trace):
    cells = {"A1": ("=E2001", 9)}
    for row in range(2, 2002):
        cells[f"B{row}"] = (CALL, 5000 if row == 700 else 100)
        cells[f"C{row}"] = (f"=B{row}*1.1", 110)
        cells[f"D{row}"] = (f"=SUM(C$2:C{row})", 1)
        cells[f"E{row}"] = (f"=E{row - 1}+D{row}", 1)
    lines, source = trace(cells)
    assert lines == [
        "How it is worked out:",
        "    A1: 9 from =E2001",
        "    E2:E2001: 2,000 cells like =E1+D2",
        "    D2:D2001: 2,000 cells like =SUM(C2:C2)",
        "    C2:C2001: 2,000 cells like =B2*1.1",
        "The Costcast formulas behind it:",
        "    B2:B2001: ESCALATE in 2,000 cells, together 204,900.00",
    ]
    assert source["at"] == [0, 699, 1]


@pytest.mark.parametrize("shown", [70, "#N/A"])
def test_a_lookup_leads_to_its_own_line_and_not_to_the_largest(trace, shown):
    cells = {"A1": ("=B1*1", shown), "B1": ("=INDEX(D2:D4,2)", shown)}
    _, source = trace(cells | {"D2": (CALL, 900), "D3": (CALL, shown), "D4": (CALL, 5)})
    assert source["at"] == [0, 2, 3]


def test_a_call_comes_before_the_larger_ones_that_it_reads(trace):
    lump_sum = '=LSPRICE("Mobilization",B2,"2027-03")'
    _, source = trace({"A1": ("=B1", 10), "B1": (lump_sum, 10), "B2": (CALL, 900)})
    assert source["heading"] == "The working of B1:"


def test_a_cell_that_is_only_checked_for_an_error_is_no_part_of_a_total(trace):
    total = "=IF(ISERROR(Plan!$B$2),NA(),B1)"
    _, source = trace({"A1": (total, 10), "B1": (CALL, 10), "B2": (CALL, 900)})
    assert source["heading"] == "The working of B1:"


def test_many_different_steps_are_counted_and_not_listed(trace):
    cells = {f"A{row}": (f"=A{row + 1}+{row}", 1) for row in range(1, 2000)}
    lines, source = trace(cells | {"A2000": (CALL, 1)})
    assert (len(lines), lines[7]) == (10, "    and 1,993 more cells")
    assert source["heading"] == "The working of A2000:"


@pytest.mark.parametrize("shown", [1, "#VALUE!"], ids=["iterated", "an error"])
def test_a_circular_reference_ends_the_walk(trace, shown):
    cells = {"A1": ("=A2+B1+Loop", shown), "A2": ("=SUM(A:A)/10", shown), "B1": (CALL, 7)}
    lines, _ = trace(cells, [("Loop", "=Loop+Loop")])
    assert "    B1: 7 from ESCALATE" in lines
    assert ("A1 depends on itself: a circular reference." in lines) == (shown != 1)


def test_an_error_that_is_not_costcasts_is_located(trace):
    cells = {"A1": ("=B1+B2", "#DIV/0!"), "B1": (CALL, 7), "B2": ("=B3", "#DIV/0!")}
    lines, source = trace(cells | {"B3": ("=1/0", "#DIV/0!")})
    assert (lines[-1], source) == ("The error starts in B3, outside Costcast.", None)


def test_what_cannot_be_followed_is_named(trace):
    cells = {"A1": ("=B1+B2", 8), "B1": ('=INDIRECT("C1")', 7), "B2": ("=[1]Rates!A1", 1)}
    lines, _ = trace(cells | {"C1": (CALL, 7)})
    assert lines[-1].startswith("More may lie behind B1, B2.")
