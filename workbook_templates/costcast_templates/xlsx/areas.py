"""Cell addresses. Rows and columns count from 1."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import product, starmap
from typing import NamedTuple

from xlsxwriter.utility import xl_col_to_name

ROWS, COLUMNS = 1_048_576, 16_384
_CORNER = re.compile(r"(?:(\$?)([A-Za-z]{1,3}))?(?:(\$?)([1-9]\d{0,6}))?")
_CELL, _COLUMN, _ROW = r"\$?[A-Z]{1,3}\$?\d{1,7}", r"\$?[A-Z]{1,3}", r"\$?\d{1,7}"
_ADDRESS = re.compile(f"{_CELL}(:{_CELL})?|{_COLUMN}:{_COLUMN}|{_ROW}:{_ROW}", re.IGNORECASE)


class Place(NamedTuple):
    sheet: str
    row: int
    column: int

    def __str__(self) -> str:
        return f"{self.sheet}!{_cell(self.row, self.column)}"

    @property
    def area(self) -> "Area":
        return Area(*self, self.row, self.column)


class Area(NamedTuple):
    sheet: str
    top: int
    left: int
    bottom: int
    right: int

    @classmethod
    @lru_cache(maxsize=4096)
    def of(cls, sheet: str, address: str) -> "Area | None":
        """From `B2`, `$B$2:C9`, `B:C` or `2:9`. Anything else is no address."""
        if not _ADDRESS.fullmatch(address):
            return None
        corners = [m for each in address.split(":") if (m := _CORNER.fullmatch(each))]
        rows = [int(m[4]) for m in corners if m[4]] or [1, ROWS]
        columns = [_number(m[2]) for m in corners if m[2]] or [1, COLUMNS]
        if not corners or max(rows) > ROWS or max(columns) > COLUMNS:
            return None
        return cls(sheet, min(rows), min(columns), max(rows), max(columns))

    @property
    def first(self) -> Place:
        return Place(self.sheet, self.top, self.left)

    @property
    def last(self) -> Place:
        return Place(self.sheet, self.bottom, self.right)

    @property
    def shape(self) -> tuple[int, int]:
        return self.bottom - self.top + 1, self.right - self.left + 1

    @property
    def prefix(self) -> str:
        return "'" + self.sheet.replace("'", "''") + "'!"

    @property
    def address(self) -> str:
        corners = dict.fromkeys([(self.top, self.left), (self.bottom, self.right)])
        return ":".join(_cell(*corner, "$") for corner in corners)

    def holds(self, place: Place) -> bool:
        return self.top <= place.row <= self.bottom and self.left <= place.column <= self.right

    def places(self) -> Iterator[Place]:
        rows, columns = range(self.top, self.bottom + 1), range(self.left, self.right + 1)
        return starmap(Place, product([self.sheet], rows, columns))


def split_sheet(reference: str) -> tuple[str, str]:
    """The sheet's name without its quotes, or nothing, and what follows it."""
    found = re.fullmatch(r"(?:'((?:[^']|'')+)'|((?:\[\d+\])?[^!\[]*))!(.+)", reference)
    if not found:
        return "", reference
    return (found[2] if found[1] is None else found[1].replace("''", "'")), found[3]


def shifted(reference: str, across: int) -> Iterator[str | int]:
    """A reference as it reads in another column, in pieces. Its relative rows are numbers.

    Past an edge it comes round again.
    """
    address = split_sheet(reference)[1]
    if not Area.of("", address):
        yield reference
        return
    yield reference.removesuffix(address)
    for number, corner in enumerate(address.split(":")):
        found = _CORNER.fullmatch(corner)
        assert found
        column_mark, column, row_mark, row = found.groups("")
        if column and not column_mark:
            column = xl_col_to_name((_number(column) - 1 + across) % COLUMNS)
        yield ":" * number + column_mark + column + row_mark
        yield int(row) if row and not row_mark else row


def _number(letters: str) -> int:
    number = 0
    for letter in letters.upper():
        number = 26 * number + ord(letter) - 64
    return number


def _cell(row: int, column: int, mark: str = "") -> str:
    return f"{mark}{xl_col_to_name(column - 1)}{mark}{row}"
