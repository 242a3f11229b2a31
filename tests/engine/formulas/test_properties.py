"""Rules that hold for any input to the formulas on indices and risks, on made-up indices."""

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from pytest import approx

from costcast.formulas.declarations import FORMULAS
from risk_oracle import random_plan

costs = st.floats(-1e9, 1e9)
trades = st.sampled_from(["Concrete", "q/Steel", "Glass", "Asphalt", "300"])
days = st.integers(44200, 51000)
lines = st.tuples(costs, trades, days, days)
cells = st.one_of(
    st.none(),
    st.booleans(),
    st.integers(),
    st.floats(),
    st.text(max_size=8),
    st.just({"error": "#REF!"}),
    st.sampled_from([*FORMULAS, "P80", "calm", "real", "2027-Q3", "s-curve", 0.5]),
    trades,
    days,
)
values = st.one_of(cells, st.lists(cells, max_size=3), st.lists(st.lists(cells, max_size=2)))


@given(lines)
def test_there_and_back_returns_the_cost(calc, line):
    cost, trade, there, back = line
    assert calc("ESCALATE", calc("ESCALATE", *line), trade, back, there) == approx(cost)


LEVELS = ["P1", 10, 50, 80, 95, 99]
rates = st.sampled_from([1e-6, 0.001, 1.17, 100])
spreads = st.tuples(costs, trades, days, days, st.integers(0, 500)).map(
    lambda line: (*line[:4], line[3] + line[4])
)
plans = st.lists(spreads, min_size=2, max_size=4)
# Each formula's arguments, from a cost, a trade, a base date, a start, an end and a percentile.
CALLS = {
    "ESCALATE": lambda cost, trade, base, start, end, p: (cost, trade, base, start, p, end),
    "ESCALATETOTAL": lambda cost, trade, base, start, end, p: (cost, trade, base, start, p, end),
    "ESCALATEFLOW": lambda *line: (*line, "s-curve", "quarter"),
    "PRICEINDEX": lambda cost, trade, base, start, end, p: (trade, start, p),
    "PRICEADJUST": lambda cost, *_: (cost, 0.2, ["Concrete", "Asphalt"], [0.5, 0.3], 44300, 45700),
}


def numbers(calc, formula, rows, percentile):
    found = calc(formula, *CALLS[formula](*zip(*rows, strict=True), percentile))
    return np.array([row[1:] for row in found[1:]] if formula == "ESCALATEFLOW" else found)


@pytest.mark.parametrize("formula", ["ESCALATE", "PRICEINDEX", "PRICEADJUST"])
@settings(max_examples=25)
@given(plans, st.integers(2, 99))
def test_a_range_equals_its_cells(calc, formula, rows, percentile):
    cells = [[calc(formula, *CALLS[formula](*row, percentile))] for row in rows]
    assert numbers(calc, formula, rows, percentile).tolist() == cells


@settings(max_examples=25)
@given(plans, st.sampled_from(LEVELS))
def test_a_total_agrees_with_its_flow_and_with_a_lone_line(calc, rows, percentile):
    columns, cent = list(zip(*rows, strict=True)), {"rel": 1e-9, "abs": 0.005}
    total = calc("ESCALATETOTAL", *columns[:4], percentile, columns[4], profile="s-curve")
    flow = numbers(calc, "ESCALATEFLOW", rows, percentile)
    assert flow[:, [0, 3]].sum(axis=0) == approx([sum(columns[0]), total], **cent)
    line = CALLS["ESCALATE"](*rows[0], percentile)
    assert calc("ESCALATETOTAL", *line) == approx(calc("ESCALATE", *line), **cent)


@pytest.mark.parametrize("formula", ["ESCALATE", "PRICEINDEX", "ESCALATETOTAL"])
@settings(max_examples=25)
@given(plans)
def test_percentiles_are_ordered_and_a_row_of_them_equals_its_cells(calc, formula, rows):
    table = numbers(calc, formula, rows, [LEVELS])
    assert (np.diff(table) >= 0).all()
    assert table[:, 3].tolist() == numbers(calc, formula, rows, LEVELS[3]).ravel().tolist()


@pytest.mark.parametrize("formula", ["ESCALATE", "ESCALATETOTAL", "ESCALATEFLOW", "PRICEADJUST"])
@settings(max_examples=25)
@given(plans, rates)
def test_a_change_of_currency_unit_scales_the_result(calc, formula, rows, rate):
    converted = [(rate * cost, *rest) for cost, *rest in rows]
    expected = rate * numbers(calc, formula, rows, "P80")
    assert numbers(calc, formula, converted, "P80") == approx(expected, abs=0.01 * rate)


