"""Which of a bid tab's lines are lump sums, and the name that each has in every contract."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from costcast.imports.histories import headings as h
from costcast.imports.histories.lines import is_lump_unit
from costcast.item_names import lump_sum_work, without_limits
from costcast.phrases import some_of
from costcast.tables.cells import Cells, each

_WHOLE_JOB = re.compile(
    r"\b(?:(?:de)?mobili[sz]ation|traffic (?:control|management|maintenance|upkeep)|"
    r"maint\w* (?:(?:and protection )?of )?traffic|clearing and grubbing|clean ?up|dewatering|"
    r"construction (?:staking|surveying|survey|layout|engineering)|general conditions|insurance)\b"
)
_PIECE = re.compile(
    r"\b(?:man ?hole|inlet|basin|valve|hydrant|meter|pole|post|sign|signal|cabinet|controller|box|"
    r"gate|door|tree|pump|vault|tank|vehicle|truck|board|monument|marker|ramp|bench|terminal|"
    r"attenuator|assembly|cover|headwall|connection|luminaire|camera|additional|call back)"
    r"(?:e?s)?\b"
)
# An item bid as "1 each" is a lump sum if it is in this many contracts, and this share of all.
_FEWEST, _SHARE = 3, 0.3


@dataclass
class LumpSums:
    """`only`, if any, are the history's lump sums. `singles` learns from each file.

    It says of items that are bid as "each" whether they are lump sums, so that a small file agrees
    with the earlier ones. `stored` has the names that the history already holds.
    """

    only: Collection[str]
    singles: dict[str, bool]
    stored: Collection[str] = ()
    notes: list[str] = field(default_factory=list)

    def _name(self, item: str) -> str:
        """`Mobilization Max $59,700` is `mobilization`, unless it is stored with that limit."""
        name, bare = (h.item_name(lump_sum_work(each)) for each in (item, without_limits(item)))
        return name if name in self.stored or name in self.only else bare or name

    def names(self, lines: pd.DataFrame) -> Cells:
        """(lines,) with each line's lump sum, and None for a measured item."""
        units, items = lines["unit"].fillna("").to_numpy(), lines["item"].fillna("").to_numpy()
        is_lump = is_lump_unit(lines["unit"]) & (items != "")
        is_each = each(lambda unit: bool(h.EACH.search(h.spoken(unit))), units, bool) & (
            items != ""
        )
        names = np.full(len(lines), None)
        is_named = is_lump | is_each
        names[is_named] = each(self._name, items[is_named])
        is_one = ((lines["quantity"] == 1) | (lines["quantity"].isna() & (units == ""))).to_numpy()
        pieces = pd.DataFrame(
            {"name": names, "contract": lines["contract"].to_numpy(), "is_one": is_one}
        )
        whole = self._judge(pieces[is_each], set(names[is_lump]), lines["contract"].nunique())
        is_lump |= is_each & is_one & pieces["name"].isin(whole).to_numpy()
        if self.only:
            is_lump &= pieces["name"].isin(list(self.only)).to_numpy()
        names[~is_lump] = None
        return names

    def _judge(self, pieces: pd.DataFrame, marked: set[str], contracts: int) -> list[str]:
        """The items bid as "each" that are lump sums. `marked` ones have the unit LS too."""
        seen = pieces.groupby("name", sort=False).agg(
            count=("contract", "nunique"), is_one=("is_one", "all"), is_ever_one=("is_one", "any")
        )
        whole = []
        for name, count, is_one, is_ever_one in seen.itertuples():
            is_usual = count >= _SHARE * contracts
            is_named = _WHOLE_JOB.search(name) is not None
            if name in self.only or (is_one and name in marked):
                self.singles[name] = True
            elif (
                is_one and (is_named or (is_usual and count >= _FEWEST)) and not _PIECE.search(name)
            ):
                self.singles.setdefault(name, True)
            elif not is_one and (is_named or is_usual) and not _PIECE.search(name):
                self.singles.setdefault(name, False)
            if self.singles.get(name) and is_ever_one and (name in self.only or not self.only):
                whole.append(name)
        if whole:
            self.notes.append(f"Bid as 1 each, and taken as lump sums: {some_of(whole, 10)}.")
        return whole
