"""A report in the house style: a workbook that has no pin and calls none of Costcast's formulas."""

import re
import textwrap
from collections.abc import Iterable, Sequence
from itertools import count
from typing import Any

from costcast.editions.edition import Edition
from costcast_templates.builder.book import Book, Sheet, SheetColumn

_LONGEST_NAME = 31
_LINE_POINTS, _TALLEST_ROW = 13, 409


class Report(Book):
    """`edition` is the one that its figures are from, if any."""

    def __init__(self, edition: Edition | None) -> None:
        self._start()
        self.simulated = bool(edition and edition.manifest.simulated)
        self.source = f"{edition.manifest.title}. Pin: {edition.pin}" if edition else ""
        self._taken = {"history"}  # Excel keeps this name for itself.

    def sheet_name(self, wanted: str, ending: str = "") -> str:
        """A name that spreadsheets accept, and that no other sheet has."""
        stem = re.sub(r"[^\w .,()#+-]+", "-", wanted)
        endings = (ending if n == 1 else f" ({n}){ending}" for n in count(1))
        names = ((stem[: _LONGEST_NAME - len(end)] + end).strip() for end in endings)
        name = next(name for name in names if name and name.lower() not in self._taken)
        self._taken.add(name.lower())
        return name

    def finish(self) -> bytes:
        self.file.close()
        return self._buffer.getvalue()


class ReportSheet(Sheet):
    """It is written from the top down. `row` is the next free one."""

    book: Report

    def __init__(
        self, book: Report, name: str, title: str, basis: str, widths: Sequence[float]
    ) -> None:
        super().__init__(book, name, basis, widths)
        self.widths, self.row = list(widths), 4
        self.put(0, 0, title, "title")

    def _name_edition(self, book: Book) -> None:
        label = "SIMULATED DATA, not for a real review. " * book.simulated
        self.put(2, 0, label + self.book.source or None, "warning" if label else "note")

    def put(self, row: int, column: int, value: Any, style: str = "", fixed: bool = True) -> str:
        """NaN is a blank."""
        return super().put(row, column, value if value == value else None, style, fixed)

    def link(self, row: int, column: int, text: str, sheet: str, style: str = "") -> None:
        """To the top of another sheet."""
        self.page.write_url(row, column, f"internal:'{sheet}'!A1")
        self.put(row, column, text, f"{style} link")

    def add_heading(self, text: str) -> None:
        self.page.set_row(self.row, 24)
        self.put(self.row, 0, text, "heading")
        self.row += 1

    def add_text(self, text: str, style: str = "") -> None:
        """A paragraph across the sheet."""
        self.put_across(self.row, range(len(self.widths)), text, f"{style} wrap")
        self._fit([(text, sum(self.widths))])

    def add_heads(self, columns: Sequence[SheetColumn], *, has_filter: bool = False) -> None:
        """A filter's buttons get a line of their own, or they would hide the headings' ends."""
        for place, column in enumerate(columns):
            side = "left" if "left" in column.style else "right"
            indent = "indented" * ("indented" in column.style)
            self.put(self.row, place, column.heading, f"head {side} {indent} {'wrap' * has_filter}")
        # Bold letters are wider.
        widths = (0.92 * width for width in self.widths)
        texts = [(each.heading, width) for each, width in zip(columns, widths, strict=False)]
        self._fit(texts, spare_lines=int(has_filter))

    def add_row(self, values: Sequence[Any], styles: Sequence[str]) -> None:
        """Text in a `long` cell wraps."""
        for place, (value, style) in enumerate(zip(values, styles, strict=True)):
            self.put(self.row, place, value, style)
        cells = zip(values, styles, self.widths, strict=False)
        self._fit([(text, width) for text, style, width in cells if text and "long" in style])

    def _fit(self, texts: Sequence[tuple[str, float]], spare_lines: int = 0) -> None:
        """Make the row as tall as its texts need in their widths, and move on."""
        self.page.set_row(self.row, row_height(texts, spare_lines))
        self.row += 1


def row_height(texts: Iterable[tuple[str, float]], spare_lines: int = 0) -> float:
    """In points, for texts that wrap in columns of these widths."""
    lines = spare_lines + max((_lines_of(text, width) for text, width in texts), default=1)
    return min(_LINE_POINTS * lines + 2.5, _TALLEST_ROW)


def _lines_of(text: str, width: float) -> int:
    """A width is in digits, which are wider than small letters and narrower than capitals."""
    letters = max(1, int(width * (1.08 - 0.3 * sum(map(str.isupper, text)) / max(len(text), 1))))
    paragraphs = text.split("\n")
    return sum(1 if len(e) <= letters else len(textwrap.wrap(e, letters)) for e in paragraphs)
