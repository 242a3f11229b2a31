"""Workbooks recalculated in headless LibreOffice against the real server."""

import re
import subprocess
import sys
from datetime import date
from pathlib import Path

import openpyxl
import pytest
import xlsxwriter
from xlsxwriter.utility import xl_range

import costcast
from calc_host import Calc, block, close_to, values, write
from commands import run
from costcast.editions.pins import Pins
from costcast.errors import UnavailableError
from costcast.formulas.declarations import FORMULAS
from costcast_addin.libreoffice.installer import install
from excel_files import link_to_addin

PAST = '"WPU1333","2019-Q2","2023-Q2"'
PUBLISHED = pytest.approx(1e6 * 362.064 / 278.4)


@pytest.fixture(scope="module")
def us_book(calc, us_home, tmp_path_factory):
    cells = {
        **{"A1": 1e6, "A3": 0, "A4": "lots", "A5": 2e6, "A6": "=1/0"},
        **{"B1": "WPU1333", "B2": "WPU1333", "B3": "us/WPU1333", "B4": "WPU1333"},
        **{"B5": "WPU1333x", "C1": date(2019, 5, 15), "D1": date(2027, 2, 1), "E2": 0},
        "F1": f"=ESCALATE(1000000,{PAST})",
        "F2": '=ESCALATE(A1,B1,C1,D1,"P80",,"dynamic")',
        "F3": f"=SUM(ESCALATE(A1:A3,{PAST}))",
        "F4": '=IFERROR(ESCALATE(A1,B5,C1,D1),"caught")&ISNA(ESCALATE(A1,B5,C1,D1))',
        "F5": f"=ESCALATE(A6,{PAST})",
        "F6:F7": f"=ESCALATE(A5:A6,{PAST})",
        "G1:G5": "=ESCALATE(A1:A5,B1:B5,C1,D1)",
        **{f"H{row}": f"=ESCALATE(A{row},B{row},$C$1,$D$1)" for row in range(1, 6)},
        "I1": "=ESCALATE(A1,B1,C1,D1,E1,E1,E1,E1,E1)",
        "I2": "=ESCALATE(A5,B1,C1,D1,E2,E1,E1,E1,E1)",
        "I3": "=ESCALATE(A1,B1,C1,D1,Confidence,'Bob''s plan'!E1)",
        "I4": "=ESCALATE(A1,B1,C1,D1,0)",
        "I5": "=ESCALATE(7,B1,C1,D1,E1)",
        "I6": "=ESCALATE(7,B1,C1,D1,E2)",
        "J1:K2": '=EXPLAIN("ESCALATE",A4,B4,C1,D1)',
        "J3:K4": '=EXPLAIN("ESCALATE",A5,B5,C1,D1)',
    }
    path = tmp_path_factory.mktemp("us") / "plan.xlsx"
    write(path, cells, [("Confidence", "='Bob''s plan'!$E$1")])
    return calc.recalculate(path, us_home)


@pytest.fixture(scope="module")
def forecast(us_home):
    line = ("ESCALATE", 1e6, "WPU1333", "2019-05", "2027-02")
    return lambda **named: pytest.approx(
        costcast.calc(*line, workspace=us_home / "workspace", **named), rel=1e-13
    )


def test_bare_formulas_equal_the_python_api_and_are_saved_bare(us_book, forecast):
    sheet = values(us_book)
    assert sheet["F1"].value == PUBLISHED
    assert sheet["F2"].value == forecast(percentile=0.8, scenario="dynamic")
    assert sheet["F3"].value == PUBLISHED
    assert openpyxl.load_workbook(us_book).active["F1"].value == f"=ESCALATE(1000000,{PAST})"


@pytest.mark.parametrize("address", ["G1:G5", "H1:H5"], ids=["a range", "single cells"])
def test_each_line_is_a_number_a_blank_or_an_error_value(us_book, forecast, address):
    sheet = values(us_book)
    assert block(sheet, address) == [[forecast()], [""], [0], ["#VALUE!"], ["#N/A"]]
    assert [cell.data_type for [cell] in sheet[address][3:]] == ["e", "e"]


