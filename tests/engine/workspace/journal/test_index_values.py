"""How a file's series join those that are stored."""

from itertools import pairwise

import pytest
from pytest import approx

import costcast
from commands import add_settings
from costcast.editions.attribution import steps_between
from costcast.imports.undo import undo
from costcast.sample import sample_workspace
from costcast.workspace.datasets import Key
from costcast.workspace.journal import Journal
from costcast.workspace.refresh import refresh
from importer import Importer, index_file, rising

OLD = [100, 101, 102, 103, 104, 105]
LONG = rising(24, 80)
VIEW = '[views.Steel]\nvalues = { 2026-Q4 = 108, 2027-Q4 = 112 }\nreason = "Outlook"'
CALL = ("ESCALATE", 1e6, "Steel", "2025-Q4", "2027-Q4")


def steps(values):
    return [later / earlier for earlier, later in pairwise(values)]


def scaled(values, factor):
    return [round(value * factor, 1) for value in values]


def test_a_file_imported_twice_adds_no_entry(team):
    team.add("indices", index_file(OLD))
    before = team.stored()
    team.add("indices", index_file(OLD))
    assert (team.last.changes, team.stored()) == ("0 values added, 0 revised", before)


def test_a_later_file_revises_and_extends_and_shows_what_it_revises(team):
    team.add("indices", index_file(OLD))
    team.add("indices", index_file([104, 106, 107], "2021-Q1", "STEEL"))
    assert team.series() == [100, 101, 102, 103, 104, 106, 107]
    assert team.last.remarks() == ["Revised Steel 2021-Q2: 105 to 106"]


def test_a_blank_erases_nothing(team):
    team.add("indices", index_file(OLD))
    team.add("indices", index_file([103, "", "n/a", 106], "2020-Q4"))
    assert team.series() == [*OLD, 106]


def test_a_new_base_year_is_linked(team):
    team.add("indices", index_file(OLD), index_file([51.5, 52, 52.5, 53], "2020-Q4"))
    assert team.series() == approx([50, 50.5, 51, 51.5, 52, 52.5, 53])
    assert "multiplied by 0.5" in team.last.remarks()[0]


@pytest.mark.parametrize("factor", [0.75, 0.95, 0.992, 1.3])
def test_a_new_base_with_new_weights_leaves_the_published_steps(team, factor):
    new = [value * factor * 0.998**place for place, value in enumerate(LONG[12:])]
    team.add("indices", index_file(LONG), index_file(new, "2023-Q1"))
    assert steps(team.series()) == approx(steps(LONG[:13]) + steps(new))


def test_a_whole_series_on_a_new_base_is_one_record_and_its_revision_another(team):
    new = [*scaled(LONG[:-1], 0.8), 83]
    data = team.add("indices", index_file(LONG), index_file(new))
    assert team.series() == new
    assert [(each.period, each.was, each.now) for each in data.revisions] == [
        (None, 100, approx(80, abs=0.05)),
        ("2025-Q4", LONG[-1], 83),
    ]


def test_a_slip_where_two_bases_meet_does_not_set_the_link(team):
    new = index_file([60] + [value / 2 for value in LONG[13:]], "2023-Q1")
    team.add("indices", index_file(LONG), new, accept=True)
    assert team.series()[:12] == approx([value / 2 for value in LONG[:12]])


@pytest.mark.parametrize("name", ["", "steel"])
def test_a_users_link_joins_a_new_base_with_no_overlap_and_is_checked_too(team, name):
    team.add("indices", index_file(LONG[:20]))
    new = index_file([value / 2 for value in LONG[20:]], "2025-Q1")
    assert "look wrong" in team.refusal("indices", new, links={name: 2})
    assert "names no series" in team.refusal("indices", new, links={"stele": 0.5})
    team.add("indices", new, links={name: 0.5})
    team.add("indices", new, links={name: 0.5})
    assert team.series() == approx([value / 2 for value in LONG])


@pytest.mark.parametrize(
    ("file", "reason"),
    [
        (index_file([100], "2022-01"), "stored as quarterly"),
        (index_file([100], "2022-01", "Wood"), '"Wood" is monthly'),
        (index_file([100, 0], series="Wood"), "is 0 in 2020-Q2"),
        ("series,period,value\n" + "".join(f"s{n},2020-Q1,1\n" for n in range(500)), "is 500"),
    ],
)
def test_a_file_that_cannot_join_changes_nothing(team, file, reason):
    team.add("indices", index_file(OLD))
    assert reason in team.refusal("indices", file, accept=True)


def test_replace_drops_the_prices_that_the_file_lacks_until_it_is_undone(team):
    files = index_file(OLD), index_file(OLD, series="Wood"), index_file(OLD, series="cpi")
    before = team.add("indices", *files)
    after = team.add("indices", index_file([53, 54], "2021-Q3"), replace=True)
    assert (after.prices, after.macro) == ({"Steel": {"2021-Q3": 53, "2021-Q4": 54}}, before.macro)
    assert "Dropped: Wood." in team.last.remarks()
    undo(team.journal(), None)
    assert team.data() == before


