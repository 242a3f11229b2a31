"""EXPLAIN's tables for the escalation formulas: rows of an item, its value and a note."""

import math
from typing import Any

from costcast.calendar.dates import When
from costcast.calendar.periods import MONTHLY
from costcast.editions.edition import Edition
from costcast.escalation.curves import Curve
from costcast.escalation.plans import Plan
from costcast.escalation.spending import Spending
from costcast.formulas import escalation
from costcast.formulas.arguments import percentile_label
from costcast.formulas.cells import Cell, Lines, Table
from costcast.indices.outlook import MEDIAN_RANK, PATH_COUNT
from costcast.indices.yearly import JULY
from costcast.phrases import counted


def escalate(
    cost: float, target_date: When, percentile: int, profile: str, edition: Edition, **line: Any
) -> Table:
    curve, base, spending = escalation.carried_line(
        start_date=target_date, edition=edition, profile=escalation.PROFILES[profile], **line
    )
    rank = escalation.price_rank(cost, percentile)
    base_level, level = curve.levels[base], curve.target_level(base, spending, rank)
    note = _when(curve, spending, rank)
    if base > curve.certain and rank != MEDIAN_RANK:
        note += f"; set so that the factor is at {percentile_label(rank)}"
    return [
        ["Series", curve.trade.full_name, curve.trade.description],
        ["Cost", cost, ""],
        ["Base index", base_level, _when(curve, Spending(base), MEDIAN_RANK)],
        ["Target index", level, note],
        ["Factor", level / base_level, "Target index / Base index"],
        ["Result", cost * level / base_level, "Cost * Factor"],
        ["Target index at P50", curve.mean_level(spending), ""],
        *_years(curve, [base, *range(spending.first, spending.last + 1)]),
        *_forecast(curve, max(base, spending.last)),
        *closing_rows([curve], edition),
    ]


def price_index(
    trade: str, target_date: When, percentile: int, scenario: str, basis: str, edition: Edition
) -> Table:
    curve = escalation.curve_of(trade, scenario, basis, edition)
    spending = Spending(curve.column(target_date))
    last = min(source.span[1] for source in curve.sources)
    latest = curve.levels[last]
    known: list[Cell] = [latest, _when(curve, Spending(last), percentile)]
    if curve.trade.is_fixed:
        known = [latest, "The same in every period"]
    elif math.isnan(latest):
        known = ["", "The series and the CPI share no published period"]
    return [
        ["Series", curve.trade.full_name, curve.trade.description],
        ["Result", curve.level(spending, percentile), _when(curve, spending, percentile)],
        ["Latest index", *known],
        *_years(curve, [spending.first]),
        *_forecast(curve, spending.last),
        *closing_rows([curve], edition),
    ]


def escalate_total(
    lines: Lines, percentile: int, scenario: str, basis: str, edition: Edition, profile: str
) -> Table:
    plan = escalation.plan_of(lines, scenario, basis, edition, escalation.PROFILES[profile])
    return _plan(plan, percentile, edition)


def escalate_flow(
    lines: Lines, percentile: int, profile: list[Any], scenario: str, edition: Edition, **_: object
) -> Table:
    """How the spending is divided into periods does not change the total's working."""
    plan = escalation.plan_of(lines, scenario, "nominal", edition, escalation.read_profile(profile))
    return _plan(plan, percentile, edition)


def price_adjust(amount: float, fixed_share: float, edition: Edition, **clause: Any) -> Table:
    table: Table = [["Amount", amount, ""], ["Fixed share", fixed_share, ""]]
    terms = escalation.clause_of(fixed_share, edition=edition, **clause)
    for trade, weight, base, target in terms:
        table.append(["Weight", weight, trade.full_name])
        for item, column in (("Base index", base), ("Target index", target)):
            note = f"{trade.panel.period(column)}, published"
            table.append([item, float(trade.published[column]), note])
    factor = escalation.adjustment(fixed_share, terms)
    return [
        *table,
        ["Factor", factor, "Fixed share + the sum of Weight * Target index / Base index"],
        ["Result", amount * factor, "Amount * Factor"],
        *source(edition),
    ]


