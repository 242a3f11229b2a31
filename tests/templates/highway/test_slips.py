"""What the highway estimate says of a slip in a quantity, a price or the letting date."""

import openpyxl
import pytest

import costcast
from costcast.editions.pins import Pins
from costcast_templates.builder.checks import (
    MULTIPLIED_LUMP_SUM,
    NUMBER_AS_UNIT,
)
from costcast_templates.xlsx.areas import Place
from costcast_templates.xlsx.calculator import Calculator
from costcast_templates.xlsx.workbook import SavedWorkbook
from highway_files import DAY, made, pasted
from workbooks import values

EARTH, MOBILIZATION = ("Excavation, Earth", 250, "Cyd"), ("Mobilization, Max$59,700.00", 1)


@pytest.fixture(scope="module")
def michigan_template(michigan_home, tmp_path_factory):
    return made(michigan_home / "workspace", tmp_path_factory.mktemp("michigan"))


@pytest.fixture
def worked_out(michigan_template, michigan_home, tmp_path):
    """Gives the total, why there is none, the doubts and the notes, for rows pasted at A6."""

    def work_out(rows, day=DAY):
        book = openpyxl.load_workbook(pasted(michigan_template, rows, tmp_path / "a.xlsx", "ABCD"))
        book["Project"]["B6"] = day
        book.save(path := tmp_path / "road.xlsx")
        edition = Pins(michigan_home / "workspace").edition()
        shown = Calculator(SavedWorkbook(path)).on(edition).values
        notes = [shown[Place("Items", 6 + place, 12)] for place in range(len(rows))]
        return *(shown[Place("Estimate", *cell)] for cell in ((11, 2), (7, 1), (8, 1))), notes

    return work_out


def test_an_unusual_quantity_is_counted_with_a_note(worked_out):
    rows = [EARTH, ("Excavation, Earth", 2_500_000), ("excavation earth", 0.001, "CY", 20)]
    rows += [("Project Cleanup", 2), ("Minor Traf Devices", 0.5), ("Gazebo", 5, "LSUM", 400)]
    total, why, doubts, notes = worked_out(rows)
    assert (total > 2_500_000, why) == (True, "")
    assert [note.partition(", which")[0] for note in notes] == [
        "",
        "Check: 2,500,000 is far outside the item's past quantities",
        "Check: 0.001 is far outside the item's past quantities",
        "Check: 2 is not 1, and the item is a lump sum.",
        "Check: 0.5 is not 1, and the item is a lump sum.",
        "Check: a lump sum's quantity is not 1",
    ]
    assert "Items sheet: 5. The largest is row 7 (Excavation, Earth): 2,500,000 is" in doubts


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        (("Project Cleanup", 8000), MULTIPLIED_LUMP_SUM),
        (("Project Cleanup", 8000, "LS", 8000), MULTIPLIED_LUMP_SUM),
        (("Minor Traf Devices", 2), MULTIPLIED_LUMP_SUM),
        (("Embankment, CIP", "Cyd", 250), NUMBER_AS_UNIT),
        (("Subtotal", 1, None, 500), '"michigan/Subtotal" reads as a subtotal'),
    ],
)
def test_a_refused_line_is_named_by_its_row_and_item(worked_out, row, reason):
    total, why, _, _ = worked_out([EARTH, (), row, MOBILIZATION])
    assert str(total) == "#N/A"
    assert why.startswith(f"No total. See Items, row 8 ({row[0]}). {reason}")


@pytest.mark.parametrize(
    ("day", "reason"),
    [(None, "The letting date is blank"), ("soon", "Letting date: "), ("2099-01-01", "2099")],
)
def test_a_fault_in_the_letting_date_points_to_the_project_sheet(worked_out, day, reason):
    _, why, doubts, notes = worked_out([EARTH, MOBILIZATION], day)
    assert why.startswith(f"No total. See the Project sheet. {reason}")
    assert notes == ["Fix the Project sheet"] * 2
    assert "Mobilization" not in doubts


@pytest.mark.parametrize("slip", [0.1, 10])
def test_a_slipped_decimal_is_judged_without_the_own_price(worked_out, michigan_home, slip):
    rows = [EARTH, ("Embankment, CIP", 900, "Cyd")]
    items, quantities, _ = map(list, zip(*rows, strict=True))
    schedule = {"items": items, "quantities": quantities, "workspace": michigan_home / "workspace"}
    (earth,), (fill,) = costcast.calc("UNITPRICE", items, quantities, DAY, **schedule)
    rows = [(*rows[0], slip * earth), (*rows[1], fill), ("Gazebo", 2, "Ea", 400)]
    _, why, doubts, notes = worked_out(rows)
    far = f"The own price is far from the history's {round(earth, 2):g}."
    assert (why, notes) == ("", [f"Check: {far}", "", "Not in the history"])
    assert f"row 6 (Excavation, Earth): {far}" in doubts


YEAR = """
document = load(paths[0])
cells = [document.Sheets.getByName(s).getCellRangeByName("B6") for s in ("Project", "Estimate")]
total, result = document.Sheets[0].getCellRangeByName("B11"), []
for day in (2025, 45853):
    cells[0].Value = day
    document.calculateAll()
    result.append([*(cell.String for cell in cells), total.Value])
document.close(True)
"""


def test_a_year_as_the_letting_date_shows_the_day_that_is_priced(template, demo_home, office):
    year, day = office.script(YEAR, demo_home, template)
    assert year == day
    assert (year[:2], year[2] > 0) == (["15 Jul 2025"] * 2, True)


def test_the_project_sheet_does_not_ask_what_the_schedule_tells(michigan_template):
    shown = values(michigan_template)
    labels = [text for (sheet, cell), text in shown.items() if sheet == "Project" and "A" in cell]
    assert [text for text in labels if text][-2:] == ["Project", "Letting date"]
