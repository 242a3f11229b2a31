"""The pay items of a history, how they are grouped, and finding them as people type them.

From fine to coarse: a *variant* is a code, a unit and a description; an *item* is a code and a
unit; a *group* is a family and a unit; a *family* is the start of a code, or its first word.
"""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA, Indel

from costcast.arrays import Array
from costcast.errors import InputError, UnavailableError, quoted
from costcast.names import plain
from costcast.phrases import some_of
from costcast.unitprices.wording import family_of, is_code, spelling, terms_of, unit_key, words_of

_UNIT_IN_BRACKETS = re.compile(r"(.+?)\s*[(\[]([^()\[\]]+)[)\]]\s*")
# A shorter number before a name is more likely a size, as in "24 inch pipe".
_SHORTEST_CODE = 4
# Brackets with no more characters than this hold a unit, even one that the history lacks.
_LONGEST_UNKNOWN_UNIT = 3


class PayItem(NamedTuple):
    """A pay item as the history spells it.

    description: empty where the history has none. contracts: how many had this code and unit.
    item, variant: its places in the catalogue.
    """

    code: str
    unit: str
    description: str
    is_lump_sum: bool
    contracts: int
    item: int
    variant: int


class Texts(NamedTuple):
    """A catalogue's names. Units and families are keys, and the rest are as the history spells."""

    codes: list[str]
    spelt_units: list[str]
    descriptions: list[str]
    units: list[str]
    families: list[str]
    terms: list[str]


