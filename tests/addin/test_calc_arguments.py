"""What the add-in reads from a Calc workbook's formulas: guesses for long lists, and blanks."""

from datetime import date

import pytest
import xlsxwriter

import costcast
from calc_host import block, close_to, values, write
from costcast.workspace.pins import Pins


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
        cost, day = COSTS[row % len(COSTS)].format(row), DAYS[row // 3 % len(DAYS)].format(row)
        cells |= {
            f"A{row}": row + 0.5,
            f"B{row}": 10.01,
            f"C{row}": f"={cost}",
            f"D{row}": f"={day}",
        }
        given = [(cost, day), (f"C{row}", f"D{row}"), (f"C{row}:C{row}", f"D{row}")][row % 3]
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
