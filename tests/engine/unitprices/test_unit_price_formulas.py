"""UNITPRICE and BIDTOTAL on the demo's simulated bid tabs."""

import math
from datetime import date

import pandas as pd
import pytest
from pytest import approx

import costcast
from costcast.editions.pins import Pins
from costcast.errors import CostcastError, InputError, UnavailableError
from costcast.formulas.call import evaluate_each
from costcast.sample.bid_tabs import sample_bid_tabs
from costcast.sample.indices import sample_indices
from costcast.unitprices.bid_lines import bid_table
from costcast.unitprices.predictor import UnitPricePredictor
from costcast.workspace.folder import Workspace
from costcast.workspace.journal import store_dataset
from costcast.workspace.refresh import refresh

DAY = date(2027, 3, 12)
ITEMS = ["432-500", "Asphalt surface course", "tack coat", "Flagging", "Mobilization"]
QUANTITIES = [40_000, 5200, 2800, 500, 1]
SCHEDULE = {"items": ITEMS, "quantities": QUANTITIES}
NORTH = {"attribute_names": "County", "attribute_values": "North"}


@pytest.fixture(scope="module")
def bids():
    return sample_bid_tabs(sample_indices().prices["Earthworks"])


def published(folder, settings="", **datasets):
    workspace = Workspace.create(folder, settings)
    for name, data in datasets.items():
        store_dataset(workspace, name, data)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LOKY_MAX_CPU_COUNT", "1")
        return refresh(workspace).edition


@pytest.fixture(scope="module")
def edition(bids, tmp_path_factory):
    return published(tmp_path_factory.mktemp("unit"), state=bids)


@pytest.fixture
def ask(edition):
    return lambda *given, **named: costcast.calc(
        *given, workspace=edition.workspace.folder, **named
    )


def column(rows):
    return [row[0] for row in rows]


@pytest.mark.slow
def test_the_formulas_give_what_python_gives(ask, bids):
    model, own = costcast.fit_unit_prices(bid_table(bids)), [None, 120, None, None, 40_000]
    lines = pd.DataFrame({"item": ITEMS, "quantity": QUANTITIES, "own_price": own})
    lines = lines.assign(letting_date=DAY, County="North")
    told = NORTH | {"percentile": "P90", "own_prices": own}
    prices = ask("UNITPRICE", ITEMS, QUANTITIES, DAY, **SCHEDULE, **told)
    assert column(prices) == approx(model.predict(lines)["p90"].tolist(), rel=1e-12)
    total = ask("BIDTOTAL", ITEMS, QUANTITIES, DAY, **told)
    assert total == approx(model.totals(lines)["p90"].iloc[0], rel=1e-12)


@pytest.mark.parametrize("schedule", [{}, SCHEDULE])
def test_a_range_gives_the_cents_of_its_single_cells(ask, schedule):
    pairs = zip(ITEMS, QUANTITIES, strict=True)
    singles = [ask("UNITPRICE", *pair, DAY, **schedule) for pair in pairs]
    assert column(ask("UNITPRICE", ITEMS, QUANTITIES, DAY, **schedule)) == approx(
        singles, rel=1e-12
    )


def test_single_cells_work_their_schedule_out_once(edition, monkeypatch):
    described, describe = [], UnitPricePredictor.describe
    monkeypatch.setattr(
        UnitPricePredictor, "describe", lambda *given: described.append(1) or describe(*given)
    )
    pins = Pins(edition.workspace.folder)
    for pair in zip(ITEMS, QUANTITIES, strict=True):
        call = [*pair, "2027-09-09", None, None, None, list(ITEMS), list(QUANTITIES)]
        assert next(evaluate_each([("UNITPRICE", call)], pins, False)) > 0
    assert len(described) == 1


def test_headings_blanks_totals_and_zeros_are_skipped(ask):
    items = ["Item", "ROADWAY", *ITEMS[:3], "Subtotal", None, "Guardrail", *ITEMS[3:], None]
    quantities = ["Quantity", None, *QUANTITIES[:3], "-", "", 0, *QUANTITIES[3:], None]
    own = ["Own price", *[None] * 10]
    total = ask("BIDTOTAL", items, quantities, DAY, own_prices=own)
    assert total == ask("BIDTOTAL", ITEMS, QUANTITIES, DAY)
    prices = column(ask("UNITPRICE", items, quantities, DAY, items=items, quantities=quantities))
    assert (prices[1], prices[6], prices[10]) == ("", "", "")
    assert prices[2:5] == column(ask("UNITPRICE", ITEMS, QUANTITIES, DAY, **SCHEDULE))[:3]


