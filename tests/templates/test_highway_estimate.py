"""The highway estimate on unit prices. That of lump sums alone is in test_templates.py."""

import math
import re
from functools import partial

import openpyxl
import pytest

import costcast
from commands import run
from costcast.editions.edition import Edition
from costcast.editions.pins import Pins
from costcast.errors import InputError
from costcast.unitprices.reader import read_bid_tab
from costcast_templates.builder.checks import (
    MULTIPLIED_LUMP_SUM,
    NUMBER_AS_UNIT,
    PAST_LAST_ROW,
    REPEATED_LUMP_SUM,
    STRAY_LINE,
)
from costcast_templates.issue.basis import basis_of
from costcast_templates.issue.export import export_values
from costcast_templates.issue.pin import pinned_copy
from costcast_templates.issue.reconciliation import ADDED, REMOVED, REPRICED, reconcile
from costcast_templates.templates.catalogue import new_workbook
from costcast_templates.xlsx.areas import Place
from costcast_templates.xlsx.calculator import Calculator
from costcast_templates.xlsx.workbook import SavedWorkbook
from needs import shared
from workbooks import assert_same_values, values

TAB, DAY = "data/formats/bid_tabs/michigan_2024-12-06.xlsx", "2025-06-15"
LINES = "Lines and their trades"


def pasted(template, rows, path, columns="ABDC"):
    """The rows, of an item, quantity, own price and unit, in place of the example's."""
    book = openpyxl.load_workbook(template)
    for number, row in enumerate([*rows, *[()] * 20], 6):
        for column, value in zip(columns, (*row, *[None] * 4), strict=False):
            book["Items"][f"{column}{number}"] = value
    book.save(path)
    return path


def made(workspace, folder):
    path = folder / "made.xlsx"
    path.write_bytes(new_workbook("highway-estimate", Pins(workspace).edition()))
    return path


@pytest.fixture(scope="module")
def michigan_home(made_once):
    def fill(home):
        run(home, "workspace", "add", home / "workspace")
        run(home, "import", "unitprices", shared(TAB), "--name", "michigan", "--also", "lumpsums")
        run(home, "refresh")

    return made_once("michigan-letting", fill)


@pytest.fixture(scope="module")
def template(demo_home, tmp_path_factory):
    return made(demo_home / "demo", tmp_path_factory.mktemp("highway"))


def michigan_contract():
    """357 lines as printed, in two sections, with the agency's price on every third."""
    bids = read_bid_tab(shared(TAB)).bids
    lines = bids[(bids["contract"] == "39081-210813") & (bids["bidder_rank"] == 1)]
    # The history has this item in two units.
    items = lines["item"].astype(str).replace("Obliterate Old Road", "Obliterate Old Road (Sta)")
    columns = zip(items, lines["quantity"], lines["own_price"], strict=True)
    rows = [(item, size, None if n % 3 else own) for n, (item, size, own) in enumerate(columns)]
    return [("ROAD WORK", None, None), *rows[:200], ("OTHER WORK", None, None), *rows[200:]]


def test_a_michigan_contract_has_the_same_numbers_everywhere(michigan_home, office, tmp_path):
    workspace, rows = michigan_home / "workspace", michigan_contract()
    path = pasted(made(workspace, tmp_path), rows, tmp_path / "contract.xlsx")
    shown = values(saved := office.recalculate(path, michigan_home))
    items, quantities, own = map(list, zip(*rows, strict=True))
    schedule = {"items": items, "quantities": quantities, "workspace": workspace}
    prices = costcast.calc("UNITPRICE", items, quantities, DAY, own_prices=own, **schedule)
    lump_sums = {"Mobilization": "mobilization", "Minor Traf": "minor traffic devices"}
    lump_sums |= {"Traf Reg": "traffic regulator control", "Contractor Stak": "contractor staking"}
    amounts, cost = {}, shown["Lump sums", "B5"]
    for row, (item, quantity, own_price), (price,) in zip(
        range(6, 999), rows, prices, strict=False
    ):
        if name := next((n for start, n in lump_sums.items() if item.startswith(start)), None):
            cap = int(float(item.partition("$")[2].replace(",", ""))) if "$" in item else None
            price = costcast.calc("LSPRICE", name, cost, DAY, cap=cap, **schedule)
        if quantity:
            assert shown["Items", f"G{row}"] == pytest.approx(price, rel=1e-12), item
            amounts[row, bool(name)] = quantity * (own_price or max(round(price, 2), 0.01))
    assert len(amounts) == 357
    assert cost == pytest.approx(sum(a for (_, is_lump), a in amounts.items() if not is_lump))
    assert shown["Estimate", "B11"] == pytest.approx(sum(amounts.values()), abs=0.005)
    first = sum(amount for (row, _), amount in amounts.items() if row < 207)
    assert [shown["Items", "K6"], shown["Estimate", "B47"]] == pytest.approx([first] * 2)
    for column, level in zip("CDE", ("P10", "P50", "P90"), strict=True):
        bid = costcast.calc(
            "BIDTOTAL", letting_date=DAY, percentile=level, own_prices=own, **schedule
        )
        assert shown["Estimate", f"{column}12"] == pytest.approx(bid, rel=1e-12)
    typed = [
        "{" + ";".join(f'"{cell or ""}"' for cell in each) + "}"
        for each in (items, quantities, own)
    ]
    printed = run(michigan_home, "calc", "BIDTOTAL", *typed[:2], DAY, "", "", "P90", typed[2])
    assert printed.strip() == f"{bid:.2f}"
    (tmp_path / "pinned.xlsx").write_bytes(pinned_copy(path, workspace=workspace).workbook)
    assert_same_values(tmp_path / "pinned.xlsx", saved)
    sections = basis_of(saved, workspace).sections
    owned = [quantity * price for _, quantity, price in rows if price]
    (_, summary), *named = sections["Own prices"]
    assert f"on {len(owned)} of 357 lines. That is {sum(owned):,.0f}, or " in summary
    assert len(named) == len(owned)
    stated = [float(text.split()[0].strip(":").replace(",", "")) for _, text in sections[LINES]]
    assert (len(stated), sum(stated)) == (41, pytest.approx(sum(amounts.values()), abs=21))


