"""From a grid to a table: the header, the rows under it, and what stands around them."""

import re
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np

from costcast.arrays import Integers, Mask
from costcast.errors import InputError
from costcast.phrases import shortened, some_of
from costcast.tables.cell_text import Cell, text, words
from costcast.tables.cells import HEAD_ROWS, Cells, Grid
from costcast.tables.files import open_file
from costcast.tables.header import (
    TableFact,
    distinct_headings,
    facts_in,
    find_header,
    group_rows,
    is_figure,
    kind_of,
)
from costcast.tables.numbers import is_number
from costcast.tables.options import ReadOptions
from costcast.tables.text import Text

_A_NOTE, _ABOVE = "a note", "above the data"
_NOTE = re.compile(r"(sources?|quelle|notes?|stand) ?:|[©*#]|\(?\w\) ", re.IGNORECASE)


@dataclass(frozen=True)
class FileTable:
    """Cells (rows, columns) under distinct headings, with each row's number in the file.

    `title` has the text above the header.
    `own` has each column's heading as written, which may repeat or be empty, and `groups` the
    headings that span it, from the top down. `head` (rows, columns) is all that precedes the data,
    and its first `above` rows precede the header.
    """

    headings: list[str]
    cells: Cells
    rows: Integers
    header_row: int
    title: list[str]
    separator: str | None
    left_out: list[tuple[int, str]]
    own: list[str] = field(default_factory=list)
    groups: list[tuple[str, ...]] = field(default_factory=list)
    facts: list[TableFact] = field(default_factory=list)
    head: Cells = field(default_factory=lambda: np.empty((0, 0), object))
    above: int = 0

    def find(self, heading: str) -> int:
        """The column that a user named, in any letter case."""
        for headings, form in product((self.headings, self.own), (text, words)):
            found = [c for c, other in enumerate(headings) if form(other) == form(heading)]
            if len(found) == 1:
                return found[0]
            if found:
                choices = some_of([f"'{self.headings[c]}'" for c in found], 30)
                raise InputError(
                    f"{len(found)} columns are headed '{heading}'. Choose one of {choices}."
                )
        raise InputError(f"There is no column '{heading}'. Choose one of {self.listing()}.")

    def fact(self, labels: tuple[str, ...]) -> Cell | None:
        """The value above the header with the first of these labels, given in lower case."""
        values = {words(fact.label): fact.value for fact in self.facts}
        return next((values[label] for label in labels if label in values), None)

    def headed(self, names: tuple[str, ...]) -> list[int]:
        """The columns whose heading is one of these names, in the order of the names."""
        return [self._columns[name] for name in names if name in self._columns]

    @cached_property
    def _columns(self) -> dict[str, int]:
        return {words(heading): column for column, heading in enumerate(self.headings)}

    def listing(self) -> str:
        """The headings, for a message."""
        return some_of([f"'{heading}'" for heading in self.headings], 30)

    def part(self, start: int, end: int) -> "FileTable":
        """Some adjoining columns as a table of their own, with the facts that stand over them."""
        head, cells = self.head[:, start:end], self.cells[:, start:end]
        filled, groups = (cells != "").any(axis=1), group_rows(head[: self.above])
        return replace(
            self,
            headings=distinct_headings(self.own[start:end], groups, np.arange(start, end) + 1),
            cells=cells[filled],
            rows=self.rows[filled],
            left_out=[] if start else self.left_out,
            own=self.own[start:end],
            groups=[tuple(filter(None, column)) for column in groups.T],
            facts=[fact for row in head[: self.above] for fact in facts_in(row)],
            head=head,
        )

    def without(self, unwanted: Mask, reason: str) -> "FileTable":
        """The table without some rows, each of them noted with the reason."""
        if not unwanted.any():
            return self
        noted = [
            (int(row), f"{reason}: {excerpt(cells)}")
            for row, cells in zip(self.rows[unwanted], self.cells[unwanted], strict=True)
        ]
        cells, rows = self.cells[~unwanted], self.rows[~unwanted]
        return replace(self, cells=cells, rows=rows, left_out=self.left_out + noted)


def read_table(path: Path, options: ReadOptions, expected: tuple[str, ...]) -> FileTable:
    """Read a file's table. `expected` headings decide between rows that could be the header."""
    return table_in(open_file(path, options.sheet), expected)


def table_in(
    whole: Grid | Text, expected: tuple[str, ...], numbers: Integers | None = None
) -> FileTable:
    """A grid's one table. `numbers` has each row's number, where the grid has only some rows."""
    return table_of(filled_part(whole, numbers), expected)


