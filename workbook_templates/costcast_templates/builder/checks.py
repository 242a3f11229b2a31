"""Edits that a sum would silently pass over. A sheet that has one shows why, and no total.

A spreadsheet gives an inserted row no formulas, does not stretch a range over a row ahead of its
first or past its last, and adds text up as nothing.
"""

from typing import NamedTuple

from costcast_templates.builder.book import Sheet

STRAY_LINE = "A line is outside the list or has no formulas. Copy a spare row into the list for it."
MOVED_LINE = "A row shows results but has no amount. Copy a spare row over it."
STRAY_ROW = "A row stands outside the sums. Delete it, and insert it between two others."
TEXT_AMOUNT = "An amount is text, which would count as nothing. Type it again as a number."
BARE_TRADE = "A trade has no escalated cost. Copy another trade's row, and type over that."
STRAY_RISK = "A risk is below the register. Copy a spare row into the register for it."
FALSE_SUBTOTAL = "An amount has no trade, and is no subtotal. Correct the sum, or give it a trade."
LINE_AS_TOTAL = "A line reads as a subtotal. Clear its trade if it is one, or else rename it."
ADDED_MARK_UP = "A row was inserted among the mark-ups. Delete it, and use a spare row."
LARGE_MARK_UP = "A mark-up is 100% or more. Give its rate as 5% or 0.05."
TEXT_RATE = "A mark-up's rate is text. Type it as 5% or 0.05."
UNCLEAR_BASE = "Under Of, a mark-up is of neither All above nor The work. Choose one of the two."
PAST_LAST_ROW = "The schedule runs past its 500th row. Delete blank rows and subtotals above it."
UNCLEAR_EXEMPTION = "Under Exempt from mark-ups, a cell is neither Yes, No nor blank. Correct it."
REPEATED_LUMP_SUM = "A lump sum would count twice. Delete the repeat, or give each its own price."
# A warning, with which the total still stands.
TYPED_OVER = (
    "An escalated cost is typed over, so it does not follow its base cost. For a cost that does "
    "not escalate, restore the formula and choose Fixed price."
)
MULTIPLIED_LUMP_SUM = (
    "A lump sum would be multiplied by its quantity. Give 1, and put any amount under Own price."
)
NUMBER_AS_UNIT = (
    "A number stands where the unit belongs. The columns are item, quantity, unit and own price."
)
FAULTS = (
    *(PAST_LAST_ROW, UNCLEAR_EXEMPTION, REPEATED_LUMP_SUM, MULTIPLIED_LUMP_SUM, NUMBER_AS_UNIT),
    *(STRAY_LINE, MOVED_LINE, STRAY_ROW, TEXT_AMOUNT, BARE_TRADE),
    *(STRAY_RISK, FALSE_SUBTOTAL, LINE_AS_TOTAL, ADDED_MARK_UP, LARGE_MARK_UP),
    *(TEXT_RATE, UNCLEAR_BASE),
)
PAST_ALL_ROWS = "10^7"


class RowTest(NamedTuple):
    """`test` is a formula that holds or fails for each of the cells."""

    sheet: Sheet
    cells: str
    test: str
    words: str
    quotes_cell: bool = True


def show_fault(sheet: Sheet, results: str, tests: dict[str, str], otherwise: str = '""') -> str:
    """Put the first fault whose test holds beside the title, and give that cell."""
    # A line that fails has no result either, and shows that for itself.
    fault = first_fault(tests, otherwise)
    return sheet.formula(0, 1, f'IF(ISERROR(SUM({results})),"",{fault})', "warning")


def first_fault(tests: dict[str, str], otherwise: str = '""') -> str:
    """A formula for the words of the first test that holds."""
    for words, test in reversed(tests.items()):
        otherwise = f'IF({test},"{words}",{otherwise})'
    return otherwise


def first_faulty_row(tests: list[RowTest], otherwise: str = '""') -> str:
    """A formula for the words of the first test that holds, behind the first row where it does."""
    for sheet, cells, test, words, quotes_cell in reversed(tests):
        row = first_row(cells, test)
        value = f"INDEX({cells},{row}-ROW(INDEX({cells},1,1))+1)" if quotes_cell else None
        otherwise = f"IF(SUMPRODUCT(--({test}))>0,{at_row(sheet, row, words, value)},{otherwise})"
    return otherwise


def first_row(cells: str, test: str) -> str:
    """The number of the first row in which the test holds. It needs no array formula."""
    return f"({PAST_ALL_ROWS}-SUMPRODUCT(MAX(({test})*({PAST_ALL_ROWS}-ROW({cells})))))"


def at_row(sheet: Sheet, row: str, words: str, value: str | None = None) -> str:
    """A formula for the words, behind the sheet, the row and any value that they are about."""
    quoted = f' ("""&{value}&""")' if value else ""
    return f'"{sheet.name}, row "&{row}&"{quoted}: {words}"'


def unless_faulty(fault: str, formula: str) -> str:
    return f'IF({fault}="",{formula},NA())'


def holds_text(cells: str) -> str:
    """Of one column. A formula's empty text is a blank."""
    return f"ROWS({cells})-COUNT({cells})>COUNTBLANK({cells})"


def block_tests(sheet: Sheet, rows: range, amounts: int) -> dict[str, str]:
    """For rows that have their headings just above them, and their total just below."""
    framed, summed = sheet.cells(range(rows[0] - 1, rows.stop + 1), 0), sheet.cells(rows, amounts)
    return {STRAY_ROW: f"ROWS({framed})>ROWS({summed})+2", TEXT_AMOUNT: holds_text(summed)}
