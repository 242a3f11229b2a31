"""COSTRISK, COSTCHANCE and COSTDRIVERS, on made-up indices."""

import numpy as np
import pytest
from pytest import approx

from costcast import CostcastError, InputError
from made import outlook
from risk_oracle import random_plan, simulate

TRADES, LEVELS = ["Concrete", "q/Steel"], ["P10", "P50", "P80", "P95"]
HEADS = ["Name", "Cost", "Trade", "Base date", "Start", "End"]
FRAME = ["Frame", 4e6, "Concrete", "2025-Q2", "2027-Q1", "2028-Q2"]
ROOF = ["Roof", 1e6, "q/Steel", "2026-Q2", "2028-Q1", None]
ROAD = ["Road", 2e6, "Asphalt", "2025-06", "2027-03", "2027-11"]
# Spent when it is priced, so that prices play no part.
FIXED = [[*HEADS[:5], "Low", "High"], ["Job", 1000, "Concrete", "2025-Q2", "2025-Q2", 900, 1300]]


def levels(calc, plan, risks=None, **named):
    return np.ravel(calc("COSTRISK", plan, risks, LEVELS, **named))


def test_with_prices_as_the_only_risk_it_is_the_escalated_total(calc):
    _, costs, trades, bases, starts, ends = zip(FRAME, ROOF, ROAD, strict=True)
    totals = calc("ESCALATETOTAL", costs, trades, bases, starts, LEVELS, ends)
    assert levels(calc, [HEADS, FRAME, ROOF, ROAD]) == approx(np.ravel(totals), abs=1e-6)


@pytest.mark.parametrize(("lines", "risks", "delays"), [(1, 1, 1), (4, 6, 3), (40, 8, 0)])
def test_it_agrees_with_a_million_plain_draws(calc, lines, risks, delays):
    plan, register = random_plan(lines, TRADES, "2025-Q4", lines, risks, delays)
    made = outlook(["Concrete", "q/Steel", "Glass"])
    plain = np.percentile(simulate(made, plan, register, 1_000_000), [10, 50, 80, 95])
    assert levels(calc, plan, register) == approx(plain, rel=0.003)


def test_low_and_high_are_a_lone_lines_p10_and_p90(calc):
    found = calc("COSTRISK", FIXED, None, ["P10", "P50", "P90"])
    assert np.ravel(found) == approx([900, 1000, 1300], rel=5e-4)


def test_further_percentiles_shape_a_lines_range(calc):
    plan = [[*FIXED[0], "Range P70", "range p99 ($)", "P80"], [*FIXED[1], 1020, 3000, 5]]
    found = calc("COSTRISK", plan, None, ["P10", "P50", "P70", "P90", "P99"])
    assert np.ravel(found) == approx([900, 1000, 1020, 1300, 3000], rel=2e-3)
    plan[1][-3] = 1400
    with pytest.raises(InputError, match="P90 is 1300, which is below its P70"):
        calc("COSTRISK", plan)


def test_lines_that_move_as_one_add_their_ranges(calc):
    plan = [FIXED[0], *[FIXED[1]] * 10]
    assert calc("COSTRISK", plan, None, "P90", 1) == approx(13_000, rel=5e-4)
    assert calc("COSTRISK", plan, None, "P90", 0) < calc("COSTRISK", plan, None, "P90") < 12_500


def test_a_certain_delay_is_the_plan_moved(calc):
    later = [*FRAME[:4], "2027-Q3", "2028-Q4"]
    delay = [["Name", "Chance", "Delay months"], ["Permit", 1, 6]]
    assert levels(calc, [HEADS, FRAME], delay) == approx(levels(calc, [HEADS, later]), rel=1e-3)


def test_a_delay_from_a_quarter_or_a_year_moves_all_of_it(calc):
    plan = [HEADS, [*ROAD[:4], "2027-01", "2027-12"]]
    by_start = [
        levels(calc, plan, [["Name", "Chance", "Delay months", "Start"], ["Permit", 1, 6, start]])
        for start in (None, "2027-Q1", 2027)
    ]
    assert by_start[1] == approx(by_start[0]) == by_start[2]


def test_a_delay_moves_only_the_spending_that_follows_it(calc):
    delay = [["Name", "Chance", "Delay months", "Start"], ["Late fit-out", 1, 6, "2029-Q1"]]
    assert levels(calc, [HEADS, FRAME], delay) == approx(levels(calc, [HEADS, FRAME]))


