"""A stored history of bid lines, passed to `fit_unit_prices` at a Refresh."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from costcast.errors import InputError
from costcast.unitprices.bid_lines import bid_table
from costcast.unitprices.fit import fit_unit_prices
from costcast.unitprices.model import UnitPriceModel
from costcast.workspace.fitters import HistoryFitter


class UnitPriceFitter(HistoryFitter):
    def tables(self) -> Iterator[tuple[str, pd.DataFrame]]:
        table = bid_table(self.data)
        if self.choices.exclude:
            table = table[~table["contract"].isin(self.choices.exclude)]
        yield "", table

    def fit_table(self, table: pd.DataFrame, long_run_rate: float, **shared: Any) -> UnitPriceModel:
        if self.choices.method != "default":
            raise InputError(
                f'Unit prices have no method "{self.choices.method}". Remove that line from '
                "costcast.toml."
            )
        return fit_unit_prices(
            table, shared["index"], long_run_rate=long_run_rate, progress=shared["progress"]
        )
