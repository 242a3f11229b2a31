import openpyxl
import pytest

from calc_host import Calc
from commands import run
from workbooks import assert_same_values


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    home = tmp_path_factory.mktemp("demo")
    try:
        return home, run(home, "demo", "--no-browser")
    finally:
        run(home, "stop")


def test_it_prints_the_plan_that_its_workbook_holds(demo):
    home, printed = demo
    summary = openpyxl.load_workbook(home / "costcast-demo.xlsx", data_only=True)["Summary"]
    assert f"{summary['B13'].value:,.0f}" in printed.partition("Budget at P80")[2]
    assert "SIMULATED" in printed
    assert "SIMULATED" in summary["A3"].value


def test_its_data_reaches_no_unpinned_formula(demo):
    call = ("calc", "PRICEINDEX", "Concrete", "2024-Q1")
    assert "No workspace is in use" in run(demo[0], *call, status=1)
    assert "simulated data" in run(demo[0], *call, "--workspace", "demo")


def test_its_workbook_recalculates_to_the_stored_values(demo, tmp_path):
    workbook = demo[0] / "costcast-demo.xlsx"
    assert_same_values(workbook, Calc(tmp_path).recalculate(workbook, demo[0]))
