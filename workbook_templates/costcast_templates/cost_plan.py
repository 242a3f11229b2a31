"""The cost plan: lines by trade and date, their escalation, the range allowance and cash flow."""

from collections.abc import Sequence
from datetime import date, timedelta
from typing import NamedTuple

from costcast.errors import UnavailableError
from costcast.escalation.trades import Trade
from costcast.workspace.editions import Edition
from costcast_templates.book import AMBER, LIST_ROWS, NAVY, TEAL, Book, Column, Sheet, month_start
from costcast_templates.terms import Term, choose, function, pick, total, unless_blank

_BASIS = "Base costs are in the prices of their base dates. All else is in money of the day."
_LINES = [
    Column("Description", "input text"),
    Column("Trade", "input text"),
    Column("Base cost", "input money"),
    Column("Base date", "input date"),
    Column("Spending starts", "input date"),
    Column("Spending ends", "input date"),
    Column("Escalation", "row money"),
    Column("Escalated cost (P50)", "row money"),
    Column("If prices are calm", "row money"),
    Column("If prices are dynamic", "row money"),
]
_FLOW = ["Base cost", "Escalation", "Range allowance", "Spending"]
_FIRST_LINE, _FLOW_YEARS = 5, 7


class PlanLine(NamedTuple):
    description: str
    trade: str
    cost: float
    base: date
    start: date
    end: date


class Budget(NamedTuple):
    """The workbook, with each line's escalated cost and the total at P80."""

    workbook: bytes
    escalated: list[float]
    total: float


