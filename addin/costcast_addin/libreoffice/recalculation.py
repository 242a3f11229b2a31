"""A run of calls from one workbook, and what holds for all of them."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from functools import cached_property
from typing import Any

from ..client import Answer, EngineDownError
from .blanks import Blanks
from .guesses import likely_calls
from .pins import Pins
from .settings import FORMULAS, client
from .typed import Typed, filled_cells

_DATE1904 = {date(1899, 12, 30): False, date(1904, 1, 1): True}
# A run this long is likely to go on through the workbook. It must also have cost a fair part of
# what reading the workbook will, or a small edit in a large one would be slow.
_LONG_RUN, _CELLS_READ_IN_A_CALL = 50, 100


class Recalculation:
    """It reads the workbook once, since asking Calc takes longer than a call. An edit ends it."""

    def __init__(self, document: Any, pins: Pins) -> None:
        self.document, self._pins = document, pins
        null = document.NullDate
        self._day_zero = date(null.Year, null.Month, null.Day)
        self._pin = pins.read(document)
        self._asked, self._may_read_again = 0, True
        self._foreseen: dict[tuple[Any, ...], Answer] = {}

    def answer(self, name: str, given: Sequence[Any]) -> Answer:
        """No error value is ever given: Calc fails such a call itself, even inside a range."""
        if self._day_zero not in _DATE1904:
            return client.refuse(
                name,
                f"This workbook counts dates from {self._day_zero}. Choose 1899-12-30 or 1904-01-01"
                " under Tools > Options > LibreOffice Calc > Calculate, and check its dates.",
            )
        if 0 in given:
            given, in_doubt = self._current_blanks(name, given).restore(name, given)
            if in_doubt and (argument := _that_matters(name, given, in_doubt)):
                return client.refuse(
                    name,
                    f"{argument}: Calc gives 0 both for a zero and for a blank cell, and this one"
                    ' could be either. Add +0 to the argument for a zero, or give "" for a blank.',
                )
        self._asked += 1
        if self._pin and self._asked >= _LONG_RUN and self._asked == self._long_run:
            self._ask_ahead()
        if self._foreseen and (foreseen := self._foreseen.get((name, *given))):
            return foreseen
        answer = client.calc(name, given, self._pin, _DATE1904[self._day_zero])
        if self._pin is None and answer.edition:
            self._pin = answer.edition
            self._pins.keep(self.document, answer.edition)
        return answer

    @cached_property
    def _typed(self) -> Typed:
        return Typed(self.document, {name: len(f["arguments"]) for name, f in FORMULAS.items()})

    @cached_property
    def _blanks(self) -> Blanks:
        return Blanks(self._typed)

    @cached_property
    def _long_run(self) -> int:
        return max(_LONG_RUN, filled_cells(self.document) // _CELLS_READ_IN_A_CALL)

    def _current_blanks(self, name: str, given: Sequence[Any]) -> Blanks:
        if self._may_read_again and not self._blanks.is_current(name, given):
            del self._typed, self._blanks
            # If that did not help, the caller cannot be found, and nor might a thousand like it.
            self._may_read_again = self._blanks.is_current(name, given)
        return self._blanks

    def _ask_ahead(self) -> None:
        calls = set(likely_calls(self._typed, self._day_zero))
        batch = {
            "calls": [{"formula": call[0], "args": call[1:]} for call in calls],
            "edition": self._pin,
            "date1904": _DATE1904[self._day_zero],
        }
        with suppress(EngineDownError):
            values = client.request("POST", "batch", batch).get("values", ())
            answers = (Answer(value, self._pin) for value in values)
            self._foreseen = dict(zip(calls, answers))  # noqa: B905 (Python 3.9)


def _that_matters(name: str, given: Sequence[Any], in_doubt: list[int]) -> str | None:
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
        (each["name"] for at, each in enumerate(arguments) if at in in_doubt and not needed[at]),
        None,
    )
