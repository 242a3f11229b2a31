"""The cost plan as a planner edits it, in real LibreOffice, starting from the demo's workbook."""

import openpyxl
import pytest
from pytest import approx

import costcast
from calc_host import Calc
from costcast_templates.builder.checks import (
    ADDED_MARK_UP,
    FALSE_SUBTOTAL,
    LARGE_MARK_UP,
    LINE_AS_TOTAL,
    MOVED_LINE,
    STRAY_LINE,
    STRAY_RISK,
    TEXT_AMOUNT,
    TEXT_RATE,
    TYPED_OVER,
    UNCLEAR_BASE,
    UNCLEAR_EXEMPTION,
)

# The demo has lines in rows 7 to 11, 14 and 15, and subtotals in rows 12 and 16.
WORK, MARK_UPS = 19_780_000, 1.05 * 1.08 * 1.04 * 1.1


def line(row, name="Lifts", cost=500_000, start="2028-01"):
    entries = {"A": name, "B": "Roofing", "C": cost, "F": "'2026-05", "G": f"'{start}"}
    return {f"Cost plan!{column}{row}": entry for column, entry in entries.items()}


EDITS = {
    "nothing": {},
    "a late line": line(125, start="2039-01"),
    "a price typed over": {"Cost plan!M9": 4_000_000},
    "choices": {"Setup!B8": "P90", "Setup!B9": 3e7, "Setup!B10": "s-curve", "Setup!B11": "July"},
    "other mark-ups": {"Setup!C19": "The work", "Setup!D21": 1_000_000},
    "whole years": {"Cost plan!G8": "'2028", "Cost plan!H8": "'2029"},
    "a grand total": {"Cost plan!A18": "Total", "Cost plan!C18": "=C12+C16"},
    "a subtotal copied across": {"Cost plan!M12": "=SUM(M7:M11)"},
    "an inserted risk": {
        "Risks!A6": None,
        "Risks!A6:A6": "Tariffs",
        "Risks!B6": 1,
        "Risks!C6": 1e6,
    },
    "an exempt line": {"Cost plan!I8": "yes"},
    "an exempt line in short": {"Cost plan!I8": "Y", "Cost plan!I9": "n"},
    "a start ten years early": {"Cost plan!G8": 43_160},
    "an early start as text": {"Cost plan!G9": "'2018-03"},
    "an early start in words": {"Cost plan!G10": "'Mar 2018"},
    "an early year": {"Cost plan!G11": 2018},
    "a start last winter": {"Cost plan!G8": "'2025-12", "Cost plan!G9": 46_000},
    "an early risk": {"Risks!G7": 43_160},
    "a rate in words": {"Setup!B19": "'8 pct", "Cost plan!I8": "Yes"},
    "a mark-up of something else": {"Setup!C19": "Work only"},
    "an error in a rate": {"Setup!B20": "=1/0"},
    "land": line(18, "Land", 3e6) | {"Cost plan!B18": "Fixed price", "Cost plan!I18": "Yes"},
    "no lines": {"Cost plan!A6:H16": ""},
    "an unclear exemption": {"Cost plan!I8": "x"},
    "a misspelt trade": {"Cost plan!B8": "Concret"},
    "a text amount": {"Cost plan!C8": "'4,000,000"},
    "an error": {"Cost plan!D8": "=1/0"},
    "a range in percent": {"Cost plan!D8": -0.1},
    "a risk with no chance": {"Risks!B6": ""},
    "a line past the end": line(126),
    "a line with no formulas": {"Cost plan!A14:A14": None} | line(14),
    "a line above the first": {"Cost plan!A6:A6": None} | line(6),
    "a result with no line": {"Cost plan!M20": "=M7"},
    "a cost called a total": {"Cost plan!A20": "Total for artwork", "Cost plan!C20": 9e4},
    "a total with a trade": line(17, "Total of the above", 7_750_000),
    "a risk past the end": {"Risks!A30": "Strike", "Risks!B30": 0.1, "Risks!C30": 1e5},
    "an inserted mark-up": {"Setup!A19": None},
    "a rate of 5": {"Setup!B18": 5},
    "a text mark-up": {"Setup!D18": "'1,000"},
    "a slip after an inserted row": {"Cost plan!A13:A13": None, "Cost plan!G15": ""},
    "a day for the fiscal year": {"Setup!B11": "'1 July"},
    "an area with its unit": {"Setup!B6": "'9,000 m2"},
    "funding in millions": {"Setup!B9": 30},
    "funding in words": {"Setup!B9": "'30M"},
    "a year to replay": {"Setup!B13": "'last year"},
    "no percentile": {"Setup!B8": ""},
}


