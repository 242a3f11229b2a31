"""The one table that every shape of bid tab ends in, with a row for each line of each bid.

Its index is the place in the file's table, and its columns are:

    row, contract, id     the file's row; the contract's number in this file, from 0; its own id
    item, unit, quantity  None or NaN where a file gives only each bid's total
    bidder, rank, is_estimate, is_rejected
    unit_price, amount    NaN where the bidder gave none
    kind, label           a `RowKind`, and the words of a row that is no line
    section, is_alternate the run of rows under one title, and whether it is an alternate
"""

import re
from collections.abc import Callable
from typing import cast

import numpy as np
import pandas as pd

from costcast import remedies
from costcast.arrays import Floats, Integers, Mask
from costcast.errors import InputError
from costcast.history_kind import LINE_ROLES
from costcast.imports.histories import headings as h
from costcast.imports.histories.roles import Column, lacking, places
from costcast.imports.histories.rows import ClassifiedRows, RowKind
from costcast.imports.histories.unpivot import split_heading
from costcast.imports.histories.values import Days, Values, rank_in
from costcast.names import plain
from costcast.tables.cell_text import Cell, words
from costcast.tables.cells import NO, YES, Cells, each, is_among

_STATUS = re.compile(r"\b(?:status|remarks?|notes?|comments?|result|outcome|award\w*|flag)\b")
_REJECTED_STEM = re.compile(h.REJECTED.pattern.replace("(?<!not )", ""))
_ALTERNATE_STEM = re.compile(r"\b(?:alt|additive|option)")
# A column that is blank in more of the lines than this is written only where it changes.
_WRITTEN_ONCE = 1 / 3
_SAMPLE = 5000


def read_lines(
    tab: ClassifiedRows, values: Values, columns: list[Column], days: Days
) -> pd.DataFrame:
    lines = pd.DataFrame({"row": values.table.rows, "kind": tab.kinds})
    for role in ("id", "item", "unit", "bidder"):
        lines[role] = pd.Series(_texts(values, columns, role), dtype=object)
    for role in ("quantity", "unit-price", "amount"):
        lines[role.replace("-", "_")] = _numbers(values, columns, role)
    lines["rank"] = _ranks(values, columns)
    lines["label"] = pd.Series(tab.labels, dtype=object)
    if lines["id"].hasnans:
        lines["id"] = lines["id"].ffill().bfill()
    lines["contract"] = _contracts(lines, values, columns, days)
    _name_bidders(lines, columns)
    # A column such as `Pos` that changes within one bid numbers its lines.
    if (lines[:_SAMPLE].groupby(["contract", "bidder"])["rank"].nunique() > 1).mean() > 0.5:
        lines["rank"] = np.nan
    lines["is_rejected"] = _rejected(values, columns, lines)
    _mark_sections(lines, values, columns)
    if places(columns, "item"):
        _fill_items(lines)
        lines = _with_amounts(lines, values, columns)
    is_named = each(
        lambda name: bool(name) and h.is_owner(name), _with_blanks(lines["bidder"]), bool
    )
    is_unnamed = ~lines["contract"].isin(lines["contract"][is_named])
    lines["is_estimate"] = is_named | ((lines["rank"] == 0) & is_unnamed & ~lines["is_rejected"])
    return lines


def _with_blanks(names: pd.Series) -> Cells:
    return names.fillna("").to_numpy(object)


def _texts(values: Values, columns: list[Column], role: str) -> Cells:
    found = places(columns, role)
    return values.texts(found[0]) if found else np.full(len(values.table.rows), None)


def _numbers(values: Values, columns: list[Column], role: str) -> Floats:
    """A word such as `No bid` is a gap."""
    found = places(columns, role)
    return values.money(found[0]) if found else np.full(len(values.table.rows), np.nan)


def _ranks(values: Values, columns: list[Column]) -> Floats:
    found = places(columns, "rank")
    ranks: Floats = each(rank_in, values.cells(found[0]), float) if found else np.array(np.nan)
    return ranks


