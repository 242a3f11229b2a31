"""The quantities and unit prices of a highway estimate's lines, and whose prices they are."""

import math
from functools import cache
from typing import NamedTuple

from costcast_templates.builder.book import OWN_UNIT
from costcast_templates.xlsx.areas import Area, Place
from costcast_templates.xlsx.calculator import Calculator, Outcome
from costcast_templates.xlsx.workbook import Value

_QUANTITY, _OWN, _PRICE, _UNIT = "Quantity", "Own price", "Unit price", "Unit"
_EXPECTED, _AMOUNT = "Expected (P50)", "Amount"


class Measure(NamedTuple):
    """`is_own` says that the price is the estimator's, and not the model's.

    price: None where the line's amount is typed over.
    """

    quantity: float
    unit: str
    price: float | None
    is_own: bool

    def __str__(self) -> str:
        quantity = f"{self.quantity:,.10g} {self.unit}".strip()
        if self.price is None:
            return f"{quantity} for an amount that is typed in"
        decimals = 2 if math.isclose(round(self.price, 2), self.price) else 4
        return f"{quantity} at {self.price:,.{decimals}f}"


class MeasureReader:
    """Columns are found by their headings, since releases differ in their order."""

    def __init__(self, calculator: Calculator, outcome: Outcome) -> None:
        self._calculator, self._outcome = calculator, outcome
        self._results = cache(self._read_results)
        values = calculator.book.values
        heads = {place[:2] for place, value in values.items() if value == _OWN}
        self._columns = {
            (place.sheet, value): place.column
            for place, value in values.items()
            if place[:2] in heads
        }

    def of(self, amount: Place) -> Measure | None:
        """None unless the cell is its row's quantity times its unit price, or is typed over it."""
        quantity, price = self._beside(amount, _QUANTITY), self._beside(amount, _PRICE)
        value = self._outcome.at(amount, self._calculator.book)
        if not (isinstance(quantity, float) and isinstance(value, float)):
            return None
        unit = str(self._beside(amount, _UNIT) or self._beside(amount, OWN_UNIT) or "").strip()
        if isinstance(price, float) and math.isclose(quantity * price, value, abs_tol=0.005):
            return Measure(quantity, unit, price, self._is_own(amount, price))
        # A row with a quantity of 0 shows no unit price, and neither does a row of totals.
        is_line = isinstance(price, float) or (quantity == 0 and value != 0)
        is_typed_over = is_line and amount == self._cell(amount, _AMOUNT)
        return Measure(quantity, unit, None, is_own=True) if is_typed_over else None

    def _is_own(self, row: Place, price: float) -> bool:
        """A number or a formula may be typed over the unit price, or over the expected one."""
        if self._beside(row, _OWN) == price or not self._is_formula(self._cell(row, _PRICE)):
            return True
        if not (cell := self._cell(row, _EXPECTED)):
            return False
        expected = self._beside(row, _EXPECTED)
        if not (isinstance(expected, float) and self._is_formula(cell)):
            return True
        is_rounded = math.isclose(max(expected, 0.01), price, abs_tol=0.00501)
        return not (is_rounded and self._is_from_the_model(cell, expected))

    def _is_from_the_model(self, cell: Place, value: float) -> bool:
        """Whether Costcast gives it, in that cell or in one that it copies from another sheet."""
        formula = self._calculator.translations.get(cell)
        if not formula or formula.calls:
            return True
        return any(value in self._results(a) for a in formula.reads if a.sheet != cell.sheet)

    def _read_results(self, area: Area) -> set[Value]:
        return {self._outcome.values.get(p) for p in self._calculator.book.used(area).places()}

    def _is_formula(self, cell: Place | None) -> bool:
        return cell in self._calculator.translations or cell in self._outcome.values

    def _cell(self, row: Place, heading: str) -> Place | None:
        column = self._columns.get((row.sheet, heading))
        return row._replace(column=column) if column else None

    def _beside(self, place: Place, heading: str) -> Value:
        cell = self._cell(place, heading)
        return self._outcome.at(cell, self._calculator.book) if cell else None
