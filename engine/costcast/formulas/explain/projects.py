"""The evidence for a project's number: EXPLAIN's working, and the COMPARABLES table."""

from datetime import date

from costcast.formulas.arguments import percentile_label
from costcast.formulas.cells import Cell, Table
from costcast.formulas.explain.indices import source
from costcast.formulas.projects import Job, quantiles
from costcast.indices.outlook import MEDIAN_RANK
from costcast.projects.rows import year_of

# Rows of the working that a template looks up.
PRICE_INDEX, DATA_AGE = "Price index", "Age of data, years"
_COMPARABLES = 10
# Older Excel fails a whole array that holds a longer text.
_LONGEST_TEXT = 255


def explain(job: Job) -> Table:
    return working(job, range_rows(job))


def working(job: Job, result: Table) -> Table:
    """The steps to P50, then the formula's own rows in `result`, then the model's record."""
    predictor, is_ratio = job.model.predictor, job.model.kind.is_ratio
    steps, values = predictor.working(job.project), job.project.values
    unused = predictor.unused(job.project)
    rule = "The history's median " + ("ratio" if is_ratio else steps.rule)
    table: Table = [
        ["History", job.model.full_name, f"{job.model.report.rows_used:,} projects"],
        ["Size", job.project.size, predictor.size.name],
        ["Attributes given", len(values) - values.count(None) - len(unused), f"Of {len(values)}"],
        [
            "Baseline",
            steps.baseline,
            rule + ("" if is_ratio else f", {steps.rate:.6g} * Size"),
        ],
    ]
    table += [[f"Factor: {name}", factor, ""] for name, factor in steps.drivers]
    table.append(["P50", steps.p50, f"Baseline * every factor, for {job.project.day}"])
    table += [*result, ["Model", steps.model, ""], *_record(job), *price_rows(job)]
    table += [["Warning", field, warning] for field, warning in steps.warnings.items()]
    return [*table, *source(job.edition)]


def range_rows(job: Job) -> Table:
    result, middle = quantiles([job, job._replace(rank=MEDIAN_RANK)])
    table: Table = [
        ["Range factor", result / middle, f"{percentile_label(job.rank)} over P50"],
        ["Result", result, "P50 * Range factor"],
    ]
    if rate := job.model.kind.rate:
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


def price_rows(job: Job) -> Table:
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
    heads = [predictor.size.name, value, f"{value} at {job.project.day:%Y-%m}"]
    heads += [rate.heading] if rate else []
    unused = predictor.unused(job.project)
    given = [f"{name} (unfamiliar, so not used)" if name in unused else name for name in names]
    table: Table = [["Project", "Date", *heads, "Similarity", *given]]
    for past in predictor.comparables(job.project, _COMPARABLES):
        row: list[Cell] = [
            str(past.label),
            str(past.day or ""),
            past.size,
            past.value,
            past.adjusted,
        ]
        if rate:
            row.append((past.value if rate.is_share else past.adjusted) / past.size * rate.scale)
        table.append([*row, past.similarity, *(shown(past.attributes.get(n)) for n in names)])
    return table


def shown(value: float | str | None) -> Cell:
    return value[:_LONGEST_TEXT] if isinstance(value, str) else "" if value is None else value
