"""The cost plan as a planner edits it, in real LibreOffice, starting from the demo's workbook."""

from datetime import date

import openpyxl
import pytest
from pytest import approx

import costcast
from calc_host import Calc
from costcast.errors import InputError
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
from costcast_templates.issue import basis_of, export_values
from costcast_templates.issue.reconciliation import reconcile
from costcast_templates.templates.cost_plan import (
    PlanLine,
    PlanRisk,
    Setup,
    cost_plan,
    example_plan,
)
from made import outlook, publish
from workbooks import values

# The demo has lines in rows 7 to 11, 14 and 15, and subtotals in rows 12 and 16.
WORK, MARK_UPS = 19_780_000, 1.05 * 1.08 * 1.04 * 1.1


def line(row, name="Lifts", cost=500_000, start="2028-01"):
    entries = {"A": name, "B": "Roofing", "C": cost, "F": "'2026-05", "G": f"'{start}"}
    return {f"Cost plan!{column}{row}": entry for column, entry in entries.items()}


# Each is what to type, in order. None in place of an entry inserts a row there.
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
EDITING = """
result = {{}}
for case, edits in {edits}.items():
    document = load(paths[0])
    document.enableAutomaticCalculation(False)
    for address, typed in edits.items():
        name, cells = address.split("!")
        sheet = document.Sheets[name]
        cells = sheet.getCellRangeByName(cells)
        if typed is None:
            sheet.Rows.insertByIndex(cells.RangeAddress.StartRow, 1)
        elif typed == "":
            cells.clearContents(1 + 2 + 4 + 16)
        else:
            cells.getCellByPosition(0, 0).setFormula(str(typed).lstrip("'"))
            if str(typed).startswith("'"):
                cells.getCellByPosition(0, 0).String = typed[1:]
    document.calculateAll()
    result[case] = {{
        name: document.Sheets[name].getCellRangeByName("A1:P50").getDataArray()
        for name in ("Summary", "Cost plan")
    }}
    document.close(True)
"""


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
    office, script = Calc(tmp_path_factory.mktemp("office")), EDITING.format(edits=EDITS)
    found = office.script(script, demo_home, demo_home / "costcast-demo.xlsx")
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


DATES = (date(2026, 11, 1), date(2027, 3, 1), date(2028, 9, 30))
LINES = [PlanLine("Frame", "Concrete", 4e6, *DATES), PlanLine("Roof", "Steel", 1e6, *DATES)]


@pytest.fixture
def edition(tmp_path):
    """Published up to 2025-Q4: Concrete from 2020, and Steel from 2021."""
    return publish(tmp_path / "team", {"us": outlook(["Concrete", "Steel"])})


def written(path, content):
    path.write_bytes(content)
    return path


def test_a_line_with_no_data_to_replay_rises_as_the_others_do(edition, tmp_path):
    shown = values(written(tmp_path / "a.xlsx", cost_plan(edition, LINES)))
    rise = shown["Cost plan", "O6"] / shown["Cost plan", "M6"]
    assert shown["Cost plan", "O7"] == "No data"
    assert shown["Summary", "B28"] == approx(rise * shown["Summary", "B11"])
    assert "no data to replay (1)" in shown["Summary", "A31"]
    shown = values(written(tmp_path / "b.xlsx", cost_plan(edition, LINES[1:])))
    assert shown["Summary", "B28"] == "No data"


def test_examples_are_pointed_out(edition, tmp_path):
    shown = values(written(tmp_path / "a.xlsx", example_plan(edition)))
    assert shown["Summary", "A5"].startswith("Example rows count")
    assert shown["Summary", "B8"] == 0


def test_a_sound_plan_gives_the_basis_nothing_to_warn_of(edition, tmp_path):
    path = written(tmp_path / "a.xlsx", cost_plan(edition, LINES[:1]))
    assert basis_of(path, edition.workspace.folder).notes == []


