"""The fitted unit-price model that an edition stores and the formulas use. It needs only NumPy."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from costcast.arrays import Array
from costcast.errors import CostcastError, InputError, Remedy, UnavailableError, quoted
from costcast.projects.attributes import Attribute, AttributeReader
from costcast.projects.price_level import PriceIndex, SteadyRate, refuse_distant_date
from costcast.projects.rows import year_of
from costcast.projects.storage import Storable
from costcast.unitprices.catalogue import Catalogue, PayItem
from costcast.unitprices.curves import Fact
from costcast.unitprices.features import (
    KNOTS,
    ContractFeatures,
    LettingTerms,
    LineArrays,
    MarketSnapshot,
)
from costcast.unitprices.networks import Corrections, LogForecast, with_allowances
from costcast.unitprices.past_bids import PastBids
from costcast.unitprices.ranges import Ranges, drift
from costcast.unitprices.schedule import Letting, Line, Prices
from costcast.unitprices.similar_contracts import attribute_terms
from costcast.unitprices.wording import words_of

# Lines are priced this many at a time, which bounds the memory that they take.
_BATCH = 500
_LARGEST = 1e15


class _Match(NamedTuple):
    """A typed item in the catalogue. For an unknown one, `item` is its group's placeholder."""

    found: PayItem | None
    item: int
    level: float
    variance: float


