"""A workbook in Costcast's house style, pinned to one edition."""

import io
from collections.abc import Sequence
from typing import Any, NamedTuple

import xlsxwriter
from xlsxwriter.utility import xl_rowcol_to_cell

from costcast.errors import CostcastError
from costcast.formulas.calling import evaluate
from costcast.formulas.declarations import FORMULAS
from costcast.workspace.editions import Edition
from costcast.workspace.pins import PIN_NAME, Pins
from costcast_templates.terms import Term, function, text_constant

NAVY, TEAL, AMBER, GREY, RED = "#1F3A5F", "#2A9D8F", "#E9A23B", "#66707C", "#B3261E"
# Defined names: an estimate's main figure, and a list whose last rows may be spare.
TOTAL_NAME, ROWS_NAME = "Costcast_Total", "Costcast_Rows"
# It stands in A2 of the Lists sheet, and tells that sheet under any name.
LISTS_NOTE = "Names for the drop-down lists"
_STYLES: dict[str, dict[str, Any]] = {
    "title": {"font_size": 16, "bold": True, "font_color": NAVY},
    "note": {"font_size": 9, "font_color": GREY},
    "warning": {"font_size": 9, "bold": True, "font_color": RED},
    "head": {"bold": True, "font_color": "#FFFFFF", "bg_color": NAVY, "text_wrap": True},
    "row": {"bottom": 1, "bottom_color": "#DDE2E8"},
    "input": {
        "font_color": "#0B4FA8",
        "bg_color": "#FFFBEA",
        "border": 1,
        "border_color": "#E6DFC3",
    },
    "total": {"bold": True, "top": 1, "bg_color": "#EAF0F7"},
    "heading": {"bold": True, "font_color": NAVY},
    "opening": {"top": 1, "top_color": NAVY},
    "wrap": {"text_wrap": True, "valign": "top"},
    "long": {"text_wrap": True},
    "text": {"num_format": "@", "align": "left"},
    "indented": {"indent": 1},
    "money": {"num_format": "#,##0;-#,##0;0", "align": "right"},
    "ratio": {"num_format": "0.000", "align": "right"},
    "hundredths": {"num_format": "0.00", "align": "right"},
    "percent": {"num_format": "0.0%", "align": "right"},
    "chance": {"num_format": "0%", "align": "right"},
    "date": {"num_format": "d mmm yyyy", "align": "right"},
    "left": {"align": "left"},
    "right": {"align": "right"},
}


class Column(NamedTuple):
    heading: str
    style: str
    width: float = 0


class Book:
    """Users' text is always written as text, never as a formula or a link."""

    def __init__(self, edition: Edition) -> None:
        self.edition, self.simulated = edition, edition.manifest.simulated
        self._buffer = io.BytesIO()
        options = {"strings_to_formulas": False, "strings_to_urls": False, "in_memory": True}
        font = {"default_format_properties": {"font_name": "Arial", "font_size": 10}}
        self.file = xlsxwriter.Workbook(self._buffer, options | font)
        self.file.define_name(PIN_NAME, f"={text_constant(edition.pin)}")
        self.pin = Term(PIN_NAME, edition.pin)
        self._pins = Pins(edition.workspace.folder)
        self._formats: dict[str, Any] = {}
        self._lists: list[tuple[str, Sequence[str]]] = []

    def call(self, name: str, *arguments: Term | str | float | None) -> Term:
        """One of Costcast's formulas on the workbook's edition."""
        explained = Term.of(arguments[0]).value if name in ("EXPLAIN", "COMPARABLES") else None
        count = (
            len(FORMULAS[explained].arguments) + 1 if explained else len(FORMULAS[name].arguments)
        )
        padded = [*arguments, *[None] * (count - 1 - len(arguments)), self.pin]
        value = evaluate(name, [Term.of(each).value for each in padded], self._pins)
        return function(name, value, *padded)

    def name(self, name: str, cell: Term) -> None:
        self.file.define_name(name, f"={cell.text}")

    def format(self, style: str) -> Any:
        """A style is any of the house style's words, such as `input money`."""
        if style not in self._formats:
            looks = {key: each for word in style.split() for key, each in _STYLES[word].items()}
            self._formats[style] = self.file.add_format({"valign": "vcenter"} | looks)
        return self._formats[style]

    def choices(self, heading: str, names: Sequence[str]) -> str:
        """Put names on the Lists sheet, and give their range, for a drop-down list."""
        self._lists.append((heading, names))
        first, last = (
            xl_rowcol_to_cell(r, len(self._lists) - 1, True, True) for r in (5, 4 + len(names))
        )
        return f"=Lists!{first}:{last}"

    def finish(self) -> bytes:
        if self._lists:
            widths = [44] * max(2, len(self._lists))
            sheet = Sheet(self, "Lists", LISTS_NOTE, widths)
            sheet.page.hide()
            for column, (heading, names) in enumerate(self._lists):
                sheet.put(4, column, heading, "head")
                for row, name in enumerate(names, 5):
                    sheet.put(row, column, name, "row text")
        self.file.close()
        return self._buffer.getvalue()


