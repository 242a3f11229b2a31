"""Explain Cell on a total: the steps back from it to Costcast's formulas, in words."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from typing import Any

from costcast.formulas.cells import is_blank
from costcast.phrases import counted, shortened, some_of
from costcast_templates.issue.costs import MONEY
from costcast_templates.xlsx.areas import Area, Place
from costcast_templates.xlsx.dependents import Precedents
from costcast_templates.xlsx.tokens import copied
from costcast_templates.xlsx.workbook import ErrorValue, SavedWorkbook

_LISTED = 6  # Of steps, and of groups of formulas: the message must fit a small screen.


def traced(book: SavedWorkbook, start: Place) -> dict[str, Any]:
    """`paragraphs` to show, and the one cell whose own working should follow them, if any."""
    trace = _Trace(Precedents(book, start))
    paragraphs = ["\n".join(lines) for lines in trace.paragraphs() if lines]
    if not (source := trace.source()):
        return {"paragraphs": paragraphs, "source": None}
    place, heading = source
    return {
        "paragraphs": paragraphs,
        "source": {
            "heading": heading,
            "at": [list(book.sheets).index(place.sheet), place.row - 1, place.column - 1],
            "formulas": sorted(trace.behind.formulas[place].calls),
        },
    }


class _Trace:
    def __init__(self, behind: Precedents) -> None:
        self.behind, self._values = behind, behind.book.values
        self._calling = self._without_spare_rows(behind.calling())
        self._error = behind.error_source()

    def paragraphs(self) -> Iterator[list[str]]:
        behind = self.behind
        if self._calling == [behind.start]:
            return  # Its own working says it all.
        if self._calling:
            steps = _grouped(self._without_spare_rows(behind.steps()), self._pattern)
            yield _listed("How it is worked out:", steps, self._step)
            groups = _grouped([p for p in self._calling if p != behind.start], self._called)
            yield _listed("The Costcast formulas behind it:", groups, self._formulas)
        else:
            yield ["No Costcast formula was found behind it."]
        yield list(self._notes())

    def source(self) -> tuple[Place, str] | None:
        """The cell where an error starts, or else the total's own call, or the largest result."""
        start = self.behind.start
        if self._calling == [start]:
            return start, ""
        if self._error:
            place, is_circular = self._error
            if is_circular or place not in self._calling:
                return None
            return place, f"The error starts in {self._labelled(place)}."
        if start in self._calling:
            return start, f"The working of the formula in {self._address([start])} itself:"
        if not self._calling or is_blank(self._values.get(start)):
            return None
        direct = self._without_spare_rows(self.behind.direct)
        place = max(direct, key=lambda each: abs(self._number(each) or 0))
        which = "The working of" if len(direct) == 1 else "The working of the largest,"
        return place, f"{which} {self._labelled(place)}:"

    def _notes(self) -> Iterator[str]:
        if self._error and self._error[1]:
            yield f"{self._labelled(self._error[0])} depends on itself: a circular reference."
        elif self._error and self._error[0] not in self._calling:
            yield f"The error starts in {self._labelled(self._error[0])}, outside Costcast."
        unfollowed = [
            self._address([place])
            for place, formula in self.behind.formulas.items()
            if formula.roams or formula.obstacle.startswith("the reference")
        ]
        if unfollowed:
            yield (
                f"More may lie behind {some_of(unfollowed, 3)}. INDIRECT, OFFSET, unknown names "
                "and links to other workbooks are not followed."
            )

    def _step(self, places: list[Place]) -> str:
        formula = shortened("=" + re.sub(r"_xl[a-z]+\.|\$", "", self.behind.text(places[0])))
        if len(places) > 1:
            return f"{self._address(places)}: {counted(len(places), 'cell')} like {formula}"
        return f"{self._labelled(places[0])}: {self._shown(places[0])} from {formula}"

    def _formulas(self, places: list[Place]) -> str:
        called = self._called(places[0])
        names = " and ".join(called)
        if len(places) == 1:
            return f"{self._labelled(places[0])}: {self._shown(places[0])} from {names}"
        words = f"{self._address(places)}: {names} in {counted(len(places), 'cell')}"
        failed = [p for p in places if isinstance(self._values.get(p), ErrorValue)]
        if failed:
            return f"{words}, with an error in {some_of([self._address([p]) for p in failed], 3)}"
        if set(called) <= set(MONEY):
            words += f", together {math.fsum(self._number(each) or 0 for each in places):,.2f}"
        return words

    def _called(self, place: Place) -> tuple[str, ...]:
        return tuple(sorted(self.behind.formulas[place].calls))

    def _pattern(self, place: Place) -> str:
        """The same for a formula and its copies. All cells of an array share one text."""
        text, is_plain = self.behind.text(place), self.behind.is_one_cell(place)
        return copied(text, 1 - place.row, 1 - place.column) if is_plain else text

    def _without_spare_rows(self, places: list[Place]) -> list[Place]:
        return [place for place in places if not is_blank(self._values.get(place))] or places

    def _address(self, places: list[Place]) -> str:
        """From the first to the last cell of a column, with its sheet if that is another."""
        (sheet, top, column), bottom = min(places), max(places).row
        address = Area(sheet, top, column, bottom, column).address.replace("$", "")
        return address if sheet == self.behind.start.sheet else f"{sheet}!{address}"

    def _labelled(self, place: Place) -> str:
        """With the first words in its row."""
        label = self.behind.book.label(place, {})
        return self._address([place]) + (f" ({shortened(label)})" if label else "")

    def _number(self, place: Place) -> float | None:
        return value if isinstance(value := self._values.get(place), float) else None

    def _shown(self, place: Place) -> str:
        if (number := self._number(place)) is not None:
            return f"{number:,.2f}" if abs(number) >= 100 else f"{number:.6g}"
        value = self._values.get(place)
        return "blank" if is_blank(value) else shortened(str(value))


def _grouped(places: list[Place], kind: Callable[[Place], Hashable]) -> list[list[Place]]:
    """Cells of one kind in one column go together."""
    groups = defaultdict[Hashable, list[Place]](list)
    for place in places:
        groups[place.sheet, place.column, kind(place)].append(place)
    return [sorted(group) for group in groups.values()]


def _listed(
    heading: str, groups: list[list[Place]], words: Callable[[list[Place]], str]
) -> list[str]:
    lines = [f"    {words(group)}" for group in groups[:_LISTED]]
    if more := sum(map(len, groups[_LISTED:])):
        lines.append(f"    and {counted(more, 'more cell')}")
    return [heading, *lines] if lines else []