@dataclass(frozen=True)
class UnitPricePredictor(Storable):
    """The low bidder's unit prices and total for a schedule, in the prices of its letting date.

        letting = predictor.letting(date(2027, 3, 5), {"county": "Kent"})
        prices = predictor.price([Line("403-34751", 5200), Line("Flagging", 300, 41.0)], letting)
        prices.unit_prices(0.8), prices.total(0.8), prices.errors
        predictor.unit_price(Line("Flagging", 300), letting, 0.8)

    `catalogue` finds and searches items, and `past.average` gives their weighted averages. The
    module `explain` has the steps behind a price, its comparables, and an item's past bids.

    dates: the history's first and last, in ISO form.
    vocabulary: for each of the evidence's terms, the attribute's place and the term.
    """

    dates: tuple[str, str]
    attributes: tuple[Attribute, ...]
    index: PriceIndex | SteadyRate
    vocabulary: tuple[tuple[int, str], ...]
    knowledge: MarketSnapshot
    corrections: Corrections
    ranges: Ranges
    past: PastBids

    @property
    def catalogue(self) -> Catalogue:
        return self.knowledge.catalogue

    def letting(self, day: date, attributes: Mapping[str, object] | None = None) -> Letting:
        """Check a contract as typed. An attribute that is left out, None or blank is unknown."""
        refuse_distant_date(day, self.dates, "bids")
        if isinstance(self.index, PriceIndex):
            self.index.require(year_of(day))
        return Letting(day, self._reader.read(attributes or {}))

    def price(self, schedule: Sequence[Line], letting: Letting) -> Prices:
        """Price a contract's lines, each knowing the others. A single line stands alone.

        The latest answers are kept, so many cells that name one schedule price it once.
        """
        return self._cached(tuple(schedule), letting, True)

    def price_each(self, lines: Sequence[Line], letting: Letting) -> Prices:
        """Price lines that are no schedule, such as one item at many quantities for a curve."""
        return self._price(tuple(lines), letting, False)

    def unit_price(
        self, line: Line, letting: Letting, level: float = 0.5, schedule: Sequence[Line] = ()
    ) -> float:
        """One line's unit price at a level from 0.01 to 0.99, as part of a schedule or alone."""
        lines, place = self.placed(line, schedule)
        return self.price(lines, letting).unit_price(place, level)

    def placed(self, line: Line, schedule: Sequence[Line]) -> tuple[tuple[Line, ...], int]:
        """The schedule with the line in it, and its place there.

        It takes the place of the line with its item and quantity, or else of the first with its
        item, and keeps that line's own price unless it has one. Otherwise it is added at the end.
        """
        if line in schedule:
            return tuple(schedule), schedule.index(line)
        lines = list(schedule)
        same = [place for place, each in enumerate(lines) if each.item == line.item]
        if not same and lines and (found := self._found(line)):
            same = [place for place, each in enumerate(lines) if self._found(each) == found]
        if not same:
            return (*lines, line), len(lines)
        place = next((p for p in same if lines[p].quantity == line.quantity), same[0])
        old = lines[place]
        own = line.own_price if line.has_own_price else old.own_price
        limits = line.limits or old.limits
        lines[place] = old._replace(quantity=line.quantity, own_price=own, limits=limits)
        return tuple(lines), place

    def problem(self, line: Line) -> CostcastError | None:
        """Why a line can have no price, if it cannot."""
        return self._checked(line)[1]

    def price_level(self, years: Array) -> Array:
        """The index and the market's level at each date, over those at the history's last."""
        return np.asarray(
            self._inflation(years) * np.exp(self.knowledge.curves.market.level(years))
        )

    def describe(
        self, lines: Sequence[Line], letting: Letting, is_schedule: bool
    ) -> ContractFeatures:
        """The features of lines that all have an item and a quantity."""
        matches = [self._match(line.item, line.unit, line.description) for line in lines]
        item, level, variance = np.array([match[1:] for match in matches]).reshape(-1, 3).T
        quantity = np.array([line.quantity for line in lines], dtype=float)
        year, terms = year_of(letting.day), []
        own = np.array([line.own_price or np.nan for line in lines], dtype=float)
        own = np.log(own / self._inflation(np.array([year])))
        for place, pair in enumerate(zip(self.attributes, letting.values, strict=True)):
            found = attribute_terms(*pair).items()
            known = {self._terms[place, t]: v for t, v in found if (place, t) in self._terms}
            terms.append((np.array(list(known), np.intp), np.array(list(known.values()))))
        described = LineArrays(item.astype(np.intp), level, variance, quantity, own)
        return ContractFeatures(self.knowledge, described, LettingTerms(year, terms), is_schedule)

    def _price(self, lines: tuple[Line, ...], letting: Letting, is_schedule: bool) -> Prices:
        checked = [self._checked(line) for line in lines]
        described = [place for place, (_, _, is_described) in enumerate(checked) if is_described]
        is_schedule = is_schedule and len(described) > 1
        seen = self.describe([lines[place] for place in described], letting, is_schedule)
        year = year_of(letting.day)
        inflation = float(self._inflation(np.array([year]))[0])
        forecasts = np.empty((3, len(described), len(KNOTS)))
        for start in range(0, len(described), _BATCH):
            rows = slice(start, start + _BATCH)
            inputs = seen.inputs(at_knots=True, rows=rows)
            forecast = self.corrections.weighed(inputs, self.corrections.modelled(inputs))
            forecasts[:, rows] = with_allowances(forecast, inputs, math.log(inflation))
        kept = np.array([checked[place][1] is None for place in described], dtype=bool)
        return Prices(
            lines,
            tuple(found for found, _, _ in checked),
            tuple(error for _, error, _ in checked),
            np.array(described, np.intp)[kept],
            LogForecast(*forecasts[:, kept]),
            seen.place[kept],
            seen.lines.quantity[kept],
            seen.lines.own[kept],
            seen.is_lump_sum[kept],
            self.ranges,
            inflation,
            drift(self._years_away(year)),
        )

    def _checked(self, line: Line) -> tuple[PayItem | None, CostcastError | None, bool]:
        """A line's item, why it has no price, and whether it counts in the schedule's features."""
        try:
            found = self._match(line.item, line.unit, line.description).found
        except CostcastError as error:
            return None, error, False
        own = (line.own_price or 0) if line.has_own_price else 0
        if not 0 < line.quantity < _LARGEST:
            fault = f"The quantity of {quoted(line.item)} is {quoted(line.quantity)}."
        elif not 0 <= own < _LARGEST:
            fault = f"The own price of {quoted(line.item)} is {quoted(own)}."
        elif found or own:
            return found, None, True
        else:
            return None, _UnknownItemError(self.catalogue, line), bool(line.unit)
        return found, InputError(f"{fault} Give a number above zero and below 1e15."), False

    def _found(self, line: Line) -> PayItem | None:
        return self._checked(line)[0]

    @cached_property
    def _cached(self) -> Callable[[tuple[Line, ...], Letting, bool], Prices]:
        return lru_cache(maxsize=64)(self._price)

    @cached_property
    def _match(self) -> Callable[[str, str | None, str | None], _Match]:
        return lru_cache(maxsize=20_000)(self._look_up)

    def _look_up(self, name: str, unit: str | None, description: str | None) -> _Match:
        if not name.strip():
            raise InputError("The item is blank. Give its code or its description.")
        catalogue, curves = self.catalogue, self.knowledge.curves
        name, unit, description = catalogue.split(name, unit, description)
        found = catalogue.match(name, unit, description)
        words = words_of(description or "")
        if found and not (words and found.description and words != words_of(found.description)):
            level, variance = curves.levels[found.variant], curves.variances[found.variant]
            return _Match(found, found.item, float(level), float(variance))
        item = found.item if found else catalogue.placeholder(name, unit)
        terms, values = catalogue.terms(found.code if found else name, item, description or "")
        facts = curves.items[item].astype(float)
        level = facts[Fact.PRIOR] + facts[Fact.NOVELTY] * (curves.terms[terms] @ np.array(values))
        return _Match(found, item, float(level), float(facts[Fact.PRIOR_VARIANCE]))

    @cached_property
    def _terms(self) -> dict[tuple[int, str], int]:
        return {term: place for place, term in enumerate(self.vocabulary)}

    @cached_property
    def _reader(self) -> AttributeReader:
        return AttributeReader(self.attributes)

    def _inflation(self, years: Array) -> Array:
        return np.asarray(self.index(years) / self.index(self.past.years[-1:]))

    def _years_away(self, year: float) -> float:
        return max(float(self.past.years[0]) - year, year - float(self.past.years[-1]), 0)


class _UnknownItemError(UnavailableError):
    """An unknown item. Its suggestions are searched for only when the message is read."""

    remedy = Remedy("", "")

    def __init__(self, catalogue: Catalogue, line: Line) -> None:
        self._catalogue, self._line = catalogue, line

    @cached_property
    def cause(self) -> str:  # type: ignore[override]
        return self._catalogue.unknown(self._line.item, self._line.unit).cause

    def within(self, place: str) -> CostcastError:
        return UnavailableError(f"{place}: {self}")
