"""A workbook in Costcast's house style, pinned to one edition."""

import io
from collections.abc import Sequence
from datetime import date
from typing import Any, NamedTuple

import xlsxwriter
from xlsxwriter.utility import xl_rowcol_to_cell

from costcast.errors import CostcastError
from costcast.formulas.calling import evaluate
from costcast.formulas.declarations import FORMULAS
from costcast.workspace.editions import Edition
from costcast.workspace.pins import Pins
from costcast_templates.terms import Term, function, total

NAVY, TEAL, AMBER, GREY = "#1F3A5F", "#2A9D8F", "#E9A23B", "#66707C"
LIST_ROWS = 120
_AXIS_FORMAT = '[>=1000000]0.0,,"M";[>=1000]0,"k";0'
_STYLES: dict[str, dict[str, Any]] = {
    "title": {"font_size": 16, "bold": True, "font_color": NAVY},
    "note": {"font_size": 9, "font_color": GREY},
    "warning": {"font_size": 9, "bold": True, "font_color": "#B3261E"},
    "section": {"font_size": 11, "bold": True, "font_color": NAVY},
    "head": {"bold": True, "font_color": "#FFFFFF", "bg_color": NAVY, "text_wrap": True},
    "row": {"bottom": 1, "bottom_color": "#DDE2E8"},
    "input": {
        "font_color": "#0B4FA8",
        "bg_color": "#FFFBEA",
        "border": 1,
        "border_color": "#E6DFC3",
    },
    "total": {"bold": True, "top": 1, "bg_color": "#EAF0F7"},
    "wrap": {"text_wrap": True, "valign": "top"},
    "text": {"num_format": "@", "align": "left"},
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


class Book:
    """Users' text is always written as text, never as a formula or a link."""

    def __init__(self, edition: Edition) -> None:
        self.edition, self.simulated = edition, edition.manifest.simulated
        self._buffer = io.BytesIO()
        options = {"strings_to_formulas": False, "strings_to_urls": False, "in_memory": True}
        font = {"default_format_properties": {"font_name": "Arial", "font_size": 10}}
        self.file = xlsxwriter.Workbook(self._buffer, options | font)
        self.file.define_name("Costcast_Edition", f'="{edition.pin}"')
        self.pin = Term("Costcast_Edition", edition.pin)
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
            sheet = Sheet(self, "Lists", "Names for the drop-down lists", widths)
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
        edition = Term(f'"{label}Edition "&{book.pin.text}', f"{label}Edition {book.pin.value}")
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

    def heads(self, row: int, columns: Sequence[Column], first: int = 0) -> None:
        self.page.set_row(row, 28)
        for place, (heading, style) in enumerate(columns, first):
            side = "left" if {"text", "left"} & set(style.split()) else "right"
            self.put(row, place, heading, f"head {side}")

    def list_heads(self, rows: range, columns: Sequence[Column]) -> None:
        """The headings of a long list, which stay in view and repeat on each printed page."""
        self.heads(rows[0] - 1, columns)
        self.page.freeze_panes(rows[0], 1)
        self.page.repeat_rows(rows[0] - 1)

    def list_totals(self, rows: range, columns: Sequence[Column], summed: Sequence[int]) -> None:
        """Totals stand above the headings, since most of a list's rows may be empty."""
        self.put(rows[0] - 2, 0, "Total", "total")
        for column in range(1, len(columns)):
            whole = total(self.cells(rows, column)) if column in summed else None
            self.put(rows[0] - 2, column, whole, "total money")
        note = "For more rows, copy one and insert it above the last. Spare rows may be deleted."
        self.put(rows[-1] + 2, 0, note, "note")

    def cells(self, rows: range, column: int, last_column: int | None = None) -> Term:
        columns = range(column, (last_column or column) + 1)
        corners = ((rows[0], columns[0]), (rows[-1], columns[-1]))
        text = ":".join(xl_rowcol_to_cell(*corner, True, True) for corner in corners)
        values = [[self._values.get((row, each)) for each in columns] for row in rows]
        return Term(self._prefix + text, values)

    def offer(self, rows: range, column: int, source: str | list[str]) -> None:
        """A drop-down list. Other names may be typed, since a later edition may know more."""
        rule = {"validate": "list", "source": source, "show_error": False}
        self.page.data_validation(rows[0], column, rows[-1], column, rule)

    def chart(
        self,
        kind: dict[str, str],
        title: str,
    ) -> Any:
        chart, font = self.book.file.add_chart(kind), {"name": "Arial", "size": 9, "color": GREY}
        values = {"num_format": _AXIS_FORMAT, "num_font": font, "line": {"none": True}}
        values["major_gridlines"] = {"visible": True, "line": {"color": "#E3E7EC"}}
        axes = ({"num_font": font, "reverse": kind["type"] == "bar"}, values)
        chart.set_x_axis(axes[kind["type"] == "bar"])
        chart.set_y_axis(axes[kind["type"] != "bar"])
        chart.set_title({"name": title, "name_font": font | {"size": 11, "color": NAVY}})
        chart.set_legend({"position": "bottom", "font": font})
        chart.set_chartarea({"border": {"none": True}})
        return chart

    def plot(
        self, chart: Any, name: str, colour: str, rows: range, labels: int, values: int
    ) -> None:
        """Add a column of this sheet to a chart, with another column as its labels."""
        series = {"name": name, "fill": {"color": colour}, "gap": 60}
        for key, column in (("categories", labels), ("values", values)):
            series[key] = [self.name, rows[0], column, rows[-1], column]
        chart.add_series(series)

    def place(self, chart: Any, row: int, column: int, width: int, height: int) -> None:
        chart.set_size({"width": width, "height": height})
        self.page.insert_chart(row, column, chart)


def month_start(month: int) -> date:
    """The first day of the month with this ordinal."""
    return date(month // 12, month % 12 + 1, 1)
