"""A cost plan as Costcast writes and issues it, on made-up indices."""

from datetime import date

import openpyxl
import pytest
from pytest import approx

from costcast.errors import InputError
from costcast_templates.builder.checks import (
    TEXT_RATE,
)
from costcast_templates.issue import basis_of, export_values
from costcast_templates.issue.reconciliation import reconcile
from costcast_templates.templates.cost_plan import (
    PlanLine,
    PlanRisk,
    Setup,
    cost_plan,
    example_plan,
)
from made import outlook, publish
from workbooks import values

DATES = (date(2026, 11, 1), date(2027, 3, 1), date(2028, 9, 30))
LINES = [PlanLine("Frame", "Concrete", 4e6, *DATES), PlanLine("Roof", "Steel", 1e6, *DATES)]


@pytest.fixture
def edition(tmp_path):
    """Published up to 2025-Q4: Concrete from 2020, and Steel from 2021."""
    return publish(tmp_path / "team", {"us": outlook(["Concrete", "Steel"])})


def written(path, content):
    path.write_bytes(content)
    return path


def test_a_line_with_no_data_to_replay_rises_as_the_others_do(edition, tmp_path):
    shown = values(written(tmp_path / "a.xlsx", cost_plan(edition, LINES)))
    rise = shown["Cost plan", "O6"] / shown["Cost plan", "M6"]
    assert shown["Cost plan", "O7"] == "No data"
    assert shown["Summary", "B28"] == approx(rise * shown["Summary", "B11"])
    assert "no data to replay (1)" in shown["Summary", "A31"]
    shown = values(written(tmp_path / "b.xlsx", cost_plan(edition, LINES[1:])))
    assert shown["Summary", "B28"] == "No data"


def test_examples_are_pointed_out(edition, tmp_path):
    shown = values(written(tmp_path / "a.xlsx", example_plan(edition)))
    assert shown["Summary", "A5"].startswith("Example rows count")
    assert shown["Summary", "B8"] == 0


def test_a_sound_plan_gives_the_basis_nothing_to_warn_of(edition, tmp_path):
    path = written(tmp_path / "a.xlsx", cost_plan(edition, LINES[:1]))
    assert basis_of(path, edition.workspace.folder).notes == []


def test_the_basis_names_each_line_and_the_budgets_own_percentile(edition, tmp_path):
    lines = [LINES[0]._replace(description="Concrete"), LINES[1]._replace(description="")]
    path = written(
        tmp_path / "a.xlsx", cost_plan(edition, lines, setup=Setup(mark_ups={"Fee": 0.1}))
    )
    sections = {k: dict(v) for k, v in basis_of(path, edition.workspace.folder).sections.items()}
    assert list(sections["Lines and their trades"]) == ["Concrete", "Steel", "Fee", "Contingency"]
    stated = "The total is at P80. The chance of exceeding it is 20%."
    assert sections["Pricing basis"]["Percentiles"] == stated
    assert "before mark-ups" in sections["Escalation by year"]["Covers"]


def test_the_basis_gives_the_rates_and_the_exempt_lines(edition, tmp_path):
    land = LINES[1]._replace(cost=250_000, is_exempt=True)
    lines, setup = [LINES[0], land], Setup(mark_ups={"Fee": 0.075})
    shown = values(path := written(tmp_path / "a.xlsx", cost_plan(edition, lines, setup=setup)))
    stated = dict(basis_of(path, edition.workspace.folder).sections["Lines and their trades"])
    assert list(stated) == ["Frame", "Roof", "Fee", "Contingency"]
    fee = 0.075 * shown["Cost plan", "M6"]
    assert stated["Fee"] == f"{fee:,.0f}: worked out in the workbook, at 7.5% of all above."
    assert [name for name, text in stated.items() if "exempt from mark-ups" in text] == ["Roof"]


def test_the_basis_takes_y_for_yes_and_refuses_a_fault_in_a_named_row(edition, tmp_path):
    book = openpyxl.load_workbook(path := written(tmp_path / "a.xlsx", cost_plan(edition, LINES)))
    book["Cost plan"]["I7"] = "y"
    book.save(path)
    stated = dict(basis_of(path, edition.workspace.folder).sections["Lines and their trades"])
    assert "exempt from mark-ups" in stated["Roof"]
    book["Setup"]["B1"] = f'Setup, row 18 ("8 pct"): {TEXT_RATE}'
    book.save(path)
    with pytest.raises(InputError, match="Setup, row 18"):
        basis_of(path, edition.workspace.folder)


def test_a_clients_charts_have_only_the_points_in_use(edition, tmp_path):
    made = cost_plan(edition, LINES, setup=Setup(year_starts="July"))
    export = export_values(written(tmp_path / "a.xlsx", made), edition.workspace.folder)
    book = openpyxl.load_workbook(written(tmp_path / "b.xlsx", export.workbook))
    _, drivers, years = (chart.series[0].cat.strLit.pt for chart in book["Summary"]._charts)
    assert {point.v for point in drivers} == {"Frame", "Roof"}
    assert [point.v for point in years] == ["FY2027", "FY2028", "FY2029"]
    assert (export.notes, "Workings" in book) == ([], False)


def test_two_issues_reconcile_by_line_mark_up_and_contingency(edition, tmp_path):
    setup, folder = Setup(mark_ups={"Fee": 0.1}), edition.workspace.folder
    sections = [each._replace(section="Shell") for each in LINES]
    old = written(tmp_path / "old.xlsx", cost_plan(edition, sections[:1], setup=setup))
    made = cost_plan(edition, sections, risks=[PlanRisk("Ground", 0.5, 1e5)], setup=setup)
    found = reconcile(old, new := written(tmp_path / "new.xlsx", made), workspace=folder)
    before, after = values(old), values(new)
    added = after["Cost plan", "M8"]
    wanted = {"Lines added": added, "Mark-ups and other formulas": added / 10}
    wanted["Risk allowance"] = after["Summary", "B12"] - before["Summary", "B12"]
    causes = {cause: found.total(cause) / 100 for cause in found.causes if cause != "Rounding"}
    assert causes == approx(wanted, abs=0.02)
