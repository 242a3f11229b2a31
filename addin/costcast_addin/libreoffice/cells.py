"""What the add-in asks of a Calc cell, and how it enters one."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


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
