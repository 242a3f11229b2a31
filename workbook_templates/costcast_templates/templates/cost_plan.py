"""The cost plan: lines, risks and mark-ups, and the budget and cash flow that they give."""

from collections.abc import Sequence
from datetime import timedelta
from itertools import cycle

from costcast.calendar.periods import month_start
from costcast.editions.edition import Edition
from costcast.errors import UnavailableError
from costcast_templates.builder.book import TOTAL_NAME, Book, Workings
from costcast_templates.templates.plan_lists import EXAMPLE, Lines, PlanLine, PlanRisk, Register
from costcast_templates.templates.plan_setup import Setup, SetupSheet
from costcast_templates.templates.plan_summary import Summary
from costcast_templates.templates.subjects import forecast_trades, offered_trades, trade_name

__all__ = ["PlanLine", "PlanRisk", "Setup", "cost_plan", "example_lines", "example_plan"]

_EXAMPLE_COSTS = (2_000_000, 1_500_000, 1_000_000, 800_000, 400_000, 300_000)
_EXAMPLE_RISKS = (
    PlanRisk(f"{EXAMPLE}: poor ground", 0.3, 400_000, 200_000, 800_000, 2),
    PlanRisk(f"{EXAMPLE}: a late permit", 0.25, delay_months=6),
    PlanRisk(f"{EXAMPLE}: a change of scope", 0.5, 150_000),
)


def cost_plan(
    edition: Edition,
    lines: Sequence[PlanLine],
    project: str = "",
    risks: Sequence[PlanRisk] = (),
    setup: Setup | None = None,
) -> bytes:
    book = Book(edition)
    summary, choices = Summary(book), SetupSheet(book, project, setup or Setup())
    plan, register = Lines(book, lines, choices), Register(book, risks)
    trades = book.choices("Trades", offered_trades(edition, edition.catalogue.trades))
    for each in (plan, register):
        each.sheet.offer(each.rows, each.TRADE, trades)
    budget = summary.write(Workings(book), choices, plan, register)
    book.name(TOTAL_NAME, budget)
    return book.finish()


def example_plan(edition: Edition, dataset: str | None = None) -> bytes:
    return cost_plan(edition, example_lines(edition, dataset), risks=_EXAMPLE_RISKS)


def example_lines(edition: Edition, dataset: str | None = None) -> list[PlanLine]:
    """A few of the workspace's own trades, its baskets first, to show how a line is filled."""
    usable = forecast_trades(edition)
    if dataset:
        name = edition.dataset("indices", dataset).name
        usable = [trade for trade in usable if trade.panel.name == name]
    if not usable:
        raise UnavailableError("A cost plan needs a trade with a forecast. Import indices first.")
    lines, trades = [], cycle(sorted(usable, key=lambda trade: not trade.members))
    for place, (cost, trade) in enumerate(zip(_EXAMPLE_COSTS, trades, strict=False)):
        base = trade.panel.period(trade.span[1]).middle_month
        start = (base // 12 + 2) * 12 + 3 * place
        dates = (month_start(base), month_start(start), month_start(start + 15) - timedelta(days=1))
        description, name = f"{EXAMPLE} {place + 1}: type over it", trade_name(edition, trade)
        lines.append(
            PlanLine(description, name, cost, *dates, round(0.9 * cost), round(1.2 * cost))
        )
    return lines