def test_a_blank_cell_means_the_default_and_a_zero_does_not(us_book, forecast):
    assert block(values(us_book), "I1:I4") == [[forecast()], ["#VALUE!"], [forecast()], ["#VALUE!"]]


def test_a_zero_is_not_taken_for_a_blank_in_a_call_that_is_otherwise_the_same(us_book):
    assert values(us_book)["I6"].value == "#VALUE!"


def test_errors_can_be_caught_and_are_never_read_as_a_cost(us_book):
    sheet = values(us_book)
    assert sheet["F4"].value == "caught1"
    assert [cell.data_type for [cell] in sheet["F5:F7"]] == ["e"] * 3


def test_explain_gives_the_reasons(us_book):
    [_, text_cost], [_, why_text], [_, misspelt], [_, why_misspelt] = block(
        values(us_book), "J1:K4"
    )
    assert (text_cost, misspelt) == ("#VALUE!", "#N/A")
    assert '"lots"' in why_text
    assert '"WPU1333x"' in why_misspelt
    assert "WPU1333" in why_misspelt.replace("WPU1333x", "")


def literal(value):
    if isinstance(value, list):
        return "{" + ";".join(",".join(map(literal, row)) for row in value) + "}"
    return f'"{value}"' if isinstance(value, str) else str(value)


def test_every_example_equals_the_python_api_in_a_1904_workbook(
    calc, demo_home, tmp_path, monkeypatch
):
    monkeypatch.setenv("COSTCAST_HOME", str(demo_home))
    monkeypatch.setenv("COSTCAST_WORKSPACE", "demo")
    pinned = [("Costcast_Edition", f'="{Pins().edition().pin}"')]
    cells = {"Y1": date(2021, 5, 15), "Z1:Z1": '=PRICEINDEX("Concrete",Y1)'}
    expected = {"Z1:Z1": [[costcast.calc("PRICEINDEX", "Concrete", "2021-05")]]}
    top = 0
    for name, formula in FORMULAS.items():
        result = costcast.calc(name, *formula.example)
        rows = result if isinstance(result, list) else [[result]]
        address = xl_range(top, 0, top + len(rows) - 1, len(rows[0]) - 1)
        address = address if ":" in address else f"{address}:{address}"
        cells[address] = f"={name}({','.join(map(literal, formula.example))})"
        expected[address], top = rows, top + len(rows)
    sheet = values(
        calc.recalculate(write(tmp_path / "all.xlsx", cells, pinned, date_1904=True), demo_home)
    )
    for address, rows in expected.items():
        assert block(sheet, address) == close_to(rows), cells[address]


PIN_STEPS = """
def cell(document):
    return document.Sheets[0].getCellByPosition(0, 0)

def saved(document, path):
    document.storeAsURL(uno.systemPathToFileUrl(path), ())
    return document

issued, blank_pin, broken_pin = map(load, paths[:3])
issued.calculateAll()
result = {"reopened": cell(issued).Value, "broken": cell(broken_pin).String}
result["filled"] = saved(blank_pin, paths[1] + ".ods").Sheets[0].getCellByPosition(1, 0).String
for step, content in [("moved", paths[3]), ("unknown", "no such edition")]:
    issued.NamedRanges.getByName("Costcast_Edition").setContent(f'"{content}"')
    result[step] = cell(issued).Value or cell(issued).String
issued.NamedRanges.removeByName("Costcast_Edition")
result["deleted"] = cell(issued).Value

wizard = context.ServiceManager.createInstance("com.sun.star.sheet.FunctionDescriptions")
facts = {fact.Name: fact.Value for fact in wizard.getByName("ESCALATE")}
result["help"] = [facts["Description"], [[a.Name, a.Description] for a in facts["Arguments"]]]
"""


