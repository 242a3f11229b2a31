"""What holds for every subject's stored predictor."""

import json
import subprocess
import sys
from datetime import date

import numpy as np
import pytest

from costcast import InputError, UnavailableError
from costcast.projects.predictor import load_predictor
from costcast.projects.report import ProjectReport

DAY = date(2024, 6, 1)


@pytest.fixture(params=["prices", "ratios", "costs"])
def model(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def table(model, lettings, buildings):
    whole = buildings(30, 1) if model.predictor.size.name == "area" else lettings(30, 1)
    whole = whole.drop(columns="price", errors="ignore")
    for step, attribute in enumerate(model.predictor.attributes, 2):
        whole[attribute.name] = whole[attribute.name].where(np.arange(30) % step > 0)
    return whole


def projects_of(predictor, table):
    rows = table[[attribute.name for attribute in predictor.attributes]].to_dict("records")
    sizes, days = table[predictor.size.name], table[predictor.date_name].dt.date
    return list(map(predictor.project, sizes, days, rows))


def test_a_stored_predictor_gives_the_numbers_of_python(model, table):
    facts, arrays = model.predictor.stored()
    assert all(array.dtype.kind in "biuf" for array in arrays.values())
    loaded = load_predictor(json.loads(json.dumps(facts, allow_nan=False)), arrays)
    projects = projects_of(loaded, table)
    assert (loaded.quantiles(projects, 0.9) == model.predict(table)["p90"]).all()
    assert loaded.comparables(projects[1], 3) == model.predictor.comparables(projects[1], 3)
    assert ProjectReport.model_validate_json(model.report.model_dump_json()) == model.report


ON_NUMPY_ALONE = """
import datetime, json, pathlib, sys, numpy
from costcast.projects.predictor import load_predictor
for file in sorted(pathlib.Path().glob("*.json")):
    predictor = load_predictor(json.loads(file.read_text()), numpy.load(file.with_suffix(".npz")))
    print(predictor.working(predictor.project(5000, datetime.date(2024, 6, 1), {})).p50.hex())
assert not {"pandas", "scipy", "sklearn"} & set(sys.modules)
"""


def test_stored_predictors_run_on_numpy_alone(prices, ratios, costs, paper_models, tmp_path):
    predictors = [model.predictor for model in (prices, ratios, costs, *paper_models.values())]
    for number, predictor in enumerate(predictors):
        facts, arrays = predictor.stored()
        (tmp_path / f"{number}.json").write_text(json.dumps(facts))
        np.savez(tmp_path / f"{number}.npz", **arrays)
    command = [sys.executable, "-c", ON_NUMPY_ALONE]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    expected = [each.working(each.project(5000, DAY, {})).p50.hex() for each in predictors]
    assert (run.stderr, run.stdout.split()) == ("", expected)


def test_a_part_from_a_later_release_is_refused():
    with pytest.raises(UnavailableError, match="Upgrade Costcast"):
        load_predictor({"kind": "Oracle", "fields": {}}, {})


def test_a_project_does_not_depend_on_its_batch(model, table):
    alone = np.vstack([model.predict(table.iloc[[row]]) for row in range(len(table))])
    np.testing.assert_allclose(alone, model.predict(table), rtol=1e-9)
    assert model.predict(table.iloc[:0]).empty


def test_quantiles_rise_with_the_level(model, table):
    levels = np.arange(1, 100) / 100
    for project in projects_of(model.predictor, table)[:4]:
        assert (np.diff(model.predictor.quantiles([project] * 99, levels)) > 0).all()
    with pytest.raises(InputError, match=r"0\.01 to 0\.99"):
        model.predictor.quantiles([project], 0.999)


def test_no_answer_jumps_with_size(model, table):
    predictor = model.predictor
    known = table.iloc[1][[attribute.name for attribute in predictor.attributes]].to_dict()
    sizes = np.geomspace(predictor.size.low / 10, predictor.size.high * 10, 1500)
    logs = np.log(predictor.quantiles([predictor.project(s, DAY, known) for s in sizes], 0.8))
    assert np.abs(np.diff(logs) / np.diff(np.log(sizes))).max() < 2


def test_drivers_multiply_to_p50(model, table):
    for project in projects_of(model.predictor, table)[:8]:
        working = model.predictor.working(project)
        product = working.baseline * np.prod([driver.factor for driver in working.drivers])
        assert product == pytest.approx(model.predictor.quantiles([project], 0.5)[0], rel=1e-12)
        assert product == pytest.approx(working.p50, rel=1e-12)


def test_ranges_widen_with_time_and_end_after_fifteen_years(model):
    predictor, size = model.predictor, model.predictor.size.median
    projects = [predictor.project(size, date(year, 6, 1), {}) for year in (2024, 2030, 2038)]
    low, middle, high = (predictor.quantiles(projects, level) for level in (0.1, 0.5, 0.9))
    assert (np.diff(high / low) > 0).all()
    assert 0.7 < middle[-1] / middle[0] < 1.4
    assert predictor.date_name in predictor.working(projects[-1]).warnings
    with pytest.raises(InputError, match="more than 15 years"):
        predictor.project(size, date(2040, 1, 1), {})


def test_attributes_are_read_as_people_type_them(prices):
    project = prices.predictor.project
    clean = project(1e6, DAY, {"Work type": "Bridge", "lanes": 2.0, "district": "3"})
    typed = {" work  TYPE": "bridge ", "Lanes": "2", "district": 3.0, "scope": " "}
    assert project(1e6, DAY, typed) == clean
    kinds = [attribute.kind for attribute in prices.predictor.attributes]
    assert kinds == ["category", "number", "category", "text"]


@pytest.mark.parametrize(
    ("size", "typed", "error", "message"),
    [
        (1e6, {"lane": None}, UnavailableError, 'Did you mean "lanes"'),
        (1e6, {"lanes": "two"}, InputError, '"two"'),
        (1e6, {"lanes": "inf"}, InputError, "is a number"),
        (1e6, {"lanes": 2, "LANES": 3}, InputError, "twice"),
        (0, {}, InputError, "above zero"),
    ],
)
def test_a_bad_project_is_refused(prices, size, typed, error, message):
    with pytest.raises(error, match=message):
        prices.predictor.project(size, DAY, typed)


def test_a_misspelt_column_is_never_ignored(prices, lettings):
    with pytest.raises(UnavailableError, match=r'Project C0.*Did you mean "lanes"'):
        prices.predict(lettings(3).rename(columns={"lanes": "lane"}))


def test_a_project_outside_the_history_is_flagged(prices):
    predictor = prices.predictor
    odd = predictor.project(1e10, DAY, {"lanes": 40, "Work type": "Brige", "district": 1})
    warnings = predictor.working(odd).warnings
    assert set(warnings) == {"cost", "lanes", "Work type"}
    assert 'Did you mean "Bridge"' in warnings["Work type"]


def test_the_working_names_the_true_causes(prices):
    known = {"Work type": "Bridge", "district": 2, "scope": "Repairs with night closures"}
    factors = dict(prices.predictor.working(prices.predictor.project(1e6, DAY, known)).drivers)
    assert factors["Work type"] > 1.3
    assert factors["scope"] > 1.15
    assert factors["district"] == pytest.approx(1, abs=0.1)


def test_a_past_project_is_its_own_nearest_comparable(prices, lettings):
    past = lettings().dropna().iloc[[7]]
    found = prices.predictor.comparables(projects_of(prices.predictor, past)[0], 5)
    own, row = found[0], past.iloc[0]
    assert (own.label, own.day, own.value) == (row.name, row["let"].date(), row["price"])
    assert (own.adjusted, own.similarity) == pytest.approx((row["price"], 1), rel=1e-4)
    assert {each.attributes["Work type"] for each in found} == {row["Work type"]}
    assert (np.diff([each.similarity for each in found]) <= 0).all()


@pytest.mark.slow
def test_an_attribute_is_also_found_by_the_label_that_templates_show(lettings, fit_price):
    history = lettings(20).rename(columns={"lanes": "deck_area_sqft"})
    predictor = fit_price(history, attributes=["deck_area_sqft"]).predictor
    named = predictor.project(1e6, DAY, {"deck_area_sqft": 3})
    assert predictor.project(1e6, DAY, {"Deck area (sq ft)": 3}) == named
    assert 3 in named.values
