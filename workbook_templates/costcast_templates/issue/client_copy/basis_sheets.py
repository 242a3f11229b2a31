"""A client gets a Basis of Estimate only if it states the workbook's own total and edition."""

import math
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

from costcast.errors import CostcastError, InputError
from costcast.phrases import some_of
from costcast.workspace.registry import Choice
from costcast_templates.issue.basis import EDITION_STATEMENT, basis_of
from costcast_templates.issue.entries import basis_sheets, last_basis_file
from costcast_templates.issue.totals import inferred_total, named_total
from costcast_templates.xlsx.calculator import Calculator, Outcome
from costcast_templates.xlsx.workbook import SavedWorkbook

_TOTAL_STATEMENT = re.compile(r"(-?[\d,]+\.\d\d), ")


class BasisCheck:
    """`outcome` is the workbook on its own edition, if that is at hand."""

    def __init__(self, calculator: Calculator, outcome: Outcome | None, workspace: Choice) -> None:
        self._calculator, self._outcome, self._workspace = calculator, outcome, workspace
        self._book = calculator.book

    def superseded(self) -> tuple[list[str], list[str]]:
        """The sheets to leave out, and notes. Each click adds one, and only the last stays."""
        book = self._book
        shown = [name for name in basis_sheets(book) if name not in book.hidden_sheets]
        made = [name for name in shown if _pins(book, name) or _totals(book, name)]
        if not made:
            return [], list(self._file_notes())
        *others, kept = made
        if fault := self._fault(book, kept):
            raise InputError(
                f"The sheet {kept} {fault}, so no copy was made. Recalculate, and "
                "click Basis of Estimate again, which keeps what you wrote in it. Or hide that "
                "sheet, to send the estimate without it."
            )
        if others:
            return others, [f"The copy has the sheet {kept}, and leaves out {some_of(others)}."]
        return [], []

    def _file_notes(self) -> Iterator[str]:
        """The command writes the Basis as a file of its own, which goes out with the copy."""
        with suppress(CostcastError):
            if path := last_basis_file(self._book.path):
                other = SavedWorkbook(path)
                for sheet in basis_sheets(other)[-1:]:
                    if fault := self._fault(other, sheet):
                        yield f"{path.name} {fault}. Make the Basis again before you send it."

    def _fault(self, book: SavedWorkbook, sheet: str) -> str:
        if (pins := _pins(book, sheet)) and self._pin not in pins and pins != self._pins_in_use:
            return f"is for edition {some_of(sorted(pins))}, which the workbook is no longer on"
        for stated in _totals(book, sheet):
            if self._total is None and self._outcome:
                return f"states a total of {stated:,.2f}, and the workbook now has none"
            if self._total is not None and abs(stated - self._total) > 0.01:
                return (
                    f"states a total of {stated:,.2f}, and the workbook's is now {self._total:,.2f}"
                )
        return ""

    @cached_property
    def _pin(self) -> str | None:
        with suppress(InputError):
            return self._outcome.edition.pin if self._outcome else self._book.pin
        return None

    @cached_property
    def _pins_in_use(self) -> set[str]:
        """They differ from the workbook's pin if every formula has an edition typed into it."""
        with suppress(CostcastError):
            sections = basis_of(self._book.path, self._workspace).sections
            texts = (text for rows in sections.values() for _, text in rows)
            return {found[1] for text in texts if (found := EDITION_STATEMENT.match(text))}
        return set()

    @cached_property
    def _total(self) -> float | None:
        """As the copy will show it."""
        calculator, outcome = self._calculator, self._outcome
        with suppress(InputError):
            total = named_total(self._book)
            if not total and outcome:
                total = inferred_total(calculator, calculator.confirmed(outcome))
            amounts = [self._book.values.get(place) for place in total.places] if total else []
            if numbers := [each for each in amounts if isinstance(each, int | float)]:
                return math.fsum(numbers)
        return None


def _pins(book: SavedWorkbook, sheet: str) -> set[str]:
    texts = (v for place, v in book.values.items() if place.sheet == sheet and isinstance(v, str))
    return {found[1] for text in texts if (found := EDITION_STATEMENT.match(text))}


def _totals(book: SavedWorkbook, sheet: str) -> list[float]:
    labels = (p for p, value in book.values.items() if p.sheet == sheet and value == "Total")
    beside = (str(book.values.get(place._replace(column=place.column + 1))) for place in labels)
    return [float(m[1].replace(",", "")) for text in beside if (m := _TOTAL_STATEMENT.match(text))]
