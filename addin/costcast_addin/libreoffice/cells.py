"""What the add-in asks of a Calc cell, and how it enters one."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

_FORMULA_CELLS = 16


def calc_syntax(formula: str) -> str:
    """From Excel's syntax, where a comma separates arguments and a semicolon an array's rows."""
    marks = {",": ";", ";": "|"}
    return re.sub(r'"[^"]*"|[,;]', lambda found: marks.get(found[0], found[0]), formula)


def is_locked(cell: Any) -> bool:
    return bool(cell.Spreadsheet.isProtected() and cell.CellProtection.IsLocked)


def array_around(cell: Any) -> Any:
    """The range of the array formula that holds a cell, or None."""
    if not cell.getArrayFormula():
        return None
    cursor = cell.Spreadsheet.createCursorByRange(cell)
    cursor.collapseToCurrentArray()
    return cursor


@contextmanager
def unrecorded(document: Any) -> Iterator[None]:
    """For entering a formula again, which is no edit to undo or to save."""
    was_modified = document.isModified()
    document.UndoManager.lock()
    try:
        yield
    finally:
        document.UndoManager.unlock()
        document.setModified(was_modified)


def defined_names(owner: Any) -> dict[str, str]:
    return {name.getName(): name.getContent() for name in owner.NamedRanges}


def formula_blocks(document: Any) -> Iterator[tuple[Any, Any]]:
    """Each block of cells that hold formulas, with their texts by row and column."""
    for sheet in document.Sheets:
        for block in sheet.queryContentCells(_FORMULA_CELLS):
            yield block, block.getFormulaArray()


def measure_arrays(document: Any) -> None:
    """Make Calc find each array formula's size again, from the cells that it covers.

    A change to any defined name makes Calc forget the size of the arrays that use one. It would
    then take the size of their next results, and save arrays that overlap or have lost cells.
    """
    for block, texts in formula_blocks(document):
        for row, line in enumerate(texts):
            for column, typed in enumerate(line):
                before = line[column - 1] if column else "", texts[row - 1][column] if row else ""
                if typed.startswith("{=") and typed not in before:
                    cell = block.getCellByPosition(column, row)
                    cell.Spreadsheet.createCursorByRange(cell).collapseToCurrentArray()