SCHEDULE = [
    ("Item", "Quantity", "Price"),
    ("PAVING",),
    ("milling", 40_000, None, "Sq Yd"),
    (402310, 5200, 118, "ton"),
    ("Subtotal", None, 750_000),
    (),
    ("OTHER",),
    ("Guardrail", 0),
    ("Noise wall", 900, 60),
    ("Mobilization", 1),
]
EDITS = """
document = load(paths[0])
items, summary = document.Sheets.getByName("Items"), document.Sheets[0]
cell = items.getCellRangeByName

def state():
    document.calculateAll()
    total, why = (summary.getCellRangeByName(each) for each in ("B11", "A7"))
    return [None if total.getError() else total.Value, why.String]

def typed(**entries):
    before = {address: cell(address).Formula for address in entries}
    for address, text in entries.items():
        cell(address).Formula = text
    found = state()
    for address, text in before.items():
        cell(address).Formula = text
    return found

result = {
    "unknown": typed(A16="Guardrale", B16="100"),
    "text": typed(B8="'40,000"),
    "no quantity": typed(B8=""),
    "another unit": typed(C8="TON"),
    "no item": typed(B16="100"),
    "subtotal": typed(B10="1"),
    "twice": typed(A16="151-100", B16="1"),
    "amount as quantity": typed(B15="8000"),
    "two": typed(B15="2"),
    "price as unit": typed(C8="12.5"),
    "below": typed(A507="Milling", B507="5"),
    "start": state(),
}
cell("B8").Value = 4e8
state()
result["far"] = [cell("M8").String, summary.getCellRangeByName("A8").String]
cell("B8").Value = 4e4
day = document.Sheets.getByName("Project").getCellRangeByName("B6")
was, day.Formula = day.Value, ""
result["no date"], day.Value = state(), was
items.Rows.insertByIndex(8, 1)
result["gap"], result["inserted"] = state(), typed(A9="Flagging", B9="100")
items.Rows.removeByIndex(8, 1)
items.Rows.removeByIndex(10, 1)
items.moveRange(cell("A20").CellAddress, cell("A8:D8").RangeAddress)
result["moved"] = state()
document.close(True)
"""


def test_no_edit_leaves_a_wrong_total(template, demo_home, office, tmp_path):
    found = office.script(EDITS, demo_home, pasted(template, SCHEDULE, tmp_path / "road.xlsx"))
    note, doubts = found.pop("far")
    assert note.startswith("Check: 400,000,000 is far outside the item's past quantities")
    assert "The largest is row 8 (milling): 400,000,000 is far outside" in doubts
    total, why = found.pop("start")
    assert (total > 5200 * 118 + 900 * 60, why) == (True, "")
    assert [found.pop("gap"), found.pop("moved")] == [[pytest.approx(total), ""]] * 2
    reasons = {"unknown": "Did you mean", "no quantity": "is blank"}
    reasons |= dict.fromkeys(("amount as quantity", "two"), MULTIPLIED_LUMP_SUM)
    reasons |= {
        "another unit": '"milling" is bid in SY, not in "TON"',
        "no item": "Name the item",
        "subtotal": "reads as a subtotal",
        "twice": REPEATED_LUMP_SUM,
        "text": 'See Items, row 8 (milling). quantities: "40,000" is text',
        "price as unit": f"row 8 (milling). {NUMBER_AS_UNIT}",
        "no date": "See the Project sheet. The letting date is blank.",
    }
    reasons |= {"below": PAST_LAST_ROW, "inserted": STRAY_LINE}
    assert {n: (t, reasons[n] in why or why) for n, (t, why) in found.items()} == dict.fromkeys(
        reasons, (None, True)
    )


