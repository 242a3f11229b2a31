"""Each control of the built ribbon, through the VBA and Python to the real server."""

import re
import sys
import urllib.request
from datetime import date
from urllib.parse import urlencode

import openpyxl
import pytest
import xlsxwriter
from pytest import approx

from commands import revise_concrete
from costcast.editions.pins import Pins
from costcast.workspace.datasets import Key
from costcast.workspace.journal import load_dataset
from costcast.workspace.registry import Registry
from costcast_addin.client import Client
from costcast_addin.excel import udfs
from excel_host import NA
from lettings import bid, saved, tab

LINE = '"Concrete","2024-Q1","2025-Q1"'
OLD, NEW = 1e6 * 1.01**4, 1e6 * 1.02**4


def names(book):
    return {name.Name: name.RefersTo.strip('="') for name in book.Names}


class Browser:
    def __init__(self):
        handlers = (urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor())
        self._opener = urllib.request.build_opener(*handlers)

    def open(self, link, **form):
        with self._opener.open(link, urlencode(form).encode() or None) as page:
            self.address = page.url
            return page.read().decode()


@pytest.fixture
def plan(excel, team):
    book = excel.new(team.old)
    excel.enter("A1", f"=ESCALATE(1000000,{LINE})")
    return book


@pytest.fixture
def own(excel, client, monkeypatch):
    """Excel on a workspace that the test may change."""
    monkeypatch.setattr(udfs, "client", client)
    return excel


@pytest.fixture
def before(own, own_home):
    """The value of A1 in a new workbook, after which a colleague revises its index."""
    own.new()
    value = own.enter("A1", '=ESCALATE(1000000,"Concrete","2024-Q1","2026-Q2")')
    revise_concrete(own_home)
    return value


@pytest.mark.slow
def test_refresh_previews_the_move_and_keeps_the_pin_on_a_no(own, before):
    book, cell = own.com.ActiveWorkbook, own.com.Range("A1")
    issued = names(book)
    own.answers = [False]
    own.press("Refresh Forecasts")
    assert f"Now: {before:,.2f}\nAfter the move: {before * 1.05:,.2f}" in own.messages[-1]
    assert "resume" in own.calls
    assert (names(book), cell.Value2, own.com.StatusBar) == (issued, before, False)
    assert own.label() == "Edition 1, and 2 is newer"


@pytest.mark.slow
def test_refresh_moves_the_pin_on_a_yes_and_undo_puts_it_back_once(own, before):
    book, cell = own.com.ActiveWorkbook, own.com.Range("A1")
    issued = names(book)
    own.answers = [True, True]
    own.press("Refresh Forecasts")
    assert (cell.Value2, own.label()) == (approx(before * 1.05), "Edition 2, the newest")
    own.press("Undo Refresh")
    assert (names(book), cell.Value2) == (issued, before)
    own.press("Undo Refresh")
    assert "no Refresh to undo" in own.messages[-1]


@pytest.mark.slow
def test_a_failed_refresh_gives_its_reason_and_moves_nothing(excel, plan, team):
    excel.press("Refresh Forecasts")
    assert re.search("no pin has moved.*has no values", excel.messages[-1])
    assert names(plan) == {"Costcast_Edition": team.old}


def test_a_pin_that_a_formula_gives_is_not_overwritten(excel, team):
    book = excel.new()
    excel.com.Range("B1").Formula = f'="{team.old}"'
    book.Names.Add("Costcast_Edition", "=Sheet1!$B$1")
    book.Names.Add("Costcast_Previous_Edition", f'="{team.new}"')
    excel.answers = [True]
    excel.press("Undo Refresh")
    assert "The pin has not moved" in excel.messages[-1]
    assert excel.com.Range("B1").Formula == f'="{team.old}"'


def test_the_label_and_its_details(excel, plan, team):
    assert excel.label() == "Edition 1, and 2 is newer"
    excel.press("Pinned Edition")
    assert re.search(f"{team.old}.*{team.new}", excel.messages[-1], re.DOTALL)
    excel.new()
    assert excel.label() == "No pin yet"
    excel.new("lost")
    assert excel.label() == "Unknown edition"


@pytest.mark.slow
def test_new_from_template_opens_a_new_file_and_overwrites_none(excel, team, tmp_path):
    excel.answers = [False, str(tmp_path / "Zoë's plan"), str(tmp_path / "Zoë's plan.xlsx")]
    excel.press("New from Template", "cost-plan")
    assert not list(tmp_path.iterdir())
    excel.press("New from Template", "cost-plan")
    assert excel.messages == []
    assert names(excel.com.ActiveWorkbook)["Costcast_Edition"] == team.new
    assert excel.com.ActiveWorkbook.Names("Costcast_Total").RefersToRange.Value2 > 0
    assert not any("@ESCALATE" in str(s.UsedRange.Formula2) for s in excel.com.Worksheets)
    excel.press("New from Template", "cost-plan")
    assert "overwrites no workbook" in excel.messages[-1]