def _plan(plan: Plan, rank: int, edition: Edition) -> Table:
    costs = plan.by_curve()
    note = f"{percentile_label(rank)} of the total on {PATH_COUNT:,} joint paths, less that sum"
    trades: Table = [
        [curve.trade.full_name, value, f"Its lines at P50, from a cost of {cost:,.2f}"]
        for curve, (cost, value) in costs.items()
    ]
    at_p50, allowance = plan.at_p50, plan.allowance(rank)
    return [
        *trades,
        ["Sum at P50", at_p50, "The rows above"],
        ["Range allowance", allowance, note],
        ["Result", at_p50 + allowance, "Sum at P50 + Range allowance"],
        *closing_rows(list(costs), edition),
    ]


def _when(curve: Curve, spending: Spending, rank: int) -> str:
    """Which periods an index value stands for, and whether it is published."""
    columns = range(spending.first, spending.last + 1)
    states = dict.fromkeys(source.status(c) for c in columns for source in curve.sources)
    first, last = curve.panel.period(spending.first), curve.panel.period(spending.last)
    periods = f"{first}" if first == last else f"Mean of {first} to {last} by time spent"
    if curve.panel.is_yearly and first == last and spending.first % MONTHLY == JULY:
        periods = f"Average of {curve.panel.published_period(spending.first)}"
    if curve.replayed is not None and not curve.trade.is_fixed:
        return (
            f"{periods}, with prices that repeat those after {curve.panel.period(curve.replayed)}"
        )
    level = f" at {percentile_label(rank)}" if spending.last > curve.certain else ""
    return f"{periods}, {' and '.join(states)}{level}"


def _years(curve: Curve, columns: list[int]) -> Table:
    """For a yearly index, the P50 values that these months come from."""
    if not curve.panel.is_yearly:
        return []
    valued = [c for c in range(JULY, len(curve.levels), MONTHLY) if curve.levels[c] > 0]
    used: set[int] = set()
    for column in columns:
        nearest = [july for _, july in sorted((abs(july - column), july) for july in valued)]
        used.update(nearest[: 1 if column in valued else 2])
    table: Table = [
        [
            f"Index for {curve.panel.published_period(july)}",
            curve.levels[july],
            _when(curve, Spending(july), MEDIAN_RANK),
        ]
        for july in sorted(used)
    ]
    rule = "A year's index * (the next year's / that year's) ^ (months after its July / 12)"
    return [*table, ["Months", "A year's average stands in July", rule]]


def _forecast(curve: Curve, column: int) -> Table:
    """What made the forecast for a column, its error that far ahead, and a basket's series."""
    trade = curve.trade
    members: Table = [["Basket share", m.share, m.trade.full_name] for m in trade.members]
    if curve.replayed is not None and not trade.is_fixed:
        note = "Published changes, repeated from the base date, and after them the P50 forecast's"
        return [["Model", "Replay", note], ["Back-test error", "", ""], *members]
    if column <= trade.span[1]:
        note = "A fixed price" if trade.is_fixed else "Published values"
        return [["Model", "None", note], ["Back-test error", "", ""], *members]
    ahead, tested, error = trade.backtest_error(column)
    note = "The series is too short for a back-test"
    unit = curve.panel.horizon_unit[0]
    if tested:
        note = f"Mean absolute % error of the model's P50, {counted(tested, unit)} ahead"
        note += "" if tested == ahead else f"; not tested at {ahead}"
        note += "; the mean of its series' errors" if trade.members else ""
    role = "Gives the range around the house view" if trade.view else ""
    return [
        ["Model", trade.model, role],
        ["Back-test error", "" if error is None else error, note],
        *members,
    ]


def closing_rows(curves: list[Curve], edition: Edition) -> Table:
    """Any house views, the scenario, the basis and the edition."""
    trades = [curve.trade for curve in curves]
    viewed = {t: t.view for top in trades for t in (top, *(m.trade for m in top.members))}
    real = "Index * latest CPI / that period's CPI" if curves[0].basis == "real" else ""
    views: Table = [["House view", t.full_name, view.reason] for t, view in viewed.items() if view]
    return [
        *views,
        ["Scenario", curves[0].scenario, ""],
        ["Basis", curves[0].basis, real],
        *source(edition),
    ]


def source(edition: Edition) -> Table:
    """The rows that name the edition, and say if its data is simulated."""
    table: Table = [["Edition", edition.pin, f"Published {edition.manifest.published:%Y-%m-%d}"]]
    if edition.manifest.simulated:
        table.append(["Data", "Simulated", "Sample data, not for a real estimate"])
    return table
