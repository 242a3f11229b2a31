"""A project's total and its split by trade."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date

import numpy as np
from numpy.typing import ArrayLike

from costcast.arrays import Array
from costcast.projects.comparables import Comparable
from costcast.projects.predictor import Predictor
from costcast.projects.rows import Project
from costcast.projects.spread import values_at
from costcast.subcosts.absence import Absence
from costcast.subcosts.levelling import Levelling


@dataclass(frozen=True)
class SubcostPredictor(Predictor):
    """Quantiles are of the total. `costs` names the trades.

    With `levelling`, the model is in one place's prices, and the last attribute is the place.
    """

    costs: tuple[str, ...]
    absence: Absence
    levelling: Levelling | None = None

    def project(self, size: float, day: date, attributes: Mapping[str, object]) -> Project:
        project = super().project(size, day, attributes)
        if self.levelling and isinstance(place := project.values[-1], str):
            values = (*project.values[:-1], self.levelling.places.find(place))
            return replace(project, values=values)
        return project

    def warnings(self, project: Project) -> dict[str, str]:
        warnings = super().warnings(project)
        if self.levelling and project.values[-1] is None:
            where = f"With no place given, the cost is in the prices of {self.levelling.reference}."
            warnings[self.attributes[-1].name] = where
        return warnings

    def split(self, projects: Sequence[Project], levels: ArrayLike) -> tuple[Array, Array]:
        """The totals (n,) as `quantiles` gives them, and the trades' shares (n, trades).

        Shares are never negative, add up to 1, and are the same at every level.
        """
        rows = self._rows(projects)
        predictions = self.forecaster(rows)
        totals = values_at(self._curves(projects, rows, predictions), levels)
        shares = predictions.blend(self.weights)[:, 1:].clip(1e-18)
        return totals, self.absence(rows.values, shares / shares.sum(axis=1, keepdims=True))

    def _scale(self, projects: Sequence[Project]) -> Array:
        scale = super()._scale(projects)
        if self.levelling:
            scale = scale * np.array([self.levelling.factor(each.values[-1]) for each in projects])
        return scale

    def _nearest(self, project: Project) -> Iterator[Comparable]:
        """Each has its own place's costs, and is adjusted to the project's place."""
        for past in super()._nearest(project):
            if self.levelling:
                own = self.levelling.factor(past.attributes[self.attributes[-1].name])
                costs = tuple(cost and own * cost for cost in past.costs)
                adjusted = past.adjusted * self.levelling.factor(project.values[-1])
                past = replace(past, value=own * past.value, adjusted=adjusted, costs=costs)
            yield past
