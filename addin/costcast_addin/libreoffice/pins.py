"""Each open workbook's pin."""

# UNO dictates the names of the listeners' methods.
# ruff: noqa: N802

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import unohelper
from com.sun.star.document import XDocumentEventListener
from com.sun.star.table import CellAddress
from com.sun.star.util import XModifyListener

from ..workbook import PIN_NAME, is_formula
from .cells import defined_names, is_locked, measure_arrays

_SAVES = ("OnSave", "OnSaveAs", "OnSaveTo", "OnCopyTo")


class BookPins(unohelper.Base, XDocumentEventListener, XModifyListener):  # type: ignore[misc]
    """Reads pins, saves a new one with its workbook, and recalculates when one is moved.

    A workbook must not be edited while it calculates, so a new pin waits here until the save.
    """

    def __init__(self, on_edit: Callable[[], None]) -> None:
        self._on_edit = on_edit
        self._written: dict[str, str | None] = {}  # What each watched workbook last held
        self._names: dict[str, dict[str, str]] = {}
        self._unsaved: dict[str, str] = {}
        self._is_listening = False

    def listen(self, context: Any) -> None:
        """`context` is LibreOffice's own. startup.bas may run this code in another process."""
        if not self._is_listening:
            self._is_listening = True
            events = context.getByName("/singletons/com.sun.star.frame.theGlobalEventBroadcaster")
            events.addDocumentEventListener(self)

    def read(self, document: Any) -> str | None:
        key = self._watch(document)
        return _written_pin(document) or self._unsaved.get(key)

    def keep(self, document: Any, pin: str) -> None:
        self._unsaved[document.RuntimeUID] = pin

    def move(self, document: Any, pin: str) -> bool:
        """False where the pin is in a cell that is protected or holds a formula."""
        key, cell = self._watch(document), _pin_cell(document)
        if cell and not _is_writable(cell):
            return False
        self._written[key] = pin
        self._unsaved.pop(key, None)
        _write_pin(document, pin)
        self._on_edit()
        document.calculateAll()
        return True

    def documentEventOccured(self, event: Any) -> None:
        document, name = event.Source, event.EventName
        if not hasattr(document, "NamedRanges"):
            return
        key = document.RuntimeUID
        if name == "OnLoadFinished":
            self._watch(document)  # Its saved values may mean that no formula is called.
        elif name in _SAVES and key in self._unsaved and not _written_pin(document):
            self._written[key] = self._unsaved[key]
            _write_pin(document, self._unsaved[key])
            self._unsaved.pop(key)
            document.calculateAll()  # Cells that kept their saved values may be another edition's.
        elif name == "OnUnload":
            self._on_edit()
            self._written.pop(key, None)
            self._names.pop(key, None)
            self._unsaved.pop(key, None)

    def modified(self, event: Any) -> None:
        """Calc does not know that the formulas depend on the pin."""
        self._on_edit()
        document = event.Source
        key, names = document.RuntimeUID, defined_names(document)
        if names != self._names[key]:
            self._names[key] = names
            measure_arrays(document)
        pin = _written_pin(document)
        if pin != self._written[key]:
            self._written[key] = pin
            self._unsaved.pop(key, None)
            document.calculateAll()

    def disposing(self, event: Any) -> None:
        """OnUnload has already let go of the workbook."""

    def _watch(self, document: Any) -> str:
        key: str = document.RuntimeUID
        if key not in self._written:
            self._written[key] = _written_pin(document)
            self._names[key] = defined_names(document)
            document.addModifyListener(self)
        return key


def _written_pin(document: Any) -> str | None:
    """The name's text, or its cell's. Anything else goes as it stands, to be an unknown pin."""
    names = document.NamedRanges
    if not names.hasByName(PIN_NAME):
        return None
    cell = _pin_cell(document)
    text: str = cell.getString() if cell else names.getByName(PIN_NAME).getContent().strip('"')
    return text.strip() or None


def _write_pin(document: Any, pin: str) -> None:
    cell = _pin_cell(document)
    if cell and _is_writable(cell):
        cell.setString(pin)
    else:
        name_text(document, PIN_NAME, pin)


def name_text(document: Any, name: str, text: str) -> None:
    names, constant = document.NamedRanges, '"' + text.replace('"', '""') + '"'
    if names.hasByName(name):
        names.getByName(name).setContent(constant)
    else:
        names.addNewByName(name, constant, CellAddress(), 0)


def _pin_cell(document: Any) -> Any:
    names = document.NamedRanges
    if not names.hasByName(PIN_NAME) or names.getByName(PIN_NAME).getContent().startswith('"'):
        return None
    cells = names.getByName(PIN_NAME).getReferredCells()
    return cells and cells.getCellByPosition(0, 0)


def _is_writable(cell: Any) -> bool:
    return not (is_formula(cell.getFormula()) or is_locked(cell))
