"""Every line of every bid in a bid tab, with the item's code and the agency's estimate."""

import re
from collections.abc import Collection, Mapping
from datetime import date
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from costcast.arrays import Floats, Integers
from costcast.errors import InputError, about
from costcast.history_kind import HistoryKind
from costcast.imports.checks import Doubt
from costcast.imports.checks.truncation import cut_off
from costcast.imports.histories.history_file import HistoryFile, SavedRoles
from costcast.imports.histories.lines import is_lump_unit
from costcast.imports.histories.lump_sums import LumpSums
from costcast.imports.histories.projects import Projects, read_attributes
from costcast.imports.histories.reader import HistoryReader
from costcast.imports.histories.roles import Choices, Column, lacking, places
from costcast.imports.histories.tabs import Tab
from costcast.imports.histories.values import Days, Values
from costcast.imports.identity import identify
from costcast.limits import check_bid_lines
from costcast.tables.cells import Cells, each
from costcast.tables.columnar import Columnar
from costcast.unitprices.bid_lines import BidLines, bid_table, grouped, keys_of, occurrences
from costcast.unitprices.check import UnitPriceCheck
from costcast.unitprices.item_columns import is_supplement, plain_roles, settle_item_columns
from costcast.unitprices.kind import UNIT_PRICES
from costcast.unitprices.ledger import ESTIMATE, PAY_ITEMS, UnitPriceLedger
from costcast.workspace.datasets import HistoryData

_CODE = re.compile(r"\S*\d\S*")


class UnitPriceReader(HistoryReader):
    check = UnitPriceCheck

    def implied_roles(self, headings: list[str]) -> dict[str, str]:
        return plain_roles(headings)

    def settle_tab(self, columns: list[Column], table: Columnar) -> None:
        if not places(columns, "item"):
            raise _no_items(columns)
        settle_item_columns(columns, table)

    def read_projects(
        self,
        values: Values,
        columns: list[Column],
        saved: Mapping[str, str],
        known_ids: Collection[str],
        days: Days | None,
    ) -> Projects:
        raise _no_items(columns)

    def read_amounts(
        self, found: Projects, values: Values, columns: list[Column], saved: Mapping[str, str]
    ) -> None:
        """The agency's estimate of each whole contract, where a column has it."""
        for place in places(columns, "estimate"):
            printed = values.money(place)
            found.amounts[ESTIMATE] = np.where(printed > 0, printed, found.amounts[ESTIMATE])

    def read_tab(self, tab: Tab, lump_sums: LumpSums) -> Projects:
        for role in ("quantity", "unit"):
            if not places(tab.columns, role):
                raise lacking(tab.columns, role)
        found, values = tab.contracts()
        lines, count = _bid_lines(tab), len(found.rows)
        check_bid_lines(len(lines), "The file holds")
        estimates = tab.bids.total(tab.bids.estimate)
        found.size_name, found.sizes = "low bid", lines.low_bids(count)
        found.amounts = {
            PAY_ITEMS: np.bincount(lines.schedule["contract"], minlength=count).astype(float),
            ESTIMATE: np.where(estimates > 0, estimates, np.nan),
        }
        self.read_amounts(found, values, tab.columns, {})
        found.bidders = np.bincount(tab.bids.offers["contract"], minlength=count).astype(float)
        found.lines = lambda chosen: lines.of_contracts(chosen).packed()
        found.require("no line has a quantity and a price", found.sizes)
        read_attributes(found, values, tab.columns)
        return found


class BidTab(NamedTuple):
    """One bid tab, read as an import would read it.

    bids: a row for each bid line, as `bid_table` gives them with descriptions as written.
    data: the same as a data set. Its `sizes` are the low bids, and its amount `estimate` is the
        agency's estimate of each contract, if the tab has any.
    file: the columns' roles, the notes, and the rows that were left out.
    projects: every contract, including those that cannot be used.
    """

    bids: pd.DataFrame
    data: HistoryData
    file: HistoryFile
    doubts: list[Doubt]
    projects: Projects


def read_bid_tab(
    path: Path, choices: Choices | None = None, kind: HistoryKind = UNIT_PRICES
) -> BidTab:
    """Nothing is stored. Rejected bids, and alternates outside the base bid, are left out."""
    file, ledger = HistoryFile(path), UnitPriceLedger(UNIT_PRICES.key)
    with about(str(path)):
        found = file.read(kind, choices or Choices(), SavedRoles(), is_alone=True)
        values = identify(found, ledger, "", is_sparse=False).values
    check = UnitPriceCheck(ledger, values, ledger.apply(values, date.today()), 0, 0, [], [])
    data, doubts = ledger.data(), [*cut_off(path), *found.doubts, *check.doubts()]
    return BidTab(bid_table(data, as_written=True), data, file, doubts, found)


def _no_items(columns: list[Column]) -> InputError:
    return InputError(
        "Unit prices come from a bid tab with a row for each pay item, and its quantity, unit and "
        f"prices. {lacking(columns, 'item')}"
    )


