import csv
import shutil
from datetime import date
from types import SimpleNamespace

import openpyxl
import pytest

import costcast
from commands import run
from costcast.formulas.declarations import FORMULAS
from costcast.projects.attributes import Attribute
from costcast_templates.builder.checks import (
    BARE_TRADE,
    STRAY_ROW,
    TEXT_AMOUNT,
    TYPED_OVER,
)
from costcast_templates.templates.attributes import asked_of_contract
from costcast_templates.templates.catalogue import TEMPLATES
from costcast_templates.xlsx.workbook import SavedWorkbook
from needs import shared
from workbooks import assert_same_values, values


def new(home, template, path):
    """In the demo's workspace if the home has one, and otherwise in its current one."""
    run(home, "new", *["--workspace", "demo"] * (home / "demo").exists(), template, path)
    return path


def edited(path, entries):
    """`entries` are by address, on the first sheet unless it names another."""
    book = openpyxl.load_workbook(path)
    for address, value in entries.items():
        sheet, _, cell = address.rpartition("!")
        book[sheet or book.sheetnames[0]][cell] = value
    book.save(path)
    return path


@pytest.mark.parametrize("template", TEMPLATES)
def test_on_real_data_it_recalculates_to_its_stored_values(template, real_home, office, tmp_path):
    made = new(real_home, template, tmp_path / "made.xlsx")
    assert_same_values(made, office.recalculate(made, real_home))
    book = openpyxl.load_workbook(made)
    assert "Costcast_Total" in book.defined_names
    assert all("Costcast_Edition" in sheet["A3"].value for sheet in book)
    assert {s.title for s in book if s.sheet_state == "hidden"} - {"Workings"} == {"Lists"}


@pytest.mark.parametrize("template", TEMPLATES)
def test_the_excel_add_in_can_enter_each_array_formula_again(template, demo_home, tmp_path):
    """VBA's FormulaArray takes 255 characters."""
    book = SavedWorkbook(new(demo_home, template, tmp_path / "made.xlsx"))
    arrays = [each.text for each in book.formulas.values() if each.kind != "cell"]
    ours = [text for text in arrays if any(f"{name}(" in text for name in FORMULAS)]
    assert [text for text in ours if len(text) >= 255] == []


def test_actual_bids_are_judged_against_their_ranges(demo_home, office, tmp_path):
    entries = {"D6": 1e6, "L6": 1.05e6, "D7": 1e6, "L7": 3e6, "L9": 5e5}
    path = edited(new(demo_home, "bid-review", tmp_path / "bids.xlsx"), entries)
    shown = values(office.recalculate(path, demo_home))
    assert [shown["Lettings", cell] for cell in ("M6", "N6", "N7")] == [1.05, "Inside", "Above"]
    assert [shown["Review", cell] for cell in ("B6", "C6", "D6", "E6", "B11")] == [2, 0, 1, 1, 1]
    assert ("Lettings", "M9") not in shown


def test_a_workbook_with_a_stray_line_is_not_exported(demo_home, office, tmp_path):
    entries = {f"Cost plan!{column}126": f"={column}6" for column in "BCFG"}
    path = edited(new(demo_home, "cost-plan", tmp_path / "plan.xlsx"), entries)
    saved = office.recalculate(path, demo_home)
    assert "outside the list" in run(demo_home, "export", saved, status=1)


EDIT = """
document = load(paths[0])
sheet = document.Sheets[0]
if {row}:
    sheet.Rows.insertByIndex({row} - 1, 1)
for address, typed in {entries}.items():
    sheet.getCellRangeByName(address).setFormula(typed)
document.calculateAll()
total = document.NamedRanges.getByName("Costcast_Total").ReferredCells.getCellByPosition(0, 0)
result = [sheet.getCellRangeByName("B1").String, total.String]
document.close(True)
"""


@pytest.mark.parametrize(
    ("template", "row", "entries", "fault"),
    [
        ("building-concept", 13, {"A13": "Lifts", "B13": "Concrete", "C13": "9000"}, STRAY_ROW),
        ("building-concept", 8, {"A8": "Lifts", "B8": "Concrete", "C8": "9000"}, BARE_TRADE),
        ("highway-concept", 17, {"A17": "Flagging", "B17": "40000"}, STRAY_ROW),
        ("highway-concept", 0, {"B11": "'150,000"}, TEXT_AMOUNT),
    ],
)
def test_an_amount_that_a_sum_would_miss_leaves_no_total(
    template, row, entries, fault, demo_home, office, tmp_path
):
    path = new(demo_home, template, tmp_path / "made.xlsx")
    assert office.script(EDIT.format(row=row, entries=entries), demo_home, path) == [fault, "#N/A"]


