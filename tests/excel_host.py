"""A stand-in for Excel: pyOpenVBA's interpreter and object model, running the built add-in.

Only the procedures of CostcastWindows.bas that call a DLL are swapped. Their calls go straight to
udfs.py with values as COM gives them. What the model lacks (UDFs in cells, application events,
links, dialogs) is added here, with these habits that Microsoft and xlwings describe:

- The Standard toolbar is disabled in the function wizard, and also while a workbook opens.
- On leaving Protected View, calls into a workbook fail with error 1004 during WorkbookOpen.
- Esc ends running VBA unless EnableCancelKey says otherwise. That clears every variable, so no
  event arrives any more.
- xlwings' DLL gives a Python traceback with its last line first.
- A formula from a file gives #NAME? until it is entered again, or its link is redirected.

The model itself keeps `@` through Formula2, refuses a FormulaArray of over 255 characters, and
takes a formula for text in a cell formatted as Text.
"""

import re
import time
import traceback
from contextlib import suppress
from itertools import product
from pathlib import Path
from xml.etree import ElementTree
from zipfile import ZipFile

from pyopenvba import ExcelFile
from pyopenvba._a1 import Area
from pyopenvba.apps.excel import ExcelApplication
from pyopenvba.apps.excel import _model as model
from pyopenvba.apps.excel._engine_book import ERROR_NUMBERS, scalar
from pyopenvba.apps.excel._io import save_workbook
from pyopenvba.exceptions import VBARuntimeError
from pyopenvba.formula._calc import evaluator, nodes, values
from pyopenvba.interpreter._objects import MemberSpec, VBAObject
from pyopenvba.interpreter._values import (
    EMPTY,
    MISSING,
    NOTHING,
    VBAArray,
    VBAErrorValue,
    VBAInt,
)

from costcast.formulas.declarations import FORMULAS
from costcast_addin.client import Client, EngineDownError
from costcast_addin.excel import udfs
from excel_files import unlinked_copy

COM_ERROR = -2146828288
VALUE, NA = COM_ERROR + 2015, COM_ERROR + 2042
WINDOWS = """
Public Function AskPython(ByVal procedure As String, arguments As Variant) As Variant
    AskPython = Application.Python(procedure, arguments)
End Function
Public Function ShowMessage(ByVal words As String, ByVal style As Long) As Long
    ShowMessage = Application.Message(words, style)
End Function
Public Sub ShowPage(ByVal link As String)
    Application.Page link
End Sub
"""
OWN_ADDIN = r"C:\Me\XLSTART\Costcast.xlam"
DISABLED, INTERRUPT, ERROR_HANDLER = range(3)  # The values of EnableCancelKey


class MacroEnded(BaseException):
    """No handler in VBA can catch it."""


def without_dlls(source):
    procedures = re.finditer(r"(?ms)^Public (Sub|Function) (\w+).*?^End \1", source)
    return WINDOWS + "\n".join(each[0] for each in procedures if f" {each[2]}(" not in WINDOWS)


def without_events(source):
    """The one keyword of ours that pyOpenVBA's parser lacks."""
    return source.replace("Private WithEvents", "Private")


def to_python(value):
    if isinstance(value, VBAArray):
        spans = [range(low, high + 1) for low, high in value.bounds]
        if len(spans) == 1:
            return tuple(to_python(value.get([at])) for at in spans[0])
        return tuple(tuple(to_python(value.get([r, c])) for c in spans[1]) for r in spans[0])
    if value is EMPTY or value is NOTHING:
        return None
    if isinstance(value, VBAErrorValue):
        return COM_ERROR + value.number
    if isinstance(value, VBAInt):
        return int(value)
    return Com(value) if isinstance(value, VBAObject) else value


def to_vba(value):
    if isinstance(value, list | tuple):
        if isinstance(value[0], list | tuple):
            places = product(range(len(value[0])), range(len(value)))
            bounds = [(1, len(value)), (1, len(value[0]))]
            return VBAArray(bounds, items=[to_vba(value[r][c]) for c, r in places])
        return VBAArray([(0, len(value) - 1)], items=list(map(to_vba, value)))
    if isinstance(value, Com):
        return value.target
    return MISSING if value is None else VBAInt(value) if type(value) is int else value


