import numpy as np
import pytest
from pytest import approx
from sklearn.decomposition import PCA
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LinearRegression, RidgeCV
from sklearn.neighbors import KNeighborsRegressor
from statsmodels.stats.outliers_influence import variance_inflation_factor

from costcast.lumpsums.paper import pipeline
from costcast.lumpsums.paper.boruta import important
from costcast.lumpsums.paper.design import learn_design, learn_wording, uninflated
from costcast.lumpsums.paper.model import KEY_WORDS, Stack
from costcast.lumpsums.paper.smote import rebalanced
from costcast.projects.attributes import Attribute
from costcast.projects.rows import Rows
from paper_fits import fit

TEXT = (Attribute("notes", "text", 1),)


def worded(texts):
    return Rows(np.ones(len(texts)), np.zeros(len(texts)), np.array(texts, dtype=object)[:, None])


def test_stored_regressors_equal_the_library(rng):
    inputs, new = rng.normal(size=(80, 4)), rng.normal(size=(30, 4))
    prices, new = 1e5 * np.exp(inputs[:, 0]), np.vstack([new, inputs[:5]])
    library = [*pipeline.forests(), KNeighborsRegressor(weights="distance"), LinearRegression()]
    expected = np.column_stack([each.fit(inputs, prices).predict(new) for each in library])
    stored = pipeline.base_regressors(inputs, prices)
    assert np.hstack([each(new) for each in stored]) == approx(expected, rel=1e-6)
    answers, actual = expected[:, :3], 1e5 * np.exp(new[:, 0])
    ridge = RidgeCV(actual.var() * np.logspace(-1, 2, 4)).fit(answers, actual)
    stack = Stack(stored[:3], pipeline.ridge_blend(answers, actual))
    assert stack(new)[:, 0] == approx(ridge.predict(answers), rel=1e-5)


def test_stored_text_components_equal_the_library(rng):
    words = [f"w{a}{b}" for a in "abcdef" for b in "uvwxy"]
    past, new = ([" ".join(rng.choice(words, 12)) for _ in range(n)] for n in (60, 10))
    weigher = TfidfVectorizer().fit(past)
    reducer = PCA(21).fit(weigher.transform(past).toarray())
    expected = reducer.transform(weigher.transform(new).toarray())
    assert learn_wording(TEXT, worded(past))(worded(new))[:, -21:] == approx(expected, abs=1e-8)


def test_key_words_are_counted_in_all_their_forms():
    rows = worded(["Stage 1: STAGING behind Temporary  Barriers; backstage detours", None])
    found, count = learn_wording(TEXT, rows)(rows), len(KEY_WORDS)
    counts = dict(zip(KEY_WORDS, found[0, 1 + count :], strict=True))
    assert {word: n for word, n in counts.items() if n} == {
        "temporary barrier": 1,
        "stage": 2,
        "detour": 1,
    }
    assert not found[1].any()


def test_vif_filter_agrees_with_statsmodels_and_spares_the_cost(rng):
    base = rng.normal(size=(200, 5))
    near = base[:, 1] + base[:, 2] + 0.1 * rng.normal(size=200)
    inputs = np.column_stack([base, base[:, 0], near])
    inputs = (inputs - inputs.mean(axis=0)) / inputs.std(axis=0)
    kept = uninflated(inputs)
    assert kept.tolist() == [0, 1, 2, 3, 4]
    assert max(variance_inflation_factor(inputs[:, kept], k) for k in range(5)) <= 10
    assert variance_inflation_factor(inputs[:, [*kept, 6]], 5) > 10


def test_smote_makes_rare_prices_between_their_neighbours(rng):
    cost = np.exp(rng.normal(size=300))
    inputs, prices = np.column_stack([cost, rng.integers(0, 2, 300)]), 3 * cost
    made, made_prices = rebalanced(inputs, prices, rng)
    first, third = np.quantile(prices, [0.25, 0.75])
    whisker = third + 1.5 * (third - first)
    assert np.sum(made_prices > whisker) == 3 * np.sum(prices > whisker)
    assert np.sum(made_prices <= whisker) < np.sum(prices <= whisker)
    assert made_prices == approx(3 * made[:, 0])
    assert made_prices.max() == prices.max()
    assert set(made[:, 1]) == {0, 1}


def test_boruta_keeps_the_telling_variables_in_order(rng):
    inputs = rng.normal(size=(250, 15))
    prices = 3 * inputs[:, 7] + 2 * np.abs(inputs[:, 2]) + 0.3 * rng.normal(size=250)
    assert important(inputs, prices, rng).tolist() == [7, 2]


def test_equal_costs_leave_no_small_segment():
    assert len(pipeline.segment_borders(np.arange(300.0), 5)) == 4
    costs = np.append(np.ones(220), np.arange(2.0, 82))
    assert np.bincount(np.digitize(costs, pipeline.segment_borders(costs, 5))).min() >= 40


def test_no_made_row_comes_from_a_row_that_ranks_the_regressors(rng, monkeypatch):
    """Prices name their rows, so each fold's sample can be traced to the rows it was made from."""
    rows = Rows(rng.uniform(1, 2, 60), np.zeros(60), np.empty((60, 0), dtype=object))
    prices, sources, ranked = np.exp(rng.normal(size=60)), [], []
    cross_fitted = pipeline._cross_fitted

    def traced(inputs, given, rng):
        sources.append(set(given))
        return rebalanced(inputs, given, rng)

    def watched(samples, inputs, given, folds):
        ranked.extend(set(given[folds == fold]) for fold in range(3))
        return cross_fitted(samples, inputs, given, folds)

    monkeypatch.setattr(pipeline, "rebalanced", traced)
    monkeypatch.setattr(pipeline, "_cross_fitted", watched)
    pipeline.fit_segments(learn_design((), rows)[0], rows, prices, 1)
    assert [set(prices) - source for source in sources[:3]] == ranked


@pytest.mark.slow
def test_shuffled_prices_score_no_better_than_the_rule(paper_history, rng):
    rates = np.exp(rng.normal(-4, 1, len(paper_history)))
    report = fit("lump sum", paper_history.assign(price=rates * paper_history["size"])).report
    rule = next(score for score in report.scores if score.name == "percentage")
    piecewise = next(t for t in report.tables if t.title == "With and without segments").rows[0]
    assert report.scores[0].loss > 0.95 * rule.loss
    assert piecewise[1] > 50


def test_the_report_holds_the_papers_tables(paper_table):
    segments = paper_table("lump sum", "Test MAPE in each segment")
    assert (len(segments), segments["Projects tested"].sum()) == (2, 13)
    assert set(segments["Chosen in training"]) <= set(pipeline.REGRESSORS)
    assert len(paper_table("lump sum", "With and without segments")) == 6
    assert not paper_table("lump sum", "Variables selected").iloc[:, 0].str.contains("noise").any()
    assert paper_table("lump sum", "Residuals against")["Projects"].sum() == 130
    assert paper_table("lump sum", "D'Agostino")["p-value"].between(0, 1).all()
