import shutil
from datetime import date

import openpyxl
import pytest

import costcast
from calc_host import Calc
from commands import run
from costcast_templates.catalogue import TEMPLATES
from costcast_templates.cost_plan import PlanLine, cost_plan
from made import outlook, publish
from workbooks import assert_same_values, values


@pytest.fixture(scope="module")
def office(tmp_path_factory):
    return Calc(tmp_path_factory.mktemp("office"))


@pytest.mark.parametrize("template", TEMPLATES)
def test_on_real_data_it_recalculates_to_its_stored_values(template, real_home, office, tmp_path):
    run(real_home, "new", template, made := tmp_path / "made.xlsx")
    assert_same_values(made, office.recalculate(made, real_home))
    book = openpyxl.load_workbook(made)
    assert "Costcast_Total" in book.defined_names
    assert all("Costcast_Edition" in sheet["A3"].value for sheet in book)


def edited(home, template, path, entries):
    run(home, "new", "--workspace", "demo", template, path)
    book = openpyxl.load_workbook(path)
    for address, value in entries.items():
        book.worksheets[0][address] = value
    book.save(path)
    return path


def test_a_spare_line_counts_and_later_years_are_not_lost(demo_home, office, tmp_path):
    line = {"B125": "Roofing", "C125": 5e5, "D125": date(2026, 5, 1), "E125": date(2039, 1, 1)}
    run(demo_home, "new", "--workspace", "demo", "cost-plan", path := tmp_path / "plan.xlsx")
    book = openpyxl.load_workbook(path)
    for address, value in line.items():
        book["Cost plan"][address] = value
    book.save(path)
    shown = values(office.recalculate(path, demo_home))
    call = ("ESCALATE", *(line[cell] for cell in ("C125", "B125", "D125", "E125")))
    assert shown["Cost plan", "H125"] == pytest.approx(
        costcast.calc(*call, workspace=demo_home / "demo")
    )
    assert (shown["Summary", "B9"], shown["Summary", "A24"]) == (4.5e6, "Later years")
    assert shown["Summary", "B24"] == pytest.approx(5e5)


def test_actual_bids_are_judged_against_their_ranges(demo_home, office, tmp_path):
    entries = {"D6": 1e6, "L6": 1.05e6, "D7": 1e6, "L7": 3e6}
    path = edited(demo_home, "bid-review", tmp_path / "bids.xlsx", entries)
    shown = values(office.recalculate(path, demo_home))
    assert [shown["Lettings", cell] for cell in ("M6", "N6", "N7")] == [1.05, "Inside", "Above"]
    assert [shown["Review", f"B{row}"] for row in range(6, 11)] == [2, 1, 0, 1, 1]


def test_a_lump_sum_that_the_project_lacks_is_not_counted(demo_home, office, tmp_path):
    path = edited(demo_home, "highway-estimate", tmp_path / "road.xlsx", {"F11": "no"})
    shown = values(office.recalculate(path, demo_home))
    run(demo_home, "new", "--workspace", "demo", "highway-estimate", tmp_path / "whole.xlsx")
    whole = values(tmp_path / "whole.xlsx")
    (label,) = (cell for (sheet, cell), value in whole.items() if value == "Lump sums")
    cell = ("Estimate", label.replace("A", "B"))
    assert shown[cell] == pytest.approx(whole[cell] - whole["Estimate", "B11"])


def test_a_building_is_escalated_only_once_each_trade_has_an_index(real_home, office, tmp_path):
    run(real_home, "new", "building-concept", path := tmp_path / "concept.xlsx")
    made = values(path)
    assert "Choose a price index" in made["Concept", "A13"]
    assert not any(made.get(("Concept", cell)) for cell in ("B6", "E6", "E12", "B17"))
    book = openpyxl.load_workbook(path)
    for row in range(6, 12):
        book["Concept"][f"B{row}"] = "WPU801103"
    book.save(path)
    shown = values(office.recalculate(path, real_home))
    assert shown["Concept", "E12"] > shown["Concept", "C12"]
    assert 0 < shown["Concept", "B17"] < 1


def test_a_name_that_looks_like_a_formula_stays_text(tmp_path):
    edition = publish(tmp_path, {"q": outlook(["=1+1", "<b>x</b>"])})
    days = (date(2025, 1, 1), date(2026, 1, 1), date(2026, 6, 1))
    lines = [PlanLine("=2+2", "=1+1", 1, *days), PlanLine("http://x.test", "<b>x</b>", 1, *days)]
    (tmp_path / "plan.xlsx").write_bytes(cost_plan(edition, lines, "=3+3").workbook)
    book = openpyxl.load_workbook(tmp_path / "plan.xlsx")
    cells = [book["Summary"]["B5"], *book["Cost plan"][6][:2], book["Lists"]["A6"]]
    assert [(cell.value, cell.data_type) for cell in cells] == [
        (text, "s") for text in ("=3+3", "=2+2", "=1+1", "=1+1")
    ]
    assert book["Cost plan"]["A7"].hyperlink is None


def test_new_lists_a_teams_own_and_overwrites_nothing(own_home):
    run(own_home, "new", "cost-plan", "mine")
    assert "overwrites no workbook" in run(own_home, "new", "cost-plan", "mine.xlsx", status=1)
    assert "costcast import bids" in run(own_home, "new", "bid-review", status=1)
    assert 'Did you mean "cost-plan"' in run(own_home, "new", "costplan", status=1)
    (own_home / "workspace/templates").mkdir()
    shutil.copy(own_home / "mine.xlsx", own_home / "workspace/templates/School.xlsx")
    assert "School" in run(own_home, "new")
    run(own_home, "new", "school", "ours.xlsx")
    assert openpyxl.load_workbook(own_home / "ours.xlsx")["Cost plan"]["C6"].value == 1e6
