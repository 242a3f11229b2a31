"""The add-in itself. It runs only inside LibreOffice's Python, which may be as old as 3.9."""

# UNO dictates the names of the methods.
# ruff: noqa: N802, N815, N816

from __future__ import annotations

import json
import os
import struct
from datetime import date
from functools import partial
from pathlib import Path
from typing import Any

import uno
import unohelper
from com.sun.star.lang import Locale, XServiceName
from com.sun.star.sheet import LocalizedName, XAddIn, XCompatibilityNames

from ..client import Client, failed
from .blanks import Blanks
from .pins import Pins

SERVICE = "costcast.Formulas"  # Saved in .ods files as the prefix of each formula's name.

_SETTINGS = json.loads(Path(__file__).with_name("settings.json").read_bytes())
_FORMULAS = _SETTINGS["formulas"]
_ENGLISH = Locale("en", "US", "")
_DAY_ZERO = {date(1899, 12, 30): False, date(1904, 1, 1): True}

# Calc holds an error value as a NaN whose low 32 bits are the error's number.
_ERRORS = {
    name: struct.unpack("<d", struct.pack("<II", number, 0x7FF80000))[0]
    for name, number in [("#VALUE!", 519), ("#N/A", 32767)]
}

_home = Path(os.environ.get("COSTCAST_HOME") or _SETTINGS["home"]).expanduser()
_client = Client(_home, _SETTINGS["python"])
_blanks = Blanks({name: len(formula["arguments"]) for name, formula in _FORMULAS.items()})
_pins = Pins(uno.getComponentContext(), on_edit=_blanks.forget)


def _calculate(name: str, document: Any, *given: Any) -> Any:
    null = document.NullDate
    day_zero = date(null.Year, null.Month, null.Day)
    if day_zero not in _DAY_ZERO:
        reason = (
            f"This workbook counts dates from {day_zero}. Choose 1899-12-30 or 1904-01-01 under"
            " Tools > Options > LibreOffice Calc > Calculate, and check its dates."
        )
        return _to_calc(failed(name, "#VALUE!", reason).rows)
    arguments = [_from_calc(each) for each in _blanks.restore(document, name, given)]
    pin = _pins.read(document)
    answer = _client.calc(name, arguments, pin, _DAY_ZERO[day_zero])
    if pin is None and answer.edition:
        _pins.keep(document, answer.edition)
    return _to_calc(answer.rows)


def _from_calc(value: Any) -> Any:
    """No error value comes this way: Calc fails a call that is given one, even inside a range."""
    if isinstance(value, tuple):
        return [[None if cell == "" else cell for cell in row] for row in value]
    return None if value == "" else value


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
        for name in _FORMULAS:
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
        return _FORMULAS[name]["help"]

    def getDisplayArgumentName(self, name: str, place: int) -> Any:
        return _FORMULAS[name]["arguments"][place - 1]["name"]  # The document is at place 0.

    def getArgumentDescription(self, name: str, place: int) -> Any:
        return _FORMULAS[name]["arguments"][place - 1]["help"]

    def getProgrammaticCategoryName(self, name: str) -> str:
        return "Add-In"

    getDisplayCategoryName = getProgrammaticCategoryName


g_ImplementationHelper = unohelper.ImplementationHelper()
g_ImplementationHelper.addImplementation(Formulas, SERVICE, (SERVICE, "com.sun.star.sheet.AddIn"))