def test_a_workbook_keeps_its_first_edition_until_its_pin_is_moved(calc, team, tmp_path):
    line = {"A1": '=ESCALATE(1000000,"Concrete","2024-Q1","2025-Q1")'}
    issued = calc.recalculate(write(tmp_path / "issued.xlsx", line), team.home)
    first_pin = openpyxl.load_workbook(issued).defined_names["Costcast_Edition"].value
    others = [
        write(tmp_path / f"{place}.xlsx", line, [("Costcast_Edition", target)])
        for place, target in enumerate(["='Bob''s plan'!$B$1", "=#REF!"])
    ]

    seen = calc.script(PIN_STEPS, team.home, issued, *others, team.old)

    assert first_pin.strip('"') == seen["filled"] == team.new
    assert seen["reopened"] == seen["deleted"] == pytest.approx(1e6 * 1.02**4)
    assert seen["moved"] == pytest.approx(1e6 * 1.01**4)
    assert seen["unknown"] == seen["broken"] == "#N/A"
    escalate = FORMULAS["ESCALATE"]
    assert seen["help"] == [escalate.help, [[a.name, a.help] for a in escalate.arguments]]


ADD_A_PIN = """
provider = context.getByName("/singletons/com.sun.star.configuration.theDefaultProvider")
node = PropertyValue(Name="nodepath", Value="/org.openoffice.Office.Calc/Formula/Load")
loading = provider.createInstanceWithArguments(
    "com.sun.star.configuration.ConfigurationUpdateAccess", (node,)
)
for mode in (1, 0):  # Calc's default, which keeps saved values, and then this profile's again
    loading.OOXMLRecalcMode = mode
    loading.commitChanges()
    document = load(paths[0]) if mode else document
cell = document.Sheets[0].getCellByPosition(0, 0)
result = [cell.Value]
document.NamedRanges.addNewByName("Costcast_Edition", f'"{paths[1]}"', cell.CellAddress, 0)
result.append(cell.Value)
"""


def test_a_pin_that_is_added_to_a_workbook_replaces_its_saved_values(calc, team, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "plan.xlsx") as book:
        line = '=ESCALATE(1,"Concrete","2024-Q1","2025-Q1")'
        book.add_worksheet().write_formula("A1", line, None, 5)
    seen = calc.script(ADD_A_PIN, team.home, tmp_path / "plan.xlsx", team.old)
    assert seen == pytest.approx([5, 1.01**4])


CHANGE_NAMES = """
document = load(paths[0])
document.calculateAll()
names, corner = document.NamedRanges, document.Sheets[0].getCellByPosition(0, 0).CellAddress
names.getByName("Costcast_Edition").setContent(f'"{paths[2]}"')
names.addNewByName("Mine", "1", corner, 0)
document.calculateAll()
xlsx = PropertyValue(Name="FilterName", Value="Calc MS Excel 2007 XML")
document.storeToURL(uno.systemPathToFileUrl(paths[1]), (xlsx,))
result = None
"""


def test_a_templates_arrays_keep_their_sizes_when_its_pin_or_another_name_changes(
    calc, team, tmp_path
):
    def arrays(path):
        cells = (cell for sheet in openpyxl.load_workbook(path) for row in sheet for cell in row)
        firsts = (cell for cell in cells if hasattr(cell.value, "ref"))
        return {(c.parent.title, openpyxl.utils.range_boundaries(c.value.ref)) for c in firsts}

    made, moved = tmp_path / "plan.xlsx", tmp_path / "moved.xlsx"
    run(team.home, "new", "cost-plan", made, "--edition", team.old)
    calc.script(CHANGE_NAMES, team.home, made, moved, team.new)
    assert len(arrays(made)) > 10
    assert arrays(moved) == arrays(made)


