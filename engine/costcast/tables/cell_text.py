"""One cell, and how a person reads it. Formulas use this, so it must not load pandas."""

import re

from costcast.phrases import one_line

# A float is a number that a workbook stored as one, so its decimal mark is never ambiguous.
# Text is stripped, an empty cell is "", and a workbook's date is ISO text.
Cell = str | float


def is_tidy(said: str) -> bool:
    """Whether the function `text` would do no more than strip it."""
    return said.isascii() and said.isprintable() and "  " not in said


def text(cell: Cell) -> str:
    """A cell as a person reads it: on one line, without colour codes and invisible characters."""
    if not isinstance(cell, str):
        return f"{cell:.15g}"
    if is_tidy(cell):
        return cell.strip()
    return one_line(cell)


def words(cell: Cell) -> str:
    """A cell's words in lower case, so that `OBS_VALUE` and `Obs. value` compare equal."""
    return " ".join(re.findall(r"[^\W_]+|%", text(cell).casefold()))