def test_insert_formula_asks_before_it_replaces_a_cell(excel, plan):
    excel.answers = [False]
    excel.press("Insert Formula", "made/Steel")
    assert excel.com.Range("A1").Value2 == approx(OLD)
    excel.select("B2")
    excel.press("Insert Formula", "made/Steel")
    assert excel.com.Range("B2").Formula2 == '=ESCALATE(,"made/Steel",,)'
    assert len(excel.wizards) == 1


def test_what_is_protected_is_left_alone(excel, plan):
    plan.ActiveSheet.Protect()
    plan.Protect(None, True)
    excel.press("Insert Formula", "made/Steel")
    excel.press("Basis of Estimate")
    cell, workbook = excel.messages
    assert cell.startswith("The cell is protected")
    assert workbook.startswith("The workbook is protected")
    assert (plan.Sheets.Count, excel.com.Range("A1").Value2) == (1, approx(OLD))


def test_explain_cell_gives_the_working_or_the_reason_of_its_own_line(excel, plan):
    excel.press("Explain Cell")
    assert re.search(r"A1 shows .*ESCALATE.*1,040,604\.01", excel.messages[-1], re.DOTALL)
    excel.enter("B1", '=ESCALATE(5,{"Steel";"Stele"},"2024-Q1","2025-Q1")')
    for address, words in [("B1", "line 1 of 2.*Steel"), ("B2", 'line 2 of 2.*#N/A.*"Stele"')]:
        excel.select(address)
        excel.press("Explain Cell")
        assert re.search(words, excel.messages[-1], re.DOTALL)
    excel.select("D9")
    excel.press("Explain Cell")
    assert "D9 holds no formula" in excel.messages[-1]


def test_forecast_chart_and_dashboard_open_the_workbooks_own_edition(excel, plan, team):
    excel.enter("A2", '=ESCALATE(5,"Steel","2024-Q1","2025-Q1")')
    excel.com.Range("A3").Value2 = "steel"
    for address in ("A2", "A3"):
        excel.select(address)
        excel.press("Forecast Chart")
        (browser := Browser()).open(excel.pages[-1])
        assert browser.address.endswith(f"/{team.old}/indices/made?trade=made%2FSteel")
    excel.press("Open Dashboard")
    browser.open(excel.pages[-1])
    assert browser.address.endswith(f"/{team.old}/")


def test_a_listed_item_of_each_kind_can_be_explained_and_charted(excel, demo_home, monkeypatch):
    monkeypatch.setattr(udfs, "client", client := Client(demo_home, sys.executable))
    try:
        excel.new(pin := Pins(demo_home / "demo").edition().pin)
        listed = client.request("POST", "actions/formula_choices", {"pin": pin})["value"]
        for formula in ("LSPRICE", "SUBCOSTS", "BIDRATIO"):
            typed = next(typed for group, _, typed in listed if group == formula)
            filled = re.sub(r"(?<=[(,]),", "9000,", typed).replace(",)", ',"2026-Q2")')
            excel.enter("A1", filled)
            excel.press("Explain Cell")
            assert excel.messages[-1].count("\n") > 4
            assert "Reason" not in excel.messages[-1]
            excel.press("Forecast Chart")
            assert "<form" in Browser().open(excel.pages[-1])
    finally:
        client.stop()


def test_basis_of_estimate_adds_a_sheet_each_time(excel, plan, team):
    excel.press("Basis of Estimate")
    excel.press("Basis of Estimate")
    assert excel.messages == []
    assert [s.Name for s in plan.Sheets] == ["Sheet1", "Basis of Estimate", "Basis of Estimate 2"]
    rows = dict(row[1:] for row in plan.Sheets(2).UsedRange.Value2)
    assert rows["Workbook"] == plan.Name
    assert any(str(text).startswith(f"{team.old}, published") for text in rows.values())


def test_export_values_writes_a_copy_and_leaves_the_workbook(excel, plan, tmp_path):
    excel.answers = [str(tmp_path / "issued.xlsx")]
    excel.press("Export Values")
    assert openpyxl.load_workbook(tmp_path / "issued.xlsx").active["A1"].value == approx(OLD)
    assert "ESCALATE" in excel.com.Range("A1").Formula


