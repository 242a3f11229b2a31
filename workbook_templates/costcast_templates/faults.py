"""Edits that a sum would silently pass over. A sheet that has one shows why, and no total.

A spreadsheet gives an inserted row no formulas, does not stretch a range over a row ahead of its
first or past its last, and adds text up as nothing.
"""

from costcast_templates.book import Sheet
from costcast_templates.terms import (
    NOT_AVAILABLE,
    Term,
    choose,
    count,
    function,
    height,
    is_empty,
    is_error,
    total,
)

STRAY_LINE = "A line is outside the list or has no formulas. Copy a spare row into the list for it."
MOVED_LINE = "A row shows results but has no amount. Copy a spare row over it."
STRAY_ROW = "A row stands outside the sums. Delete it, and insert it between two others."
TEXT_AMOUNT = "An amount is text, which would count as nothing. Type it again as a number."
BARE_TRADE = "A trade has no escalated cost. Copy another trade's row, and type over that."
FAULTS = (STRAY_LINE, MOVED_LINE, STRAY_ROW, TEXT_AMOUNT, BARE_TRADE)


def show_fault(sheet: Sheet, results: Term, tests: dict[str, Term]) -> Term:
    """Put the first fault whose test holds beside the title, and give that cell."""
    fault = Term.of("")
    for words, test in reversed(tests.items()):
        fault = choose(test, words, fault)
    # A line that fails has no result either, and shows that for itself.
    return sheet.put(0, 1, choose(is_error(total(results)), "", fault), "warning")


def unless_faulty(fault: Term, formula: Term) -> Term:
    return choose(is_empty(fault), formula, NOT_AVAILABLE)


def holds_text(cells: Term) -> Term:
    """Of one column. A formula's empty text is a blank."""
    rest = height(cells) - count(cells)
    return rest.exceeds(function("COUNTBLANK", rest.value, cells))


def block_tests(sheet: Sheet, rows: range, amounts: int) -> dict[str, Term]:
    """For rows that have their headings just above them, and their total just below."""
    framed, summed = sheet.cells(range(rows[0] - 1, rows.stop + 1), 0), sheet.cells(rows, amounts)
    return {
        STRAY_ROW: height(framed).exceeds(height(summed) + 2),
        TEXT_AMOUNT: holds_text(summed),
    }
