"""Index values that must stop an import, and real shocks that must not."""

from datetime import date

import pandas as pd
import pytest

from costcast.imports.index_import import IndexImport
from costcast.imports.pending import Decisions
from costcast.workspace.index_ledger import IndexValues
from importer import index_file, rising
from needs import shared

VALUES = rising(40)
STORED = index_file(VALUES[:36], "2015-Q1")


def changed(at, value, count=37):
    values = VALUES[:count]
    values[at] = value
    return index_file(values, "2015-Q1")


@pytest.mark.parametrize("factor", [10, 0.1, 1000, 0.001, 1.6])
@pytest.mark.parametrize("at", [0, 17, 35, 36])
@pytest.mark.parametrize("is_first", [True, False])
def test_a_slip_stops_wherever_it_is_and_is_named(team, factor, at, is_first):
    if not is_first:
        team.add("indices", STORED)
    slip = round(VALUES[at] * factor, 4)
    said = team.refusal("indices", changed(at, slip))
    assert f"{slip:.9g}" in said
    assert "--accept" in said
    assert len(said.splitlines()) == 4


def test_two_digits_swapped_in_the_middle_stop(team):
    assert VALUES[13] == 114.4
    assert "to 141.4 in 2018-Q2" in team.refusal("indices", changed(13, 141.4))


def test_a_slip_in_a_very_short_series_stops(team):
    assert "to 1020 in 2020-Q2" in team.refusal("indices", index_file([100, 1020]))


def test_an_accepted_value_is_not_doubted_again_and_its_correction_passes(team):
    team.add("indices", changed(30, 1350), accept=True)
    assert team.last.remarks()[0].startswith("Accepted: ")
    team.add("indices", changed(30, 1350, 38))
    team.add("indices", index_file(VALUES[:38], "2015-Q1"))
    assert team.series() == VALUES[:38]


@pytest.mark.parametrize("cut", [1, 2, 3, 4, 5])
@pytest.mark.parametrize("is_first", [True, False])
def test_a_file_that_ends_inside_its_last_number_stops(team, cut, is_first):
    whole = index_file([f"{value + 0.017:.3f}" for value in VALUES], "2015-Q1")
    if not is_first:
        team.add("indices", whole)
    said = team.refusal("indices", whole[: -1 - cut])
    assert "cut off" in said or "is not a number" in said
    team.add("indices", whole.rstrip())


def test_a_future_period_cannot_be_accepted(team):
    year = date.today().year + 25
    said = team.refusal("indices", f"{STORED}Steel,{year}-Q1,143.1\n", accept=True)
    assert f"143.1 for {year}-Q1, which is in the future" in said


def test_a_year_typed_a_century_early_stops(team):
    assert "no value between" in team.refusal("indices", f"{STORED}Steel,1924-Q1,143.1\n")


@pytest.mark.parametrize("factor", [0.5, 0.77, 0.88])
@pytest.mark.parametrize(("start", "count"), [(36, 4), (36, 1), (38, 2), (35, 3)])
def test_a_new_base_with_too_little_overlap_stops(team, factor, start, count):
    team.add("indices", STORED)
    new = [round(factor * value, 1) for value in VALUES[start : start + count]]
    said = team.refusal("indices", index_file(new, f"{2015 + start // 4}-Q{start % 4 + 1}"))
    assert "--link" in said
    assert f"{VALUES[35]:g}" in said


@pytest.mark.parametrize(
    ("start", "values"),
    [
        ("2012", [118.2, 120.1, 123.5, 126, 130.9, 135.1, 100, 102.7, 105.9, 118.3, 124]),
        ("2019", [410, 422, 431, 319]),
        ("2015-Q1", [*VALUES[:30], *(round(0.74 * value, 1) for value in VALUES[30:])]),
    ],
)
def test_a_new_base_within_a_first_file_stops(team, start, values):
    assert "If the base year changes there" in team.refusal("indices", index_file(values, start))


def test_a_fall_that_undoes_a_boom_passes(team):
    team.add("indices", index_file([100, 103, 102, 124, 151, 118, 120], "2018"))


