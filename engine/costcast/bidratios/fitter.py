"""A stored history of estimates and low bids, passed to `fit_bid_ratio` at a Refresh."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from costcast.bidratios.fit import fit_bid_ratio
from costcast.projects.history import FEWEST
from costcast.projects.model import ProjectModel
from costcast.workspace.fitters import HistoryFitter


class BidFitter(HistoryFitter):
    def tables(self) -> Iterator[tuple[str, pd.DataFrame]]:
        columns = {self.heading("low bid"): self.data.amounts["low_bid"]}
        columns |= {self.heading("bidders"): self.data.bidders} if self.data.bidders else {}
        yield "", self.table(columns)

    def fit_table(
        self, table: pd.DataFrame, long_run_rate: float, **shared: Any
    ) -> ProjectModel[Any]:
        bidders = self.heading("bidders")
        return fit_bid_ratio(
            table,
            estimate=self.data.size_name,
            low_bid=self.heading("low bid"),
            contract_type=self.data.contract_type,
            bidders=bidders if bidders in table and table[bidders].count() >= FEWEST else None,
            **shared,
        )
