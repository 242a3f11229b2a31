"""Lone cells far from the table, which would make a small sheet take gigabytes.

A sheet is loaded as one rectangle, so they are taken out of the file before it is loaded.
"""

import io
import re
import struct
from collections.abc import Callable, Iterator
from zipfile import ZipFile

import numpy as np

from costcast.arrays import Integers, Mask
from costcast.limits import LimitError, check_sheet

FAR_ROWS, FAR_COLUMNS = 1000, 100
# A rectangle of this many cells takes about 100 MB, however empty it is.
_HARMLESS_CELLS = 2_500_000
_LEAST_FILLED = 0.01

_SHEET = re.compile(r"xl/worksheets/[^/]+\.xml")
_CORNER = re.compile(rb'dimension ref="\w+:([A-Z]+)(\d+)"')
_FILLED_CELL = re.compile(
    rb'<(?:\w+:)?c\s[^>]*?\br="([A-Z]+)(\d+)"[^>]*+(?<!/)>.*?</(?:\w+:)?c>', re.DOTALL
)
_EMPTY_ODS_CELLS = re.compile(rb'(<table:table-cell [^>]*?columns-repeated=")(\d{3,})("[^>]*/>)')
_EMPTY_ODS_ROWS = re.compile(
    rb'(<table:table-row [^>]*?rows-repeated=")(\d{4,})("[^>]*>(?:<table:table-cell[^>]*/>)*+</)'
)
_FILLED_ODS_CELLS = re.compile(
    rb'<table:table-cell (?:[^>]*?columns-repeated="(\d+)")?[^>]*+(?<!/)>'
)
_REPEATED_ODS_ROWS = re.compile(rb' [^>]*?rows-repeated="(\d+)"')
_XLS_SIZE = re.compile(rb"\x00\x02\x0e\x00.{4}(.{2}[\x00\x01]\x00).{2}(.[\x00\x01])", re.DOTALL)
_XLS_SHEET, _XLS_BLANK = 0x0809, 0x0201
# Formula, shared text, text, true or false or error, and the three kinds of number.
_XLS_CELLS = {0x0006, 0x00FD, 0x0204, 0x0205, 0x0203, 0x027E, 0x00BD}
_XLS_FORMULA_TEXT, _XLS_NUMBERS = 0x0207, 0x00BD


def find_strays(rows: Integers, columns: Integers) -> Mask:
    """Of the filled cells (n,), those past a wide gap that have no neighbour in their row."""

    def past_gap(places: Integers, gap: int) -> Mask:
        used = np.unique(places)
        starts = used[1:][np.diff(used) > gap]
        # What stands before the gap may itself be the stray.
        starts = starts[starts > np.median(places)] if len(starts) else starts
        return places >= starts[0] if len(starts) else np.zeros(len(places), bool)

    far = past_gap(rows, FAR_ROWS) | past_gap(columns, FAR_COLUMNS)
    keys = rows * 2**20 + columns
    far[far] = ~np.isin(keys[far] - 1, keys[far]) & ~np.isin(keys[far] + 1, keys[far])
    return far


def without_strays(content: bytes) -> bytes:
    """An xlsx, ods or xls workbook with no sheet that is large and nearly empty."""
    if not content.startswith(b"PK"):
        return _xls_without_strays(content)
    with ZipFile(io.BytesIO(content)) as archive:
        parts = {name: trim(archive.read(name)) for name, trim in _sparse_parts(archive)}
        if not any(len(xml) < archive.getinfo(name).file_size for name, xml in parts.items()):
            return content
        with ZipFile(trimmed := io.BytesIO(), "w") as copy:
            for name in archive.namelist():
                copy.writestr(name, parts.get(name) or archive.read(name))
    return trimmed.getvalue()


def _sparse_parts(archive: ZipFile) -> Iterator[tuple[str, Callable[[bytes], bytes]]]:
    """The parts that may hold strays. A sheet's stated size clears most without reading them."""
    for part in archive.infolist():
        if part.filename == "content.xml":
            yield part.filename, _trim_ods
        elif _SHEET.fullmatch(part.filename):
            with archive.open(part) as xml:
                corner = _CORNER.search(xml.read(4096))
            area = _column(corner[1]) * int(corner[2]) if corner else np.inf
            # Some programs state a size that is far too small for what the sheet holds.
            if not part.file_size / 100 < area <= max(_HARMLESS_CELLS, part.file_size / 10):
                yield part.filename, _trim_xlsx


