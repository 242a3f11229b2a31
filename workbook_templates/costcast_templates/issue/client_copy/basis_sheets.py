"""A client gets a Basis of Estimate only if it states the workbook's total, edition and names."""

import math
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

from costcast.errors import CostcastError, InputError
from costcast.phrases import some_of
from costcast.workspace.registry import Choice
from costcast_templates.builder.book import LISTS_NOTE
from costcast_templates.issue.basis import EDITION_STATEMENT, basis_of
from costcast_templates.issue.client_copy.basis_rows import (
    basis_rows,
    surprises_in_basis,
    withheld_rows,
)
from costcast_templates.issue.client_copy.hidden_names import HiddenNames
from costcast_templates.issue.entries import PROJECT_IN_WORKBOOK, basis_sheets, last_basis_file
from costcast_templates.issue.records import Row
from costcast_templates.issue.totals import inferred_total, named_total
from costcast_templates.xlsx.calculator import Calculator, Outcome
from costcast_templates.xlsx.workbook import SavedWorkbook

_TOTAL_STATEMENT = re.compile(r"(-?[\d,]+\.\d\d), ")
# Costcast gives these names to lines and risks that have none.
_MADE_UP_NAME = re.compile(r"Risk allowance|Risk in row \d+|.+![A-Z]+\d+")


class BasisCheck:
    """`outcome` is the workbook on its own edition, if that is at hand.

    kept: the Basis sheet that goes into the copy, once `superseded` has chosen it.
    """

    def __init__(self, calculator: Calculator, outcome: Outcome | None, workspace: Choice) -> None:
        self._calculator, self._outcome, self._workspace = calculator, outcome, workspace
        self._book = calculator.book
        self.kept: str | None = None

    def superseded(self) -> tuple[list[str], list[str]]:
        """The sheets to leave out, and notes. Each click adds one, and only the last stays."""
        book = self._book
        shown = [name for name in basis_sheets(book) if name not in book.hidden_sheets]
        made = [name for name in shown if _pins(book, name) or _totals(book, name)]
        if not made:
            return [], []
        *others, kept = made
        if fault := self._fault(book, kept):
            raise InputError(
                f"The sheet {kept} {fault}, so no copy was made. Recalculate, and "
                "click Basis of Estimate again, which keeps what you wrote in it. Or hide that "
                "sheet, to send the estimate without it."
            )
        self.kept = kept
        if others:
            return others, [f"The copy has the sheet {kept}, and leaves out {some_of(others)}."]
        return [], []

    def file_notes(self, hidden: HiddenNames) -> Iterator[str]:
        """The command writes the Basis as a file of its own, which goes out with the copy."""
        with suppress(CostcastError):
            if not self.kept and (path := last_basis_file(self._book.path)):
                other = SavedWorkbook(path)
                for sheet in basis_sheets(other)[-1:]:
                    if fault := self._fault(other, sheet):
                        yield f"{path.name} {fault}. Make the Basis again before you send it."
                    if rows := [str(row.place.row) for row in withheld_rows(other, sheet, hidden)]:
                        yield (
                            f"{path.name} tells of lines or risks that you hid, in these rows: "
                            f"{some_of(rows)}. Delete them there before you send it."
                        )
                    yield from surprises_in_basis(other, sheet, path.name)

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
        rows = list(basis_rows(book, sheet))
        names = [row.item for row in rows if row.is_line_or_risk]
        names += [
            " ".join(row.statement.split()) for row in rows if row.item == PROJECT_IN_WORKBOOK
        ]
        if gone := [f'"{name}"' for name in dict.fromkeys(names) if not self._is_current(name)]:
            return f"names {some_of(gone)}, which the workbook no longer has"
        return ""

    def _is_current(self, name: str) -> bool:
        if name in self._texts or _MADE_UP_NAME.fullmatch(name):
            return True
        return any(name == " ".join(item.split()) for item, _ in self._rows_now)

    @cached_property
    def _texts(self) -> set[str]:
        book = self._book
        lists = (s for s in book.sheets if book.subtitle(s) == LISTS_NOTE)
        others = {*basis_sheets(book), *lists}
        values = (value for place, value in book.values.items() if place.sheet not in others)
        return {" ".join(value.split()) for value in values if isinstance(value, str)}

    @cached_property
    def _rows_now(self) -> list[Row]:
        """Those of a Basis made now, if the edition is at hand."""
        with suppress(CostcastError):
            sections = basis_of(self._book.path, self._workspace).sections
            return [row for rows in sections.values() for row in rows]
        return []

    @cached_property
    def _pin(self) -> str | None:
        with suppress(InputError):
            return self._outcome.edition.pin if self._outcome else self._book.pin
        return None

    @cached_property
    def _pins_in_use(self) -> set[str]:
        """They differ from the workbook's pin if every formula has an edition typed into it."""
        return {found[1] for _, text in self._rows_now if (found := EDITION_STATEMENT.match(text))}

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
