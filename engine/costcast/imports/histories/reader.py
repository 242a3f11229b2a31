"""What each kind of history decides for itself as its files are read."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from pkgutil import resolve_name

import numpy as np
import pandas as pd

from costcast.history_kind import HistoryKind
from costcast.imports.checks.histories import HistoryCheck
from costcast.imports.histories.contradictions import check_one_bid_each, settle_low_bids
from costcast.imports.histories.lump_sums import LumpSums
from costcast.imports.histories.projects import Projects, read_attributes
from costcast.imports.histories.roles import Column, lacking, places
from costcast.imports.histories.tabs import PricedTab, Tab
from costcast.imports.histories.values import Days, Values
from costcast.tables.columnar import Columnar


class HistoryReader(ABC):
    """Each kind has a subclass. An import lists the history's amounts if it has a noun for them."""

    amounts_noun = ""
    check = HistoryCheck

    def __init__(self, kind: HistoryKind) -> None:
        self.kind = kind

    def implied_roles(self, headings: list[str]) -> dict[str, str]:
        """By heading, the roles that are certain because the table has a known layout."""
        return {}

    def settle_tab(self, columns: list[Column], table: Columnar) -> None:  # noqa: B027
        """Give a bid tab's columns the roles that only this kind has."""

    def settle_roles(self, columns: list[Column], values: Values) -> None:
        """Correct or refuse the roles that the values contradict."""
        check_one_bid_each(columns, values.sample())
        settle_low_bids(columns, values.sample())

    @abstractmethod
    def read_amounts(
        self, found: Projects, values: Values, columns: list[Column], saved: Mapping[str, str]
    ) -> None:
        """Fill in the sizes and the amounts, from a table with a row for each project."""

    def read_tab(self, tab: Tab, lump_sums: LumpSums) -> Projects:
        """The contracts of a bid tab that has pay items."""
        return tab.summed(lump_sums, self.read_items)

    def read_items(self, found: Projects, tab: PricedTab) -> None:
        """The same from a bid tab's pay items, for a kind whose prices are bids."""
        raise NotImplementedError

    def read_projects(
        self,
        values: Values,
        columns: list[Column],
        saved: Mapping[str, str],
        known_ids: Collection[str],
        days: Days | None,
    ) -> Projects:
        """`saved` has the role of each heading in the history's earlier files."""
        ids, rows = places(columns, "id"), values.table.rows
        blank = np.full(len(rows), "NaT", "datetime64[D]")
        found = Projects(
            rows, values.texts(ids[0]) if ids else None, blank if days is None else days
        )
        if found.ids is not None and len(known_ids):
            found.known = pd.Index(found.ids, dtype=object).isin(list(known_ids))
        if days is None and self.kind.is_bid and not found.corrects:
            raise lacking(columns, "date")
        self.read_amounts(found, values, columns, saved)
        if (
            len(rows) > 3
            and not places(columns, "bidder", "rank")
            and np.isclose(found.sizes[-1], np.nansum(found.sizes[:-1]), rtol=1e-9)
        ):
            found.faults["the sum of the rows above"] = (rows == rows[-1]) & ~found.known
        if days is not None or self.kind.is_bid:
            found.faults["no date"] = np.isnat(found.dates) & ~found.known
        read_attributes(found, values, columns)
        return found


def reader_of(kind: HistoryKind) -> HistoryReader:
    reader: HistoryReader = resolve_name(kind.reader)(kind)
    return reader
