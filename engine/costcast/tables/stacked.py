"""The tables that stand one below another in a sheet or a text file."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from costcast.arrays import Mask
from costcast.tables.cell_text import words
from costcast.tables.cells import HEAD_ROWS, Cells, Grid
from costcast.tables.header import TableFact, is_figure, is_label, is_period_number, kind_of
from costcast.tables.table import Block, FileTable, excerpt, filled_part, table_of
from costcast.tables.text import Text

# In a longer file, only the rows that follow a gap or a title are tried as headers.
_ALL_ROWS = 5000
# Most rows end in such a number, which settles them quickly.
_DECIMAL = re.compile(r"\d+[.,]\d*[1-9]\d*")
_BELOW_YEARS = 1000


def tables_in(whole: Grid | Text, expected: tuple[str, ...]) -> list[FileTable]:
    """Every table, from the top down. `expected` headings help to tell a header from data.

    A header that is repeated, with or without its title, continues its table. A table of one row
    also counts among the facts of the next.
    """
    block = filled_part(whole)
    tables: list[FileTable] = []
    for part, repeats in _parts(block, expected):
        table = table_of(part, expected)
        above = tables[-1] if tables else None
        if above and len(above.rows) == 1 and above.own != table.own:
            pairs = map(TableFact, above.own, above.cells[0])
            table = replace(table, facts=[f for f in pairs if f.value != ""] + table.facts)
        tables.append(replace(table, left_out=table.left_out + repeats))
    return tables


def _parts(
    block: Block, expected: tuple[str, ...]
) -> Iterator[tuple[Block, list[tuple[int, str]]]]:
    """Each table's rows, and apart from them the repeats of its title."""
    cells, steps = block.cells, np.diff(block.rows, prepend=block.rows[0])
    # Where every other row is empty, it takes more than one to make a gap.
    gaps = steps > (2 if len(steps) > 1 and steps[1:].min() > 1 else 1)
    headers = _headers(cells, gaps, expected)
    starts, again, title = [0], np.zeros(len(cells), bool), set[str]()
    for before, header in pairwise(headers):
        start = _title_start(cells, gaps, before, header)
        title = title or {excerpt(row) for row in cells[starts[-1] : before + 1]}
        if all(excerpt(row) in title for row in cells[start : header + 1]):
            again[start:header] = True
        else:
            starts, title = [*starts, start], set()
    if len(starts) == 1 and not again.any():
        yield block, []
        return
    for start, end in pairwise([*starts, len(cells)]):
        part, repeats = block.part(slice(start, end)), again[start:end]
        yield part.part(~repeats), [(int(row), "the title again") for row in part.rows[repeats]]


def _headers(cells: Cells, gaps: Mask, expected: tuple[str, ...]) -> list[int]:
    """A row of each table's header. Rows of words in a table's head or body start no other."""
    counts = (cells != "").sum(axis=1)
    apart = gaps | np.append(True, counts[:-1] == 1)
    tried = (counts > 1) & (apart | (np.arange(len(cells)) < _ALL_ROWS))
    headers: list[int] = []
    for row in np.flatnonzero(tried[:-1]).tolist():
        if not _could_be_header(cells[row]):
            continue
        said = {words(cell) for cell in cells[row]} - {""}
        known = len(said & set(expected))
        below = [r for r in range(row + 1, min(row + 4, len(cells))) if counts[r] > 1]
        heads = bool(below) and _stands_over_figures(cells[row], cells[below[0]])
        if not headers:
            # Two columns of unknown words and figures are more likely facts than a table.
            if heads and (counts[row] > 2 or known or kind_of(cells[below[0]][0]) != "text"):
                headers.append(row)
            continue
        last = headers[-1]
        start = _title_start(cells, gaps, last, row)
        is_apart = apart[start : row + 1].any() or start < row
        familiar = known > 1 or _shares_headings(cells[row], cells[last])
        if (heads and (is_apart or familiar)) or (below and gaps[row] and known):
            headers.append(row)
    return headers


def _could_be_header(row: Cells) -> bool:
    """Whether a row has no amount and no label, and no date unless periods run across it."""
    periods = 0
    for cell in row[row != ""][::-1]:
        if _DECIMAL.fullmatch(str(cell)) or (isinstance(cell, float) and cell < _BELOW_YEARS):
            return False
        kind = kind_of(cell)
        if is_label(cell) or (kind == "number" and not is_period_number(cell)):
            return False
        periods += kind in ("number", "date")
    return (periods != 1 and not is_figure(row[row != ""][0])) or periods > 2


def _stands_over_figures(row: Cells, below: Cells) -> bool:
    """Whether a row has headings over the figures of the next. The first column needs none."""
    figures = np.array([is_figure(cell) for cell in below])
    headed = np.array([kind_of(cell) != "missing" for cell in row])
    # Dates over a column of periods are details of it, such as the day of the last update.
    is_detail = kind_of(below[0]) == "date" and "date" in map(kind_of, row)
    # A date over a date is one more row of data, even if its amounts look like years.
    is_data = any(kind_of(a) == kind_of(b) == "date" for a, b in zip(row, below, strict=True))
    if is_detail or is_data or _could_be_header(below) or any(map(is_label, below)):
        return False
    return bool((figures & headed).any() and not (figures & ~headed)[1:].any())


def _shares_headings(row: Cells, header: Cells) -> bool:
    return any(cell != "" and cell == other for cell, other in zip(row, header, strict=True))


def _title_start(cells: Cells, gaps: Mask, before: int, header: int) -> int:
    """The first of the titles, facts and group headings over a header.

    A short row with a figure may be the total of the table `before`, unless a gap separates them.
    """
    start, is_sure = header, True
    is_narrow = (cells[before] != "").sum() <= 2
    for row in range(header - 1, max(before + 1, header - HEAD_ROWS), -1):
        filled = cells[row][cells[row] != ""]
        kinds = [kind_of(cell) for cell in filled]
        worded = set(kinds) == {"text"} or any(map(is_label, filled))
        short = len(filled) == 1 or (len(filled) == 2 and kinds[0] == "text" and not is_narrow)
        if not (worded or short):
            break
        is_sure = is_sure and worded
        if is_sure or gaps[row]:
            start, is_sure = row, True
    return start
