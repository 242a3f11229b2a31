"""Export Values, and a team's templates."""

import openpyxl
import pytest
from pytest import approx

from commands import run
from costcast import InputError
from costcast_templates.cost_plan import cost_plan, example_lines
from costcast_templates.issued import basis_of, export_values, pinned_copy
from costcast_templates.team import from_team_template, team_templates
from estimates import COST, GROWTH, SHEET, YEAR, add_part, estimate, link_to, parts, patch
from workbooks import values

LINE = (f"[1]!ESCALATE(1000,{YEAR})", COST)
ADDIN = "file:///C:/Users/zoe/AppData/Roaming/Microsoft/Excel/XLSTART/Costcast.xlam"


@pytest.fixture
def write(first, tmp_path):
    return lambda *given, **more: estimate(tmp_path / "plan.xlsx", first.pin, *given, **more)


def exported(path):
    path.with_name("values.xlsx").write_bytes(export_values(path).workbook)
    return path.with_name("values.xlsx")


def contents(path):
    cells = (cell for row in openpyxl.load_workbook(path).active.iter_rows() for cell in row)
    return {cell.coordinate: cell.value for cell in cells if cell.value is not None}


@pytest.fixture
def plan(first, tmp_path):
    """A cost plan with one line, of Concrete."""
    path = tmp_path / "plan.xlsx"
    path.write_bytes(cost_plan(first, example_lines(first)[:1], "=1+1").workbook)
    return path


def test_a_template_keeps_its_look_and_its_numbers(plan):
    before, after = parts(plan), parts(copy := exported(plan))
    looks = [name for name in before if any(word in name for word in ("chart", "draw", "styles"))]
    assert [after[name] for name in looks] == [before[name] for name in looks] != []
    assert values(copy) == {cell: v for cell, v in values(plan).items() if cell[0] != "Lists"}
    assert not [name for name, content in after.items() if b"ESCALATE" in content]
    assert after[SHEET].count(b"<dataValidation ") == before[SHEET].count(b"<dataValidation ") > 0
    assert contents(copy)["B10"] == "=$B$11-$B$9"


def test_a_template_goes_without_its_lists_and_spare_rows(plan):
    copy = exported(plan)
    assert not [name for name, content in parts(copy).items() if b"Steel" in content]
    assert b"dataValidation" not in parts(copy)["xl/worksheets/sheet2.xml"]
    book = openpyxl.load_workbook(copy)
    assert book.sheetnames == ["Summary", "Cost plan"]
    rows = book["Cost plan"].row_dimensions
    assert [row for row in range(1, 126) if not rows[row].hidden] == [1, 2, 3, 4, 5, 6]
    assert rows[127].hidden


def test_lists_that_a_formula_reads_stay_and_are_reported(plan):
    patch(plan, (SHEET, "<f>$B$11-$B$9</f>", "<f>$B$11-$B$9+COUNT(Lists!A6)</f>"))
    assert export_values(plan).notes == ["The copy holds these hidden sheets: Lists."]


def test_what_the_sender_might_not_expect_is_reported(first, dearer, write):
    statement = dict(basis_of(write({"A1": LINE})).sections["The estimate"])["Edition"]
    cells = {"A1": LINE, "A2": statement, "A3": ("1/0", "#DIV/0!")}
    cells["A4"] = ('IF(TRUE,1,COMPARABLES("LSPRICE","Mobilization",1,"2026-01"))', 1)
    notes = [
        "These cells show errors: Bob's!A3 (#DIV/0!).",
        "The sheet Bob's shows the prices of your past projects.",
    ]
    path = write(cells)
    assert export_values(path).notes == notes
    path.write_bytes(pinned_copy(path).workbook)
    assert "Basis of another edition" in export_values(path).notes[1]


def test_arrays_and_references_to_a_spill(write):
    cells = {"A1": 1000, "A2": 2000, "B1:B2": (f"=ESCALATE(A1:A2,{YEAR})", COST), "B2": 2 * COST}
    cells |= {"C1:C2": (f"{{=ESCALATE(A1:A2,{YEAR})}}", COST), "C2": 2 * COST}
    cells |= {"D1": ("SUM(_xlfn.ANCHORARRAY(B1))", 3 * COST)}
    copy = exported(write(cells, [("Spilt", "=_xlfn.ANCHORARRAY('Bob''s'!$B$1)")]))
    found = contents(copy)
    assert [found[cell] for cell in ("B1", "B2", "C1", "C2")] == approx([COST, 2 * COST] * 2)
    assert found["D1"].text == "=SUM($B$1:$B$2)"
    assert openpyxl.load_workbook(copy).defined_names["Spilt"].value == "'Bob''s'!$B$1:$B$2"
    assert b'r="B1" cm=' not in parts(copy)[SHEET]


def test_cells_that_share_a_reference_to_spills_each_get_their_own(write):
    cells = {f"{c}1:{c}2": (f"=ESCALATE({{1000;0}},{YEAR})", COST) for c in "AB"}
    path = write(cells | {"A4": ("1", COST), "B4": ("0", COST)})
    shared = '<f t="shared" ref="A4:B4" si="0">SUM(_xlfn.ANCHORARRAY(A1))</f>'
    patch(path, (SHEET, "<f>1</f>", shared), (SHEET, "<f>0</f>", '<f t="shared" si="0"/>'))
    found = contents(exported(path))
    assert (found["A4"], found["B4"]) == ("=SUM($A$1:$A$2)", "=SUM($B$1:$B$2)")


