"""From a grid to a table: the header, the rows under it, and what stands around them."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from itertools import accumulate
from pathlib import Path

import numpy as np

from costcast.errors import InputError
from costcast.tables.cells import Cell, Cells, Mask, Rows, text, words
from costcast.tables.dates import is_date, is_year
from costcast.tables.files import read_grid
from costcast.tables.numbers import is_missing, is_number
from costcast.tables.options import ReadOptions

_HEAD_ROWS = 100
_UNIT = re.compile(
    r"[(\[].*[)\]]|(index\W*)?[\d\W]+= ?100|in .*|%|percent|units?|einheit|[$€£]|usd|eur|points",
    re.IGNORECASE,
)
_NOTE = re.compile(r"(sources?|quelle|notes?|stand) ?:|[©*#]|\(?\w\) ", re.IGNORECASE)


@dataclass(frozen=True)
class Table:
    """Cells (rows, columns) under distinct headings, with each row's number in the file."""

    headings: list[str]
    units: list[str]
    cells: Cells
    rows: Rows
    header_row: int
    title: list[str]
    separator: str | None
    left_out: list[tuple[int, str]]

    def find(self, heading: str, option: str) -> int:
        """The column that a user named with an option, in any letter case."""
        for form in (text, words):
            if form(heading) in (headings := list(map(form, self.headings))):
                return headings.index(form(heading))
        raise InputError(f"There is no column '{heading}'. Give {option} one of {self.listing()}.")

    def headed(self, names: tuple[str, ...]) -> list[int]:
        """The columns whose heading is one of these names, in the order of the names."""
        headings = {words(heading): column for column, heading in enumerate(self.headings)}
        return [headings[name] for name in names if name in headings]

    def listing(self) -> str:
        """The headings, for a message."""
        more = ", ..." if len(self.headings) > 30 else ""
        return ", ".join(f"'{heading}'" for heading in self.headings[:30]) + more

    def without(self, unwanted: Mask, reason: str) -> "Table":
        """The table less some rows, each of them noted with the reason."""
        if not unwanted.any():
            return self
        noted = [
            (int(row), f"{reason}: {_excerpt(cells)}")
            for row, cells in zip(self.rows[unwanted], self.cells[unwanted], strict=True)
        ]
        cells, rows = self.cells[~unwanted], self.rows[~unwanted]
        return replace(self, cells=cells, rows=rows, left_out=self.left_out + noted)


def read_table(path: Path, options: ReadOptions, expected: tuple[str, ...]) -> Table:
    """Read a file's table. `expected` headings decide between rows that could be the header."""
    grid, separator = read_grid(path, options.sheet)
    filled = grid != ""
    if not filled.any():
        raise InputError("The file is empty. Save or download it again.")
    rows, columns = np.flatnonzero(filled.any(axis=1)), np.flatnonzero(filled.any(axis=0))
    cells = grid if (len(rows), len(columns)) == grid.shape else grid[np.ix_(rows, columns)]
    header, start = _find_header(cells[:_HEAD_ROWS], expected)
    position = np.arange(len(rows))
    table = Table(
        headings=_headings(cells[: header + 1], columns),
        units=[" ".join(map(text, column)) for column in cells[header + 1 : start].T],
        cells=cells[start:],
        rows=rows[start:] + 1,
        header_row=int(rows[header]) + 1,
        title=[text(cell) for cell in cells[:header].flat if cell != ""],
        separator=separator,
        left_out=[
            (int(rows[row]) + 1, f"a title or a line of units: {_excerpt(cells[row])}")
            for row in position[:start]
            if row != header
        ],
    )
    table = table.without(_notes(table.cells), "a note")
    table = table.without((table.cells == cells[header]).all(axis=1), "the header again")
    if not len(table.rows):
        raise InputError("The file has a header but no rows under it. Export it with its data.")
    if separator == ",":
        _check_overflow(table, np.flatnonzero(cells[header] != "")[-1] + 1)
    return table


