"""COSTRISK, COSTCHANCE and COSTDRIVERS, and their tables in EXPLAIN."""

import math
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from costcast.arrays import Floats
from costcast.editions.edition import Edition
from costcast.errors import InputError, about, quoted
from costcast.escalation.curves import Curve
from costcast.escalation.plans import Plan
from costcast.escalation.risk import (
    DEFAULT_CORRELATION,
    RangedLine,
    Risk,
    RiskDriver,
    Simulation,
    quantile,
)
from costcast.formulas.arguments import percentile_label
from costcast.formulas.cells import BLANK, Cell, Table
from costcast.formulas.explain.indices import closing_rows
from costcast.formulas.plan_tables import HeadedRange
from costcast.formulas.risk_tables import read_plan, read_risks
from costcast.indices.outlook import level_of
from costcast.phrases import counted

# A budget under this share of the plan's cost was meant as a ratio, or is in another unit.
_SMALLEST_BUDGET = 0.01
_HALF_CENT = 0.005
_LONGEST_NAME = 255  # Older Excel fails a whole array that holds a longer text.
# The rows of EXPLAIN that workbooks look up by these labels.
BASE_COST, SUM_AT_P50 = "Base cost", "Sum at P50"
CAUSES = ("Price risk", "Line ranges", "Risk events", "Delays")
YEARLY_RATE, DATA_END = "Yearly escalation", "Index data up to"


class RiskModel(NamedTuple):
    """All that a simulation rests on. A workbook's many cells on one plan share its results."""

    lines: tuple[RangedLine, ...]
    risks: tuple[Risk, ...]
    correlation: float
    early_rules: bool


class _Results:
    """What is kept of a model's simulations, whose working arrays are too large to keep."""

    def __init__(self, model: RiskModel) -> None:
        self._model = model
        self._outcomes: Floats | None = None
        self._drivers: dict[int, list[RiskDriver]] = {}

    def outcomes(self) -> Floats:
        if self._outcomes is None:
            self._outcomes = Simulation(*self._model).outcomes
        return self._outcomes

    def total(self, level: float) -> float:
        return quantile(self.outcomes(), level)

    def drivers(self, rank: int) -> list[RiskDriver]:
        """The largest first."""
        if (found := self._drivers.get(rank)) is None:
            simulation = Simulation(*self._model)
            found = sorted(simulation.drivers(rank), key=lambda d: (-d.amount, d.item.name))
            self._drivers[rank], self._outcomes = found, simulation.outcomes
        return found


_results = lru_cache(maxsize=8)(_Results)


@lru_cache(maxsize=1)  # A range of percentiles or budgets reads its tables once.
def risk_model(
    plan: HeadedRange, risks: HeadedRange | None, correlation: float | None, edition: Edition
) -> RiskModel:
    """From the arguments that all three formulas take, which each passes on as `shared`."""
    if correlation is not None and not 0 <= correlation <= 1:
        raise InputError(f"correlation: {quoted(correlation)} is not from 0 to 1. Try 0.3.")
    with about("plan"):
        lines, given = read_plan(plan, edition)
        if not lines:
            raise InputError("It has no line with a cost. Fill one in below the headings.")
    with about("risks"):
        events = read_risks(risks, given, edition) if risks else []
    chosen = DEFAULT_CORRELATION if correlation is None else correlation
    return RiskModel(tuple(lines), tuple(events), chosen, edition.manifest.keeps_early_rules)


def cost_risk(percentile: int, **shared: Any) -> float:
    return _results(risk_model(**shared)).total(level_of(percentile))


def cost_chance(budget: float, **shared: Any) -> float:
    model = risk_model(**shared)
    outcomes = _results(model).outcomes()
    if budget < _SMALLEST_BUDGET * (middle := quantile(outcomes, 0.5)) and middle > 0:
        raise InputError(
            f"budget is {quoted(budget)} for a plan of about {middle:,.0f}. Give an amount of "
            "money in the plan's unit."
        )
    # Half a cent keeps a budget that was rounded from an outcome on the right side of it. In a plan
    # that is written in millions, 0.005 would be far more than that.
    margin = _HALF_CENT if model.early_rules else min(_HALF_CENT, 1e-6 * abs(budget))
    return float(np.searchsorted(outcomes, budget + margin, "right") / len(outcomes))


