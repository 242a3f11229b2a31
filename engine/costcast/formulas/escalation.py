"""The arithmetic of the escalation formulas. Each takes its declared arguments, already read.

A percentile arrives as its rank among the sorted paths.
"""

import math
from typing import Any, NamedTuple

from costcast.calendar.dates import When, read_date
from costcast.calendar.periods import QUARTERLY
from costcast.editions.edition import Edition
from costcast.errors import CostcastError, InputError, UnavailableError, about
from costcast.escalation.curves import Curve
from costcast.escalation.plans import CarriedLine, Plan
from costcast.escalation.spending import Profile, Spending, even, s_curve, sliced
from costcast.escalation.trades import Trade
from costcast.formulas.arguments import REPLAY, read_choice, read_month, read_name, read_number
from costcast.formulas.cells import Lines, Table
from costcast.indices.outlook import PATH_COUNT, SCENARIOS

PROFILES = {"even": even, "s-curve": s_curve}


class Term(NamedTuple):
    """One index of a price-adjustment clause."""

    trade: Trade
    weight: float
    base: int
    target: int

    @property
    def ratio(self) -> float:
        return float(self.trade.published[self.target] / self.trade.published[self.base])


def curve_of(
    trade: str, scenario: str, basis: str, edition: Edition, base_date: When | None = None
) -> Curve:
    """A replay starts at the base date, or else at the latest published period."""
    catalogue = edition.catalogue
    if not scenario.startswith(REPLAY):
        return catalogue.curve(catalogue.find_or_fixed(trade).dated, scenario, basis)
    curve = curve_of(trade, SCENARIOS[0], basis, edition)
    base = curve.column(base_date) if base_date else curve.certain
    return catalogue.replay(curve, base, read_date(scenario.removeprefix(REPLAY).strip()))


def carried_line(
    trade: str,
    base_date: When,
    start_date: When,
    end_date: When | None,
    edition: Edition,
    profile: Profile = even,
    scenario: str = SCENARIOS[0],
    basis: str = "nominal",
) -> CarriedLine:
    curve = curve_of(trade, scenario, basis, edition, base_date)
    return CarriedLine(
        curve, curve.column(base_date), curve.spending(start_date, end_date, profile)
    )


def escalate(
    cost: float,
    trade: str,
    base_date: When,
    target_date: When,
    percentile: int,
    end_date: When | None,
    scenario: str,
    basis: str,
    edition: Edition,
    profile: str,
) -> float:
    curve, base, spending = carried_line(
        trade, base_date, target_date, end_date, edition, PROFILES[profile], scenario, basis
    )
    level = curve.target_level(base, spending, price_rank(cost, percentile))
    return cost * level / curve.levels[base]


def price_rank(cost: float, rank: int) -> int:
    """A credit's high outcome is the one in which prices rise least."""
    return rank if cost >= 0 else PATH_COUNT - 1 - rank


def price_index(
    trade: str, target_date: When, percentile: int, scenario: str, basis: str, edition: Edition
) -> float:
    curve = curve_of(trade, scenario, basis, edition)
    return curve.level(Spending(curve.column(target_date)), percentile)


def plan_of(
    lines: Lines, scenario: str, basis: str, edition: Edition, profile: Profile = even
) -> Plan:
    costs = []
    for number, (cost, trade, base, start, end) in lines.items():
        try:
            line = carried_line(trade, base, start, end, edition, profile, scenario, basis)
        except CostcastError as error:
            raise error.within(f"Line {number}") from None
        costs.append((line, cost))
    return Plan(costs)


def escalate_total(
    lines: Lines, percentile: int, scenario: str, basis: str, edition: Edition, profile: str
) -> float:
    return plan_of(lines, scenario, basis, edition, PROFILES[profile]).total(percentile)


def read_profile(cells: list[Any]) -> Profile:
    with about("profile"):
        if not cells:
            return even
        if len(cells) == 1 and isinstance(cells[0], str):
            return PROFILES[read_choice(cells[0], tuple(PROFILES))]
        if None in cells:
            raise InputError("A weight is blank. Enter 0 for a slice with no spending.")
        weights = [read_number(cell) for cell in cells]
        if min(weights) < 0 or not any(weights):
            raise InputError("The weights are negative or all 0. Give each slice's share.")
        return sliced(weights)


def escalate_flow(
    lines: Lines,
    percentile: int,
    profile: list[Any],
    period: str,
    scenario: str,
    edition: Edition,
    year_starts: object,
) -> Table:
    plan = plan_of(lines, scenario, "nominal", edition, read_profile(profile))
    with about("year_starts"):
        first_month = 1 if year_starts is None else read_month(year_starts)
    is_fiscal = first_month > 1
    heading = f"Fiscal {period}" if is_fiscal else period.title()
    table: Table = [[heading, "Base cost", "Escalation", "Range allowance", "Spending"]]
    for when, *parts in plan.flow(percentile, 1 if period == "year" else QUARTERLY, first_month):
        label = f"FY{when}" if is_fiscal else when.ordinal if period == "year" else str(when)
        table.append([label, *parts, math.fsum(parts)])
    return table


def clause_of(
    fixed_share: float,
    trades: list[Any],
    weights: list[Any],
    base_date: When,
    target_date: When,
    edition: Edition,
) -> list[Term]:
    if [name is None for name in trades] != [weight is None for weight in weights]:
        raise InputError("The trades and the weights do not pair up. Give each trade one weight.")
    with about("weights"):
        shares = [read_number(weight) for weight in weights if weight is not None]
    total = math.fsum([fixed_share, *shares])
    if abs(total - 1) > 1e-9 or min([fixed_share, *shares]) < 0:
        raise InputError(
            f"The fixed share and the weights add up to {total:.10g}. "
            "Give shares from 0 to 1 that add up to 1, such as 0.15, 0.5 and 0.35."
        )
    named = [edition.catalogue.find(read_name(name)) for name in trades if name is not None]
    return [
        Term(trade, share, _published(trade, base_date), _published(trade, target_date))
        for trade, share in zip(named, shares, strict=True)
    ]


def _published(trade: Trade, when: When) -> int:
    panel, (first, last) = trade.panel, trade.span
    panel.check_date(when)
    column = panel.column(when)
    if not first <= column <= last or trade.status(column) != "published":
        raise UnavailableError(
            f"{trade.full_name} has no published value for {panel.period(column)} (it runs from "
            f"{panel.period(first)} to {panel.period(last)}), and a contract is never adjusted "
            "on an estimate. Use a published period, or import the value and refresh."
        )
    return column


def adjustment(fixed_share: float, terms: list[Term]) -> float:
    return math.fsum([fixed_share, *(term.weight * term.ratio for term in terms)])


def price_adjust(amount: float, fixed_share: float, **clause: Any) -> float:
    return amount * adjustment(fixed_share, clause_of(fixed_share, **clause))