class Block(NamedTuple):
    """Cells (rows, columns) with no empty row or column, and their numbers in the file."""

    cells: Cells
    rows: Integers
    columns: Integers
    separator: str | None

    def part(self, rows: slice | Mask) -> "Block":
        cells = self.cells[rows]
        used = (cells != "").any(axis=0)
        cells = cells if used.all() else cells[:, used]
        return Block(cells, self.rows[rows], self.columns[used], self.separator)


def filled_part(whole: Grid | Text, numbers: Integers | None = None) -> Block:
    grid = whole.grid() if isinstance(whole, Text) else whole
    filled = grid.cells != ""
    if not filled.any():
        raise InputError("The file is empty. Save or download it again.")
    rows, columns = np.flatnonzero(filled.any(axis=1)), np.flatnonzero(filled.any(axis=0))
    is_full = (len(rows), len(columns)) == filled.shape
    cells = grid.cells if is_full else grid.cells[np.ix_(rows, columns)]
    return Block(cells, rows + 1 if numbers is None else numbers[rows], columns + 1, grid.separator)


def table_of(block: Block, expected: tuple[str, ...]) -> FileTable:
    cells, rows = block.cells, block.rows
    header, start = find_header(cells[:HEAD_ROWS], expected)
    own, groups = [text(cell) for cell in cells[header]], group_rows(cells[:header])
    table = FileTable(
        headings=distinct_headings(own, groups, block.columns),
        cells=cells[start:],
        rows=rows[start:],
        header_row=int(rows[header]),
        title=[text(cell) for row in cells[:header] for cell in row if cell != ""],
        separator=block.separator,
        left_out=[
            (int(rows[row]), f"{_ABOVE}: {excerpt(cells[row])}")
            for row in range(start)
            if row != header
        ],
        own=own,
        groups=[tuple(filter(None, column)) for column in groups.T],
        facts=[fact for row in cells[:header] for fact in facts_in(row)],
        head=cells[:start],
        above=header,
    )
    return _trim(table, cells[header])


def _trim(table: FileTable, header: Cells) -> FileTable:
    """The table without its notes and the repeats of its header."""
    notes, again = _notes(table.cells), np.asarray((table.cells == header).all(axis=1))
    for row in np.flatnonzero(notes[:-1] & again[1:]):
        if excerpt(table.cells[row]) not in table.title:
            raise second_table(table.rows[row])
    table = table.without(notes, _A_NOTE).without(again[~notes], "the header again")
    if not len(table.rows):
        raise InputError("The file has a header but no rows under it. Export it with its data.")
    if table.separator == ",":
        is_headed = (table.head[table.above :] != "").any(axis=0)
        _check_overflow(table, np.flatnonzero(is_headed)[-1] + 1)
    return table


def by_reason(left_out: list[tuple[int, str]]) -> dict[str, list[int]]:
    rows: dict[str, list[int]] = {}
    for row, reason in sorted(left_out):
        rows.setdefault(reason, []).append(row)
    return rows


def notes_in(left_out: list[tuple[int, str]]) -> list[tuple[int, str]]:
    """Among the rows that were left out, the text of each title and note, with its row's number."""
    noted = ((row, reason.partition(": ")) for row, reason in sorted(left_out))
    return [(row, said) for row, (kind, _, said) in noted if kind in (_A_NOTE, _ABOVE)]


def second_table(row: int) -> InputError:
    return InputError(f"A second table starts in row {row}. Give each its own file or sheet.")


def _notes(cells: Cells) -> Mask:
    """Rows that are one piece of text, and the footnotes at the end that a separator has split."""
    filled = cells != ""
    notes: Mask = filled.sum(axis=1) == 1
    notes[notes] = [kind_of(cell) == "text" for cell in cells[notes][filled[notes]]]
    for row in reversed(range(len(cells))):
        figures = sum(map(is_figure, cells[row]))
        said = cells[row, filled[row]]
        # A footnote's number or a flag, and what it means.
        is_key = len(said) == 2 < cells.shape[1] and len(text(said[0])) < 3
        is_key = is_key and kind_of(said[1]) == "text"
        if not (notes[row] or is_key or (_NOTE.match(text(cells[row, 0])) and figures < 2)):
            break
        notes[row] = True
    return notes


def _check_overflow(table: FileTable, width: int) -> None:
    """Refuse a number past the last heading: an unquoted 1,234 has been cut in two."""
    for row, column in np.argwhere(table.cells[:, width:] != ""):
        if is_number(table.cells[row, width + column]):
            raise InputError(
                f"Row {table.rows[row]} has more fields than the header: "
                f"{excerpt(table.cells[row])}. Put quotation marks around a number or name that "
                "holds a comma, or give the last column a heading."
            )


def excerpt(cells: Cells) -> str:
    return shortened(" | ".join(text(cell) for cell in cells if cell != ""))
