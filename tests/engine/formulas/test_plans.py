import numpy as np
import pytest
from pytest import approx

import costcast
from costcast import InputError, UnavailableError
from costcast.workspace.files import FORMAT
from made import outlook, publish

PLAN = ([100, None, 200], ["Concrete", None, "q/Steel"], "2025-Q4", ["2028-Q1", None, "2029-Q1"])


def test_a_total_is_a_percentile_of_the_joint_paths(calc):
    paths = np.exp(2e-4 * outlook(["Concrete", "Steel", "Glass"]).paths)
    totals = 100 * 1.01**9 * paths[0, 8] + 200 * 1.02**13 * paths[1, 12]
    total = calc("ESCALATETOTAL", *PLAN, "P80")
    assert total == approx(np.quantile(totals, 0.8))
    assert total < sum(row[0] or 0 for row in calc("ESCALATE", *PLAN, "P80"))


@pytest.mark.parametrize("cost", [100, -100])
@pytest.mark.parametrize("base", ["2024-Q1", "2027-Q1"])
def test_the_total_of_one_line_is_that_line(calc, cost, base):
    line = (cost, 300, base, "2025-Q2", "P80", "2029-Q4", "calm", "real")
    assert calc("ESCALATETOTAL", *line) == approx(calc("ESCALATE", *line))


def test_panels_whose_paths_were_drawn_apart_move_in_step(calc):
    lines = ([1, 1], ["Concrete", "Asphalt"], "2025-Q4", "2028-Q1", "P90")
    assert calc("ESCALATETOTAL", *lines) == approx(np.sum(calc("ESCALATE", *lines)))


def test_lines_pair_up_across_or_down_and_percentiles_spill(calc):
    trades = [["Concrete", "q/Steel"]]
    assert calc("ESCALATETOTAL", [1, 2], trades, "2021-Q1", "2021-Q2") == approx(1.01 + 2.04)
    ((low, high),) = calc("ESCALATETOTAL", *PLAN, [[10, 90]])
    assert low < high


def test_a_bad_line_fails_the_total_by_its_number(calc):
    with pytest.raises(UnavailableError, match="Line 2: No trade"):
        calc("ESCALATETOTAL", [1, 2], ["Concrete", "Wood"], "2021-Q1", "2028-Q2")
    with pytest.raises(InputError, match="Line 2: cost"):
        calc("ESCALATETOTAL", [1, "2"], "Concrete", "2021-Q1", "2028-Q2")


def test_a_flow_adds_up_to_the_total_and_keeps_published_years_exact(calc):
    lines = ([400, 50], ["Concrete", "Asphalt"], "2025-Q1", ["2025-Q1", "2028-06"])
    ends = ["2026-Q4", None]
    heads, *rows = calc("ESCALATEFLOW", *lines, ends, "P80")
    assert heads == ["Year", "Base cost", "Escalation", "Range allowance", "Spending"]
    assert [row[:2] for row in rows] == [[2025, 200], [2026, 200], [2027, 0], [2028, 50]]
    assert rows[0][3:] == [0, approx(50 * sum(1.01**q for q in range(4)))]
    assert sum(row[4] for row in rows) == approx(calc("ESCALATETOTAL", *lines, "P80", ends))


@pytest.mark.parametrize(
    ("profile", "shares"),
    [
        (None, [25, 25, 25, 25]),
        ("S-curve", [15.625, 34.375, 34.375, 15.625]),
        ([[1, 3, None]], [12.5, 12.5, 37.5, 37.5]),
    ],
)
def test_profiles(calc, profile, shares):
    line = (100, "Concrete", "2025-Q4", "2027-Q1", "2027-Q4")
    _, *rows = calc("ESCALATEFLOW", *line, profile=profile, period="quarter")
    assert [row[0] for row in rows] == ["2027-Q1", "2027-Q2", "2027-Q3", "2027-Q4"]
    assert [row[1] for row in rows] == approx(shares)
    assert [row[4] for row in rows] == approx(shares * 1.01 ** np.arange(5, 9))


@pytest.mark.parametrize("profile", ["bell", [1, -1], [0, 0], [1, None, 1]])
def test_a_bad_profile_is_refused(calc, profile):
    with pytest.raises(InputError, match="profile: "):
        calc("ESCALATEFLOW", 1, "Concrete", "2025-Q4", "2027-Q1", "2027-Q4", profile=profile)


def test_a_price_adjustment_clause(calc):
    clause = (0.2, [["Concrete", "q/Steel"]], [0.5, 0.3], "2021-Q1")
    factor = 0.2 + 0.5 * 1.01**4 + 0.3 * 1.02**4
    assert calc("PRICEADJUST", [10, 20], *clause, "2022-Q1") == [
        [approx(10 * factor)],
        [approx(20 * factor)],
    ]
    for forecast_or_hole in ("2026-Q1", "2023-Q3"):
        with pytest.raises(UnavailableError, match=f"no published value for {forecast_or_hole}"):
            calc("PRICEADJUST", 10, *clause, forecast_or_hole)
    with pytest.raises(InputError, match=r"add up to 0\.9\."):
        calc("PRICEADJUST", 10, 0.1, *clause[1:], "2022-Q1")
    with pytest.raises(InputError, match="do not pair up"):
        calc("PRICEADJUST", 10, 0.2, ["Concrete", "Glass"], 0.8, "2021-Q1", "2022-Q1")


@pytest.mark.parametrize(("stored_format", "months"), [(FORMAT, [3, 3, 3, 3]), (2, [2, 3, 3, 2])])
def test_spending_fills_its_quarters_on_a_monthly_index(tmp_path, stored_format, months):
    """An edition of an earlier release keeps its rule: from one middle month to the other."""
    publish(tmp_path, {"m": outlook(["Asphalt", "Steel"], 12)}, format=stored_format)
    line = (sum(months), "Asphalt", "2025-Q2", "2027-Q1", "2027-Q4")
    _, *rows = costcast.calc("ESCALATEFLOW", *line, period="quarter", workspace=tmp_path)
    assert [row[1] for row in rows] == approx(months)
