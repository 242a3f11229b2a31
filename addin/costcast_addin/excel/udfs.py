"""What the VBA of Costcast.xlam calls, through xlwings' COM server.

xlwings' decorators work only on Windows, so `_exposed` writes down what they would record.
"""

import json
import sys
from collections.abc import Callable
from typing import Any

from costcast import __version__
from costcast.home import home
from costcast_addin.buttons import Choice, choices, edition_label, perform
from costcast_addin.client import INSTALL_ADVICE, Client, EngineDownError
from costcast_addin.excel.book import ExcelBook, ExcelDesktop
from costcast_addin.excel.modules import build_stamp
from costcast_addin.excel.ribbon import menu_xml, notice_xml
from costcast_addin.workbook import ActionError, Session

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
_STALE = f"Costcast has changed since its add-in was built. {INSTALL_ADVICE}"

_Reply = list[list[Any]]
client = Client(home(), sys.executable, __version__)
_waiting: list[Callable[[], None]] = []
_listed: dict[str, list[Choice]] = {}  # What each of the ribbon's lists last showed
_has_asked_to_start = False


def _exposed(function: Callable[..., _Reply]) -> Callable[..., _Reply]:
    """VBA passes its build stamp before the function's own arguments.

    Where no server runs, the reply is the state `start`: VBA then starts one that will outlive
    Excel, and calls again. Values pass raw. xlwings hands VBA one row as a flat array, and one cell
    as a value.
    """

    def exposed(stamp: str, *arguments: Any) -> _Reply:
        global _has_asked_to_start
        if stamp != build_stamp():
            return [["down", _STALE]]
        _has_asked_to_start = not _has_asked_to_start and client.would_start()
        return [["start", ""]] if _has_asked_to_start else function(*arguments)

    raw = {"convert": "raw"}
    vars(exposed)["__xlfunc__"] = {
        "args": [{"name": "any", "options": raw}],
        "ret": {"options": raw},
        "async_mode": None,
    }
    return exposed


@_exposed
def calculate(formula: str, pin: str, date1904: bool, given: tuple[Any, ...]) -> _Reply:
    """A state, the pin, the width and the cells; or the state `down` and a reason.

    pywin32 drops the code of an error value. So every number goes as a float, and an error as
    Excel's whole number for it.
    """
    try:
        answer = client.answer(formula, list(map(_from_excel, given)), pin or None, date1904)
    except EngineDownError as failure:
        return [["down", str(failure)]]
    cells = [_to_excel(cell) for row in answer.rows for cell in row]
    # What is unknown now may be known once a drive has synced or a workspace is added.
    may_change = not answer.edition or _ERROR_NUMBERS["#N/A"] in cells or "#N/A" in cells
    state = "passing" if may_change else "lasting"
    return [[state, answer.edition or "", len(answer.rows[0]), *cells]]


@_exposed
def press(excel: Any, tag: str) -> _Reply:
    """The tag holds the button's key and, for an entry of a list, its place there."""
    key, *places = json.loads(tag)
    session, listed = _session(excel), _listed.get(key, [])
    if all(place < len(listed) for place in places):
        perform(session, key, *(listed[place].value for place in places))
    else:
        session.desktop.tell("Python has restarted since the list was opened. Open it again.")
    return [[True]]


@_exposed
def resume(excel: Any, tag: str) -> _Reply:
    if _waiting:
        _waiting.pop(0)()
    return [[True]]


@_exposed
def menu(excel: Any, tag: str) -> _Reply:
    [key] = json.loads(tag)
    try:
        _listed[key] = choices(_session(excel), key)
        return [[menu_xml(key, _listed[key])]]
    except (ActionError, EngineDownError) as failure:
        return [[notice_xml(str(failure))]]


@_exposed
def label(excel: Any, tag: str) -> _Reply:
    try:
        return [[edition_label(_session(excel))]]
    except (ActionError, EngineDownError):
        return [["The engine is down"]]


def _session(excel: Any) -> Session:
    book = excel.ActiveWorkbook
    return Session(None if book is None else ExcelBook(book), ExcelDesktop(excel, _waiting), client)


def _from_excel(value: Any) -> Any:
    """A raw COM value as the server takes it."""
    if not isinstance(value, tuple):
        return _from_cell(value)
    rows = value if isinstance(value[0], tuple) else (value,)  # {1,2,3} arrives flat.
    if any(type(cell) is int for row in rows for cell in row):
        return [[_from_cell(cell) for cell in row] for row in rows]
    return rows


def _from_cell(value: Any) -> Any:
    if type(value) is int and 0 <= value - _COM_ERROR < 2**16:
        return {"error": _ERROR_NAMES.get(value, "#VALUE!")}
    return value


def _to_excel(cell: Any) -> Any:
    if isinstance(cell, dict):
        return _ERROR_NUMBERS[cell["error"]]
    return float(cell) if type(cell) is int else cell
