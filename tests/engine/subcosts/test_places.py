"""Location factors: their import, LOCATIONFACTOR, and buildings that are levelled by them."""

from datetime import date
from functools import partial

import numpy as np
import pytest
from pytest import approx

import costcast
from commands import add_settings, run
from costcast import CostcastError, InputError
from costcast.imports.places import import_places, read_places
from costcast.places import Places
from costcast.tables.options import ReadOptions
from costcast.workspace.refresh import refresh
from importer import Importer

TABLE = """\
City cost indices (invented)

State,City,Materials,Labour,Total
MA,Boston,101,140,120
,Springfield,98,104,100
IL,Springfield,97,99,96
,Peoria,95,80,
,Cairo,90,70,80
"""
FACTORS = {"Boston, MA": 120, "Springfield, MA": 100, "Springfield, IL": 96, "Cairo, IL": 80}


def add_places(team, text, **options):
    (path := team.folder / "places.csv").write_text(text, "utf-8")
    given = read_places(path, ReadOptions())
    return import_places(
        team.workspace, path, given, **{"replace": False, "accept": False} | options
    )


@pytest.fixture(scope="module")
def calc(tmp_path_factory):
    """Simulated buildings that cost 2,000 a unit where the factor is 100."""
    team, random = Importer(tmp_path_factory.mktemp("places")), np.random.default_rng(0)
    rows = ["id,City,Floor area,Structure,Roofing"]
    for number, city in enumerate(["Boston"] * 18 + ["Cairo"] * 11 + ["Nowhere"]):
        area = round(random.uniform(1000, 5000))
        cost = 20 * area * (80 if city == "Cairo" else 120) * random.lognormal(0, 0.02)
        rows.append(f"B{number},{city},{area},{0.75 * cost:.0f},{0.25 * cost:.0f}")
    team.add("subcosts", "\n".join(rows) + "\n")
    add_places(team, TABLE)
    refresh(team.workspace)
    return partial(costcast.calc, workspace=team.workspace.folder)


def test_a_curly_apostrophe_makes_no_other_place(tmp_path):
    team = Importer(tmp_path)
    add_places(team, "Place,Factor\nCoeur d'Alene,95\nSt. John\u2019s,110\n")
    add_places(team, "Place,Factor\nCoeur d\u2019Alene,97\nSt John's,111\n")
    places = Places(team.workspace.settings().places)
    assert places.factors == {"Coeur d'Alene": 97, "St. John\u2019s": 111}
    assert (places.factor("coeur d\u2019alene"), places.factor("St. John's")) == (97, 111)
    with pytest.raises(InputError, match="an earlier row 95"):
        add_places(team, "Place,Factor\nO'Fallon,95\nO\u2019Fallon,99\n")


@pytest.mark.parametrize("factor", ["#DIV/0!", "ca. 95"])
def test_a_first_factor_that_is_no_number_is_refused(tmp_path, factor):
    with pytest.raises(InputError, match="not a number"):
        add_places(
            Importer(tmp_path), f"Place,Factor\nAda,{factor}\nBoise,95\nCairo,90\nDover,99\n"
        )


def test_the_command_stores_the_table_and_keeps_the_settings_comments(tmp_path):
    team = Importer(tmp_path)
    add_settings(team.workspace.folder, "# Our own remark")
    (tmp_path / "places.csv").write_text(TABLE)
    assert "4 places added" in run(
        tmp_path, "import", "places", "places.csv", "--workspace", "team"
    )
    assert team.workspace.settings().places == FACTORS
    assert "# Our own remark" in (team.workspace.folder / "costcast.toml").read_text()


@pytest.mark.parametrize(
    ("rows", "added"),
    [
        (",Total,391,493,396\n", {}),
        ("Grand total,,391,493,396\n", {}),
        (",National average,100,100,100\n", {"National average": 100}),
        (",National City,100,100,99\n", {"National City, IL": 99}),
    ],
)
def test_a_total_is_no_place_and_the_national_average_is_in_no_state(tmp_path, rows, added):
    (path := tmp_path / "places.csv").write_text(TABLE + rows, "utf-8")
    assert read_places(path, ReadOptions()) == FACTORS | added


