"""A project history's page: price a new project, and see the model's record."""

import re
from typing import Any
from urllib.parse import urlencode

import numpy as np
from flask import redirect, render_template, request
from flask.typing import ResponseReturnValue

from costcast.bidratios.formulas import bounded, chances
from costcast.bidratios.predictor import WITHIN, BidRatioPredictor
from costcast.calendar.dates import read_date
from costcast.editions.backtest_records import model_record
from costcast.editions.edition import Edition
from costcast.editions.manifest import DataSet
from costcast.errors import CostcastError, InputError
from costcast.formulas.cells import Table
from costcast.formulas.explain.projects import comparables, explain
from costcast.formulas.projects import Job, quantiles
from costcast.formulas.schedules import Schedule
from costcast.lumpsums import formulas as lump_sums
from costcast.lumpsums.kind import LUMP_SUMS
from costcast.lumpsums.predictor import SCHEDULE, LumpSumPredictor
from costcast.projects.report import ProjectReport
from costcast.subcosts.formulas import splits
from costcast.subcosts.predictor import SubcostPredictor
from costcast.unitprices.published import PublishedUnitPrices
from costcast_server.pages.charts import Axis, Chart, Mark, band, short
from costcast_server.pages.form import ProjectForm, read_typed_number
from costcast_server.pages.unit_prices import unit_prices_page

_RANKS = (100, 500, 800, 900)
_DESCRIPTIVE = re.compile(r"descr|scope|\bwork\b|\btype\b|\buse\b")
# The characters that a spreadsheet takes in a formula's text, and in a whole formula.
_LONGEST_TEXT, _LONGEST_FORMULA = 255, 8000
_LONGEST_ADDRESS = 100_000  # The server takes 256 kB of headers, with the referring address.


def history_page(edition: Edition, dataset: DataSet) -> ResponseReturnValue:
    models = [each for each in edition.histories.models if each.dataset is dataset]
    fitted = [each for each in models if each.item in dataset.fits]
    item = request.args.get("item")
    model = (
        edition.histories.find(dataset.kind, f"{dataset.name}/{item}")
        if item
        else (fitted or models)[0]
    )
    if model.item in dataset.refused:
        return render_template("no_model.html", dataset=dataset, model=model, models=fitted)
    if isinstance(model, PublishedUnitPrices):
        return unit_prices_page(edition, model)
    form = ProjectForm(model.predictor, model.kind)
    project = form.project() if request.method == "POST" or "size" in request.args else None
    job = Job(edition, model, project) if project else None
    answer = (_lump_sum if model.kind is LUMP_SUMS else _answer)(job, form) if job else None

    def address(item: str) -> str:
        """Empty if it would be too long to open. A cap belongs to one item."""
        entries = {k: v for k, v in form.entries.items() if k != "cap" or item == model.item}
        query = urlencode(({"item": item} if item else {}) | entries)
        return f"{request.path}?{query}" if len(query) <= _LONGEST_ADDRESS else ""

    # A result has an address. An upload's own page also shows what was taken from the report.
    if request.method == "POST" and address(model.item) and not (form.filing or form.upload.error):
        return redirect(address(model.item) + ("#answer" if answer else "#project"), 303)
    return render_template(
        "history.html",
        edition=edition,
        dataset=dataset,
        model=model,
        models=fitted,
        form=form,
        answer=answer,
        address=address,
        record=model_record(model),
        charts=_record_charts(model.report, is_ratio=model.kind.is_ratio),
    )


def _priced(job: Job, formula: str) -> dict[str, Any]:
    is_lump_sum, jobs = job.model.kind is LUMP_SUMS, [job._replace(rank=rank) for rank in _RANKS]
    price = lump_sums.prices if is_lump_sum else quantiles
    return {
        "levels": dict(zip((f"P{rank // 10}" for rank in _RANKS), price(jobs), strict=True)),
        "working": (lump_sums.explain if is_lump_sum else explain)(job),
        "comparables": _described(job, comparables(job)),
        "formula": formula,
    }


def _lump_sum(job: Job, form: ProjectForm) -> dict[str, Any] | None:
    """As LSPRICE gives it. The cap is tried alone first, so that a fault marks its own field."""
    cap = read_typed_number(form.cap.value) if form.cap.value else None
    project = job.model.full_name, job.project.size, read_date(form.day.value), form.known
    field, schedule = form.cap, None
    try:
        job = lump_sums.lump_sum(*project, job.rank, job.edition, None, cap)
        if (field := form.schedule).value:
            schedule = _pasted(job, field.value)
            job = lump_sums.lump_sum(*project, job.rank, job.edition, schedule, cap)
    except CostcastError as error:
        field.error = str(error).removeprefix("cap: ")
        return None
    form.schedule.warning = job.model.predictor.warnings(job.project).get(SCHEDULE, "")
    rows = [row for row in schedule.rows if row.quantity] if schedule else []
    items, quantities = [[row.item] for row in rows], [[row.quantity] for row in rows]
    return _priced(job, _formula(job, form, None, None, items or None, quantities or None, cap))