def _contracts(lines: pd.DataFrame, values: Values, columns: list[Column], days: Days) -> Integers:
    """Each row's contract, by its id and its date. Without ids, by its date and its estimate."""
    ids = pd.factorize(lines["id"])[0]
    keys = {"id": ids, "day": pd.Series(days)}
    if np.isnat(days).any():
        keys["day"] = pd.Series(days).groupby(ids).ffill().groupby(ids).bfill()
    if not places(columns, "id"):
        keys["estimate"] = pd.Series(_numbers(values, columns, "estimate")).ffill()
    groups = pd.DataFrame(keys).groupby(list(keys), sort=False, dropna=False)
    return np.asarray(groups.ngroup(), np.intp)


def one_spelling(names: Cells) -> Cells:
    """`Acme Inc.` and `ACME, INC` are one name, as it was first written. None stays None."""
    firsts: dict[str, Cell] = {}
    spelt = {n: n and firsts.setdefault(words(plain(n)) or n, n) for n in dict.fromkeys(names)}
    return np.fromiter(map(spelt.get, names), object, len(names))


def _name_bidders(lines: pd.DataFrame, columns: list[Column]) -> None:
    if places(columns, "bidder"):
        names = pd.Series(one_spelling(lines["bidder"].to_numpy()), dtype=object)
    elif places(columns, "rank"):
        names = lines["rank"].map("Rank {:.0f}".format, na_action="ignore").astype(object)
    else:
        raise InputError(
            "No column names the bidders, so their prices cannot be told apart.",
            remedies.using(
                "Name it with {}. If all prices are the low bidder's, add a column Bidder that "
                "says so.",
                remedies.role("bidder"),
            ),
        )
    if names[lines["kind"] <= RowKind.UNMEASURED].isna().mean() > _WRITTEN_ONCE:
        names = names.groupby(lines["contract"]).ffill()
    lines["bidder"] = names


def _fill_items(lines: pd.DataFrame) -> None:
    is_line, described = lines["kind"] <= RowKind.UNMEASURED, ["item", "unit", "quantity"]
    is_blank = is_line & lines["item"].isna() & lines["unit"].isna()
    if is_blank.sum() >= _WRITTEN_ONCE * is_line.sum() > 0:
        above = (
            pd.Series(lines.index.where(lines["item"].notna())).groupby(lines["contract"]).ffill()
        )
        is_blank &= above.notna()
        for name in described:
            lines.loc[is_blank, name] = lines[name].to_numpy()[above[is_blank].astype(int)]


def _rejected(values: Values, columns: list[Column], lines: pd.DataFrame) -> Mask:
    """A word such as `void` counts in a bidder's name or a status, and elsewhere only alone."""
    found = each(lambda label: label.startswith("total listed "), lines["label"].to_numpy(), bool)
    for place in places(columns, "bidder", "rank", "ignore", "category", "amount"):
        heading, role, _ = columns[place]
        said, strip = h.spoken(heading), values.table.strips[place]
        if h.REJECTED.search(said) or h.RESPONSIVE.search(said):
            marks = YES if h.REJECTED.search(said) else NO
            found |= np.isin(each(words, values.cells(place)), marks)
        if strip.dtype == object:
            is_status = role in ("bidder", "rank") or _STATUS.search(said)
            test = h.REJECTED.search if is_status else h.REJECTED.fullmatch
            found |= _cells_that_say(strip, test, _REJECTED_STEM)
    return found


def _cells_that_say(strip: Cells, test: Callable[[str], object], stem: re.Pattern[str]) -> Mask:
    """The cells whose words pass a test. One search for its `stem` clears most columns."""
    worded = [
        cell
        for cell in set(strip.tolist())
        if isinstance(cell, str) and cell[:1] not in "$0123456789"
    ]
    suspects = worded if stem.search(words(" ".join(worded))) else []
    return is_among(strip, {cell for cell in suspects if test(words(cell))})


def _mark_sections(lines: pd.DataFrame, values: Values, columns: list[Column]) -> None:
    """An alternate is marked by the title above it, or in a cell of its own row."""
    is_title = lines["kind"] == RowKind.TITLE
    lines["section"] = is_title.cumsum()
    is_alternate = np.zeros(len(lines), bool)
    if is_title.any():
        titles = lines["label"].where(is_title).ffill()
        is_alternate = each(lambda said: bool(h.ALTERNATE.search(said)), _with_blanks(titles), bool)
        # A title seldom says that the next contract or bidder starts with its base bid again.
        own = lines["section"].where(lines["kind"] <= RowKind.UNMEASURED)
        first = own.groupby([lines["contract"], lines["bidder"]]).transform("min")
        is_alternate &= (lines["section"] > first).to_numpy()
    for place in places(columns, "item", "ignore", "category", *LINE_ROLES):
        if (strip := values.table.strips[place]).dtype == object:
            is_alternate |= _cells_that_say(strip, h.ALTERNATE.search, _ALTERNATE_STEM)
    lines["is_alternate"] = is_alternate