def test_the_basis_names_what_a_history_cannot_speak_for(demo_home, office, tmp_path):
    entries = {"C6": date(2020, 1, 15), "L6": "680,337", "L7": 5e5}
    path = edited(new(demo_home, "bid-review", tmp_path / "bids.xlsx"), entries)
    assert values(saved := office.recalculate(path, demo_home))["Lettings", "L4"] == "Holds text"
    assert "may hold the very bids" in run(demo_home, "basis", saved)


def test_a_michigan_letting_is_priced_and_judged(real_home, office, tmp_path):
    with shared("data/bids/michigan.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["letting_date"] == "2024-12-06"][:8]
    path = new(real_home, "bid-review", tmp_path / "letting.xlsx")
    sheet = openpyxl.load_workbook(path).active
    columns = {cell.value: cell.column_letter for cell in sheet[5]}
    assert "bidders" not in columns
    for number, row in enumerate(rows, 6):
        estimate = float(row["engineers_estimate"])
        cost = estimate - float(row["ee_minor_traffic_devices"])
        entries = {"Estimate": estimate, "Cost before lump sums": cost}
        entries |= {
            "Letting date": date(2024, 12, 6),
            "As bid": float(row["ls_minor_traffic_devices"]),
        }
        entries |= {"N items": int(row["n_items"]), "Top items": row["top_items"]}
        for heading, value in entries.items():
            sheet[f"{columns[heading]}{number}"] = value
    sheet.parent.save(path)
    shown = values(office.recalculate(path, real_home))
    known = ("2024-12-06", ["n_items", "top_items"], [row["n_items"], row["top_items"]])
    for heading, call in {
        "Ratio, expected": ("BIDRATIO", estimate, None, *known),
        "Chance within 10%": ("BIDCHANCE", estimate, None, known[0], None, None, *known[1:]),
        "High (P90)": ("LSPRICE", "minor traffic devices", cost, *known, "P90"),
    }.items():
        expected = costcast.calc(*call, workspace=real_home / "workspace")
        assert shown["Lettings", f"{columns[heading]}{number}"] == pytest.approx(expected)
    assert [shown["Review", cell] for cell in ("A7", "B7")] == ["michigan/minor traffic devices", 8]


def test_a_highway_estimates_low_bid_takes_the_attributes(real_home, office, tmp_path):
    path = edited(new(real_home, "highway-estimate", tmp_path / "road.xlsx"), {"Project!B14": 300})
    shown = values(office.recalculate(path, real_home))
    assert (shown["Project", "A14"], shown["Estimate", "A22"]) == (
        "N items",
        "Low bid over estimate",
    )
    call = ("BIDRATIO", shown["Estimate", "B17"], None, shown["Estimate", "B7"])
    bare, told = (
        costcast.calc(*call, *known, workspace=real_home / "workspace")
        for known in ((), ("n_items", 300))
    )
    assert shown["Estimate", "B22"] == pytest.approx(told) != bare


def test_each_history_is_given_only_its_own_attributes():
    def model(*names):
        attributes = [Attribute(name, "category", 1) for name in names]
        roles = {"contract_type": "Type", "bidders": "bidders"}
        return SimpleNamespace(predictor=SimpleNamespace(attributes=attributes, **roles))

    items = [model("county", "Terrain", "type", "Rare"), model("county", "Terrain", "type")]
    asked = asked_of_contract(items, [model("Type", "Season", "County", "bidders")])
    names = [attribute.name for attribute in asked.attributes]
    assert names[asked.for_items] == ["Terrain", "type", "county"]
    assert names[asked.for_bids] == ["county", "Season"]
    assert names[asked.contract_type] == "type"


def test_a_buildings_chance_follows_its_trades_as_they_stand(demo_home, office, tmp_path):
    path = new(demo_home, "building-concept", tmp_path / "concept.xlsx")
    made = values(path)
    entries = {"A6": made["Concept", "A7"], "A7": made["Concept", "A6"], "C8": 2e7}
    shown = values(office.recalculate(edited(path, entries), demo_home))
    assert shown["Concept", "C6"] < shown["Concept", "C7"]
    assert shown["Concept", "B19"] < shown["Concept", "E13"] < shown["Concept", "B20"]
    assert shown["Concept", "B18"] < 0.001


def test_a_buildings_range_follows_a_typed_price_and_a_text_budget_has_no_chance(
    demo_home, office, tmp_path
):
    made = values(path := new(demo_home, "building-concept", tmp_path / "concept.xlsx"))
    entries = {"E7": made["Concept", "E7"] + 1e7, "Outline!B11": "20M"}
    shown = values(office.recalculate(edited(path, entries), demo_home))
    assert shown["Concept", "B19"] < shown["Concept", "E13"] < shown["Concept", "B20"]
    assert shown["Concept", "B18"] == "#N/A"
    assert (made.get(("Concept", "A15"), ""), shown["Concept", "A15"]) == ("", TYPED_OVER)


def test_a_building_unlike_the_past_ones_has_a_note_beside_the_entry(real_home, office, tmp_path):
    made = values(path := new(real_home, "building-concept", tmp_path / "concept.xlsx"))
    row = next(cell[1:] for (_, cell), text in made.items() if text == " Choose from the list")
    entries = {f"Outline!B{row}": "Ofice", "Outline!B7": 9e7}
    shown = values(office.recalculate(edited(path, entries), real_home))
    assert shown["Outline", f"C{row}"].startswith(' No past project has "Ofice".')
    assert "far outside the history" in shown["Outline", "C7"]
    assert "note in red" in shown["Concept", "C4"]
    assert not made.get(("Concept", "C4"))


def test_a_building_that_is_not_escalated_has_its_models_own_range(demo_home, office, tmp_path):
    day = date(2026, 6, 15)
    entries = {f"Outline!B{row}": day for row in (8, 9, 10)}
    path = edited(new(demo_home, "building-concept", tmp_path / "concept.xlsx"), entries)
    shown = values(office.recalculate(path, demo_home))
    building = ("SUBCOSTS", "sample", shown["Outline", "B7"], day)
    for cell, level in (("B19", "P10"), ("B20", "P80"), ("B21", "P90")):
        split = costcast.calc(*building, percentile=level, workspace=demo_home / "demo")
        assert shown["Concept", cell] == pytest.approx(split[-1][1], rel=1e-3)


def test_a_building_is_carried_to_another_place(demo_home, office, tmp_path):
    made = values(path := new(demo_home, "building-concept", tmp_path / "concept.xlsx"))
    (row,) = (int(at[1:]) for (_, at), label in made.items() if label == "Place of this building")
    entries = {f"Outline!B{row - 1}": "Sample town", f"Outline!B{row}": "Sample city"}
    shown = values(office.recalculate(edited(path, entries), demo_home))
    for cell in ("C6", "E13", "B20"):
        assert shown["Concept", cell] == pytest.approx(1.12 * made["Concept", cell])


def test_a_lump_sum_that_the_project_lacks_is_not_counted(demo_home, office, tmp_path):
    path = new(demo_home, "highway-concept", tmp_path / "road.xlsx")
    whole = values(path)
    shown = values(office.recalculate(edited(path, {"F11": "no "}), demo_home))
    (label,) = (cell for (sheet, cell), value in whole.items() if value == "Lump sums")
    cell = ("Estimate", label.replace("A", "B"))
    assert shown[cell] == pytest.approx(whole[cell] - whole["Estimate", "B11"])


def test_a_building_is_escalated_only_once_each_trade_has_an_index(real_home, office, tmp_path):
    path = new(real_home, "building-concept", tmp_path / "concept.xlsx")
    made = values(path)
    assert made["Concept", "B6"].casefold().endswith("wpu801103")
    assert "Prices move with us/WPU801103" in made["Concept", "A22"]
    assert "Past projects run from 2018-12" in made["Concept", "A23"]
    shown = values(office.recalculate(edited(path, {"Concept!B6": None}), real_home))
    assert "Choose a price index" in shown["Concept", "A13"]
    assert shown["Concept", "A22"] == made["Concept", "A22"]
    assert not any(shown.get(("Concept", cell)) for cell in ("B6", "E6", "E12", "B17"))
    edited(path, {f"Concept!B{row}": "WPU801103" for row in range(6, 12)})
    shown = values(office.recalculate(path, real_home))
    assert shown["Concept", "E12"] > shown["Concept", "C12"]
    assert 0 < shown["Concept", "B17"] < 1


@pytest.mark.slow
def test_new_lists_a_teams_own_and_overwrites_nothing(own_home):
    run(own_home, "new", "cost-plan", "mine")
    assert "overwrites no workbook" in run(own_home, "new", "cost-plan", "mine.xlsx", status=1)
    assert "costcast import bids" in run(own_home, "new", "bid-review", status=1)
    assert 'Did you mean "cost-plan"' in run(own_home, "new", "costplan", status=1)
    (own_home / "workspace/templates").mkdir()
    shutil.copy(own_home / "mine.xlsx", own_home / "workspace/templates/School.xlsx")
    assert "School" in run(own_home, "new")
    run(own_home, "new", "school", "ours.xlsx")
    assert openpyxl.load_workbook(own_home / "ours.xlsx")["Cost plan"]["C6"].value == 2e6
