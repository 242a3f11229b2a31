"""The sheets of a workbook that hold its tables."""

import io
import re
from collections.abc import Iterator
from datetime import date
from typing import Any

import numpy as np
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    SheetVisibleEnum,
)

from costcast.errors import InputError
from costcast.limits import TABLE_CELLS, check_sheet
from costcast.tables.cell_text import Cell
from costcast.tables.cells import HEAD_ROWS, Cells
from costcast.tables.numbers import is_number
from costcast.tables.strays import FAR_COLUMNS, FAR_ROWS, find_strays, without_strays

_CONTENTS = re.compile(
    r"(table of )?contents?|toc|cover( ?(sheet|page))?|notes?|about|read ?me|meta ?data|inhalt\w*"
    r"|sommaire|[ie]nquiries|overview|(list|index) of tables",
    re.IGNORECASE,
)


def read_sheets(content: bytes, name: str | None, usual: str | None) -> dict[str, Cells]:
    """The named sheet, or else the visible ones that hold numbers and are not the contents."""
    with CalamineWorkbook.from_filelike(io.BytesIO(without_strays(content))) as book:
        if not name and usual and usual.casefold() in map(str.casefold, book.sheet_names):
            name = usual
        names = [
            sheet.name
            for sheet in book.sheets_metadata
            if (
                sheet.name.strip().casefold() == name.strip().casefold()
                if name
                else sheet.visible == SheetVisibleEnum.Visible
            )
        ]
        if not names:
            raise InputError(
                f"There is no sheet '{name}'. Choose one of {', '.join(book.sheet_names)}."
            )
        sheets = {name: _load(book, name) for name in names}
        filled = [name for name in names if sheets[name].width > 1] or names[:1]
        numeric = [name for name in filled if _holds_numbers(sheets[name])] or filled
        tables = [name for name in numeric if not _CONTENTS.fullmatch(name.strip())] or numeric
        return {name: _cells(sheets[name]) for name in tables}


def _holds_numbers(sheet: CalamineSheet) -> bool:
    return sum(is_number(_cell(c)) for row in sheet.to_python(nrows=HEAD_ROWS) for c in row) > 1


def _load(book: CalamineWorkbook, name: str) -> CalamineSheet:
    try:
        return book.get_sheet_by_name(name, load_merged_cells=False)
    except CalamineError as error:
        # This is the library's own limit, which it checks before it takes the memory.
        if "Cell limit" in str(error):
            check_sheet(TABLE_CELLS)
        raise


def _cells(sheet: CalamineSheet) -> Cells:
    """From the sheet's first row on, without its stray cells."""
    top, left = sheet.start or (0, 0)
    cells = np.full((top + sheet.height, left + sheet.width), "", object)
    rows: Iterator[list[Any]] = sheet.iter_rows(preserve_errors=True)
    empty = 0
    for place, row in enumerate(rows):
        if row.count("") < len(row):
            cells[place, -len(row) :] = [
                cell if type(cell) is float else _cell(cell) for cell in row
            ]
        else:
            empty += 1
    if empty >= FAR_ROWS or sheet.width > FAR_COLUMNS:
        filled = np.argwhere(cells != "")
        cells[*filled[find_strays(*filled.T)].T] = ""
    return cells


def _cell(value: object) -> Cell:
    if type(value) is str:
        return value.strip()
    if type(value) is float or type(value) is int:
        return float(value)
    if isinstance(value, date):
        return value.isoformat()[:10]
    return value.value if isinstance(value, CellError) else str(value).strip()
