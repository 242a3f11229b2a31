"""A run of calls from one workbook, and what holds for all of them."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date
from functools import cached_property
from typing import Any

from ..client import Answer
from .blanks import Blanks
from .pins import BookPins
from .settings import FORMULAS, client
from .typed import TypedWorkbook

_DATE1904 = {date(1899, 12, 30): False, date(1904, 1, 1): True}


class Recalculation:
    """It reads the workbook once, since asking Calc takes longer than a call. An edit ends it."""

    def __init__(self, document: Any, pins: BookPins) -> None:
        self.document, self._pins = document, pins
        null = document.NullDate
        self._day_zero = date(null.Year, null.Month, null.Day)
        self._pin = pins.read(document)
        self._may_read_again = True

    def answer(self, name: str, given: Sequence[Any]) -> Answer:
        """No error value is ever given: Calc fails such a call itself, even inside a range."""
        if self._day_zero not in _DATE1904:
            return client.refuse(
                name,
                f"This workbook counts dates from {self._day_zero}. Choose 1899-12-30 or 1904-01-01"
                " under Tools > Options > LibreOffice Calc > Calculate, and check its dates.",
            )
        if 0 in given:
            given, ambiguous = self._current_blanks(name, given).restore(name, given)
            if ambiguous and (argument := _decisive_argument(name, given, ambiguous)):
                return client.refuse(
                    name,
                    f"{argument}: Calc gives 0 both for a zero and for a blank cell, and this one"
                    ' could be either. Add +0 to the argument for a zero, or give "" for a blank.',
                )
        answer = client.calc(name, given, self._pin, _DATE1904[self._day_zero])
        if self._pin is None and answer.edition:
            self._pin = answer.edition
            self._pins.keep(self.document, answer.edition)
        return answer

    @cached_property
    def _blanks(self) -> Blanks:
        counts = {name: len(formula["arguments"]) for name, formula in FORMULAS.items()}
        return Blanks(TypedWorkbook(self.document, counts))

    def _current_blanks(self, name: str, given: Sequence[Any]) -> Blanks:
        if self._may_read_again and not self._blanks.is_current(name, given):
            del self._blanks
            # If that did not help, the caller cannot be found, and nor might a thousand like it.
            self._may_read_again = self._blanks.is_current(name, given)
        return self._blanks


def _decisive_argument(name: str, given: Sequence[Any], ambiguous: list[int]) -> str | None:
    """The name of an argument whose 0 would give another number as a blank, if there is one.

    Where a value is needed, a blank gives no number at all.
    """
    arguments = FORMULAS[name]["arguments"]
    if arguments[0]["name"] == "formula":
        subject = FORMULAS.get(str(given[0]).strip().upper(), FORMULAS[name])
        arguments = [arguments[0], *subject["arguments"]]
    needed = [each["required"] and not each["may_be_blank"] for each in arguments]
    if any(is_needed and value in (None, "") for is_needed, value in zip(needed, given)):  # noqa: B905
        return None
    return next(
        (each["name"] for at, each in enumerate(arguments) if at in ambiguous and not needed[at]),
        None,
    )
