"""A long list of lines that users paste into, add to and delete from."""

from collections.abc import Sequence

from costcast_templates.builder.book import ROWS_NAME, Sheet, SheetColumn
from costcast_templates.builder.checks import (
    MOVED_LINE,
    STRAY_LINE,
    holds_text,
    show_fault,
    unless_faulty,
)

LIST_ROWS = 120
HINT = (
    "For more rows, copy a spare one and insert it above the last. "
    "To print no spare rows, filter the blanks out."
)
_FIRST_ROW, _LAST_WATCHED_ROW = 5, 9_998


class LineList:
    """Its totals stand above its headings, since most of its rows may be empty."""

    def __init__(
        self, sheet: Sheet, columns: Sequence[SheetColumn], lines: int = 0, least: int = LIST_ROWS
    ) -> None:
        self.sheet, self.columns = sheet, columns
        self.rows = range(_FIRST_ROW, _FIRST_ROW + max(lines + 1, least))
        self.heads_row, self.totals_row = _FIRST_ROW - 1, _FIRST_ROW - 2
        self.fault = sheet.cell(0, 1)
        page, last = sheet.page, len(columns) - 1
        # The filter's buttons take the foot of each heading.
        sheet.heads(self.heads_row, columns, height=42, style="wrap")
        page.autofilter(self.heads_row, 0, self.rows[-1], last)
        page.freeze_panes(_FIRST_ROW, 1)
        page.repeat_rows(self.totals_row, self.heads_row)
        sheet.put(self.rows[-1] + 2, 0, HINT, "note")
        # The name belongs to its sheet, since a workbook may have several lists.
        name = f"'{sheet.name}'!{ROWS_NAME}"
        sheet.book.name(name, sheet.cells(range(_FIRST_ROW, self.rows[-1] + 3), 0))

    def put(self, row: int, column: int, value: object) -> str:
        return self.sheet.put(row, column, value, self.columns[column].style, fixed=False)

    def formula(self, row: int, column: int, text: str) -> str:
        return self.sheet.formula(row, column, text, self.columns[column].style, fixed=False)

    def fill_down(self, column: int, text: str) -> None:
        self.sheet.fill_down(self.rows, column, text, self.columns[column].style)

    def cells(self, column: int) -> str:
        return self.sheet.cells(self.rows, column)

    def watched(self, column: int) -> str:
        """A column from its heading to far below the list, where a stray line might be."""
        return self.sheet.cells(range(self.heads_row, _LAST_WATCHED_ROW + 1), column)

    def with_headings(self, columns: int) -> str:
        """The first columns, as a table for COSTRISK."""
        return self.sheet.block(range(self.heads_row, self.rows.stop), range(columns))

    def write_totals(self, amount: int, result: int, summed: Sequence[int]) -> None:
        """Each amount from the headings down must have its result, or no total is shown."""
        sheet, results = self.sheet, self.cells(result)
        given, worked = f"COUNT({self.watched(amount)})", f"COUNT({results})"
        tests = {STRAY_LINE: f"{given}>{worked}", MOVED_LINE: f"{worked}>{given}"}
        self.fault = show_fault(sheet, results, tests)
        sheet.put_total_row(self.totals_row, len(self.columns))
        for column in summed:
            whole = self.if_whole(f"SUM({self.cells(column)})")
            if column != amount and "input" in self.columns[column].style:
                whole = f'IF({holds_text(self.cells(column))},"Holds text",{whole})'
            sheet.formula(self.totals_row, column, whole, "total money")

    def total(self, column: int) -> str:
        return self.sheet.cell(self.totals_row, column)

    def if_whole(self, formula: str) -> str:
        """For a figure that would silently leave out a stray line."""
        return unless_faulty(self.fault, formula)