@pytest.mark.parametrize(
    ("item", "quantity", "own", "reason"),
    [
        ("Gaurdrail", 100, None, 'Did you mean "641-120 (LF)", which is "Guardrail"'),
        ("Guardrail", -5, None, "Give a number above zero"),
        ("Guardrail", "1,200 LF", None, "is text, not a number"),
        ("Guardrail", "TBD", None, "is text, not a number"),
        ("Field office", "LS", None, "is text, not a number"),
        ("Total station survey", 1, None, "no bids for"),
        ("Guardrail", {"error": "#REF!"}, None, "holds the error"),
        ("Guardrail", 100, "$30", "own_prices"),
        ("Guardrail", 100, -30, "The own price"),
        (None, 100, None, "blank"),
    ],
)
def test_a_bad_line_fails_alone_and_fails_the_total(ask, item, quantity, own, reason):
    schedule = {"items": [*ITEMS, item], "quantities": [*QUANTITIES, quantity]}
    own_prices = [*[None] * len(ITEMS), own]
    *good, bad = column(
        ask("UNITPRICE", *schedule.values(), DAY, **schedule, own_prices=own_prices)
    )
    assert good == column(ask("UNITPRICE", ITEMS, QUANTITIES, DAY, **SCHEDULE))
    assert isinstance(bad, CostcastError)
    assert reason in bad.for_cell
    with pytest.raises(CostcastError, match=r"^Line 6[:,] ") as failure:
        ask("BIDTOTAL", *schedule.values(), DAY, own_prices=own_prices)
    assert not isinstance(item, str) or str(failure.value).count(f'"{item}"') == 1


@pytest.mark.parametrize(("item", "own"), [("Traffic control", None), ("Field office", 9000)])
def test_an_item_without_its_quantity_is_no_heading(ask, item, own):
    with pytest.raises(InputError, match=f'Line 6, "{item}": quantities: .* Give 1 for a lump'):
        ask("BIDTOTAL", [*ITEMS, item], [*QUANTITIES, None], DAY, own_prices=[*[None] * 5, own])


def test_ranges_of_other_lengths_are_refused(ask):
    with pytest.raises(InputError, match="items is 5 by 1, quantities is 4 by 1"):
        ask("BIDTOTAL", ITEMS, QUANTITIES[:4], DAY)
    with pytest.raises(InputError, match="quantities is blank"):
        ask("UNITPRICE", "Milling", 100, DAY, items=ITEMS)


def test_an_unknown_item_needs_an_own_price(ask):
    with pytest.raises(UnavailableError, match="no bids for"):
        ask("UNITPRICE", "Noise wall", 900, DAY)
    alone = column(ask("UNITPRICE", "Noise wall", 900, DAY, own_prices=[60, 120]))
    assert alone == approx([60, 120], rel=0.2)
    longer = [*ITEMS, "Noise wall"], [*QUANTITIES, 900]
    added = ask("BIDTOTAL", *longer, DAY, own_prices=[*[None] * 5, 600])
    assert added - ask("BIDTOTAL", ITEMS, QUANTITIES, DAY) == approx(540_000, rel=0.25)


def test_a_lump_sum_is_found_with_its_particulars(ask):
    assert ask("UNITPRICE", "Mobilization (Site 2)", 1, DAY) == ask("UNITPRICE", "151-100", 1, DAY)


def test_explain_leads_from_the_weighted_average_to_the_result(ask, bids):
    given = ("UNITPRICE", "Milling", 40_000, DAY, "County", "North", "P80", ITEMS, QUANTITIES)
    given += ([3.9, None, None, None, None],)
    rows = {name: value for name, value, _ in ask("EXPLAIN", *given)}
    table = bid_table(bids).query("item == '432-500' and bidder_rank == 1")
    table = table[table["letting_date"] > "2024-06-12"]
    average = (table["quantity"] * table["unit_price"]).sum() / table["quantity"].sum()
    factors = {name: value for name, value in rows.items() if name.startswith("Factor: ")}
    assert rows["Weighted average"] == approx(average)
    assert {"Factor: Quantity", "Factor: County", "Factor: Own price"} <= set(factors)
    assert average * math.prod(factors.values()) == approx(rows["P50"])
    assert rows["P50"] * rows["Range factor"] == approx(rows["Result"]) == ask(*given)


def test_explain_leads_from_the_lines_to_the_total(ask):
    rows = {row[0]: row[1] for row in ask("EXPLAIN", "BIDTOTAL", ITEMS, QUANTITIES, DAY)}
    prices = column(ask("UNITPRICE", ITEMS, QUANTITIES, DAY, **SCHEDULE))
    amounts = [price * quantity for price, quantity in zip(prices, QUANTITIES, strict=True)]
    assert rows["Sum of the lines"] == approx(sum(amounts))
    assert rows["Result"] == ask("BIDTOTAL", ITEMS, QUANTITIES, DAY)
    assert sum(v for name, v in rows.items() if name.startswith("Share of")) == approx(1)


def test_an_own_lump_sum_is_judged_by_the_size_of_its_schedule(ask):
    quantities = [*(30 * quantity for quantity in QUANTITIES[:4]), 1]
    usual = ask("UNITPRICE", "Mobilization", 1, DAY, items=ITEMS, quantities=quantities)
    assert usual > 5 * ask("UNITPRICE", "Mobilization", 1, DAY)
    for own, is_doubted in ((usual, False), (usual / 10, True)):
        table = ask("EXPLAIN", "BIDTOTAL", ITEMS, quantities, DAY, own_prices=[*[None] * 4, own])
        assert ("Check its unit" in str(table)) == is_doubted


