"""A workbook in Costcast's house style, pinned to one edition.

Templates write formulas as text, without the `=`. Their values are worked out as the workbook is
finished, so that it reads correctly in a program that has no add-in.
"""

import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import xlsxwriter
from xlsxwriter.utility import xl_rowcol_to_cell

from costcast.editions.edition import Edition
from costcast.editions.pins import PIN_NAME
from costcast.errors import UnavailableError
from costcast.formulas.call import in_order
from costcast_templates.xlsx.calculator import Calculator
from costcast_templates.xlsx.package import Package, add_child
from costcast_templates.xlsx.tokens import copied, text_constant
from costcast_templates.xlsx.workbook import SavedWorkbook

NAVY, TEAL, AMBER, GREY, RED = "#1F3A5F", "#2A9D8F", "#E9A23B", "#66707C", "#B3261E"
# Defined names: an estimate's main figure, and a list whose last rows may be spare.
TOTAL_NAME, ROWS_NAME = "Costcast_Total", "Costcast_Rows"
# It stands in A2 of the Lists sheet, and tells that sheet under any name.
LISTS_NOTE = "Names for the drop-down lists"
# The same for the Workings sheet.
WORKINGS_NOTE = "What the other sheets and their charts read. Change nothing here."
HELPER_NOTES = (LISTS_NOTE, WORKINGS_NOTE)
# Headings of the templates' columns, by which a saved workbook is understood.
EXEMPT, OWN_UNIT = "Exempt from mark-ups", "Unit on the plans"
RISK_NOTES = "Owner and response"
# What may stand under EXEMPT, in either case.
YES, NO = ("Yes", "Y"), ("No", "N")
# The building concept's column that says whether the model still prices a trade.
PRICED_BY, BY_MODEL, BY_ESTIMATOR = "Priced by", "The model", "The estimator"
# Its other labels, by which a saved concept is understood.
TRADE_COST, AGAINST_BUDGET = "Base cost (P50)", "Against the budget"
OUTLINE_DATES = ("Price date", "Construction starts", "Construction ends")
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
    "section": {"bold": True, "font_color": NAVY, "bg_color": "#EAF0F7"},
    "opening": {"top": 1, "top_color": NAVY},
    "wrap": {"text_wrap": True, "valign": "top"},
    "long": {"text_wrap": True},
    "text": {"num_format": "@", "align": "left"},
    "indented": {"indent": 1},
    "money": {"num_format": "#,##0;-#,##0;0", "align": "right"},
    "cents": {"num_format": "#,##0.00", "align": "right"},
    "ratio": {"num_format": "0.000", "align": "right"},
    "hundredths": {"num_format": "0.00", "align": "right"},
    "percent": {"num_format": "0.0%", "align": "right"},
    "chance": {"num_format": "0%", "align": "right"},
    # The formulas read a number below 2200 as a year, and price a letting at that year's middle.
    "date": {"num_format": "[>=2200]d mmm yyyy;0", "align": "right"},
    "letting": {"num_format": '[>=2200]d mmm yyyy;"15 Jul "0', "align": "right"},
    "year": {"num_format": "yyyy", "align": "right"},
    "numbered": {"num_format": '"No. "d', "align": "right"},
    "rate": {"num_format": "#,##0.00", "align": "right"},
    "minor": {"font_color": GREY},
    "left": {"align": "left"},
    "right": {"align": "right"},
    "change": {"num_format": "+0.0%;-0.0%;0.0%", "align": "right"},
    "quantity": {"num_format": "#,##0", "align": "right"},
    "fraction": {"num_format": "#,##0.0##", "align": "right"},
    "price": {"num_format": "#,##0.00##", "align": "right"},
    "link": {"font_color": "#0B4FA8", "underline": 1},
    "doubtful": {"bold": True, "font_color": RED},
    "flagged": {"bold": True, "bg_color": "#FCE3B8"},
}


class SheetColumn(NamedTuple):
    heading: str
    style: str
    width: float = 0


def call(name: str, *arguments: str | None, **named: str | None) -> str:
    """One of Costcast's formulas, on the workbook's edition."""
    return f"{name}({_listed(name, arguments, named)})"


def call_about(asker: str, name: str, *arguments: str | None, **named: str | None) -> str:
    """EXPLAIN or COMPARABLES, about such a call."""
    return f"{asker}({text_constant(name)},{_listed(name, arguments, named)})"


def _listed(name: str, arguments: Sequence[str | None], named: dict[str, str | None]) -> str:
    placed = in_order(name, arguments, named | {"edition": PIN_NAME})
    return ",".join(each or "" for each in placed).rstrip(",")