@pytest.mark.parametrize("columns", [{}, {"Trade": "Concrete"}, {"Base date": "2025-Q2"}])
def test_a_risk_is_escalated_as_the_plan_is_unless_it_says_otherwise(calc, columns):
    risk = [["Name", "Chance", "Cost", *columns], ["Ground", "100%", 4e6, *columns.values()]]
    assert levels(calc, [HEADS, FRAME], risk) == approx(2 * levels(calc, [HEADS, FRAME]))


def test_the_chance_of_a_percentile_is_that_percentile(calc):
    plan, register = random_plan(1, TRADES, "2025-Q4", 5, 3, 1)
    budgets = levels(calc, plan, register).round(2).tolist()
    chances = calc("COSTCHANCE", plan, register, budgets)
    assert np.ravel(chances) == approx([0.1, 0.5, 0.8, 0.95], abs=2e-5)


def test_the_drivers_add_up_to_the_allowance_and_explain_shows_the_same(calc):
    plan, register = random_plan(2, TRADES, "2025-Q4", 40, 4, 2)
    heads, *rows = calc("COSTDRIVERS", plan, register, "P80")
    working = {row[0]: row[1] for row in calc("EXPLAIN", "COSTRISK", plan, register, "P80")}
    sums = dict(zip(heads[2:], np.sum([row[2:] for row in rows], axis=0), strict=True))
    assert working["Result"] == calc("COSTRISK", plan, register, "P80")
    assert sums["Allowance"] == approx(working["Result"] - working["Sum at P50"], abs=0.005)
    assert (sums["Share"], sums["From delay"]) == approx((1, working["Delays"]))
    assert [row[2] for row in rows] == sorted((row[2] for row in rows), reverse=True)
    assert {row[0] for row in rows if row[6]} == {"R0", "R1"}


def test_a_profile_is_the_same_in_each_formula(calc):
    _, cost, trade, base, start, end = FRAME
    line = (cost, trade, base, start, "P80", end)
    found = calc("COSTRISK", [[*HEADS, "Profile"], [*FRAME, "s-curve"]], None, "P80")
    assert found != approx(calc("ESCALATE", *line))
    for formula in ("ESCALATE", "ESCALATETOTAL"):
        assert calc(formula, *line, profile="s-curve") == approx(found)
        working = {row[0]: row[1] for row in calc("EXPLAIN", formula, *line, profile="s-curve")}
        assert working["Result"] == approx(found)


def test_explain_gives_the_yearly_rate_and_the_end_of_the_data(calc):
    working = {row[0]: row[1] for row in calc("EXPLAIN", "COSTRISK", [HEADS, ROOF])}
    factor = calc("ESCALATE", 1, *ROOF[2:5])
    assert (1 + working["Yearly escalation"]) ** 1.75 == approx(factor)
    assert working["Index data up to"] == "2025-Q4"
    assert ["Yearly escalation", ""] in [row[:2] for row in calc("EXPLAIN", "COSTRISK", FIXED)]


def test_a_line_with_twice_the_range_drives_twice_the_allowance(calc):
    plan = [FIXED[0], ["Small", *FIXED[1][1:]], ["Large", 2000, *FIXED[1][2:5], 1800, 2600]]
    _, large, small = calc("COSTDRIVERS", plan, None, "P90", 1)
    assert (large[:2], large[2], small[2]) == (
        ["Large", "Line"],
        approx(600, 1e-3),
        approx(300, 1e-3),
    )


def own_plan(*extra):
    """As a cost planner lays one out: sections, subtotals, notes and other columns."""
    heads = ["Description", "Base cost ($)", "Trade", "Base date", "Spending starts", "Finish"]
    rows = [
        heads,
        ["Structure", 5e6, None, None, None, None],
        FRAME,
        ROOF,
        [None] * 6,
        heads,
        ROAD,
        [None, 2e6, None, "2025-Q2", None, None],
        ["To be confirmed", "incl.", None, None, None, None],
        *extra,
        ["Grand total", 7e6, None, None, None, None],
    ]
    return [[*row, "Remark"] for row in rows]


