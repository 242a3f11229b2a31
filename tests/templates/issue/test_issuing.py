"""An estimate from its issue to a client, through a colleague's Refresh, in real LibreOffice."""

import shutil
from datetime import date

import openpyxl
from pytest import approx, fixture, mark

from commands import add_settings, copy_home, run
from costcast.calendar.periods import Period, parse_period
from costcast.editions.pins import Pins
from costcast.workspace.folder import Workspace
from costcast.workspace.refresh import refresh
from costcast.workspace.registry import Registry
from costcast_templates.issue import (
    basis_of,
    basis_workbook,
    export_values,
    pinned_copy,
    preview_move,
)
from costcast_templates.templates.catalogue import new_workbook
from costcast_templates.templates.cost_plan import PlanLine, cost_plan
from estimates import COST, YEAR, estimate, parts, patch, without_the_addin
from made import outlook, publish
from workbooks import assert_same_values, values

DATES = (date(2025, 11, 1), date(2027, 3, 1), date(2028, 9, 30))
LINES = [PlanLine("=1+1", "Concrete", 4e6, *DATES), PlanLine("Power", "Electrical", 2.5e6, *DATES)]


def total(path):
    book = openpyxl.load_workbook(path, data_only=True)
    ((sheet, address),) = book.defined_names["Costcast_Total"].destinations
    return round(book[sheet][address].value, 2)


def revise_and_extend(home, colleague):
    rows = [line.split(",") for line in (home / "prices.csv").read_text().splitlines()]
    for name, last in {row[0]: row for row in rows[1:]}.items():
        period, value = parse_period(last[1]), float(last[2])
        last[2] = str(value * 1.02)
        rows.append([name, str(Period(period.per_year, period.ordinal + 1)), str(value * 1.05)])
    (colleague / "prices.csv").write_text("\n".join(map(",".join, rows)))
    run(colleague, "workspace", "add", home / "workspace")
    run(colleague, "import", "indices", "prices.csv", "--name", "sample")
    run(colleague, "refresh")


@fixture(scope="module")
def revised_home(small_home, tmp_path_factory):
    """A home with `issued.xlsx`, after which a colleague has published a second edition."""
    home = copy_home(small_home, tmp_path_factory.mktemp("revised") / "home")
    (home / "issued.xlsx").write_bytes(cost_plan(Pins(home / "workspace").edition(), LINES))
    revise_and_extend(home, tmp_path_factory.mktemp("colleague"))
    return home


@fixture(scope="module")
def resaved(revised_home, office):
    return office.recalculate(revised_home / "issued.xlsx", revised_home)


@fixture
def issued(revised_home, monkeypatch):
    monkeypatch.setenv("COSTCAST_HOME", str(revised_home))
    return revised_home / "issued.xlsx"


def test_an_issued_estimate_keeps_its_numbers_after_a_colleagues_refresh(issued, resaved):
    assert total(resaved) == total(issued)
    assert_same_values(issued, resaved)


def test_a_preview_splits_the_move_into_its_causes_whoever_saved_the_file(issued, resaved):
    written, found = issued.read_bytes(), preview_move(issued)
    assert preview_move(resaved)[3:] == found[3:]
    assert (found.before, found.notes) == (total(issued), [])
    assert len([amount for amount in found.causes.values() if abs(amount) > 100]) == 3
    assert f"{found.after:,.2f}" in run(issued.parent, "editions", "--workbook", issued)
    assert issued.read_bytes() == written


def test_moving_the_pin_moves_the_total_as_previewed(issued, resaved, revised_home, office):
    causes = preview_move(issued).causes
    run(revised_home, "pin", resaved)
    moved = office.recalculate(pinned := resaved.with_stem("issued (e2)"), revised_home)
    assert total(moved) - total(resaved) == approx(sum(causes.values()), abs=0.001)
    assert_same_values(pinned, moved)


def test_a_client_without_the_addin_sees_the_issued_numbers(issued, revised_home, tmp_path):
    written = issued.read_bytes()
    run(revised_home, "export", issued)
    copy = without_the_addin(exported := issued.with_stem("issued (values)"), tmp_path)
    assert_same_values(exported, copy)
    assert total(copy) == total(issued)
    assert issued.read_bytes() == written


REARRANGE = """
document = load(paths[0])
summary, plan, lists = (document.Sheets[each] for each in ("Summary", "Cost plan", "Lists"))
plan.Rows.insertByIndex(7, 200)
for row in range(7, 207):
    line = plan.getCellRangeByPosition(0, 5, 15, 5).RangeAddress
    plan.copyRange(plan.getCellByPosition(0, row).CellAddress, line)
plan.Rows.removeByIndex(5, 2)
plan.Rows.insertByIndex(0, 2)
plan.Columns.insertByIndex(0, 1)
summary.Name, plan.Name, lists.Name = "Übersicht.2029", "Zoë's plan (v2)!", "Zoë's lists"
document.Sheets.moveByName(lists.Name, 0)
document.calculateAll()
as_xlsx = PropertyValue(Name="FilterName", Value="Calc MS Excel 2007 XML")
document.storeToURL(uno.systemPathToFileUrl(paths[0] + ".xlsx"), (as_xlsx,))
result = document.close(True)
"""


