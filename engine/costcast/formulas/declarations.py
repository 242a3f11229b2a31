"""Every formula, declared once. Each interface is generated from this, so it imports no library."""

from dataclasses import dataclass, replace
from typing import Literal

Kind = Literal["number", "name", "date", "percentile", "choice", "list", "edition", "any"]


@dataclass(frozen=True)
class Argument:
    """`choices` lists the words that a choice takes, the default first."""

    name: str
    kind: Kind
    help: str
    required: bool = True
    choices: tuple[str, ...] = ()
    may_be_blank: bool = False


@dataclass(frozen=True)
class Formula:
    """`example` holds arguments that work in the demo's workspace; `decimals` is for printing."""

    name: str
    help: str
    arguments: tuple[Argument, ...]
    example: tuple[object, ...]
    decimals: int = 2

    @property
    def signature(self) -> str:
        names = (each.name if each.required else f"[{each.name}]" for each in self.arguments)
        return f"{self.name}({', '.join(names)})"

    @property
    def example_text(self) -> str:
        return f"={self.name}({', '.join(map(_as_typed, self.example))})"


def _as_typed(value: object) -> str:
    if isinstance(value, list):
        return "{" + ";".join(",".join(map(_as_typed, row)) for row in value) + "}"
    return f'"{value}"' if isinstance(value, str) else "" if value is None else str(value)


def _choice(name: str, text: str, *choices: str) -> Argument:
    return Argument(name, "choice", text, required=False, choices=choices)


COST = Argument("cost", "number", "The cost, in the prices of base_date.")
TRADE = Argument("trade", "name", "A series, its label or a team's basket, such as us/WPU1333.")
BASE_DATE = Argument("base_date", "date", "The date of the cost's prices, such as 2026-Q2.")
TARGET_DATE = Argument("target_date", "date", "The date to carry the cost to.")
END_DATE = Argument(
    "end_date", "date", "Spends the cost evenly from target_date to this date.", required=False
)
PERCENTILE = Argument(
    "percentile", "percentile", "0.8, 80 or P80. Blank means P50.", required=False
)
SCENARIO = _choice(
    "scenario", "Blank for all futures, or calm, or dynamic.", "unconditional", "calm", "dynamic"
)
BASIS = _choice(
    "basis", "nominal (money of the day, the default) or real (net of the CPI).", "nominal", "real"
)
EDITION = Argument(
    "edition", "edition", "The edition to use. Blank means the workbook's pin.", required=False
)

_ESCALATE = (COST, TRADE, BASE_DATE, TARGET_DATE, PERCENTILE, END_DATE, SCENARIO, BASIS, EDITION)
_ON_INDICES = (
    Formula(
        "ESCALATE",
        "Carries a cost from one date to another with its trade's price index.",
        _ESCALATE,
        (1_000_000, "Concrete", "2026-Q2", "2029-Q1", "P80"),
    ),
    Formula(
        "PRICEINDEX",
        "Gives a trade's price index at a date, published or forecast.",
        (TRADE, replace(TARGET_DATE, help="The date."), PERCENTILE, SCENARIO, BASIS, EDITION),
        ("Concrete", "2029-Q1"),
        decimals=3,
    ),
    Formula(
        "ESCALATETOTAL",
        "Gives a percentile of a whole plan's escalated total. Use it in place of summing P80s.",
        _ESCALATE,
        ([[4_000_000], [2_500_000]], [["Concrete"], ["Electrical"]], "2026-Q2", "2029-Q1", "P80"),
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
        ),
        (4_000_000, "Concrete", "2026-Q2", "2027-Q3", "2029-Q2", "P80", "s-curve"),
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
    ),
)

_ATTRIBUTES = (
    Argument("attribute_names", "list", "What is known of the project, across or down.", False),
    Argument("attribute_values", "list", "Their values: a row or column for each project.", False),
)
_PRICE_DATE = Argument("price_date", "date", "The date whose prices the answer is in.")
_LETTING = (
    Argument("estimate", "number", "The owner's estimate."),
    Argument(
        "contract_type",
        "name",
        "A type, blank for any, or with its data set: michigan/ or michigan/Bridge.",
        may_be_blank=True,
    ),
    Argument("letting_date", "date", "The date when the bids are opened."),
)
_ON_PROJECTS = (
    Formula(
        "LSPRICE",
        "Prices a lump-sum pay item from past projects.",
        (
            Argument("item", "name", "The pay item, such as Traffic Control."),
            Argument("construction_cost", "number", "The project's cost before all lump sums."),
            _PRICE_DATE,
            *_ATTRIBUTES,
            PERCENTILE,
            EDITION,
        ),
        (
            "Traffic Control",
            6_000_000,
            "2027-03",
            [["Project type", "Length"]],
            [["Widening", 2.5]],
        ),
    ),
    Formula(
        "SUBCOSTS",
        "Gives a table of a building's cost by trade, and its total.",
        (
            Argument("history", "name", "The data set of past buildings."),
            Argument("size", "number", "The building's size, in the history's unit."),
            _PRICE_DATE,
            *_ATTRIBUTES,
            PERCENTILE,
            EDITION,
        ),
        ("sample", 9000, "2026-Q2", [["Floors", "Basement floors"]], [[6, 1]]),
    ),
    Formula(
        "BIDRATIO",
        "Gives the low bid over the owner's estimate.",
        (*_LETTING, *_ATTRIBUTES, PERCENTILE, EDITION),
        (2_000_000, "Building", "2027-06"),
        decimals=4,
    ),
    Formula(
        "BIDCHANCE",
        "Gives the chance of a low bid between two amounts, or else within 10% of the estimate.",
        (
            *_LETTING,
            Argument("at_most", "number", "The budget, as an amount of money.", required=False),
            Argument("at_least", "number", "The lowest amount to count.", required=False),
            *_ATTRIBUTES,
            EDITION,
        ),
        (2_000_000, "Building", "2027-06", 2_100_000),
        decimals=4,
    ),
)


def _about_a_formula(name: str, text: str, subjects: tuple[Formula, ...]) -> Formula:
    count = max(len(each.arguments) for each in subjects)
    arguments = (
        Argument("formula", "name", f"The formula's name in quotes, such as {subjects[0].name}."),
        *(
            Argument(f"argument{n}", "any", f"Its argument {n}.", False)
            for n in range(1, count + 1)
        ),
    )
    return Formula(name, text, arguments, (subjects[0].name, *subjects[0].example), decimals=6)


ABOUT_FORMULAS = (
    _about_a_formula(
        "EXPLAIN",
        "Gives the working behind a formula's number, or the reason for its error.",
        _ON_INDICES + _ON_PROJECTS,
    ),
    _about_a_formula(
        "COMPARABLES",
        "Lists the nearest past projects, with their prices raw and brought to the price date.",
        _ON_PROJECTS,
    ),
)
FORMULAS = {formula.name: formula for formula in (*_ON_INDICES, *_ON_PROJECTS, *ABOUT_FORMULAS)}