def test_headings_and_subtotals_are_skipped(calc):
    plain = levels(calc, [HEADS, FRAME, ROOF, ROAD])
    assert levels(calc, own_plan()) == approx(plain)
    assert levels(calc, own_plan(["Subtotal", 7e6, *ROAD[2:]])) == approx(plain)
    rows = [row for row in own_plan() if row[0] != "Description"]
    _, costs, trades, _, starts, ends, _ = zip(*rows, strict=True)
    bases = [row[3] or "2025-Q2" for row in rows]
    assert calc("ESCALATETOTAL", costs, trades, bases, starts, "P80", ends) == approx(plain[2])


@pytest.mark.parametrize("cost", [350_000, "350,000", {"error": "#REF!"}])
def test_an_amount_that_is_no_subtotal_is_never_skipped(calc, cost):
    plan = own_plan(["Design fee", cost, None, None, None, None])
    with pytest.raises(CostcastError, match=r'Row 10 \("Design fee"\)'):
        calc("COSTRISK", plan)
    with pytest.raises(CostcastError, match="Line 2"):
        calc("ESCALATETOTAL", [4e6, cost], ["Concrete", None], "2025-Q2", ["2027-Q1", None])


@pytest.mark.parametrize(
    ("heads", "cells", "reason"),
    [
        (["Low", "High"], [-0.1, 0.2], "amounts of money"),
        (["Low", "High"], [0.9, None], "amounts of money"),
        (["Low", "High"], [5e6, 3e6], "the cost between them"),
        (["Min", "Max"], [3e6, 5e6], "P10 and P90"),
        (["Low", "Hihg"], [3e6, 5e6], "If it is High"),
        (["Cost"], [1], "could each be Cost"),
        (["Profile"], ["bell"], "even, s-curve"),
    ],
)
def test_a_plan_that_would_be_misread_is_refused(calc, heads, cells, reason):
    with pytest.raises(InputError, match=reason):
        calc("COSTRISK", [HEADS + heads, FRAME + cells])


@pytest.mark.parametrize(
    ("risk", "reason"),
    [
        (["Ground", 30, 1e5, None], "0.3 or 30%"),
        (["Ground", None, 1e5, None], "Chance is blank"),
        (["Ground", 0.3, None, None], "no Cost and no Delay"),
        (["Ground", 0.3, None, -2], "no delay"),
        (["Ground", 0.3, None, 170], "move spending too far"),
    ],
)
def test_a_risk_that_cannot_be_drawn_is_named(calc, risk, reason):
    with pytest.raises(CostcastError, match=reason):
        calc("COSTRISK", [HEADS, FRAME], [["Risk", "Probability", "Cost", "Delay (months)"], risk])


@pytest.mark.parametrize("heading", ["Delay weeks", "Days of delay", "Delay (weeks)"])
def test_a_delay_in_another_unit_is_never_left_out(calc, heading):
    with pytest.raises(InputError, match="is not read"):
        calc("COSTRISK", [HEADS, FRAME], [["Risk", "Chance", "Cost", heading], ["Rock", 1, 9, 8]])


def test_a_range_without_its_headings_is_refused(calc):
    with pytest.raises(InputError, match="Start the range at its row of headings"):
        calc("COSTRISK", [FRAME, ROOF])


def test_a_plan_past_the_limit_is_refused(calc):
    with pytest.raises(InputError, match="the limit is 5,000"):
        calc("COSTRISK", [HEADS, *[FRAME] * 5001])


def test_a_fiscal_year_is_named_by_its_end(calc):
    line = (4e6, "Concrete", "2025-Q2", "2027-Q1", "2028-Q2", "P80")
    heads, *years = calc("ESCALATEFLOW", *line, year_starts="July")
    assert heads[0] == "Fiscal year"
    assert [(row[0], row[1]) for row in years] == [
        ("FY2027", approx(4e6 / 3)),
        ("FY2028", approx(8e6 / 3)),
    ]
    assert sum(row[4] for row in years) == approx(calc("ESCALATETOTAL", *line[:4], "P80", line[4]))
    quarters = calc("ESCALATEFLOW", *line, period="quarter", year_starts=7)
    assert (quarters[1][0], quarters[-1][0]) == ("FY2027-Q3", "FY2028-Q4")


def test_a_quarter_is_shared_between_fiscal_years_by_its_months(calc):
    rows = calc("ESCALATEFLOW", 3e6, "Concrete", "2025-Q2", "2027-Q3", "2027-Q3", year_starts=9)
    assert [(row[0], row[1]) for row in rows[1:]] == [
        ("FY2027", approx(2e6)),
        ("FY2028", approx(1e6)),
    ]
