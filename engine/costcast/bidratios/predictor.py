"""The distribution of the low bid over the owner's estimate."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np
from numpy.typing import ArrayLike

from costcast.arrays import Array
from costcast.errors import InputError, UnavailableError, quoted
from costcast.projects.forecaster import Predictions
from costcast.projects.models.evaluators import Linear
from costcast.projects.predictor import Predictor
from costcast.projects.rows import Project, Rows
from costcast.projects.spread import MIDDLE, ODDS, logistic

# The ratios between which an estimate counts as good.
WITHIN = (0.9, 1.1)


@dataclass(frozen=True)
class Competition:
    """What the number of bidders adds to a forecast that was made without it.

    expected: the log number of bidders, from the dense features.
    slope: d log(ratio) / d log(bidders). narrowing: the spread with bidders given / that without.
    """

    expected: Linear
    slope: float
    narrowing: float


@dataclass(frozen=True)
class BidRatioPredictor(Predictor):
    """Answers are ratios, and size is the estimate.

    contract_type, bidders: the names of those attributes, if any. Bidders is the last attribute.
    """

    contract_type: str | None
    bidders: str | None
    competition: Competition | None

    @property
    def contract_types(self) -> tuple[str, ...]:
        return next((a.categories for a in self.attributes if a.name == self.contract_type), ())

    def project(self, size: float, day: date, attributes: Mapping[str, object]) -> Project:
        project = super().project(size, day, attributes)
        if self.contract_type:
            place = self._reader.place(self.contract_type)
            if unknown := self.attributes[place].warning(project.values[place]):
                known = ", ".join(self.contract_types[:10])
                raise UnavailableError(f"{unknown} Leave the contract type blank, or use: {known}.")
        if self.bidders and isinstance(count := project.values[-1], float) and count < 1:
            raise InputError(f"A letting cannot have {quoted(count)} bidders. Give 1 or more.")
        return project

    def chance(
        self, projects: Sequence[Project], at_least: ArrayLike | None, at_most: ArrayLike | None
    ) -> Array:
        """(n,): the probability of a ratio between the bounds. None or NaN is no bound."""
        curves = self.curves(projects)

        def below(bounds: ArrayLike | None, unbounded: float) -> Array:
            ratios = np.broadcast_to(np.asarray(bounds, dtype=float), len(projects))
            logs = np.log(np.maximum(ratios, 1e-300))
            # The log-odds are linear between two quantiles, and go on so past the outermost.
            upper = (curves < logs[:, None]).sum(axis=1).clip(1, len(ODDS) - 1)
            low, high = (curves[np.arange(len(curves)), place] for place in (upper - 1, upper))
            odds = ODDS[upper - 1] + (ODDS[1] - ODDS[0]) * (logs - low) / (high - low)
            return np.where(np.isnan(ratios), unbounded, logistic(odds))

        return np.asarray(np.maximum(below(at_most, 1) - below(at_least, 0), 0))

    def _curves(self, projects: Sequence[Project], rows: Rows, predictions: Predictions) -> Array:
        curves = super()._curves(projects, rows, predictions)
        given = [k for k, p in enumerate(projects) if self.bidders and p.values[-1] is not None]
        if self.competition and given:
            counts = np.array([projects[k].values[-1:] for k in given], dtype=float)
            bidders = np.log(np.clip(counts, 1, self.attributes[-1].high))
            expected = self.competition.expected(predictions.dense[given])
            shift = self.competition.slope * (bidders - expected)
            middle = curves[given, MIDDLE, None]
            curves[given] = middle + shift + (curves[given] - middle) * self.competition.narrowing
        return curves

    def _units(self, projects: Sequence[Project]) -> Array:
        return np.ones(len(projects))

    def _price_level(self, years: Array) -> Array:
        """An index moves bids and estimates alike, so only the market moves a ratio."""
        return np.asarray(np.exp(self.forecaster.bare.trend.level(years)))