class Shown:
    """The Summary's rows by their labels. An error is None."""

    def __init__(self, sheets):
        self.lines, self.warning = sheets["Cost plan"], sheets["Summary"][4][0]
        self.rows = {row[0]: row[1:5] for row in sheets["Summary"] if row[0]}
        self.budget = sheets["Summary"][16][1]
        self.years = {row[0]: row[1:5] for row in sheets["Summary"][34:45] if row[0]}

    def __getitem__(self, label):
        return self.rows[label][0]


@pytest.fixture(scope="module")
def after(demo_home, tmp_path_factory):
    office, plan = Calc(tmp_path_factory.mktemp("office")), demo_home / "costcast-demo.xlsx"
    found = office.after_edits(plan, demo_home, EDITS, ("Summary", "Cost plan"))
    return {case: Shown(sheets) for case, sheets in found.items()}


def simulated(home, formula, third, profile="even", exempt=None):
    """On the demo's lines and risks, with the mark-ups put into each amount by hand."""
    book = openpyxl.load_workbook(home / "costcast-demo.xlsx", data_only=True)
    plan, risks = (
        [list(row) for row in book[name].iter_rows(5, 16, 1, 8, True)]
        for name in ("Cost plan", "Risks")
    )
    plan = [row for row in plan if row[1]]
    for row in plan[1:] + risks[1:]:
        factor = 1 if exempt and row is plan[exempt] else MARK_UPS
        row[2:5] = [amount and amount * factor for amount in row[2:5]]
    plan = [[*plan[0], "Profile"], *([*row, profile] for row in plan[1:])]
    return costcast.calc(formula, plan, risks, third, workspace=home / "demo")


def test_mark_ups_carry_escalation_and_risk_with_the_work(after, demo_home):
    shown = after["nothing"]
    assert (shown["The work"], shown["Base cost"]) == approx((WORK, WORK * MARK_UPS))
    assert shown["Budget at P80"] == approx(simulated(demo_home, "COSTRISK", "P80"))
    assert shown.rows["Budget at P80"][1] == approx(shown.budget / 9_000)
    causes = ("Price risk", "Line ranges", "Risk events", "Delays")
    assert sum(shown[cause] for cause in causes) == approx(shown["Contingency"])
    assert (shown.warning, shown["Price indices are published up to"]) == ("", "2026-Q2")


def test_an_exempt_line_has_escalation_and_risk_and_no_mark_ups(after, demo_home):
    shown, before = after["an exempt line"], after["nothing"]
    cost, escalated = shown.lines[7][2], shown.lines[7][12]
    assert shown["Base cost"] == approx((WORK - cost) * MARK_UPS + cost)
    assert shown["Escalated cost"] == approx(before["Escalated cost"] - escalated * (MARK_UPS - 1))
    assert shown.budget == approx(simulated(demo_home, "COSTRISK", "P80", exempt=2))
    replay, saved = "repeat what they did after 2020-Q4", shown.lines[7][14] * (MARK_UPS - 1)
    assert shown[replay] == approx(before[replay] - saved)


def test_y_and_n_stand_for_yes_and_no(after):
    assert after["an exempt line in short"].rows == after["an exempt line"].rows


@pytest.mark.parametrize(
    ("case", "words"),
    [
        ("a start ten years early", "Cost plan, row 8: Spending starts over a year before"),
        ("an early start as text", "Cost plan, row 9: Spending starts over a year before"),
        ("an early start in words", "Cost plan, row 10: Spending starts over a year before"),
        ("an early year", "Cost plan, row 11: Spending starts over a year before"),
        ("an early risk", "Risks, row 7: The date is over a year before"),
    ],
)
def test_a_start_long_before_the_base_date_is_named_and_still_priced(after, case, words):
    assert after[case].warning.startswith(words)
    assert after[case].budget > 0
    assert after["a start last winter"].warning == after["whole years"].warning == ""


def test_land_at_a_fixed_price_adds_its_own_cost_and_no_more(after):
    shown, before = after["land"], after["nothing"]
    assert (shown.warning, *shown.lines[17][11:13]) == ("", approx(0), approx(3e6))
    for label in (
        "Base cost",
        "Escalated cost",
        "repeat what they did after 2020-Q4",
    ):
        assert shown[label] == approx(before[label] + 3e6)
    # Any new line gives the smaller ones other draws.
    assert shown.budget == approx(before.budget + 3e6, rel=1e-4)


def test_a_price_that_is_typed_over_is_pointed_out(after):
    assert after["a price typed over"].warning == TYPED_OVER
    assert after["a subtotal copied across"].warning == after["an exempt line"].warning == ""


def test_the_choices_reach_every_figure(after, demo_home):
    shown = after["choices"]
    assert shown["Budget at P90"] == approx(simulated(demo_home, "COSTRISK", "P90", "s-curve"))
    chance = simulated(demo_home, "COSTCHANCE", 3e7, "s-curve")
    assert shown["Chance that the funding is enough"] == approx(chance)
    assert list(shown.years) == ["FY2028", "FY2029", "FY2030"]


