"""Reading the long columns of a table of bid lines as numbers, texts, dates and keys."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from costcast.arrays import Array
from costcast.projects import columns
from costcast.projects.attributes import as_text


def numbers_in(table: pd.DataFrame, name: str) -> Array:
    """A column as floats, with NaN for a gap or if there is no such column."""
    return columns.amounts(table[name], "row") if name in table else np.full(len(table), np.nan)


def texts_in(table: pd.DataFrame, name: str) -> tuple[Array, list[str]]:
    """A column as each row's place (n,) in a list of texts. A gap is an empty text."""
    if name not in table:
        return np.zeros(len(table), dtype=np.int32), [""]
    places, cells = pd.factorize(table[name])
    texts = [*(as_text(cell) or "" for cell in cells.tolist()), ""]
    return (places % len(texts)).astype(np.int32), texts


def days_in(table: pd.DataFrame) -> Array:
    """(n,): each row's letting date as an ordinal, or 0 for a gap."""
    places, cells = pd.factorize(table["letting_date"])
    days = columns.days(pd.Series(cells, name="letting_date"))
    return np.array([day.toordinal() if day else 0 for day in (*days, None)], np.int32)[places]


def sorted_keys(table: pd.DataFrame, name: str, key: Callable[[str], str]) -> Array:
    """(n,): a number that is the same for texts with the same key, and -1 for a blank."""
    places, texts = texts_in(table, name)
    keys = np.array([key(text) or None for text in texts], dtype=object)
    return np.asarray(pd.factorize(keys, sort=True)[0].astype(np.int32)[places])
