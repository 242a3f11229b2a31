"""Lump sums with a schedule of quantities and a cap, on simulated histories with known causes."""

import json
from datetime import date

import joblib
import numpy as np
import pandas as pd
import pytest

import costcast
from costcast.errors import InputError
from costcast.lumpsums.pay_items import Listing, PayItems
from costcast.projects.cap import learn_cap
from costcast.projects.predictor import load_predictor
from scheduled import contracts


def fit(history, **options):
    return costcast.fit_lump_sum(history, price="price", size="cost", date="let", **options)


def loss(model, projects):
    return np.abs(np.log(model.predict(projects)["p50"] / projects["price"])).mean()


@pytest.fixture(scope="module")
def model():
    return fit(contracts(100))


def test_a_schedule_narrows_the_error_and_the_range_holds(model):
    new = contracts(300, seed=1).assign(let=pd.Timestamp("2022-12-01"))
    bare = new.drop(columns="schedule")
    assert loss(model, new) < 0.5 * loss(model, bare)
    for projects in (new, bare, new.drop(columns="district")):
        found = model.predict(projects)
        assert 0.7 < new["price"].between(found["p10"], found["p90"]).mean() < 0.92
    (table,) = model.report.tables
    assert table.rows[0][2] < table.rows[1][2] == model.report.scores[0].loss


@pytest.mark.slow
def test_without_a_schedule_the_answer_is_that_of_a_history_without_any(model):
    new, plain = contracts(4, seed=2), fit(contracts(100).drop(columns="schedule"))
    new["schedule"] = [None, {}, {"Moon rock": 3}, new["schedule"][3]]
    found, expected = model.predict(new), plain.predict(new)
    assert np.allclose(found[:3], expected[:3], rtol=1e-12)
    assert np.allclose(found[3:], model.predict(new[3:]), rtol=1e-12)
    assert not np.allclose(found[3:], expected[3:], rtol=0.01)


def test_the_price_is_smooth_in_size(model):
    new = contracts(1, seed=3).iloc[[0] * 400].assign(cost=np.geomspace(1e6, 1.5e6, 400))
    assert np.abs(np.diff(np.log(model.predict(new)["p50"]))).max() < 0.004


def test_a_stored_model_gives_the_same_prices(model):
    facts, arrays = model.predictor.stored()
    both = model.predictor, load_predictor(json.loads(json.dumps(facts)), arrays)
    project, schedule = both[0].project(1e6, date(2023, 1, 9), {}), contracts(1)["schedule"][0]
    first, second = (each.curves([each.with_schedule(project, schedule)]) for each in both)
    assert np.array_equal(first, second)


@pytest.mark.slow
def test_two_processes_store_the_same_model(model):
    with joblib.parallel_config("loky", n_jobs=2):
        facts, arrays = fit(contracts(100)).predictor.stored()
    expected_facts, expected = model.predictor.stored()
    assert sum(each.nbytes for each in arrays.values()) < 1.1 * sum(
        each.nbytes for each in expected.values()
    )
    both = load_predictor(facts, arrays), load_predictor(expected_facts, expected)
    project, schedule = both[0].project(1e6, date(2023, 1, 9), {}), contracts(1)["schedule"][0]
    first, second = (each.curves([each.with_schedule(project, schedule)]) for each in both)
    assert np.allclose(first, second, rtol=1e-12)


@pytest.mark.slow
@pytest.mark.parametrize(("given", "is_used"), [(19, False), (30, True)])
def test_only_the_latest_projects_have_schedules(given, is_used):
    history = contracts(160)
    history["schedule"] = [None] * (160 - given) + history["schedule"].tolist()[-given:]
    fitted = fit(history, attributes=["schedule"])
    assert (fitted.predictor.scheduled is not None) == is_used
    assert any("Schedules are not used" in note for note in fitted.report.notes) != is_used
    if is_used:
        assert fitted.predictor.scheduled.rows_tested == given


@pytest.mark.parametrize(
    ("schedule", "reason"),
    [({"0202-10": -1}, "-1"), ({"0202-10": "ten"}, "ten"), ({" ": 1}, "no pay"), ("x", "not a")],
)
def test_a_bad_schedule_names_its_project(model, schedule, reason):
    new = contracts(2)
    new["schedule"] = [new["schedule"][0], schedule]
    with pytest.raises(InputError, match=f"roject 1.*{reason}"):
        model.predict(new)


def test_items_are_found_as_people_type_them():
    listings = [Listing("0202", "Excavation, Earth", False), Listing("10", "Mobil., Max", True)]
    items = PayItems.learn([{"0202": 5, "10": 1}], listings)
    typed = (202, " 0202 ", "EXCAVATION EARTH", "0202 - Excavation, Earth", "Excavation Earth (CY)")
    read = items.read(dict.fromkeys((*typed, "Mobil, Max$9,000.00", "Excavation, Rock"), 2))
    assert (read.items.tolist(), read.quantities.tolist()) == ([0, -1], [10, 2])
    assert read.unknown == ("Excavation, Rock",)
    assert items.is_lump_sum("Mobil, Max$9,000.00 (LSUM)")
    assert not items.is_lump_sum("Excavation, Earth (CY)")
    assert set(read.families[read.owners == 1]) < set(read.families[read.owners == 0])
    assert set(read.families[read.owners == 1])


def capped_shares(count, seed=0):
    rng = np.random.default_rng(seed)
    return np.minimum(0.11 * np.exp(rng.normal(0, 0.7, count)), rng.uniform(0.1, 0.11, count))


@pytest.mark.slow
def test_a_cap_is_learnt_from_the_bids_that_sit_on_it():
    history = contracts(140).drop(columns="schedule")
    fitted = fit(history.assign(price=history["cost"] * capped_shares(140)))
    new = contracts(100, seed=1)
    shares = fitted.predict(new).div(new["cost"], axis=0)
    assert shares["p50"].max() < 0.102 < shares["p90"].median()
    assert shares["p90"].max() < 0.11
    assert "sit on a cap" in fitted.report.notes[0]


def test_no_cap_is_found_where_there_is_none():
    rng = np.random.default_rng(0)
    for count in (20, 40, 300):
        for deviation in (0.02, 0.1, 0.3, 1):
            assert all(learn_cap(rng.normal(0, deviation, count)) is None for _ in range(20))
    lifted = np.append(capped_shares(270), 2 * capped_shares(30))
    assert learn_cap(np.log(lifted)) is None