def unless_blank(formula: str, *cells: str) -> str:
    """The formula, or empty text where any of the cells is blank."""
    tests = ",".join(f'{cell}=""' for cell in cells)
    return f'IF({f"OR({tests})" if cells[1:] else tests},"",{formula})'


def before_pin(edition: Edition) -> str:
    """A formula cannot look an edition's date up, so once the pin moves it is shown alone."""
    return f'IF({PIN_NAME}="{edition.pin}","{edition.manifest.title}. Pin: ","Edition ")'


def match(cell: str, cells: str) -> str:
    """The place of a cell's text in a range."""
    return f"MATCH({without_wildcards(cell)},{cells},0)"


def without_wildcards(text: str) -> str:
    """A formula's text, such that MATCH and COUNTIF take each `*`, `?` and `~` in it literally."""
    for sign in "~*?":
        text = f'SUBSTITUTE({text},"{sign}","~{sign}")'
    return text


def write_value(page: Any, row: int, column: int, value: Any, look: Any = None) -> None:
    """On a worksheet of XlsxWriter's. Text is never taken for a formula, a link or markup."""
    if not isinstance(value, str):
        page.write(row, column, value, look)
    else:
        # XlsxWriter would take text from <r> to </r> for markup.
        page.write_string(row, column, value + " " * value.startswith("<r>"), look)


class Book:
    """Users' text is always written as text, never as a formula or a link."""

    def __init__(self, edition: Edition) -> None:
        self.edition, self.simulated = edition, edition.manifest.simulated
        self._start()
        self.file.define_name(PIN_NAME, f"={text_constant(edition.pin)}")

    def _start(self) -> None:
        self._buffer = io.BytesIO()
        options = {"strings_to_formulas": False, "strings_to_urls": False, "in_memory": True}
        font = {"default_format_properties": {"font_name": "Arial", "font_size": 10}}
        self.file = xlsxwriter.Workbook(self._buffer, options | font)
        self._formats: dict[str, Any] = {}
        self._lists: list[tuple[str, Sequence[str | float]]] = []

    def name(self, name: str, cells: str) -> None:
        self.file.define_name(name, f"={cells}")

    def format(self, style: str) -> Any:
        """A style is any of the house style's words, such as `input money`."""
        if style not in self._formats:
            self._formats[style] = self.file.add_format({"valign": "vcenter"} | _looks(style))
        return self._formats[style]

    def choices(self, heading: str, names: Sequence[str | float]) -> str:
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
        saved = SavedWorkbook(Path("template.xlsx"), self._buffer.getvalue())
        _fix_date_axes(saved.package)
        return self._with_values(saved)

    def _with_values(self, saved: SavedWorkbook) -> bytes:
        outcome = Calculator(saved).on(self.edition)
        for place, value in outcome.values.items():
            saved.store(place, value)
        saved.values |= outcome.values
        for cell in [*saved.errors(outcome.values), *outcome.unknown][:1]:
            reason = [*outcome.failures, *outcome.unknown.values(), ""][0]
            raise UnavailableError(f"The workbook's cell {cell} has no value. {reason}".strip())
        return saved.package.to_bytes()


def _looks(style: str) -> dict[str, Any]:
    return {key: each for word in style.split() for key, each in _STYLES[word].items()}


def _fix_date_axes(package: Package) -> None:
    """Make a column as wide as the step between labels, which XlsxWriter leaves to a guess."""
    for part in package.parts_of_type("chart+xml"):
        for axis in package.edit(part).iter("{*}dateAx"):
            axis.find("{*}auto").set("val", "0")
            unit = add_child(axis, "baseTimeUnit", axis.index(axis.find("{*}majorUnit")))
            unit.set("val", axis.find("{*}majorTimeUnit").get("val"))