def test_a_plan_that_was_rearranged_in_libreoffice(first, dearer, home, office, tmp_path):
    (path := tmp_path / "plan.xlsx").write_bytes(cost_plan(first, LINES[:1]))
    one = total(path)
    office.script(REARRANGE, home, path)
    found = preview_move(path := tmp_path / "plan.xlsx.xlsx")
    assert (found.before, found.after) == approx((200 * one, 220 * one), abs=2)
    assert found.notes == basis_of(path).notes == []
    (tmp_path / "client.xlsx").write_bytes(export_values(path).workbook)
    assert not [name for name, part in parts(tmp_path / "client.xlsx").items() if b"Steel" in part]
    book = openpyxl.load_workbook(tmp_path / "client.xlsx")
    assert book.sheetnames == [
        "Übersicht.2029",
        "Setup",
        "Zoë's plan (v2)!",
        "Risks",
        "About this copy",
    ]
    plan = book.worksheets[2]
    assert min(row for row, look in plan.row_dimensions.items() if look.hidden) == 208
    assert plan.print_title_rows == "$6:$7"


def test_a_letting_is_worked_out_as_its_cells_were(home, demo_home, tmp_path):
    """Its calls are answered as ranges, but for one that fails."""
    Registry.load().add(Workspace.open(demo_home / "demo"), use=True)
    (path := tmp_path / "a.xlsx").write_bytes(new_workbook("bid-review", Pins().edition()))
    assert basis_of(path).notes == []
    patch(path, ("xl/sharedStrings.xml", "<t>Mechanic</t>", "<t>Tunnel</t>"))
    assert 'No past project has "Tunnel"' in basis_of(path).notes[1]
    moved = pinned_copy(path)
    assert 'No past project has "Tunnel"' in moved.notes[-1]
    (tmp_path / "b.xlsx").write_bytes(moved.workbook)
    cell = ("Lettings", "G8")
    assert values(tmp_path / "b.xlsx")[cell] == approx(values(path)[cell], rel=1e-12)


def test_a_chain_through_a_refitted_project_model(home, demo_home, tmp_path):
    workspace = Workspace.open(shutil.copytree(demo_home / "demo", tmp_path / "team"))
    Registry.load().add(workspace, use=True)
    (path := tmp_path / "a.xlsx").write_bytes(new_workbook("building-concept", Pins().edition()))
    add_settings(workspace.folder, '[subcosts.sample.exclude]\nSIM-B001 = "A fire station"')
    refresh(workspace)
    found = preview_move(path)
    (moved := tmp_path / "b.xlsx").write_bytes(pinned_copy(path).workbook)
    (fresh := tmp_path / "c.xlsx").write_bytes(new_workbook("building-concept", found.new))
    assert (found.before, found.after, found.notes) == (total(path), total(fresh), [])
    assert [cause for cause, amount in found.causes.items() if amount] == [
        "Refitted project models"
    ]
    sections = basis_of(moved).sections
    assert (
        "A fire station"
        in dict(sections["House views and past projects left out"])["Excluded: SIM-B001"]
    )
    record = dict(sections["Appendix B: Methods and back-tests"])["sample sub-costs"]
    assert all(each in record for each in ("median error", "mean log error", "only size and date"))


def test_the_basis_tells_of_what_the_workbook_uses_and_no_more(first, then, tmp_path):
    views = (
        '[views.Concrete]\nrate = 0.1\nreason = "=1+1"\n[views.Steel]\nrate = 0.2\nreason = "No"'
    )
    edition = then(first.panel("us").outlook, views)
    cells = {"A1": (f"ESCALATE(1000,{YEAR})", COST)}
    cells["A2"] = ('ESCALATE(1,"Concrete","2024-02","2030-Q1","P80",,"calm","real")', "")
    cells["A3"] = ('IF(FALSE,ESCALATE(1,"Steel","2021-Q1","2035-Q1"),1)', 1)
    basis = basis_of(estimate(tmp_path / "a.xlsx", edition.pin, cells))
    rows = [row for section in basis.sections.values() for row in section]
    text = "\n".join(map(": ".join, rows))
    for statement in (
        f"Edition 2, 1 Jan 2026: {edition.pin}, published on 2026-01-01 by test",
        "Base dates: 2024-02 to 2025-Q4",
        "Carried to: 2026-Q4 to 2030-Q1",
        "net of general inflation",
        "Percentiles: P50, P80",
        "17 quarters ahead. Mean back-test error 12 quarters ahead: 12.0%; not tested further",
        "House view: Concrete: 10.00% a year",
        "Price risk is not scope risk",
        "Warning: Some stored values are not what edition",
    ):
        assert statement in text
    assert "Steel" not in text
    (tmp_path / "basis.xlsx").write_bytes(basis_workbook(basis))
    assert {cell for row in rows for cell in row} <= set(values(tmp_path / "basis.xlsx").values())
    printed = list(openpyxl.load_workbook(tmp_path / "basis.xlsx").active.values)
    assert all((heading, *own[0]) in printed for heading, own in basis.sections.items())


@mark.parametrize(
    ("target", "statement"),
    [
        ("2027", "Used up to 2027, 2 years ahead. Mean back-test error 2 years ahead: 8.0%."),
        ("2025-11", "Used up to 2025-11, 1 year ahead."),
        ("2025", "Nothing is forecast."),
    ],
)
def test_the_basis_counts_a_yearly_index_in_years(home, tmp_path, target, statement):
    edition = publish(home / "team", {"us": outlook(["Concrete", "Steel"], per_year=1)})
    cells = {"A1": (f'ESCALATE(1000,"Concrete",2022,"{target}")', "")}
    basis = basis_of(estimate(tmp_path / "a.xlsx", edition.pin, cells), home / "team")
    rows = [row for section in basis.sections.values() for row in section]
    assert {("Base dates", "2022"), ("Carried to", target)} <= set(rows)
    assert any(statement in text for _, text in rows)
