"""Histories of buildings' costs by trade, and SUBCOSTS."""

from costcast.formulas.signature import (
    ATTRIBUTES,
    EDITION,
    PERCENTILE,
    PRICE_DATE,
    Argument,
    Formula,
)
from costcast.history_kind import COMMON_ROLES, HistoryKind, UnitRate

_SUBCOSTS = Formula(
    "SUBCOSTS",
    "Gives a table of a building's cost by trade, and its total.",
    (
        Argument("history", "name", "The data set of past buildings."),
        Argument("size", "number", "The building's size, in the history's unit."),
        PRICE_DATE,
        *ATTRIBUTES,
        PERCENTILE,
        EDITION,
    ),
    ("sample", 9000, "2026-Q2", [["Floors", "Basement floors"]], [[6, 1]]),
    compute="costcast.subcosts.formulas:building",
    price="costcast.subcosts.formulas:splits",
    explain="costcast.subcosts.formulas:explain_split",
    comparables="costcast.formulas.explain.projects:comparables",
    gives_table=True,
    money_column=None,
)

SUBCOSTS = HistoryKind(
    key="subcosts",
    noun="sub-costs",
    contents="Costs by trade",
    value_noun="Total",
    roles=(*COMMON_ROLES, "size", "cost", "total"),
    role_help={"size": "a physical measure, such as floor area"},
    amount_prefix="cost_",
    rate=UnitRate("Unit rate"),
    formulas=(_SUBCOSTS,),
    reader="costcast.subcosts.reader:SubcostReader",
    fitter="costcast.subcosts.fitter:SubcostFitter",
)
