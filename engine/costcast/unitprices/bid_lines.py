"""The lines of contracts and every bid on them: as arrays, as stored, and as one table."""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from costcast.arrays import Array, Floats, Integers
from costcast.imports.histories.lines import is_lump_unit
from costcast.item_names import lump_sum_name, measured_name
from costcast.tables.cell_text import words
from costcast.tables.cells import Cells, each
from costcast.workspace.datasets import HistoryData
from costcast.workspace.packed_lines import PackedLines

# The stored columns and their types. This is a released format.
_SCHEDULE = {
    "contract": int,
    "line": object,
    "code": object,
    "description": object,
    "unit": object,
    "quantity": float,
    "own_price": float,
    "bids": int,
}
_BIDS = {"bidder": object, "rank": int, "unit_price": float}
COLUMNS = (
    *("contract", "letting_date", "line", "item", "description", "unit", "quantity"),
    *("bidder", "bidder_rank", "unit_price", "own_price"),
)
_PLACE = re.compile(r"region|district|division|county|city|town|place|location|area|zone", re.I)


@dataclass(frozen=True, eq=False)
class BidLines:
    """`schedule` has arrays (lines,), and `bids` arrays (bids,) in the order of line and rank.

    Unknown text is empty, and an unknown number is NaN. The schedule's `contract` is a place in a
    list of contracts, and its `bids` is the number of bids on the line.
    """

    schedule: dict[str, Array]
    bids: dict[str, Array]

    @classmethod
    def of(cls, schedule: dict[str, Array], line: Integers, bids: dict[str, Array]) -> "BidLines":
        """From bids in any order. `line` (bids,) has each one's place in the schedule."""
        order = np.lexsort((bids["rank"], line))
        counts = np.bincount(line, minlength=len(schedule["contract"]))
        return cls(schedule | {"bids": counts}, {name: bids[name][order] for name in _BIDS})

    @classmethod
    def joined(cls, parts: Sequence["BidLines"]) -> "BidLines":
        def column(name: str, kind: type) -> Array:
            found = ((part.schedule | part.bids)[name] for part in parts)
            return np.concatenate([np.empty(0, kind), *found])

        return cls(*({n: column(n, kind) for n, kind in t.items()} for t in (_SCHEDULE, _BIDS)))

    @classmethod
    def unpacked(cls, packed: PackedLines | None) -> "BidLines":
        if packed is None:
            return cls.joined([])
        arrays = packed.arrays

        def column(name: str, kind: type) -> Array:
            values = arrays[f"{name}_values"]
            if kind is object:
                values = np.array(json.loads(values.tobytes()), object)
            return np.asarray(values[arrays[name]], kind)

        return cls(*({n: column(n, kind) for n, kind in t.items()} for t in (_SCHEDULE, _BIDS)))

    def packed(self) -> PackedLines:
        """Each column as its distinct values and each row's place among them."""
        arrays = {"count": np.array(len(self))}
        for name, kind in (_SCHEDULE | _BIDS).items():
            column: Array = np.asarray((self.schedule | self.bids)[name], kind)
            places, values = pd.factorize(column, use_na_sentinel=False)
            if kind is object:
                values = np.frombuffer(json.dumps(values.tolist()).encode(), np.uint8)
            arrays[name] = places.astype(np.min_scalar_type(places.max(initial=0)))
            arrays[f"{name}_values"] = values
        return PackedLines(arrays)

    def __len__(self) -> int:
        return len(self.bids["rank"])

    @cached_property
    def line(self) -> Integers:
        """(bids,): each one's place in the schedule."""
        return np.repeat(np.arange(len(self.schedule["bids"])), self.schedule["bids"])

    @cached_property
    def contract(self) -> Integers:
        """(bids,)"""
        return np.asarray(self.schedule["contract"][self.line])

    @cached_property
    def amounts(self) -> Floats:
        """(bids,), with 0 where the quantity is unknown."""
        amounts: Floats = self.schedule["quantity"][self.line] * self.bids["unit_price"]
        return np.nan_to_num(amounts)

    def low_bids(self, count: int) -> Floats:
        """(count,): the low bid of each contract."""
        is_low = self.bids["rank"] == 1
        return np.round(np.bincount(self.contract[is_low], self.amounts[is_low], count), 2)

    def of_contracts(self, chosen: Integers, places: Integers | None = None) -> "BidLines":
        """The lines of some contracts, which take new `places`: by default 0, 1, 2 and so on."""
        contract = self.schedule["contract"]
        renumbered = np.full(max(contract.max(initial=0), chosen.max(initial=0)) + 1, -1)
        renumbered[chosen] = np.arange(len(chosen)) if places is None else places
        contract = renumbered[contract]
        lines = np.argsort(contract, kind="stable")[(contract < 0).sum() :]
        counts = self.schedule["bids"]
        shifts = counts.cumsum()[lines] - counts[lines].cumsum()
        bids = np.repeat(shifts, counts[lines]) + np.arange(counts[lines].sum())
        schedule = self.schedule | {"contract": contract}
        return BidLines(
            {name: column[lines] for name, column in schedule.items()},
            {name: column[bids] for name, column in self.bids.items()},
        )

    def names(self) -> tuple[Cells, Cells]:
        """Each line's item and description (lines,), as they are the same in every contract.

        A line without a code takes the one that its description and unit last had, if any.
        Otherwise its description is its item.
        """
        code, text, unit = (self.schedule[name] for name in ("code", "description", "unit"))
        is_lump_sum = is_lump_unit(unit)
        text = np.where(is_lump_sum, each(lump_sum_name, text), each(measured_name, text))
        if 0 < (is_coded := code != "").sum() < len(code):
            same = grouped(keys_of(text), keys_of(unit))
            known = np.full(same.max() + 1, "", object)
            known[same[is_coded & (text != "")]] = code[is_coded & (text != "")]
            code = np.where(is_coded, code, known[same])
        return np.where(code == "", text, code), np.where(code == "", "", text)


