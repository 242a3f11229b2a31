"""Export Values, and a team's templates."""

import re

import openpyxl
import pytest
from pytest import approx

from commands import run
from costcast import InputError
from costcast_templates.builder.line_list import HINT
from costcast_templates.issue import basis_of, basis_workbook, export_values, pinned_copy
from costcast_templates.templates.cost_plan import cost_plan, example_lines
from costcast_templates.templates.team import from_team_template, team_templates
from estimates import (
    COST,
    SHEET,
    YEAR,
    add_part,
    estimate,
    link_to,
    parts,
    patch,
    without_the_addin,
)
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
    path.write_bytes(cost_plan(first, example_lines(first)[:1], "=1+1"))
    return path


@pytest.mark.slow
def test_a_template_keeps_its_numbers_and_its_chart(plan):
    copy = exported(plan)
    shown = {
        c: v for c, v in values(plan).items() if c[0] not in ("Lists", "Workings") and v != HINT
    }
    # The column of simulated amounts is hidden.
    del shown["Cost plan", "K5"], shown["Cost plan", "K6"]
    assert {c: v for c, v in values(copy).items() if c[0] != "About this copy"} == shown
    assert export_values(plan).notes == []
    *_, chart = openpyxl.load_workbook(copy)["Summary"]._charts
    assert [series.tx.v for series in chart.series] == [
        "Base cost",
        "Escalation",
        "Contingency",
    ]
    assert sum(float(point.v) for point in chart.series[0].val.numLit.pt) == approx(2e6)


def test_a_template_goes_without_its_lists_and_spare_rows(plan):
    copy = exported(plan)
    assert not [name for name, content in parts(copy).items() if b"Steel" in content]
    book = openpyxl.load_workbook(copy)
    assert book.sheetnames == ["Summary", "Setup", "Cost plan", "Risks", "About this copy"]
    rows = book["Cost plan"].row_dimensions
    assert [row for row in range(1, 126) if not rows[row].hidden] == [1, 2, 3, 4, 5, 6]
    assert rows[127].hidden


@pytest.mark.slow
def test_raising_a_line_in_the_copy_moves_nothing_else_and_the_copy_says_so(plan, tmp_path):
    before = values(copy := exported(plan))
    book = openpyxl.load_workbook(copy)
    assert "no total or chart will follow" in book["About this copy"]["A1"].value
    (warning,) = book["Cost plan"].data_validations.dataValidation
    assert "C6" in warning.sqref
    assert "values only" in warning.error
    book["Cost plan"]["C6"] = 3_000_000
    book.save(copy)
    after = values(without_the_addin(copy, tmp_path / "client"))
    assert [cell for cell in before if after[cell] != near(before[cell])] == [("Cost plan", "C6")]


def near(value):
    return approx(value) if isinstance(value, float) else value


def test_what_the_sender_might_not_expect_is_reported(write):
    cells = {"A1": LINE, "A3": ("1/0", "#DIV/0!")}
    cells["A4"] = ('IF(TRUE,1,COMPARABLES("LSPRICE","Mobilization",1,"2026-01"))', 1)
    notes = [
        "These cells show errors: Bob's!A3 (#DIV/0!).",
        "The sheet Bob's shows the prices of your past projects.",
    ]
    assert export_values(write(cells)).notes == notes


def test_the_notes_on_risks_are_named_unless_their_column_is_hidden(plan):
    book = openpyxl.load_workbook(plan)
    book["Risks"]["A6"], book["Risks"]["I6"] = "Strike", "Do not tell the client"

    def notes():
        book.save(plan)
        plan.write_bytes(pinned_copy(plan).workbook)
        return " ".join(export_values(plan).notes)

    assert "Owner and response are in the copy: Risks!I6." in notes()
    book["Risks"].column_dimensions["I"].hidden = True
    assert "Owner and response" not in notes()
    assert "Do not tell the client" not in values(exported(plan)).values()


def notes(path):
    """Apart from the one on the prompts, which these tests leave as they are."""
    return [note for note in export_values(path).notes if "nobody filled in" not in note]


def basis_sheets(**bases):
    """Adds each Basis as a sheet of that name, laid out as the button does it."""

    def add(book, _):
        for name, basis in bases.items():
            rows = [("Basis of Estimate",)]
            for heading, statements in basis.sections.items():
                rows += [("" if n else heading, *each) for n, each in enumerate(statements)]
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)

    return add


DOUBLED = (f"ESCALATE(2000,{YEAR})", 2 * COST)


@pytest.mark.parametrize("names", [[], [("Costcast_Total", "='Bob''s'!$A$1")]])
def test_a_basis_of_another_total_stops_the_copy_until_it_is_made_again(write, names):
    old = basis_of(write({"A1": LINE}, names))
    old.sections["Exclusions"] = [("Not included", "Land")]
    assert notes(write({"A1": LINE}, names, basis_sheets(Old=old))) == []

    path = write({"A1": DOUBLED}, names, basis_sheets(Old=old))
    with pytest.raises(
        InputError, match=r"Old states a total of 1,040.60, .* now 2,081.21.* again"
    ):
        export_values(path)

    path = write({"A1": DOUBLED}, names, basis_sheets(Old=old, New=basis_of(path)))
    assert notes(path) == ["The copy has the sheet New, and leaves out Old."]
    copy = values(exported(path))
    assert "Land" in copy.values()
    assert not [each for each in copy.values() if "1,040.60" in str(each)]