def test_a_workbook_from_excel_is_relinked_even_with_no_window(calc, team, tmp_path):
    line = {"A1": '=IFERROR(ESCALATE(100,"Concrete","2024-Q1","2025-Q1"),0)'}
    path = write(tmp_path / "plan.xlsx", line, [("Costcast_Edition", f'="{team.old}"')])
    saved = calc.recalculate(link_to_addin(path), team.home)
    assert values(saved)["A1"].value == pytest.approx(100 * 1.01**4)
    assert openpyxl.load_workbook(saved).active["A1"].value == line["A1"]


def test_an_engine_that_cannot_start_gives_an_error_value_and_a_reason(calc, tmp_path):
    (tmp_path / "server.lock").mkdir()
    cells = {"A1": f"=ESCALATE(1,{PAST})", "B1:C2": f'=EXPLAIN("ESCALATE",1,{PAST})'}
    saved = calc.recalculate(write(tmp_path / "plan.xlsx", cells), tmp_path)
    sheet = values(saved)
    assert (sheet["A1"].value, sheet["A1"].data_type, sheet["C1"].value) == ("#N/A", "e", "#N/A")
    assert "server.lock" in sheet["C2"].value
    assert "stopped as it started" in sheet["C2"].value
    assert not openpyxl.load_workbook(saved).defined_names


@pytest.mark.slow
def test_the_commands_are_safe_to_repeat_and_the_doctor_names_each_fix(tmp_path, monkeypatch):
    for name, value in Calc(tmp_path).environment.items():
        monkeypatch.setenv(name, value)
    home = tmp_path / "home"
    home.mkdir()
    installed = run(home, "install")
    assert "Installed" in installed
    assert ("Costcast.Startup.Main" in installed) == (sys.platform == "linux")
    try:
        found = run(home, "doctor", status=1)
        assert re.search("FIX +Edition: .*workspace add.*\nok +Engine.*\nok +LibreOffice", found)
        assert "Removed" in run(home, "uninstall")
        assert "not installed. Run `costcast install`" in run(home, "doctor", status=1)
    finally:
        run(home, "stop")
    assert "was not installed" in run(home, "uninstall")


@pytest.mark.skipif(
    sys.platform == "win32", reason="the stand-in for LibreOffice is a shell script"
)
def test_an_old_libreoffice_is_refused(tmp_path, monkeypatch):
    old = Path(tmp_path, "soffice")
    old.write_text("#!/bin/sh\necho 'LibreOffice 7.4.7.2 40(Build:2)'\n")
    old.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(UnavailableError, match=r"7\.4 is too old.*25\.2 or later"):
        install()


FROM_A_VENV = """
document = load(paths[0])
cell = document.Sheets[0].getCellByPosition(0, 0)
result = [cell.Value]
document.NamedRanges.getByName("Costcast_Edition").setContent(f'"{paths[1]}"')
result.append(cell.Value)
helper = context.ServiceManager.createInstance("com.sun.star.frame.DispatchHelper")
document = desktop.loadComponentFromURL(uno.systemPathToFileUrl(paths[0]), "_default", 0, ())
helper.executeDispatch(document.CurrentController.Frame, "service:costcast.Menu?basis", "", 0, ())
result.append(document.Sheets[-1].Name)
document.setModified(False)
"""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere LibreOffice has its own Python")
def test_all_works_with_a_virtual_environment_first_on_the_path(team, tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv"], check=True)
    calc = Calc(tmp_path / "Zoë's files", tmp_path / "venv" / "bin")
    line = {"A1": '=ESCALATE(1,"Concrete","2024-Q1","2025-Q1")', "A2": "=6*7"}
    plan = write(tmp_path / "plan.xlsx", line)
    issued = calc.recalculate(plan, team.home)
    assert openpyxl.load_workbook(issued).defined_names["Costcast_Edition"].value == f'"{team.new}"'
    seen = calc.script(FROM_A_VENV, team.home, issued, team.old)
    assert seen == [pytest.approx(1.02**4), pytest.approx(1.01**4), "Basis of Estimate"]

    assert "Removed" in calc.installer("uninstall").stdout
    assert block(values(calc.recalculate(plan, team.home)), "A1:A2") == [["#NAME?"], [42]]