def keys_of(texts: Cells, key: Callable[[str], str] = words) -> Integers:
    """(n,): a number that is the same for texts that differ only in case and punctuation."""
    places, distinct = pd.factorize(texts)
    return np.asarray(pd.factorize(np.array(list(map(key, distinct)), object))[0][places], np.intp)


def grouped(*columns: Array, sort: bool = False) -> Integers:
    """(n,): a number from 0 for each combination of values, in sorted order or as they appear."""
    found, size = np.zeros(len(columns[0]), np.int64), 1
    for column in columns:
        if column.dtype.kind in "iu":
            places = column.astype(np.int64) - int(column.min(initial=0))
        else:
            places = pd.factorize(column, sort=sort, use_na_sentinel=False)[0]
        count = int(places.max(initial=0)) + 1
        # Hashing is the slow step, so it waits until the combined numbers would overflow.
        if size * count >= 2**63:
            found, size = pd.factorize(found, sort=sort)[0], len(found)
        found, size = found * count + places, size * count
    return pd.factorize(found, sort=sort)[0]


def occurrences(groups: Integers) -> Integers:
    """(n,): how many earlier rows are in the same group."""
    return np.asarray(pd.Series(groups).groupby(groups, sort=False).cumcount(), np.intp)


def bid_table(data: HistoryData, *, as_written: bool = False) -> pd.DataFrame:
    """A stored data set as the table that `fit_unit_prices` takes, with a row for each bid line.

    `as_written` keeps the caps and structure numbers in descriptions. Text columns are categorical.
    """
    lines = BidLines.unpacked(data.lines)
    schedule = lines.schedule
    item, description = lines.names()
    if as_written:
        is_coded = schedule["code"] != ""
        item = np.where(is_coded, schedule["code"], schedule["description"])
        description = np.where(is_coded, schedule["description"], "")
    columns = {
        "contract": _categories(np.array(data.ids, object))[lines.contract],
        "letting_date": np.array(data.dates, "datetime64[s]")[lines.contract],
        "line": _categories(schedule["line"])[lines.line],
        "item": _categories(item)[lines.line],
        "description": _categories(description)[lines.line],
        "unit": _categories(schedule["unit"])[lines.line],
        "quantity": schedule["quantity"][lines.line],
        "bidder": _categories(lines.bids["bidder"]),
        "bidder_rank": lines.bids["rank"].astype(np.int16),
        "unit_price": lines.bids["unit_price"],
        "own_price": schedule["own_price"][lines.line],
    }
    # The model takes the first attributes for the contract's place.
    for name in sorted(data.attributes, key=lambda name: not _PLACE.search(name)):
        cells = data.attributes[name]
        is_text = any(isinstance(cell, str) for cell in cells)
        column = _categories(np.array(cells, object)) if is_text else np.array(cells, float)
        columns[f"{name} (attribute)" if name in COLUMNS else name] = column[lines.contract]
    return pd.DataFrame(columns, copy=False)


def _categories(texts: Cells) -> Array:
    places, distinct = pd.factorize(np.where(texts == "", None, texts))  # type: ignore[call-overload]
    return pd.Categorical.from_codes(places, pd.Index(distinct, dtype=object))  # type: ignore[return-value]
