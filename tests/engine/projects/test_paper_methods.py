"""What all three papers' methods promise."""

import json
from datetime import date

import numpy as np
import pandas as pd
import pytest

from costcast.errors import InputError
from costcast.projects.predictor import load_predictor
from costcast.projects.report import ProjectReport
from paper_fits import fit, simulated

SUBJECTS = ["lump sum", "sub-costs", "bid ratio"]
each_subject = pytest.mark.parametrize("subject", SUBJECTS)


@each_subject
def test_finds_the_planted_effects(paper_models, subject):
    report = paper_models[subject].report
    rule = min(score.loss for score in report.scores if score.kind == "rule")
    assert report.method == "paper"
    assert report.scores[0].loss < 0.75 * rule
    assert ProjectReport.model_validate_json(report.model_dump_json()) == report


@each_subject
def test_is_identical_after_a_round_trip(paper_models, paper_history, subject):
    predictor = paper_models[subject].predictor
    facts, arrays = predictor.stored()
    loaded = load_predictor(json.loads(json.dumps(facts)), {k: a.copy() for k, a in arrays.items()})
    projects = [
        predictor.project(row["size"], date(2024, 1, 1), row[["kind", "noise", "notes"]].to_dict())
        for _, row in paper_history.iterrows()
    ]
    assert np.array_equal(loaded.curves(projects), predictor.curves(projects))


@each_subject
def test_answers_far_outside_the_history_and_without_attributes(paper_models, subject):
    # A number above a thousand times the history's largest, which is 2.53, is refused.
    far = pd.DataFrame({"size": [1, 1e6, 1e15], "date": "2036-06-01", "noise": [-1e30, None, 2500]})
    found = paper_models[subject].predict(far)
    assert np.isfinite(found.to_numpy()).all()
    assert (
        (found["p10"] > 0) & (found["p10"] < found["p50"]) & (found["p50"] < found["p90"])
    ).all()


@pytest.mark.slow
@pytest.mark.parametrize(("subject", "count"), list(zip(SUBJECTS, (20, 20, 94), strict=True)))
def test_works_from_the_fewest_projects_and_is_seeded(subject, count):
    past = simulated(count)
    first, second = fit(subject, past), fit(subject, past)
    assert first.report == second.report
    assert first.predict(past).equals(second.predict(past))
    with pytest.raises(InputError, match=f"at least {count}"):
        fit(subject, past[1:])


@pytest.mark.slow
@each_subject
def test_a_history_in_which_nothing_varies(subject):
    past = simulated(94 if subject == "bid ratio" else 20)
    past = past.assign(**past.drop(columns="date").iloc[0].to_dict())
    first = past.iloc[0]
    expected = {
        "lump sum": first["price"],
        "sub-costs": first[["frame", "services", "lifts"]].sum(),
        "bid ratio": first["bid"] / first["size"],
    }
    found = fit(subject, past).predict(past)["p50"].to_numpy()
    assert found == pytest.approx(expected[subject], rel=1e-3)
