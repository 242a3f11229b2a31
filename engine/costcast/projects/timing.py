"""How a date moves a price: by a linked index, and by the history's own trend and season."""

from dataclasses import dataclass

import numpy as np

from costcast.arrays import Array
from costcast.errors import InputError
from costcast.periods import Period


@dataclass(frozen=True)
class PriceIndex:
    """An index with a value for every month or quarter, from the period with ordinal `first`."""

    per_year: int
    first: int
    values: Array

    def __call__(self, years: Array) -> Array:
        """The value of the period that holds each date."""
        places = np.floor(years * self.per_year).astype(int) - self.first
        outside = places[(places < 0) | (places >= len(self.values))]
        if len(outside):
            asked, first, last = (
                Period(self.per_year, self.first + int(place))
                for place in (outside[0], 0, len(self.values) - 1)
            )
            raise InputError(
                f"The linked index runs from {first} to {last}, so it has no value for {asked}. "
                "Use a date in that span, or link a longer index."
            )
        return np.asarray(self.values[places])


def seasons(years: Array) -> Array:
    """(n, 4): a yearly wave and, at half its height, a half-yearly one."""
    turn = 2 * np.pi * years
    return np.column_stack([np.sin(turn), np.cos(turn), np.sin(2 * turn) / 2, np.cos(2 * turn) / 2])


@dataclass(frozen=True)
class Trend:
    """A log level by date: straight lines between `levels` at `years`, plus a season (4,)."""

    years: Array
    levels: Array
    season: Array

    def level(self, years: Array) -> Array:
        return np.asarray(np.interp(years, self.years, self.levels))

    def __call__(self, years: Array) -> Array:
        return np.asarray(self.level(years) + seasons(years) @ self.season)