def example_lines(edition: Edition, dataset: str | None = None) -> list[PlanLine]:
    """A few of the workspace's own trades, its baskets first, to show how a line is filled."""
    usable = [trade for trade in edition.catalogue.trades if not trade.refusal]
    if dataset:
        name = edition.dataset("indices", dataset).name
        usable = [trade for trade in usable if trade.panel.name == name]
    if not usable:
        raise UnavailableError("A cost plan needs a trade with a forecast. Import indices first.")
    lines = []
    for place, trade in enumerate(sorted(usable, key=lambda trade: not trade.members)[:4]):
        base = trade.panel.period(trade.span[1]).middle_month
        start = (base // 12 + 2) * 12 + 3 * place
        end = month_start(start + 15) - timedelta(days=1)
        dates = (month_start(base), month_start(start), end)
        lines.append(
            PlanLine("Example: type over it", trade_name(edition, trade), 1_000_000, *dates)
        )
    return lines


def cost_plan(edition: Edition, lines: Sequence[PlanLine], project: str = "") -> Budget:
    trades = edition.catalogue.trades
    book = Book(edition)
    summary = Sheet(book, "Summary", _BASIS, [34, 17, 17, 17, 17, 3, 60])
    plan = Sheet(book, "Cost plan", _BASIS, [34, 28, 14, 13, 13, 13, 13, 14, 14, 14])
    rows = range(_FIRST_LINE, _FIRST_LINE + max(len(lines), LIST_ROWS))
    _write_lines(plan, rows, lines)
    plan.offer(rows, 1, book.choices("Trades", [trade_name(edition, trade) for trade in trades]))
    summary.put(4, 0, "Project")
    summary.page.merge_range(4, 1, 4, 3, project, book.format("input text"))
    summary.put(5, 0, "Budget at percentile")
    percentile = summary.put(5, 1, "P80", "input text")
    summary.offer(range(5, 6), 1, ["P50", "P70", "P80", "P90"])
    budget = _write_budget(summary, plan, rows, percentile)
    book.name("Costcast_Total", budget)
    _write_flow(summary, plan, rows, percentile)
    escalated = [row[0] for row in plan.cells(rows, 7).value[: len(lines)]]
    return Budget(book.finish(), escalated, budget.value)


def trade_name(edition: Edition, trade: Trade) -> str:
    """The most readable name that finds this trade."""
    for name in (trade.label, trade.name):
        if name and edition.catalogue.directory.matches(name) == [trade]:
            return name
    return trade.full_name


def _write_lines(sheet: Sheet, rows: range, lines: Sequence[PlanLine]) -> None:
    sheet.list_heads(rows, _LINES)
    for place, row in enumerate(rows):
        line = lines[place] if place < len(lines) else [None] * len(PlanLine._fields)
        _, trade, cost, base, start, end = (
            sheet.put(row, column, value, _LINES[column].style, fixed=False)
            for column, value in enumerate(line)
        )
        escalated, *_ = [
            sheet.put(
                row,
                column,
                unless_blank(
                    cost, sheet.book.call("ESCALATE", cost, trade, base, start, None, end, scenario)
                ),
                "row money",
                fixed=False,
            )
            for column, scenario in enumerate([None, "calm", "dynamic"], 7)
        ]
        sheet.put(row, 6, unless_blank(cost, escalated - cost), "row money")
    sheet.list_totals(rows, _LINES, (2, 6, 7, 8, 9))


def _write_budget(sheet: Sheet, plan: Sheet, rows: range, percentile: Term) -> Term:
    cost, trade, base, start, end = (plan.cells(rows, column) for column in (2, 1, 3, 4, 5))
    heads = ["All futures", "If prices are calm", "If prices are dynamic"]
    sheet.heads(7, [Column("Budget", "left"), *(Column(head, "money") for head in heads)])
    labels = ["Base cost", "Escalation", "Escalated cost (P50)", "Range allowance"]
    for row, label in enumerate(labels, 8):
        sheet.put(row, 0, label, "row")
    sheet.put(12, 0, Term(f'"Budget at "&{percentile.text}', "Budget at P80"), "total")
    budgets = []
    for column, scenario in enumerate([None, "calm", "dynamic"], 1):
        plain = sheet.put(8, column, total(cost), "row money")
        escalated = sheet.put(10, column, total(plan.cells(rows, 6 + column)), "row money")
        sheet.put(9, column, escalated - plain, "row money")
        whole = sheet.book.call(
            "ESCALATETOTAL", cost, trade, base, start, percentile, end, scenario
        )
        budgets.append(sheet.put(12, column, whole, "total money"))
        allowance = unless_blank(budgets[-1], budgets[-1] - escalated)
        sheet.put(11, column, allowance, "row money")
    note = "The allowance covers price risk on the whole plan, not changes of scope or programme."
    sheet.put(13, 0, note, "note")
    return budgets[0]


def _write_flow(sheet: Sheet, plan: Sheet, rows: range, percentile: Term) -> None:
    lines = (plan.cells(rows, column) for column in (2, 1, 3, 4, 5))
    flow = sheet.book.call("ESCALATEFLOW", *lines, percentile)
    sheet.heads(15, [Column("Cash flow by year", "left"), *(Column(h, "money") for h in _FLOW)])
    years = range(16, 16 + max(_FLOW_YEARS, len(flow.value) - 1))
    later, last = years[-1] + 1, years[-1] + 2
    sheet.put(last + 1, 0, "Years of spending", "note")
    count = sheet.put(last + 1, 1, function("ROWS", len(flow.value), flow) - 1, "note right")
    for place, row in enumerate(years, 1):
        for column in range(len(_FLOW) + 1):
            cell = choose(count.exceeds(place - 1), pick(flow, place + 1, column + 1), "")
            sheet.put(row, column, cell, "row money" if column else "row left")
    sheet.put(later, 0, choose(count.exceeds(len(years)), "Later years", ""), "row")
    sheet.put(last, 0, "Total", "total")
    chart = sheet.chart({"type": "column", "subtype": "stacked"}, "Spending by year")
    for column, source in enumerate([8, 9, 11, 12], 1):
        whole = sheet.put(last, column, sheet.cell(source, 1), "total money")
        rest = whole - total(sheet.cells(years, column))
        sheet.put(later, column, choose(count.exceeds(len(years)), rest, ""), "row money")
    for column, colour in enumerate([NAVY, TEAL, AMBER], 1):
        sheet.plot(chart, _FLOW[column - 1], colour, range(years[0], last), 0, column)
    sheet.place(chart, 6, 6, 430, 400)
