"""A bid tab as the contracts that can be reviewed, and the reasons why the others cannot."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple, cast

import numpy as np
import pandas as pd

from costcast.errors import InputError
from costcast.imports.checks import Cause, Doubt
from costcast.imports.histories.lump_sums import LumpSums
from costcast.imports.histories.projects import Projects
from costcast.imports.histories.roles import Choices, places
from costcast.imports.histories.tabs import ALTERNATE, Tab
from costcast.imports.histories.totals import is_close
from costcast.phrases import left_out
from costcast.unitprices.bid_lines import bid_table
from costcast.unitprices.kind import UNIT_PRICES
from costcast.unitprices.ledger import ESTIMATE
from costcast.unitprices.reader import BidTab, UnitPriceReader, read_bid_tab
from costcast.unitprices.review.contracts import ContractBids, Particulars, contract_of

# The doubts that put a low bid in question. An unusual size, say, is for the review to report.
_DECISIVE = (Cause.CUT_OFF, Cause.ESTIMATE_AS_BID, Cause.REJECTED_BID, Cause.OTHER_MONEY)
# The import's notes on single bids, which the review gives with their contracts.
_SAID_BY_CONTRACT = ("These bids", "Check the tab")


class Unread(NamedTuple):
    name: str
    reason: str


class OpenedTab(NamedTuple):
    """`notes` are about the whole file, and `doubts` are what only the user can settle."""

    contracts: list[ContractBids]
    unread: list[Unread]
    notes: list[str]
    doubts: list[Doubt]


@dataclass
class _Projects(Projects):
    """They keep their tab, which knows of totals and rejected bids. An import has no use for it."""

    tab: Tab | None = None


class ReviewReader(UnitPriceReader):
    def read_tab(self, tab: Tab, lump_sums: LumpSums) -> Projects:
        found = super().read_tab(tab, lump_sums)
        kept = _Projects(found.rows, found.ids, found.dates, tab=tab)
        vars(kept).update(vars(found))
        return kept


def read_opening(path: Path, choices: Choices | None = None) -> OpenedTab:
    read = read_bid_tab(path, choices, replace(UNIT_PRICES, reader=f"{__name__}:ReviewReader"))
    found, rows_of = cast(_Projects, read.projects), _rows_by_contract(read)
    tab, contracts, unread = cast(Tab, found.tab), [], []
    ranked = tab.bids.table.assign(rank=tab.bids.ranks())
    for place, (name, day) in enumerate(zip(found.ids, found.dates, strict=True)):  # type: ignore[arg-type]
        try:
            for reason in (reason for reason, fault in found.faults.items() if fault[place]):
                raise InputError(f"{reason[0].upper()}{reason[1:]}.")
            rows = rows_of[f"{name} ({day})" if f"{name} ({day})" in rows_of else name]
            bids = ranked[ranked["contract"] == place]
            contracts.append(contract_of(rows, _particulars(found, tab, place, bids, rows)))
        except InputError as error:
            unread.append(Unread(name, str(error)))
    notes = [note for note in read.file.notes if not note.startswith(_SAID_BY_CONTRACT)]
    strays = {
        reason: rows
        for reason, rows in read.file.left_out.items()
        if reason not in found.faults and reason not in tab.left_out
    }
    doubts = [each for each in read.doubts if each.cause in _DECISIVE]
    return OpenedTab(contracts, unread, notes + left_out(strays), doubts)


def _rows_by_contract(read: BidTab) -> dict[str, pd.DataFrame]:
    item, description = (read.bids[name].astype(object) for name in ("item", "description"))
    table = bid_table(read.data).assign(label=(item + " " + description.fillna("")).str.strip())
    return {str(name): rows for name, rows in table.groupby("contract", observed=True)}


def _particulars(
    found: Projects, tab: Tab, place: int, bids: pd.DataFrame, rows: pd.DataFrame
) -> Particulars:
    """`bids` has a row for each of the contract's bids, and `rows` one for each bid line."""
    offers = bids[bids["rank"].notna()]
    estimate = float(found.amounts[ESTIMATE][place])
    remarks = [
        f"The tab marks the bid of {name}, {total:,.2f}, as rejected or withdrawn. It is left out."
        for name, total, is_rejected in zip(
            bids["bidder"], bids["total"], bids["is_rejected"], strict=True
        )
        if is_rejected
    ]
    remarks += _bids_without_lines(tab, place, bids) + _extension_errors(offers, rows)
    alternates = np.isin(tab.values.table.rows, tab.left_out.get(ALTERNATE, []))
    if (alternates & (tab.owners == place)).any():
        remarks.append("The tab also has alternates. Only the base bids are compared.")
    return Particulars(
        estimate if estimate > 0 else None,
        bool(places(tab.columns, "rank")),
        frozenset(offers.loc[offers["is_confirmed"], "rank"].astype(int)),
        {name: each[place] for name, each in found.attributes.items() if pd.notna(each[place])},
        tuple(remarks),
    )


def _bids_without_lines(tab: Tab, place: int, bids: pd.DataFrame) -> list[str]:
    """Remarks on the highest bids, if only their totals are printed. Other misses are errors."""
    remarks, highest = [], bids.loc[~bids["is_estimate"] & ~bids["is_rejected"], "total"].max()
    for bidder, (added, printed) in tab.bids.misses(place).items():
        if not added and is_close(bids["total"].to_numpy(), printed).any():
            continue
        said = f"The lines of {bidder} add up to {added:,.2f}, but its total is {printed:,.2f}."
        if added or printed < highest:
            raise InputError(f"{said} Correct the lines or the total.")
        remarks.append(f"The tab has a total of {printed:,.2f} for {bidder}, with no lines.")
    return remarks


def _extension_errors(offers: pd.DataFrame, rows: pd.DataFrame) -> list[str]:
    """Remarks on bids whose amounts differ from their unit prices by more than rounding."""
    totals = np.bincount(rows["bidder_rank"], np.nan_to_num(rows["quantity"] * rows["unit_price"]))
    columns = (offers[name] for name in ("bidder", "total", "lines", "rank"))
    return [
        f"The amounts of {name} add up to {added:,.2f} in the tab, but its unit prices give "
        f"{totals[int(rank)]:,.2f}. The review uses the unit prices."
        for name, added, lines, rank in zip(*columns, strict=True)
        if rank < len(totals) and abs(added - totals[int(rank)]) > 1 + lines / 2
    ]