def test_the_basis_names_each_line_and_the_budgets_own_percentile(edition, tmp_path):
    lines = [LINES[0]._replace(description="Concrete"), LINES[1]._replace(description="")]
    path = written(
        tmp_path / "a.xlsx", cost_plan(edition, lines, setup=Setup(mark_ups={"Fee": 0.1}))
    )
    sections = {k: dict(v) for k, v in basis_of(path, edition.workspace.folder).sections.items()}
    assert list(sections["Lines and their trades"]) == ["Concrete", "Steel", "Fee", "Contingency"]
    stated = "The total is at P80. The chance of exceeding it is 20%."
    assert sections["Pricing basis"]["Percentiles"] == stated
    assert "before mark-ups" in sections["Escalation by year"]["Covers"]


def test_the_basis_gives_the_rates_and_the_exempt_lines(edition, tmp_path):
    land = LINES[1]._replace(cost=250_000, is_exempt=True)
    lines, setup = [LINES[0], land], Setup(mark_ups={"Fee": 0.075})
    shown = values(path := written(tmp_path / "a.xlsx", cost_plan(edition, lines, setup=setup)))
    stated = dict(basis_of(path, edition.workspace.folder).sections["Lines and their trades"])
    assert list(stated) == ["Frame", "Roof", "Fee", "Contingency"]
    fee = 0.075 * shown["Cost plan", "M6"]
    assert stated["Fee"] == f"{fee:,.0f}: worked out in the workbook, at 7.5% of all above."
    assert [name for name, text in stated.items() if "exempt from mark-ups" in text] == ["Roof"]


def test_the_basis_takes_y_for_yes_and_refuses_a_fault_in_a_named_row(edition, tmp_path):
    book = openpyxl.load_workbook(path := written(tmp_path / "a.xlsx", cost_plan(edition, LINES)))
    book["Cost plan"]["I7"] = "y"
    book.save(path)
    stated = dict(basis_of(path, edition.workspace.folder).sections["Lines and their trades"])
    assert "exempt from mark-ups" in stated["Roof"]
    book["Setup"]["B1"] = f'Setup, row 18 ("8 pct"): {TEXT_RATE}'
    book.save(path)
    with pytest.raises(InputError, match="Setup, row 18"):
        basis_of(path, edition.workspace.folder)


def test_a_clients_charts_have_only_the_points_in_use(edition, tmp_path):
    made = cost_plan(edition, LINES, setup=Setup(year_starts="July"))
    export = export_values(written(tmp_path / "a.xlsx", made), edition.workspace.folder)
    book = openpyxl.load_workbook(written(tmp_path / "b.xlsx", export.workbook))
    _, drivers, years = (chart.series[0].cat.strLit.pt for chart in book["Summary"]._charts)
    assert {point.v for point in drivers} == {"Frame", "Roof"}
    assert [point.v for point in years] == ["FY2027", "FY2028", "FY2029"]
    assert (export.notes, "Workings" in book) == ([], False)


def test_two_issues_reconcile_by_line_mark_up_and_contingency(edition, tmp_path):
    setup, folder = Setup(mark_ups={"Fee": 0.1}), edition.workspace.folder
    sections = [each._replace(section="Shell") for each in LINES]
    old = written(tmp_path / "old.xlsx", cost_plan(edition, sections[:1], setup=setup))
    made = cost_plan(edition, sections, risks=[PlanRisk("Ground", 0.5, 1e5)], setup=setup)
    found = reconcile(old, new := written(tmp_path / "new.xlsx", made), workspace=folder)
    before, after = values(old), values(new)
    added = after["Cost plan", "M8"]
    wanted = {"Lines added": added, "Mark-ups and other formulas": added / 10}
    wanted["Risk allowance"] = after["Summary", "B12"] - before["Summary", "B12"]
    causes = {cause: found.total(cause) / 100 for cause in found.causes if cause != "Rounding"}
    assert causes == approx(wanted, abs=0.02)
