"""Histories as teams keep them, and the honesty of the back-test."""

import numpy as np
import pandas as pd
import pytest

import costcast
from costcast import InputError, UnavailableError
from costcast.projects.attributes import Attribute
from costcast.projects.backtest import plan_backtest
from costcast.projects.encoding import Encoder
from costcast.projects.history import Roles, read_history
from costcast.projects.models.regression import _ByColumns, _ByRows
from costcast.projects.rows import Rows
from needs import shared


def losses(report):
    return {score.name: score.loss for score in report.scores if score.kind != "model"}


def test_real_causes_beat_the_rule(prices):
    assert prices.report.backtest == "time-ordered"
    assert losses(prices.report)["forecast"] < 0.6 * losses(prices.report)["percentage"]
    assert sum(score.weight or 0 for score in prices.report.scores) == pytest.approx(1)


@pytest.mark.slow
@pytest.mark.parametrize("count", [100, 400])
def test_shuffled_prices_report_no_skill(lettings, fit_price, count):
    history = lettings(count)
    shares = np.random.default_rng(0).permutation(history["price"] / history["cost"])
    found = losses(fit_price(history.assign(price=shares * history["cost"])).report)
    assert found["forecast"] > 0.99 * found["percentage"]


def test_the_back_test_learns_from_earlier_days_only(lettings):
    history = lettings().assign(let=lambda table: table["let"].dt.to_period("M"))
    past = read_history(history, Roles(("price",), "cost", "let", [], True), None)
    in_time, blocks = plan_backtest(past)
    assert in_time
    assert all(past.rows.year[b.train].max() < past.rows.year[b.test].min() for b in blocks)


def test_a_new_project_moves_few_others_to_another_fold(lettings):
    def folds(history):
        past = read_history(history, Roles(("price",), "cost", "let", [], True), None)
        blocks = plan_backtest(past)[1]
        return {past.size[row]: k for k, block in enumerate(blocks) for row in block.test}

    history = lettings(100).drop_duplicates("let")
    before, after = folds(history.drop(history.index[40])), folds(history)
    assert set(after.values()) == set(range(5))
    assert sum(after[size] != fold for size, fold in before.items()) <= 4


def test_a_fit_repeats_and_scales_with_the_currency(lettings, fit_price, prices):
    def in_yen(table):
        return table.assign(cost=table["cost"] * 147.3, price=table["price"] * 147.3)

    steps, new = [], lettings(20, 1)
    model = fit_price(in_yen(lettings()), progress=lambda *step: steps.append(step))
    np.testing.assert_allclose(model.predict(in_yen(new)), prices.predict(new) * 147.3, rtol=1e-6)
    assert steps == [(done, 6) for done in range(1, 7)]


def test_twenty_projects_are_enough_and_nineteen_are_not(lettings, fit_price):
    assert fit_price(lettings(20)).report.backtest == "k-fold"
    with pytest.raises(InputError, match=r"19 usable.*at least 20\. Add 1 more"):
        fit_price(lettings(19))


def test_too_many_projects_are_refused(fit_price):
    with pytest.raises(InputError, match="200,000"):
        fit_price(pd.DataFrame(index=range(200_001)))


def test_a_history_without_variety_gives_its_rule():
    history = pd.DataFrame({"cost": [1000.0] * 25, "price": 50.0, "let": "2024-Q1"})
    history = history.assign(empty=np.nan, blank="", same="x", one=1)
    model = costcast.fit_lump_sum(history, price="price", size="cost", date="let")
    np.testing.assert_allclose(model.predict(history.head(1)), 50, rtol=0.05)


@pytest.mark.slow
def test_tokens_and_typing_errors_are_reported_and_do_no_harm(lettings, fit_price, prices):
    history, new = lettings(), lettings(50, 1)
    history.loc[["C1", "C2"], "price"] = 1, np.nan
    history.loc["C3", "price"] *= 6
    history.loc["C4", "let"] = pd.Timestamp("2091-03-01")
    model = fit_price(history)
    actions = {slip.label: slip.action for slip in model.report.slips}
    assert [actions[label] for label in ("C1", "C2", "C4")] == ["left out"] * 3
    assert (actions["C3"], model.report.rows_used) == ("down-weighted", 237)
    assert np.abs(np.log(model.predict(new) / prices.predict(new))).mean().max() < 0.05


