"""What an edition stores and a cell runs. Nothing here needs more than NumPy."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from costcast.arrays import Array
from costcast.errors import InputError, quoted
from costcast.phrases import some_of
from costcast.projects.attributes import Attribute, AttributeReader
from costcast.projects.comparables import Archive, Comparable
from costcast.projects.encoding import TermCode
from costcast.projects.forecaster import Forecaster, Predictions
from costcast.projects.price_level import (
    PriceIndex,
    SteadyRate,
    distant_date_warning,
    refuse_distant_date,
)
from costcast.projects.rows import Project, Rows, year_of
from costcast.projects.spread import Spread, values_at
from costcast.projects.storage import Storable, unpack

_DRIVERS = 5
# The names of the drivers that are not attributes.
TYPICAL, DATE, MARKET, SIZE = "Typical project", "Date", "Market level", "Size"
OTHERS = "Other attributes"


class Driver(NamedTuple):
    name: str
    factor: float


@dataclass(frozen=True)
class Working:
    """How P50 comes about: `baseline` times every driver's factor.

    rate: the rule's price per unit of size, or its ratio. baseline: what the rule answers.
    warnings: by attribute name, or by the predictor's `size.name` or `date_name`.
    """

    model: str
    rule: str
    rate: float
    baseline: float
    drivers: tuple[Driver, ...]
    p50: float
    warnings: dict[str, str]


@dataclass(frozen=True)
class Predictor(Storable):
    """A fitted model of a value that grows with size. Answers are in the prices of each date.

    model: the names of its candidates. rule, rate: the estimator's rule and its value per size.
    size_is_money: whether an index moves the size as it moves the value.
    dates: the history's first and last, in ISO form, or None if it has none.
    weights: (members, 1 + trades).
    """

    model: str
    rule: str
    rate: float
    size: Attribute
    size_is_money: bool
    date_name: str
    dates: tuple[str, str] | None
    attributes: tuple[Attribute, ...]
    index: PriceIndex | SteadyRate | None
    forecaster: Forecaster
    weights: Array
    spread: Spread
    archive: Archive

    @property
    def contract_types(self) -> tuple[str, ...]:
        """The types that its formulas take as an argument, the most frequent first."""
        return ()

    def project(self, size: float, day: date, attributes: Mapping[str, object]) -> Project:
        """Check one project as typed. An attribute that is left out, None or blank is unknown."""
        if not (math.isfinite(size) and size > 0):
            raise InputError(f"The size {quoted(size)} is not above zero. Give a positive number.")
        self._check_date(day)
        return Project(float(size), day, self._reader.read(attributes))

    def quantiles(self, projects: Sequence[Project], levels: ArrayLike) -> Array:
        """(n,): each project's value at its own level, or at one level for all: 0.01 to 0.99."""
        return values_at(self.curves(projects), levels)

    def curves(self, projects: Sequence[Project]) -> Array:
        """(n, odds): the logs of each project's quantiles, for `spread.values_at`."""
        rows = self._rows(projects)
        return self._curves(projects, rows, self.forecaster(rows))

    def _curves(self, projects: Sequence[Project], rows: Rows, predictions: Predictions) -> Array:
        rates = self.spread(predictions.blend(self.weights)[:, 0], predictions, rows.year)
        return np.asarray(rates + np.log(self._scale(projects))[:, None])

    def working(self, project: Project) -> Working:
        """Each driver is the change in the rate at P50 from one of `_steps` to the next."""
        names, steps = zip(*self._steps(project), strict=True)
        medians = self.quantiles(steps, 0.5)
        rates = np.append(self.rate, medians / self._units(steps))
        drivers = list(map(Driver, names, (rates[1:] / rates[:-1]).tolist()))
        if self.index and not self.size_is_money:
            # The date's factor is the index alone, so that a reader can check it.
            inflation = float(self._inflation(np.array([year_of(project.day)]))[0])
            market = Driver(MARKET, drivers[1].factor / inflation)
            drivers[1] = Driver(DATE, inflation)
            if abs(market.factor - 1) > 1e-12:
                drivers.insert(2, market)
        baseline = self.rate * float(self._units([project])[0])
        p50, warnings = float(medians[-1]), self.warnings(project)
        return Working(self.model, self.rule, self.rate, baseline, tuple(drivers), p50, warnings)

    def _steps(self, project: Project) -> Iterator[tuple[str, Project]]:
        """From a project of median size at the history's end to this one, one change at a time.

        The date changes first, then the size, and then each attribute, the largest effect first.
        """

        def knowing(places: list[int]) -> Project:
            values = (v if place in places else None for place, v in enumerate(project.values))
            return replace(project, values=tuple(values))

        typical = replace(knowing([]), size=self.size.median or project.size)
        if self.dates:
            yield TYPICAL, replace(typical, day=date.fromisoformat(self.dates[1]))
            growth = self._inflation(np.array([year_of(project.day)]))[0]
            yield DATE, replace(typical, size=typical.size * (growth if self.size_is_money else 1))
        else:
            yield TYPICAL, typical
        yield SIZE, knowing([])
        given = [place for place, value in enumerate(project.values) if value is not None]
        alone = np.log(self.quantiles([knowing([]), *(knowing([p]) for p in given)], 0.5))
        order = [given[rank] for rank in np.argsort(-np.abs(alone[1:] - alone[0]), kind="stable")]
        for count, place in enumerate(order[:_DRIVERS], 1):
            yield self.attributes[place].name, knowing(order[:count])
        if len(order) > _DRIVERS:
            yield OTHERS, project

    def warnings(self, project: Project) -> dict[str, str]:
        """Warnings by field, for values that are outside the history's experience."""
        pairs = zip((self.size, *self.attributes), (project.size, *project.values), strict=True)
        warnings = {attribute.name: attribute.warning(value) for attribute, value in pairs}
        for attribute, code, text in self._texts(project):
            if attribute.kind == "text":
                warnings[attribute.name] = _unknown_words_warning(code, text)
            elif warnings[attribute.name]:
                use = (
                    "Only its familiar words count." if code.knows(text) else "It counts as blank."
                )
                warnings[attribute.name] = f"{warnings[attribute.name]} {use}"
        if self.dates and (warning := distant_date_warning(project.day, self.dates)):
            warnings[self.date_name] = warning
        return {name: text for name, text in warnings.items() if text}

    def unused(self, project: Project) -> list[str]:
        """The attributes that are given, but count as blank since no word of theirs is familiar."""
        return [each.name for each, code, text in self._texts(project) if not code.knows(text)]

    def comparables(self, project: Project, count: int) -> tuple[Comparable, ...]:
        """The nearest past projects, nearest first. Of siblings, only the nearest is listed."""
        found: list[Comparable] = []
        seen: list[Comparable] = []
        for past in self._nearest(project):
            if len(found) == count:
                break
            is_repeat = self.archive.skips_siblings and any(
                past.is_sibling(other, self.size_is_money) for other in seen
            )
            if not is_repeat:
                found.append(past)
            seen.append(past)
        return tuple(found)

    def _nearest(self, project: Project) -> Iterator[Comparable]:
        if not len(self.archive.years):
            return
        encoder, rows = self.forecaster.encoder, self._rows([project])
        near = self.archive.similarities(encoder, encoder(rows), self._other_distances(project))
        moves = self._price_level(rows.year) / self._price_level(self.archive.years)
        names = [attribute.name for attribute in self.attributes]
        for place in np.argsort(-near, kind="stable"):
            label, day, size, value, values, costs = self.archive.record(place)
            day, known = day and date.fromisoformat(day), dict(zip(names, values, strict=False))
            adjusted, alike = value * float(moves[place]), float(near[place])
            yield Comparable(label, day, size, value, adjusted, alike, known, (*costs,))

    def _other_distances(self, project: Project) -> Array | None:
        """(past projects,): squared distances in something other than the attributes, if any."""
        return None

    def _texts(self, project: Project) -> Iterator[tuple[Attribute, TermCode, str]]:
        """Each text or category that the project gives."""
        codes = self.forecaster.encoder.codes
        for attribute, code, value in zip(self.attributes, codes, project.values, strict=False):
            if isinstance(code, TermCode) and isinstance(value, str):
                yield attribute, code, value

    @cached_property
    def _reader(self) -> AttributeReader:
        return AttributeReader(self.attributes)

    def _check_date(self, day: date) -> None:
        if self.dates:
            refuse_distant_date(day, self.dates, "projects")
        if isinstance(self.index, PriceIndex):
            self.index.require(year_of(day))

    def _inflation(self, years: Array) -> Array:
        """The price level at each date, divided by that at the history's last date."""
        if self.index is None:
            return np.ones(len(years))
        return np.asarray(self.index(years) / self.index(np.array(self.spread.span[1:])))

    def _price_level(self, years: Array) -> Array:
        if self.index:
            return self._inflation(years)
        return np.asarray(np.exp(self.forecaster.bare.trend.level(years)))

    def _rows(self, projects: Sequence[Project]) -> Rows:
        rows = Rows.of(projects, len(self.forecaster.encoder.codes))
        if self.size_is_money:
            return replace(rows, size=rows.size / self._inflation(rows.year))
        return rows

    def _units(self, projects: Sequence[Project]) -> Array:
        """What the rule's rate is multiplied by."""
        return np.array([project.size for project in projects], dtype=float)

    def _scale(self, projects: Sequence[Project]) -> Array:
        """What the model's rate is multiplied by."""
        if self.size_is_money:
            return self._units(projects)
        years = np.array([year_of(project.day) for project in projects])
        return np.asarray(self._units(projects) * self._inflation(years))


def _unknown_words_warning(code: TermCode, text: str) -> str | None:
    if not code.knows(text):
        return "The model has learnt none of these words from the history, so it counts as blank."
    if words := code.unknown_words(text):
        listed = some_of([quoted(word) for word in words])
        return f"These words are absent or rare in the history, and count as unknown: {listed}."
    return None


def load_predictor(facts: Mapping[str, Any], arrays: Mapping[str, Array]) -> Predictor:
    """The predictor, of whichever subject, that `stored()` gave these for."""
    predictor: Predictor = unpack(dict(facts), arrays)
    return predictor
