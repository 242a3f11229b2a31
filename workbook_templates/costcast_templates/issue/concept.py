"""The Basis of Estimate's statements on a building concept: its outline, budget and own costs."""

from collections.abc import Iterator
from itertools import count, takewhile
from typing import NamedTuple

from costcast.formulas.cells import is_blank
from costcast_templates.builder.book import (
    AGAINST_BUDGET,
    BY_ESTIMATOR,
    OUTLINE_DATES,
    PRICED_BY,
    TRADE_COST,
)
from costcast_templates.issue.records import Row
from costcast_templates.xlsx.areas import Place
from costcast_templates.xlsx.calculator import Calculator, Outcome
from costcast_templates.xlsx.workbook import Value

# Other parts of the Basis state these rows of the Outline.
_STATED_ELSEWHERE = ("Project", "Budget", *OUTLINE_DATES)


class Concept(NamedTuple):
    building: list[Row]
    budget: list[Row]
    own_costs: list[Row]


def concept_of(calculator: Calculator, outcome: Outcome) -> Concept | None:
    """None unless the workbook is a building concept. Its parts are found by their labels."""
    places = {value: place for place, value in reversed(calculator.book.values.items())}
    start, budget, costs = map(places.get, (OUTLINE_DATES[1], AGAINST_BUDGET, TRADE_COST))
    if not (start and budget and costs and "SUBCOSTS" in calculator.called):
        return None
    reader = _Reader(calculator, outcome)
    own_costs = list(reader.own_costs(costs, places.get(PRICED_BY)))
    return Concept(
        list(reader.building(start)),
        list(reader.budget(budget)),
        own_costs or [("None", "Every trade's cost is the model's.")],
    )


class _Reader:
    def __init__(self, calculator: Calculator, outcome: Outcome) -> None:
        self._calculator, self._book, self._outcome = calculator, calculator.book, outcome

    def building(self, start: Place) -> Iterator[Row]:
        """Each entry of the Outline. A heading is told by the word Value beside it."""
        for place in sorted(self._book.values):
            if (place.sheet, place.column) == (start.sheet, start.column):
                label, value = self._at(place), self._at(place, place.column + 1)
                if label not in _STATED_ELSEWHERE and not is_blank(value) and value != "Value":
                    yield str(label), f"{value:,.10g}" if isinstance(value, float) else str(value)

    def budget(self, heading: Place) -> Iterator[Row]:
        """The budget, its chance and the percentiles."""
        for place in self._below(heading):
            label, value = str(self._at(place)), self._at(place, place.column + 1)
            if isinstance(value, float):
                yield label, f"{value:.0%}" if label.startswith("Chance") else f"{value:,.0f}"

    def own_costs(self, heading: Place, priced_by: Place | None) -> Iterator[Row]:
        for place in self._below(heading):
            formula = self._calculator.translations.get(place)
            if formula and "SUM" in formula.others and self._at(place, 1) == "Total":
                return
            is_typed = not (formula and formula.calls)
            if is_typed or (priced_by and self._at(place, priced_by.column) == BY_ESTIMATOR):
                cost = self._at(place)
                which = "The escalated or the base cost"
                if is_typed and isinstance(cost, float):
                    which = f"The base cost of {cost:,.0f}"
                yield str(self._at(place, 1)), f"{which} is the estimator's own, not the model's."

    def _below(self, heading: Place) -> Iterator[Place]:
        """Down to the first row that has no label."""
        places = (heading._replace(row=row) for row in count(heading.row + 1))
        return takewhile(lambda place: not is_blank(self._at(place, 1)), places)

    def _at(self, place: Place, column: int | None = None) -> Value:
        return self._outcome.at(place._replace(column=column or place.column), self._book)
