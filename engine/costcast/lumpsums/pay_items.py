"""The pay items in a history's schedules, and reading a schedule as people type it."""

import json
import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from rapidfuzz import fuzz, process

from costcast.arrays import Array
from costcast.errors import InputError, quoted
from costcast.item_names import lump_sum_name
from costcast.projects.attributes import as_text
from costcast.projects.storage import as_bytes
from costcast.unitprices.wording import is_code, spelling, words_of

_FAMILIES, _FAMILIES_EACH = 2000, 16
# A unit or a structure's number in brackets may follow an item's name.
_ENDING = re.compile(r"\s*[(\[][^()\[\]]*[)\]]\s*$")
_DIGIT = re.compile(r"\d")


class Listing(NamedTuple):
    """What a bid tab says of a pay item. A lump sum has no quantity to learn from."""

    code: str
    description: str
    is_lump_sum: bool


@dataclass(frozen=True, eq=False)
class MatchedSchedule:
    """A checked schedule, with one line for each pay item.

    items: (lines,), places among the history's items, or -1 for the `unknown` ones.
    families, owners: (k,), each family that a line belongs to, and that line.
    """

    items: Array
    quantities: Array
    families: Array
    owners: Array
    unknown: tuple[str, ...]

    @property
    def is_familiar(self) -> bool:
        """Whether the history has enough of its items. Another agency's schedule would mislead."""
        return len(self.unknown) < 0.75 * len(self.items)


def families_of(name: str) -> list[str]:
    """The starts of a code, which follow the specification book, or the words of a description."""
    words = words_of(name)
    if is_code(name) and len(words) <= 3:
        return ["#" + "".join(words)[:size] for size in (1, 2, 3, 5)]
    words = [word for word in words if word.isalpha() and len(word) > 1]
    return ["^" + words[0], "^" + " ".join(words[:2]), *words] if words else []


@dataclass(frozen=True)
class PayItems:
    """`written` is JSON for the listings and the names of families, each the commonest first.

    families: (listings, k), the places of each listing's families, padded with -1.
    """

    written: Array
    families: Array

    @classmethod
    def learn(
        cls, schedules: Iterable[Mapping[Any, Any]], listings: Iterable[Listing]
    ) -> "PayItems":
        """`listings` come commonest first, and one code may have several."""
        keys = Counter(chain.from_iterable(schedules))
        counts = {as_text(key) or "": count for key, count in keys.most_common()}
        listed = list(listings)
        codes = {each.code for each in listed}
        listed += [Listing(name, "", False) for name in counts if name and name not in codes]
        own = [families_of(each.code) + families_of(each.description) for each in listed]
        uses: dict[str, int] = {}
        for listing, families in zip(listed, own, strict=True):
            for family in families:
                uses[family] = uses.get(family, 0) + counts.get(listing.code, 0)
        names = sorted(uses, key=lambda name: -uses[name])[:_FAMILIES]
        places = {name: place for place, name in enumerate(names)}
        return cls(as_bytes([listed, names]), _table(own, places))

    @cached_property
    def _parts(self) -> tuple[list[Listing], dict[str, int]]:
        listings, families = json.loads(self.written.tobytes())
        return [Listing(*each) for each in listings], {f: k for k, f in enumerate(families)}

    @property
    def listings(self) -> list[Listing]:
        return self._parts[0]

    @property
    def family_count(self) -> int:
        return len(self._parts[1])

    @cached_property
    def _places(self) -> dict[str, int]:
        """By every spelling, the place of the first listing with that code. Codes come first."""
        keys = [spelling(each.code) for each in self.listings]
        found: dict[str, int] = {}
        for place, key in enumerate(keys):
            found.setdefault(key, place)
        for key, (code, description, _) in zip(keys, self.listings, strict=True):
            for name in (description, f"{code} {description}") if description else ():
                found.setdefault(spelling(name), found[key])
        return found | {e.code: found[key] for key, e in zip(keys, self.listings, strict=True)}

    @cached_property
    def _lump_sums(self) -> set[int]:
        return {place for place, each in enumerate(self.listings) if each.is_lump_sum}

    def find(self, name: str) -> int | None:
        """An item's place, from its code, its description or both, however they are punctuated."""
        if name in self._places:
            return self._places[name]
        keys = filter(None, map(spelling, (name, _ENDING.sub("", name), lump_sum_name(name))))
        return next((self._places[key] for key in keys if key in self._places), None)

    def is_lump_sum(self, name: str) -> bool:
        """Its name may have both a cap and a unit: `Mobilization, Max$59,700 (LSUM)`."""
        return bool({self.find(name), self.find(_ENDING.sub("", name))} & self._lump_sums)

    def nearest(self, name: str) -> str | None:
        """The code of an item that is spelt almost like this. Another size is another item."""
        typed = spelling(name[:200])
        near = process.extract(typed, self._places.keys(), scorer=fuzz.ratio, score_cutoff=90)
        same = (key for key, _, _ in near if _DIGIT.findall(key) == _DIGIT.findall(typed))
        return next((self.listings[self._places[key]].code for key in same), None)

    def read(self, quantities: Mapping[Any, Any]) -> MatchedSchedule | None:
        """Repeated items add up. Lump sums, and items with no quantity, are passed over."""
        known: dict[int, float] = {}
        unknown: dict[str, float] = {}
        places, lump_sums = self._places, self._lump_sums
        for key, given in quantities.items():
            if (place := places.get(key)) is None:
                if not (key := as_text(key)):
                    raise InputError("A line of the schedule has no pay item. Name or remove it.")
                place = self.find(key)
            if (quantity := checked_quantity(key, given)) == 0 or place in lump_sums:
                continue
            if place is None:
                unknown[key] = unknown.get(key, 0) + quantity
            else:
                known[place] = known.get(place, 0) + quantity
        if not (known or unknown):
            return None
        guessed = _table(list(map(families_of, unknown)), self._parts[1])
        families = np.vstack([self.families[list(known)], guessed])
        return MatchedSchedule(
            np.array([*known, *[-1] * len(unknown)], np.int32),
            np.array([*known.values(), *unknown.values()]),
            families[families >= 0],
            np.nonzero(families >= 0)[0].astype(np.int32),
            tuple(unknown),
        )


def _table(families: list[list[str]], places: dict[str, int]) -> Array:
    """(n, k): the places of each row's families, padded with -1."""
    rows = ([places.get(name, -1) for name in dict.fromkeys(own)] for own in families)
    padded = [(row + [-1] * _FAMILIES_EACH)[:_FAMILIES_EACH] for row in rows]
    return np.array(padded, np.int16).reshape(-1, _FAMILIES_EACH)


def checked_quantity(name: str, quantity: object) -> float:
    """Zero for a blank."""
    if type(quantity) is float and 0 <= quantity < math.inf:
        return quantity
    if as_text(quantity) is None:
        return 0.0
    if isinstance(quantity, Real) and 0 <= float(quantity) < math.inf:
        return float(quantity)
    raise InputError(
        f"The quantity of {quoted(name)} is {quoted(quantity)}. Give a number, zero or above."
    )
