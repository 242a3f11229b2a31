"""How a cost's spending is spread over the periods of an index."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from costcast.arrays import Array, Floats

# The share of a cost that is spent once a share of the time has passed.
Profile = Callable[[Floats], Floats]


def even(time: Floats) -> Floats:
    return time


def s_curve(time: Floats) -> Floats:
    return time * time * (3 - 2 * time)


def sliced(weights: list[float]) -> Profile:
    """Equal slices of the time, each taking its weight's share evenly."""
    spent = np.cumsum([0, *weights]) / sum(weights)
    return lambda time: np.interp(time, np.linspace(0, 1, len(spent)), spent)


class Spending(NamedTuple):
    """A cost's spending over consecutive columns, each of `months`. By default it is all at once.

    It begins `offset` months after the start of the column `first`, and takes `duration` months.
    """

    first: int
    columns: int = 1
    months: int = 1
    offset: float = 0.0
    duration: float = 1.0
    profile: Profile = even

    @property
    def last(self) -> int:
        return self.first + self.columns - 1

    @property
    def shares(self) -> Floats:
        """The share of the cost in each of its columns."""
        return _own_shares(*self[1:])


def share_table(spendings: Sequence[Spending]) -> tuple[int, Floats]:
    """The earliest column, and each spending's shares from there on, as (spendings, columns)."""
    *numbers, profiles = zip(*spendings, strict=True)
    firsts, columns, *timing = (np.array(each)[:, None] for each in numbers)
    edges = np.arange(firsts.min(), (firsts + columns).max() + 1)
    shares = np.empty((len(spendings), len(edges) - 1))
    for profile in set(profiles):
        rows = np.flatnonzero([each is profile for each in profiles])
        shares[rows] = _shares(edges - firsts[rows], *(each[rows] for each in timing), profile)
    return int(edges[0]), shares


@lru_cache(maxsize=4096)
def _own_shares(columns: int, *timing: Any) -> Floats:
    return _shares(np.arange(columns + 1), *timing)


def _shares(edges: Array, *timing: Any) -> Floats:
    """`edges` count columns from a spending's first. `timing` holds the rest of its fields."""
    months, offset, duration, profile = timing
    spent: Floats = profile(np.minimum(np.maximum((months * edges - offset) / duration, 0), 1))
    return spent[..., 1:] - spent[..., :-1]
