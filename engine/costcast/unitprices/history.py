"""A table of bids, checked and turned into arrays with one row for each line of a low bid."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from typing import TypeVar

import numpy as np
import pandas as pd
from scipy import sparse

from costcast.arrays import Array
from costcast.errors import InputError, quoted
from costcast.imports.histories.lines import is_lump_unit
from costcast.limits import check_bid_lines
from costcast.names import plain
from costcast.projects import columns
from costcast.projects.attributes import Attribute, as_text
from costcast.projects.outliers import misdated
from costcast.projects.price_level import PriceIndex, SteadyRate
from costcast.projects.rows import Value, year_of
from costcast.unitprices.bid_lines import grouped
from costcast.unitprices.catalogue import (
    Catalogue,
    Texts,
    as_bytes,
    family_of,
    terms_of,
    unit_key,
    words_of,
)

K = TypeVar("K")
REQUIRED = ("contract", "letting_date", "item", "unit", "quantity", "bidder_rank", "unit_price")
OPTIONAL = ("line", "description", "bidder", "own_price")
FEWEST_CONTRACTS = 10
_MOST_FAMILIES = 100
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
        why = "".join(f" Left out, {count:,} rows: {reason}" for reason, count in left_out.items())
        raise InputError(
            f"The history has {len(contract)} usable contracts, and a model needs at least "
            f"{FEWEST_CONTRACTS}. Add {FEWEST_CONTRACTS - len(contract)} more.{why}"
        )
    lines["contract"] = places
    attributes, contracts = _contracts(table, lines, bids, index)
    catalogue, terms, variant = _catalogue(table, lines, contracts)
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


def numbers_in(table: pd.DataFrame, name: str) -> Array:
    """A column as floats, with NaN for a gap or if there is no such column."""
    if name not in table:
        return np.full(len(table), np.nan)
    numbers = pd.to_numeric(table[name], errors="coerce").to_numpy(dtype=float, na_value=np.nan)
    for place in np.flatnonzero(~np.isfinite(numbers) & table[name].notna().to_numpy()).tolist():
        if as_text(cell := table[name].iloc[place]) is not None:
            raise InputError(
                f"{quoted(name)} of row {table.index[place]} is {quoted(cell)}, which is not "
                "a number. Correct it, or leave it blank."
            )
    return numbers


def texts_in(table: pd.DataFrame, name: str) -> tuple[Array, list[str]]:
    """A column as each row's place (n,) in a list of texts. A gap is an empty text."""
    if name not in table:
        return np.zeros(len(table), dtype=np.int32), [""]
    places, cells = pd.factorize(table[name])
    texts = [*(as_text(cell) or "" for cell in cells.tolist()), ""]
    return (places % len(texts)).astype(np.int32), texts


def days_in(table: pd.DataFrame) -> Array:
    """(n,): each row's letting date as an ordinal, or 0 for a gap."""
    places, cells = pd.factorize(table["letting_date"])
    days = columns.days(pd.Series(cells, name="letting_date"))
    return np.array([day.toordinal() if day else 0 for day in (*days, None)], np.int32)[places]


def _keys(table: pd.DataFrame, name: str, key: Callable[[str], str]) -> Array:
    """(n,): a number that is the same for texts with the same key, and -1 for a blank."""
    places, texts = texts_in(table, name)
    keys = np.array([key(text) or None for text in texts], dtype=object)
    return np.asarray(pd.factorize(keys, sort=True)[0].astype(np.int32)[places])


def _is_misdated(day: Array) -> Array:
    """(n,): whether each date is so far from the rest that it would set the price level."""
    days = pd.unique(day[day > 0])
    return np.isin(day, days[list(misdated(days / 365.25))] if len(days) else [])