class Com:
    """An object of the model, as pywin32 shows one of Excel's."""

    def __init__(self, target):
        vars(self)["target"] = target

    def __getattr__(self, name):
        spec = self.target.vba_member(name)
        if spec is None:
            raise AttributeError(name)
        if spec.kind == "method" or name in ("Cells", "Range", "Item"):
            return lambda *given: to_python(self.target.vba_get(name, list(map(to_vba, given))))
        return to_python(self.target.vba_get(name))

    def __setattr__(self, name, value):
        self.target.vba_set(name, to_vba(value))

    def __call__(self, index):
        return self.Item(index)

    def __iter__(self):
        return map(to_python, self.target.vba_items())

    def __eq__(self, other):
        return self.target is other.target


class Thing(VBAObject):
    """An object with the given properties and methods."""

    def __init__(self, **members):
        self._vba_members = {name.lower(): member(name, each) for name, each in members.items()}


def member(name, content, setter=None):
    if callable(content):
        return MemberSpec(name, "method", content, varargs=True)
    return MemberSpec(name, "property", lambda _: content, setter)


class Excel:
    """`answers` are the user's next replies to questions and file dialogs."""

    def __init__(self, xlam, monkeypatch):
        self.app, self.xlam = ExcelApplication(), xlam
        self.com = Com(self.app.application)
        self.calls, self.messages, self.pages, self.answers, self.described = [], [], [], [], {}
        self.links, self.timers, self.wizards = {}, [], []
        self.caller, self.python_fault, self.date1904 = EMPTY, "", False
        self.toolbar_is_enabled, self.is_leaving_protected_view = True, False
        self.cancel_key, self.presses_escape = INTERRUPT, False
        self.folder = r"C:\Program Files\Microsoft Office\root\Office16"
        self.commands, self.recalculated, self.unbound = [], [], set()
        self._add_members(monkeypatch)
        call = evaluator.Context._call
        monkeypatch.setattr(
            evaluator.Context,
            "_call",
            lambda at, node: (self._udf if node.function in FORMULAS else call)(at, node),
        )
        with ExcelFile(xlam) as file:
            for name, source in file.vba_modules().items():
                source = (without_dlls if name == "CostcastWindows" else without_events)(source)
                self.app.add_module(source, name=name.replace("ThisWorkbook", "Events"))
        self.app.interpreter.initialise()
        self.event("Workbook_Open")

    def event(self, name, *given):
        """An event of the application reaches only a procedure whose variable `host` is set."""
        events = self.app.interpreter.module("Events")
        if name.startswith("host_") and events.variables["host"].get() is NOTHING:
            return
        if events.procedure(name):
            self.app.interpreter.run(name, list(map(to_vba, given)), module="Events")

    def reset(self):
        """What the End button of VBA's error dialog does."""
        for module in self.app.interpreter.modules.values():
            module._initialised = False
            module.initialise()

    def open(self, path, from_email=False):
        plain, links = unlinked_copy(Path(path))
        self.toolbar_is_enabled = False
        book = Com(self.app.open_workbook(plain))
        if links:
            self.links[book.target] = links
        else:
            sheets = [each.target for each in book.Worksheets]
            self.unbound |= {(sheet, *place) for sheet in sheets for place in sheet.cells_}
            self.unbound |= {name.RefersTo for name in book.Names}
        book.target.calculator.rebuild()
        self._calculate(book)
        self.is_leaving_protected_view = from_email
        self.event("host_WorkbookOpen", book)
        self.toolbar_is_enabled, self.is_leaving_protected_view = True, False
        self.event("host_WorkbookActivate", book)
        self._calculate(book)
        self.event("host_AfterCalculate")
        return book

    def _calculate(self, book):
        """The model works a cell out only when it is read."""
        return [sheet.UsedRange.Value2 for sheet in book.Worksheets]

    def new(self, pin=None):
        book = Com(self.app.add_workbook())
        if pin:
            book.Names.Add("Costcast_Edition", f'="{pin}"')
        return book

    def enter(self, address, formula):
        """What the cell, or the range that it spills to, then holds."""
        cell = self.com.ActiveSheet.Range(address)
        cell.Formula2 = formula
        value = (cell.SpillingToRange if cell.HasSpill else cell).Value2
        self.event("host_AfterCalculate")
        return value

    def select(self, address):
        self.com.ActiveSheet.Range(address).Select()

    def press(self, label, choice=None):
        """Click a control of the built ribbon, or the entry of its list that holds `choice`."""
        control = self._control(label)
        if choice:
            menu = ElementTree.fromstring(self._ask(control, "getContent"))
            control = next(e for e in menu.iterfind(".//*[@tag]") if choice in e.get("label"))
            assert len(control.get("tag")) <= 1024, "Office's schema refuses the list."
        self.app.interpreter.run(control.get("onAction"), [Thing(Tag=control.get("tag"))])
        while self.timers:
            time.sleep(0.1)
            self.com.Run(self.timers.pop())

    def label(self):
        return self._ask(self._control("Pinned Edition"), "getLabel")

    def _control(self, label):
        with ZipFile(self.xlam) as package:
            ribbon = ElementTree.fromstring(package.read("customUI/customUI.xml"))
        return ribbon.find(f".//*[@screentip='{label}']")

    def _ask(self, control, callback):
        code = f"Function Asked(c)\nDim r\n{control.get(callback)} c, r\nAsked = r\nEnd Function"
        self.app.add_module(code, name="Asking")
        return self.app.interpreter.run("Asked", [Thing(Tag=control.get("tag"))])

    def _python(self, _, procedure, arguments):
        self.calls.append(procedure)
        if self.presses_escape and self.cancel_key == INTERRUPT:
            raise MacroEnded
        if self.presses_escape and self.cancel_key == ERROR_HANDLER:
            raise VBARuntimeError(18, "User interrupt occurred")
        if self.python_fault:
            raise VBARuntimeError(1000, self.python_fault)
        try:
            [row] = getattr(udfs, procedure)(*to_python(arguments))
        except Exception:
            _, *lines = traceback.format_exc().splitlines()
            raise VBARuntimeError(1000, "\n".join(reversed(lines))) from None
        return to_vba(row if len(row) > 1 else row[0])

    def _run_command(self, _, command, style, waits):
        """The one command that the add-in runs starts the server, for the tests' own home here."""
        self.commands.append(command)
        self.calls.pop()  # The call that asked for it is made again.
        client = Client(udfs.client._home, udfs.client._python)
        with suppress(EngineDownError):
            client.ensure_running()
        client.close()
        return VBAInt(0)

    def _refuse_in_protected_view(self):
        if self.is_leaving_protected_view:
            raise VBARuntimeError(1004, "Method of object failed")

    def _message(self, _, words, style):
        self.messages.append(words)
        return VBAInt(1 if not style & 4 else 6 if self.answers.pop(0) else 7)

    def _udf(self, context, node):
        book = context.book.book
        links = [each for each in self.links.get(book, ()) if each.endswith("\\Costcast.xlam")]
        place = (book.sheet_named(context.sheet), context.row, context.column)
        if node.function in (place[0].cell(*place[1:]).formula or "").upper():
            is_unbound = place in self.unbound
        else:  # The call is in a defined name.
            is_unbound = any(node.function in each for each in self.unbound if type(each) is str)
        if is_unbound or set(links) - {OWN_ADDIN}:
            return scalar(VBAErrorValue(2029))

        def cells(areas):
            blocks = [Area(a.top, a.left, a.bottom, a.right, a.sheet) for a in areas]
            return model.Range(book.sheet_named(areas[0].sheet), blocks)

        def passed(value):
            if isinstance(value, values.Reference):
                return cells(value.areas)
            if isinstance(value, values.Array):
                rows = [list(map(passed, row)) for row in value.rows]
                return to_vba(rows if len(rows) > 1 else rows[0])
            is_error = isinstance(value, evaluator.CellError)
            return VBAErrorValue(ERROR_NUMBERS[value.code]) if is_error else value

        given = [
            MISSING if isinstance(each, nodes.Missing) else passed(context.evaluate_array(each))
            for each in node.args
        ]
        for each in given:  # Excel works out what a formula reads before it calls.
            if isinstance(each, model.Range) and each.vba_get("CountLarge") < 1000:
                each.vba_get("Value2")
        here = (context.row, context.column)
        self.caller = cells([values.Area(context.sheet, *here, *here)])
        try:
            result = self.app.interpreter.run(node.function, given)
        except MacroEnded:
            self.reset()
            result = VBAErrorValue(2015)
        if not isinstance(result, VBAArray):
            return scalar(result)
        rows, columns = (range(low, high + 1) for low, high in result.bounds)
        return values.Array([[scalar(result.get([r, c])) for c in columns] for r in rows])

    def _add_members(self, monkeypatch):
        def read(name, getter, setter=None):
            return MemberSpec(name, "property", getter, setter)

        def describe(_, macro, about, category, arguments):
            self.described[macro.partition("!")[2]] = (about, to_python(arguments))

        def change_link(book, old, new, kind):
            self._refuse_in_protected_view()
            self.links[book] = [new if link == old else link for link in self.links[book]]
            book.calculator.rebuild()

        def write(cells, name, *rest, write=model.Range.vba_set, **named):
            self._refuse_in_protected_view()
            write(cells, name, *rest, **named)
            if name.lower().startswith("formula"):
                self.unbound -= {(cells.sheet, *place) for place in cells.cell_positions()}

        def define(name, member, *rest, write=model.DefinedName.vba_set, **named):
            write(name, member, *rest, **named)
            self.unbound.discard(name.vba_get("RefersTo"))

        def save_copy(book, path):
            for sheet in book.sheets_:
                sheet.dirty = True  # Or else an unedited sheet keeps the values of its file.
            save_workbook(book, Path(path))

        def toolbar(*_):
            return Thing(Controls=lambda *_: Thing(Enabled=self.toolbar_is_enabled))

        def create(name, create=self.app.interpreter.create_com):
            return Thing(Run=self._run_command) if name == "WScript.Shell" else create(name)

        monkeypatch.setattr(model.Range, "vba_set", write)
        monkeypatch.setattr(model.DefinedName, "vba_set", define)
        monkeypatch.setattr(self.app.interpreter, "create_com", create)

        def folder_dialog(*_):
            folder = self.answers.pop(0)
            return Thing(Show=lambda _: bool(folder), SelectedItems=Thing(Item=lambda *_: folder))

        def dirty(sheet, is_on):
            if is_on:
                self.recalculated.append(sheet.name)
                sheet.book.calculator.rebuild()

        def set_calculation(application, mode):
            # The model takes a formula that it worked out in manual mode for up to date, even
            # where it read a cell that was still waiting. Excel recalculates such a cell's readers.
            application.calculation = int(mode)
            for book in application.workbooks_.books:
                calculator = book.calculator
                waiting = {key for key in calculator.compiled if calculator._cell(key).stale}
                calculator._spoil(waiting.union(*map(calculator._members, waiting)), set())

        named = ("Macro", "Description", "Category", "ArgumentDescriptions")
        addin = Thing(
            Name="Costcast.xlam", FullName=OWN_ADDIN, HookEvents=lambda _: self.event("HookEvents")
        )
        addin._vba_members["saved"] = member("Saved", True, lambda _, value: None)
        added = {
            model.Application: [
                member("Python", self._python),
                member("Message", self._message),
                member("Page", lambda _, link: self.pages.append(link)),
                member("OnTime", lambda _, when, macro: self.timers.append(macro)),
                member("Run", lambda a, m, *rest: a.Run(m.rpartition("!")[2], *rest)),
                member("GetSaveAsFilename", lambda *_: self.answers.pop(0)),
                member("GetOpenFilename", lambda *_: self.answers.pop(0)),
                member("FileDialog", folder_dialog),
                member("ThisWorkbook", addin),
                MemberSpec("MacroOptions", "method", describe, parameters=named),
                member("CommandBars", toolbar),
                read("Path", lambda _: self.folder),
                read(
                    "EnableCancelKey",
                    lambda _: VBAInt(self.cancel_key),
                    lambda _, key: setattr(self, "cancel_key", int(key)),
                ),
                read("Calculation", lambda a: VBAInt(a.calculation, "Long"), set_calculation),
                read("Caller", lambda _: self.caller),
            ],
            model.Workbook: [
                member("IsAddin", False),
                read("Date1904", lambda _: self.date1904),
                member("SaveCopyAs", save_copy),
                member(
                    "LinkSources", lambda b, _: to_vba(self.links[b]) if b in self.links else EMPTY
                ),
                member("ChangeLink", change_link),
            ],
            model.Workbooks: [member("Open", lambda _, path: self.open(path).target)],
            model.Worksheet: [read("EnableCalculation", lambda _: True, dirty)],
            model.Range: [member("FunctionWizard", lambda cell: self.wizards.append(cell))],
        }
        for kind, members in added.items():
            for spec in members:
                monkeypatch.setitem(kind._vba_members, spec.name.lower(), spec)
