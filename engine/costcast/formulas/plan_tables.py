"""A user's own plan or risk register: a range with headings, sections and subtotals."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any, NamedTuple, TypeVar

from rapidfuzz import fuzz

from costcast.calendar.dates import When
from costcast.errors import CostcastError, InputError, quoted
from costcast.formulas.arguments import cached_date, refuse_error_cell
from costcast.formulas.cells import CellRange, is_blank
from costcast.names import plain

T = TypeVar("T")
_TOTAL = re.compile(r"\b(?:sub ?-?)?totals?\b|\bcarried (?:forward|to)\b|summe\b")
# A subtotal may be rounded.
_ROUNDING = 1e-3
# A heading this like an expected one, on RapidFuzz's scale up to 100, is taken for a misspelling.
_MISSPELT = 80
_EXTREMES = {"min", "max", "minimum", "maximum", "best case", "worst case"}


class Heading(NamedTuple):
    """`others` are further headings that stand for it, where none has its own name."""

    name: str
    is_required: bool = False
    others: tuple[str, ...] = ()


@dataclass(frozen=True)
class TableRow:
    """`number` counts from the heading row, which is 1. `cells` has the filled ones, by heading."""

    number: int
    cells: dict[str, Any]
    date1904: bool

    def read(self, heading: str, reader: Callable[[Any], T]) -> T | None:
        try:
            if (cell := self.cells.get(heading)) is None:
                return None
            refuse_error_cell(cell)
            return reader(cell)
        except CostcastError as error:
            raise error.within(heading) from None

    def require(self, heading: str, reader: Callable[[Any], T]) -> T:
        if (value := self.read(heading, reader)) is None:
            raise InputError(f"Its {heading} is blank. Fill it in.")
        return value

    def read_date(self, cell: Any) -> When:
        return cached_date(cell, self.date1904)


@dataclass(frozen=True, eq=False)
class HeadedRange:
    cells: CellRange
    date1904: bool

    @property
    def headings(self) -> list[str]:
        return [cell for cell in self.cells.cells[: self.cells.width] if isinstance(cell, str)]

    def rows(self, headings: Sequence[Heading]) -> Iterator[TableRow]:
        """Those below the heading row. Columns under other headings are left out."""
        _, width, cells = self.cells
        places = _columns(cells[:width], headings).items()
        for number, start in enumerate(range(width, len(cells), width), 2):
            own = ((name, cells[start + place]) for name, place in places)
            yield TableRow(
                number, {n: cell for n, cell in own if not is_blank(cell)}, self.date1904
            )


def _columns(cells: Sequence[Any], headings: Sequence[Heading]) -> dict[str, int]:
    """The place of each heading that is there. A note in brackets need not be part of one."""
    texts = [plain(cell) if isinstance(cell, str) else "" for cell in cells]
    words = [_only_words(re.sub(r"\(.*?\)|\[.*?]", "", text)) for text in texts]
    places = {}
    for heading in headings:
        for name in (plain(heading.name), *heading.others):
            found = [p for p, each in enumerate(words) if name in (each, _only_words(texts[p]))]
            if len(found) > 1:
                rivals = " and ".join(quoted(cells[place]) for place in found)
                raise InputError(f"{rivals} could each be {heading.name}. Rename one.")
            if found:
                places[heading.name] = found[0]
                break
    unused = {
        words[p]: cells[p] for p in range(len(cells)) if words[p] and p not in places.values()
    }
    for heading in (each for each in headings if each.name not in places):
        _check_absent(heading, unused)
    return places


def _check_absent(heading: Heading, unused: Mapping[str, str]) -> None:
    """A column that was meant as this one must not be passed over."""
    name = plain(heading.name)
    for words, cell in unused.items():
        if (
            sorted(words) == sorted(name)
            or name.startswith(f"{words} ")
            or fuzz.ratio(words, name) >= _MISSPELT
        ):
            raise InputError(f"{quoted(cell)} is not read. If it is {heading.name}, head it so.")
        if heading.name in ("Low", "High") and words in _EXTREMES:
            raise InputError(
                f"{quoted(cell)} is not read. A range is given as Low and High, the cost's P10 and "
                "P90, which lie inside its extremes. Use those headings."
            )
    if heading.is_required:
        raise InputError(
            f"No column is headed {heading.name}. Start the range at its row of headings, and "
            "include that column."
        )


def _only_words(heading: str) -> str:
    return " ".join(re.sub(r"[\W_]", " ", heading).split())


def is_total_label(cell: object) -> bool:
    return isinstance(cell, str) and _TOTAL.search(plain(cell)) is not None


def sums_lines(cell: object, place: int, amounts: Sequence[float | None]) -> bool:
    """Whether a cell holds no amount, or the sum of whole sections just above it or just below.

    `amounts` has each line's cost, and None for the other rows, which separate the sections.
    """
    if not isinstance(cell, int | float) or not cell:
        # An amount that was typed as text is still an amount.
        return not re.search(r"\d", cell) if isinstance(cell, str) else not cell
    for side in (amounts[:place][::-1], amounts[place + 1 :]):
        sums = accumulate((amount or 0 for amount in side), initial=0.0)
        for total, following in zip(sums, [*side, None], strict=True):
            if following is None and abs(total - cell) <= _ROUNDING * abs(cell):
                return True
    return False
