"""A table of bids, checked and turned into arrays with one row for each line of a low bid."""

from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd
from scipy import sparse

from costcast.arrays import Array
from costcast.errors import InputError
from costcast.limits import check_bid_lines
from costcast.names import plain
from costcast.phrases import counted
from costcast.projects import columns
from costcast.projects.attributes import Attribute, as_text
from costcast.projects.outliers import misdated
from costcast.projects.price_level import PriceIndex, SteadyRate
from costcast.projects.rows import Value, year_of
from costcast.unitprices.bid_lines import grouped
from costcast.unitprices.catalogue import Catalogue
from costcast.unitprices.catalogue_builder import build_catalogue
from costcast.unitprices.columns import days_in, numbers_in, sorted_keys
from costcast.unitprices.wording import unit_key

REQUIRED = ("contract", "letting_date", "item", "unit", "quantity", "bidder_rank", "unit_price")
OPTIONAL = ("line", "description", "bidder", "own_price")
FEWEST_CONTRACTS = 10
# How much each of the lowest bids counts in a line's pooled price.
_RANK_WEIGHTS = np.array([1.5, 1, 1, 0.7, 0.5])


@dataclass(frozen=True)
class Contracts:
    """Past contracts, oldest first.

    years, levels: (contracts,), the letting date, and the log of the index then over its last.
    starts: (contracts + 1,), where each one's lines start.
    bidders: (contracts, ranks), the lowest bidders, or -1. bid_counts: (contracts,).
    """

    names: list[str]
    days: list[date]
    years: Array
    levels: Array
    values: list[tuple[Value, ...]]
    starts: Array
    bidders: Array
    bid_counts: Array

    def __len__(self) -> int:
        return len(self.names)


@dataclass(frozen=True)
class BidHistory:
    """The lines of the low bids, in the order of their contracts. Each array is (lines,).

    price, own_price: the low bidder's and the agency's, in the money of the day. NaN is no price.
    pooled: the mean log price of the lowest bids, each scaled to the low total, over the index.
    is_token: whether the low bidder's price is a token, such as a penny.
    penny: the smallest coin, in the unit of the history's prices.
    terms: (variants, terms), sparse. bid_count: the number of usable rows, of all bidders.
    left_out: the number of rows, by reason.
    """

    catalogue: Catalogue
    terms: sparse.csr_array
    attributes: tuple[Attribute, ...]
    index: PriceIndex | SteadyRate
    contracts: Contracts
    bid_count: int
    contract: Array
    variant: Array
    item: Array
    quantity: Array
    price: Array
    own_price: Array
    pooled: Array
    is_token: Array
    penny: float
    left_out: dict[str, int]


def read_bids(table: pd.DataFrame, index: PriceIndex | SteadyRate) -> BidHistory:
    check_bid_lines(len(table), "The history has")
    columns.require(table, [*REQUIRED, *table.columns])
    rows, left_out = _usable(table)
    lines, bids = _lines(rows, left_out)
    del rows
    contract, places = np.unique(lines["contract"].to_numpy(), return_inverse=True)
    if len(contract) < FEWEST_CONTRACTS:
        why = "".join(f" {note}" for note in left_out_notes(left_out))
        raise InputError(
            f"The history has {len(contract)} usable contracts, and a model needs at least "
            f"{FEWEST_CONTRACTS}. Add {FEWEST_CONTRACTS - len(contract)} more.{why}"
        )
    lines["contract"] = places
    attributes, contracts = _contracts(table, lines, bids, index)
    catalogue, terms, variant = build_catalogue(table, lines, contracts.years)
    item, quantity = catalogue.item_of[variant], lines["quantity"].to_numpy()
    penny = _penny(lines["price"].to_numpy())
    pooled, is_token = _pooled(bids, places, item, quantity, penny)
    own = lines["own_price"].to_numpy()
    return BidHistory(
        catalogue,
        terms,
        attributes,
        index,
        contracts,
        len(bids),
        places,
        variant,
        item,
        quantity,
        lines["price"].to_numpy(),
        np.where(own > 0, own, np.nan),
        pooled - contracts.levels[places],
        is_token,
        penny,
        left_out,
    )


def left_out_notes(left_out: dict[str, int]) -> list[str]:
    return [f"Left out, {counted(count, 'row')}: {reason}" for reason, count in left_out.items()]


def _is_misdated(day: Array) -> Array:
    """(n,): whether each date is so far from the rest that it would set the price level."""
    days = pd.unique(day[day > 0])
    return np.isin(day, days[list(misdated(days / 365.25))] if len(days) else [])


def _usable(table: pd.DataFrame) -> tuple[pd.DataFrame, dict[str, int]]:
    """The usable rows as numbers. A contract that was let again counts as another."""
    name, day = sorted_keys(table, "contract", plain), days_in(table)
    code = sorted_keys(table, "item", plain)
    quantity, price = numbers_in(table, "quantity"), numbers_in(table, "unit_price")
    rank = numbers_in(table, "bidder_rank")
    is_blank = (name < 0) | (day == 0) | (code < 0)
    faults = {
        "The contract, the letting date or the item is blank.": is_blank,
        "The letting date is far from the rest: probably a typing error.": _is_misdated(day),
        "The bid has no rank.": ~(rank >= 1),
        "The quantity is blank or not above zero.": ~(quantity > 0),
        "The unit price is blank or not above zero.": ~(price > 0),
    }
    kept, left_out = np.ones(len(table), dtype=bool), {}
    for reason, found in faults.items():
        if count := int((found & kept).sum()):
            left_out[reason] = count
        kept &= ~found
    rows: dict[str, Array] = {
        "row": np.arange(len(table), dtype=np.int32),
        "contract": grouped(day, name, sort=True),
        "day": day,
        "item": grouped(code, sorted_keys(table, "unit", unit_key), sort=True),
        "number": sorted_keys(table, "line", lambda text: text.rjust(12)),
        "quantity": quantity,
        "rank": np.nan_to_num(rank).clip(0, 255).astype(np.uint8),
        "price": price,
        "own_price": numbers_in(table, "own_price"),
        "bidder": sorted_keys(table, "bidder", plain),
    }
    return pd.DataFrame({name: each[kept] for name, each in rows.items()}, copy=False), left_out