def _with_amounts(lines: pd.DataFrame, values: Values, columns: list[Column]) -> pd.DataFrame:
    """Every line with its amount, and with the estimate's lines where it has columns of its own."""
    has_prices = len(places(columns, "quantity", "unit-price")) == 2
    if not (has_prices or places(columns, "amount", "price")):
        raise lacking(columns, "amount")
    lines["price"] = _numbers(values, columns, "price")
    if estimated := places(columns, "item-estimate"):
        own = lines.assign(unit_price=np.nan, amount=np.nan, rank=0.0, is_rejected=False)
        for place in estimated:
            role = split_heading(columns[place].heading)[1] or "price"
            own[role.replace("-", "_")] = values.money(place)
        own = own[own[["unit_price", "amount", "price"]].notna().any(axis=1)]
        counts = own.groupby(["contract", "bidder"])["row"].transform("size")
        fullest = own.assign(count=counts).sort_values("count", ascending=False, kind="stable")
        bidder = fullest.groupby("contract")["bidder"].first()
        own = own[own["bidder"] == own["contract"].map(bidder)]
        lines = pd.concat([lines, own.assign(bidder="Engineer's estimate")])
    is_line = (lines["kind"] == RowKind.LINE).to_numpy()
    # A lump sum's quantity is often left out, and a total often stands under the unit prices.
    is_single = lines["quantity"].isna().to_numpy() & ~is_line
    if lines["quantity"].isna().any():
        is_single |= lines["quantity"].isna().to_numpy() & is_lump_unit(lines["unit"])
    times = np.where(is_single, 1, lines["quantity"])
    extended = np.round(times * lines["unit_price"].to_numpy(), 2)
    lines["amount"] = np.where(lines["amount"].isna(), extended, lines["amount"])
    if lines["price"].notna().any():
        _settle_prices(lines, times)
    return lines.drop(columns="price")


def is_lump_unit(units: Cells | pd.Series) -> Mask:
    """Which of some units are those of a lump sum. A missing unit is not."""
    names = _with_blanks(pd.Series(units, dtype=object))
    return each(lambda unit: bool(h.LUMP_UNIT.search(h.spoken(unit))), names, bool)


def _settle_prices(lines: pd.DataFrame, times: Floats) -> None:
    """One column under a bidder's name holds unit prices or amounts, as the totals show."""
    is_line, prices = (lines["kind"] <= RowKind.UNMEASURED).to_numpy(), lines["price"].to_numpy()
    readings = {"amount": prices, "unit_price": np.round(prices * times, 2)}
    amounts, unit_prices = (
        lines["amount"].to_numpy(copy=True),
        lines["unit_price"].to_numpy(copy=True),
    )
    sums = lines[is_line].groupby(["contract", "bidder"])["amount"].sum()
    others = sums[sums > 0].groupby("contract").median()
    for key, at in lines.groupby(["contract", "bidder"]).indices.items():
        if np.isnan(prices[at]).all():
            continue
        printed = np.fmax(prices[at], amounts[at])[(lines["kind"].to_numpy()[at] == RowKind.TOTAL)]
        contract, bidder = cast(tuple[int, str], key)
        near = np.nanmax([*printed, 0]) or others.get(contract, np.nan)
        totals = {name: np.nansum(each[at][is_line[at]]) for name, each in readings.items()}
        best = min(totals, key=lambda name: abs(np.log(max(totals[name], 1) / near)))
        if np.isnan(near) and totals["amount"] != totals["unit_price"]:
            raise InputError(
                f"The prices of '{bidder}' may be unit prices or amounts, and no total tells "
                "which. Add Unit Price or Amount to each bidder's heading, or add a row of totals."
            )
        amounts[at] = np.where(np.isnan(amounts[at]), readings[best][at], amounts[at])
        if best == "unit_price":
            unit_prices[at] = np.where(is_line[at], prices[at], np.nan)
    lines["amount"], lines["unit_price"] = amounts, unit_prices
