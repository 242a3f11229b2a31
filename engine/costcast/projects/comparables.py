"""The past projects nearest to a new one."""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

import numpy as np

from costcast.arrays import Array
from costcast.projects.encoding import Encoder, Features
from costcast.projects.rows import Value

# Of a text's distance, this share comes from the words that a past project lacks, and the rest from
# the principal components, which say little of a short text.
_WORDS_SHARE = 0.75
# Whoever describes the work expects like work, even where the text says little of the price.
_LEAST_TEXT_IMPORTANCE = 0.4
_SIBLING_DAYS = 183


@dataclass(frozen=True)
class Comparable:
    """A past project. `value` is its price, total or ratio, and `adjusted` that at the price date.

    similarity: 1 for the same size and attributes, and about 0.37 for a project picked at random.
    costs: its cost by trade in the prices of its day, where the history has trades; None if
        unknown.
    """

    label: int | str
    day: date | None
    size: float
    value: float
    adjusted: float
    similarity: float
    attributes: dict[str, Value]
    costs: tuple[float | None, ...]

    def is_sibling(self, other: "Comparable", size_is_money: bool) -> bool:
        """Whether both seem to be of one scheme, or one contract that was let twice.

        The buildings of a scheme repeat a size, a total or a unit rate. Unrelated contracts often
        share a round price, so they must repeat their size and most of their attributes.
        """
        if self.day and other.day and abs((self.day - other.day).days) > _SIBLING_DAYS:
            return False
        figures = ((each.size, each.value, each.value / each.size) for each in (self, other))
        repeats = [math.isclose(*pair, rel_tol=1e-5) for pair in zip(*figures, strict=True)]
        same = [value == other.attributes[name] for name, value in self.attributes.items()]
        same_size = repeats[0] and 2 * sum(same) > len(same)
        return same_size or (all(repeats) if size_is_money else any(repeats[1:]))


@dataclass(frozen=True)
class Archive:
    """Every usable past project whose value is known.

    places: (n, d) dense features. known: (n, attributes). years: (n,).
    importance: (1 + attributes,): how much each attribute counts in a distance, then size.
    records: one JSON list for each project, in UTF-8, cut at `ends`. Only the nearest are read.
    words: (n, t / 8), a bit for each term of its free texts. Models before release 0.3 have none.
    skips_siblings: whether only the nearest of several siblings is a comparable.
    """

    places: Array
    known: Array
    years: Array
    importance: Array
    records: Array
    ends: Array
    words: Array | None = None
    skips_siblings: bool = False

    @staticmethod
    def written(records: Sequence[Sequence[Any]]) -> tuple[Array, Array]:
        lines = [json.dumps(record).encode() for record in records]
        return np.frombuffer(b"".join(lines), np.uint8), np.cumsum([0, *map(len, lines)])

    def record(self, place: int) -> Any:
        return json.loads(self.records[self.ends[place] : self.ends[place + 1]].tobytes())

    def with_attribute(self, added: Sequence[Value]) -> "Archive":
        """With one more value (n,) in each record, to be shown and left out of distances."""
        records = [self.record(place) for place in range(len(added))]
        for (*_, values, _costs), value in zip(records, added, strict=True):
            values.append(None if isinstance(value, float) and math.isnan(value) else value)
        written, ends = self.written(records)
        return replace(self, records=written, ends=ends)

    def similarities(self, encoder: Encoder, project: Features, others: Array | None) -> Array:
        """(n,), judged on size, date and the attributes that the one new project gives.

        others: (n,), further squared distances that average 2, which count as much as the rest.
        """
        by_words = np.append(encoder.is_text & (self.words is not None), False)
        weights = np.maximum(self.importance, _LEAST_TEXT_IMPORTANCE * by_words)
        weights *= np.append(project.known[0], True)
        weights /= weights.sum()
        of_words = weights * by_words * _WORDS_SHARE
        of_columns = (weights - of_words)[encoder.owners].astype(np.float32)
        gaps = self.places - project.dense[0].astype(np.float32)
        apart = (np.square(gaps, out=gaps) @ of_columns).astype(float)
        for place in np.flatnonzero(of_words):
            own = encoder.words(project)[0] * (encoder.term_owners == place)
            apart += of_words[place] * self._lacking(own)
        # A missing value was imputed near the mean, so it would look close to everything.
        apart += ~self.known @ weights[:-1]
        if others is not None:
            apart = (apart + others) / 2
        age = np.abs(self.years - np.clip(project.rows.year[0], self.years.min(), self.years.max()))
        return np.asarray(np.exp(-np.sqrt(apart / 2 + (age / 30) ** 2)))

    def _lacking(self, rarity: Array) -> Array:
        """(n,): how much of a text (t,) each project lacks. Like a squared gap, it averages 2."""
        assert self.words is not None
        terms = np.flatnonzero(rarity)
        is_held = (self.words[:, terms // 8] >> (7 - terms % 8).astype(np.uint8)) & 1
        lacking = (1 - is_held) @ rarity[terms]
        return np.asarray(2 * lacking / (lacking.mean() + 1e-9))
