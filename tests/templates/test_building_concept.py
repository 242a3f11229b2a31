"""The building concept as an estimator edits it, in real LibreOffice."""

from datetime import date

import openpyxl
import pytest
from pytest import approx

from calc_host import Calc
from commands import run
from costcast_templates.issue import basis_of
from costcast_templates.issue.reconciliation import reconcile
from workbooks import values

# The demo's seven trades are in rows 6 to 12. 43,160 is a day of 2018.
SIGNED = {f"Concept!B{row}": "Fixed price" for row in range(6, 13)}
SIGNED |= {f"Concept!C{row}": 2_000_000 for row in range(6, 13)}
EDITS = {
    "nothing": {},
    "one signed": {"Concept!B6": "Fixed price", "Concept!C6": "=11000000+1000000"},
    "one dropped": {"Concept!C6": 0},
    "all signed": SIGNED | {"Outline!B11": 14_000_000},
    "all signed for too much": SIGNED | {"Outline!B11": 13_999_000},
    "all typed": {cell: cost for cell, cost in SIGNED.items() if "!C" in cell},
    "an escalated cost": {"Concept!E7": 5_000_000},
    "a name": {"Outline!B5": "Elm Street"},
    "an early start": {"Outline!B9": 43_160},
    "an early trade": {"Concept!G8": 43_160},
    "an area with its unit": {"Outline!B7": "60,000 SF"},
    "an area below zero": {"Outline!B7": -5},
    "an early end": {"Outline!B10": 43_160},
    "no start": {"Outline!B9": ""},
    "a budget in words": {"Outline!B11": "20M"},
    "a misspelt index": {"Concept!B8": "Concret"},
    "a renamed trade": {"Concept!A9": "Lifts"},
}
CHANCE, PERCENTILES = "B18", ("B19", "B20", "B21")


@pytest.fixture(scope="module")
def made(demo_home, tmp_path_factory):
    path = tmp_path_factory.mktemp("concept") / "concept.xlsx"
    run(demo_home, "new", "--workspace", "demo", "building-concept", path)
    return path


@pytest.fixture(scope="module")
def after(demo_home, made):
    """By case, the Concept sheet's cells by their addresses, and the Outline's warning."""

    def cells(rows):
        numbered = enumerate(rows, 1)
        return {f"{c}{n}": v for n, row in numbered for c, v in zip("ABCDEFGHI", row, strict=False)}

    found = Calc(made.parent).after_edits(made, demo_home, EDITS, ("Concept", "Outline"))
    return {
        case: cells(sheets["Concept"]) | {"Outline": sheets["Outline"][3][0]}
        for case, sheets in found.items()
    }


@pytest.fixture(scope="module")
def revised(made):
    """It has no stored values, so Costcast works them all out."""
    book = openpyxl.load_workbook(made)
    sheet = book["Concept"]
    sheet["B6"], sheet["C6"], sheet["E7"], sheet["G8"] = "Fixed price", 12e6, 5e6, date(2023, 1, 1)
    book["Outline"]["B14"] = 2000
    book.save(path := made.with_stem("revised"))
    return path


def test_a_signed_trade_adds_its_own_cost_to_every_outcome(after):
    signed, dropped = after["one signed"], after["one dropped"]
    for cell in PERCENTILES:
        assert signed[cell] == approx(dropped[cell] + 12e6, rel=1e-3)
    assert (signed["I6"], signed["I7"]) == ("The estimator", "The model")


def test_a_building_that_is_all_signed_is_certain(after):
    assert [after["all signed"][cell] for cell in PERCENTILES] == approx([14e6] * 3)
    assert (after["all signed"][CHANCE], after["all signed for too much"][CHANCE]) == (1, 0)


def test_a_typed_cost_on_an_index_keeps_only_its_price_risk(after):
    typed, modelled = (after[case]["B21"] / after[case]["E13"] for case in ("all typed", "nothing"))
    assert 1 < typed < modelled
    assert after["an escalated cost"]["I7"] == "The estimator"


def test_the_concept_shows_the_projects_name(after):
    assert (after["a name"]["A4"], after["a name"]["C4"]) == ("Elm Street", "")


@pytest.mark.parametrize(
    ("case", "words"),
    [
        ("an early start", "Outline, row 9: Spending starts over a year before"),
        ("an early trade", "Concept, row 8: Spending starts over a year before"),
        ("an area with its unit", 'Outline, row 7 ("60,000 SF"): The area is not a number'),
        ("an area below zero", "-5"),
        ("an early end", "Outline, row 10: Construction ends before it starts"),
        ("no start", "Outline, row 9: The date is blank"),
        ("a budget in words", 'Outline, row 11 ("20M"): The budget cannot be used'),
        ("a misspelt index", "Concept, row 8 ("),
        ("a misspelt index", 'No trade is named "Concret"'),
        ("a renamed trade", 'Concept, row 9 ("Lifts"): The model has no trade of this name'),
    ],
)
def test_a_slip_is_named_on_both_sheets(after, case, words):
    assert words in after[case]["C4"]
    assert after[case]["Outline"] == after[case]["C4"]


def test_the_basis_states_the_building_its_trades_and_its_budget(made, demo_home):
    basis, shown = basis_of(made, demo_home / "demo"), values(made)
    sections = {heading: dict(rows) for heading, rows in basis.sections.items()}
    lines = sections["Lines and their trades"]
    assert list(lines) == [shown["Concept", f"A{row}"] for row in range(6, 13)]
    assert f"{shown['Concept', 'C6']:,.0f} at " in lines[shown["Concept", "A6"]]
    assert sections["The building"][shown["Outline", "A7"]] == f"{shown['Outline', 'B7']:,}"
    assert sections["Against the budget"]["Budget"] == f"{shown['Outline', 'B11']:,}"
    assert "at P50" in sections["Pricing basis"]["Percentiles"]
    assert "The ranges are the model's" in sections["Risks"]["Line ranges"]
    assert (list(sections["Own prices"]), basis.notes) == (["None"], [])


def test_the_basis_states_typed_costs_and_an_early_start(made, revised, demo_home):
    basis, shown = basis_of(revised, demo_home / "demo"), values(made)
    sections = {heading: dict(rows) for heading, rows in basis.sections.items()}
    signed, typed = shown["Concept", "A6"], shown["Concept", "A7"]
    assert list(sections["Own prices"]) == [signed, typed]
    assert "12,000,000 is the estimator's own" in sections["Own prices"][signed]
    assert sections["Lines and their trades"][typed] == "5,000,000: typed in, and not escalated."
    assert sections["Risks"]["Line ranges"].startswith("5 of 7 lines")
    assert sections["The building"][shown["Outline", "A14"]] == "2,000"
    assert any(note.startswith("Concept, row 8: Spending starts") for note in basis.notes)


def test_two_concepts_reconcile_by_trade(made, revised, demo_home):
    found, shown = reconcile(made, revised, workspace=demo_home / "demo"), values(made)
    lines = {line.name: line for line in found.lines if line.name != "Rounding"}
    assert list(lines) == [shown["Concept", f"A{row}"] for row in range(6, 13)]
    assert lines[shown["Concept", "A6"]].after == 1_200_000_000
    assert lines[shown["Concept", "A8"]].causes["Moved in time"] < 0
