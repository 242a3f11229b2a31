"""Two issues of an estimate, laid out in several ways, and why they differ."""

import openpyxl
import pytest
from pytest import approx

import costcast
from commands import run
from costcast_templates.issue import preview_move
from costcast_templates.issue.reconciliation import reconcile
from estimates import estimate

BASE = "2025-Q4"
OLD = [
    ("Foundations", "Concrete", 1e6, "2026-Q4"),
    ("Frame", "Concrete", 2e6, "2027-Q2"),
    ("Roof", "Steel", 5e5, "2027-Q4"),
    ("Canopy", "Steel", 1e5, "2027-Q4"),
    ("Stairs", "Steel", 3e5, "2027-Q1"),
]
NEW = [
    ("=Basement", "Concrete", 7e5, "2026-Q3"),
    ("Stairs and rails", "Steel", 3e5, "2027-Q1"),
    ("Foundations", "Concrete", 1.2e6, "2026-Q4"),
    ("Frame", "Concrete", 2e6, "2028-Q2"),
    ("Roof", "Steel", 6e5, "2028-Q1"),
]
CALL = 'ESCALATE(C{r},B{r},"2025-Q4",D{r})'
LAYOUTS = {
    "cells": {"E{r}": f"={CALL}", "E9": "=SUM(E2:E6)"},
    "factors": {
        "E{r}": f"={CALL.replace('C{r}', '1')}",
        "F{r}": "=C{r}*E{r}",
        "E9": "=SUBTOTAL(9,F2:F6)",
    },
    "base and escalation": {
        "E{r}": f"={CALL}-C{{r}}",
        "C8": "=SUM(C2:C6)",
        "E8": "=SUM(E2:E6)",
        "E9": "=IFERROR(C8+E8,0)",
    },
    "subtotals by trade": {
        "E{r}": f"={CALL}",
        "F7": '=SUMIF(B2:B6,"Steel",E2:E6)',
        "F8": '=SUMIF(B2:B6,"Concrete",E2:E6)',
        "E9": "=F7+F8",
    },
    "one range": {"E2:E6": '=ESCALATE(C2:C6,B2:B6,"2025-Q4",D2:D6)', "E9": "=SUM(E2:E6)"},
    "a total alone": {"E9": '=ESCALATETOTAL(C2:C6,B2:B6,"2025-Q4",D2:D6,"P80")'},
    "a risk table": {"E{r}": BASE, "E1": "Base date", "E9": '=COSTRISK(A1:E6,,"P80")'},
}


def issue(path, edition, lines, layout, **more):
    cells = dict(zip(("A1", "B1", "C1", "D1"), ("Name", "Trade", "Cost", "Start"), strict=True))
    for row, line in enumerate(lines, 2):
        cells |= {f"{column}{row}": value for column, value in zip("ABCD", line, strict=True)}
        for address, text in (LAYOUTS[layout] | more).items():
            text = text.format(r=row) if isinstance(text, str) else text
            cells[address.format(r=row)] = (text, 0) if str(text).startswith("=") else text
    return estimate(path, edition.pin, cells, [("Costcast_Total", "='Bob''s'!$E$9")])


def price(edition, cost, trade, when):
    folder = edition.workspace.folder
    return costcast.calc("ESCALATE", cost, trade, BASE, when, workspace=folder, edition=edition.pin)


def amounts(found):
    assert found.old.total + sum(map(found.total, found.causes)) == found.new.total
    for rows in (found.lines, found.by_trade()):
        assert sum(row.before for row in rows) == found.old.total
        assert sum(row.after for row in rows) == found.new.total
    return {cause: found.total(cause) / 100 for cause in found.causes if cause != "Rounding"}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_change_to_a_line_has_its_cause(layout, first, tmp_path):
    old, new = (issue(tmp_path / f"{n}.xlsx", first, e, layout) for n, e in enumerate((OLD, NEW)))
    found = amounts(reconcile(old, new))
    assert bool(found.pop("Risk allowance", 0)) == layout.startswith("a ")
    assert found == approx(
        {
            "Lines added": price(first, 7e5, "Concrete", "2026-Q3"),
            "Lines removed": -price(first, 1e5, "Steel", "2027-Q4"),
            "Repriced": price(first, 2e5, "Concrete", "2026-Q4")
            + price(first, 1e5, "Steel", "2027-Q4"),
            "Moved in time": price(first, 2e6, "Concrete", "2028-Q2")
            - price(first, 2e6, "Concrete", "2027-Q2")
            + price(first, 6e5, "Steel", "2028-Q1")
            - price(first, 6e5, "Steel", "2027-Q4"),
        },
        abs=0.03,
    )


def test_a_line_with_no_description_is_not_named_after_its_date(first, tmp_path):
    lines = [("", "Steel", 1e5, "March 2027"), ("Concrete", "Concrete", 2e5, "March 2027")]
    path = issue(tmp_path / "a.xlsx", first, lines, "cells")
    assert [line.name for line in reconcile(path, path).lines][:2] == ["Steel", "Concrete"]


def test_typed_amounts_and_mark_ups_are_lines_too(first, tmp_path):
    more = {"A7": "Permits", "E7": 5e4, "A8": "Fee", "E8": "=0.1*SUM(E2:E6)", "E9": "=SUM(E2:E8)"}
    old = issue(tmp_path / "old.xlsx", first, OLD, "cells", **more)
    lines = [(*OLD[0][:2], 1.5e6, OLD[0][3]), *OLD[1:]]
    new = issue(tmp_path / "new.xlsx", first, lines, "cells", **more | {"E7": 8e4})
    added = price(first, 5e5, "Concrete", "2026-Q4")
    wanted = {"Repriced": added + 3e4, "Mark-ups and other formulas": added / 10}
    assert amounts(reconcile(old, new)) == approx(wanted, abs=0.02)


@pytest.mark.parametrize("layout", ["cells", "a risk table"])
def test_a_new_edition_has_the_causes_of_a_preview(layout, first, dearer, tmp_path):
    old, new = (issue(tmp_path / f"{e.id}.xlsx", e, OLD, layout) for e in (first, dearer))
    found = amounts(reconcile(old, new))
    previewed = {cause: amount for cause, amount in preview_move(old).causes.items() if amount}
    assert "Moved forecasts" in found
    assert found == approx(previewed, abs=0.05)


@pytest.mark.slow
def test_the_command_writes_the_workbook_and_names_stay_text(first, tmp_path):
    for name, lines in (("old", OLD), ("new", NEW)):
        issue(tmp_path / f"{name}.xlsx", first, lines, "cells")
    said = run(tmp_path, "compare", "old.xlsx", "new.xlsx", "--workspace", first.workspace.folder)
    assert "Moved in time" in said
    sheet = openpyxl.load_workbook(tmp_path / "new (reconciliation).xlsx")["By line"]
    assert (sheet["A6"].value, sheet["A6"].data_type) == ("=Basement", "s")
