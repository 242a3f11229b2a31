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
from calc_host import Calc
from commands import run
from costcast.errors import UnavailableError
from costcast.formulas.declarations import FORMULAS
from costcast.workspace.pins import Pins
from costcast_addin.libreoffice.installer import install
from excel_files import link_to_addin

PAST = '"WPU1333","2019-Q2","2023-Q2"'
PUBLISHED = pytest.approx(1e6 * 362.064 / 278.4)


def write(path, cells, names=(), **options):
    """`cells` is by address; a range's address makes an array formula."""
    with xlsxwriter.Workbook(path, {"default_date_format": "yyyy-mm-dd", **options}) as book:
        sheet = book.add_worksheet("Bob's plan")
        for address, content in cells.items():
            (sheet.write_array_formula if ":" in address else sheet.write)(address, content)
        for name in names:
            book.define_name(*name)
    return path


def values(path):
    return openpyxl.load_workbook(path, data_only=True).active


def block(sheet, address):
    return [["" if cell.value is None else cell.value for cell in row] for row in sheet[address]]


def close_to(rows):
    return [[c if isinstance(c, str) else pytest.approx(c, rel=1e-13) for c in r] for r in rows]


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


def test_a_pin_that_is_added_to_a_saved_workbook_replaces_its_values(calc, team, tmp_path):
    """No formula is called as it opens, since a file of Calc's own keeps its values."""
    steps = """
    document = load(paths[0])
    document.storeAsURL(uno.systemPathToFileUrl(paths[0] + ".ods"), ())
    document.close(True)
    import zipfile
    with zipfile.ZipFile(paths[0] + ".ods") as old, zipfile.ZipFile(paths[0] + "2.ods", "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"Costcast_Edition", b"Another_Name"))
    document = load(paths[0] + "2.ods")
    cell = document.Sheets[0].getCellByPosition(0, 0)
    result = [cell.Value]
    document.NamedRanges.addNewByName("Costcast_Edition", f'"{paths[1]}"', cell.CellAddress, 0)
    result.append(cell.Value)
    """
    path = write(tmp_path / "plan.xlsx", {"A1": '=ESCALATE(1,"Concrete","2024-Q1","2025-Q1")'})
    assert calc.script(steps, team.home, path, team.old) == pytest.approx([1.02**4, 1.01**4])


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
    assert "costcast serve" in sheet["C2"].value
    assert not openpyxl.load_workbook(saved).defined_names


def test_the_commands_are_safe_to_repeat_and_the_doctor_names_each_fix(tmp_path, monkeypatch):
    for name, value in Calc(tmp_path).environment.items():
        monkeypatch.setenv(name, value)
    home = tmp_path / "home"
    home.mkdir()
    assert "Installed" in run(home, "install")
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


def test_a_long_recalculation_gives_each_cell_its_own_answer(calc, own_home, tmp_path):
    """Past fifty calls the rest are guessed and asked for at once, so these go every way."""
    costs = [None if row % 7 == 0 else "x" if row % 11 == 0 else row - 59 for row in range(150)]
    cells = {"E1": 0, "F1": 9, "E2": 9, "F2": 0}
    # The lookup is approximate, and finds the last of equal keys. The guess takes the first.
    cells |= {"E3": 9, "F3": 400}
    days = ["B{0}", "B{0}+0", "OFFSET(B{0},0,0)", "B{0}-400+VLOOKUP(9,$E$1:$F$3,2)"]
    for row, cost in enumerate(costs, 1):
        cells |= {f"A{row}": cost, f"B{row}": 46000 + 9 * row}
        day = days[row % len(days)].format(row)
        cells[f"C{row}"] = f'=ESCALATE(A{row},"Concrete","2024-Q1",{day},"P80")'
    sheet = values(calc.recalculate(write(tmp_path / "long.xlsx", cells), own_home))
    days = [46000 + 9 * row for row in range(1, 151)]
    expected = costcast.calc("ESCALATE", costs, "Concrete", "2024-Q1", days, "P80")
    assert block(sheet, "C1:C150") == close_to([[getattr(c, "code", c)] for (c,) in expected])


