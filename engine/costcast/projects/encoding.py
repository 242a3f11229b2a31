"""Attributes as numbers: scaled values, term weights, and imputed values where one is missing."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, dropwhile, repeat

import numpy as np

from costcast.arrays import Array
from costcast.projects import glossary
from costcast.projects.attributes import Attribute, category_key
from costcast.projects.descriptions import (
    Glossary,
    Stemmer,
    category_terms,
    five_letter_terms,
    stemmer_for,
    with_opening,
)
from costcast.projects.rows import Rows

_TERMS, _TERMS_IN_ALL = 400, 1600
# Principal components. The time of a fit grows with the cube of their total.
_COMPONENTS, _COMPONENTS_IN_ALL = 12, 240


def settled(values: Array) -> Array:
    """Rounded, so that floating-point noise (as from a change of currency) cannot move a split."""
    return np.round(values * 2.0**22) / 2.0**22


@dataclass(frozen=True)
class NumberCode:
    """A number on a scale that is linear below `unit` and logarithmic above, standardised."""

    unit: float
    low: float
    high: float
    centre: float
    spread: float

    width = 1

    @classmethod
    def learn(cls, values: Array) -> "NumberCode":
        given = np.array([value for value in values if value is not None] or [0.0])
        sizes = np.abs(given[given != 0])
        unit = float(np.quantile(sizes, 0.1)) if len(sizes) else 1.0
        scaled = np.arcsinh(given / unit)
        first, last = np.quantile(scaled, [0.05, 0.95])
        reach = (last - first) / 2 or np.inf
        scaled = scaled.clip(first - reach, last + reach)
        spread = float(scaled.std()) if np.ptp(scaled) else 1.0
        return cls(unit, scaled.min(), scaled.max(), scaled.mean(), spread)

    def __call__(self, values: Array) -> tuple[Array, Array, Array]:
        numbers = values.astype(float)
        scaled = np.arcsinh(numbers / self.unit).clip(self.low, self.high)
        dense = np.nan_to_num((scaled - self.centre) / self.spread)[:, None]
        return ~np.isnan(numbers), dense, dense[:, :0]


@dataclass(frozen=True)
class TermCode:
    """A category or text as centred TF-IDF weights, and as their leading principal components.

    free: whether it is free text. rarity, usual: (terms,), each one's IDF and its mean weight.
    themes: (terms, width), the principal axes.
    glossary: as it stood at the fit. Models from before release 0.3 have none.
    """

    free: bool
    terms: tuple[str, ...]
    rarity: Array
    usual: Array
    themes: Array
    glossary: Glossary = ()

    @classmethod
    def learn(cls, values: Array, free: bool, most: int) -> "TermCode":
        nothing = np.empty(0)
        blank = cls(free, (), nothing, nothing, nothing, glossary.entries())
        found = {text: blank.terms_in(text) for text in set(values) - {None}}
        counts = Counter(chain.from_iterable(found[text] for text in filter(None, values)))
        ranked = sorted(counts, key=lambda term: (-counts[term], term))[:most]
        terms = tuple(term for term in ranked if counts[term] > (free or term[0] == "~"))
        rarity = 1 + free * np.log(len(values) / np.array([counts[term] for term in terms]))
        usual, themes = np.zeros(len(terms)), np.zeros((len(terms), 0))
        blank = replace(blank, terms=terms, rarity=rarity, usual=usual, themes=themes)
        known, weights = blank._weights(values, found)
        if not known.any():
            return blank
        usual = weights[known].mean(axis=0)
        centred = weights[known] - usual
        variances, axes = np.linalg.eigh(centred.T @ centred / len(centred))
        kept = np.flatnonzero(variances > 1e-9)[::-1][:_COMPONENTS]
        return replace(blank, usual=usual, themes=axes[:, kept] / np.sqrt(variances[kept].sum()))

    @property
    def width(self) -> int:
        return int(self.themes.shape[1])

    @cached_property
    def _places(self) -> dict[str, int]:
        return {term: place for place, term in enumerate(self.terms)}

    @cached_property
    def _stemmer(self) -> Stemmer:
        return stemmer_for(self.glossary)

    @cached_property
    def _stems_by_term(self) -> dict[str, set[str]]:
        """The stems of those of a category's terms that hold a word."""
        stems = {term: set(self._stemmer(term)) for term in self.terms}
        return {term: own for term, own in stems.items() if any(len(stem) > 2 for stem in own)}

    def terms_in(self, text: str) -> frozenset[str]:
        """A new category also takes the history's terms that it spells in other words."""
        if self.free:
            return self._text_terms(text) if self.glossary else five_letter_terms(text)
        terms = category_terms(text)
        if not self.glossary or category_key(text) in self._places:
            return terms
        given = set(self._stemmer(text))
        return terms | {term for term, own in self._stems_by_term.items() if own <= given}

    def _text_terms(self, text: str) -> frozenset[str]:
        stems, known = self._stemmer(text), self._places
        # Numbers and single letters count only beside a familiar word.
        if known and not any(s in known and len(s) > 1 and not s.isdigit() for s in stems):
            return frozenset()
        return with_opening(list(dropwhile(str.isdigit, stems))).union(stems)

    def knows(self, text: str) -> bool:
        """Whether the text has a familiar term, and so counts for more than a blank."""
        return not self.terms_in(text).isdisjoint(self._places)

    def unknown_words(self, text: str) -> list[str]:
        """The words of a free text, as typed, that the model has not learnt."""
        if not self.glossary:
            return []
        phrases = self._stemmer.phrases(text)
        unknown = (typed for typed, stems in phrases if self._places.keys().isdisjoint(stems))
        return [typed for typed in dict.fromkeys(unknown) if not typed.isdigit()]

    def __call__(self, values: Array) -> tuple[Array, Array, Array]:
        # No text is remembered between calls: a server would keep every description ever priced.
        found = {text: self.terms_in(text) for text in set(values) - {None}}
        known, weights = self._weights(values, found)
        return known, weights @ self.themes, weights

    def _weights(self, values: Array, found: dict[str, frozenset[str]]) -> tuple[Array, Array]:
        """Which rows (n,) have a familiar term, and their weights (n, terms)."""
        by_row = [found.get(text, ()) for text in values.tolist()]
        rows = np.repeat(np.arange(len(values)), list(map(len, by_row)))
        columns = np.fromiter(map(self._places.get, chain(*by_row), repeat(-1)), int, len(rows))
        # Sorted, since a set's order differs between processes, and so would a sum's last digit.
        cells = np.sort((rows * len(self.terms) + columns)[columns >= 0])
        rows, columns = np.divmod(cells, len(self.terms))
        lengths = np.sqrt(np.bincount(rows, self.rarity[columns] ** 2, len(values)))
        known = lengths > 0
        weights = np.outer(known, -self.usual)
        weights[rows, columns] += self.rarity[columns] / lengths[rows]
        return known, weights