def _column(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(letters[::-1]))


def _trim_xlsx(xml: bytes) -> bytes:
    cells = ((int(c[2]), _column(c[1]), *c.span()) for c in _FILLED_CELL.finditer(xml))
    rows, columns, starts, ends = np.fromiter(cells, np.dtype((int, 4))).T
    strays = _checked_strays(rows, columns)
    kept = zip([0, *ends[strays]], [*starts[strays], len(xml)], strict=True)
    return b"".join(xml[start:end] for start, end in kept)


def _checked_strays(rows: Integers, columns: Integers) -> Mask:
    """The strays of a sheet, which is refused if it stays large and nearly empty without them."""
    strays = find_strays(rows, columns)
    rows, columns = rows[~strays], columns[~strays]
    area = rows.max(initial=0) * columns.max(initial=0)
    if area > _HARMLESS_CELLS and len(rows) < _LEAST_FILLED * area:
        raise LimitError(
            f"A sheet spreads over {rows.max():,} rows and {columns.max():,} columns, nearly all "
            "empty. Press Ctrl+End there, and delete the rows and columns past the table."
        )
    check_sheet(int(area))
    return strays


def _trim_ods(xml: bytes) -> bytes:
    """Runs of empty cells and rows, cut to what still leaves a stray far from the table."""

    def at_most(count: int) -> Callable[[re.Match[bytes]], bytes]:
        return lambda run: b"%s%d%s" % (run[1], min(int(run[2]), count), run[3])

    check_sheet(sum(map(_filled_ods_cells, xml.split(b"<table:table-row"))))
    xml = _EMPTY_ODS_CELLS.sub(at_most(FAR_COLUMNS), xml)
    return _EMPTY_ODS_ROWS.sub(at_most(FAR_ROWS), xml)


def _filled_ods_cells(row: bytes) -> int:
    """One element may stand for a value that is filled across and down a whole sheet."""
    if b'-repeated="' not in row:
        return 0
    down = _REPEATED_ODS_ROWS.match(row)
    across = sum(int(count or 1) for count in _FILLED_ODS_CELLS.findall(row))
    return across * (int(down[1]) if down else 1)


def _xls_without_strays(content: bytes) -> bytes:
    """Each stray's record becomes that of a blank cell, so that no offset in the file moves."""
    sizes = (struct.unpack("<IH", b"".join(size)) for size in _XLS_SIZE.findall(content))
    if all(rows * columns <= _HARMLESS_CELLS for rows, columns in sizes):
        return content
    # Slow to load, and seldom needed.
    from pyopenvba.cfb import CFB
    from pyopenvba.exceptions import PyOpenVBAError

    try:
        book = CFB.from_bytes(content)
        stream = bytearray(book.get_stream("Workbook"))
    except (PyOpenVBAError, KeyError, struct.error):
        return content  # Loading it will name the damage.
    for cells in filter(None, _xls_sheets(stream)):
        rows, columns, places = np.array(cells).T
        for place in places[_checked_strays(rows + 1, columns + 1)]:
            struct.pack_into("<H", stream, place, _XLS_BLANK)
    book.write_stream("Workbook", bytes(stream))
    return bytes(book.to_bytes())


def _xls_sheets(stream: bytearray) -> list[list[tuple[int, int, int]]]:
    """Each sheet's filled cells: their row, their column and their record's place."""
    sheets: list[list[tuple[int, int, int]]] = [[]]
    place = 0
    while place + 8 <= len(stream):
        kind, length, row, column = struct.unpack_from("<4H", stream, place)
        if kind == _XLS_SHEET:
            sheets.append([])
        elif kind in _XLS_CELLS:
            count = (length - 6) // 6 if kind == _XLS_NUMBERS else 1
            sheets[-1] += [(row, column + step, place) for step in range(count)]
        elif kind == _XLS_FORMULA_TEXT and sheets[-1]:
            sheets[-1].append((*sheets[-1][-1][:2], place))
        place += 4 + length
    return sheets