@pytest.mark.parametrize(
    ("change", "options", "error", "message"),
    [
        ({"price": "n/a"}, {}, InputError, 'project C0 is "n/a"'),
        ({"let": "soon"}, {}, InputError, '"soon" is no date'),
        ({}, {"attributes": ["lane"]}, UnavailableError, 'Did you mean "lanes"'),
        ({}, {"attributes": ["price"]}, InputError, "named twice"),
        ({}, {"method": "best"}, InputError, "no method"),
        ({}, {"index": pd.DataFrame({"period": ["2020-Q1"], "value": 1})}, InputError, "2019-Q"),
    ],
)
def test_a_bad_history_is_refused(lettings, fit_price, change, options, error, message):
    with pytest.raises(error, match=message):
        fit_price(lettings(40).assign(**change), **options)


def test_among_many_categories_the_relevant_one_keeps_its_components(rng):
    values = rng.choice(list("abcdefgh"), (200, 60)).astype(object)
    attributes = tuple(
        Attribute(f"c{k}", "category", 1, categories=(*"abcdefgh",)) for k in range(60)
    )
    rates = (values[:, 59] == "a") + rng.normal(0, 0.3, 200)
    encoder, features = Encoder.learn(attributes, Rows(np.ones(200), np.zeros(200), values), rates)
    assert features.dense.shape[1] <= 241
    assert encoder.codes[59].width == 7
    assert features.terms.shape[1] == 60 * 8
    assert features.known.all()


def test_both_forms_of_the_regression_match_the_textbook(monkeypatch):
    monkeypatch.setattr("costcast.projects.models.regression._ROWS_AT_ONCE", 7)
    rng = np.random.default_rng(0)
    design, target = rng.normal(size=(30, 9)), rng.normal(size=(30, 2))
    owners, ratios = np.repeat([0, 1], [4, 5]), np.array([0.3, 2.0])
    solver = np.linalg.solve(design.T @ design + np.diag(1 / ratios[owners]), design.T)
    root = rng.uniform(0.5, 2, (30, 1))
    for form in (_ByColumns, _ByRows):
        system = form(design / root, root, target, owners)
        weights, measured = system.solve(ratios)
        np.testing.assert_allclose(weights, solver @ target)
        np.testing.assert_allclose(measured, np.bincount(owners, np.diag(solver @ design)))
        np.testing.assert_allclose(system.leverages(), np.diag(design @ solver), rtol=1e-5)


@pytest.mark.slow
def test_fewer_attributes_give_a_wider_range_that_still_holds_on_real_lettings():
    table = pd.read_csv(shared("data/bids/michigan.csv")).query("ls_contractor_staking >= 100")
    past, new = table.iloc[-1300:-500], table.iloc[-500:]
    names = ["description", "length_mi", "prequal_class", "plan_pages", "n_items", "top_items"]
    price, size = "ls_contractor_staking", "engineers_estimate"
    model = costcast.fit_lump_sum(
        past, price=price, size=size, date="letting_date", attributes=names
    )
    rule = np.abs(np.log((past[price] / past[size]).median() * new[size] / new[price])).mean()
    widths = []
    for given in (names, ["prequal_class", "n_items"], []):
        found = model.predict(new[["letting_date", size, *given]])
        assert 0.74 < new[price].between(found["p10"], found["p90"]).mean() < 0.86
        assert np.abs(np.log(found["p50"] / new[price])).mean() < rule
        widths.append(np.log(found["p90"] / found["p10"]).mean())
    assert widths == sorted(widths)


def test_p50_lies_near_a_cap_that_most_bids_sit_on(lettings, fit_price):
    history, rng = lettings(), np.random.default_rng(0)
    shares = np.where(rng.random(240) < 0.7, 0.1, rng.uniform(0.01, 0.1, 240))
    new = lettings(50, 1)
    found = fit_price(history.assign(price=shares * history["cost"])).predict(new)
    assert (found["p50"] / new["cost"]).median() == pytest.approx(0.1, rel=0.05)
    logs = np.log(found)
    assert (logs["p90"] - logs["p50"] < (logs["p50"] - logs["p10"]) / 2).all()