COSTS = [
    "A{0}*B{0}",
    "ROUND(A{0}*B{0}*(1+Fees),2)",
    "-A{0}^2/-4+10%",
    "SUM(A{0}:B{0},3)+PRODUCT(A{0}:B{0})+AVERAGE(A{0}:B{0})",
    'IF(H{0}="",MAX(A{0},5),0)+IF(A{0}>=40,MIN(A{0}:B{0}),INT(B{0}))',
    'A{0}*IFERROR(VLOOKUP("R"&2,$J$1:$K$2,2,FALSE),0)',
    "A{0}*INDEX('Bob''s plan'!$K$1:$K$2,MATCH(\"R1\",$J$1:$J$2,0))",
    'A{0}*_xlfn.XLOOKUP("R2",$J$1:$J$2,$K$1:$K$2)',
]
DAYS = [
    "EDATE($L$1,{0})",
    "EOMONTH($L$1,{0})",
    "DATE(YEAR($L$1),MONTH($L$1)+{0},DAY($L$1))",
]
COUNT_REQUESTS = """
from costcast_calc.libreoffice import formulas
from costcast_calc.libreoffice.settings import client
formulas._PAUSE_SECONDS = 60  # Or a busy computer would split the run.
document = load(paths[0])
sheet, result = document.Sheets[0], []
for fees in (0.05, 0.125):
    sheet.getCellRangeByName("L2").Value = fees
    alone = client.calls_during(document.calculateAll)
    result.append([len(alone), sheet.getCellRangeByName("C1:E120").DataArray])
document.setModified(False)
"""


def test_worked_out_arguments_take_no_request_of_their_own(calc, own_home, tmp_path):
    cells = {"J1": "R1", "K1": 2.5, "J2": "R2", "K2": 7.25, "L1": date(2024, 1, 31), "L2": 0.1}
    for row in range(1, 121):
        cost, day = COSTS[row % len(COSTS)].format(row), DAYS[row % len(DAYS)].format(row)
        cells |= {
            f"A{row}": row + 0.5,
            f"B{row}": 10.01,
            f"C{row}": f"={cost}",
            f"D{row}": f"={day}",
        }
        given = (cost, day) if row % 5 == 0 else (f"C{row}", f"D{row}")
        cells[f"E{row}"] = '=ESCALATE({},"Concrete","2024-Q1",{})'.format(*given)
    path = write(tmp_path / "plan.xlsx", cells, [("Fees", "='Bob''s plan'!$L$2")])
    before, after = calc.script_inside(COUNT_REQUESTS, own_home, path)
    assert before[1] != after[1]
    for requests, lines in (before, after):
        costs, days, shown = zip(*lines, strict=True)
        expected = costcast.calc("ESCALATE", costs, "Concrete", "2024-Q1", days)
        assert [[each] for each in shown] == close_to(expected)
        assert requests < 50  # Those before the run is seen to be long


ATTRIBUTE = '=LSPRICE("Traffic Control",{},"2027-03","Length",{})'
AT_LEAST = '=BIDCHANCE({},"Building","2027-06",,{})'
# A1 is blank and A2 is 0.
ZEROS = ["0", "A2", "A3", "A2-A1", "IF(TRUE,A1)+0", "-A1", "Nought", "Shadowed", "A2:A2"]
BLANKS = ["A1", "Nothing", '""', "A1:A1"]
IN_DOUBT = ["IF(TRUE,A1)", "INDEX(A1:A2,1)", "VLOOKUP(1,B1:C1,2,0)", "(A1)", "+A1", "Beside"]


