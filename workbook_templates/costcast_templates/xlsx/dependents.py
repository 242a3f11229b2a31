"""Traces a saved workbook's dependents and precedents, directly or through other cells."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property

from costcast_templates.xlsx.areas import Area, Place
from costcast_templates.xlsx.translation import Translation, Translator
from costcast_templates.xlsx.workbook import CellFormula, ErrorValue, SavedWorkbook, Value

# Ranges are filed by column and by bands of rows, so that a cell is compared with few of them.
_BAND = 16
_CHECK = re.compile(r"\bISERROR\([^()\"]*\)")
_LOOKUPS = {"INDEX", "LOOKUP", "HLOOKUP", "VLOOKUP", "XLOOKUP"}


class Dependents:
    def __init__(
        self, formulas: Mapping[Place, CellFormula], translations: Mapping[Place, Translation]
    ) -> None:
        self._formulas = formulas
        self._roaming = [place for place, each in translations.items() if each.roams]
        self._readers = defaultdict[Area, list[Place]](list)
        for place, translation in translations.items():
            for area in translation.reads:
                self._readers[area].append(place)

    def reached(self, changed: Iterable[Place], *, by_roaming: bool) -> dict[Place, Place]:
        """Those cells and all that read them, each with the changed cell that it comes from.

        by_roaming: whether to count formulas such as INDIRECT, which might read any cell.
        """
        origins = {place: place for place in changed}
        if by_roaming and origins:
            origins = dict.fromkeys(self._roaming, next(iter(origins))) | origins
        for source, reader in self._steps(list(origins)):
            origins.setdefault(reader, origins[source])
        return origins

    def readers(self, cells: Iterable[Place]) -> set[Place]:
        """The formulas that read any of these cells, directly or through others."""
        return {reader for _, reader in self._steps(list(cells))}

    def _steps(self, waiting: list[Place]) -> Iterator[tuple[Place, Place]]:
        """Each cell that is reached, with each formula that reads it."""
        bands, met, seen = self._bands(waiting), set[Area](), set(waiting)
        while waiting:
            source = waiting.pop()
            filled = self._formulas[source].area if source in self._formulas else source.area
            for cell in filled.places():
                band = bands[cell.sheet, cell.column, cell.row // _BAND]
                areas = [area for area in band if area.holds(cell)]
                band.difference_update(areas)
                for area in {cell.area, *areas} - met:
                    met.add(area)
                    for reader in self._readers.get(area, ()):
                        yield source, reader
                        if reader not in seen:
                            seen.add(reader)
                            waiting.append(reader)

    def _bands(self, cells: list[Place]) -> dict[tuple[str, int, int], set[Area]]:
        """The ranges that are read, as far as they may hold one of these cells or a formula."""
        filled = [formula.area for formula in self._formulas.values()] + [p.area for p in cells]
        last = max((area.bottom for area in filled), default=0)
        columns = {(a.sheet, column) for a in filled for column in range(a.left, a.right + 1)}
        bands = defaultdict[tuple[str, int, int], set[Area]](set)
        for area in self._readers:
            if area.shape != (1, 1):
                rows = range(area.top // _BAND, min(area.bottom, last) // _BAND + 1)
                for sheet, column in columns:
                    if sheet == area.sheet and area.left <= column <= area.right:
                        for band in rows:
                            bands[sheet, column, band].add(area)
        return bands


class _Cells:
    """Cells filed by column, so that a range costs only as much as the cells found in it."""

    def __init__(self, places: Iterable[Place]) -> None:
        self._rows = defaultdict[str, dict[int, list[int]]](dict)
        for sheet, row, column in sorted(places):
            self._rows[sheet].setdefault(column, []).append(row)

    def inside(self, area: Area, *, remove: bool = False) -> Iterator[Place]:
        for column, rows in self._rows[area.sheet].items():
            if area.left <= column <= area.right:
                span = slice(bisect_left(rows, area.top), bisect_right(rows, area.bottom))
                yield from (Place(area.sheet, row, column) for row in rows[span])
                if remove:
                    del rows[span]


class Precedents:
    """`formulas` has the formula of each cell behind `start`, nearest first, and of `start` itself.

    Each cell is visited once, so a circular reference ends the walk. Nothing is recalculated.
    direct: the cells that call Costcast and that `start` reaches through no other such cell.
    """

    def __init__(self, book: SavedWorkbook, start: Place) -> None:
        self.book, self.start = book, start
        # Every cell of an array has the formula of its first.
        self._firsts = {p: first for first, f in book.formulas.items() for p in f.area.places()}
        self._translations: dict[Place, Translation] = {}
        self.formulas: dict[Place, Translation] = {}
        self._unseen, self._translator = _Cells(self._firsts), Translator(book)
        self._followed = set[Place]()
        self._walk(list(self._unseen.inside(start.area, remove=True)), past_calls=False)
        self.direct = self.calling()
        self._walk(self.calling(), past_calls=True)

    def _walk(self, waiting: list[Place], *, past_calls: bool) -> None:
        for place in waiting:
            if (first := self._firsts[place]) not in self._translations:
                self._translations[first] = self._translator.of(first, self._worked_from(first))
            formula = self.formulas[place] = self._translations[first]
            if first not in self._followed and (past_calls or not formula.calls):
                self._followed.add(first)
                for area in self._reads(place):
                    waiting += self._unseen.inside(area, remove=True)

    def _worked_from(self, place: Place) -> str:
        """A formula's text, without the cells that it only checks for an error that is absent."""
        is_error = isinstance(self.book.values.get(place), ErrorValue)
        return self.text(place) if is_error else _CHECK.sub("FALSE", self.text(place))

    def _reads(self, place: Place) -> list[Area]:
        """Of its ranges, a lookup reads only the cells that hold its result, where any do.

        Among several of those, it is taken to read the ones whose rows have its own label.
        """
        formula, value = self.formulas[place], self.book.values.get(place)
        if formula.calls or not (value and formula.others & _LOOKUPS and self.is_one_cell(place)):
            return formula.reads
        cells = [area for area in formula.reads if area.shape == (1, 1)]
        ranges = [area for area in formula.reads if area.shape != (1, 1)]
        alike = self._cells_by_value[value]
        found = [each for area in ranges for each in alike.inside(area) if each != place]
        label = self.book.label(place, {})
        found = [each for each in found if self.book.label(each, {}) == label] or found
        return [each.area for each in found] + cells if found else formula.reads

    @cached_property
    def _cells_by_value(self) -> dict[Value, _Cells]:
        places = defaultdict[Value, list[Place]](list)
        for place, value in self.book.values.items():
            places[value].append(place)
        return {value: _Cells(each) for value, each in places.items()}

    def is_one_cell(self, place: Place) -> bool:
        """Whether a cell's formula is its own, and no part of a larger array."""
        return self.book.formulas[self._firsts[place]].area.shape == (1, 1)

    def text(self, place: Place) -> str:
        return self.book.formulas[self._firsts[place]].text

    def calling(self) -> list[Place]:
        """The cells that call one of Costcast's formulas."""
        return [place for place, formula in self.formulas.items() if formula.calls]

    def steps(self) -> list[Place]:
        """`start`, and the cells with no such call through which those reach it."""
        dependents = Dependents(self.book.formulas, self._translations)
        readers = dependents.readers({self._firsts[place] for place in self.calling()})
        return [
            place
            for place, formula in self.formulas.items()
            if place == self.start or (self._firsts[place] in readers and not formula.calls)
        ]

    def error_source(self) -> tuple[Place, bool] | None:
        """Where the error in `start` comes from, and whether that cell is in a circle."""
        if not isinstance(error := self.book.values.get(self.start), ErrorValue):
            return None
        alike = self._cells_by_value[error]
        place, seen = self.start, set[Place]()
        while place in self.formulas and place not in seen:
            seen.add(place)
            reads = self._reads(place)
            if self.formulas[place].calls and not self.is_one_cell(place):
                # A line of an array fails for its own inputs, and not for those of other lines.
                return place, False
            if not (read := next((p for area in reads for p in alike.inside(area)), None)):
                return place, False
            place = read
        return place, place in seen
