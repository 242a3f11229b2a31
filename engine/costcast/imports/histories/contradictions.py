"""Corrects or refuses a column's role where its values contradict its heading."""

import re
from itertools import permutations

import numpy as np
import pandas as pd

from costcast import remedies
from costcast.arrays import Floats
from costcast.errors import InputError
from costcast.history_kind import ROLES
from costcast.imports.histories import headings as h
from costcast.imports.histories.roles import CHOSEN, Column, places
from costcast.imports.histories.values import Values

_PRODUCT_ROLES = ("quantity", "unit-price", "amount")
_FEWEST = 3
_NEXT_BID = re.compile(r"\b(?:(?:second|2nd|next)(?: low\w*)?(?: bid)?|bid(?:der)? ?2|runner up)\b")


def _agreement(quantities: Floats, prices: Floats, amounts: Floats) -> float:
    """The share of lines where amount = quantity * price, leaving out quantities of 1."""
    is_informative = (quantities > 0) & (quantities != 1) & (prices > 0) & (amounts > 0)
    if not is_informative.any():
        return np.nan
    return float(
        np.isclose((quantities * prices)[is_informative], amounts[is_informative], 0.01, 0.5).mean()
    )


def settle_product_roles(values: Values, columns: list[Column], sample: Values) -> None:
    """Find the quantity, the unit price and the amount by their product, where headings mislead."""
    at = [places(columns, role) for role in _PRODUCT_ROLES]
    if not all(at):
        return
    numbers = {
        place: sample.figures(place)
        for place in places(columns, *_PRODUCT_ROLES, "ignore", "attribute")
    }
    fixed = [place for each in at for place in each if columns[place].why == CHOSEN]
    headed = tuple(each[0] for each in at)
    if all(len(each) == 1 for each in at) and not _agreement(*(numbers[p] for p in headed)) < 0.5:
        best = headed
    else:
        some = [place for place, column in numbers.items() if (column > 0).any()][:25]
        fitting = [
            trio
            for trio in permutations(some, 3)
            if all(trio[_PRODUCT_ROLES.index(columns[place].role)] == place for place in fixed)
            and sum(columns[place].role in _PRODUCT_ROLES for place in trio) > 1
            and _agreement(*(numbers[p] for p in trio)) > 0.8
        ]
        if not fitting:
            if max(map(len, at)) == 1:
                _refuse(sample, columns, headed)
            return
        best = max(
            fitting, key=lambda trio: sum(p in each for p, each in zip(trio, at, strict=True))
        )
    if not fixed and _steadiness(sample, columns, best[1]) > 0.9 > 0.5 > _steadiness(
        sample, columns, best[0]
    ):
        best = best[1], best[0], best[2]
    for place in set(places(columns, *_PRODUCT_ROLES)) - set(best):
        columns[place] = Column(columns[place].heading, "ignore", "not quantity times unit price")
    for place, role in zip(best, _PRODUCT_ROLES, strict=True):
        if columns[place].role != role:
            columns[place] = Column(columns[place].heading, role, "as its values show")
            values.notes.append(f"'{columns[place].heading}' holds {ROLES[role]}, by its values.")


def _steadiness(sample: Values, columns: list[Column], place: int) -> float:
    """The share of a contract's items at which all bidders have one number, as with quantities."""
    keys = [pd.Series(sample.cells(key)) for key in places(columns, "id", "item")]
    numbers = pd.Series(sample.figures(place)).groupby(keys).agg(["count", "nunique"])
    numbers = numbers[numbers["count"] > 1]
    return float((numbers["nunique"] == 1).mean()) if len(numbers) else np.nan


def _refuse(sample: Values, columns: list[Column], places: tuple[int, ...]) -> None:
    quantities, prices, amounts = map(sample.figures, places)
    row = int(np.nanargmax(np.abs(quantities * prices - amounts)))
    quantity, price, amount = (f"'{columns[place].heading}'" for place in places)
    raise InputError(
        f"In most rows {amount} is not {quantity} times {price}: row {sample.table.rows[row]} has "
        f"{amounts[row]:,.10g} for {quantities[row]:,.10g} at {prices[row]:,.10g}.",
        remedies.using(
            "Correct the column that is wrong, or name the right one with {}, {} or {}.",
            remedies.role("amount"),
            remedies.role("quantity"),
            remedies.role("unit-price"),
        ),
    )


def check_one_bid_each(columns: list[Column], sample: Values) -> None:
    """Without a column of bidders, a contract's several bids could pass for as many low bids."""
    keys, lows = places(columns, "id", "date", "year", "estimate"), places(columns, "low-bid")
    if not (lows and places(columns, "estimate") and len(keys) > 1):
        return
    bids = pd.Series(sample.figures(lows[0]))
    counts = bids.groupby([pd.Series(sample.cells(key)) for key in keys]).transform("nunique")
    if (counts > 1).mean() > 0.5 and (counts > 1).sum() > _FEWEST:
        raise InputError(
            f"Most rows repeat a contract with a different '{columns[lows[0]].heading}', so they "
            "are all the bids and not only the low ones.",
            remedies.using(
                "Name the column of bidders with {}, or add one, or keep only each contract's "
                "lowest bid.",
                remedies.role("bidder"),
            ),
        )


def settle_low_bids(columns: list[Column], sample: Values) -> None:
    """A project's low bid is below its second bid, and is no copy of its size or estimate."""
    if not (found := places(columns, "low-bid")):
        return
    low, heading = sample.figures(found[0]), columns[found[0]].heading
    for place, (other, role, why) in enumerate(columns):
        is_next = role == "ignore" and _NEXT_BID.search(h.spoken(other))
        if not (is_next or role in ("size", "estimate")) or (
            CHOSEN in (why, columns[found[0]].why) and is_next
        ):
            continue
        numbers = sample.figures(place)
        both = (numbers > 0) & (low > 0)
        is_same = both.any() and np.isclose(numbers, low, 0, 0.99)[both].mean() > 0.8
        if is_next and both.sum() >= _FEWEST and (numbers < low)[both].mean() > 0.5:
            raise InputError(
                f"'{other}' is below '{heading}' in most rows, so that is not the low bid.",
                remedies.using(
                    "Name the column of the lowest bids with {}.", remedies.role("low-bid")
                ),
            )
        if role == "size" and is_same and why != CHOSEN:
            columns[place] = Column(other, "ignore", "it equals the low bid, lump sums included")
        if role == "estimate" and is_same and both.sum() >= _FEWEST:
            if not places(columns, "price"):
                raise InputError(
                    f"'{other}' equals '{heading}' in nearly every row, so one of them is a copy.",
                    remedies.using(
                        "Name the estimate from before the opening with {}, or the true low bid "
                        "with {}.",
                        remedies.role("estimate"),
                        remedies.role("low-bid"),
                    ),
                )
            columns[place] = Column(other, "ignore", "it equals the low bid")
