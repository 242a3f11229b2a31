"""Projects, one at a time as a cell gives them and in columns as a model takes them."""

import calendar
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import lru_cache

import numpy as np

from costcast.arrays import Array

Value = float | str | None


@dataclass(frozen=True)
class Project:
    """A checked project: one value for each of its predictor's attributes, None if unknown."""

    size: float
    day: date
    values: tuple[Value, ...]


@lru_cache(maxsize=4096)
def year_of(day: date) -> float:
    """The middle of a day in years, each month being a twelfth: July 2027 starts at 2027.5."""
    days = calendar.monthrange(day.year, day.month)[1]
    return day.year + (day.month - 1 + (day.day - 0.5) / days) / 12


@dataclass(frozen=True)
class Rows:
    """Projects in columns.

    size: (n,), in the prices of the history's last date where it is money and there is an index.
    year: (n,), as `year_of` counts.
    values: (n, attributes) objects: a float, a string, or None where unknown.
    """

    size: Array
    year: Array
    values: Array

    @classmethod
    def of(cls, projects: Sequence[Project], width: int) -> "Rows":
        """The projects with their first `width` attributes."""
        values = np.array([project.values[:width] for project in projects], dtype=object)
        return cls(
            np.array([project.size for project in projects], dtype=float),
            np.array([year_of(project.day) for project in projects], dtype=float),
            values.reshape(len(projects), width),
        )

    def __len__(self) -> int:
        return len(self.size)

    def __getitem__(self, chosen: Array | slice) -> "Rows":
        return Rows(self.size[chosen], self.year[chosen], self.values[chosen])

    def bare(self) -> "Rows":
        """The same projects with every attribute unknown."""
        return replace(self, values=np.full(self.values.shape, None))
