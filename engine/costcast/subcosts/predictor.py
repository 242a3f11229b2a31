"""A project's total and its split by trade."""

from collections.abc import Sequence
from dataclasses import dataclass

from costcast.arrays import Array
from costcast.projects.predictor import Predictor
from costcast.projects.rows import Project
from costcast.subcosts.absence import Absence


@dataclass(frozen=True)
class SubcostPredictor(Predictor):
    """Quantiles are of the total. `costs` names the trades."""

    costs: tuple[str, ...]
    absence: Absence

    def shares(self, projects: Sequence[Project]) -> Array:
        """(n, trades): never negative, and adding up to 1. They hold at every percentile."""
        rows = self._rows(projects)
        shares = self.forecaster(rows).blend(self.weights)[:, 1:].clip(1e-18)
        return self.absence(rows.values, shares / shares.sum(axis=1, keepdims=True))