def _usable(table: pd.DataFrame) -> tuple[pd.DataFrame, dict[str, int]]:
    """The usable rows as numbers. A contract that was let again counts as another."""
    name, day = _keys(table, "contract", plain), days_in(table)
    code = _keys(table, "item", plain)
    quantity, price = numbers_in(table, "quantity"), numbers_in(table, "unit_price")
    rank = numbers_in(table, "bidder_rank")
    faults = {
        "The contract, the letting date or the item is blank.": (name < 0)
        | (day == 0)
        | (code < 0),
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
        "item": grouped(code, _keys(table, "unit", unit_key), sort=True),
        "number": _keys(table, "line", lambda text: text.rjust(12)),
        "quantity": quantity,
        "rank": np.nan_to_num(rank).clip(0, 255).astype(np.uint8),
        "price": price,
        "own_price": numbers_in(table, "own_price"),
        "bidder": _keys(table, "bidder", plain),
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


def _by_use(keys: Array, weights: Array) -> tuple[Array, Array]:
    """The keys (n,) renumbered from the most used, and the last row that has each."""
    _, lasts, places = np.unique(keys[::-1], return_index=True, return_inverse=True)
    order = np.argsort(-np.bincount(places, weights[::-1]), kind="stable")
    return np.argsort(order)[places][::-1].astype(np.int32), len(keys) - 1 - lasts[order]


def _catalogue(
    table: pd.DataFrame, lines: pd.DataFrame, contracts: Contracts
) -> tuple[Catalogue, sparse.csr_array, Array]:
    """The catalogue, its variants' terms, and each line's variant."""
    names = [name for name in ("item", "unit", "description") if name in table]
    named, contract = table[names].iloc[lines["row"].to_numpy()], lines["contract"].to_numpy()
    recency = 0.5 ** ((contracts.years[-1] - contracts.years[contract]) / 2)
    item, item_rows = _by_use(lines["item"].to_numpy(), recency)
    wording = _keys(named, "description", lambda text: " ".join(words_of(text)))
    variant, variant_rows = _by_use(grouped(item, wording, sort=True), recency)

    def spelt(name: str, rows: Array) -> list[str]:
        places, texts = texts_in(named.iloc[rows], name)
        return [texts[place] for place in places]

    codes, spelt_units = spelt("item", item_rows), spelt("unit", item_rows)
    descriptions, item_of = spelt("description", variant_rows), item[variant_rows]
    keys = list(map({unit: unit_key(unit) for unit in set(spelt_units)}.__getitem__, spelt_units))
    digits = _family_digits(codes)
    pairs = [(family_of(code, digits), unit) for code, unit in zip(codes, keys, strict=True)]
    units = _numbered(["", "ls", *keys])
    groups = _numbered([*pairs, *(("", unit) for unit in units)])
    families = _numbered([family for family, _ in groups])
    group_of = np.array([*map(groups.__getitem__, pairs), *groups.values()], np.int32)
    unit_of = np.array([units[unit] for _, unit in groups], np.int32)
    described = zip(item_of.tolist(), descriptions, strict=True)
    vocabulary, terms = _terms([terms_of(codes[i], keys[i], text) for i, text in described])
    texts = Texts(codes, spelt_units, descriptions, list(units), list(families), vocabulary)
    in_contract = pd.unique(item.astype(np.int64) * len(contracts) + contract) // len(contracts)
    unit = unit_of[group_of[item]]
    catalogue = Catalogue(
        as_bytes(texts),
        item_of,
        group_of,
        np.bincount(in_contract, minlength=len(group_of)).astype(np.int32),
        unit_of,
        np.array([families[family] for family, _ in groups], np.int32),
        is_lump_unit(pd.Series(list(units), dtype=object)),
        _nearly_all(unit, lines["price"].to_numpy() == 1, len(units)),
        digits,
        reads_free_wording=True,
    )
    return catalogue, terms, variant


def _numbered(keys: list[K]) -> dict[K, int]:
    return {key: place for place, key in enumerate(dict.fromkeys(keys))}


def _nearly_all(unit: Array, holds: Array, count: int) -> Array:
    """(units,): whether `holds` is true on at least 95% of a unit's lines, and on five."""
    found = np.bincount(unit, holds, count)
    return np.asarray((found >= 5) & (found >= 0.95 * np.bincount(unit, minlength=count)))


def _family_digits(codes: list[str]) -> int:
    """The longest start of a code that still gathers the items into few families."""
    numbered = [code for code in codes if any(map(str.isdigit, code[:4]))]
    most = min(_MOST_FAMILIES, len(numbered) / 3)
    fitting = (n for n in (5, 4, 3, 2) if len({family_of(code, n) for code in numbered}) <= most)
    return next(fitting, 1)


def _terms(variants: list[dict[str, float]]) -> tuple[list[str], sparse.csr_array]:
    """The terms that variants share, and their values (variants, terms)."""
    counts = Counter(term for terms in variants for term in terms)
    places = _numbered([term for term, count in counts.items() if count > 1])
    rows = np.repeat(np.arange(len(variants)), [len(terms) for terms in variants])
    found = np.array([places.get(term, -1) for terms in variants for term in terms])
    values = np.array([value for terms in variants for value in terms.values()])
    kept, shape = found >= 0, (len(variants), len(places))
    return list(places), sparse.csr_array((values[kept], (rows[kept], found[kept])), shape=shape)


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
