"""What the sheets of a review share."""

import math
from typing import NamedTuple

from costcast.unitprices.review.letting import ContractReview

SUMMARY, FLAGS = "Summary", "Flagged prices"


class SheetNames(NamedTuple):
    """A contract's two sheets."""

    memo: str
    bids: str


def on_letting(reviews: list[ContractReview], source: str) -> str:
    days = sorted(each.contract.day for each in reviews)
    dates = " to ".join(dict.fromkeys(f"{day.day} {day:%b %Y}" for day in (days[0], days[-1])))
    return f"Letting of {dates}, from {source}. Amounts are as bid."


def whole(amount: float) -> str:
    """As a spreadsheet shows it, which rounds a half up where Python rounds it to even."""
    return f"{math.floor(amount + 0.5):,}"


def quantity_style(quantity: float) -> str:
    return "fraction" if quantity % 1 else "quantity"