def cost_drivers(percentile: int, **shared: Any) -> Table:
    drivers = _results(risk_model(**shared)).drivers(percentile)
    allowance = math.fsum(each.amount for each in drivers)
    table: Table = [
        ["Driver", "Kind", "Allowance", "Share", "From prices", "From cost", "From delay"]
    ]
    for each in drivers:
        share: Cell = each.amount / allowance if abs(allowance) >= _HALF_CENT else BLANK
        kind = "Risk" if isinstance(each.item, Risk) else "Line"
        name = each.item.name[:_LONGEST_NAME]
        table.append([name, kind, each.amount, share, each.prices, each.cost, each.delay])
    return table


def explain_cost_risk(percentile: int, **shared: Any) -> Table:
    model = risk_model(**shared)
    drivers, label = _results(model).drivers(percentile), percentile_label(percentile)
    events = [each for each in drivers if isinstance(each.item, Risk)]
    lines = [each for each in drivers if isinstance(each.item, RangedLine)]
    note = f"Its part of the allowance, in the outcomes near {label}"
    parts = (
        [each.prices for each in lines],
        [each.cost for each in lines],
        [each.cost for each in events],
        [each.delay for each in events],
    )
    causes: Table = [[c, math.fsum(part), note] for c, part in zip(CAUSES, parts, strict=True)]
    result: list[Cell] = ["Result", cost_risk(percentile, **shared), "Sum at P50 + the four parts"]
    return _working(model, [*causes, result], shared["edition"])


def explain_cost_chance(budget: float, **shared: Any) -> Table:
    model, chance = risk_model(**shared), cost_chance(budget, **shared)
    total = _results(model).total
    rows: Table = [[f"Total at P{p}", total(p / 100), ""] for p in (10, 50, 80, 95)]
    rows.append(["Budget", budget, ""])
    rows.append(["Result", chance, "The share of the outcomes that are within the budget"])
    return _working(model, rows, shared["edition"])


def _working(model: RiskModel, own_rows: Table, edition: Edition) -> Table:
    """A formula's own rows, between those on the plan and those on the method."""
    plan = Plan((each.line, each.cost.middle) for each in model.lines)
    judged = "The estimator's judgement, which no back-test covers"
    outcomes = len(_results(model).outcomes())
    return [
        [BASE_COST, plan.base_cost, f"{counted(len(plan.lines), 'line')}, without any subtotals"],
        ["Escalation", plan.at_p50 - plan.base_cost, "Each line on its trade's index at P50"],
        [SUM_AT_P50, plan.at_p50, "Base cost + Escalation"],
        *own_rows,
        *_price_rows(plan),
        ["Lines with a range", sum(each.has_range for each in model.lines), judged],
        ["Risks", len(model.risks), judged],
        ["Correlation", model.correlation, "Between any two lines' costs"],
        ["Outcomes", outcomes, "Each is drawn on one of the edition's price paths"],
        *closing_rows(list(plan.by_curve()), edition),
    ]


def _price_rows(plan: Plan) -> Table:
    trades = {line.curve.trade for line in plan.lines}
    ends = [trade.panel.published_period(trade.span[1]) for trade in trades if not trade.is_fixed]
    oldest = min(ends, key=lambda period: (period.middle_month, period.per_year), default=None)
    return [
        [
            YEARLY_RATE,
            _yearly_rate(plan),
            "Compounded from the base dates to the mean spending date",
        ],
        [
            DATA_END,
            str(oldest or "No index is used"),
            "The last period that is published for all of the plan's trades",
        ],
    ]


def _yearly_rate(plan: Plan) -> Cell:
    """Blank for a plan that is spent when it is priced, or that is a credit."""
    base = plan.base_cost
    spent = sum(each.costs @ _years(each.curve, each.columns) for each in plan.outlays)
    priced = plan.costs @ [_years(line.curve, line.base) for line in plan.lines]
    if min(base, plan.at_p50) <= 0 or abs(years := (spent - priced) / base) < 1 / 24:
        return BLANK
    return math.pow(plan.at_p50 / base, 1 / years) - 1


def _years(curve: Curve, columns: Any) -> Any:
    """From the start of the curve's calendar to a column, or to each of an array of them."""
    return columns / curve.panel.outlook.per_year