def test_macro_series_and_labels_are_recognised_among_plain_files(team):
    macro = index_file(OLD, series="CPI"), index_file([-0.5, 0], series="rate")
    assert "add --as-trades" in team.refusal("indices", *macro)
    assert "no such series" in team.refusal("indices", "series,label\nWPU1,Steel\n")
    data = team.add("indices", "series,label\nwpu1,Steel\n", *macro, index_file(OLD, series="WPU1"))
    assert (list(data.prices), data.labels) == (["WPU1"], {"WPU1": "Steel"})
    assert (list(data.macro), data.macro["rate"]) == (
        ["cpi", "rate"],
        {"2020-Q1": -0.5, "2020-Q2": 0},
    )


def test_a_cpi_that_is_stored_as_a_trade_stays_one(team):
    team.add("indices", index_file(OLD[:5], series="CPI"), as_trades=True)
    assert team.add("indices", index_file(OLD, series="CPI")).macro == {}
    assert team.series("CPI") == OLD


def nameless(values, start="2020-Q1"):
    return index_file(values, start).replace("Steel,", "").replace("series,", "")


def test_a_series_without_a_name_is_known_by_its_values(team):
    team.add("indices", nameless(LONG[:20]), called="roofs (2)")
    team.add("indices", nameless(LONG[:22]), called="download")
    team.add("indices", nameless(scaled(LONG[:23], 2)), called="export")
    assert {name: len(each) for name, each in team.data().prices.items()} == {"roofs": 23}
    other = nameless([round(90 * 1.02**step, 1) for step in range(23)])
    assert "--series-name" in team.refusal("indices", other, called="roofs")
    last = nameless([2 * LONG[23]], "2025-Q4")
    assert "--series-name" in team.refusal("indices", last, called="roofs")
    team.add("indices", last, series_name="Roofs")
    data = team.add("indices", other, called="walls")
    assert {name: len(each) for name, each in data.prices.items()} == {"roofs": 24, "walls": 23}


@pytest.mark.parametrize("replace", [False, True])
def test_a_house_view_follows_its_series_to_a_new_base_and_back(team, replace):
    team.add("indices", index_file(LONG))
    add_settings(team.workspace.folder, VIEW)
    team.add("indices", index_file(scaled(LONG, 0.8)), replace=replace)
    assert "written on an earlier base year" in refresh(team.workspace).notes[0]
    assert costcast.calc(*CALL) == approx(1e6 * 112 / LONG[-1], rel=1e-12)
    undo(team.journal(), None)
    assert refresh(team.workspace).notes == []
    assert costcast.calc(*CALL) == approx(1e6 * 112 / LONG[-1], rel=1e-12)


@pytest.mark.slow
def test_a_new_base_under_a_view_is_no_cause_of_change(team):
    team.add("indices", index_file(LONG))
    add_settings(team.workspace.folder, VIEW)
    old = refresh(team.workspace).edition
    team.add("indices", index_file([value / 2 for value in LONG]))
    for cause, edition in steps_between(old, refresh(team.workspace).edition):
        trade = edition.catalogue.find("Steel")
        start, end = trade.median[0, [trade.span[1], trade.span[1] + 8]]
        assert end / start == approx(112 / LONG[-1]), cause


def test_a_view_of_a_yearly_index_takes_years_only(team):
    team.add("indices", index_file(rising(20), "2006"))
    add_settings(team.workspace.folder, '[views.Steel]\nvalues = { 2027 = 130 }\nreason = "x"')
    refresh(team.workspace)
    assert costcast.calc("PRICEINDEX", "Steel", 2027) == approx(130)
    path = team.workspace.folder / "costcast.toml"
    path.write_text(path.read_text().replace("{ 2027 = 130", "{ 2027-Q4 = 130"))
    with pytest.raises(costcast.InputError, match="the index is yearly"):
        refresh(team.workspace)


def test_a_view_is_on_the_new_base_once_all_its_values_are_written_again(team):
    team.add("indices", index_file(LONG))
    add_settings(team.workspace.folder, VIEW)
    team.add("indices", index_file([value * 0.9 for value in LONG]))
    path = team.workspace.folder / "costcast.toml"
    path.write_text(path.read_text().replace("= 112", "= 102"))
    with pytest.raises(costcast.InputError, match=r'the older are "2026-Q4" = 97\.2'):
        refresh(team.workspace)
    path.write_text(path.read_text().replace("= 108", "= 97.2"))
    refresh(team.workspace)
    assert costcast.calc(*CALL) == approx(1e6 * 102 / (0.9 * LONG[-1]))


@pytest.mark.parametrize("name", ["../us", "a/b", "", "con", "c:x", "x" * 41])
def test_a_name_cannot_leave_the_workspace(team, name):
    with pytest.raises(costcast.InputError, match="cannot name a data set"):
        Journal.open(team.workspace, Key("indices", name))


def test_real_data_never_joins_the_demos(team):
    demo = Importer(team.folder, sample_workspace())
    assert "simulated" in demo.refusal("indices", index_file(OLD))
