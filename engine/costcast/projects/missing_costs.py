"""Past projects in which the cost of a trade is unknown.

A model learns from imputed costs, which come from its own training rows. It is scored only on
what each project gives.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from costcast.arrays import Array
from costcast.errors import quoted
from costcast.projects import REMAINDER
from costcast.projects.models.regression import regress

# The imputed totals change the shares that they came from, so the two are iterated.
_PLAIN_ROUNDS, _FITTED_ROUNDS = 20, 2
_FEWEST_TO_FIT, _MOST_TO_FIT = 10, 1500
_LEAST_SHARE = 0.01


@dataclass(frozen=True)
class Costs:
    """amounts: (n, trades), NaN where unknown.

    Where the trade `REMAINDER` is above zero, the project's total is known, and its unknown trades
    lie within that remainder. Any other project with an unknown trade has an unknown total.
    """

    names: tuple[str, ...]
    amounts: Array

    def __getitem__(self, rows: Array) -> "Costs":
        return replace(self, amounts=self.amounts[rows])

    @property
    def given(self) -> Array:
        """(n,): the sum of the known costs."""
        return np.asarray(np.nansum(self.amounts, axis=1))

    @property
    def is_complete(self) -> Array:
        return np.asarray(~np.isnan(self.amounts).any(axis=1))

    @property
    def has_total(self) -> Array:
        return np.asarray(self.is_complete | (self._remainder > 0))

    @property
    def unknown(self) -> Array:
        """(n, trades). A remainder that includes unknown trades is itself unknown."""
        return np.asarray(np.isnan(self.amounts) | np.outer(self._pooled > 0, self._is_remainder))

    @property
    def _is_remainder(self) -> Array:
        return np.array([name == REMAINDER for name in self.names], bool)

    @property
    def _remainder(self) -> Array:
        return np.asarray(np.nansum(self.amounts[:, self._is_remainder], axis=1))

    @property
    def _pooled(self) -> Array:
        """(n,): the amount that a project's unknown trades are known to lie within."""
        return np.where(self.is_complete, 0, self._remainder)

    def imputed(self, inputs: Array | None = None) -> Array:
        """(n, trades), with each unknown cost at the share that the other projects suggest.

        inputs: (n, d), size and then the attributes, which the shares may depend on.
        """
        if self.is_complete.all():
            return self.amounts
        costs = np.nan_to_num(self.amounts)
        fitted = [] if inputs is None else [inputs] * _FITTED_ROUNDS
        for each in [*[None] * _PLAIN_ROUNDS, *fitted]:
            costs = self._filled(self._expected(costs / costs.sum(axis=1, keepdims=True), each))
        return costs

    def _expected(self, shares: Array, inputs: Array | None) -> Array:
        """(n, trades), adding up to 1: each trade's share, learnt where its cost is known."""
        expected, known, pooled = np.zeros_like(shares), ~self.unknown, self._pooled
        for trade in np.flatnonzero(known.any(axis=0)):
            expected[:, trade] = _usual_share(shares[:, trade], known[:, trade], inputs)
        if pooled.any() and not known[:, self._is_remainder].any():
            # No project gives the true remainder, so it is what the unknown trades leave of it.
            left = pooled / self.given - (expected * ~known).sum(axis=1)
            expected[:, self._is_remainder] = max(np.median(left[pooled > 0]), 0)
        expected += 1e-9 * known.any(axis=0) + 1e-9 * self._is_remainder
        return np.asarray(expected / expected.sum(axis=1, keepdims=True))

    def _filled(self, expected: Array) -> Array:
        unknown, pooled = self.unknown, self._pooled
        lacking = (expected * unknown).sum(axis=1)
        totals = np.where(
            pooled > 0,
            pooled / np.maximum(lacking, 1e-300),
            self.given / np.maximum(1 - lacking, _LEAST_SHARE),
        )
        return np.where(unknown, expected * totals[:, None], self.amounts)

    def as_given(self, answers: Array) -> Array:
        """Forecasts (n, members, 1 + trades) of a log rate and shares, for the costs as given.

        Without a total, they become forecasts of the known trades' sum and its split. With one,
        the unknown trades' shares move to the remainder.
        """
        if self.is_complete.all():
            return answers
        shares, gaps = answers[..., 1:].clip(1e-9), np.isnan(self.amounts)[:, None]
        lacking = (shares * gaps).sum(axis=2, keepdims=True)
        kept = shares * ~gaps + lacking * np.outer(self._pooled > 0, self._is_remainder)[:, None]
        part = kept.sum(axis=2, keepdims=True)
        rates = answers[..., :1] + np.log(part / shares.sum(axis=2, keepdims=True))
        return np.concatenate([rates, kept / part], axis=2)

    def notes(self) -> tuple[str, ...]:
        """What the report says of the unknown costs."""
        if self.is_complete.all():
            return ()
        known = ~np.isnan(self.amounts)
        lacking = [name for name, own in zip(self.names, known.T, strict=True) if not own.all()]
        notes = [
            f"Projects with an unknown cost ({listed(lacking)}): {(~self.is_complete).sum():,}. "
            "The model estimates those costs from the other projects, and is scored on known "
            "costs only. Comparables are projects with a known total."
        ]
        trades = np.flatnonzero(~self._is_remainder)
        for one, other in combinations(trades, 2):
            if not (known[:, one] & known[:, other]).any():
                notes.append(
                    f"No project gives both {quoted(self.names[one])} and "
                    f"{quoted(self.names[other])}, and each project is taken to have both. If such "
                    "columns are one trade, give them one heading, or it is counted twice."
                )
                break
        return tuple(notes)


def listed(names: Sequence[str]) -> str:
    return ", ".join(map(quoted, names))


def _usual_share(shares: Array, known: Array, inputs: Array | None) -> Array:
    """(n,) or one for all. Shares are learnt as square roots, as the models learn them."""
    donors = np.flatnonzero(known)[-_MOST_TO_FIT:]
    roots = np.sqrt(shares[donors])
    if inputs is None or len(donors) < _FEWEST_TO_FIT:
        return np.asarray(roots.mean() ** 2)
    blocks = np.hsplit(inputs[donors], [1])
    fit = regress(blocks, roots[:, None], np.ones(len(donors)), np.ones(len(blocks)))
    found = inputs @ np.vstack(fit.weights) + fit.intercept
    return np.asarray(found[:, 0].clip(roots.min(), roots.max()) ** 2)
