"""The cells and the pieces of formulas that the highway estimate's sheets share."""

from collections.abc import Sequence
from typing import NamedTuple

from costcast_templates.templates import attributes


class LettingCells(NamedTuple):
    """The cells of the letting date, and of the attributes that a history takes."""

    day: str
    known: attributes.Known


class LumpSumCells(NamedTuple):
    """The ranges of the lump sums that a contract has once. LSPRICE prices the first `modelled`."""

    codes: str
    quantities: str
    prices: Sequence[str]
    modelled: int

    def is_modelled(self, place: str) -> str:
        """`place` is a line's place among these, and is empty text for any other line."""
        return f'IF({place}="",FALSE,{place}<={self.modelled})'


def is_blank(cell: str) -> str:
    return f'OR(TRIM({cell})="",TRIM({cell})="-")'


def lacks_item(at: dict[str, str]) -> str:
    """Whether the history lacks a row's item. `at` has that row's cells of the workings."""
    return f'AND({at["Unit"]}="",{at["Listed in that unit"]}=0)'


def expected_price(measured: str, lump_sum: str, lump_sums: LumpSumCells | None, level: int) -> str:
    """The model's price at one of the percentiles. `lump_sum` is the line's place among those."""
    if not lump_sums:
        return measured
    return f'IF({lump_sum}="",{measured},INDEX({lump_sums.prices[level]},{lump_sum}))'


def unit_price(own: str, expected: str) -> str:
    """The own price, or else the expected one in whole cents, as a bid would have it."""
    return f"IF(N({own})>0,{own},MAX(ROUND({expected},2),0.01))"
