"""Finding things by the names that people type."""

import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import Generic, TypeVar

from rapidfuzz import fuzz, process

from costcast.errors import InputError, Remedy, UnavailableError, quoted

T = TypeVar("T")


def plain(name: str) -> str:
    """A name normalised for comparison: its letter case, spacing and Unicode form."""
    spaced = " ".join(unicodedata.normalize("NFKC", name).casefold().split())
    return spaced.replace(" /", "/").replace("/ ", "/")


def suggestion(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, with any that are as near, or nothing."""
    distinct: dict[str, str] = {}
    for each in known:
        distinct.setdefault(plain(each), each)
    typed = plain(name[:100])
    # A code of one or two characters is part of almost any longer name.
    keys = [key for key in distinct if len(key) > 2 or len(typed) <= 3]
    near = process.extract(typed, keys, scorer=fuzz.WRatio, score_cutoff=70, limit=3)
    names = [f'"{distinct[each]}"' for each, score, _ in near if score == near[0][1]]
    return f" Did you mean {' or '.join(names)}?" if names else ""


class Directory(Generic[T]):
    """Things of one kind, each found by any of its names, bare or after its data set and `/`."""

    def __init__(self, noun: str, remedy: Remedy) -> None:
        self._noun, self._remedy = noun, remedy
        self._entries: dict[str, dict[str, T]] = {}
        self._spellings: list[str] = []
        # One typing error may fill a whole range, and each search reads every name.
        self._suggestion = lru_cache(maxsize=1024)(self._search)

    def add(self, thing: T, dataset: str, name: str, *others: str) -> None:
        for each in filter(None, (name, *others)):
            for spelling in (each, f"{dataset}/{each}"):
                self._entries.setdefault(plain(spelling), {})[f"{dataset}/{name}"] = thing
                self._spellings.append(spelling)

    def matches(self, name: str) -> list[T]:
        return list(self._entries.get(plain(name), {}).values())

    def find(self, name: str) -> T:
        key = plain(name)
        matches = self._entries.get(key)
        if not matches:
            near = self._suggestion(name)
            raise UnavailableError(f"No {self._noun} is named {quoted(name)}.{near}", self._remedy)
        # A full name always finds its own thing, even if another has it as a label.
        meant = [thing for full, thing in matches.items() if plain(full) == key]
        meant = meant or list(matches.values())
        if len(meant) > 1:
            choices = " or ".join(map(quoted, matches))
            raise InputError(f"{quoted(name)} names more than one {self._noun}. Write {choices}.")
        return meant[0]

    def _search(self, name: str) -> str:
        return suggestion(name, (s for s in self._spellings if ("/" in s) >= ("/" in name)))
