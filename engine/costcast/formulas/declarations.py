"""Every formula. Each interface is generated from this list, so it imports no library.

The formulas on histories are declared with their kinds.
"""

from dataclasses import replace

from costcast.formulas.signature import EDITION, PERCENTILE, Argument, Formula
from costcast.kinds import KINDS


def _choice(name: str, text: str, *choices: str) -> Argument:
    return Argument(name, "choice", text, required=False, choices=choices)


COST = Argument("cost", "number", "The cost, in the prices of base_date.")
TRADE = Argument(
    "trade", "name", "A series, its label or a team's basket, such as us/WPU1333, or Fixed price."
)
BASE_DATE = Argument("base_date", "date", "The date of the cost's prices, such as 2026-Q2.")
TARGET_DATE = Argument("target_date", "date", "The date to carry the cost to.")
END_DATE = Argument(
    "end_date", "date", "Spends the cost evenly from target_date to this date.", required=False
)
SCENARIO = Argument(
    "scenario",
    "scenario",
    "Blank for the expected future, or calm, dynamic, or a past surge as in replay 2020-Q4.",
    required=False,
    choices=("unconditional", "calm", "dynamic"),
)
BASIS = _choice(
    "basis", "nominal (money of the day, the default) or real (net of the CPI).", "nominal", "real"
)

_ESCALATE = (
    *(COST, TRADE, BASE_DATE, TARGET_DATE, PERCENTILE, END_DATE, SCENARIO, BASIS, EDITION),
    _choice(
        "profile",
        "How it is spent up to end_date: even (the default) or s-curve.",
        "even",
        "s-curve",
    ),
)
_ON_INDICES = (
    Formula(
        "ESCALATE",
        "Carries a cost from one date to another with its trade's price index.",
        _ESCALATE,
        (1_000_000, "Concrete", "2026-Q2", "2029-Q1", "P80"),
        compute="costcast.formulas.escalation:escalate",
        explain="costcast.formulas.explain.indices:escalate",
    ),
    Formula(
        "PRICEINDEX",
        "Gives a trade's price index at a date, published or forecast.",
        (TRADE, replace(TARGET_DATE, help="The date."), PERCENTILE, SCENARIO, BASIS, EDITION),
        ("Concrete", "2029-Q1"),
        compute="costcast.formulas.escalation:price_index",
        explain="costcast.formulas.explain.indices:price_index",
        money_column=None,
        decimals=3,
    ),
    Formula(
        "ESCALATETOTAL",
        "Gives a percentile of a whole plan's escalated total. Use it in place of summing P80s.",
        _ESCALATE,
        ([[4_000_000], [2_500_000]], [["Concrete"], ["Electrical"]], "2026-Q2", "2029-Q1", "P80"),
        compute="costcast.formulas.escalation:escalate_total",
        explain="costcast.formulas.explain.indices:escalate_total",
        lines=("cost", "trade", "base_date", "target_date", "end_date"),
    ),
    Formula(
        "ESCALATEFLOW",
        "Gives a table of a plan's escalated spending by year or quarter.",
        (
            COST,
            TRADE,
            BASE_DATE,
            Argument("start_date", "date", "When the spending starts."),
            Argument("end_date", "date", "When it ends. Blank: at once.", may_be_blank=True),
            PERCENTILE,
            Argument(
                "profile",
                "list",
                "even (the default), s-curve, or a range of weights for equal slices of the time.",
                required=False,
            ),
            _choice("period", "year (the default) or quarter.", "year", "quarter"),
            SCENARIO,
            EDITION,
            Argument(
                "year_starts", "any", "The fiscal year's first month, such as 7 or July.", False
            ),
        ),
        (4_000_000, "Concrete", "2026-Q2", "2027-Q3", "2029-Q2", "P80", "s-curve"),
        compute="costcast.formulas.escalation:escalate_flow",
        explain="costcast.formulas.explain.indices:escalate_flow",
        lines=("cost", "trade", "base_date", "start_date", "end_date"),
        gives_table=True,
        money_column=4,
    ),
    Formula(
        "PRICEADJUST",
        "Applies a contract's price-adjustment clause to an amount, from published values only.",
        (
            Argument("amount", "number", "The amount at contract prices."),
            Argument("fixed_share", "number", "The share that is not adjusted, such as 0.15."),
            Argument("trades", "list", "The clause's series, across or down."),
            Argument("weights", "list", "Their shares. With fixed_share they add up to 1."),
            replace(BASE_DATE, help="The date of the contract's base indices."),
            replace(TARGET_DATE, help="The date of the current indices."),
            EDITION,
        ),
        (500_000, 0.2, [["Concrete", "Structural steel"]], [[0.5, 0.3]], "2024-Q1", "2026-Q2"),
        compute="costcast.formulas.escalation:price_adjust",
        explain="costcast.formulas.explain.indices:price_adjust",
    ),
)

