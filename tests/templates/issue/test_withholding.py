"""What a client's copy leaves out of the Basis, the charts and the reports."""

from datetime import date

import openpyxl
import pytest

from costcast import InputError
from costcast.editions.pins import Pins
from costcast_templates.issue import basis_of, basis_workbook, export_values, pinned_copy
from costcast_templates.issue.client_copy.hidden_names import HIDDEN_LINE, HIDDEN_RISK
from costcast_templates.templates.catalogue import new_workbook
from costcast_templates.templates.cost_plan import PlanLine, PlanRisk, cost_plan
from estimates import COST, YEAR, estimate, parts
from workbooks import values

BASIS = "Basis of Estimate"
SOIL = "Contaminated soil under the old filling station and its forecourt"
DATES = (date(2025, 12, 1), date(2026, 6, 1), date(2026, 12, 1))


def change(path, edit, workspace=None):
    """Edits the workbook in place, and gives its formulas their values again."""
    book = openpyxl.load_workbook(path)
    edit(book)
    book.save(path)
    path.write_bytes(pinned_copy(path, workspace=workspace).workbook)


def add_basis(path, workspace=None, **sections):
    basis = basis_of(path, workspace)

    def add(book):
        sheet = book.create_sheet(BASIS)
        sheet.append([BASIS])
        for heading, rows in (basis.sections | sections).items():
            sheet.append([])
            for number, row in enumerate(rows):
                sheet.append([None if number else heading, *row])

    change(path, add, workspace)


def hiding(sheet, row=None, column=None):
    def hide(book):
        if row:
            book[sheet].row_dimensions[row].hidden = True
        elif column:
            book[sheet].column_dimensions[column].hidden = True
        else:
            book[sheet].sheet_state = "hidden"

    return hide


def exported(path, workspace=None):
    """The copy's values, the text of all its parts, and the notes."""
    export, copy = export_values(path, workspace), path.with_name("client.xlsx")
    copy.write_bytes(export.workbook)
    return values(copy), b"".join(parts(copy).values()).decode(errors="ignore"), export.notes


@pytest.fixture
def plan(first, tmp_path):
    lines = [PlanLine("Frame", "Concrete", 1e6, *DATES), PlanLine("Vault", "Concrete", 7e5, *DATES)]
    risks = [PlanRisk(SOIL, 0.37, 450_000), PlanRisk("Strike", 0.5, 100_000)]
    path = tmp_path / "plan.xlsx"
    path.write_bytes(cost_plan(first, lines, risks=risks))
    return path


@pytest.mark.parametrize(
    ("hide", "gone", "kept"),
    [
        (hiding("Risks", 6), ["Contaminated", "of 37%"], [HIDDEN_RISK, "chance of 50%"]),
        (hiding("Risks"), ["Contaminated", "Strike", "of 37%"], [HIDDEN_RISK, ">Risks</"]),
        (hiding("Risks", column="A"), ["Contaminated", "Strike"], [HIDDEN_RISK]),
        (hiding("Risks", column="B"), ["of 37%", HIDDEN_RISK], ["Strike"]),
        (hiding("Cost plan", 7), ["Vault", "700,000 at"], [HIDDEN_LINE, "1,000,000 at"]),
        (hiding("Cost plan"), ["Vault", "Frame<"], [HIDDEN_LINE, "Strike"]),
    ],
)
def test_what_is_hidden_reaches_neither_the_basis_nor_a_chart(plan, hide, gone, kept):
    add_basis(plan)
    before, text, _ = exported(plan)
    assert all(word in text for word in gone if word != HIDDEN_RISK)
    change(plan, hide)
    after, text, notes = exported(plan)
    assert [word for word in gone if word in text] == []
    assert [word for word in kept if word not in text] == []
    assert after["Summary", "B17"] == before["Summary", "B17"]
    assert not [note for note in notes if "still give" in note]


