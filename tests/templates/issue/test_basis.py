"""The Basis of Estimate's outline, and the entries that a remake keeps."""

from datetime import date

import openpyxl
import pytest

from commands import run
from costcast_templates.issue import basis_of, basis_workbook
from costcast_templates.issue.entries import last_basis_file
from estimates import YEAR, estimate

ROWS = [
    ["Name", "Cost", "Low", "High", "Trade", "Base date", "Start", "End"],
    ["Frame", 2e6, 1.8e6, 2.6e6, "Concrete", "2025-Q4", "2027-Q1", "2027-Q4"],
    ["Roof", 1e6, None, None, "Concrete", "2025-Q4", "2027-Q4", None],
    [],
    ["Name", "Chance", "Cost", "Trade", "Delay months"],
    ["Soft ground", 0.25, 3e5, "Steel", 2],
    ["Project", "Town hall"],
]


def plan(path, edition, **more):
    cells = {
        f"{c}{r}": v for r, row in enumerate(ROWS, 1) for c, v in zip("ABCDEFGH", row, strict=False)
    }
    cells["J1"] = ('=COSTRISK(A1:H3,A5:E6,"P80")', 0)
    cells["J2:N4"] = ("=ESCALATEFLOW(B2:B3,E2:E3,F2:F3,G2:G3,H2:H3,,,,,,7)", 0)
    return estimate(path, edition.pin, cells | more, [("Costcast_Total", "='Bob''s'!$J$1")])


def test_it_states_the_lines_the_escalation_by_fiscal_year_and_the_risks(first, tmp_path):
    sections = {k: dict(v) for k, v in basis_of(plan(tmp_path / "a.xlsx", first)).sections.items()}
    assert sections["Project"]["Name"] == "Town hall"
    roof = f"{1e6 * 1.01**8:,.0f}: 1,000,000 at 2025-Q4 prices, on Concrete, spent 2027-Q4."
    assert sections["Lines and their trades"]["Roof"] == roof
    assert sections["Escalation by year"]["FY2027"] == (
        f"Base cost 1,000,000 and escalation {5e5 * (1.01**5 + 1.01**6 - 2):,.0f}, at P50. "
        "The plan's prices change by +4.1% in that year."
    )
    risk = "A chance of 25% of 300,000 in base prices and a delay of 2 months."
    assert sections["Risks"]["Soft ground"] == risk
    assert "Steel" in sections["Appendix A: Sources"]
    assert list(sections)[-3] == "Sign-off"


@pytest.mark.slow
def test_a_remake_keeps_the_estimators_entries_and_doubts_an_old_sign_off(first, home):
    run(home, "basis", plan(home / "a.xlsx", first))
    book = openpyxl.load_workbook(home / "a (basis).xlsx")
    sheet = book.active
    rows = {cell.value: cell.row for cell in sheet["B"]}
    sheet.cell(rows["Approved by"], 3, date(2027, 3, 4))
    sheet.cell(rows["Class"], 3, 3)
    sheet.insert_rows(rows["Not included"] + 1)
    sheet.cell(rows["Not included"] + 1, 3, "Land")
    book.save(home / "a (basis).xlsx")

    said = run(home, "basis", plan(home / "a.xlsx", first, B3=1.5e6))
    assert "Have this issue signed again" in said
    remade = openpyxl.load_workbook(home / "a (basis 2).xlsx").active
    stated = [(row[1].value, row[2].value) for row in remade.iter_rows()]
    assert {("Approved by", "2027-03-04"), ("Class", "3"), (None, "Land")} <= set(stated)
    assert "1,500,000 at 2025-Q4 prices" in dict(stated)["Roof"]


def test_a_fixed_price_is_stated_and_is_no_source(first, tmp_path):
    path = plan(tmp_path / "a.xlsx", first, E3="Fixed price", D6="Fixed price")
    sections = {heading: dict(rows) for heading, rows in basis_of(path).sections.items()}
    roof = "1,000,000: 1,000,000 at 2025-Q4 prices, on Fixed price, spent 2027-Q4."
    assert sections["Lines and their trades"]["Roof"] == roof
    assert "Fixed price" not in sections["Appendix A: Sources"]


def test_a_remake_keeps_an_edited_name_until_the_project_is_renamed(first, tmp_path):
    earlier = tmp_path / "basis.xlsx"
    earlier.write_bytes(basis_workbook(basis_of(plan(tmp_path / "a.xlsx", first))))
    book = openpyxl.load_workbook(earlier)
    book.active["C5"] = "Town hall, no. 7"
    book.save(earlier)
    for name, stated in (("Town hall", "Town hall, no. 7"), ("Town", "Town")):
        remade = basis_of(plan(tmp_path / "a.xlsx", first, B7=name), entries=earlier)
        assert remade.sections["Project"][0] == ("Name", stated)


@pytest.mark.parametrize("fee", ["=0.04*J1", "=J1*4%", "=J1*$L$9"])
def test_it_gives_the_rate_of_a_users_own_mark_up(fee, first, tmp_path):
    cells = {"J1": (f"=ESCALATE(1000,{YEAR})", 0), "I2": "Fee", "J2": (fee, 0), "L9": 0.04}
    total = [("Costcast_Total", "='Bob''s'!$J$3")]
    path = estimate(tmp_path / "a.xlsx", first.pin, cells | {"J3": ("=J1+J2", 0)}, total)
    assert dict(basis_of(path).sections["Lines and their trades"])["Fee"].endswith("at 4%.")


def test_the_entries_follow_a_pinned_copy_and_outlast_a_deleted_draft(tmp_path):
    for name in ("a (basis 2)", "a (basis 10)", "a (e2) (e3) (basis)", "b a (basis 11)"):
        (tmp_path / f"{name}.xlsx").touch()
    assert last_basis_file(tmp_path / "a.xlsx").stem == "a (basis 10)"
    assert last_basis_file(tmp_path / "a (e2) (e4).xlsx").stem == "a (basis 10)"
    assert last_basis_file(tmp_path / "a (e2) (e3).xlsx").stem == "a (e2) (e3) (basis)"
    assert last_basis_file(tmp_path / "b.xlsx") is None