def test_compare_issues_opens_a_reconciliation_with_the_earlier_file(excel, plan, tmp_path):
    earlier = tmp_path / "earlier.xlsx"
    excel.com.ActiveWorkbook.SaveCopyAs(str(earlier))
    excel.com.Range("A1").Formula = excel.com.Range("A1").Formula.replace("1000", "3000")
    excel.answers = [str(earlier), str(tmp_path / "changes")]
    excel.press("Compare Issues")
    summary = openpyxl.load_workbook(tmp_path / "changes.xlsx").active
    assert (summary["A7"].value, summary["B7"].value) == ("Repriced", approx(2 * OLD, abs=0.01))


def test_review_bids_asks_before_it_takes_a_doubtful_tab(excel, plan, tmp_path):
    bids = {"Dale Consulting Engineers": bid(0.8), "Acme Paving": bid()}
    files = [str(saved(tmp_path, tab(bids, estimate=None))), str(tmp_path / "review")]
    for answer in (False, True):
        excel.answers = [*files, answer]
        excel.press("Review Bids")
        assert "may be the estimate's author" in excel.messages[-1]
        assert (tmp_path / "review.xlsx").exists() == answer
    assert "C-1 bids" in openpyxl.load_workbook(tmp_path / "review.xlsx").sheetnames


@pytest.mark.slow
def test_import_history_takes_the_table_around_the_cell_to_the_import_page(own, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "bids.xlsx", {"default_date_format": "d/m/yy"}) as book:
        sheet = book.add_worksheet("Lettings")
        sheet.write("A1", "Notes that are no part of it")
        sheet.write_row("C304", ["Contract", "Letting date", "Engineer's estimate", "Low bid"])
        for n in range(40):
            sheet.write_row(304 + n, 2, [f"C{n}", date(2024, 1 + n % 12, 3), 1e6 + n, 9e5 + 7 * n])
    own.open(tmp_path / "bids.xlsx")
    own.press("Import History")
    assert "holds no table" in own.messages.pop()

    own.select("D306")
    own.press("Import History")
    page = (browser := Browser()).open(own.pages[-1])
    link = browser.address.partition("/table/")[0] + re.search('action="(.*?)"', page)[1]
    form = {"upload": re.search('"upload" value="(.*?)"', page)[1], "kind": "bids", "name": "town"}
    seen = re.search('"seen" value="(.*?)"', browser.open(link, **form))[1]
    assert "40 projects" in browser.open(link, **form, seen=seen, save="")
    stored = load_dataset(Registry.load().workspace(), Key("bids", "town"))
    assert "2024-02-03" in stored.model_dump_json()


@pytest.mark.slow
def test_choose_workspace_joins_a_colleagues_and_mends_its_workbook(own, team, tmp_path):
    book = own.new(team.old)
    assert own.enter("A1", f"=ESCALATE(1000000,{LINE})") == NA
    own.answers = [str(team.home / "workspace")]
    own.press("Choose Workspace", "Another folder")
    assert own.com.Range("A1").Value2 == approx(OLD), own.messages

    own.answers = [False, str(tmp_path / "photos"), False]
    own.press("Choose Workspace", str(tmp_path))
    assert "This workbook uses another" in own.messages[-1]
    own.press("Choose Workspace", "Another folder")
    assert not (tmp_path / "photos").exists()
    assert Registry.load().workspace().folder.is_relative_to(tmp_path)
    assert names(book) == {"Costcast_Edition": team.old}


def test_the_self_test_passes_and_can_fail(excel, monkeypatch):
    excel.press("Self-test")
    assert (excel.messages[-1].count("Passed"), excel.com.Workbooks.Count) == (6, 0)
    monkeypatch.setattr(udfs, "_to_excel", lambda cell: "text")
    excel.press("Self-test")
    assert "FAILED: an unknown trade" in excel.messages[-1]


@pytest.mark.slow
def test_on_a_new_computer_the_self_test_offers_the_starter_data(excel, tmp_path, monkeypatch):
    monkeypatch.setenv("COSTCAST_HOME", str(tmp_path))
    monkeypatch.setattr(udfs, "client", Client(tmp_path, sys.executable))
    excel.answers = [False, True]
    try:
        excel.press("Self-test")
        assert "you have none yet" in excel.messages[-1]
        assert not Registry.load().folder(None)
        excel.press("Self-test")
    finally:
        udfs.client.stop()
    assert excel.messages[-1].count("Passed") == 6


def test_a_button_says_what_it_lacks(excel):
    excel.press("Export Values")
    assert "No workbook is open" in excel.messages[-1]
    excel.python_fault = "no DLL"
    excel.press("Self-test")
    assert re.search("costcast doctor.*no DLL", excel.messages[-1])
    assert excel.label() == "Python cannot be reached"