def _pasted(job: Job, text: str) -> Schedule:
    # The readers load pandas, which would double the wait for the first cell.
    from costcast_server.pages.pasted_schedule import Vocabulary, read_pasted

    predictor = job.model.predictor
    learnt = predictor.scheduled if isinstance(predictor, LumpSumPredictor) else None
    known = Vocabulary(lambda name: bool(learnt and learnt.items.find(name) is not None))
    return read_pasted(text, known).schedule(with_prices=False)


def _answer(job: Job, form: ProjectForm) -> dict[str, Any] | None:
    predictor, answer = job.model.predictor, _priced(job, _formula(job, form))
    if isinstance(predictor, SubcostPredictor):
        *answer["split"], _ = splits([job])[0]
    if isinstance(predictor, BidRatioPredictor):
        bounds = {"Within 10% of the estimate": job._replace(bounds=WITHIN)}
        try:
            if form.budget.value:
                bounds["Under budget"] = bounded(job, read_typed_number(form.budget.value), None)
        except InputError as error:
            form.budget.error = str(error).replace("at_most", "The budget")
            return None
        found = dict(zip(bounds, chances(list(bounds.values())), strict=True))
        answer |= {"chances": found, "chart": _distribution(job), "estimate": job.project.size}
    return answer


def _described(job: Job, table: Table) -> Table:
    """With what each past job was: its type or description, unless that is shown already."""
    predictor = job.model.predictor
    pairs = zip(predictor.attributes, job.project.values, strict=True)
    worded = [each for each, given in pairs if given is None and each.kind != "number"]
    worded.sort(key=lambda each: not _DESCRIPTIVE.search(each.name.casefold().replace("_", " ")))
    names = [each.name for each in worded[:2]]
    past = predictor.comparables(job.project, len(table) - 1)
    added: Table = [[*names]]
    added += [[each.attributes.get(name) or "" for name in names] for each in past]
    return [[*row[:2], *more, *row[2:]] for row, more in zip(table, added, strict=True)]


def _formula(job: Job, form: ProjectForm, *last: object) -> str:
    """The call that gives the same number, if a cell takes it. `last` follow the attributes."""
    model, formula = job.model, job.model.kind.formulas[0]
    pairs = zip(model.predictor.attributes, job.project.values, strict=True)
    known = {attribute.name: value for attribute, value in pairs if value is not None}
    name = model.formula_name
    if isinstance(model.predictor, BidRatioPredictor):
        name += str(known.pop(model.predictor.contract_type or "", ""))
    if any(isinstance(each, str) and len(each) > _LONGEST_TEXT for each in known.values()):
        return ""
    by_kind = {"name": name, "number": job.project.size, "date": str(read_date(form.day.value))}
    ranges = [[list(known)], [list(known.values())]] if known else [None, None]
    typed = formula.typed(*(by_kind[each.kind] for each in formula.arguments[:3]), *ranges, *last)
    return typed if len(typed) <= _LONGEST_FORMULA else ""


def _distribution(job: Job) -> Chart:
    ranks = list(range(10, 991, 10))
    ratios = quantiles([job._replace(rank=rank) for rank in ranks])
    marks = [
        band("Within 10% of the estimate", "range", [*WITHIN], [0, 0], [100, 100]),
        Mark("line", "forecast", "Chance", ratios, [rank / 10 for rank in ranks]),
    ]
    return Chart("Chance of a lower ratio", marks, Axis("Low bid / estimate"), Axis("%"))


def _record_charts(report: ProjectReport, *, is_ratio: bool) -> list[Chart]:
    charts = []
    if report.points:
        actual, forecast = np.array([(p.actual, p.p50) for p in report.points]).T.tolist()
        ends = [min(*actual, *forecast), max(*actual, *forecast)]
        marks = [
            Mark("line", "rule history", "Exact", ends, ends),
            Mark("dots", "forecast", "A project that the model had not seen", forecast, actual),
        ]
        x, y = (Axis(title, label=short, log=not is_ratio) for title in ("Predicted P50", "Actual"))
        charts.append(Chart("Actual against predicted", marks, x, y))
    if report.record:
        years = [each.year for each in report.record]
        marks = [
            Mark("line", look, label, years, [100 * getattr(each, key) for each in report.record])
            for key, label, look in (
                ("over", "Over", "colour3"),
                ("under", "Under", "colour4"),
                ("within", "Within 10%", "forecast"),
            )
        ]
        share = Axis("% of lettings", covers=[0, 100])
        charts.append(Chart("Low bids against the estimate", marks, Axis("", whole=True), share))
    return charts