def test_a_hidden_line_keeps_its_amount_in_the_basis(plan):
    amount = dict(basis_of(plan).sections["Lines and their trades"])["Vault"].split(":")[0]
    add_basis(plan, Scope=[("Work included", "Vault")])
    change(plan, hiding("Cost plan", 7))
    copy, _, notes = exported(plan)
    assert f"{amount}: its details are not shown." in copy.values()
    assert [note for note in notes if "still give the name" in note and f"{BASIS}!C" in note]


def test_a_hidden_older_version_of_a_sheet_withholds_nothing(plan):
    add_basis(plan)
    change(plan, lambda book: setattr(book.copy_worksheet(book["Risks"]), "sheet_state", "hidden"))
    assert "not shown" not in exported(plan)[1]


def test_a_table_of_drivers_withholds_a_hidden_risk(plan):
    def add(book):
        drivers = 'COSTDRIVERS(Plan_Lines,Plan_Risks,"P80")'
        sheet = book.create_sheet("Drivers")
        for row in range(1, 6):
            sheet.append([f"=INDEX({drivers},{row},{column})" for column in (1, 2)])
        hiding("Risks", 6)(book)

    change(plan, add)
    copy, text, _ = exported(plan)
    assert "Contaminated" not in text
    assert {HIDDEN_RISK, "Strike", "Risk"} <= {v for c, v in copy.items() if c[0] == "Drivers"}


def test_a_hidden_highway_line_is_in_no_summary_and_has_no_comparables(demo_home, tmp_path):
    path, workspace = tmp_path / "road.xlsx", demo_home / "demo"
    path.write_bytes(new_workbook("highway-estimate", Pins(workspace).edition()))
    add_basis(path, workspace)
    before = values(path)
    row = int(before["Comparables", "B5"])
    name = before["Items", f"E{row}"]
    assert name in before["Estimate", "A18"]
    change(path, hiding("Items", row), workspace)
    copy, text, _ = exported(path, workspace)
    assert name not in text
    assert copy["Estimate", "A18"] == HIDDEN_LINE
    assert copy["Estimate", "B11"] == before["Estimate", "B11"]
    assert ("Comparables", "A1") not in copy


@pytest.mark.parametrize(("sheet", "old"), [("Risks", SOIL), ("Cost plan", "Frame")])
def test_a_basis_with_a_name_that_was_reworded_stops_the_copy(plan, sheet, old):
    add_basis(plan)
    change(plan, lambda book: book[sheet].cell(6, 1, "Ground"))
    with pytest.raises(InputError, match=f'names "{old}", which the workbook no longer has'):
        export_values(plan)


def test_prompts_are_left_out_and_warnings_and_reasons_are_named(first, tmp_path):
    path = estimate(tmp_path / "plan.xlsx", first.pin, {"A1": (f"ESCALATE(1000,{YEAR})", COST)})
    sections = {
        "Scope": [("Work included", "To fill in: what is to be built."), ("Delivery", "Bid")],
        "To check before issue": [("Warning", "Have this issue signed again.")],
        "House views and past projects left out": [("House view: Steel", "6%. Reason: A hunch")],
    }
    add_basis(path, **sections)
    copy, text, (prompts, warnings, reasons) = exported(path)
    assert "To fill in" not in text
    assert "Exclusions" not in copy.values()
    row = next(cell[1:] for (_, cell), value in copy.items() if value == "Bid")
    assert copy[BASIS, f"A{row}"] == "Scope"
    assert "nobody filled in were left out: Name, " in prompts
    assert '"Have this issue signed again."' in warnings
    assert "reasons for these: House view: Steel." in reasons


def test_a_basis_file_that_tells_of_a_hidden_risk_is_named(plan):
    plan.with_name("plan (basis).xlsx").write_bytes(basis_workbook(basis_of(plan)))
    change(plan, hiding("Risks", 6))
    assert [note for note in exported(plan)[2] if note.startswith("plan (basis).xlsx tells of")]
