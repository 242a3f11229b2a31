"""A stored history of lump sums and its contracts' schedules, passed to `fit_lump_sum`."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from pydantic_core import to_json

from costcast.imports.histories.lines import is_lump_unit
from costcast.lumpsums.fit import fit_lump_sum
from costcast.lumpsums.pay_items import Listing
from costcast.unitprices.bid_lines import BidLines
from costcast.workspace.datasets import HistoryData
from costcast.workspace.files import checksum
from costcast.workspace.fitters import FittedModel, HistoryFitter
from costcast.workspace.settings import HistorySettings

_LEAST_SHARE = 0.1
# By a project's id, the listing and the quantity of each of its lines.
_Lines = dict[str, list[tuple[Listing, float]]]


class LumpSumFitter(HistoryFitter):
    """Each item has a model of its own, from the projects that have it."""

    def __init__(self, data: HistoryData, choices: HistorySettings) -> None:
        super().__init__(_before_lump_sums(data), choices)

    def tables(self) -> Iterator[tuple[str, pd.DataFrame]]:
        price = self.heading("price")
        for item, prices in self.data.amounts.items():
            yield item, self.table({price: prices}).dropna(subset=price)

    def checksum(self, table: pd.DataFrame) -> str:
        lines = [self._lines.get(label) for label in table.index]
        return checksum(to_json([super().checksum(table), lines]))

    def fit_table(self, table: pd.DataFrame, long_run_rate: float, **shared: Any) -> FittedModel:
        lines = [self._lines.get(label, []) for label in table.index]
        listings = Counter(listing for own in lines for listing, _ in own)
        return fit_lump_sum(
            table.assign(**{self.heading("schedule"): np.array(list(map(_schedule, lines)))}),
            price=self.heading("price"),
            size=self.data.size_name,
            long_run_rate=long_run_rate,
            listings=[listing for listing, _ in listings.most_common()],
            **shared,
        )

    @cached_property
    def _lines(self) -> _Lines:
        """A contract that two data sets have takes its lines from the first."""
        found: _Lines = {}
        for data, rows in reversed(self.same_contracts):
            lines = BidLines.unpacked(data.lines)
            is_lump_sum = is_lump_unit(lines.schedule["unit"])
            listings = map(Listing, *lines.names(), is_lump_sum.tolist())
            by_row: list[list[tuple[Listing, float]]] = [[] for _ in data.ids]
            contracts, quantities = (lines.schedule[n].tolist() for n in ("contract", "quantity"))
            for row, listing, quantity in zip(contracts, listings, quantities, strict=True):
                by_row[row].append((listing, quantity if quantity > 0 else 0.0))
            found |= {label: by_row[row] for label, row in rows.items()}
        return found


def _schedule(lines: list[tuple[Listing, float]]) -> dict[str, float]:
    quantities: dict[str, float] = {}
    for (code, _, _), quantity in lines:
        quantities[code] = quantities.get(code, 0) + quantity
    return quantities


def _before_lump_sums(data: HistoryData) -> HistoryData:
    """LSPRICE is given the cost before lump sums, and some owners publish whole estimates only.

    Subtract the median share from every project. Subtracting its own lump sums would leak the
    target into the size.
    """
    roles = set(data.mapping.get("columns", {}).values())
    if roles & {"size", "item-estimate", "item"} or "estimate" not in roles:
        return data
    prices, sizes = pd.DataFrame(data.amounts, dtype=float).sum(axis=1), pd.Series(data.sizes)
    share = max(round(1 - float((prices / sizes).median()), 2), _LEAST_SHARE)
    name = f"{data.size_name} ({share:.0%} of the estimate)"
    return data.model_copy(update={"sizes": (share * sizes).tolist(), "size_name": name})
