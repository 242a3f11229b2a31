"""The paper's network as it is stored and run."""

from dataclasses import dataclass, replace

import numpy as np

from costcast.arrays import Array
from costcast.projects.encoding import Features
from costcast.projects.models.network import Networks
from costcast.projects.models.variables import Variables
from costcast.projects.rows import Rows


def inputs_of(variables: Variables, rows: Rows) -> Array:
    """(n, d): the variables, then the date in years."""
    return np.column_stack([variables(rows), rows.year])


@dataclass(frozen=True)
class CostNetwork:
    """The paper's network, whose outputs are money: each trade's cost, then the total.

    The answer is the sum of the trades, none below zero, held within the history's unit `rates`.
    What it lacks of the lowest rate is made up in the history's average `split` (trades,).
    A date is held within `years`, as the variables are within their limits.
    """

    variables: Variables
    years: tuple[float, float]
    network: Networks
    rates: tuple[float, float]
    split: Array

    def __call__(self, features: Features) -> Array:
        rows, (lowest, highest) = features.rows, self.rates
        inputs = inputs_of(self.variables, replace(rows, year=rows.year.clip(*self.years)))
        trades = self.network(inputs)[:, :-1].clip(0) / rows.size[:, None]
        trades += (lowest - trades.sum(axis=1, keepdims=True)).clip(0) * self.split
        total = trades.sum(axis=1, keepdims=True)
        return np.hstack([np.log(total.clip(max=highest)), trades / total])
