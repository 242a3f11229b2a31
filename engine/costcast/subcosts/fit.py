"""Fitting a total and its split by trade to past projects."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import compress

import numpy as np
import pandas as pd

from costcast.arrays import Array
from costcast.errors import InputError, quoted
from costcast.methods import LONG_RUN_RATE, Method, Progress, check_method
from costcast.phrases import counted, some_of
from costcast.places import Places
from costcast.projects import columns
from costcast.projects.attributes import Attribute, as_text
from costcast.projects.fit import fields_of, fit_projects
from costcast.projects.history import Roles, read_history
from costcast.projects.learner import Subject, TrainingSample
from costcast.projects.model import ProjectModel
from costcast.projects.models.candidates import default_candidates, small_network
from costcast.projects.models.ensemble import PointModel
from costcast.projects.rows import Project
from costcast.subcosts.absence import Absence
from costcast.subcosts.levelling import Levelling
from costcast.subcosts.paper.networks import paper_candidates, paper_study
from costcast.subcosts.predictor import SubcostPredictor

SUBCOSTS = Subject("unit rate", persistence=0, drift=0.06**2, follows_index=True)


class SubcostModel(ProjectModel[SubcostPredictor]):
    """`predict` also gives a column for each trade, and these add up to p50."""

    def _table(self, projects: list[Project]) -> pd.DataFrame:
        totals = super()._table(projects)
        _, split = self.predictor.split(projects, 0.5)
        shares = pd.DataFrame(split, columns=list(self.predictor.costs))
        return pd.concat([shares.mul(totals["p50"], axis=0), totals], axis=1)


def _candidates(sample: TrainingSample) -> dict[str, PointModel]:
    return {**default_candidates(sample), "multi-output network": small_network(sample)}


def fit_subcosts(
    history: pd.DataFrame,
    *,
    costs: Sequence[str],
    size: str,
    date: str | None = None,
    attributes: Sequence[str] | None = None,
    index: pd.DataFrame | None = None,
    long_run_rate: float = LONG_RUN_RATE,
    place: str | None = None,
    location_factors: Mapping[str, float] | None = None,
    method: Method = "default",
    progress: Progress | None = None,
) -> ProjectModel[SubcostPredictor]:
    """Learn a total and its split from past projects. See `fit_lump_sum` for the shared arguments.

    costs: one column for each trade, in the money of the project's day. Their sum is the total.
        A blank is unknown, and 0 is none. Where a column `unallocated` is above zero, the
        project's blank trades lie within it.
    size: a physical measure, such as floor area.
    long_run_rate: without an index, prices follow the history's trend, shrunk toward this rate.
    place, location_factors: a column of places, and a factor for each. The costs are levelled by
        these before the fit, and an answer is in the prices of its project's place.
    """
    check_method(method)
    if isinstance(costs, str) or len(costs) == 0:
        raise InputError("costs= is not a list of columns. Give one column for each trade.")
    if place:
        columns.require(history, [place, *costs])
        places = list(map(as_text, columns.cells(history[place])))
        levelling = _levelling(places, Places(location_factors or {}))
        factors = np.array([levelling.factor(each) for each in places])
        levelled = {name: columns.amounts(history[name]) / factors for name in costs}
        history = history.drop(columns=place).assign(**levelled)
        attributes = attributes and [name for name in attributes if name != place]
    roles = Roles(
        tuple(costs), size, date, attributes, False, outlier_factor=10, long_run_rate=long_run_rate
    )
    past = read_history(history, roles, index)
    learner = paper_candidates if method == "paper" else _candidates
    study = paper_study if method == "paper" else None
    base, report = fit_projects(past, SUBCOSTS, learner, study, progress)
    shares = past.imputed_target(np.arange(len(past.rows)))[:, 1:]
    shares = np.where(past.costs.unknown, np.nan, shares)
    absence = Absence.learn(past.attributes, past.rows.values, shares)
    predictor = SubcostPredictor(**fields_of(base), costs=past.costs.names, absence=absence)
    if place:
        own = [places[row] for row in past.places]
        predictor = _with_places(predictor, levelling, place, own, past.costs.has_total)
        report = report.model_copy(update={"notes": (*report.notes, _note(levelling, own))})
    return SubcostModel.of(predictor, report, history)


def _levelling(places: list[str | None], table: Places) -> Levelling:
    counts = Counter(name for each in places if each and (name := table.match(each)))
    if not counts:
        raise InputError("No project's place has a location factor. Check their spelling.")
    ((reference, _),) = counts.most_common(1)
    factors = np.array(list(table.factors.values())) / table.factors[reference]
    return Levelling(reference, tuple(table.factors), factors)


def _with_places(
    predictor: SubcostPredictor,
    levelling: Levelling,
    name: str,
    places: list[str | None],
    is_archived: Array,
) -> SubcostPredictor:
    filled = sum(map(bool, places)) / len(places)
    attributes = (
        *predictor.attributes,
        Attribute(name, "category", filled, categories=levelling.names),
    )
    archive = predictor.archive.with_attribute(list(compress(places, is_archived)))
    return replace(predictor, attributes=attributes, archive=archive, levelling=levelling)


def _note(levelling: Levelling, places: list[str | None]) -> str:
    note = f"Costs are levelled to {levelling.reference} by the team's location factors."
    if lacking := [each or "" for each in places if not (each and levelling.places.match(each))]:
        names = some_of([quoted(each) for each in dict.fromkeys(lacking)])
        count = counted(len(lacking), "project")
        note += f" These places have no factor, which leaves {count} unadjusted: {names}."
    return note