@pytest.mark.parametrize("formula", [ATTRIBUTE, AT_LEAST], ids=["an attribute", "a bound"])
def test_a_blank_never_gives_the_number_of_a_zero(calc, demo_home, tmp_path, monkeypatch, formula):
    monkeypatch.setenv("COSTCAST_HOME", str(demo_home))
    monkeypatch.setenv("COSTCAST_WORKSPACE", "demo")
    names = [
        ("Costcast_Edition", f'="{Pins().edition().pin}"'),
        ("Nothing", "='Bob''s plan'!$A$1"),
        ("Nought", "='Bob''s plan'!$A$2"),
        ("Shadowed", "='Bob''s plan'!$A$1"),
        ("'Bob''s plan'!Shadowed", "='Bob''s plan'!$A$2"),
        ("Beside", "='Bob''s plan'!$Z1"),
        ("Named", formula.format(7e6, "'Bob''s plan'!$A$2")),
    ]
    given = [*ZEROS, *BLANKS, *IN_DOUBT]
    cells = {"A2": 0, "A3": "=A1", "B1": 1}
    cells |= {f"E{row}": formula.format(2e6 + row, each) for row, each in enumerate(given, 1)}
    # Calls that differ only in the blank cannot be told apart, in a cell or in a name.
    cells |= {"F1": formula.format(6e6, "A1"), "F2": formula.format(6e6, "A2")}
    cells |= {"F3": formula.format(7e6, "A1"), "F4": "=Named"}
    cells["G1:H2"] = '=EXPLAIN("' + formula[1:].replace("(", '",').format(5e6, IN_DOUBT[0])
    sheet = values(calc.recalculate(write(tmp_path / "plan.xlsx", cells, names), demo_home))

    def number(row, value):
        if formula == ATTRIBUTE:
            return costcast.calc(
                "LSPRICE", "Traffic Control", 2e6 + row, "2027-03", "Length", value
            )
        return costcast.calc("BIDCHANCE", 2e6 + row, "Building", "2027-06", None, value)

    assert number(1, 0) != pytest.approx(number(1, None))
    assert {each: sheet[f"E{row}"].value for row, each in enumerate(given, 1)} == {
        each: "#VALUE!"
        if each in IN_DOUBT
        else pytest.approx(number(row, 0 if each in ZEROS else None))
        for row, each in enumerate(given, 1)
    }
    assert block(sheet, "F1:F4") == [["#VALUE!"]] * 4
    assert "Add +0 to the argument" in sheet["H2"].value


QUICK_EDITS = """
document = load(paths[0])
sheet, result = document.Sheets[0], []
source, cell = sheet.getCellRangeByName("A1"), sheet.getCellRangeByName("B1")
document.lockControllers()  # Calc now reports no edit.
for typed in ["0", "", "5", ""] * 5:
    source.Formula = typed
    result.append(cell.String)
document.unlockControllers()
document.setModified(False)
"""


def test_a_macro_that_swaps_a_blank_and_a_zero_gets_the_answer_to_each(calc, team, tmp_path):
    path = write(tmp_path / "plan.xlsx", {"B1": '=ESCALATE(A1,"Concrete","2024-Q1","2024-Q1")'})
    assert calc.script_inside(QUICK_EDITS, team.home, path) == ["0", "", "5", ""] * 5


def test_a_blank_in_a_row_of_an_excel_table_is_a_blank(calc, team, tmp_path):
    cost, percentile = (f"Table1[[#This Row],[{name}]]" for name in ("Net cost", "P"))
    formula = f'=ESCALATE({cost},"Concrete","2024-Q1","2025-Q1",{percentile})'
    columns = [{"header": "Net cost"}, {"header": "P"}, {"header": "Out", "formula": formula}]
    with xlsxwriter.Workbook(tmp_path / "table.xlsx") as book:
        rows = [[1, None], [2, 0], [None, None]]
        book.add_worksheet().add_table("B2:D5", {"columns": columns, "data": rows})
    sheet = values(calc.recalculate(tmp_path / "table.xlsx", team.home))
    assert block(sheet, "D3:D5") == [[pytest.approx(1.02**4)], ["#VALUE!"], [""]]


def test_explain_cell_gives_the_reason_for_a_zero_in_doubt(calc, team, tmp_path):
    steps = """
    from costcast_calc.libreoffice.desktop import CalcDesktop
    result = []
    CalcDesktop.tell = lambda _, text: result.append(text)
    load(paths[0])
    context.ServiceManager.createInstance("costcast.Menu").trigger("explain")
    """
    line = {"A1": '=ESCALATE(1,"Concrete","2024-Q1","2025-Q1",IF(TRUE,B1))'}
    [said] = calc.script_inside(steps, team.home, write(tmp_path / "plan.xlsx", line))
    assert said.startswith("percentile: Calc gives 0 both for a zero and for a blank")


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
