"""The ensemble's point models, and the fallback for projects with missing attributes."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from costcast.arrays import Array
from costcast.projects.encoding import Encoder
from costcast.projects.models.ensemble import GaussianProcess, PointModel, Rule, unrooted
from costcast.projects.models.missing_attributes import MissingAttributes
from costcast.projects.rows import Rows

# The members answer alone once the given attributes explain this share of what all would explain.
_ENOUGH_EXPLAINED = 0.3
_BATCH = 2000


class Predictions(NamedTuple):
    """answers: (n, members, 1 + trades).

    informed: (n,), the share of the explained variance that the given attributes account for.
    width_inputs: (n, 2), which predict the size of the error: the size column and the roughness.
    dense: (n, d), the encoded projects, by which like projects are found.
    """

    answers: Array
    informed: Array
    width_inputs: Array
    dense: Array

    def blend(self, weights: Array) -> Array:
        """(n, 1 + trades), from weights (members, 1 + trades)."""
        return np.asarray((self.answers * weights).sum(axis=1))


@dataclass(frozen=True)
class Forecaster:
    """`bare` knows size and date only. `partial` corrects it for the attributes that are given.

    alone: whether the members answer even with no attributes, as a paper's model does.
    span: the years within which the date counts. Beyond them the answer stays as at the nearer end.
    keeps_rules: whether a rule keeps its own answer when attributes are missing.
    """

    encoder: Encoder
    bare: GaussianProcess
    partial: MissingAttributes
    members: tuple[PointModel, ...]
    alone: bool
    span: tuple[float, float] | None = None
    keeps_rules: bool = False

    @property
    def is_rule(self) -> Array:
        """(members,): which members give every project the same answer."""
        return np.array([isinstance(member, Rule) for member in self.members])

    def __call__(self, rows: Rows) -> Predictions:
        rows = replace(rows, year=rows.year.clip(*self.span)) if self.span else rows
        starts = range(0, max(len(rows), 1), _BATCH)
        batches = [self._predictions(rows[start : start + _BATCH]) for start in starts]
        return Predictions(*map(np.concatenate, zip(*batches, strict=True)))

    def _predictions(self, rows: Rows) -> Predictions:
        features = self.encoder(rows)
        corrections, informed = self.partial(self.encoder, features)
        plain = unrooted(self.bare(features) + corrections)
        answers = np.repeat(plain[:, None], len(self.members), axis=1)
        member_share = np.minimum(informed / _ENOUGH_EXPLAINED + self.alone, 1)
        if member_share.max(initial=0) > 1e-12:
            full = np.stack([member(features) for member in self.members], axis=1)
            answers += member_share[:, None, None] * (full - answers)
        for place, member in enumerate(self.members):
            if self.keeps_rules and isinstance(member, Rule):
                answers[:, place] = member(features)
        width_inputs = np.hstack([features.dense[:, :1], self.partial.roughness(features.dense)])
        return Predictions(answers, informed, width_inputs, features.dense)