def _kind(cell: Cell) -> str:
    if is_missing(cell):
        return "missing"
    if is_number(cell):
        return "number"
    return "date" if is_date(cell) else "text"


def _find_header(head: Cells, expected: tuple[str, ...]) -> tuple[int, int]:
    """The header's position, and that of the first row of data.

    The header is the fullest row above the first that has the columns' usual numbers and dates.
    """
    kinds = np.frompyfunc(_kind, 1, 1)(head)
    counts = [Counter(kind for kind in column[::-1] if kind != "missing") for column in kinds.T]
    usual = np.array([max(count, key=count.__getitem__, default="text") for count in counts])
    figures = usual != "text"
    fitting = ((kinds == usual) & figures).sum(axis=1)
    years = np.array([all(is_year(cell) or _kind(cell) != "number" for cell in r) for r in head])
    # A row of years is a heading, unless it has nothing else to show.
    fitting[years & (((kinds == "number") & figures).sum(axis=1) == fitting)] = 0
    data = np.flatnonzero(fitting >= max(1, min(2, figures.sum())))
    first = int(data[0]) if len(data) else len(head)

    def merit(row: int) -> tuple[int, ...]:
        cells = [text(cell) for cell in head[row] if cell != ""]
        units = 2 * sum(bool(_UNIT.fullmatch(cell)) for cell in cells) > len(cells)
        known = sum(words(cell) in expected for cell in cells)
        if not len(data):
            return min(2, len(cells)), known, -row
        return len(cells) > 1 and not units, len(cells), known, len(set(cells)), row

    candidates = [row for row in range(first) if not fitting[row] and any(head[row, 1:] != "")]
    if not candidates:
        raise InputError(
            "No header of two or more columns stands above the data. Add a row that names the "
            "columns, and part them with commas, semicolons or tabs."
        )
    header = max(candidates, key=merit)
    start = header + 1
    while len(data) and start < first and not np.isin(kinds[start], ("number", "date")).any():
        start += 1
    return header, start


def _headings(top: Cells, columns: Rows) -> list[str]:
    """The last row as distinct headings. Where they repeat, the row above names their groups."""
    names = [text(cell) for cell in top[-1]]
    named = list(filter(None, names))
    if len(set(named)) < len(named) and len(top) > 1 and any(top[-2, 1:] != ""):
        groups = accumulate(map(text, top[-2]), lambda before, group: group or before)
        names = [
            ", ".join(filter(None, pair)) if column else pair[1]
            for column, pair in enumerate(zip(groups, names, strict=True))
        ]
    counts = Counter(names)
    return [
        name if name and counts[name] == 1 else f"{name} (column {column + 1})".strip()
        for name, column in zip(names, columns, strict=True)
    ]


def _notes(cells: Cells) -> Mask:
    """Rows that are one piece of text, and the footnotes at the end that a separator has parted."""
    filled = cells != ""
    notes: Mask = filled.sum(axis=1) == 1
    notes[notes] = [_kind(cell) == "text" for cell in cells[notes][filled[notes]]]
    for row in reversed(range(len(cells))):
        figures = sum(_kind(cell) in ("number", "date") for cell in cells[row])
        if not (notes[row] or (_NOTE.match(text(cells[row, 0])) and figures < 2)):
            break
        notes[row] = True
    return notes


def _check_overflow(table: Table, width: int) -> None:
    """Refuse a number past the last heading: an unquoted 1,234 has been cut in two."""
    for row, column in np.argwhere(table.cells[:, width:] != ""):
        if is_number(table.cells[row, width + column]):
            raise InputError(
                f"Row {table.rows[row]} has more fields than the header: "
                f"{_excerpt(table.cells[row])}. Put quotation marks around a number or name that "
                "holds a comma, or give the last column a heading."
            )


def _excerpt(cells: Cells) -> str:
    line = " | ".join(text(cell) for cell in cells if cell != "")
    return line if len(line) <= 80 else line[:77] + "..."
