"""Reading a DataFrame's columns as amounts, dates, attributes and a price index."""

import re
from collections import Counter
from collections.abc import Iterable
from datetime import date

import numpy as np
import pandas as pd

from costcast.arrays import Array
from costcast.calendar.dates import read_date
from costcast.calendar.periods import MONTHLY, YEARLY, parse_period_or_year
from costcast.errors import InputError, UnavailableError, about, quoted
from costcast.indices.yearly import by_month
from costcast.names import plain, suggestion
from costcast.projects.attributes import Attribute, as_text, category_key
from costcast.projects.price_level import PriceIndex

_CATEGORIES = 2000
_PERCENTAGE = re.compile(r"%|\b(?:pct|percent(?:age)?)\b")
_YES_OR_NO = re.compile(r"^(?:is|has|needs|removes|includes|requires)\b|\?$")
# A number this many times the history's largest is in another unit, or belongs in another cell.
_LARGEST_MULTIPLE = 1000


def require(table: pd.DataFrame, names: Iterable[str]) -> None:
    known = list(map(str, table.columns))
    for name in names:
        if name not in table.columns:
            near = suggestion(str(name), known)
            raise UnavailableError(
                f"No column is named {quoted(name)}.{near} There are: {', '.join(known)}."
            )
        if list(table.columns).count(name) > 1:
            raise InputError(f"Two columns are named {quoted(name)}. Rename or drop one.")


def cells(column: pd.Series) -> Array:
    """(n,) objects, with None for every kind of gap."""
    return np.where(column.isna().to_numpy(), np.array(None), column.to_numpy(dtype=object))


def amounts(column: pd.Series, row_noun: str = "project") -> Array:
    """(n,) floats, with NaN for a gap. An error names its row by the noun and the index."""
    numbers = np.array(pd.to_numeric(column, errors="coerce").astype(float))
    unread = ~np.isfinite(numbers) & column.notna().to_numpy()
    for label, cell in zip(column.index[unread], cells(column[unread]), strict=True):
        if as_text(cell) is not None:
            raise InputError(
                f"{quoted(column.name)} of {row_noun} {label} is {quoted(cell)}, which is not "
                "a number. Correct it, or leave it blank."
            )
    return numbers


def days(column: pd.Series) -> list[date | None]:
    """A month, a quarter or a year stands for its middle."""

    def day_of(cell: object) -> date | None:
        if as_text(cell) is None:
            return None
        return read_date(str(cell) if isinstance(cell, pd.Period) else cell).day

    given = cells(column)
    with about(f"Column {quoted(column.name)}"):
        read = {cell: day_of(cell) for cell in dict.fromkeys(given)}
    return [read[cell] for cell in given]


def number_attribute(name: str, numbers: Array) -> Attribute:
    given = numbers[~np.isnan(numbers)]
    if not len(given):
        return Attribute(name, "number", 0.0)
    low, median, high = np.quantile(given, [0, 0.5, 1]).tolist()
    least, most = 0.0 if low >= 0 else None, _most(name, given)
    return Attribute(name, "number", len(given) / len(numbers), low, median, high, (), least, most)


def _most(name: str, given: Array) -> float | None:
    """The largest value that a number can take, judged by its heading and the history."""
    heading = plain(name).replace("_", " ")
    if _YES_OR_NO.search(heading) and np.isin(given, (0, 1)).all():
        return 1.0
    if _PERCENTAGE.search(heading) and given.max() <= 100:
        return 100.0
    return _LARGEST_MULTIPLE * float(given.max()) if given.max() > 0 else None


def read_attribute(column: pd.Series) -> tuple[Attribute, Array]:
    """An attribute, of the kind that its type and content suggest, and its values (n,)."""
    name, column = str(column.name), column.infer_objects()
    if pd.api.types.is_numeric_dtype(column) and not pd.api.types.is_bool_dtype(column):
        numbers = amounts(column)
        return number_attribute(name, numbers), cells(pd.Series(numbers))
    texts = [as_text(cell) for cell in cells(column)]
    counts = Counter(filter(None, texts))
    filled, words = counts.total(), sum(len(text.split()) * n for text, n in counts.items())
    varied = len(counts) > min(filled / 4, 200) and len(counts) > 12
    if varied and words > 3 * filled and not isinstance(column.dtype, pd.CategoricalDtype):
        return Attribute(name, "text", filled / len(texts)), np.array(texts, dtype=object)
    spellings: dict[str, str] = {}
    usual = {t: spellings.setdefault(category_key(t), t) for t, _ in counts.most_common()}
    values = [text and usual[text] for text in texts]
    categories = tuple(t for t, _ in Counter(filter(None, values)).most_common(_CATEGORIES))
    attribute = Attribute(name, "category", filled / len(texts), categories=categories)
    return attribute, np.array(values, dtype=object)


def read_index(table: pd.DataFrame) -> PriceIndex:
    """From columns period and value. Gaps are interpolated at a constant growth rate."""
    with about("The index"):
        require(table, ["period", "value"])
        values = amounts(table["value"])
        found: dict[int, float] = {}
        frequencies = set()
        for text, value in zip(map(str, table["period"]), values, strict=True):
            if not (period := parse_period_or_year(text)):
                raise InputError(f"{quoted(text)} is not a period. Write 2027, 2027-Q3 or 2027-08.")
            frequencies.add(period.per_year)
            if value <= 0 or (value > 0 and found.setdefault(period.ordinal, value) != value):
                raise InputError(f"{text} has the value {value:g}. Give it one value, above zero.")
        if len(frequencies) != 1 or not found:
            raise InputError("Give values for months only, for quarters only or for years only.")
    ordinals = sorted(found)
    logs = np.log([found[ordinal] for ordinal in ordinals])
    every = np.interp(np.arange(ordinals[0], ordinals[-1] + 1), ordinals, logs)
    if YEARLY in frequencies:
        return PriceIndex(MONTHLY, MONTHLY * ordinals[0], by_month(np.exp(every)))
    return PriceIndex(frequencies.pop(), ordinals[0], np.exp(every))