def test_an_untidy_schedule_is_described_issued_and_compared(template, demo_home, office, tmp_path):
    workspace = demo_home / "demo"
    assert "example" in values(template)["Estimate", "A8"]
    old = office.recalculate(pasted(template, SCHEDULE, tmp_path / "old.xlsx"), demo_home)
    shown = values(old)
    assert [shown["Items", cell] for cell in ("E9", "F9", "J9", "M10", "M14")] == [
        *("Asphalt surface course", "TON", 118, "Not counted", "Not in the history")
    ]
    assert [shown["Estimate", cell] for cell in ("A47", "A48", "D48")] == ["PAVING", "OTHER", 2]
    assert shown["Estimate", "A8"].startswith("Most past contracts have Traffic control")
    assert shown["Estimate", "A8"].endswith("must be in the history's unit: 1.")
    assert shown["Estimate", "A21"] == "Noise wall"
    exported = export_values(old, workspace)
    assert exported.notes == ["The sheet Comparables shows the prices of your past projects."]
    (copy := tmp_path / "client.xlsx").write_bytes(exported.workbook)
    assert values(copy)["Estimate", "B11"] == shown["Estimate", "B11"]
    assert openpyxl.load_workbook(copy)["Items"].row_dimensions[16].hidden
    assert "Noise wall: The history lacks this item" in run(demo_home, "basis", old)
    basis = values(old.with_name("old (basis).xlsx"))
    assert "613,600: 5,200 TON at 118.00, the estimator's own price." in basis.values()
    rows = [*SCHEDULE[:3], (402310, 6200, 118), ("Tack coat", 1000, 4), SCHEDULE[-1]]
    new = office.recalculate(pasted(template, rows, tmp_path / "new.xlsx"), demo_home)
    causes = {line.name: line.causes for line in reconcile(old, new, None, workspace).lines}
    assert [causes[name] for name in ("Asphalt surface course", "Tack coat", "Noise wall")] == [
        *({REPRICED: 11_800_000}, {ADDED: 400_000}, {REMOVED: -5_400_000})
    ]


def test_without_a_history_of_lump_sums_they_come_from_the_unit_prices(demo_home, tmp_path):
    whole = Pins(demo_home / "demo").edition()
    kept = [each for each in whole.manifest.datasets if each.kind in ("indices", "unitprices")]
    edition = Edition.draft(whole.workspace, whole.manifest.model_copy(update={"datasets": kept}))
    (path := tmp_path / "road.xlsx").write_bytes(new_workbook("highway-estimate", edition))
    shown = values(path)
    rows = [row for row in range(6, 20) if ("Items", f"B{row}") in shown]
    items, quantities = ([shown["Items", f"{column}{row}"] for row in rows] for column in "AB")
    schedule = {"items": items, "quantities": quantities, "workspace": demo_home / "demo"}
    prices = costcast.calc(
        "UNITPRICE", items, quantities, shown["Project", "B6"].date(), **schedule
    )
    assert [shown["Items", f"H{row}"] for row in rows] == pytest.approx([p for (p,) in prices])
    assert shown["Items", f"F{rows[-1]}"] == "LS"


@pytest.mark.parametrize("capped", ["Mobilization, Max$5,000.00", "MOBILIZATION, MAX $5000 (LSUM)"])
def test_a_printed_cap_holds_in_the_formulas_themselves(michigan_home, capped):
    calc = partial(costcast.calc, workspace=michigan_home / "workspace")
    assert calc("UNITPRICE", "Mobilization, Max", 1, DAY) > 20_000
    assert calc("UNITPRICE", capped, 1, DAY, percentile=[50, 99]) == [[5000], [5000]]
    assert calc("BIDTOTAL", [capped], [1], DAY, percentile=90) == pytest.approx(5000)
    rows = {row[0]: row[1] for row in calc("EXPLAIN", "UNITPRICE", capped, 1, DAY)}
    factors = math.prod(value for label, value in rows.items() if label.startswith("Factor"))
    assert rows["Factor: Printed limit"] < 0.25
    assert rows["Weighted average"] * factors == pytest.approx(5000)
    low, free = (
        calc("BIDTOTAL", [item, "Excavation, Earth"], [1, 90_000], DAY)
        for item in (capped, "Mobilization, Max")
    )
    assert low < free - 15_000
    least = "Watering and Cultivating, First Season, Min$900,000.00 (LSUM)"
    assert calc("UNITPRICE", least, 1, DAY, percentile=10) == 900_000


def test_a_printed_cap_holds_in_a_new_workbook_on_an_early_edition(michigan_home, tmp_path):
    workspace, whole = michigan_home / "workspace", Pins(michigan_home / "workspace").edition()
    early = Edition.draft(whole.workspace, whole.manifest.model_copy(update={"format": 2}))
    rows = [("Excavation, Earth", 90_000), ("Mobilization, Max$6,000.00", 1, None, "LS")]
    book = SavedWorkbook(pasted(made(workspace, tmp_path), rows, tmp_path / "road.xlsx"))
    assert Calculator(book).on(early).values[Place("Items", 7, 10)] == 6000


def test_an_estimate_is_not_taken_for_a_bid_tab(template):
    with pytest.raises(InputError, match="This is an estimate and not a record of bids"):
        read_bid_tab(template)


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
