"""What is known about a project before it is priced, and the checking of typed values."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Literal

import numpy as np

from costcast.errors import InputError, UnavailableError, quoted
from costcast.names import plain, suggestion
from costcast.phrases import column_label
from costcast.projects.rows import Value

Kind = Literal["number", "category", "text"]
_FLOATS = (float, np.floating)
_ANSWERS = {"true": "yes", "y": "yes", "1": "yes", "false": "no", "n": "no", "0": "no"}


def as_text(value: object) -> str | None:
    """A cell as a category or text: 4.0 is "4", and a blank is None."""
    if isinstance(value, _FLOATS):
        return None if math.isnan(value) else f"{value:.15g}"
    return None if value is None else str(value).strip() or None


@lru_cache(maxsize=2048)
def category_key(text: str) -> str:
    """What two spellings of one category share: "04" and "4", or "Yes" and TRUE."""
    key = plain(text)
    if key.replace(".", "", 1).isdecimal() and len(key) < 16:
        key = f"{float(key):.15g}"
    return _ANSWERS.get(key, key)


@dataclass(frozen=True)
class Attribute:
    """One column of a history, with what a form needs.

    filled: the share of past projects that give it.
    low, median, high: of a number.
    categories: most frequent first.
    least, most: the bounds of what a number can be, where there are any.
    """

    name: str
    kind: Kind
    filled: float
    low: float | None = None
    median: float | None = None
    high: float | None = None
    categories: tuple[str, ...] = ()
    least: float | None = None
    most: float | None = None

    @cached_property
    def _spellings(self) -> dict[str, str]:
        return {category_key(category): category for category in self.categories}

    def read(self, value: object) -> Value:
        """A typed value as the history spells it, or None for a blank."""
        if self.kind == "number" and type(value) is float and value.is_integer():
            return self._possible(value)
        text = as_text(value)
        if text is None or self.kind == "text":
            return text
        if self.kind == "category":
            return self._spellings.get(category_key(text), text)
        try:
            number = float(text)
        except ValueError:
            number = math.nan
        if math.isfinite(number):
            return self._possible(number)
        if self.low in (0, 1) and self.high in (0, 1) and category_key(text) in ("yes", "no"):
            return float(category_key(text) == "yes")
        raise InputError(
            f"{quoted(self.name)} is a number, and {quoted(value)} is not. "
            "Give a number without a unit, or leave it blank."
        )

    def _possible(self, number: float) -> float:
        if self.least is not None and number < self.least:
            fault = "it is never negative"
        elif self.most is not None and number > self.most:
            fault = f"the most allowed is {self.most:,.10g}"
        else:
            return number
        raise InputError(
            f"{quoted(self.name)} cannot be {number:,.10g}: {fault}. Past projects run from "
            f"{self.low:,.10g} to {self.high:,.10g}. Check its sign and unit, or leave it blank."
        )

    def warning(self, value: Value) -> str | None:
        """A warning if the value is an unseen category, or far outside the history's range."""
        if isinstance(value, str) and self.kind == "category":
            if category_key(value) in self._spellings:
                return None
            near = suggestion(value, self.categories)
            return f"No past project has {quoted(value)}.{near}"
        if isinstance(value, float) and self.low is not None and self.high is not None:
            margin = (self.high - self.low) / 10
            below = value < self.low - margin or value < self.low / 2 > 0 or value < 0 <= self.low
            if below or value > self.high + margin:
                span = f"{self.low:,.10g} to {self.high:,.10g}"
                return f"{value:,.10g} is far outside the history, which runs from {span}."
        return None


class AttributeReader:
    """Finds a model's attributes by the names that people type, and checks their values."""

    def __init__(self, attributes: Sequence[Attribute]) -> None:
        self._attributes = attributes
        self._names = names = [attribute.name for attribute in attributes]
        # A template's cells hold the labels. A name always wins over another attribute's label.
        spellings = [*map(plain, map(column_label, names)), *map(plain, names), *names]
        self._places = {key: number % len(names) for number, key in enumerate(spellings)}

    def place(self, name: str) -> int:
        key = name if name in self._places else plain(name)
        if key not in self._places:
            raise UnavailableError(
                f"The history has no attribute {quoted(name)}.{suggestion(name, self._names)} "
                f"It has: {', '.join(self._names) or 'none'}."
            )
        return self._places[key]

    def read(self, given: Mapping[str, object]) -> tuple[Value, ...]:
        """A value for each attribute, which is None where it is left out or blank."""
        values: list[Value] = [None] * len(self._attributes)
        for name, typed in given.items():
            place = self.place(name)
            if (value := self._attributes[place].read(typed)) is not None:
                if values[place] not in (None, value):
                    raise InputError(f"{quoted(name)} is given twice. Keep one value.")
                values[place] = value
        return tuple(values)