class Sheet:
    """Rows and columns count from 0. The first three rows hold the title, basis and edition."""

    def __init__(self, book: Book, name: str, basis: str, widths: Sequence[float]) -> None:
        self.book, self.name = book, name
        self.page = book.file.add_worksheet(name)
        self._prefix = f"'{name}'!"
        self._values: dict[tuple[int, int], Any] = {}
        for column, width in enumerate(widths):
            self.page.set_column(column, column, width)
        self.page.hide_gridlines(2)
        self.page.set_landscape()
        self.page.fit_to_pages(1, 0)
        self.page.set_margins(0.5, 0.5, 0.6, 0.7)
        self.page.set_footer("&L&8&F, &A&R&8Page &P of &N")
        self.page.set_row(0, 26)
        self.put(0, 0, name, "title")
        self.put(1, 0, basis, "note")
        label = "SIMULATED DATA, not for a real estimate. " if book.simulated else ""
        edition = Term.of(f"{label}Edition ").joined(book.pin)
        self.put(2, 0, edition, "warning" if book.simulated else "note")

    def put(self, row: int, column: int, content: Any, style: str = "", fixed: bool = True) -> Term:
        """Write a value or a formula, and give a reference to its cell."""
        look, value = self.book.format(style), content
        if isinstance(content, Term):
            value = content.value
            if isinstance(value, CostcastError):
                raise value.within(f"{self.name}!{xl_rowcol_to_cell(row, column)}")
            text = "=" + content.text.replace(self._prefix, "")
            self.page.write_formula(row, column, text, look, value)
        elif isinstance(content, str):
            self.page.write_string(row, column, content, look)
        else:
            self.page.write(row, column, content, look)
        self._values[row, column] = value
        return self.cell(row, column, fixed)

    def cell(self, row: int, column: int, fixed: bool = True) -> Term:
        address = xl_rowcol_to_cell(row, column, fixed, fixed)
        return Term(self._prefix + address, self._values.get((row, column)))

    def put_across(self, row: int, columns: range, text: str, style: str) -> None:
        self.page.merge_range(row, columns[0], row, columns[-1], None, self.book.format(style))
        self.put(row, columns[0], text or None, style)

    def labelled(self, row: int, label: str, value: object, style: str, note: str = "") -> Term:
        self.put(row, 0, label, "row")
        self.put(row, 2, f" {note}" if note else None, "note")
        return self.put(row, 1, value, style)

    def heads(self, row: int, columns: Sequence[Column], height: int = 28, style: str = "") -> None:
        self.page.set_row(row, height)
        for place, column in enumerate(columns):
            words = set(column.style.split())
            side = "left" if {"text", "left"} & words else "right"
            self.put(
                row, place, column.heading, " ".join(["head", side, style, *words & {"indented"}])
            )

    def cells(self, rows: range, column: int) -> Term:
        return self.block(rows, range(column, column + 1))

    def across(self, row: int, columns: range, fixed: bool = True) -> Term:
        return self.block(range(row, row + 1), columns, fixed)

    def block(self, rows: range, columns: range, fixed: bool = True) -> Term:
        corners = ((rows[0], columns[0]), (rows[-1], columns[-1]))
        text = ":".join(xl_rowcol_to_cell(*corner, fixed, fixed) for corner in corners)
        values = [[self._values.get((row, each)) for each in columns] for row in rows]
        return Term(self._prefix + text, values)

    def offer(self, rows: range, column: int, source: str | list[str], doubt: str = "") -> None:
        """A drop-down list. Other names may be typed, since a later edition may know more.

        `doubt` is a question to ask then, where the formula itself would not object.
        """
        rule = {"validate": "list", "source": source, "show_error": bool(doubt)}
        rule |= {"error_type": "warning", "error_message": doubt}
        self.page.data_validation(rows[0], column, rows[-1], column, rule)

    def place(self, chart: Any, row: int, column: int, width: int, height: int) -> None:
        chart.set_size({"width": width, "height": height})
        self.page.insert_chart(row, column, chart)
