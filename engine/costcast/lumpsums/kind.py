"""Histories of lump-sum prices, and LSPRICE."""

from costcast.formulas.signature import (
    ATTRIBUTES,
    EDITION,
    PERCENTILE,
    PRICE_DATE,
    SCHEDULE,
    Argument,
    Formula,
)
from costcast.history_kind import COMMON_ROLES, TAB_ROLES, HistoryKind, UnitRate

LSPRICE = Formula(
    "LSPRICE",
    "Prices a lump-sum pay item from past projects.",
    (
        Argument("item", "name", "The pay item, such as Traffic Control."),
        Argument("construction_cost", "number", "The project's cost before all lump sums."),
        PRICE_DATE,
        *ATTRIBUTES,
        PERCENTILE,
        EDITION,
        *SCHEDULE,
        Argument("cap", "number", "The most that may be bid. No percentile passes it.", False),
    ),
    ("Traffic Control", 6_000_000, "2027-03", [["Project type", "Length"]], [["Widening", 2.5]]),
    compute="costcast.lumpsums.formulas:lump_sum",
    price="costcast.lumpsums.formulas:prices",
    explain="costcast.lumpsums.formulas:explain",
    comparables="costcast.lumpsums.formulas:comparables",
)

LUMP_SUMS = HistoryKind(
    key="lumpsums",
    noun="lump sums",
    contents="Lump-sum prices",
    value_noun="Price",
    item_noun="lump-sum item",
    roles=(*COMMON_ROLES, "size", "estimate", "low-bid", "price", "item-estimate", *TAB_ROLES),
    role_help={"size": "the construction cost before all lump sums"},
    amount_prefix="ls_",
    rate=UnitRate("% of cost", 100, is_share=True),
    formulas=(LSPRICE,),
    reader="costcast.lumpsums.reader:LumpSumReader",
    fitter="costcast.lumpsums.fitter:LumpSumFitter",
    reads_schedules=True,
)
