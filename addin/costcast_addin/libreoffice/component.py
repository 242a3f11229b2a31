"""The add-in itself. It runs only inside LibreOffice's Python, which may be as old as 3.9."""

# UNO dictates the names of the methods.
# ruff: noqa: N802, N815

from __future__ import annotations

import json
import os
import struct
import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import uno
import unohelper
from com.sun.star.lang import Locale, XServiceName
from com.sun.star.sheet import LocalizedName, XAddIn, XCompatibilityNames

from ..client import Answer, Client, EngineDownError, failed
from .blanks import Blanks
from .pins import Pins
from .typed import BLANK, ROWS, UNKNOWN, Call, filled_cells, typed_calls

SERVICE = "costcast.Formulas"  # Saved in .ods files as the prefix of each formula's name.

_SETTINGS = json.loads(Path(__file__).with_name("settings.json").read_bytes())
FORMULAS = _SETTINGS["formulas"]
_ENGLISH = Locale("en", "US", "")
_DATE1904 = {date(1899, 12, 30): False, date(1904, 1, 1): True}
# Calc may recalculate after an edit before it reports the edit, so a pause also ends a run.
_PAUSE_SECONDS = 0.05
# A run this long is likely to go on through the workbook. It must also have cost a fair part of
# what reading the workbook will, or a small edit in a large one would be slow.
_LONG_RUN, _CELLS_READ_IN_A_CALL = 50, 100

# Calc holds an error value as a NaN whose low 32 bits are the error's number.
_ERRORS = {
    name: struct.unpack("<d", struct.pack("<II", number, 0x7FF80000))[0]
    for name, number in [("#VALUE!", 519), ("#N/A", 32767)]
}

_home = Path(os.environ.get("COSTCAST_HOME") or _SETTINGS["home"]).expanduser()
client = Client(_home, _SETTINGS["python"], _SETTINGS["version"])
_under_way: list[_Recalculation] = []  # At most one
pins = Pins(uno.getComponentContext(), on_edit=_under_way.clear)


class _Recalculation:
    """What holds for a run of calls from one workbook. Asking Calc takes longer than a call."""

    def __init__(self, document: Any) -> None:
        self.document = document
        self.last_call = time.monotonic()
        null = document.NullDate
        self._day_zero = date(null.Year, null.Month, null.Day)
        self._pin = pins.read(document)
        self._asked = 0
        self._foreseen: dict[tuple[Any, ...], Answer] = {}

    @cached_property
    def _calls(self) -> list[Call]:
        counts = {name: len(formula["arguments"]) for name, formula in FORMULAS.items()}
        return typed_calls(self.document, counts)

    @cached_property
    def _blanks(self) -> Blanks:
        return Blanks(self._calls)

    @cached_property
    def _long_run(self) -> int:
        return max(_LONG_RUN, filled_cells(self.document) // _CELLS_READ_IN_A_CALL)

    def _ask_ahead(self) -> None:
        """Answer in one request each call whose arguments are typed in, not worked out."""
        keys = {
            (name, *(None if value is BLANK else value for value in values))
            for name, values in self._calls
            if UNKNOWN not in values and ROWS not in values
        }
        batch = {
            "calls": [{"formula": key[0], "args": key[1:]} for key in keys],
            "edition": self._pin,
            "date1904": _DATE1904[self._day_zero],
        }
        with suppress(EngineDownError):
            values = client.request("POST", "batch", batch).get("values", ())
            self._foreseen = {key: Answer(value, self._pin) for key, value in zip(keys, values)}  # noqa: B905

    def answer(self, name: str, given: Sequence[Any]) -> Answer:
        if self._day_zero not in _DATE1904:
            reason = (
                f"This workbook counts dates from {self._day_zero}. Choose 1899-12-30 or 1904-01-01"
                " under Tools > Options > LibreOffice Calc > Calculate, and check its dates."
            )
            return failed(name, "#VALUE!", reason)
        if 0 in given:
            given = self._blanks.restore(name, given)
        # No error value is among them: Calc fails a call that is given one, even inside a range.
        self._asked += 1
        if self._pin and self._asked >= _LONG_RUN and self._asked == self._long_run:
            self._ask_ahead()
        if self._foreseen and (foreseen := self._foreseen.get((name, *given))):
            return foreseen
        answer = client.calc(name, given, self._pin, _DATE1904[self._day_zero])
        if self._pin is None and answer.edition:
            self._pin = answer.edition
            pins.keep(self.document, answer.edition)
        return answer


def _calculate(name: str, document: Any, *given: Any) -> list[list[Any]]:
    run = next(iter(_under_way), None)
    if not run or time.monotonic() - run.last_call > _PAUSE_SECONDS or run.document != document:
        run = _Recalculation(document)
        _under_way[:] = [run]
    answer = run.answer(name, given)
    run.last_call = time.monotonic()
    return _to_calc(answer.rows)


def _to_calc(rows: list[list[Any]]) -> list[list[Any]]:
    return [
        [_ERRORS[cell["error"]] if isinstance(cell, dict) else cell for cell in row] for row in rows
    ]


class Formulas(
    unohelper.Base,  # type: ignore[misc]
    uno.getClass("costcast.XFormulas"),  # type: ignore[misc]
    XAddIn,  # type: ignore[misc]
    XCompatibilityNames,  # type: ignore[misc]
    XServiceName,  # type: ignore[misc]
):
    """A method for each formula, and the answers that Calc's function wizard asks for."""

    def __init__(self, context: Any) -> None:
        for name in FORMULAS:
            setattr(self, name, partial(_calculate, name))

    def getServiceName(self) -> str:
        return SERVICE

    def setLocale(self, locale: Any) -> None:
        """The formulas have the same names in every language."""

    def getLocale(self) -> Any:
        return _ENGLISH

    def getProgrammaticFuntionName(self, name: str) -> str:  # UNO's own spelling
        return name

    def getDisplayFunctionName(self, name: str) -> str:
        return name

    def getCompatibilityNames(self, name: str) -> tuple[Any]:
        """The name in an .xlsx file."""
        return (LocalizedName(_ENGLISH, name),)

    def getFunctionDescription(self, name: str) -> Any:
        return FORMULAS[name]["help"]

    def getDisplayArgumentName(self, name: str, place: int) -> Any:
        return FORMULAS[name]["arguments"][place - 1]["name"]  # The document is at place 0.

    def getArgumentDescription(self, name: str, place: int) -> Any:
        return FORMULAS[name]["arguments"][place - 1]["help"]

    def getProgrammaticCategoryName(self, name: str) -> str:
        return "Add-In"

    getDisplayCategoryName = getProgrammaticCategoryName
