"""Gathering the lines of a history into its catalogue of pay items."""

from collections import Counter
from typing import TypeVar

import numpy as np
import pandas as pd
from scipy import sparse

from costcast.arrays import Array
from costcast.imports.histories.lines import is_lump_unit
from costcast.projects.storage import as_bytes
from costcast.unitprices.bid_lines import grouped
from costcast.unitprices.catalogue import Catalogue, Texts
from costcast.unitprices.columns import sorted_keys, texts_in
from costcast.unitprices.wording import family_of, terms_of, unit_key, words_of

K = TypeVar("K")
_MOST_FAMILIES = 100


def build_catalogue(
    table: pd.DataFrame, lines: pd.DataFrame, years: Array
) -> tuple[Catalogue, sparse.csr_array, Array]:
    """The catalogue, its variants' terms, and each line's variant. years: (contracts,)."""
    names = [name for name in ("item", "unit", "description") if name in table]
    named, contract = table[names].iloc[lines["row"].to_numpy()], lines["contract"].to_numpy()
    recency = 0.5 ** ((years[-1] - years[contract]) / 2)
    item, item_rows = _by_use(lines["item"].to_numpy(), recency)
    wording = sorted_keys(named, "description", lambda text: " ".join(words_of(text)))
    variant, variant_rows = _by_use(grouped(item, wording, sort=True), recency)

    def spelt(name: str, rows: Array) -> list[str]:
        places, texts = texts_in(named.iloc[rows], name)
        return [texts[place] for place in places]

    codes, spelt_units = spelt("item", item_rows), spelt("unit", item_rows)
    descriptions, item_of = spelt("description", variant_rows), item[variant_rows]
    keys = list(map({unit: unit_key(unit) for unit in set(spelt_units)}.__getitem__, spelt_units))
    digits = _family_digits(codes)
    pairs = [(family_of(code, digits), unit) for code, unit in zip(codes, keys, strict=True)]
    units = _numbered(["", "ls", *keys])
    groups = _numbered([*pairs, *(("", unit) for unit in units)])
    families = _numbered([family for family, _ in groups])
    group_of = np.array([*map(groups.__getitem__, pairs), *groups.values()], np.int32)
    unit_of = np.array([units[unit] for _, unit in groups], np.int32)
    described = zip(item_of.tolist(), descriptions, strict=True)
    vocabulary, terms = _terms([terms_of(codes[i], keys[i], text) for i, text in described])
    texts = Texts(codes, spelt_units, descriptions, list(units), list(families), vocabulary)
    in_contract = pd.unique(item.astype(np.int64) * len(years) + contract) // len(years)
    unit = unit_of[group_of[item]]
    catalogue = Catalogue(
        as_bytes(texts),
        item_of,
        group_of,
        np.bincount(in_contract, minlength=len(group_of)).astype(np.int32),
        unit_of,
        np.array([families[family] for family, _ in groups], np.int32),
        is_lump_unit(pd.Series(list(units), dtype=object)),
        _nearly_all(unit, lines["price"].to_numpy() == 1, len(units)),
        digits,
        reads_free_wording=True,
    )
    return catalogue, terms, variant


def _numbered(keys: list[K]) -> dict[K, int]:
    return {key: place for place, key in enumerate(dict.fromkeys(keys))}


def _nearly_all(unit: Array, holds: Array, count: int) -> Array:
    """(units,): whether `holds` is true on at least 95% of a unit's lines, and on five."""
    found = np.bincount(unit, holds, count)
    return np.asarray((found >= 5) & (found >= 0.95 * np.bincount(unit, minlength=count)))


def _family_digits(codes: list[str]) -> int:
    """The longest start of a code that still gathers the items into few families."""
    numbered = [code for code in codes if any(map(str.isdigit, code[:4]))]
    most = min(_MOST_FAMILIES, len(numbered) / 3)
    fitting = (n for n in (5, 4, 3, 2) if len({family_of(code, n) for code in numbered}) <= most)
    return next(fitting, 1)


def _terms(variants: list[dict[str, float]]) -> tuple[list[str], sparse.csr_array]:
    """The terms that variants share, and their values (variants, terms)."""
    counts = Counter(term for terms in variants for term in terms)
    places = _numbered([term for term, count in counts.items() if count > 1])
    rows = np.repeat(np.arange(len(variants)), [len(terms) for terms in variants])
    found = np.array([places.get(term, -1) for terms in variants for term in terms])
    values = np.array([value for terms in variants for value in terms.values()])
    kept, shape = found >= 0, (len(variants), len(places))
    return list(places), sparse.csr_array((values[kept], (rows[kept], found[kept])), shape=shape)


def _by_use(keys: Array, weights: Array) -> tuple[Array, Array]:
    """The keys (n,) renumbered from the most used, and the last row that has each."""
    _, lasts, places = np.unique(keys[::-1], return_index=True, return_inverse=True)
    order = np.argsort(-np.bincount(places, weights[::-1]), kind="stable")
    return np.argsort(order)[places][::-1].astype(np.int32), len(keys) - 1 - lasts[order]
