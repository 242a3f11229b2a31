"""The names of the lines and risks that the estimator hid, and the other places that give them."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

from costcast.calendar.dates import read_date
from costcast.errors import CostcastError
from costcast.formulas.cells import is_blank
from costcast.names import plain
from costcast.phrases import some_of
from costcast_templates.builder.book import HELPER_NOTES
from costcast_templates.builder.line_list import HINT
from costcast_templates.issue.client_copy.visibility import Visibility
from costcast_templates.issue.entries import basis_sheets
from costcast_templates.xlsx.areas import Place
from costcast_templates.xlsx.calculator import Calculator
from costcast_templates.xlsx.workbook import Value

HIDDEN_LINE, HIDDEN_RISK = "A line that is not shown", "A risk that is not shown"
_NAME_HEADINGS = {"name", "description", "item", "line", "element", "risk", "event"}
_CHANCE_HEADINGS = {"chance", "probability", "likelihood"}
# A message gives a name in brackets or quotes, and may cut it to this length or a longer one.
_SHORTEST_CUT = 50
_OPENING = re.compile(r'[("]')
# A table of drivers and its chart tell lines from risks by these words.
_KINDS = {"Line", "Risk", "Risks"}
_CAP = re.compile(r"(?<=Max)\.? ?\$[\d,.]+$")
_ENDING = re.compile(r" \(row \d+\)$")


class HiddenNames:
    """A name is hidden with its cell. What has the same name in a report is withheld with it.

    A report is any cell that follows from Costcast's formulas, such as a table of drivers.
    names: each with the words that stand for it.
    texts: these, and all other words that stand only in hidden cells.
    partly_hidden: the words of the rows that are in view but for a typed figure.
    """

    def __init__(self, calculator: Calculator, visibility: Visibility) -> None:
        self._calculator, self._hidden = calculator, visibility.cells
        book = self._book = calculator.book
        self._helpers = {s for s in book.sheets if book.subtitle(s) in HELPER_NOTES}
        others = self._helpers | set(basis_sheets(book))
        self._texts = {
            place: _spelt(value)
            for place, value in sorted(book.values.items())
            if place.sheet not in others and not is_blank(value) and value != HINT
        }
        rows = defaultdict[tuple[str, int], list[Place]](list)
        for place in self._texts:
            rows[place[:2]].append(place)
        unseen = self._hidden | self._reports
        self._shown = {text for place, text in self._texts.items() if place not in unseen}
        self.names: dict[str, str] = {}
        self.partly_hidden = set[str]()
        self._columns = set[tuple[str, int]]()
        for cells in rows.values():
            if not self._hidden.isdisjoint(cells) and self._is_used(cells):
                # A hidden sheet may be an older version of one in view, or feed it.
                if cells[0].sheet not in visibility.sheets:
                    self._read_row(cells, _KINDS)
                elif any(isinstance(book.values[place], float) for place in cells):
                    self._read_row(cells, _KINDS | self._shown)
        self.texts = {t for p, t in self._texts.items() if p in self._hidden} - self._shown
        self.texts |= self.names.keys()

    def reworded(self, text: str) -> str:
        """Without a hidden name, whether it is the whole text or is cited in it."""
        whole = _ENDING.sub("", _spelt(text))
        if whole.endswith("…"):
            start = whole[:-1].rstrip()
            whole = next((name for name in self.names if start and name.startswith(start)), whole)
        if whole in self.names:
            return self.names[whole]
        if not _OPENING.search(text):
            return text
        for name in sorted(self.names, key=len, reverse=True):
            if name[:_SHORTEST_CUT] in whole:
                cited = rf'{re.escape(name)}(?=[)"])'
                if len(name) > _SHORTEST_CUT:
                    cited += rf'|{re.escape(name[:_SHORTEST_CUT])}.*?(?=\)[:.]|")'
                text = re.sub(rf'(?<=[("])(?:{cited})', self.names[name].lower(), _spelt(text))
        return text

    def comparables_sheets(self) -> list[str]:
        """A template's, if it is about a hidden line, whose quantity and price it would give."""
        values = self._book.values
        return [
            sheet
            for sheet in self._book.sheets
            if values.get(Place(sheet, 1, 1)) == "Comparables"
            and Place(sheet, 1, 1) not in self._hidden
            and any(self._texts.get(Place(sheet, *at)) in self.names for at in ((7, 1), (5, 2)))
        ]

    def withhold_in_reports(self) -> list[Place]:
        """Gives the cells that were changed. The list's own rows stay as they are."""
        book, changed = self._book, []
        for place in sorted(self._reports | self._lump_sums) if self.names else ():
            text = book.values.get(place)
            if (place.sheet, place.column) in self._columns and place[:2] in self._used_rows:
                continue
            if isinstance(text, str) and (new := self.reworded(text)) != text:
                book.values[place] = new
                book.store(place, new)
                changed.append(place)
        return changed

    def withhold_in_charts(self) -> bool:
        """Once they hold their own points. Gives whether any has a withheld name."""
        package, found = self._book.package, False
        for part in package.parts_of_type("chart+xml", "chartex+xml"):
            for label in package.edit(part).iter("{*}v", "{*}t", "{*}pt"):
                if label.text and next(label.iterancestors("{*}numLit", "{*}numDim"), None) is None:
                    label.text = self.reworded(label.text)
                    found |= label.text in (HIDDEN_LINE, HIDDEN_RISK)
        return found

    def notes(self) -> Iterator[str]:
        """Of the finished copy. The estimator's own words are never changed."""
        names = [name for name in self.names if _is_wording(name)]
        listed = {t for p, t in self._texts.items() if (p.sheet, p.column) in self._columns}
        left = [
            str(place)
            for place, value in sorted(self._book.values.items())
            if isinstance(value, str)
            and place not in self._lump_sums
            and (place.sheet, place.column) not in self._columns
            and (_spelt(value) in self.names or _spelt(value) not in listed)
            and any(_spelt(value) == name or (" " in name and name in value) for name in names)
        ]
        if left:
            yield (
                f"These cells are in view, and still give the name of a hidden line or risk: "
                f"{some_of(left)}. Reword or hide them, and export again."
            )

    def _read_row(self, cells: list[Place], known: set[str]) -> None:
        """`known` has words that tell nothing of what is hidden."""
        named = self._name_cells(cells)
        texts = [self._texts[place] for place in named]
        if own := [p for p in named if p in self._hidden and self._texts[p] not in known]:
            self._columns |= {(place.sheet, place.column) for place in own}
            is_risk = any((p.sheet, p.column) in self._chance_columns for p in cells)
            names = [*(self._texts[place] for place in own), " ".join(texts)]
            # A lump sum's name may end in its cap, as does Mobilization, Max$59,700.
            names += [_CAP.sub("", name) for name in names]
            self.names |= dict.fromkeys(names, HIDDEN_RISK if is_risk else HIDDEN_LINE)
        elif self._hidden.isdisjoint(named) and any(map(self._is_hidden_figure, cells)):
            self.partly_hidden.update(texts)

    def _name_cells(self, cells: list[Place]) -> list[Place]:
        headed = [place for place in cells if (place.sheet, place.column) in self._name_columns]
        return headed or [place for place in cells if _is_wording(self._book.values[place])][:1]

    def _is_hidden_figure(self, place: Place) -> bool:
        is_typed = place not in self._calculator.translations and place not in self._reports
        return place in self._hidden and is_typed and isinstance(self._book.values[place], float)

    def _is_used(self, cells: list[Place]) -> bool:
        return cells[0][:2] in self._used_rows and any(
            _is_wording(self._book.values[p]) and self._texts[p].lower() not in _NAME_HEADINGS
            for p in self._name_cells(cells)
        )

    @cached_property
    def _lump_sums(self) -> set[Place]:
        """A highway estimate prices them on a sheet of their own, under their names."""
        firsts = (place for place in self._texts if place.column == 1)
        return {p for p in firsts if self._texts.get(p._replace(row=1)) == "Lump sums"}

    @cached_property
    def _starts(self) -> list[Place]:
        formulas = self._calculator.translations.items()
        return [place for place, each in formulas if each.calls or place.sheet in self._helpers]

    @cached_property
    def _reports(self) -> set[Place]:
        reached = self._calculator.dependents.reached(self._starts, by_roaming=False)
        return {place for start in reached for place in self._calculator.filled(start)}

    @cached_property
    def _used_rows(self) -> set[tuple[str, int]]:
        """Those that Costcast's formulas or a template's Workings read."""
        read = {area for p in self._starts for area in self._calculator.translations[p].reads}
        spans = {(area.sheet, area.top, area.bottom) for area in map(self._book.used, read)}
        return {(sheet, row) for sheet, top, bottom in spans for row in range(top, bottom + 1)}

    @cached_property
    def _name_columns(self) -> set[tuple[str, int]]:
        return self._headed(_NAME_HEADINGS)

    @cached_property
    def _chance_columns(self) -> set[tuple[str, int]]:
        return self._headed(_CHANCE_HEADINGS)

    def _headed(self, headings: set[str]) -> set[tuple[str, int]]:
        typed = ((p, text) for p, text in self._texts.items() if p not in self._reports)
        return {(p.sheet, p.column) for p, text in typed if plain(text) in headings}


def _spelt(value: Value) -> str:
    return f"{value:.15g}" if isinstance(value, float) else " ".join(str(value).split())


def _is_wording(value: Value) -> bool:
    if not isinstance(value, str) or sum(map(str.isalpha, value)) < 2:
        return False
    with suppress(CostcastError):
        read_date(value)
        return False
    return True
