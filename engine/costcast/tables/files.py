"""From a file to a grid of cells: text, a workbook, or a zip of either."""

import csv
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from itertools import repeat
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple
from zipfile import BadZipFile, ZipFile

import numpy as np
import pandas as pd
from charset_normalizer import from_bytes
from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetVisibleEnum

from costcast.errors import InputError
from costcast.limits import check_bytes, check_unpacked
from costcast.tables.cells import Cell, Cells
from costcast.tables.dates import is_date
from costcast.tables.numbers import is_number

_ZIP, _XLS = b"PK", b"\xd0\xcf\x11\xe0"
_TABLE = re.compile(r"[^.].*\.(csv|tsv|txt|xls[xmb]?|ods)", re.IGNORECASE)
_COMPANION = re.compile(r"meta_?data|read_?me|licen[cs]e", re.IGNORECASE)
# A table has too few letters to tell one 8-bit code page from another, so only one is offered.
# The first that fits is taken, as any text in UTF-8 fits that code page too.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
_HEAD_BYTES = 2_000_000
_SAVE_AGAIN = "Save or download it again, as CSV, xlsx, xls or ods."


class Grid(NamedTuple):
    """Cells (rows, columns) from the file's first row on, and a text file's separator."""

    cells: Cells
    separator: str | None


@dataclass(frozen=True)
class Text:
    """A text file's content in UTF-8, and what parts its fields."""

    content: bytes
    separator: str

    def grid(self, rows: int | None = None) -> Grid:
        """All of the file, or its first rows."""
        lines = (self.content if rows is None else self.content[:_HEAD_BYTES]).splitlines() or [b""]
        # Title lines are shorter than the table's, and pandas would take the width from the first.
        width = 1 + max(
            map(bytes.count, lines[: rows and 2 * rows], repeat(self.separator.encode()))
        )
        with _parting():
            frame = self.frame(width, dtype=object, na_filter=False, nrows=rows)
        return Grid(np.frompyfunc(str.strip, 1, 1)(frame.to_numpy()), self.separator)

    def frame(self, width: int, **options: Any) -> pd.DataFrame:
        frame: pd.DataFrame = pd.read_csv(
            io.BytesIO(self.content),
            sep=self.separator,
            names=range(width),
            skip_blank_lines=False,
            skipinitialspace=True,
            **options,
        )
        return frame


def read_grid(path: Path, sheet: str | None) -> Grid:
    opened = open_file(path, sheet)
    return opened.grid() if isinstance(opened, Text) else opened


def open_file(path: Path, sheet: str | None, usual_sheet: str | None = None) -> Grid | Text:
    """Read a file by what it holds, whatever its extension says.

    `usual_sheet` is read if there is one of that name and `sheet` names none.
    """
    try:
        check_bytes(path.stat().st_size, "The file")
        content = _unpack(path.read_bytes())
        if content.startswith((_ZIP + b"\3\4", _XLS)):
            return Grid(_read_workbook(content, sheet, usual_sheet), None)
        with _parting():
            return _read_text(content)
    except OSError as error:
        cause = error.strerror or error
        raise InputError(f"The file cannot be opened ({cause}). Check the path {path}.") from error
    # zipfile raises RuntimeError for a password or an unknown kind of compression.
    except (BadZipFile, CalamineError, EOFError, RuntimeError, zlib.error) as error:
        raise InputError(f"The file is damaged or locked ({error}). {_SAVE_AGAIN}") from error


@contextmanager
def _parting() -> Iterator[None]:
    try:
        yield
    except (csv.Error, pd.errors.ParserError) as error:
        raise InputError(
            f"The rows cannot be told apart ({str(error).strip()}). Look for a quotation mark "
            "that is never closed."
        ) from error


def _unpack(content: bytes, nested: bool = False) -> bytes:
    """The one table in a zip. A workbook, which is a zip too, only has its size checked."""
    if not content.startswith((_ZIP + b"\3\4", _ZIP + b"\5\6")):
        return content
    with ZipFile(io.BytesIO(content)) as archive:
        check_unpacked(archive, "The file")
        names = archive.namelist()
        if nested or {"[Content_Types].xml", "content.xml"} & set(names):
            return content
        tables = [name for name in names if _TABLE.fullmatch(PurePosixPath(name).name)]
        tables = [name for name in tables if not _COMPANION.search(name)] or tables
        if len(tables) != 1:
            raise InputError(
                f"The zip holds {len(tables)} tables, among: {', '.join(names[:10]) or 'nothing'}. "
                "Unpack it and import the one that you need."
            )
        return _unpack(archive.read(tables[0]), nested=True)


def _read_workbook(content: bytes, name: str | None, usual: str | None) -> Cells:
    """The named sheet, or else the only visible one that holds numbers."""
    with CalamineWorkbook.from_filelike(io.BytesIO(content)) as book:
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
                f"There is no sheet '{name}'. Choose one of {', '.join(book.sheet_names)} "
                "with --sheet NAME."
            )
        sheets = {name: book.get_sheet_by_name(name, load_merged_cells=False) for name in names}
        filled = [name for name in names if sheets[name].width > 1] or names[:1]
        numeric = [
            name
            for name in filled
            if sum(is_number(_cell(c)) for row in sheets[name].to_python(nrows=100) for c in row)
            > 1
        ]
        if len(tables := numeric or filled) > 1:
            raise InputError(
                f"Several sheets hold a table: {', '.join(tables)}. Choose one with --sheet NAME."
            )
        rows = sheets[tables[0]].to_python(skip_empty_area=False, preserve_errors=True)
    cells: Cells = np.frompyfunc(_cell, 1, 1)(np.array(rows, dtype=object, ndmin=2))
    return cells


def _cell(value: object) -> Cell:
    if type(value) is float or type(value) is int:
        return float(value)
    if isinstance(value, date):
        return value.isoformat()[:10]
    return value.value if isinstance(value, CellError) else str(value).strip()


def _read_text(content: bytes) -> Text:
    readings = from_bytes(content, cp_isolation=_ENCODINGS, threshold=float("inf"))
    decoded = min(readings, key=lambda each: _ENCODINGS.index(each.encoding), default=None)
    if decoded is None or "\0" in (whole := str(decoded)):
        raise InputError(f"The file is neither a workbook nor text in UTF-8. {_SAVE_AGAIN}")
    if re.match(r'\s*(<[!?a-zA-Z]|\[?\s*\{\s*"|%PDF)', whole):
        raise InputError(f"The file is a web page, JSON or a document, not a table. {_SAVE_AGAIN}")
    lines = whole[:_HEAD_BYTES].splitlines()[:50]
    separator = max("\t;|,", key=lambda separator: _fit(lines, separator))
    if "\r" in whole:
        whole = whole.replace("\r\n", "\n").replace("\r", "\n")
    return Text((whole if whole.endswith("\n") else whole + "\n").encode(), separator)


def _fit(lines: list[str], separator: str) -> tuple[int, int]:
    """How many whole numbers and dates a separator yields, and how many lines it parts."""
    rows = csv.reader((line[:500] for line in lines), delimiter=separator, skipinitialspace=True)
    parted = [[cell.strip() for cell in row] for row in rows if len(row) > 1]
    return sum(is_number(cell) or is_date(cell) for row in parted for cell in row), len(parted)
