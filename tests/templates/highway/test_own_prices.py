"""A highway estimate's own prices, in its Basis and its reconciliation."""

import re

import openpyxl
import pytest

from costcast_templates.issue.basis import basis_of
from costcast_templates.issue.pin import pinned_copy
from costcast_templates.issue.reconciliation import REPRICED, reconcile
from highway_files import LINES, pasted
from workbooks import values


def test_the_basis_tells_own_prices_from_the_models(template, demo_home, tmp_path):
    def sections(rows, **typed_over):
        book = openpyxl.load_workbook(pasted(template, rows, tmp_path / "pasted.xlsx"))
        for cell, value in typed_over.items():
            book["Items"][cell] = value
        book.save(path := tmp_path / "road.xlsx")
        path.write_bytes(pinned_copy(path, workspace=demo_home / "demo").workbook)
        return basis_of(path, demo_home / "demo").sections

    rows = [("Milling", 40_000), ("Noise wall", 900, 60.125, "SF"), ("Tack coat", 1000)]
    found = sections(rows, J8=4)
    (_, summary), *named = found["Own prices"]
    assert "on 2 of 3 lines. That is 58,112, or " in summary
    assert named == [
        ("Noise wall", "54,112: 900 SF at 60.1250."),
        ("Tack coat", "4,000: 1,000 GAL at 4.00."),
    ]
    assert re.fullmatch(r"[\d,]+: 40,000 SY at [\d.]+, the model's price.", found[LINES][0][1])
    assert sections(rows[:1])["Own prices"] == [("None", "Every unit price is the model's.")]


GUARDRAIL = [("Milling", 40_000), ("Guardrail", 10_000), ("Tack coat", 0), ("Mobilization", 1)]


def typed_over(template, workspace, path, **cells):
    book = openpyxl.load_workbook(pasted(template, GUARDRAIL, path))
    for cell, value in cells.items():
        book["Items"][cell] = value
    book.save(path)
    path.write_bytes(pinned_copy(path, workspace=workspace).workbook)
    return path


@pytest.fixture(scope="module")
def untouched(template, demo_home, tmp_path_factory):
    return typed_over(template, demo_home / "demo", tmp_path_factory.mktemp("road") / "road.xlsx")


@pytest.mark.parametrize(
    ("cell", "entry", "stated"),
    [
        ("J7", 55, "10,000 LF at 55.00"),
        ("J7", "=ROUND(H7*1.2,2)", "10,000 LF at "),
        ("H7", 55, "10,000 LF at 55.00"),
        ("H7", "=I7", "10,000 LF at "),
        ("K7", 600_000, "10,000 LF for an amount that is typed in"),
        ("K7", "=K6+50000", "10,000 LF for an amount that is typed in"),
        ("J9", 123_000, "1 LS at 123,000.00"),
    ],
)
def test_a_typed_over_cell_is_one_line_with_an_own_price(
    template, untouched, demo_home, tmp_path, cell, entry, stated
):
    workspace, row = demo_home / "demo", cell[1:]
    path = typed_over(template, workspace, tmp_path / "over.xlsx", **{cell: entry})
    shown, before = values(path), values(untouched)
    amount, sections = shown["Items", f"K{row}"], basis_of(path, workspace).sections
    (_, summary), (name, own) = sections["Own prices"]
    share = amount / shown["Estimate", "B11"]
    assert summary.endswith(f"on 1 of 3 lines. That is {amount:,.0f}, or {share:.1%} of the total.")
    assert own.startswith(f"{amount:,.0f}: {stated}")
    assert len(sections[LINES]) == 3
    lines = reconcile(untouched, path, None, workspace).lines
    change = pytest.approx(100 * (amount - before["Items", f"K{row}"]), abs=1)
    changed = {line.name: line.causes for line in lines if abs(line.after - line.before) > 1}
    assert changed == {name: {REPRICED: change}}
    assert shown["Items", f"M{row}"].startswith("Check: typed over, so the low bid")
    assert "typed over" in shown["Estimate", "A8"]
    assert "typed over" not in before["Estimate", "A8"]
