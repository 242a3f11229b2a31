"""BIDRATIO and BIDCHANCE, and the latter's rows in EXPLAIN."""

import numpy as np

from costcast import remedies
from costcast.bidratios.kind import BIDS
from costcast.bidratios.predictor import WITHIN, BidRatioPredictor
from costcast.calendar.dates import When
from costcast.editions.edition import Edition
from costcast.errors import InputError, UnavailableError, quoted
from costcast.formulas.cells import Table
from costcast.formulas.explain.projects import working
from costcast.formulas.projects import Job, Known
from costcast.indices.outlook import MEDIAN_RANK
from costcast.names import plain

# A bound under this share of the estimate was meant as a ratio.
_SMALLEST_BOUND = 0.01


def letting(
    estimate: float,
    contract_type: str | None,
    letting_date: When,
    attribute_values: Known,
    percentile: int,
    edition: Edition,
) -> Job:
    model, contract_type = edition.histories.find_by_type(BIDS.key, contract_type)
    predictor, known = model.predictor, attribute_values
    assert isinstance(predictor, BidRatioPredictor)
    if contract_type:
        if not (column := predictor.contract_type):
            raise UnavailableError(
                f"The history {model.full_name} has no contract types, so none is "
                f"{quoted(contract_type)}.",
                remedies.using(
                    "Leave it blank, or import with {}.", remedies.role("contract-type")
                ),
            )
        if any(plain(name) == plain(column) for name in known):
            raise InputError(f"{quoted(column)} is the contract type. Give it once.")
        known = known | {column: contract_type}
    return Job(edition, model, predictor.project(estimate, letting_date.day, known), percentile)


def bounded_letting(
    estimate: float,
    contract_type: str | None,
    letting_date: When,
    at_most: float | None,
    at_least: float | None,
    attribute_values: Known,
    edition: Edition,
) -> Job:
    job = letting(estimate, contract_type, letting_date, attribute_values, MEDIAN_RANK, edition)
    return bounded(job, at_most, at_least)


def bounded(job: Job, at_most: float | None, at_least: float | None) -> Job:
    """The bounds are amounts of money."""
    estimate = job.project.size
    for name, bound in (("at_most", at_most), ("at_least", at_least or None)):
        if bound is not None and bound < _SMALLEST_BOUND * estimate:
            raise InputError(
                f"{name} is {quoted(bound)} against an estimate of {quoted(estimate)}. Give an "
                "amount of money in the estimate's unit, not a ratio."
            )
    if at_most is not None and at_least is not None and at_most < at_least:
        raise InputError(f"at_most, {quoted(at_most)}, is below at_least. Swap the two.")
    low, high = (None if bound is None else bound / estimate for bound in (at_least, at_most))
    return job._replace(bounds=WITHIN if low is None and high is None else (low, high))


def chances(jobs: list[Job]) -> list[float]:
    predictor = jobs[0].model.predictor
    assert isinstance(predictor, BidRatioPredictor)
    low, high = np.array([job.bounds for job in jobs], dtype=float).T
    found: list[float] = predictor.chance([job.project for job in jobs], low, high).tolist()
    return found


def explain_chance(job: Job) -> Table:
    assert job.bounds
    table: Table = []
    for name, ratio, unbounded in zip(("lower", "upper"), job.bounds, (0.0, 1.0), strict=True):
        below = unbounded if ratio is None else chances([job._replace(bounds=(None, ratio))])[0]
        note = "No bound" if ratio is None else f"The percentile of a ratio of {ratio:.6g}"
        table.append([f"Chance below the {name} bound", below, note])
    table.append(["Result", chances([job])[0], "The upper chance less the lower"])
    return working(job, table)
