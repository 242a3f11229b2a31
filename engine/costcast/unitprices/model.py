"""A fitted unit-price model, for use from Python."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from costcast.arrays import Array
from costcast.errors import InputError, about
from costcast.item_names import printed_limits
from costcast.names import plain
from costcast.projects import columns
from costcast.unitprices.columns import days_in, numbers_in, texts_in
from costcast.unitprices.predictor import UnitPricePredictor
from costcast.unitprices.report import UnitPriceReport
from costcast.unitprices.schedule import Line, Prices

_LEVELS = {"p10": 0.1, "p50": 0.5, "p90": 0.9}


@dataclass(frozen=True)
class UnitPriceModel:
    """`others` names the history's columns that are not attributes, which `predict` ignores.

    A table of lines needs letting_date, item and quantity. It may have unit, description, own_price
    and the history's attributes. Lines with the same contract and date are one schedule, and with
    no contract column the date alone decides.
    """

    predictor: UnitPricePredictor
    report: UnitPriceReport
    others: frozenset[str]

    def predict(self, lines: pd.DataFrame) -> pd.DataFrame:
        """Columns p10, p50 and p90: the low bidder's unit prices, in the prices of each date.

        A line that cannot be priced, such as an unknown item with no own price, has NaN there, and
        `errors` gives the reason. If no line can be priced, the first reason is raised.
        """
        found, first = np.full((len(lines), len(_LEVELS)), np.nan), None
        for _, rows, prices in self._priced(lines):
            found[rows] = np.column_stack([prices.unit_prices(q) for q in _LEVELS.values()])
            first = first or prices.errors[0]
        if first and np.isnan(found).all():
            raise first
        return pd.DataFrame(found, lines.index, list(_LEVELS))

    def errors(self, lines: pd.DataFrame) -> "pd.Series[str]":
        """Why `predict` has no price for a line, for each line that has none."""
        found = {
            row: str(error)
            for _, rows, prices in self._priced(lines)
            for row, error in zip(rows.tolist(), prices.errors, strict=True)
            if error
        }
        rows = sorted(found)
        return pd.Series([found[row] for row in rows], lines.index[rows], dtype=str)

    def totals(self, lines: pd.DataFrame) -> pd.DataFrame:
        """Columns p10, p50 and p90 of each contract's low bid. Every line must have a price."""
        names, found = [], []
        for name, _, prices in self._priced(lines):
            with about(f"Contract {name}"):
                found.append(prices.totals(list(_LEVELS.values())))
            names.append(name)
        return pd.DataFrame(found, pd.Index(names, name="contract"), list(_LEVELS))

    def _priced(self, table: pd.DataFrame) -> Iterator[tuple[object, Array, Prices]]:
        """Each contract's name, rows and prices."""
        columns.require(table, ["letting_date", "item", "quantity", *table.columns])
        texts = (texts_in(table, name) for name in ("item", "unit", "description"))
        item, unit, description = ([each[p] for p in places.tolist()] for places, each in texts)
        quantity, own = (numbers_in(table, name).tolist() for name in ("quantity", "own_price"))
        limits = map(printed_limits, map(" ".join, zip(item, description, strict=True)))
        lines = list(map(Line, item, quantity, own, unit, description, limits))
        names = [name for name in table.columns if plain(str(name)) not in self.others]
        cells = {str(name): columns.cells(table[name]) for name in names}
        days = days_in(table)
        keys = pd.DataFrame({"contract": texts_in(table, "contract")[0], "day": days})
        for rows in keys.groupby(["contract", "day"], sort=False).indices.values():
            name = table["contract"].iloc[rows[0]] if "contract" in table else 0
            with about(f"Contract {name}"):
                if not days[rows[0]]:
                    raise InputError('"letting_date" is blank. Give a date.')
                given = {
                    each: next((cell for cell in column[rows] if cell is not None), None)
                    for each, column in cells.items()
                }
                letting = self.predictor.letting(date.fromordinal(days[rows[0]]), given)
            yield name, np.asarray(rows), self.predictor.price([lines[r] for r in rows], letting)