class Sheet:
    """Rows and columns count from 0. The first three rows hold the title, basis and edition.

    Methods that write a cell give its address, which is absolute unless `fixed` is false.
    """

    def __init__(self, book: Book, name: str, basis: str, widths: Sequence[float]) -> None:
        self.book, self.name = book, name
        self.page = book.file.add_worksheet(name)
        self._prefix = f"'{name}'!"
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
        self._name_edition(book)

    def _name_edition(self, book: Book) -> None:
        label = "SIMULATED DATA, not for a real estimate. " if book.simulated else ""
        edition = f'"{label}"&{before_pin(book.edition)}&{PIN_NAME}'
        self.formula(2, 0, edition, "warning" if book.simulated else "note")

    def put(self, row: int, column: int, value: Any, style: str = "", fixed: bool = True) -> str:
        write_value(self.page, row, column, value, self.book.format(style))
        return self.cell(row, column, fixed)

    def formula(self, row: int, column: int, text: str, style: str = "", fixed: bool = True) -> str:
        own = text.replace(self._prefix, "")
        self.page.write_formula(row, column, f"={own}", self.book.format(style))
        return self.cell(row, column, fixed)

    def fill_down(self, rows: range, column: int, text: str, style: str = "") -> None:
        """`text` is the formula of the first row."""
        for down, row in enumerate(rows):
            self.formula(row, column, copied(text, down), style)

    def array(self, rows: range, columns: range, text: str, style: str = "") -> str:
        """One formula that fills a block, as with Ctrl+Shift+Enter. Its result must be as large."""
        own, corners = text.replace(self._prefix, ""), (rows[0], columns[0], rows[-1], columns[-1])
        self.page.write_array_formula(*corners, f"{{={own}}}", self.book.format(style))
        return self.block(rows, columns)

    def cell(self, row: int, column: int, fixed: bool = True) -> str:
        return f"{self._prefix}{xl_rowcol_to_cell(row, column, fixed, fixed)}"

    def put_across(self, row: int, columns: range, text: str, style: str) -> None:
        self.page.merge_range(row, columns[0], row, columns[-1], None, self.book.format(style))
        self.put(row, columns[0], text or None, style)

    def labelled(self, row: int, label: str, value: object, style: str, note: str = "") -> str:
        self.put(row, 0, label, "row")
        self.put(row, 2, f" {note}" if note else None, "note")
        return self.put(row, 1, value, style)

    def labelled_formula(self, row: int, label: str, text: str, style: str) -> str:
        self.put(row, 0, label, "row")
        return self.formula(row, 1, text, style)

    def heads(
        self, row: int, columns: Sequence[SheetColumn], height: int = 28, style: str = ""
    ) -> None:
        self.page.set_row(row, height)
        for place, column in enumerate(columns):
            words = set(column.style.split())
            side = "left" if {"text", "left"} & words else "right"
            self.put(
                row, place, column.heading, " ".join(["head", side, style, *words & {"indented"}])
            )

    def cells(self, rows: range, column: int) -> str:
        return self.block(rows, range(column, column + 1))

    def across(self, row: int, columns: range, fixed: bool = True) -> str:
        return self.block(range(row, row + 1), columns, fixed)

    def block(self, rows: range, columns: range, fixed: bool = True) -> str:
        corners = ((rows[0], columns[0]), (rows[-1], columns[-1]))
        return self._prefix + ":".join(xl_rowcol_to_cell(*each, fixed, fixed) for each in corners)

    def offer(self, rows: range, column: int, source: str | list[str], doubt: str = "") -> None:
        """A drop-down list. Other names may be typed, since a later edition may know more.

        `doubt` is a question to ask then, where the formula itself would not object.
        """
        rule = {"validate": "list", "source": source, "show_error": bool(doubt)}
        rule |= {"error_type": "warning", "error_message": doubt}
        self.page.data_validation(rows[0], column, rows[-1], column, rule)

    def highlight(self, rows: range, columns: range, test: str, style: str) -> None:
        """A conditional format. `test` is written for the first cell."""
        looks = self.book.file.add_format(_looks(style))
        rule = {"type": "formula", "criteria": f"={test}", "format": looks}
        self.page.conditional_format(rows[0], columns[0], rows[-1], columns[-1], rule)

    def put_total_row(self, row: int, columns: int, label: str = "Total") -> None:
        """Its label, and its shading across that many columns."""
        for column in range(columns):
            self.put(row, column, None if column else label, "total")

    def place(self, chart: Any, row: int, column: int, width: int, height: int) -> None:
        chart.set_size({"width": width, "height": height})
        self.page.insert_chart(row, column, chart)


class Workings(Sheet):
    """A hidden sheet of tables, each below the last, so that a long call is made only once.

    A client's copy goes without it.
    """

    def __init__(self, book: Book) -> None:
        super().__init__(book, "Workings", WORKINGS_NOTE, [40, *[16] * 6])
        self.page.hide()
        self._next_row = 4

    def table(self, headings: Sequence[str], count: int) -> range:
        """Write a table's headings, and give the rows below them."""
        for column, heading in enumerate(headings):
            self.put(self._next_row, column, heading, "heading")
        rows = range(self._next_row + 1, self._next_row + 1 + count)
        self._next_row = rows.stop + 1
        return rows

    def figure(self, label: str, formula: str, style: str = "money") -> str:
        self._next_row += 1
        return self.labelled_formula(self._next_row - 1, label, formula, style)