_PLAN = Argument(
    "plan",
    "table",
    "Lines, headed Cost, Trade, Base date, Start, [End], [Name], [Low], [High], [Profile].",
)
_RISKS = Argument(
    "risks",
    "table",
    "Risks, headed Name, Chance, [Cost], [Low], [High], [Trade], [Base date], [Start], "
    "[Delay months].",
    required=False,
)
_CORRELATION = Argument(
    "correlation",
    "number",
    "How far the lines' costs move together, from 0 to 1. Blank means 0.3.",
    required=False,
)
_EXAMPLE = (
    [
        ["Name", "Cost", "Low", "High", "Trade", "Base date", "Start"],
        ["Frame", 4_000_000, 3_700_000, 4_800_000, "Concrete", "2026-Q2", "2028-Q1"],
    ],
    [["Name", "Chance", "Cost", "Delay months"], ["Soft ground", 0.25, 500_000, 3]],
)
_ON_RISKS = (
    Formula(
        "COSTRISK",
        "Gives a percentile of a plan's outturn total, with prices, ranges, risks and delays.",
        (_PLAN, _RISKS, PERCENTILE, _CORRELATION, EDITION),
        (*_EXAMPLE, "P80"),
        compute="costcast.formulas.risk:cost_risk",
        explain="costcast.formulas.risk:explain_cost_risk",
    ),
    Formula(
        "COSTCHANCE",
        "Gives the chance that a plan's outturn total stays within a budget.",
        (
            _PLAN,
            replace(_RISKS, required=True, may_be_blank=True),
            Argument("budget", "number", "The budget, in money of the day."),
            _CORRELATION,
            EDITION,
        ),
        (*_EXAMPLE, 5_000_000),
        compute="costcast.formulas.risk:cost_chance",
        explain="costcast.formulas.risk:explain_cost_chance",
        money_column=None,
        decimals=4,
    ),
    Formula(
        "COSTDRIVERS",
        "Gives a table of each line's and risk's share of the allowance, the largest first.",
        (_PLAN, _RISKS, PERCENTILE, _CORRELATION, EDITION),
        (*_EXAMPLE, "P80"),
        compute="costcast.formulas.risk:cost_drivers",
        explain="costcast.formulas.risk:explain_cost_risk",
        gives_table=True,
        money_column=None,
    ),
)
_ON_PLACES = (
    Formula(
        "LOCATIONFACTOR",
        "Gives the factor that carries a cost from one place to another, by your team's table.",
        (
            Argument("from_place", "name", "The place whose prices the cost is in."),
            Argument("to_place", "name", "The place to carry it to."),
            EDITION,
        ),
        ("Sample town", "Sample city"),
        compute="costcast.formulas.places:location_factor",
        explain="costcast.formulas.places:explain_location_factor",
        money_column=None,
        decimals=4,
    ),
)
_ON_PROJECTS = tuple(formula for kind in KINDS.values() for formula in kind.formulas)


def _about_a_formula(name: str, text: str, subjects: tuple[Formula, ...]) -> Formula:
    count = max(len(each.arguments) for each in subjects)
    arguments = (
        Argument("formula", "name", f"The formula's name in quotes, such as {subjects[0].name}."),
        *(
            Argument(f"argument{n}", "any", f"Its argument {n}.", False)
            for n in range(1, count + 1)
        ),
    )
    example = (subjects[0].name, *subjects[0].example)
    return Formula(name, text, arguments, example, gives_table=True, money_column=None, decimals=6)


EXPLAIN = _about_a_formula(
    "EXPLAIN",
    "Gives the working behind a formula's number, or the reason for its error.",
    _ON_INDICES + _ON_RISKS + _ON_PLACES + _ON_PROJECTS,
)
COMPARABLES = _about_a_formula(
    "COMPARABLES",
    "Lists the nearest past projects, with their prices raw and brought to the price date.",
    _ON_PROJECTS,
)
FORMULAS = {
    each.name: each
    for each in (*_ON_INDICES, *_ON_RISKS, *_ON_PLACES, *_ON_PROJECTS, EXPLAIN, COMPARABLES)
}
