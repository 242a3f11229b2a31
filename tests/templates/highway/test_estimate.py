"""The highway estimate on unit prices. That of lump sums alone is in test_templates.py."""

import math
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
from highway_files import DAY, LINES, TAB, made, pasted
from needs import shared
from workbooks import assert_same_values, values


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