def _lines(rows: pd.DataFrame, left_out: dict[str, int]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The low bids' lines, and every bid on them."""
    keys = (rows[name].to_numpy() for name in ("contract", "number", "item", "quantity"))
    line = grouped(*keys, sort=True)
    rank = rows["rank"].to_numpy()
    _, firsts = np.unique(line * 256 + rank, return_index=True)
    is_low = np.zeros(len(rows), dtype=bool)
    is_low[line[rank == 1]] = True
    kept = firsts[is_low[line[firsts]]]
    counts = {
        "The row repeats another's line and rank.": len(rows) - len(firsts),
        "The low bid has no price for the line.": len(firsts) - len(kept),
    }
    left_out |= {reason: count for reason, count in counts.items() if count}
    bids = rows[["rank", "price", "bidder"]].iloc[kept]
    bids = bids.assign(line=np.cumsum(rank[kept] == 1, dtype=np.int32) - 1)
    return rows.iloc[kept[rank[kept] == 1]].reset_index(drop=True), bids


def _contracts(
    table: pd.DataFrame, lines: pd.DataFrame, bids: pd.DataFrame, index: PriceIndex | SteadyRate
) -> tuple[tuple[Attribute, ...], Contracts]:
    contract = lines["contract"].to_numpy()
    starts = np.searchsorted(contract, np.arange(contract[-1] + 2))
    names = [name for name in table.columns if name not in (*REQUIRED, *OPTIONAL)]
    groups = table[["contract", *names]].iloc[lines["row"].to_numpy()].groupby(contract)
    given, is_steady = groups.first(), (groups.nunique() <= 1).mean() > 0.8
    # A column that differs from line to line, such as the amount, does not describe a contract.
    names = [name for name in names if is_steady[name] and given[name].nunique() > 0]
    read = [columns.read_attribute(given[name]) for name in names]
    days = [date.fromordinal(day) for day in lines["day"].to_numpy()[starts[:-1]].tolist()]
    years = np.array([year_of(day) for day in days])
    of_bid, rank = contract[bids["line"].to_numpy()], bids["rank"].to_numpy()
    bidders, counts = np.full((len(days), 256), -1, np.int32), np.zeros((len(days), 256), bool)
    bidders[of_bid, rank], counts[of_bid, rank] = bids["bidder"].to_numpy(), True
    return tuple(attribute for attribute, _ in read), Contracts(
        [as_text(name) or "" for name in given["contract"].tolist()],
        days,
        years,
        np.log(index(years) / index(years[-1:])),
        [tuple(values[place] for _, values in read) for place in range(len(days))],
        starts,
        bidders[:, 1 : 1 + len(_RANK_WEIGHTS)].copy(),
        counts.sum(axis=1),
    )


def _penny(prices: Array) -> float:
    """The last decimal place that prices are given to: 0.01, or 1 for a history in cents.

    It lies two to five places below the median price, for prices that are all round or unrounded.
    """
    coins = 10.0 ** (np.floor(np.log10(np.median(prices))) - np.arange(2, 6))
    whole = np.array([np.mean(np.abs((prices / coin + 0.5) % 1 - 0.5) < 1e-3) for coin in coins])
    is_fine_enough = whole >= max(0.99 * whole[-1], 0.5)
    return float(coins[is_fine_enough.argmax() if is_fine_enough.any() else -1])


def _pooled(
    bids: pd.DataFrame, contract: Array, item: Array, quantity: Array, penny: float
) -> tuple[Array, Array]:
    """Each line's pooled log price, and whether the low bidder's price is a token.

    Several bids show a line's cost better than one. A token is a price of at most 100 pennies
    under a twentieth of the line's highest bid, or a price of a penny.
    """
    lowest = bids[bids["rank"] <= len(_RANK_WEIGHTS)]
    prices = np.full((len(item), len(_RANK_WEIGHTS)), np.nan)
    prices[lowest["line"], lowest["rank"] - 1] = lowest["price"]
    is_bid, highest = ~np.isnan(prices), np.fmax.reduce(prices, axis=1)[:, None]
    is_token = ((prices < 100.1 * penny) & (prices < highest / 20)) | (prices < 1.001 * penny)
    logs = np.log(np.where(is_bid, prices, 1))
    for rank in range(1, len(_RANK_WEIGHTS)):
        theirs, low = (
            np.bincount(contract, np.where(is_bid[:, rank], prices[:, each] * quantity, 0)) + 1e-9
            for each in (rank, 0)
        )
        logs[:, rank] -= np.log(theirs / low).clip(-0.7, 0.7)[contract]
    weights = is_bid * np.where(is_token, 1e-6, 1) * _RANK_WEIGHTS
    mean = (weights * logs).sum(axis=1) / weights.sum(axis=1)
    weights /= np.maximum(np.abs(logs - mean[:, None]) / 0.3, 1)  # Huber's weights
    return (weights * logs).sum(axis=1) / weights.sum(axis=1), is_token[:, 0]
