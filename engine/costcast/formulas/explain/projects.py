"""The evidence for a project's number: EXPLAIN's working, and the COMPARABLES table."""

from datetime import date
from typing import cast

import numpy as np

from costcast.formulas.arguments import percentile_label
from costcast.formulas.cells import Cell, Table
from costcast.formulas.explain.indices import source
from costcast.formulas.projects import Job, Price, quantiles
from costcast.indices.outlook import MEDIAN_RANK
from costcast.phrases import column_label
from costcast.projects.predictor import DATE, MARKET, OTHERS, SIZE, TYPICAL, Predictor
from costcast.projects.price_level import SteadyRate
from costcast.projects.rows import year_of

# Rows of the working that a template looks up.
PRICE_INDEX, DATA_AGE = "Price index", "Age of data, years"
COMPARABLES = 10
# Older Excel fails a whole array that holds a longer text.
_LONGEST_TEXT = 255


def explain(job: Job) -> Table:
    return working(job, range_rows(job))


def working(job: Job, result: Table) -> Table:
    """The steps to P50, then the formula's own rows in `result`, then the model's record."""
    predictor, values = job.model.predictor, job.project.values
    steps, notes = predictor.working(job.project), _factor_notes(job)
    used = len(values) - values.count(None) - len(predictor.unused(job.project))
    table: Table = [
        ["History", job.model.full_name, f"{job.model.report.rows_used:,} projects"],
        ["Size", job.project.size, column_label(predictor.size.name)],
        ["Attributes given", used, f"Of {len(values)}"],
        ["Baseline", steps.baseline, _baseline_note(job)],
    ]
    for name, factor in steps.drivers:
        table.append([f"Factor: {column_label(name)}", factor, notes.get(name, "")])
    table.append(["P50", steps.p50, f"Baseline * every factor, for {job.project.day}"])
    return [*table, *result, *closing_rows(job, steps.model, _record(job), steps.warnings)]


def closing_rows(job: Job, model: str, record: Table, warnings: dict[str, str]) -> Table:
    """The model and its back-test `record`, the price index, the warnings and the edition."""
    table: Table = [["Model", model, ""], *record, *_price_rows(job)]
    table += [["Warning", column_label(name), shown(text)] for name, text in warnings.items()]
    return [*table, *source(job.edition)]


def _baseline_note(job: Job) -> str:
    predictor = job.model.predictor
    if job.model.kind.is_ratio:
        return "The history's median ratio"
    prices = ""
    if predictor.dates and predictor.index and not predictor.size_is_money:
        prices = f" in the prices of {predictor.dates[1]}"
    return f"The history's median {predictor.rule}{prices}, {predictor.rate:.6g} * Size"


def _factor_notes(job: Job) -> dict[str, str]:
    """By driver, what its factor compares."""
    predictor, day = job.model.predictor, job.project.day
    size = f"the median size, {predictor.size.median:,.10g}"
    notes = {
        TYPICAL: f"The model's rate for {size}, over the history's median rate",
        SIZE: "The model's rate for this size, over that for the median size",
        OTHERS: "The remaining attributes together",
    }
    if predictor.dates:
        last = date.fromisoformat(predictor.dates[1])
        notes[TYPICAL] = f"The model's rate on {last} for {size}, over the history's median rate"
        notes[MARKET] = f"The history's own level and season on {day}, over those on {last}"
        notes[DATE] = _index_move(predictor, last, day) or notes[MARKET]
    return notes


def _index_move(predictor: Predictor, last: date, day: date) -> str | None:
    """The arithmetic of the date's factor, where an index or a steady rate alone gives it."""
    if predictor.index is None or predictor.size_is_money:
        return None
    years = np.array([year_of(last), year_of(day)])
    if isinstance(predictor.index, SteadyRate):
        return f"{1 + predictor.index.rate:.6g} ^ {years[1] - years[0]:.4f} years from {last}"
    then, now = predictor.index(years)
    return f"The price index: {now:.7g} for {day} / {then:.7g} for {last}"


def percentile_rows(job: Job, price: Price) -> Table:
    """The step from P50 to the percentile that was asked for."""
    result, middle = price([job, job._replace(rank=MEDIAN_RANK)])
    return [
        ["Range factor", result / middle, f"{percentile_label(job.rank)} over P50"],
        ["Result", result, "P50 * Range factor"],
    ]


def range_rows(job: Job) -> Table:
    table = percentile_rows(job, quantiles)
    if rate := job.model.kind.rate:
        result = cast(float, table[-1][1])
        table.append([rate.heading, result / job.project.size * rate.scale, "Result over Size"])
    return table


def _record(job: Job) -> Table:
    report, settings = job.model.report, job.model.settings
    rule = next(score for score in report.scores if score.kind == "rule")
    tested = f"Median % error on {report.rows_tested:,} unseen projects, with all attributes"
    table: Table = [
        ["Back-test error", report.scores[0].median_error, tested],
        ["Rule's error", rule.median_error, f"The same for the rule: {rule.name}"],
        ["Back-test coverage", report.coverage, "Share of those between P10 and P90"],
    ]
    if settings.exclude:
        table.append(["Excluded projects", len(settings.exclude), "Reasons are in the settings"])
    return table


def _price_rows(job: Job) -> Table:
    """What moved the past projects to the price date, and how far."""
    dates, (name, basis) = job.model.predictor.dates, job.model.price_basis
    if job.model.index:
        trade = job.edition.catalogue.find(job.model.index)
        basis += f" It is published to {trade.panel.period(trade.span[1])}."
    index: list[Cell] = [PRICE_INDEX, name, basis]
    if not dates:
        return [index, [DATA_AGE, "Unknown", "Import the history with its dates to give it one."]]
    age = max(year_of(job.project.day) - year_of(date.fromisoformat(dates[1])), 0.0)
    note = f"Past projects run from {dates[0]} to {dates[1]}"
    note += f", and end {age:.1f} years before the date priced." if age >= 0.05 else "."
    return [index, [DATA_AGE, round(age, 1), note]]


def comparables(job: Job) -> Table:
    """With the attributes that were given, which are those that the likeness was judged on."""
    predictor, value, rate = job.model.predictor, job.model.kind.value_noun, job.model.kind.rate
    pairs = zip(predictor.attributes, job.project.values, strict=True)
    names = [attribute.name for attribute, value in pairs if value is not None]
    heads = [column_label(predictor.size.name), value, f"{value} at {job.project.day:%Y-%m}"]
    heads += [rate.heading] if rate else []
    unused = predictor.unused(job.project)
    given = [column_label(name) + " (unfamiliar, so not used)" * (name in unused) for name in names]
    table: Table = [["Project", "Date", *heads, "Similarity", *given]]
    for past in predictor.comparables(job.project, COMPARABLES):
        amounts = past.size, past.value, past.adjusted
        row: list[Cell] = [str(past.label), str(past.day or ""), *amounts]
        if rate:
            row.append((past.value if rate.is_share else past.adjusted) / past.size * rate.scale)
        table.append([*row, past.similarity, *(shown(past.attributes.get(n)) for n in names)])
    return table


def shown(value: float | str | None) -> Cell:
    return value[:_LONGEST_TEXT] if isinstance(value, str) else "" if value is None else value