def _bid_lines(tab: Tab) -> BidLines:
    """The lines of the bids that count, with the estimate's prices beside them."""
    rows = tab.lines[tab.lines["item"].notna() & tab.lines["bidder"].notna()]
    rank = _ranks(tab, rows)
    rows, rank = rows[rank >= 0], rank[rank >= 0]
    contract, at = rows["contract"].to_numpy(), rows.index.to_numpy()
    code, description = _names(tab, rows["item"].to_numpy(object), at)
    unit = rows["unit"].fillna("").to_numpy(object)
    quantity, price = _quantities_and_prices(rows)
    written = _texts(tab, "line", at)
    line = _same_lines(
        contract, rank, written, grouped(keys_of(code), keys_of(description)), quantity
    )
    firsts = np.unique(line, return_index=True)[1]
    own_price = np.full(len(firsts), np.nan)
    own_price[line[rank == 0]] = price[rank == 0]
    schedule = {"contract": contract, "code": code, "description": description, "unit": unit}
    schedule = {name: each[firsts] for name, each in (schedule | {"quantity": quantity}).items()}
    numbers = _line_numbers(written[firsts], schedule["contract"])
    bidder = rows["bidder"].to_numpy(object)
    if not places(tab.columns, "bidder"):
        bidder = np.full(len(rows), "", object)
    is_bid = (rank > 0) & ~np.isnan(price)
    bids = {"bidder": bidder[is_bid], "rank": rank[is_bid], "unit_price": price[is_bid]}
    return BidLines.of(schedule | {"line": numbers, "own_price": own_price}, line[is_bid], bids)


def _same_lines(
    contract: Integers, rank: Integers, written: Cells, item: Integers, quantity: Floats
) -> Integers:
    """(rows,): a number for each line, which all bids on it share.

    The tab's line numbers tell, in a contract where no bid has one twice and the fullest has all.
    """
    number, bid = grouped(contract, written), grouped(contract, rank)
    fullest = pd.Series(np.bincount(bid)[bid]).groupby(contract).transform("max")
    distinct = np.bincount(contract[np.unique(number, return_index=True)[1]])[contract]
    is_unclear = (written == "") | (occurrences(grouped(number, rank)) > 0) | (distinct > fullest)
    same = grouped(
        contract, np.where(np.isin(contract, contract[is_unclear]), item, number), quantity
    )
    # A contract may have one item twice, as in two sections.
    return grouped(same, occurrences(grouped(same, rank)))


def _ranks(tab: Tab, rows: pd.DataFrame) -> Integers:
    """(rows,): the rank of each row's bid, with 0 for the estimate and -1 if it does not count.

    An estimate that lacks lines has no total, but its prices are still the agency's.
    """
    table = tab.bids.table
    ranks = tab.bids.ranks().reindex(table.index, fill_value=-1)
    estimates = table[table["is_estimate"] & (table["total"] > 0)].drop_duplicates("contract")
    ranks[estimates.index] = 0
    bid = grouped(*(np.append(table[name], rows[name]) for name in ("contract", "bidder")))
    return np.append(ranks, -1)[np.minimum(bid[len(table) :], len(table))]


def _texts(tab: Tab, role: str, at: Integers) -> Cells:
    """A column's text in some of the table's rows."""
    for place in places(tab.columns, role):
        texts = pd.Series(tab.values.texts(place), dtype=object)
        # An item that is written once has a row for each bidder below it.
        is_written = pd.notna(tab.values.texts(places(tab.columns, "item")[0]))
        above = np.maximum.accumulate(np.arange(len(texts)) * is_written)
        return texts.fillna("").to_numpy(object)[above[at]]
    return np.full(len(at), "", object)


def _names(tab: Tab, item: Cells, at: Integers) -> tuple[Cells, Cells]:
    """Each row's code and description. An item that has only one name is a code if it looks so."""
    code, further = _texts(tab, "item-code", at), _texts(tab, "description", at)
    if places(tab.columns, "item-code") or is_supplement(tab.columns):
        description = item.copy()
        description[further != ""] += " " + further[further != ""]
        return code, description
    is_code = (further != "") | each(_CODE.fullmatch, item, bool)
    return np.where(is_code, item, ""), np.where(is_code, further, item)


def _quantities_and_prices(rows: pd.DataFrame) -> tuple[Floats, Floats]:
    """Such that their product is the line's amount, however the tab prints a lump sum."""
    quantity, price, amount = (rows[n].to_numpy() for n in ("quantity", "unit_price", "amount"))
    is_lump = is_lump_unit(rows["unit"]) | rows["unit"].isna().to_numpy()
    quantity = np.where(is_lump & np.isnan(quantity), 1, quantity)
    # Some owners give a lump sum the quantity that it covers, and price some items by the 100.
    is_scaled = (price == amount) & is_lump
    for units in (100, 1000):
        is_scaled |= np.isclose(amount * units, quantity * price, rtol=1e-3, atol=0)
    # A price such as 0.125 may be printed to the cent, where the amount has all of it.
    gap = np.abs(quantity * price - amount)
    is_rounded = (gap > 0.5) & (gap <= 0.00501 * quantity)
    is_derived = (np.isnan(price) | is_scaled | is_rounded) & (quantity > 0) & (gap != 0)
    price = price.copy()
    price[is_derived] = np.round(amount[is_derived] / quantity[is_derived], 8)
    return quantity, price


def _line_numbers(written: Cells, contract: Integers) -> Cells:
    """(lines,): the tab's numbers, or 1, 2, 3 in a contract where those repeat or are missing."""
    is_unclear = (written == "") | (occurrences(grouped(contract, written)) > 0)
    counted = each(str, occurrences(contract) + 1)  # type: ignore[arg-type]
    return np.where(np.isin(contract, contract[is_unclear]), counted, written)