def test_a_basis_of_another_edition_stops_the_copy_unless_it_is_hidden(first, dearer, write):
    past = {"A1": ('ESCALATE(1000,"Concrete","2025-Q4","2025-Q4")', 1000)}
    add = basis_sheets(Old=basis_of(write(past)))
    path = write(past, more=add)
    path.write_bytes(pinned_copy(path).workbook)
    with pytest.raises(InputError, match=f"Old is for edition {first.pin}"):
        export_values(path)

    path = write(past, more=lambda book, sheet: (add(book, sheet), book.worksheets()[1].hide()))
    path.write_bytes(pinned_copy(path).workbook)
    assert export_values(path).notes == ["Hidden sheets were removed: Old."]


def test_a_basis_of_the_edition_typed_into_the_formulas_is_current(first, dearer, tmp_path):
    cells = {"A1": (f'ESCALATE(1000,{YEAR},,,,,"{first.pin}")', COST)}
    basis = basis_of(estimate(tmp_path / "a.xlsx", dearer.pin, cells))
    path = estimate(tmp_path / "a.xlsx", dearer.pin, cells, more=basis_sheets(Basis=basis))
    assert notes(path) == []


def test_a_basis_file_of_another_total_is_named(write, tmp_path):
    (tmp_path / "plan (basis).xlsx").write_bytes(basis_workbook(basis_of(write({"A1": LINE}))))
    assert notes(write({"A1": LINE})) == []
    (note,) = notes(write({"A1": DOUBLED}))
    assert note.startswith("plan (basis).xlsx states a total of 1,040.60")


def test_a_cell_under_a_shape_is_reported_unless_the_shape_is_clear(write):
    def cover(_, sheet):
        sheet.insert_textbox("B2", "", {"width": 100, "height": 30})
        sheet.insert_textbox("A1", "", {"fill": {"none": True}})

    (note,) = export_values(write({"A1": LINE, "B2": 0.12, "C2": 1}, more=cover)).notes
    assert note.endswith("a shape or a chart, but are in the copy: Bob's!B2.")


def test_no_kind_of_formula_is_left(write):
    def table(_, sheet):
        column = {"formula": LINE[0], "total_function": "sum", "total_value": COST}
        sheet.add_table("H1:H3", {"columns": [column], "total_row": True})
        sheet.write_formula("H2", LINE[0], None, COST)

    cells = {"A1": 1000, "A2": 2000, "B1:B2": (f"=ESCALATE(A1:A2,{YEAR})", COST), "B2": 2 * COST}
    cells |= {"C1:C2": ("{=A1:A2*Factor}", COST), "C2": 2 * COST}
    cells |= {
        "D1": ("SUM(_xlfn.ANCHORARRAY(B1))", 3 * COST),
        "E1": ("A1*2", 2000),
        "E2": ("0", 4000),
    }
    path = write(cells, [("Factor", f"=[1]!ESCALATE(1,{YEAR})")], more=table)
    shared = (SHEET, "<f>A1*2", '<f t="shared" ref="E1:E2" si="0">A1*2')
    copy = exported(patch(path, shared, (SHEET, "<f>0</f>", '<f t="shared" si="0"/>')))
    assert contents(copy) == {cell: near(value) for (_, cell), value in values(path).items()}
    everything = b"".join(parts(copy).values())
    assert not re.findall(b"<f[ >]|ESCALATE|Factor|ColumnFormula|RowFunction| cm=", everything)


def test_a_total_that_was_never_worked_out_is_not_sent_as_zero(write, tmp_path):
    cells = {"A1": LINE, "A2": ("500*2", 0), "A3": ("A1+A2", 0), "A4": ("A2-1000", 0)}
    assert list(contents(exported(write(cells))).values()) == approx([COST, 1000, COST + 1000, 0])
    with pytest.raises(InputError, match="no stored value for Bob's!A2"):
        export_values(estimate(tmp_path / "a.xlsx", "w00000000/e1-0000000000", cells))


def test_the_link_to_the_addin_goes_unmentioned(write):
    path = link_to(write({"A1": LINE}), ADDIN)
    assert export_values(path).notes == []
    assert b"zoe" not in b"".join(parts(exported(path)).values())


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


def test_a_templates_header_gives_the_title_of_the_edition_that_it_was_moved_to(plan, dearer):
    plan.write_bytes(pinned_copy(plan).workbook)
    title = f"{dearer.manifest.title}. Pin: "
    assert values(exported(plan))["Summary", "A3"] == title + dearer.pin
    assert f'="{dearer.pin}","{title}"' in openpyxl.load_workbook(plan)["Summary"]["A3"].value
