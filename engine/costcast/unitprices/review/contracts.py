"""One contract's bids side by side, from a table with a row for each bid line."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property

import numpy as np
import pandas as pd

from costcast.arrays import Floats, Mask
from costcast.errors import InputError
from costcast.imports.histories.lines import is_lump_unit
from costcast.phrases import some_of
from costcast.unitprices.schedule import Line

PENNY = 0.01


@dataclass(frozen=True)
class Particulars:
    """What a tab says of a contract besides its lines.

    estimate: the agency's total, if the tab has one.
    is_ranked: whether the agency ranked the bids itself.
    confirmed: the ranks of the bids whose lines add up to a printed total.
    remarks: facts for the reviewer, such as a rejected bid.
    """

    estimate: float | None = None
    is_ranked: bool = True
    confirmed: frozenset[int] = frozenset()
    attributes: Mapping[str, object] = field(default_factory=dict)
    remarks: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class ContractBids:
    """`prices` (lines, bidders) has the unit prices with the low bid first, and NaN for none.

    `numbers` and `labels` are as the tab prints them, and `lines` as a history stores them.
    """

    name: str
    day: date
    numbers: list[str]
    labels: list[str]
    lines: list[Line]
    bidders: list[str]
    prices: Floats
    estimate: float | None
    attributes: Mapping[str, object]
    remarks: list[str]

    @cached_property
    def quantities(self) -> Floats:
        return np.array([line.quantity for line in self.lines])

    @cached_property
    def estimated_prices(self) -> Floats:
        """(lines,), with NaN where the agency gave none."""
        return np.array([line.own_price or np.nan for line in self.lines])

    @cached_property
    def totals(self) -> Floats:
        """(bidders,): the sums of quantity times unit price."""
        return _totals(self.quantities, self.prices)

    @cached_property
    def is_measured(self) -> Mask:
        """(lines,): whether the quantity can change, as a lump sum's cannot."""
        units = pd.Series([line.unit for line in self.lines], dtype=object)
        return np.asarray(~is_lump_unit(units) & units.notna() & (self.quantities > 0))

    @cached_property
    def is_penny(self) -> Mask:
        """(lines, bidders): whether the price is a cent or nothing."""
        return (self.prices >= 0) & (self.prices <= PENNY) & (self.quantities[:, None] > 0)

    @property
    def low_bid(self) -> float:
        return float(self.totals[0])


def contract_of(rows: pd.DataFrame, particulars: Particulars | None = None) -> ContractBids:
    """From one contract's rows of a table of bids. Raises an error if they are not whole.

    The columns are those of `fit_unit_prices`, with `line`. `label` may have the printed wording.
    """
    given = particulars or Particulars()
    line, _ = pd.factorize(rows["line"])
    bid, ranks = pd.factorize(rows["bidder_rank"], sort=True)
    prices = np.full((line.max() + 1, len(ranks)), np.nan)
    prices[line, bid] = rows["unit_price"]
    schedule = rows.iloc[np.unique(line, return_index=True)[1]]
    named = _texts(rows.iloc[np.unique(bid, return_index=True)[1]], "bidder")
    bidders = [name or f"Bidder {rank}" for name, rank in zip(named, ranks, strict=True)]
    numbers, lines = _texts(schedule, "line"), _lines(schedule)
    quantities = schedule["quantity"].to_numpy(float)
    for place in np.flatnonzero(np.isnan(quantities))[:1]:
        raise InputError(f"Line {numbers[place]} has no quantity. Fill it in.")
    is_confirmed = [rank in given.confirmed for rank in ranks]
    gaps = _gaps(prices, numbers, bidders, is_confirmed, given.is_ranked)
    order = _by_total(_totals(quantities, prices), bidders)
    estimate, on_estimate = _estimate(lines, ~np.isnan(prices[:, 0]), given.estimate)
    labels = zip(_texts(schedule, "label"), lines, strict=True)
    return ContractBids(
        name=str(rows["contract"].iloc[0]),
        day=rows["letting_date"].iloc[0].date(),
        numbers=numbers,
        labels=[label or f"{line.item} {line.description or ''}".strip() for label, line in labels],
        lines=lines,
        bidders=[bidders[place] for place in order],
        prices=prices[:, order],
        estimate=estimate,
        attributes=given.attributes,
        remarks=[*given.remarks, *gaps, *on_estimate],
    )


def _totals(quantities: Floats, prices: Floats) -> Floats:
    return np.round(quantities @ np.nan_to_num(prices), 2)


def _texts(rows: pd.DataFrame, name: str) -> list[str]:
    cells = rows[name].tolist() if name in rows else [None] * len(rows)
    return ["" if pd.isna(cell) else str(cell) for cell in cells]


def _lines(schedule: pd.DataFrame) -> list[Line]:
    own = schedule["own_price"].tolist() if "own_price" in schedule else [0] * len(schedule)
    own = [price if abs(price) > 0 else None for price in own]
    texts = (_texts(schedule, name) for name in ("item", "unit", "description"))
    return [
        Line(item, quantity, price, unit or None, description or None)
        for item, unit, description, quantity, price in zip(
            *texts, schedule["quantity"].tolist(), own, strict=True
        )
    ]


def _gaps(
    prices: Floats, numbers: list[str], bidders: list[str], confirmed: list[bool], is_ranked: bool
) -> list[str]:
    """Remarks on missing prices, where the tab shows that the bids are whole without them.

    It does so by a printed total, or by ranking bids of which none has every line, as happens
    where bidders choose between alternates.
    """
    is_missing = np.isnan(prices)
    is_choice, remarks = is_ranked and is_missing.any(axis=0).all(), []
    for place in np.flatnonzero(is_missing.any(axis=0)):
        lacking = [numbers[line] for line in np.flatnonzero(is_missing[:, place])]
        said = (
            f"{bidders[place]} has no price for line{'s' * (len(lacking) > 1)} {some_of(lacking)}"
        )
        if not (is_choice or confirmed[place]):
            raise InputError(
                f"{said}. Fill that in, or add the word Rejected to the bidder's name if the bid "
                "does not count."
            )
        remarks.append(f"{said}. Its printed total leaves that out too.")
    if is_choice:
        some = some_of([numbers[line] for line in np.flatnonzero(is_missing.any(axis=1))])
        return [f"Lines {some} have prices from only some bidders, and were taken for alternates."]
    return remarks


def _by_total(totals: Floats, bidders: list[str]) -> list[int]:
    order: list[int] = np.argsort(totals, kind="stable").tolist()
    if lowest := order[0]:
        raise InputError(
            f"{bidders[0]} stands first with {totals[0]:,.2f}, but the unit prices of "
            f"{bidders[lowest]} come to less, {totals[lowest]:,.2f}. Correct the prices or the "
            "ranks, or add the word Rejected to the name of a bidder whose bid does not count."
        )
    return order


def _estimate(
    lines: list[Line], is_bid: Mask, printed: float | None
) -> tuple[float | None, list[str]]:
    """The agency's total for the low bid's lines, and a remark if the tab's own is another."""
    own = np.array([(line.own_price or np.nan) * line.quantity for line in lines])[is_bid]
    if np.isnan(own).any():
        return printed, []
    total = round(float(own.sum()), 2)
    if printed is None or abs(printed - total) <= max(1, 0.001 * printed):
        return total, []
    return total, [
        f"The tab's estimate is {printed:,.2f} in all, which may include alternates that the low "
        f"bidder did not choose. The review uses {total:,.2f}, the estimate of the low bid's lines."
    ]