def test_comparables_are_stored_low_bids(ask, bids):
    heads, *rows = ask("COMPARABLES", "UNITPRICE", "Milling", 40_000, DAY, "County", "North")
    table = bid_table(bids).query("item == '432-500' and bidder_rank == 1").set_index("contract")
    assert heads[:5] == ["Contract", "Date", "Quantity", "Unit price", "Unit price at 2027-03"]
    assert len(rows) == 10
    for contract, _, quantity, price, *_, county in rows:
        assert table.loc[contract, ["quantity", "unit_price", "County"]].tolist() == [
            *(quantity, price, county)
        ]


@pytest.mark.slow
def test_with_two_histories_an_item_names_its_own(ask, bids, tmp_path):
    settings = '[unitprices.city]\nexclude = { "SIM-U096" = "Emergency work" }\n'
    both = published(tmp_path, settings, state=bids, city=bids)
    with pytest.raises(InputError, match='Write "city/Milling" or "state/Milling"'):
        costcast.calc("UNITPRICE", "Milling", 100, DAY, workspace=tmp_path)
    total = costcast.calc(
        "BIDTOTAL", ["State/Milling", *ITEMS[1:]], QUANTITIES, DAY, workspace=tmp_path
    )
    assert total == ask("BIDTOTAL", ITEMS, QUANTITIES, DAY)
    assert [model.report.contracts for model in both.histories.fitted] == [95, 96]
    assert not refresh(both.workspace).refitted


def test_too_few_contracts_give_the_reason(tmp_path):
    published(tmp_path, few=sample_bid_tabs(sample_indices().prices["Earthworks"], 4))
    with pytest.raises(UnavailableError, match=r"has no model\. The history has 4 usable"):
        costcast.calc("UNITPRICE", "Milling", 100, DAY, workspace=tmp_path)


def test_each_structures_lump_sum_follows_its_own_price(ask):
    items = ["Mobilization (S01 of 13033)", "Mobilization (S02 of 13033)"]
    told = {"items": items, "quantities": [1, 1], "own_prices": [20_000, 200_000]}
    small, large = column(ask("UNITPRICE", items, [1, 1], DAY, **told))
    assert large > small
    assert ask("UNITPRICE", "Mobilization", 1, DAY, **told) == small


def test_identically_worded_rows_each_follow_their_own_price(ask):
    items, quantities = ["Milling", "Mobilization", "Mobilization"], [40_000, 1, 1]
    schedule = {"items": items, "quantities": quantities, "own_prices": [None, 20_000, 200_000]}
    found = ask("UNITPRICE", items, quantities, DAY, **schedule)
    apart = ["Milling", "Mobilization (Site 1)", "Mobilization (Site 2)"]
    assert found == ask("UNITPRICE", apart, quantities, DAY, **schedule | {"items": apart})
    assert found[1] < found[2]
    with pytest.raises(InputError, match=r"Lines 2, 3 all have .* Use one formula"):
        ask("UNITPRICE", "Mobilization", 1, DAY, **schedule)
    assert ask("UNITPRICE", "Mobilization", 1, DAY, items=items, quantities=quantities) > 0
    table = ask("EXPLAIN", "UNITPRICE", apart[2], 1, DAY, **schedule | {"items": apart})
    assert {row[0]: row[1] for row in table}["P50"] == found[2][0]


def test_a_code_may_have_a_new_description_but_not_another_items(ask):
    reworded = "432-500 Cold planing, 2 inch (SY)", 40_000, DAY
    assert ask("UNITPRICE", *reworded) == approx(ask("UNITPRICE", "Milling", 40_000, DAY), rel=0.1)
    assert "only with other descriptions" in str(ask("EXPLAIN", "UNITPRICE", *reworded))
    for name in ("432-500 Guardrail", "432-500 0010", "432-500 Cold planing (m2)"):
        reason = 'is bid in SY, not in "m2"' if "m2" in name else "no bids for"
        with pytest.raises(UnavailableError, match=reason):
            ask("UNITPRICE", name, 100, DAY)


def test_a_pasted_total_or_a_column_of_amounts_gives_no_total(ask):
    with pytest.raises(InputError, match=r"Line 6.*reads as a subtotal"):
        ask("BIDTOTAL", [*ITEMS, "Total"], [*QUANTITIES, 1], DAY, own_prices=[*[None] * 5, 9e5])
    prices = [price for (price,) in ask("UNITPRICE", ITEMS, QUANTITIES, DAY)]
    amounts = [price * quantity for price, quantity in zip(prices, QUANTITIES, strict=True)]
    with pytest.raises(InputError, match="holds amounts"):
        ask("BIDTOTAL", ITEMS, QUANTITIES, DAY, own_prices=amounts)
    dear = ask("BIDTOTAL", ITEMS, QUANTITIES, DAY, own_prices=[3 * price for price in prices])
    assert dear > sum(amounts)