RISK_HEADINGS = ["Name", "Chance", "Cost", "Low", "High", "Delay months"]
# A chance, a cost as a share of the plan's, whether it has a range, and months of delay.
events = st.tuples(
    st.sampled_from([0.01, 0.05, 0.2, 0.3, 1]),
    st.sampled_from([0, 1e-5, 0.01, 0.1, 2]),
    st.booleans(),
    st.sampled_from([None, None, 3, 7]),
)
risky_plans = st.tuples(st.integers(0, 999), st.integers(1, 6), st.lists(events, max_size=4))


def tables(seed, count, risks, rate=1):
    """A plan with a range on each line, and its register, with amounts in a unit of 1 / rate."""
    (headings, *own), _ = random_plan(seed, ["Concrete", "q/Steel"], "2025-Q4", count, 0, 0)
    own = [[*(rate * amount for amount in line[:3]), *line[3:]] for line in own]
    register, total = [RISK_HEADINGS], sum(line[0] for line in own)
    for place, (chance, share, has_range, months) in enumerate(risks):
        bounds = [share * total * each if has_range else None for each in (0.5, 2)]
        register.append([f"Risk {place}", chance, share * total, *bounds, months])
    return [headings, *own], register


def totals(calc, plan, register):
    return np.ravel(calc("COSTRISK", plan, register, LEVELS))


@settings(max_examples=10)
@given(risky_plans)
def test_risk_percentiles_are_ordered_and_ignore_the_order_and_names_of_rows(calc, case):
    plan, register = tables(*case)
    found = totals(calc, plan, register)
    assert (np.diff(found) >= 0).all()
    assert found[3] == calc("COSTRISK", plan, register, LEVELS[3])
    chances = np.ravel(calc("COSTCHANCE", plan, register, found)).tolist()
    assert chances == sorted(chances)
    assert chances[3] == calc("COSTCHANCE", plan, register, found[3])
    register[1:] = [["Renamed", *risk[1:]] for risk in register[1:]]
    turned = [[row[::-1] for row in (table[0], *table[:0:-1])] for table in (plan, register)]
    assert totals(calc, *turned) == approx(found, rel=1e-12)


@settings(max_examples=10)
@given(risky_plans, rates)
@example((1, 1, []), 1e-6)
def test_a_change_of_currency_unit_scales_a_budget_and_its_drivers(calc, case, rate):
    def results(rate):
        given = tables(*case, rate)
        budget = calc("COSTRISK", *given, "P80")
        drivers = {row[0]: row[2] / rate for row in calc("COSTDRIVERS", *given, "P80")[1:]}
        return drivers | {"Budget": budget / rate}, calc("COSTCHANCE", *given, 0.99 * budget)

    (amounts, chance), converted = results(1), results(rate)
    assert converted == (approx(amounts, abs=0.01), approx(chance, abs=1e-4))


@settings(max_examples=25)
@given(risky_plans, events)
@example((1, 3, [(0.3, 0, False, 7), (0.2, 0, False, 3)]), (0.05, 1e-5, False, None))
def test_a_new_risk_of_extra_cost_lowers_no_percentile(calc, case, new):
    """A saving may lower the total, and so may a delay, on the paths where prices fall."""
    seed, count, risks = case
    before = totals(calc, *tables(*case))
    after = totals(calc, *tables(seed, count, [*risks, (*new[:3], None)]))
    assert (after >= before * (1 - 1e-12)).all()


@settings(max_examples=15)
@given(risky_plans, st.sampled_from([1.0001, 1.5]), st.data())
def test_a_higher_high_lowers_no_percentile(calc, case, factor, data):
    """A lower Low may lower P95, since that line is cheap in some of the dearest outcomes."""
    plan, register = tables(*case)
    before = totals(calc, plan, register)
    row = data.draw(st.sampled_from([*plan[1:], *register[1:]]))
    cost, high = (0, 2) if len(row) == len(plan[0]) else (2, 4)
    row[high] = factor * (row[high] or row[cost])
    assert (totals(calc, plan, register) >= before * (1 - 1e-12)).all()


ON_INDICES = ["ESCALATE", "PRICEINDEX", "ESCALATETOTAL", "ESCALATEFLOW", "PRICEADJUST"]
GOOD = {"number": 0.5, "name": "Concrete", "date": "2024-Q1"}


@settings(max_examples=400)
@given(st.sampled_from([FORMULAS[name] for name in ON_INDICES]), st.data())
def test_no_argument_crashes_an_index_formula(calc, assert_no_crash, formula, data):
    """A call that would work, with one or two arguments spoilt, ends cleanly."""
    lists = {"trades": "Concrete", "weights": 0.5}
    arguments = [lists.get(each.name, GOOD.get(each.kind)) for each in formula.arguments]
    for place in data.draw(st.lists(st.integers(0, len(arguments) - 1), min_size=1, max_size=2)):
        arguments[place] = data.draw(values)
    for call in ([formula.name, *arguments], ["EXPLAIN", formula.name, *arguments]):
        assert_no_crash(calc, *call)
