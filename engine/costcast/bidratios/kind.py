"""Histories of estimates and low bids, with BIDRATIO and BIDCHANCE."""

from costcast.formulas.signature import (
    ATTRIBUTES,
    EDITION,
    LETTING_DATE,
    PERCENTILE,
    Argument,
    Formula,
)
from costcast.history_kind import COMMON_ROLES, TAB_ROLES, HistoryKind

_LETTING = (
    Argument("estimate", "number", "The owner's estimate."),
    Argument(
        "contract_type",
        "name",
        "A type, blank for any, or with its data set: michigan/ or michigan/Bridge.",
        may_be_blank=True,
    ),
    LETTING_DATE,
)
BIDRATIO = Formula(
    "BIDRATIO",
    "Gives the low bid over the owner's estimate.",
    (*_LETTING, *ATTRIBUTES, PERCENTILE, EDITION),
    (2_000_000, "Building", "2027-06"),
    compute="costcast.bidratios.formulas:letting",
    price="costcast.formulas.projects:quantiles",
    explain="costcast.formulas.explain.projects:explain",
    comparables="costcast.formulas.explain.projects:comparables",
    money_column=None,
    decimals=4,
)
BIDCHANCE = Formula(
    "BIDCHANCE",
    "Gives the chance of a low bid between two amounts, or else within 10% of the estimate.",
    (
        *_LETTING,
        Argument("at_most", "number", "The budget, as an amount of money.", required=False),
        Argument("at_least", "number", "The lowest amount to count.", required=False),
        *ATTRIBUTES,
        EDITION,
    ),
    (2_000_000, "Building", "2027-06", 2_100_000),
    compute="costcast.bidratios.formulas:bounded_letting",
    price="costcast.bidratios.formulas:chances",
    explain="costcast.bidratios.formulas:explain_chance",
    comparables="costcast.formulas.explain.projects:comparables",
    money_column=None,
    decimals=4,
)

BIDS = HistoryKind(
    key="bids",
    noun="bids",
    contents="Estimates and low bids",
    value_noun="Ratio",
    project_noun="letting",
    roles=(
        *COMMON_ROLES,
        "estimate",
        "low-bid",
        "contract-type",
        "bidders",
        "item-estimate",
        *TAB_ROLES,
    ),
    is_ratio=True,
    is_named_by_type=True,
    formulas=(BIDRATIO, BIDCHANCE),
    reader="costcast.bidratios.reader:BidReader",
    fitter="costcast.bidratios.fitter:BidFitter",
)
