"""The Basis of Estimate's statements on the estimate's lines, their escalation and its risks."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress

from costcast.calendar.dates import When
from costcast.calendar.periods import MONTHLY, Period
from costcast.editions.edition import Edition
from costcast.errors import CostcastError
from costcast.escalation.curves import Curve
from costcast.escalation.plans import CarriedLine, Plan
from costcast.escalation.risk import Range, Risk
from costcast.formulas.arguments import read_month
from costcast.formulas.escalation import curve_of, read_profile
from costcast.indices.outlook import MEDIAN_RANK, SCENARIOS
from costcast.phrases import counted
from costcast_templates.issue.lines import EstimateLine
from costcast_templates.issue.records import Row
from costcast_templates.issue.usage import Usage

# A longer estimate is stated by trade, apart from its mark-ups and the lines exempt from them.
_MOST_LINES = 150
# A highway estimate has no trades, so a longer one is stated by this many of its largest lines.
_LARGEST_LINES = 40
_KINDS = {
    "priced": "a quantity times its unit price",
    "typed": "typed in, and not escalated",
    "formula": "worked out in the workbook",
    "risk": "the allowance for risk",
}


def line_rows(lines: Sequence[EstimateLine], amounts: Sequence[float]) -> Iterator[Row]:
    stated = [(line, amount) for line, amount in zip(lines, amounts, strict=True) if amount]
    if len(stated) <= _MOST_LINES:
        yield from (_line_row(line, amount) for line, amount in stated)
        return
    measured = sorted((each for each in stated if each[0].measure), key=lambda each: -each[1])
    yield from (_line_row(line, amount) for line, amount in measured[:_LARGEST_LINES])
    if rest := [amount for _, amount in measured[_LARGEST_LINES:]]:
        summed = f"{math.fsum(rest):,.0f} in {counted(len(rest), 'line')}"
        yield "Smaller lines", f"{summed}, whose quantities and prices are in the workbook."
    stated = [each for each in stated if not each[0].measure]
    groups = defaultdict[str, list[float]](list)
    for line, amount in stated:
        if not line.terms:
            groups[line.trade or "No trade"].append(amount)
    for trade, own in groups.items():
        yield trade, f"{math.fsum(own):,.0f} in {counted(len(own), 'line')}."
    yield from (_line_row(line, amount) for line, amount in stated if line.terms)


def own_price_rows(lines: Sequence[EstimateLine], amounts: Sequence[float]) -> Iterator[Row]:
    """Of a highway estimate: their count and amount, and then each line, the largest first."""
    pairs = zip(lines, amounts, strict=True)
    measured = [(amount, line.name, line.measure) for line, amount in pairs if line.measure]
    own = sorted((each for each in measured if each[2].is_own), reverse=True)
    if own:
        summed, total = math.fsum(each[0] for each in own), math.fsum(amounts)
        share = f", or {summed / total:.1%} of the total" if total > 0 else ""
        yield (
            "In all",
            f"The estimator's own price stands in place of the model's on {len(own):,} of "
            f"{counted(len(measured), 'line')}. That is {summed:,.0f}{share}.",
        )
    elif measured:
        yield "None", "Every unit price is the model's."
    yield from ((name, f"{amount:,.0f}: {measure}.") for amount, name, measure in own)


def _line_row(line: EstimateLine, amount: float) -> Row:
    if line.measure:
        whose = "the estimator's own" if line.measure.is_own else "the model's"
        return line.name, f"{amount:,.0f}: {line.measure}, {whose} price."
    return line.name, f"{amount:,.0f}: {', '.join(filter(None, (_source(line), line.terms)))}."


def _source(line: EstimateLine) -> str:
    if not line.pricing:
        return _KINDS[line.kind]
    given = line.pricing.arguments
    if not line.base_cost:
        return f"priced by {line.pricing.formula.name}"
    spent = " to ".join(str(given[name]) for name in ("target_date", "end_date") if given[name])
    return f"{line.base_cost:,.0f} at {given['base_date']} prices, on {line.trade}, spent {spent}"


def escalation_rows(lines: Sequence[EstimateLine], usage: Usage, edition: Edition) -> Iterator[Row]:
    """By the workbook's fiscal year, if its cash flow has one."""
    costs = [(_carried(line, edition), line.base_cost) for line in lines if line.base_cost]
    if not costs:
        return
    plan, first_month = Plan(costs), max(map(read_month, usage.given["year_starts"]), default=1)
    if any(line.kind != "risk" and not line.base_cost for line in lines):
        yield "Covers", "The escalated lines alone, before mark-ups and any other amounts."
    for year, base_cost, escalation, _ in plan.flow(MEDIAN_RANK, 1, first_month):
        statement = f"Base cost {base_cost:,.0f} and escalation {escalation:,.0f}, at P50."
        last_month = MONTHLY * year.ordinal + (first_month - 2) % MONTHLY
        with suppress(CostcastError):
            statement += (
                f" The plan's prices change by {_growth(plan, last_month):+.1%} in that year."
            )
        yield f"FY{year}" if first_month > 1 else str(year), statement


def _carried(line: EstimateLine, edition: Edition) -> CarriedLine:
    assert line.pricing
    given = line.pricing.arguments
    curve = curve_of(given["trade"], SCENARIOS[0], given["basis"], edition)
    profile = read_profile([given.get("profile", "even")])
    spending = curve.spending(given["target_date"], given["end_date"], profile)
    return CarriedLine(curve, curve.column(given["base_date"]), spending)


def _growth(plan: Plan, last_month: int) -> float:
    """Of the plan's mix of trades, over the twelve months that end with that one."""

    def level(curve: Curve, month: int) -> float:
        return curve.levels[curve.column(When.of_period(Period(MONTHLY, month)))]

    costs = zip(plan.lines, plan.costs.tolist(), strict=True)
    weights = [(line, abs(cost) / line.curve.levels[line.base]) for line, cost in costs]
    start, end = (
        math.fsum(weight * level(line.curve, month) for line, weight in weights)
        for month in (last_month - MONTHLY, last_month)
    )
    return end / start - 1


def risk_rows(usage: Usage, is_concept: bool) -> Iterator[Row]:
    """Of the fullest plan that the workbook simulates."""
    if not usage.risk_models:
        yield "Risks", "The workbook draws no line ranges, risk events or delays."
        return
    model = max(usage.risk_models, key=lambda each: len(each.lines) + len(each.risks))
    ranged = [line for line in model.lines if line.cost.low < line.cost.high]
    source = "Ranges and risks are the estimator's judgement, which no back-test covers."
    if is_concept:
        source = (
            "The ranges are the model's: the spread of whole buildings like this one. Appendix B "
            "gives its back-test."
        )
    yield (
        "Line ranges",
        f"{len(ranged):,} of {counted(len(model.lines), 'line')} have a range, with a correlation "
        f"of {model.correlation:g}. {source}",
    )
    yield from ((risk.name, _described(risk)) for risk in model.risks)


def _described(risk: Risk) -> str:
    effects = [_cost(risk.cost)] * any(risk.cost)
    months = "month" if risk.delay_months == 1 else "months"
    effects += [f"a delay of {risk.delay_months:g} {months}"] * bool(risk.delay_months)
    return f"A chance of {100 * risk.chance:.3g}% of {' and '.join(effects) or 'no effect'}."


def _cost(cost: Range) -> str:
    spread = f" (P10 {cost.low:,.0f}, P90 {cost.high:,.0f})" * (cost.low < cost.high)
    return f"{cost.middle:,.0f}{spread} in base prices"