@pytest.mark.parametrize("start", ["2020-Q3", "2021-Q1"])
def test_an_interest_rate_as_a_fraction_does_not_join_one_in_percent(team, start):
    team.add("indices", STORED, index_file([4.1, 4.2, 4.4, 4.5], series="TB3MS"))
    fractions = index_file([0.044, 0.045, 0.046], start, "TB3MS")
    assert "If the unit differs" in team.refusal("indices", fractions)


def test_older_years_on_an_older_base_stop(team):
    team.add("indices", index_file(VALUES[20:], "2020-Q1"))
    earlier = [round(1.3 * value, 1) for value in VALUES[:20]]
    assert "shares no period" in team.refusal("indices", index_file(earlier, "2015-Q1"))
    team.add("indices", index_file(VALUES[:20], "2015-Q1"))


def test_the_latest_values_all_moved_alike_never_rescale_the_history(team):
    team.add("indices", STORED)
    moved = index_file([1.02 * value for value in VALUES[33:36]], "2023-Q2")
    assert "a new base year, a revision or a typing error" in team.refusal("indices", moved)


def test_another_series_under_a_stored_name_stops(team):
    team.add("indices", STORED)
    other = [round(v * (1.1 + step % 4 / 50), 1) for step, v in enumerate(VALUES)]
    assert "most other values differ" in team.refusal("indices", index_file(other, "2015-Q1"))


@pytest.mark.parametrize("was_imported", [True, False])
def test_an_older_download_does_not_take_revisions_back(team, was_imported):
    preliminary = changed(35, VALUES[35] - 0.3, 36)
    if was_imported:
        team.add("indices", preliminary)
    team.add("indices", index_file(VALUES, "2015-Q1"))
    said = team.refusal("indices", preliminary)
    assert f"from {VALUES[35]:g} to {VALUES[35] - 0.3:g}" in said
    assert "out of date" in said


def test_a_file_on_the_earlier_base_stops(team):
    team.add("indices", STORED, index_file([value * 0.8 for value in VALUES], "2015-Q1"))
    assert "earlier base year" in team.refusal("indices", STORED)


def test_a_correction_of_one_old_value_passes(team):
    team.add("indices", STORED, index_file([VALUES[4] + 0.4], "2016-Q1"))
    assert team.series()[4] == VALUES[4] + 0.4


def test_a_slip_in_an_interest_rate_stops(team):
    rates = index_file([0.1, 0.2, 1.1, 2.6, 40.5, 4.6], series="rate")
    assert "to 40.5" in team.refusal("indices", STORED, rates)


PANELS = ["us", "us_contractors", "us_highway", "de", "uk", "brazil", "europe_annual"]


def real(panel):
    return pd.read_csv(shared(f"data/indices/{panel}.csv"), dtype={"period": str})


@pytest.mark.parametrize("panel", [*PANELS, "de_states", "us_monthly", "us_trades_monthly"])
def test_a_whole_real_panel_passes(team, panel):
    assert team.preview("indices", shared(f"data/indices/{panel}.csv")).obstacle is None


def doubts_period_by_period(team, table, start=""):
    pending = IndexImport.into(team.workspace, "set", Decisions())
    for _, rows in table.groupby(table["period"].clip(lower=start)):
        prices = {}
        for series, period, value in rows.itertuples(index=False):
            prices.setdefault(series, {})[period] = value
        pending.add("file", IndexValues(prices=prices))
    return pending.doubts


@pytest.mark.slow
def test_real_panels_raise_few_false_alarms_period_by_period(team):
    tables = list(map(real, PANELS))
    doubts = [doubt for table in tables for doubt in doubts_period_by_period(team, table)]
    assert len(doubts) <= sum(map(len, tables)) / 1000


@pytest.mark.parametrize("panel", ["us", "us_monthly", "us_trades_monthly"])
def test_lumber_in_2021_and_diesel_in_2020_pass(team, panel):
    table = real(panel).query("series in ('WPU0811', 'WPU083', 'WPU057303', 'WPU1017')")
    assert doubts_period_by_period(team, table, "2019") == []