def test_a_blank_state_stays_blank_where_every_other_row_has_its_own(tmp_path):
    (path := tmp_path / "places.csv").write_text(
        "City,State,Factor\nBoston,MA,114\nLowell,MA,109\nGuam,,131\n", "utf-8"
    )
    assert list(read_places(path, ReadOptions())) == ["Boston, MA", "Lowell, MA", "Guam"]


def test_a_later_table_revises_and_adds_and_erases_nothing(tmp_path):
    add_places(team := Importer(tmp_path), TABLE)
    said = add_places(
        team, 'Place;Factor\nboston, ma;122,5\n"Zoë\'s ""Bay"" = 1";101\nCairo, IL;\n'
    )
    assert said[0] == "Revised Boston, MA: 120 to 122.5"
    assert team.workspace.settings().places == FACTORS | {
        "Boston, MA": 122.5,
        'Zoë\'s "Bay" = 1': 101,
    }
    add_places(team, "Place,Factor\nTown,1.1\nCity,1.3\n", replace=True)
    assert team.workspace.settings().places == {"Town": 1.1, "City": 1.3}


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("Place,Factor\nTown,1.1\nCity,1.3\n", "stored scale"),
        ("Place,Factor\nTown,110\nCity,1300\nPort,99\n", '"City" is 1300'),
        ('Place,Factor\n"Boston, MA",210\nTown,100\n', "from 120 to 210"),
        ("Place,Factor\nTown,110\nTown,90\n", "an earlier row 110"),
        ("Place,Factor\nTown,110\nCity,-5\n", "above zero"),
        ("Place,2025,2026\nTown,110,111\nCity,90,92\n", "column is not clear"),
    ],
)
def test_a_table_that_looks_wrong_changes_nothing(tmp_path, text, reason):
    add_places(team := Importer(tmp_path), TABLE)
    with pytest.raises(InputError, match=reason):
        add_places(team, text)
    assert team.workspace.settings().places == FACTORS


def test_a_factor_is_the_ratio_of_two_places(calc):
    assert calc("LOCATIONFACTOR", "boston", ["Cairo", "Springfield MA"]) == [
        [80 / 120],
        [100 / 120],
    ]
    assert calc("EXPLAIN", "LOCATIONFACTOR", "boston", "Cairo")[0] == ["From", 120, "Boston, MA"]


@pytest.mark.parametrize(
    ("place", "reason"), [("Springfield", "more than one place"), ("Bostn", '"Boston, MA"')]
)
def test_a_place_that_is_not_clear_is_an_error(calc, place, reason):
    with pytest.raises(CostcastError, match=reason):
        calc("LOCATIONFACTOR", place, "Cairo")
    with pytest.raises(CostcastError, match=reason):
        calc("SUBCOSTS", "set", 3000, "2026-06", "City", place)


def test_buildings_are_priced_in_any_place_of_the_table(calc):
    def total(place, level="P50"):
        return calc("SUBCOSTS", "set", 3000, "2026-06", "City", place, level)[-1][1]

    assert total("Springfield, MA") == approx(3000 * 2000, rel=0.02)
    assert total("Cairo") == approx(total("Boston") * calc("LOCATIONFACTOR", "Boston", "Cairo"))
    assert total(None) == total("Boston")
    assert total("Cairo", "P90") / total("Cairo", "P10") < 1.15


def test_the_working_and_the_comparables_show_the_place(calc):
    call = ("SUBCOSTS", "set", 3000, "2026-06", "City", "Springfield, MA")
    assert {row[0]: row[1] for row in calc("EXPLAIN", *call)}["Factor: City"] == approx(100 / 120)
    for _, _, size, built, adjusted, *_, city in calc("COMPARABLES", *call)[1:]:
        assert built / size == approx(1600 if city == "Cairo" else 2400, rel=0.06)
        assert adjusted / size == approx(2000, rel=0.06)


def test_comparables_keep_their_own_places_where_a_total_is_unknown(buildings, fit_costs):
    history = buildings(24).assign(city=["Boston", "Cairo"] * 12)
    history.loc[[1, 4, 7], "services"] = np.nan
    predictor = fit_costs(history, place="city", location_factors=FACTORS).predictor
    found = predictor.comparables(predictor.project(3000, date(2024, 1, 1), {}), 24)
    assert {past.label: past.attributes["city"] for past in found} == dict(history.dropna()["city"])