Code = NumberCode | TermCode


@dataclass(frozen=True)
class Features:
    """Encoded projects.

    known: (n, attributes). A category or text with no familiar term counts as unknown.
    dense: (n, d): standardised log size, then each attribute's columns, gaps filled in.
    size_slopes: (n, d): each dense column's slope on log size, through the imputed values.
    terms: (n, t): every category's and text's centred term weights, zero where unknown.
    leaf_values: what `Forest` has looked up for these rows, by the identity of its trees.
    """

    rows: Rows
    known: Array
    dense: Array
    size_slopes: Array
    terms: Array
    leaf_values: dict[int, list[Array]] = field(default_factory=dict, init=False)

    def completeness(self) -> Array:
        """(n,): weights that favour rows with few missing values, as imputed ones add little."""
        counts = self.known.sum(axis=1) + 1
        return np.asarray((counts / counts.max()) ** 4)

    def at_size(self, size: Array) -> Array:
        """`dense` for other standardised log sizes (n,)."""
        return np.asarray(self.dense + (size - self.dense[:, 0])[:, None] * self.size_slopes)


def patterns(known: Array) -> Iterator[tuple[Array, Array]]:
    """Each set of known attributes that occurs, with the places of its rows."""
    groups: dict[bytes, list[int]] = {}
    for place, row in enumerate(known):
        groups.setdefault(row.tobytes(), []).append(place)
    for places in groups.values():
        yield known[places[0]], np.array(places)


def _screened(codes: tuple[Code, ...], rows: Rows, rates: Array) -> tuple[Code, ...]:
    """If there are too many principal components, keep those of the most relevant attributes.

    Relevance is the adjusted R squared for the rates (n,). The other attributes keep their terms,
    so the Gaussian process and the trees still read them.
    """
    worded = {place: code for place, code in enumerate(codes) if isinstance(code, TermCode)}
    if sum(code.width for code in worded.values()) <= _COMPONENTS_IN_ALL:
        return codes
    centred = rates - rates.mean()

    def relevance(place: int) -> float:
        dense = worded[place](rows.values[:, place])[1]
        # Principal components are orthogonal, so what each one explains adds up.
        explained = (centred @ dense) ** 2 / (dense**2).sum(axis=0)
        return float(settled((explained - centred.var()).sum()))

    kept, total = list(codes), 0
    for place in sorted(worded, key=relevance, reverse=True):
        total += worded[place].width
        if total > _COMPONENTS_IN_ALL:
            kept[place] = replace(worded[place], themes=worded[place].themes[:, :0])
    return tuple(kept)


