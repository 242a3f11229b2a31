"""Descriptions in the user's own words, and numbers that cannot be."""

from datetime import date

import numpy as np
import pandas as pd
import pytest

import costcast
from costcast.projects import glossary
from costcast.projects.columns import number_attribute
from costcast.projects.descriptions import Stemmer

DAY = date(2024, 6, 15)


@pytest.mark.parametrize(
    ("typed", "written"),
    [
        ("HMA mill and overlay", "hot mix asphalt cold milling and resurfacing"),
        ("Mill & fill", "2.5 mi of hot-mix asphalt cold milling and resurfacing"),
        ("Apartments or condos", "Multi Family"),
        ("H.M.A. paving", "paved with asphalt"),
        ("PCC pavt repair", "Concrete pavement repairs"),
        ("CIP box culv", "cast-in-place box culverts"),
        ("replace bridge", "Bridge replacement"),
        ("restriping", "pavement markings"),
        ("C&G, guard rail", "curbs, gutters and guardrail"),
        ("chipped facilities", "chipping facility"),
    ],
)
def test_two_wordings_of_the_same_work_have_the_same_stems(typed, written):
    stems = Stemmer(glossary.entries())
    assert set(stems(typed)) == set(stems(written))


def test_signs_are_not_signals():
    stems = Stemmer(glossary.entries())
    assert stems("signing") == stems("signs") != stems("signals")


@pytest.mark.parametrize("text", ["asdf qwer", "on the asdf", "TBD", "?", "asdf 17"])
def test_a_text_of_unknown_words_counts_as_blank_and_says_so(prices, text):
    predictor = prices.predictor
    odd, blank = (predictor.project(1e6, DAY, known) for known in ({"scope": text}, {}))
    assert predictor.quantiles([odd], 0.9) == predictor.quantiles([blank], 0.9)
    assert predictor.comparables(odd, 5) == predictor.comparables(blank, 5)
    assert "counts as blank" in predictor.warnings(odd)["scope"]


def test_a_short_text_finds_like_work_and_names_its_unknown_words(prices):
    predictor = prices.predictor
    project = predictor.project(1e6, DAY, {"scope": "Closure at nights by zeppelin"})
    assert all("night" in past.attributes["scope"] for past in predictor.comparables(project, 5))
    assert predictor.warnings(project)["scope"].endswith('count as unknown: "zeppelin".')


def test_a_category_in_other_words_is_priced_as_the_historys(prices):
    predictor = prices.predictor
    projects = [predictor.project(1e6, DAY, {"Work type": t}) for t in ("repave", "Resurfacing")]
    typed, spelt = predictor.quantiles(projects, 0.5)
    assert typed == pytest.approx(spelt)
    assert "familiar words count" in predictor.warnings(projects[0])["Work type"]


@pytest.mark.parametrize(
    ("name", "history", "possible", "impossible"),
    [
        ("floors", [1, 2, 9], [0, 40], [-1, 50_000]),
        ("dbe_pct", [0, 5, 12], [100], [-0.5, 101]),
        ("needs_dewatering", [0, 1, 1], [0, 1], [-1, 2]),
        ("loading bays", [0, 1, 1], [4], [-4]),
        ("ground level", [-2, 1, 9], [-30], []),
    ],
)
def test_a_number_that_cannot_be_is_refused(name, history, possible, impossible):
    attribute = number_attribute(name, np.array(history, dtype=float))
    assert [attribute.read(value) for value in possible] == possible
    for value in impossible:
        with pytest.raises(costcast.InputError, match="cannot be"):
            attribute.read(value)


def test_predict_names_the_project_with_an_impossible_number(prices):
    projects = pd.DataFrame({"cost": [1e6], "let": ["2024-06"], "lanes": [-2]})
    with pytest.raises(costcast.InputError, match='Project 0: "lanes" cannot be -2'):
        prices.predict(projects)
