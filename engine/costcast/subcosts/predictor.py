"""A project's total and its split by trade."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from costcast.projects.predictor import Predictor
from costcast.projects.rows import Project
from costcast.projects.storage import Array


@dataclass(frozen=True)
class SubcostPredictor(Predictor):
    """Quantiles are of the total. `costs` names the trades."""

    costs: tuple[str, ...]

    def shares(self, projects: Sequence[Project]) -> Array:
        """(n, trades): never negative, and adding up to 1. They hold at every percentile."""
        shares = self.forecaster(self._rows(projects)).blend(self.weights)[:, 1:].clip(0)
        return np.asarray(shares / shares.sum(axis=1, keepdims=True))
