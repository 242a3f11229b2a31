"""A reconciliation as a workbook: a summary with a waterfall chart, then by trade and by line."""

import math
from collections.abc import Sequence
from itertools import accumulate

from costcast_templates.builder.book import AMBER, NAVY, TEAL, Book, Sheet, SheetColumn
from costcast_templates.builder.charts import FONT, VALUE_AXIS, titled_chart
from costcast_templates.issue.reconciliation import LineDifference, Reconciliation

_BASIS = "Changes to the workbook are priced on the earlier edition. The edition's changes follow."
_BARS = {"Below": None, "Total": NAVY, "Increase": AMBER, "Decrease": TEAL}


def reconciliation_workbook(found: Reconciliation) -> bytes:
    book = Book(found.new.edition)
    summary = Sheet(book, "Reconciliation", _BASIS, [34, 19, 11, 70])
    _write_summary(summary, found)
    _write_table(book, "By trade", ["Trade"], found.by_trade(), found.causes)
    _write_table(book, "By line", ["Line", "Trade"], found.lines, found.causes)
    _draw_waterfall(summary, found)
    return book.finish()


def _write_summary(sheet: Sheet, found: Reconciliation) -> None:
    heads = [("", "left"), ("Amount", "cents"), ("Share", "percent"), ("", "left")]
    sheet.heads(4, [SheetColumn(*each) for each in heads], 18)
    last, old = 6 + len(found.causes), found.old
    for row, label, issue in ((5, "Earlier issue", old), (last, "Later issue", found.new)):
        source = f"{issue.title}, {issue.total_cell}, on edition {issue.edition.manifest.number}"
        for column, value in enumerate([label, issue.total / 100, None, source]):
            sheet.put(
                row, column, value, ["total", "total cents", "total", "total note indented"][column]
            )
    for row, cause in enumerate(found.causes, 6):
        count = sum(bool(line.causes.get(cause)) for line in found.lines)
        sheet.put(row, 0, cause, "row")
        sheet.put(row, 1, found.total(cause) / 100, "row cents")
        sheet.put(row, 2, found.total(cause) / old.total if old.total else None, "row percent")
        sheet.put(row, 3, f"{count:,} of {len(found.lines):,} lines", "row note indented")
    for row, note in enumerate([*old.notes, *found.new.notes], last + 1):
        sheet.put(row, 0, note, "warning")


def _write_table(
    book: Book, name: str, labels: list[str], lines: Sequence[LineDifference], causes: list[str]
) -> None:
    columns = [SheetColumn(label, "row text long", 32) for label in labels]
    columns += [
        SheetColumn(each, "row cents", 16) for each in ("Earlier issue", *causes, "Later issue")
    ]
    sheet = Sheet(book, name, _BASIS, [column.width for column in columns])
    sheet.heads(4, columns)
    sheet.page.freeze_panes(5, 1)
    sheet.page.repeat_rows(4)
    amounts = [
        [line.before, *(line.causes.get(c, 0) for c in causes), line.after] for line in lines
    ]
    for row, (line, cents) in enumerate(zip(lines, amounts, strict=True), 5):
        values = [*[line.name, line.trade][: len(labels)], *(each / 100 or None for each in cents)]
        for column, value in enumerate(values):
            sheet.put(row, column, value, columns[column].style)
    sums = [sum(column) / 100 for column in zip(*amounts, strict=True)]
    for column, total in enumerate(["Total", *[None] * (len(labels) - 1), *sums]):
        sheet.put(5 + len(lines), column, total, "total cents" if column else "total")


def _draw_waterfall(summary: Sheet, found: Reconciliation) -> None:
    """Stacked columns on an invisible one, as older spreadsheets have no waterfall of their own."""
    causes = {c: found.total(c) / 100 for c in found.causes if abs(found.total(c)) >= 100}
    levels = list(accumulate(causes.values(), initial=found.old.total / 100))
    rows: list[list[object]] = [["Earlier issue", None, levels[0], None, None]]
    for (cause, change), level in zip(causes.items(), levels, strict=False):
        bar = [change, None] if change > 0 else [None, -change]
        rows.append([cause, min(level, level + change), None, *bar])
    rows.append(["Later issue", None, found.new.total / 100, None, None])
    data = summary.book.file.add_worksheet("Chart")
    for place, row in enumerate([["", *_BARS], *rows]):
        data.write_row(place, 0, row)
    data.hide()
    start = _axis_start(levels)
    title = "From the earlier issue to the later"
    if start:
        title += f" (the axis starts at {start:,.0f})"
    chart = titled_chart(summary, {"type": "column", "subtype": "stacked"}, title)
    for column, (name, colour) in enumerate(_BARS.items(), 1):
        labels, values = (["Chart", 1, each, len(rows), each] for each in (0, column))
        fill = {"color": colour} if colour else {"none": True}
        look = {"fill": fill, "border": {"none": True}, "gap": 45}
        chart.add_series({"name": name, "categories": labels, "values": values} | look)
    chart.set_y_axis(VALUE_AXIS | {"min": start, "num_format": "#,##0"})
    chart.set_x_axis({"num_font": FONT})
    chart.set_legend({"none": True})
    row = 8 + len(found.causes) + len(found.old.notes + found.new.notes)
    summary.place(chart, row, 0, 940, 340)
    summary.page.fit_to_pages(1, 1)


def _axis_start(levels: list[float]) -> float:
    """A little below the lowest level, or the changes would be too thin to see."""
    span = (max(levels) - min(levels)) or abs(levels[0]) / 10 or 1
    step = 10.0 ** math.floor(math.log10(span))
    return max(0, step * math.floor((min(levels) - span / 2) / step))