def test_a_mark_up_may_be_of_the_work_alone_or_a_fixed_sum(after):
    base = WORK * (1 + 0.05 + 0.08) * 1.04 + 1e6
    assert after["other mark-ups"]["Base cost"] == approx(base)
    assert after["other mark-ups"].budget / base == approx(
        after["nothing"].budget / (WORK * MARK_UPS)
    )


@pytest.mark.parametrize(
    "case",
    ["nothing", "choices", "whole years", "a late line", "a price typed over", "an exempt line"],
)
def test_the_cash_flow_adds_up_to_the_budget(after, case):
    shown = after[case]
    parts = [shown[label] for label in ("Base cost", "Escalation", "Contingency")]
    assert list(map(sum, zip(*shown.years.values(), strict=True))) == approx([*parts, shown.budget])


def test_what_has_no_year_is_shown_apart(after):
    assert after["a late line"].years["Later years"][0] == approx(5e5 * MARK_UPS)
    added = (4e6 - after["nothing"].lines[8][12]) * MARK_UPS
    assert after["a price typed over"].budget == approx(after["nothing"].budget + added)
    assert after["a price typed over"].years["Not placed in a year"][3] == approx(added)


def test_subtotals_are_escalated_and_never_counted_twice(after):
    lines = after["a grand total"].lines
    first, second = (sum(lines[row][12] for row in rows) for rows in (range(6, 11), (13, 14)))
    assert [lines[row][13] for row in (11, 15, 17)] == approx([first, second, first + second])
    for case in ("a grand total", "a subtotal copied across"):
        assert after[case].budget == approx(after["nothing"].budget)


def test_an_inserted_risk_counts(after):
    assert after["an inserted risk"].budget > after["nothing"].budget + 1e6 * MARK_UPS


def test_a_cleared_plan_shows_no_errors(after):
    shown = after["no lines"]
    assert (shown.budget, shown.warning) == ("", "Enter the work on the Cost plan sheet.")
    assert None not in [cell for row in shown.rows.values() for cell in row]


@pytest.mark.parametrize(
    ("case", "reason"),
    [
        ("a misspelt trade", 'No trade is named "Concret". Did you mean'),
        ("a text amount", '"4,000,000" is text'),
        ("an error", "Cost plan, row 8: A cell holds an error"),
        ("an error in a rate", "Setup, row 20: A cell holds an error"),
        ("a rate in words", f'Setup, row 19 ("8 pct"): {TEXT_RATE}'),
        ("a mark-up of something else", f'Setup, row 19 ("Work only"): {UNCLEAR_BASE}'),
        ("a range in percent", "Give Low and High as amounts"),
        ("a risk with no chance", "Its Chance is blank"),
        ("a risk with no chance", 'Risks, row 6 ("'),
        ("a misspelt trade", 'Cost plan, row 8 ("'),
        ("a slip after an inserted row", 'Cost plan, row 15 ("'),
        ("an unclear exemption", f'Cost plan, row 8 ("x"): {UNCLEAR_EXEMPTION}'),
        ("a line past the end", STRAY_LINE),
        ("a line with no formulas", STRAY_LINE),
        ("a line above the first", STRAY_LINE),
        ("a result with no line", f"Cost plan, row 20: {MOVED_LINE}"),
        ("a cost called a total", FALSE_SUBTOTAL),
        ("a total with a trade", LINE_AS_TOTAL),
        ("a risk past the end", STRAY_RISK),
        ("an inserted mark-up", ADDED_MARK_UP),
        ("a rate of 5", f'Setup, row 18 ("5"): {LARGE_MARK_UP}'),
        ("a text mark-up", TEXT_AMOUNT),
    ],
)
def test_an_edit_that_would_go_uncounted_leaves_no_budget_and_says_why(after, case, reason):
    assert reason in after[case].warning
    assert after[case].budget is after[case]["Base cost"] is None


@pytest.mark.parametrize(
    ("case", "words"),
    [
        ("a day for the fiscal year", "the month in which the fiscal year starts"),
        ("an area with its unit", "The area on Setup is text"),
        ("funding in millions", "The funding on Setup"),
        ("funding in words", "The funding on Setup"),
    ],
)
def test_a_slip_on_setup_that_leaves_the_budget_whole_is_pointed_out(after, case, words):
    assert words in after[case].warning
    assert after[case].budget == approx(after["nothing"].budget)


def test_the_summary_says_what_a_blank_or_unusable_choice_came_to(after):
    assert any("No line has data to replay" in label for label in after["a year to replay"].rows)
    shown = after["no percentile"]
    assert shown["Budget at P50"] == approx(shown["Total with all risks, at P50"])
