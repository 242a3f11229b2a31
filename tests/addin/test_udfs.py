"""The functions through xlwings' own `call_udf`, with stand-ins for pywin32 and for Excel."""

import importlib
import io
import sys
from datetime import UTC, datetime
from decimal import Decimal
from types import SimpleNamespace
from unittest.mock import MagicMock

import pytest
import xlwings

import costcast
from costcast.formulas.declarations import FORMULAS
from costcast_addin import udfs
from costcast_addin.client import Client

MISSING, VALUE, REF, NAME, NA = -2147352572, -2146826273, -2146826265, -2146826259, -2146826246


class ComError(Exception):
    pass


class Book:
    """A workbook that, like Excel, takes no edit until its calculation has ended."""

    def __init__(self, pin=NAME, date1904=False):
        self.pin, self.date1904, self.calculating = pin, date1904, True
        self.Names = SimpleNamespace(Add=self.add_name)
        self.Worksheets = lambda _: SimpleNamespace(Evaluate=lambda _: self.pin)

    def add_name(self, name, refers_to):
        if self.calculating:
            raise ComError
        assert (name, refers_to[:2]) == ("Costcast_Edition", '="')
        self.pin = refers_to[2:-1]


class Excel:
    def __init__(self, xlwings_udfs, timers):
        self.xlwings, self._timers = xlwings_udfs, timers

    def call(self, name, *given, book=None):
        """As the generated VBA calls: every argument, then those that it supplies."""
        book = book or Book()
        omitted = [MISSING] * (len(FORMULAS[name].arguments) - len(given))
        arguments = (*given, *omitted, book, book.date1904, book.pin, 0)
        return self.xlwings.call_udf(udfs.__name__, name, arguments)

    def idle(self):
        for attempt in list(self._timers):
            attempt(attempt, 0)


@pytest.fixture
def excel(monkeypatch):
    timers = []
    stand_ins = {
        **{name: MagicMock() for name in ("pythoncom", "win32com", "win32com.client")},
        "pywintypes": SimpleNamespace(com_error=ComError),
        "timer": SimpleNamespace(set_timer=lambda _, f: timers.append(f), kill_timer=timers.remove),
        "xlwings.com_server": MagicMock(),
    }
    for name, module in stand_ins.items():
        monkeypatch.setitem(sys.modules, name, module)
    windows = SimpleNamespace(Range=MagicMock(), is_range_instance=lambda _: False)
    monkeypatch.setattr(xlwings, "_xlwindows", windows, raising=False)
    monkeypatch.setitem(xlwings.engines.engines_by_name, "excel", MagicMock())
    monkeypatch.setattr(udfs, "_unwritten", [])
    return Excel(importlib.import_module("xlwings.udfs"), timers)


@pytest.fixture(scope="module")
def us_client(us_home):
    client = Client(us_home, sys.executable)
    yield client
    client.stop()


@pytest.fixture
def us(excel, us_client, monkeypatch):
    monkeypatch.setattr(udfs, "client", us_client)
    return excel


def test_raw_values_give_the_published_ratio(us):
    expected = [[pytest.approx(1e6 * 362.064 / 278.4)]]
    may_2019, may_2023 = datetime(2019, 5, 15, tzinfo=UTC), datetime(2023, 5, 15, tzinfo=UTC)
    assert us.call("ESCALATE", 1e6, "WPU1333", "2019-Q2", "2023-Q2") == expected
    assert us.call("ESCALATE", Decimal(10**6), "WPU1333", may_2019, may_2023, None, "") == expected
    assert us.call("ESCALATE", 1e6, "WPU1333", 43600.0, 45061.0) == expected
    mac = Book(date1904=True)
    assert us.call("ESCALATE", 1e6, "WPU1333", 43600.0 - 1462, may_2023, book=mac) == expected


def test_a_range_spills_and_each_row_fails_alone(us, us_home):
    rest = ("2019-Q2", "2027-Q1", 0.8)
    costs = ((5.0,), (None,), (0.0,), ("lots",), (REF,), (5.0,))
    trades = (*[("WPU1333",)] * 5, ("WPU133",))
    good = costcast.calc("ESCALATE", 5, "WPU1333", *rest, workspace=us_home / "workspace")
    rows = us.call("ESCALATE", costs, trades, *rest)
    assert rows == [[good], [""], [0.0], [VALUE], [VALUE], [NA]]
    assert [type(cell) for [cell] in rows] == [float, str, float, int, int, int]


@pytest.mark.parametrize(
    ("cost", "trade", "error", "words"),
    [(1e6, "WPU1333x", NA, "WPU1333"), ("a million", "WPU1333", VALUE, "a million")],
)
def test_bad_input_gives_an_error_value_and_a_reason(us, cost, trade, error, words):
    line = (cost, trade, "2019-Q2", "2023-Q2")
    assert us.call("ESCALATE", *line) == [[error]]
    assert words in dict(us.call("EXPLAIN", "ESCALATE", *line))["Reason"]


def test_an_engine_that_cannot_start_gives_an_error_value_and_a_reason(
    excel, tmp_path, monkeypatch
):
    monkeypatch.setattr(udfs, "client", Client(tmp_path, str(tmp_path / "moved")))
    line = (1e6, "WPU1333", "2019-Q2", "2023-Q2")
    assert excel.call("ESCALATE", *line) == [[NA]]
    assert "cannot be started" in dict(excel.call("EXPLAIN", "ESCALATE", *line))["Reason"]


def test_a_workbook_keeps_its_first_edition(
    excel, client, refresh_with_dearer_concrete, monkeypatch
):
    monkeypatch.setattr(udfs, "client", client)
    line, book = ("ESCALATE", 1e6, "Concrete", "2024-Q1", "2026-Q2"), Book()
    issued = excel.call(*line, book=book)
    excel.idle()
    refresh_with_dearer_concrete()
    assert (excel.call(*line, book=book), book.pin) == (issued, NAME)

    book.calculating = False
    excel.idle()
    assert excel.call(*line, book=Book(book.pin)) == issued
    assert excel.call(*line) == [[pytest.approx(issued[0][0] * 1.05)]]
    assert excel.call(*line, book=Book("no such edition")) == [[NA]]
    assert excel.call(*line, book=Book(REF)) == [[NA]]


def test_xlwings_writes_a_wrapper_for_each_formula(excel):
    code = io.StringIO()
    excel.xlwings.generate_vba_wrapper(udfs.__name__, udfs, code, SimpleNamespace(Name="a.xlsm"))
    lines = [line.strip() for line in code.getvalue().splitlines()]
    for name, formula in FORMULAS.items():
        shown = [("" if each.required else "Optional ") + each.name for each in formula.arguments]
        assert f"Function {name}({', '.join(shown)})" in lines
        # Our VBA relies on how xlwings ends its call.
        after = lines[lines.index(f"{name} = answer") + 1]
        assert after == "'), ThisWorkbook, Application.Caller)"
