"""A text file's rows and fields."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import islice, repeat
from typing import Any

import numpy as np
import pandas as pd
from charset_normalizer import from_bytes

from costcast.errors import InputError
from costcast.limits import TABLE_CELLS, TEXT_LINES, LimitError
from costcast.tables.cells import HEAD_ROWS, SAVE_AGAIN, Grid
from costcast.tables.dates import is_date
from costcast.tables.formats import check_text
from costcast.tables.numbers import is_number
from costcast.tables.strays import FAR_COLUMNS, FAR_ROWS

# A table has too few letters to tell one 8-bit code page from another, so only one is offered.
# The first that fits is taken, as any text in UTF-8 fits that code page too.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
_HEAD_BYTES = 2_000_000
# Each separator in a line may become a whole column, which up to this many costs little.
_WIDE = 64


@dataclass(frozen=True)
class Text:
    """A text file's content in UTF-8, and the separator of its fields."""

    content: bytes
    separator: str

    def start(self, lines: int) -> "Text | None":
        """The first lines, if the file has twice as many. They may show it to be past a limit."""
        if self.content.count(b"\n") < 2 * lines:
            return None
        return replace(self, content=b"".join(islice(io.BytesIO(self.content), lines)))

    def width(self, rows: int | None = None) -> int:
        """Enough columns for all of the file, or for its first rows."""
        content, mark = self.content[: rows and _HEAD_BYTES], self.separator.encode()

        def most(text: bytes) -> int:
            lines = text.splitlines()[: rows and 2 * rows]
            return max(map(bytes.count, lines, repeat(mark)), default=0)

        # A quoted cell may hold separators and line breaks. A stray quotation mark may hide some.
        unquoted = re.sub(rb'"(?<![^%s\n ]")(?:[^"]++|"")*+"' % re.escape(mark), b"", content)
        return 1 + max(most(unquoted), min(most(content), _WIDE) if unquoted != content else 0)

    def grid(self, rows: int | None = None) -> Grid:
        """All of the file, or its first rows."""
        with _refusing_broken_rows():
            # Title lines are shorter than the table's, and pandas would go by the first.
            frame = self.frame(self.width(rows), dtype=object, na_filter=False, nrows=rows)
        return Grid(np.frompyfunc(str.strip, 1, 1)(frame.to_numpy()), self.separator)

    def frame(self, width: int, nrows: int | None = None, **options: Any) -> pd.DataFrame:
        if width > _WIDE and width * (height := nrows or self.content.count(b"\n")) > TABLE_CELLS:
            raise LimitError(
                f"The file's {height:,} lines have up to {width:,} fields, and the limit is "
                f"{TABLE_CELLS:,} cells. Delete what stands beside the table."
            )
        frame: pd.DataFrame = pd.read_csv(
            io.BytesIO(self.content),
            sep=self.separator,
            names=range(width),
            nrows=nrows,
            skip_blank_lines=False,
            skipinitialspace=True,
            **options,
        )
        return frame


def read_text(content: bytes) -> Text:
    if (count := max(content.count(b"\n"), content.count(b"\r"))) > TEXT_LINES:
        raise LimitError(
            f"The file has {count:,} lines, and the limit is {TEXT_LINES:,}. Save a copy with only "
            "the rows that you need."
        )
    readings = from_bytes(content, cp_isolation=_ENCODINGS, threshold=float("inf"))
    decoded = min(readings, key=lambda each: _ENCODINGS.index(each.encoding), default=None)
    if decoded is None or "\0" in (whole := str(decoded)):
        raise InputError(f"The file is neither a workbook nor text in UTF-8. {SAVE_AGAIN}")
    check_text(whole)
    lines = list(islice(filter(str.strip, whole[:_HEAD_BYTES].splitlines()), HEAD_ROWS))
    with _refusing_broken_rows():
        separator = max("\t;|,", key=lambda separator: _separator_score(lines, separator))
    if "\r" in whole:
        whole = whole.replace("\r\n", "\n").replace("\r", "\n")
    whole = whole if whole.endswith("\n") else whole + "\n"
    # A spreadsheet pads every line out to the last cell that was ever formatted.
    if (padding := separator * _WIDE + "\n") in whole:
        whole = "\n".join(part.rstrip(separator) for part in whole.split(padding))
    return Text(_without_strays(whole, separator).encode(), separator)


def _without_strays(whole: str, separator: str) -> str:
    """Drop lone cells far to the right of all the full lines, and one far below the last."""
    if (gap := separator * FAR_COLUMNS) in whole:
        lines = whole.split("\n")
        width = max(line.count(separator) for line in lines if gap not in line)
        for at, line in enumerate(lines):
            start, _, last = line.rpartition(gap)
            last = last.strip(separator)
            # In a wide table, a lone value may well follow many missing ones.
            if gap in line and separator not in last and line.count(separator) > width + len(gap):
                lines[at] = start.rstrip(separator)
        whole = "\n".join(lines)
    rest, _, last = whole[-2000:].rstrip("\n" + separator).rpartition("\n")
    if not rest.strip("\n" + separator) and separator not in last.strip(separator):
        before = whole[: whole.rindex(last)]
        if (table := before.rstrip("\n" + separator)) and before.count("\n", len(table)) > FAR_ROWS:
            return table + "\n"
    return whole


def _separator_score(lines: list[str], separator: str) -> tuple[int, int]:
    """How many whole numbers and dates a separator yields, and how many lines it splits."""
    rows = csv.reader((line[:500] for line in lines), delimiter=separator, skipinitialspace=True)
    split = [[cell.strip() for cell in row] for row in rows if len(row) > 1]
    return sum(is_number(cell) or is_date(cell) for row in split for cell in row), len(split)


@contextmanager
def _refusing_broken_rows() -> Iterator[None]:
    try:
        yield
    except (csv.Error, pd.errors.ParserError) as error:
        raise InputError(
            f"The rows cannot be told apart ({str(error).strip()}). Look for a quotation mark "
            "that is never closed."
        ) from error
