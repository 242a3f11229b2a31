"""Each item of the Costcast menu, inside LibreOffice. Only the dialogs are scripted."""

import re

import openpyxl
import pytest
import xlsxwriter
from pytest import approx

import costcast
from commands import copy_home, revise_concrete
from costcast.editions.pins import Pins
from costcast.starter import EXAMPLE_FORMULA
from costcast_addin.buttons import ACTIONS
from excel_files import link_to_addin

LINE = '"Concrete","2024-Q1","2026-Q2"'
STEPS = """
import time
from com.sun.star.beans import PropertyValue
from costcast_calc.libreoffice.desktop import CalcDesktop

said, answers, waiting, result = [], [], [], {}
CalcDesktop.tell = CalcDesktop.open_page = lambda _, text: said.append(text)
CalcDesktop.confirm = lambda _, text: said.append(text) or answers.pop(0)
CalcDesktop.ask_new_file = CalcDesktop.ask_folder = lambda *_: answers.pop(0)
CalcDesktop.ask_saved_file = CalcDesktop.ask_folder
CalcDesktop.choose = lambda _, title, listed: [c.value for c in listed if answers[0] in c.label][
    answers.pop(0) and 0
]
later = CalcDesktop.later
CalcDesktop.later = lambda self, step: waiting.append(1) or later(
    self, lambda: (step(), waiting.pop())
)

provider = context.getByName("/singletons/com.sun.star.configuration.theDefaultProvider")
node = "/org.openoffice.Office.Addons/AddonUI/OfficeMenuBar/costcast.Menu/Submenu"
items = provider.createInstanceWithArguments(
    "com.sun.star.configuration.ConfigurationAccess", (PropertyValue(Name="nodepath", Value=node),)
)
menu = {items.getByName(n).Title: items.getByName(n).URL for n in sorted(items.ElementNames)}
result["menu"] = [title for title in menu if title]

helper = context.ServiceManager.createInstance("com.sun.star.frame.DispatchHelper")

def click(title, address, *replies):
    said.clear()
    answers[:] = replies
    document.CurrentController.select(sheet.getCellRangeByName(address))
    helper.executeDispatch(document.CurrentController.Frame, menu[title], "", 0, ())
    deadline = time.monotonic() + 200
    while waiting and time.monotonic() < deadline:
        time.sleep(0.05)
    return "\\n".join(said)

def state():
    names = {name.Name: name.Content.strip('"') for name in document.NamedRanges}
    return [sheet.getCellRangeByName("A1").Value, names]

document = load(paths[0])
sheet, folder = document.Sheets[0], pathlib.Path(paths[0]).parent
result["opened"] = [sheet.getCellRangeByName("A1:B2").DataArray, document.isModified()]
result["text"] = sheet.getCellRangeByName("A3").String
result["explained"] = [click("Explain Cell", at) for at in ("A1", "B2")] + [document.isModified()]
result["chart"] = click("Forecast Chart", "A1")
result["dashboard"] = click("Open Dashboard", "A1")
result["import"] = click("Import History", "F2")
result["self-test"] = click("Self-test", "A1")
result["exported"] = click("Export Values", "A1", str(folder / "values"))
result["refused"] = [click("Refresh Forecasts", "A1", False), state()]
result["edition"] = click("Pinned Edition", "A1")
result["moved"] = [click("Refresh Forecasts", "A1", True), state()]
result["undone"] = [click("Undo Refresh", "A1", True), state()]
click("Insert Formula", "D9", "Electrical")
toolkit = context.ServiceManager.createInstance("com.sun.star.awt.Toolkit")
while not (wizards := [
    window for window in map(toolkit.getTopWindow, range(toolkit.TopWindowCount))
    if getattr(window, "Title", "") == "Function Wizard"
]):
    time.sleep(0.05)
wizards[0].endExecute()
result["inserted"] = sheet.getCellRangeByName("D9").Formula
result["basis"] = [click("Basis of Estimate", "A1"), document.Sheets[-1].Name]
result["basis rows"] = document.Sheets[-1].getCellRangeByName("B1:C12").DataArray
document.CurrentController.setActiveSheet(sheet)
result["new"] = click("New from Template", "A1", "cost-plan", str(folder / "new.xlsx"))
result["titles"] = [each.Title for each in desktop.Components]
result["workspace"] = click("Choose Workspace", "A1", "Another", str(folder / "second"), True)
for each in list(desktop.Components):
    each.setModified(False)
"""


