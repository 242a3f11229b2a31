"""The quantities and unit prices of a highway estimate's lines, and whose prices they are."""

import math
from typing import NamedTuple

from costcast_templates.builder.book import OWN_UNIT
from costcast_templates.xlsx.areas import Place
from costcast_templates.xlsx.calculator import Calculator, Outcome
from costcast_templates.xlsx.workbook import Value

_QUANTITY, _OWN, _PRICE, _UNIT = "Quantity", "Own price", "Unit price", "Unit"


class Measure(NamedTuple):
    """`is_own` says that the price is the estimator's, and not the model's."""

    quantity: float
    unit: str
    price: float
    is_own: bool

    def __str__(self) -> str:
        quantity = f"{self.quantity:,.10g} {self.unit}".strip()
        decimals = 2 if math.isclose(round(self.price, 2), self.price) else 4
        return f"{quantity} at {self.price:,.{decimals}f}"


class MeasureReader:
    """Columns are found by their headings, since releases differ in their order."""

    def __init__(self, calculator: Calculator, outcome: Outcome) -> None:
        self._calculator, self._outcome = calculator, outcome
        values = calculator.book.values
        heads = {place[:2] for place, value in values.items() if value == _OWN}
        self._columns = {
            (place.sheet, value): place.column
            for place, value in values.items()
            if place[:2] in heads
        }

    def of(self, amount: Place) -> Measure | None:
        """None unless the cell is its row's quantity times its unit price."""
        quantity, price = self._beside(amount, _QUANTITY), self._beside(amount, _PRICE)
        value = self._outcome.at(amount, self._calculator.book)
        if not (isinstance(quantity, float) and isinstance(price, float)):
            return None
        if not (isinstance(value, float) and math.isclose(quantity * price, value, abs_tol=0.005)):
            return None
        price_cell = amount._replace(column=self._columns[amount.sheet, _PRICE])
        is_typed_over = not (
            price_cell in self._calculator.translations or price_cell in self._outcome.values
        )
        unit = self._beside(amount, _UNIT) or self._beside(amount, OWN_UNIT) or ""
        is_own = is_typed_over or self._beside(amount, _OWN) == price
        return Measure(quantity, str(unit).strip(), price, is_own)

    def _beside(self, place: Place, heading: str) -> Value:
        if column := self._columns.get((place.sheet, heading)):
            return self._outcome.at(place._replace(column=column), self._calculator.book)
        return None