@dataclass(frozen=True)
class Encoder:
    """Turns rows into features. `covariance` (d, d) is that of the dense columns, shrunk."""

    size_centre: float
    size_spread: float
    size_limits: tuple[float, float]
    codes: tuple[Code, ...]
    covariance: Array

    @classmethod
    def learn(
        cls, attributes: tuple[Attribute, ...], rows: Rows, rates: Array
    ) -> tuple["Encoder", Features]:
        """An encoder, and the features of the rows that it learnt from. rates: (n,), in logs."""
        worded = sum(each.kind == "text" or len(each.categories) > 50 for each in attributes)
        most = min(_TERMS, _TERMS_IN_ALL // max(worded, 1))
        codes = tuple(
            NumberCode.learn(values)
            if attribute.kind == "number"
            else TermCode.learn(values, attribute.kind == "text", most)
            for attribute, values in zip(attributes, rows.values.T, strict=True)
        )
        size = np.log(rows.size)
        centre, spread = float(size.mean()), max(float(size.std()), 0.1)
        limits = (size.min() - centre) / spread - 1, (size.max() - centre) / spread + 1
        encoder = cls(centre, spread, limits, _screened(codes, rows, rates), np.empty(0))
        features = encoder._with_gaps(rows)
        weights = features.completeness()
        for _ in range(3):
            products = (features.dense.T * weights) @ features.dense
            covariance = (products + 3 * np.eye(len(products))) / weights.sum()
            encoder = replace(encoder, covariance=settled(covariance))
            features = encoder._filled(features)
        return encoder, features

    @cached_property
    def owners(self) -> Array:
        """(d,): the attribute that each dense column belongs to, or -1 for size."""
        widths = [1, *(code.width for code in self.codes)]
        return np.repeat(np.arange(-1, len(self.codes)), widths)

    @cached_property
    def numbers(self) -> Array:
        """(d,): which dense columns hold a numeric attribute."""
        return np.array([*(isinstance(code, NumberCode) for code in self.codes), False])[
            self.owners
        ]

    @cached_property
    def term_owners(self) -> Array:
        """(t,): the attribute that each term belongs to."""
        counts = [len(code.terms) if isinstance(code, TermCode) else 0 for code in self.codes]
        return np.repeat(np.arange(len(self.codes)), counts)

    @cached_property
    def is_text(self) -> Array:
        """(attributes,): which are free text."""
        return np.array([isinstance(c, TermCode) and c.free for c in self.codes], dtype=bool)

    def words(self, features: Features) -> Array:
        """(n, t): the rarity of each term that a row's free texts hold, and 0 for any other."""
        codes = [code for code in self.codes if isinstance(code, TermCode)]
        usual = np.concatenate([np.empty(0), *(code.usual for code in codes)])
        rarity = np.concatenate([np.empty(0), *(code.rarity * code.free for code in codes)])
        is_held = (features.terms + usual > 1e-9) & features.known[:, self.term_owners]
        return np.asarray(is_held * rarity)

    def columns(self, known: Array) -> Array:
        """(d,): which dense columns these known attributes give. Size is always given."""
        return np.asarray(np.append(known, True)[self.owners])

    def __call__(self, rows: Rows) -> Features:
        return self._filled(self._with_gaps(rows))

    def _with_gaps(self, rows: Rows) -> Features:
        size = ((np.log(rows.size) - self.size_centre) / self.size_spread).clip(*self.size_limits)
        parts = [code(values) for code, values in zip(self.codes, rows.values.T, strict=True)]
        known = np.array([part[0] for part in parts], dtype=bool).reshape(len(parts), len(rows))
        dense = np.column_stack([size, *(part[1] for part in parts)])
        terms = np.column_stack([dense[:, :0], *(part[2] for part in parts)])
        return Features(rows, known.T, dense, np.zeros_like(dense), terms)

    def _filled(self, features: Features) -> Features:
        """Impute each missing value by its conditional mean, given size and known attributes."""
        dense, size_slopes = features.dense.copy(), np.zeros_like(features.dense)
        size_slopes[:, 0] = 1
        for known, places in patterns(features.known):
            given = self.columns(known)
            if not given.all():
                across = self.covariance[given]
                slopes = np.linalg.solve(across[:, given], across[:, ~given])
                dense[np.ix_(places, ~given)] = dense[places][:, given] @ slopes
                size_slopes[np.ix_(places, ~given)] = slopes[0]
        return replace(features, dense=dense, size_slopes=size_slopes)