@dataclass(frozen=True)
class Catalogue:
    """Items and variants are each in order of recent use, the commonest first.

    After the history's own items comes one placeholder for each group, and every unit has a group
    with a blank family. The placeholders price the items that the history lacks.

    item_of: (variants,). group_of, contracts: (items,). unit_of, family_of: (groups,).
    is_lump_sum, is_allowance: (units,). An allowance is a sum of money, priced at 1.
    digits: how many characters of a code name its family.
    reads_free_wording: whether a lump sum's "Max" or "Min" may be left out, and a code may be
        followed by a new description. Editions before 0.3.0 price such lines as unknown items.
    """

    written: Array
    item_of: Array
    group_of: Array
    contracts: Array
    unit_of: Array
    family_of: Array
    is_lump_sum: Array
    is_allowance: Array
    digits: int
    reads_free_wording: bool = False

    @cached_property
    def texts(self) -> Texts:
        return Texts(*json.loads(self.written.tobytes()))

    @cached_property
    def item_units(self) -> Array:
        """(items,): each item's unit."""
        return np.asarray(self.unit_of[self.group_of])

    def __len__(self) -> int:
        return len(self.texts.codes)

    def __getitem__(self, variant: int) -> PayItem:
        item, texts = int(self.item_of[variant]), self.texts
        is_lump_sum = bool(self.is_lump_sum[self.item_units[item]])
        names = texts.codes[item], texts.spelt_units[item], texts.descriptions[variant]
        return PayItem(*names, is_lump_sum, int(self.contracts[item]), item, variant)

    def find(self, name: str, unit: str | None = None, description: str | None = None) -> PayItem:
        """The item with this code or description, whatever its case, spacing and punctuation.

        `name` may hold both, and may end in a unit in brackets: "Sidewalk, Rem (Syd)". A code with
        two units needs one, unless nine in ten of its contracts had the same. A code with several
        descriptions gives the one asked for, or else its commonest.
        """
        found = self.match(name, unit, description)
        if found is None:
            raise self.unknown(name, unit)
        return found

    def match(
        self, name: str, unit: str | None = None, description: str | None = None
    ) -> PayItem | None:
        """As `find`, but None for an item that the history lacks."""
        name, unit, description = self.split(name, unit, description)
        variants = self._named(name)
        if not variants and (ending := _UNIT_IN_BRACKETS.fullmatch(name)):
            variants, unit = self._named(ending[1]), ending[2]
        if unit:
            wanted = self._units.get(unit_key(unit))
            variants = [v for v in variants if self.item_units[self.item_of[v]] == wanted]
        if len(variants) < 2:
            return self[variants[0]] if variants else None
        if description:
            words, written = words_of(description), self.texts.descriptions
            variants = [v for v in variants if words_of(written[v]) == words] or variants
        return self._usual(name, variants)

    def has_wording(self, name: str) -> bool:
        """Whether the history has this item with this description, if the name gives one."""
        return self.split(name)[2] is None and self.match(name) is not None

    def split(
        self, name: str, unit: str | None = None, description: str | None = None
    ) -> tuple[str, str | None, str | None]:
        """A name such as "8507050 Bat House (Ea)" as its code, its unit and its description.

        A name that the history has is kept whole, apart from its unit.
        """
        if not self.reads_free_wording or self._named(name):
            return name, unit, description
        if ending := _UNIT_IN_BRACKETS.fullmatch(name):
            head = ending[1]
            if self._named(head):
                return head, ending[2], description
            if self._is_unit(ending[2]):
                name, unit = head, ending[2]
        code, _, words = name.strip().partition(" ")
        is_described = len(code) >= _SHORTEST_CODE and any(map(str.isalpha, words))
        # A code that is followed by another item's description is a mistake, and stays unknown.
        if is_described and is_code(code) and not self._named(words):
            return code, unit, words
        return name, unit, description

    def unknown(self, name: str, unit: str | None = None) -> UnavailableError:
        """The error for an item that the history lacks, with the nearest that it has."""
        bare = name
        ending = None if self._named(name) else _UNIT_IN_BRACKETS.fullmatch(name)
        if ending and (self._named(ending[1]) or self._is_unit(ending[2])):
            bare, unit = ending.groups()
        known = [self[variant] for variant in self._named(self.split(bare)[0])]
        if unit and (units := " or ".join(dict.fromkeys(i.unit for i in known if i.unit))):
            return UnavailableError(
                f"{quoted(bare)} is bid in {units}, not in {quoted(unit)}. Give its quantity and "
                f"its unit in {units}, or give an own price."
            )
        near = dict[int, PayItem]()
        for each in known or self._nearest(bare[:100]):
            near.setdefault(each.item, each)
        labels = list(map(_label, near.values()))
        hint = f" Did you mean {' or '.join(labels[:3])}?" if labels else ""
        return UnavailableError(
            f"The history has no bids for {quoted(name)}.{hint} Correct the item, or give an own "
            "price."
        )

    def search(self, text: str, count: int = 20) -> list[PayItem]:
        """The items that hold every typed word, commonest first, or else the nearest spellings."""
        words = words_of(text)
        found = [*self._named(text)]
        for variant, label in enumerate(self._labels):
            if len(found) >= count:
                break
            if all(word in label for word in words) and variant not in found:
                found.append(variant)
        return [self[variant] for variant in found[:count]] or self._nearest(text[:100])[:count]

    def placeholder(self, code: str, unit: str | None) -> int:
        """The placeholder item for one that the history lacks."""
        wanted = self._units.get(unit_key(unit or ""), self._units[""])
        family = family_of(code, self.digits)
        return len(self) + self._groups.get((family, wanted), self._groups["", wanted])

    def terms(self, code: str, item: int, description: str) -> tuple[list[int], list[float]]:
        """The places of a new variant's known terms, and their values."""
        terms = terms_of(code, self.texts.units[self.item_units[item]], description)
        known = [term for term in terms if term in self._terms]
        return [self._terms[term] for term in known], [terms[term] for term in known]

    def _is_unit(self, bracketed: str) -> bool:
        key = unit_key(bracketed)
        return key in self._units or len(key) <= _LONGEST_UNKNOWN_UNIT

    def _usual(self, name: str, variants: Sequence[int]) -> PayItem:
        """The commonest of the variants that share a name, unless they differ in unit."""
        items = np.unique(self.item_of[variants])
        counts = np.bincount(self.item_units[items], self.contracts[items])
        if counts.max() < 0.9 * counts.sum():
            units = dict.fromkeys(self[variant].unit for variant in variants)
            choices = some_of([quoted(f"{name} ({unit})") for unit in units])
            raise InputError(
                f"{quoted(name)} is bid in more than one unit. Write one of {choices}."
            )
        return self[
            next(v for v in variants if self.item_units[self.item_of[v]] == counts.argmax())
        ]

    @cached_property
    def _named(self) -> Callable[[str], list[int]]:
        return lru_cache(maxsize=20_000)(self._variants_named)

    def _variants_named(self, name: str) -> list[int]:
        """The variants with this code, this description, or both."""
        key = spelling(name)
        found = self._codes.get(plain(name)) or self._spellings.get(key, [])
        if found or not self.reads_free_wording:
            return found
        others = f"{key}max", f"{key}min", key.removesuffix("max"), key.removesuffix("min")
        variants = (variant for each in others for variant in self._spellings.get(each, []))
        return sorted(variant for variant in variants if self[variant].is_lump_sum)

    @cached_property
    def _codes(self) -> dict[str, list[int]]:
        keys = [plain(code) for code in self.texts.codes]
        found: dict[str, list[int]] = {}
        for variant, item in enumerate(self.item_of.tolist()):
            found.setdefault(keys[item], []).append(variant)
        return found

    @cached_property
    def _spellings(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for variant, item in enumerate(self.item_of.tolist()):
            code, description = self.texts.codes[item], self.texts.descriptions[variant]
            names = (code, description, f"{code} {description}") if description else (code,)
            for key in dict.fromkeys(filter(None, map(spelling, names))):
                found.setdefault(key, []).append(variant)
        return found

    @cached_property
    def _labels(self) -> list[str]:
        pairs = zip(self.item_of.tolist(), self.texts.descriptions, strict=True)
        return [" ".join(words_of(f"{self.texts.codes[item]} {text}")) for item, text in pairs]

    @cached_property
    def _sorted_words(self) -> list[str]:
        """Each variant's description, or else its code, with the words in alphabetical order."""
        pairs = zip(self.item_of.tolist(), self.texts.descriptions, strict=True)
        return [" ".join(sorted(words_of(text or self.texts.codes[item]))) for item, text in pairs]

    @cached_property
    def _nearest(self) -> Callable[[str], list[PayItem]]:
        """The search is cached, since one mistyped item may fill a whole range."""
        return lru_cache(maxsize=1024)(self._search_by_spelling)

    def _search_by_spelling(self, name: str) -> list[PayItem]:
        """The most similar names, with their words in the typed order or in any other."""
        words, labels = words_of(name), self._labels
        typed, scorer = " ".join(words), Indel.normalized_similarity
        if is_code(name) and len(words) < 3:
            # In a code, two digits that changed places are one slip, as a wrong digit is.
            labels, scorer = [label[: len(typed)] for label in labels], OSA.normalized_similarity
        searches = (
            (typed, labels, scorer),
            (" ".join(sorted(words)), self._sorted_words, Indel.normalized_similarity),
        )
        near = sorted(
            (-score, variant)
            for text, choices, each in searches
            for _, score, variant in process.extract(
                text, choices, scorer=each, score_cutoff=0.55, limit=20
            )
            if text
        )
        return [self[variant] for variant in dict.fromkeys(variant for _, variant in near)]

    @cached_property
    def _units(self) -> dict[str, int]:
        return {unit: place for place, unit in enumerate(self.texts.units)}

    @cached_property
    def _groups(self) -> dict[tuple[str, int], int]:
        pairs = zip(self.family_of.tolist(), self.unit_of.tolist(), strict=True)
        return {(self.texts.families[f], unit): place for place, (f, unit) in enumerate(pairs)}

    @cached_property
    def _terms(self) -> dict[str, int]:
        return {term: place for place, term in enumerate(self.texts.terms)}


def _label(item: PayItem) -> str:
    name = quoted(f"{item.code} ({item.unit})" if item.unit else item.code)
    return f"{name}, which is {quoted(item.description)}" if item.description else name