def test_a_table_forgets_its_column_formula_and_a_rule_is_reported(write):
    def more(book, sheet):
        sheet.add_table("A1:A2", {"columns": [{"formula": LINE[0]}]})
        sheet.write_formula("A2", LINE[0], None, COST)
        rule = {"type": "formula", "criteria": f"={LINE[0]}>0", "format": book.add_format()}
        sheet.conditional_format("C1", rule)

    path = write({}, more=more)
    assert b"ESCALATE" not in parts(exported(path))["xl/tables/table1.xml"]
    assert export_values(path).notes == [
        "A formatting or validation rule on Bob's still needs the add-in."
    ]


def test_names_that_hold_formulas(write):
    names = [
        ("Factor", f"=[1]!ESCALATE(1,{YEAR})"),
        ("Above", f"=ESCALATE('Bob''s'!A1048576,{YEAR})"),
    ]
    copy = exported(write({"A1": 1000, "A2": ("Above", COST), "A3": ("A1*Factor", COST)}, names))
    assert contents(copy) == {"A1": 1000, "A2": approx(COST), "A3": "=A1*Factor"}
    kept = openpyxl.load_workbook(copy).defined_names
    assert float(kept["Factor"].value) == approx(GROWTH)
    assert "Above" not in kept


def test_no_path_of_the_user_is_left_and_other_links_still_work(write):
    cells = {"A1": LINE, "A2": ("0", COST), "A3": ("'[2]My rates'!A1&\"[2]x!\"", "x")}
    path = link_to(write(cells), ADDIN, "rates.xlsx")
    add_part(
        path, "calcChain.xml", "calcChain", "calcChain+xml", b'<calcChain><c r="A1"/></calcChain>'
    )
    folder = '<m:AlternateContent xmlns:m="m"><m:Choice><m:absPath url="C:/Users/zoe/"/></m:Choice>'
    patch(
        path,
        ("xl/workbook.xml", "<bookViews>", f"{folder}</m:AlternateContent><bookViews>"),
        (SHEET, "<f>[1]", '<f t="shared" ref="A1:A2" si="0">[1]'),
        (SHEET, "<f>0</f>", '<f t="shared" si="0"/>'),
    )
    copy = exported(path)
    everything = b"".join(name.encode() + content for name, content in parts(copy).items())
    assert not [word for word in (b"zoe", b"xlam", b"calcChain", b"Link1") if word in everything]
    assert list(contents(copy).values()) == [approx(COST)] * 2 + ["='[1]My rates'!A1&\"[2]x!\""]
    assert everything.count(b"<externalReference ") == everything.count(b"rates.xlsx") == 1


@pytest.mark.parametrize("text", ["=1+1", "<b>x</b>", " 007 "])
def test_text_stays_text(write, text):
    cell = openpyxl.load_workbook(
        exported(write({"A1": (f'IF({LINE[0]}>0,"{text}")', text)}))
    ).active["A1"]
    assert (cell.value, cell.data_type) == (text, "s")


@pytest.mark.parametrize(
    ("stored", "reason"),
    [("#N/A", r"errors in .*A2 \(#N/A\)"), (0, "no stored value for Bob's!A2"), ("", "no stored")],
)
def test_a_cell_with_no_number_stops_the_export(write, stored, reason):
    with pytest.raises(InputError, match=reason):
        export_values(write({"A1": LINE, "A2": (LINE[0], stored)}))


def test_the_edition_is_not_needed(home, tmp_path):
    path = estimate(tmp_path / "a.xlsx", "w00000000/e1-0000000000", {"A1": LINE})
    assert contents(exported(path)) == {"A1": approx(COST)}
    openpyxl.load_workbook(path).save(path)
    with pytest.raises(InputError, match="no stored value for Bob's!A1"):
        export_values(path)


@pytest.mark.parametrize("words", [["export"], ["basis"], ["pin", "--output"]])
def test_no_file_is_overwritten(home, write, words):
    path = write({"A1": LINE})
    content = path.read_bytes()
    assert "overwrites no workbook" in run(home, words[0], path, *words[1:], path, status=1)
    assert path.read_bytes() == content


def test_a_team_template_takes_the_edition(first, dearer, write, tmp_path):
    assert team_templates(first.workspace) == {}
    (folder := first.workspace.folder / "templates").mkdir()
    for name in ("~$Our plan.xlsx", ".~lock.Our plan.xlsx#", "._Our plan.xlsx", "macros.xlsm"):
        (folder / name).touch()
    path = link_to(write({"A1": LINE}), ADDIN).rename(folder / "Our plan.xlsx")
    assert team_templates(first.workspace) == {"Our plan": path}
    (copy := tmp_path / "new.xlsx").write_bytes(from_team_template(path, dearer))
    assert values(copy) == {("Bob's", "A1"): approx(1.1 * COST)}
    assert contents(copy) == {"A1": f"=ESCALATE(1000,{YEAR})"}
    assert dearer.pin.encode() in parts(copy)["xl/workbook.xml"]
    assert not [name for name in parts(copy) if "external" in name]


@pytest.mark.parametrize(
    ("formula", "part", "reason"),
    [
        ("1", ("vbaProject.bin", "vbaProject", "application/vnd.ms-office.vbaProject"), "macros"),
        ("1", ("connections.xml", "connections", "connections+xml"), "a data connection"),
        ("1", ("embeddings/a.bin", "oleObject", "application/octet-stream"), "an embedded file"),
        ("program|'topic'!A1", None, "starts a program"),
        ('_xlfn.WEBSERVICE("x")', None, "WEBSERVICE"),
        ("'Other.xlam'!THEIRS()", None, "THEIRS"),
    ],
)
def test_a_team_template_that_could_run_something_is_refused(first, write, formula, part, reason):
    path = write({"A1": LINE, "A2": (formula, 1)})
    with pytest.raises(InputError, match=reason):
        from_team_template(add_part(path, *part) if part else path, first)
