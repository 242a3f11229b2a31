"""The formulas as xlwings functions, for Excel on Windows: one for each declaration.

Importing xlwings loads NumPy and pandas. So this module uses none of its decorators, and writes
down directly what they would record about each function.
"""

import sys
from collections.abc import Callable
from datetime import date
from decimal import Decimal
from typing import Any

from costcast.formulas.declarations import FORMULAS, Formula
from costcast.home import home
from costcast_addin.client import PIN_NAME, Client

# COM gives an error value as this integer plus Excel's number for the error.
_COM_ERROR = -2146828288
_ERROR_NUMBERS = {
    "#NULL!": 2000,
    "#DIV/0!": 2007,
    "#VALUE!": 2015,
    "#REF!": 2023,
    "#NAME?": 2029,
    "#NUM!": 2036,
    "#N/A": 2042,
    "#SPILL!": 2045,
}
_ERROR_NAMES = {_COM_ERROR + number: name for name, number in _ERROR_NUMBERS.items()}
_PLAIN = {float, str, bool, type(None)}
_RETRY_MILLISECONDS = 200

# pywin32 cannot return #N/A or #VALUE!: it drops the code of a VARIANT(VT_ERROR, code). So an error
# goes back as COM's integer, where every number is a float, and VBA makes it an error value.
# xlwings has no hook after its call, so the last argument's VBA closes that call, does the work,
# and turns the rest of xlwings' line into a comment. xlwings flattens a result of one row.
_RAISE_ERRORS = """0), ThisWorkbook, Application.Caller)
Dim answer, r As Long, c As Long, last As Long
answer = {name}
If VarType(answer) = vbLong Then
    answer = CVErr(answer And 65535)
ElseIf IsArray(answer) Then
    last = -1
    On Error Resume Next
    last = UBound(answer, 2)
    On Error GoTo 0
    For r = 0 To UBound(answer, 1)
        If last < 0 Then
            If VarType(answer(r)) = vbLong Then answer(r) = CVErr(answer(r) And 65535)
        End If
        For c = 0 To last
            If VarType(answer(r, c)) = vbLong Then answer(r, c) = CVErr(answer(r, c) And 65535)
        Next c
    Next r
End If
{name} = answer
'"""
# The arguments that VBA supplies and the user never sees.
_SUPPLIED = {
    "book": "Application.Caller.Worksheet.Parent",
    "date1904": "Application.Caller.Worksheet.Parent.Date1904",
    "pin": f'Application.Caller.Worksheet.Evaluate("{PIN_NAME}")',
    "epilogue": _RAISE_ERRORS,
}

client = Client(home(), sys.executable)
_unwritten: list[tuple[Any, str]] = []  # Workbooks whose first calculation is still under way


def _calculate(name: str, *given: Any) -> list[list[Any]]:
    *arguments, book, date1904, written, _ = given
    pin = _read_pin(written) or next((pin for each, pin in _unwritten if each == book), None)
    answer = client.calc(name, [_from_excel(each) for each in arguments], pin, bool(date1904))
    if pin is None and answer.edition:
        _write_pin_later(book, answer.edition)
    return [[_to_excel(cell) for cell in row] for row in answer.rows]


def _read_pin(written: Any) -> str | None:
    """#NAME? means that there is no such name. Any other error goes on, as an unknown pin."""
    value = _from_excel(written)
    if value is None or value == {"error": "#NAME?"}:
        return None
    return str(value["error"] if isinstance(value, dict) else value).strip() or None


def _write_pin_later(book: Any, pin: str) -> None:
    """Excel refuses every edit while it calculates, so xlwings' message loop keeps trying."""
    import pywintypes
    import timer

    def attempt(handle: int, _: int) -> None:
        try:
            _write_pin(book, pin)
        except (pywintypes.com_error, AttributeError):  # A busy Excel can give either.
            return
        timer.kill_timer(handle)
        _unwritten.remove((book, pin))

    _unwritten.append((book, pin))
    timer.set_timer(_RETRY_MILLISECONDS, attempt)


def _write_pin(book: Any, pin: str) -> None:
    """Fill the blank cell that the name refers to, where there is one and it may be filled."""
    cell = book.Worksheets(1).Evaluate(PIN_NAME)
    if hasattr(cell, "Formula") and not cell.Formula and not cell.Worksheet.ProtectContents:
        cell.Value = f"'{pin}"
    else:
        book.Names.Add(PIN_NAME, f'="{pin}"')


def _from_excel(value: Any) -> Any:
    """A raw COM value as the server takes it."""
    if isinstance(value, tuple):
        rows = value if isinstance(value[0], tuple) else (value,)  # {1,2,3} arrives flat.
        if any(type(cell) not in _PLAIN for row in rows for cell in row):
            return [[_from_cell(cell) for cell in row] for row in rows]
        return rows
    return _from_cell(value)


def _from_cell(value: Any) -> Any:
    if isinstance(value, date):
        return date.isoformat(value)
    if isinstance(value, Decimal):
        return float(value)
    if type(value) is int and 0 <= value - _COM_ERROR < 2**16:
        return {"error": _ERROR_NAMES.get(value, "#VALUE!")}
    return value


def _to_excel(cell: Any) -> Any:
    if isinstance(cell, dict):
        return _COM_ERROR + _ERROR_NUMBERS.get(cell["error"], _ERROR_NUMBERS["#VALUE!"])
    return float(cell) if type(cell) is int else cell


def _function(formula: Formula) -> Callable[..., list[list[Any]]]:
    def function(*given: Any) -> list[list[Any]]:
        return _calculate(formula.name, *given)

    raw, optional = {"convert": "raw"}, {"optional": None}
    shown: list[dict[str, object]] = [
        {"name": each.name, "doc": each.help, "vba": None, **({} if each.required else optional)}
        for each in formula.arguments
    ]
    supplied: list[dict[str, object]] = [
        {"name": name, "doc": "", "vba": code.format(name=formula.name)}
        for name, code in _SUPPLIED.items()
    ]
    vars(function)["__xlfunc__"] = {
        "name": formula.name,
        "args": [
            {**each, "pos": place, "vararg": False, "options": raw}
            for place, each in enumerate([*shown, *supplied])
        ],
        "ret": {"doc": formula.help, "options": raw},
        "category": "Costcast",
        "sub": False,
        "call_in_wizard": False,
        "volatile": False,
        "async_mode": None,
    }
    return function


globals().update({name: _function(formula) for name, formula in FORMULAS.items()})