@pytest.fixture(scope="module")
def seen(calc, small_home, tmp_path_factory):
    """What each click showed, in one sitting, on a workbook from a colleague's Excel."""
    folder = tmp_path_factory.mktemp("menu")
    home = copy_home(small_home, folder / "home")
    line, workspace = [1e6, "Concrete", "2024-Q1", "2026-Q2"], home / "workspace"
    before = costcast.calc("ESCALATE", *line, workspace=workspace)
    pin = Pins(workspace).edition().pin
    revise_concrete(home)
    with xlsxwriter.Workbook(folder / "plan.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", f"=IFERROR(ESCALATE(1000000,{LINE}),0)")
        sheet.write("A2", "=Factor")
        sheet.write("A3", '="ESCALATE"&"[1]!PRICEINDEX"&"("')
        sheet.write_array_formula("B1:B2", '=0*PRICEINDEX({"Concrete";"Electrical"},45000)')
        for row, cells in enumerate([["Estimate", "Low bid"], [100, 90], [200, 210]]):
            sheet.write_row(row, 5, cells)
        book.define_name("Factor", f"=ESCALATE(1,{LINE})")
        book.define_name("Costcast_Edition", f'="{pin}"')
    seen = calc.script_inside(STEPS, home, link_to_addin(folder / "plan.xlsx"))
    for step in ("refused", "moved", "undone"):
        del seen[step][1][1]["Factor"]
    return seen | {"before": before, "pin": pin, "folder": folder}


@pytest.fixture
def as_issued(seen):
    return [approx(seen["before"]), {"Costcast_Edition": seen["pin"]}]


def test_the_menu_lists_every_action(seen):
    assert seen["menu"] == [action.label for action in ACTIONS.values()]


def test_opening_relinks_formulas_and_names_but_leaves_text_alone(seen):
    before = seen["before"]
    assert seen["opened"] == [[[approx(before), 0], [approx(before / 1e6), 0]], False]
    assert seen["text"] == "ESCALATE[1]!PRICEINDEX("


def test_explain_cell_explains_a_cell_or_one_line_of_a_range_and_changes_nothing(seen):
    single, line, is_modified = seen["explained"]
    assert f"{seen['before']:,.10g}" in single
    assert re.search("line 2 of 2.*Electrical", line, re.DOTALL)
    assert not is_modified


def test_the_chart_the_dashboard_and_the_import_open_their_pages(seen):
    assert f"/{seen['pin']}/indices/sample?trade=sample%2FConcrete&ticket=" in seen["chart"]
    assert f"/{seen['pin']}/?ticket=" in seen["dashboard"]
    assert "/table/" in seen["import"]


def test_the_self_test_passes(seen):
    assert seen["self-test"].count("Passed") == 6, seen["self-test"]


def test_export_values_saves_a_copy_with_numbers_for_formulas(seen):
    assert seen["exported"].startswith("Saved")
    sheet = openpyxl.load_workbook(seen["folder"] / "values.xlsx").active
    assert sheet["A1"].value == approx(seen["before"])


def test_a_refused_refresh_keeps_the_pin_and_the_newer_edition_stays_on_offer(seen, as_issued):
    assert "(+5.00%)" in seen["refused"][0]
    assert seen["refused"][1] == as_issued
    assert "offers the newer" in seen["edition"]


def test_an_accepted_refresh_moves_the_numbers_and_undo_puts_them_back(seen, as_issued):
    assert seen["moved"][1][0] == approx(seen["before"] * 1.05)
    assert seen["undone"][1] == as_issued


def test_insert_formula_fills_in_the_chosen_trade(seen):
    assert seen["inserted"].upper().endswith('ESCALATE(;"SAMPLE/ELECTRICAL";;)')


def test_basis_of_estimate_adds_a_sheet_that_names_the_edition(seen):
    assert seen["basis"] == ["", "Basis of Estimate"]
    assert any(text.startswith(f"{seen['pin']}, published") for _, text in seen["basis rows"])


def test_new_from_template_opens_the_new_workbook(seen):
    assert (seen["new"], sorted(seen["titles"])) == ("", ["new.xlsx", "plan.xlsx"])


def test_choose_workspace_creates_one_in_a_new_folder(seen):
    assert (seen["folder"] / "second" / "costcast.toml").exists()


FIRST_USE = """
document = load(paths[0])
sheet = document.Sheets[0]
result["before"] = click("Explain Cell", "A1")
result["refreshed"] = [click("Refresh Forecasts", "A1"), state()[0]]
result["explained"] = click("Explain Cell", "A1")
result["pinned"] = click("Pinned Edition", "A1")
click("Basis of Estimate", "A1")
result["basis"] = str(document.Sheets[-1].getCellRangeByName("A1:D80").DataArray)
document.setModified(False)
"""


def test_refresh_forecasts_makes_a_new_users_first_formula_answer(calc, new_users_home, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "first.xlsx") as book:
        book.add_worksheet().write("A1", EXAMPLE_FORMULA)
    steps = STEPS.partition("document = load")[0] + FIRST_USE
    seen = calc.script_inside(steps, new_users_home, link_to_addin(tmp_path / "first.xlsx"))
    assert 'press "Refresh Forecasts"' in seen["before"]
    said, value = seen["refreshed"]
    assert "It ends in 2025-08" in said
    assert 1_000_000 < value < 1_250_000
    assert "This workbook uses edition" in seen["pinned"]
    assert "model-labelled" in seen["explained"]
    assert "model-labelled weights: 100.0% Concrete contractors" in seen["basis"]
    assert "Bureau of Labor Statistics" in seen["basis"]
