"""Histories of unit prices, with UNITPRICE and BIDTOTAL."""

from dataclasses import replace

from costcast.formulas.signature import (
    ATTRIBUTES,
    EDITION,
    LETTING_DATE,
    PERCENTILE,
    SCHEDULE,
    Argument,
    Formula,
)
from costcast.history_kind import COMMON_ROLES, LINE_ROLES, TAB_ROLES, HistoryKind

_OWN_PRICES = Argument(
    "own_prices", "schedule", "Your own unit prices for any of the lines, as evidence.", False
)
UNITPRICE = Formula(
    "UNITPRICE",
    "Gives the low bidder's unit price for a pay item, from past bids.",
    (
        Argument("item", "name", "The pay item's code or description."),
        Argument("quantity", "number", "Its quantity, in the item's unit."),
        LETTING_DATE,
        *ATTRIBUTES,
        PERCENTILE,
        *SCHEDULE,
        _OWN_PRICES,
        EDITION,
    ),
    ("Asphalt surface course", 5200, "2027-03", "County", "North"),
    compute="costcast.unitprices.formulas:line",
    price="costcast.unitprices.formulas:answers",
    explain="costcast.unitprices.explain_tables:explain_line",
    comparables="costcast.unitprices.explain_tables:comparables",
    money_column=None,
    is_rate=True,
)
BIDTOTAL = Formula(
    "BIDTOTAL",
    "Gives the low bid for a whole schedule of pay items, from past bids.",
    (
        *(replace(argument, required=True) for argument in SCHEDULE),
        LETTING_DATE,
        *ATTRIBUTES,
        PERCENTILE,
        _OWN_PRICES,
        EDITION,
    ),
    (
        [["Milling"], ["Asphalt surface course"], ["Mobilization"]],
        [[40_000], [5200], [1]],
        "2027-03",
    ),
    compute="costcast.unitprices.formulas:whole_bid",
    price="costcast.unitprices.formulas:answers",
    explain="costcast.unitprices.explain_tables:explain_total",
)

UNIT_PRICES = HistoryKind(
    key="unitprices",
    noun="unit prices",
    contents="Bid tabs with every line",
    value_noun="Unit price",
    project_noun="contract",
    roles=(*COMMON_ROLES, "estimate", "item-estimate", *TAB_ROLES, *LINE_ROLES),
    role_help={
        "id": "the contract's identifier",
        "item": "the pay item's description, or its code if there is none",
        "item-estimate": "the agency's unit price or amount for a line",
    },
    formulas=(UNITPRICE, BIDTOTAL),
    reader="costcast.unitprices.reader:UnitPriceReader",
    ledger="costcast.unitprices.ledger:UnitPriceLedger",
    fitter="costcast.unitprices.fitter:UnitPriceFitter",
    model="costcast.unitprices.published:PublishedUnitPrices",
)
