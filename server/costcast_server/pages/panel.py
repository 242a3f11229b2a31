"""The search for a trade, a trade's forecast, and its data set's diagnostics."""

import csv
import io
from contextlib import suppress
from itertools import cycle
from typing import Any
from urllib.parse import urlencode

from flask import redirect, render_template, request
from flask.typing import ResponseReturnValue
from rapidfuzz import fuzz, process

from costcast.editions.backtest_records import panel_record, trade_record
from costcast.editions.edition import Edition
from costcast.editions.manifest import DataSet
from costcast.errors import UnavailableError
from costcast.escalation.curves import Curve
from costcast.escalation.spending import Spending
from costcast.escalation.trades import Trade
from costcast.formulas.declarations import FORMULAS
from costcast.indices.outlook import RANKS, SCENARIOS
from costcast.indices.report import IndexReport
from costcast.names import plain
from costcast_server.pages.charts import Axis, Chart, Mark, band
from costcast_server.pages.data import csv_file

_SCENARIOS = dict(
    zip(SCENARIOS, ("Expected", "If prices are calm", "If prices are dynamic"), strict=True)
)
_YEARS_AHEAD = (3, 5, 10, 15)
_HEADINGS = ("Period", "P10", "P50", "P90", "P50 over a year earlier, %")
_YEARS_BACK, _LEAST_LIKENESS = 10, 80


def trade_title(trade: Trade) -> str:
    return trade.label or trade.name


def _level_format(trade: Trade) -> str:
    """An index whose base is 1 needs more decimals than one whose base is 100."""
    return "{:,.1f}" if trade.published[trade.span[1]] >= 20 else "{:.3f}"


def trade_path(edition: Edition, trade: Trade) -> str:
    return f"/{edition.pin}/indices/{trade.panel.name}?{urlencode({'trade': trade.full_name})}"


def trade_search(edition: Edition) -> ResponseReturnValue:
    """An edition's first page. A search that names one trade goes straight to it."""
    trades, typed = edition.catalogue.trades, plain(request.args.get("q", "")[:100])
    if typed and len(named := edition.catalogue.directory.matches(typed)) == 1:
        return redirect(trade_path(edition, named[0]))
    if typed:
        names = [plain(f"{each.name} {each.label}") for each in trades]
        near = process.extract(
            typed,
            names,
            scorer=fuzz.partial_token_set_ratio,
            score_cutoff=_LEAST_LIKENESS,
            limit=40,
        )
        trades = [trades[place] for _, _, place in near]
    links = [(trade, trade_path(edition, trade)) for trade in trades]
    return render_template("forecasts.html", edition=edition, links=links)


def trade_page(edition: Edition, dataset: DataSet) -> ResponseReturnValue:
    catalogue = edition.catalogue
    first = next(each for each in catalogue.trades if each.panel.name == dataset.name)
    trade = catalogue.find(request.args.get("trade", first.full_name))
    years = min(max(request.args.get("years", 5, type=int), 1), max(_YEARS_AHEAD))
    scenario = next(
        (each for each in SCENARIOS if each == request.args.get("scenario")), SCENARIOS[0]
    )
    curve = catalogue.curve(trade, scenario, "nominal")
    rows, panel, last = _quarters(curve, years), trade.panel, trade.span[1]
    if "csv" in request.args:
        csv.writer(text := io.StringIO()).writerows([_HEADINGS, *rows])
        return csv_file(text.getvalue(), "forecast")
    dates = (str(panel.period(column)) for column in (last, last + 2 * panel.outlook.per_year))
    in_scenario = [] if scenario == SCENARIOS[0] else [None, None, scenario]
    return render_template(
        "trade.html",
        edition=edition,
        trade=trade,
        latest=(panel.period(last), trade.published[last], _yearly_change(curve, last)),
        choices={"years": {each: each for each in _YEARS_AHEAD}, "scenario": _SCENARIOS},
        chosen={"years": years, "scenario": scenario},
        drawn=forecast_chart(curve, years),
        headings=_HEADINGS,
        rows=rows,
        level_format=_level_format(trade),
        record=trade_record(trade, edition.panel_report(panel.name)),
        formula=FORMULAS["ESCALATE"].typed(1_000_000, trade.full_name, *dates, *in_scenario),
    )


def diagnostics_page(edition: Edition, dataset: DataSet) -> str:
    report, panel = edition.panel_report(dataset.name), edition.panels[dataset.name]
    return render_template(
        "diagnostics.html",
        edition=edition,
        dataset=dataset,
        report=report,
        record=panel_record(panel, report),
        charts=_record_charts(report, *panel.horizon_unit),
        pattern=_pattern(report),
    )


def _ahead(trade: Trade, years: int) -> range:
    """From its last published column."""
    return range(trade.span[1], trade.panel.latest + years * trade.panel.outlook.per_year + 1)


def _quarters(curve: Curve, years: int) -> list[list[Any]]:
    """A monthly index gives each quarter's middle month, as a formula does for a quarter."""
    panel, rows = curve.panel, []
    for column in _ahead(curve.trade, years)[1:]:
        period = panel.period(column)
        if period.per_year == 12 and period.ordinal % 3 != 1:
            continue
        label = period.holding(period.middle_month, min(period.per_year, 4))
        rows.append(
            [
                str(label),
                *(_level(curve, column, rank) for rank in RANKS),
                _yearly_change(curve, column),
            ]
        )
    return [row for row in rows if row[2]]


def _yearly_change(curve: Curve, column: int) -> float | None:
    before = column - curve.panel.outlook.per_year
    is_known = before >= 0 and curve.levels[before] > 0 and curve.levels[column] > 0
    return 100 * (curve.levels[column] / curve.levels[before] - 1) if is_known else None


def _level(curve: Curve, column: int, rank: int) -> float | None:
    """None where there is no forecast, or no range."""
    with suppress(UnavailableError):
        return curve.level(Spending(column), rank) if curve.levels[column] > 0 else None
    return None


def forecast_chart(curve: Curve, years: int, beside: Curve | None = None) -> Chart:
    """`beside` is the same trade without its house view."""
    trade, outlook = curve.trade, curve.panel.outlook
    columns = _ahead(trade, years)
    past = range(max(trade.span[0], columns[0] - _YEARS_BACK * outlook.per_year), columns[0] + 1)
    # A year's average belongs over that year's label.
    middle_of_period = 0 if trade.panel.is_yearly else 0.5
    before, ahead = (
        [(outlook.first + column + middle_of_period) / outlook.per_year for column in span]
        for span in (past, columns)
    )
    low, middle, high = ([_level(curve, column, rank) for column in columns] for rank in RANKS)
    published = [curve.levels[column] for column in past]
    marks = [
        band("P10 to P90", "range", ahead, low, high),
        Mark("line", "history", "Published", before, published),
        Mark("line", "forecast", "House view" if trade.view else "P50", ahead, middle),
    ]
    if beside and trade.view:
        model = [beside.levels[column] for column in columns]
        marks.append(Mark("line", "rule colour1", "The model's P50", ahead, model))
    shown = _level_format(trade).format
    tips = [
        (x, f"{curve.panel.period(c)}: {shown(v)}")
        for x, c, v in zip(before, past, published, strict=True)
    ]
    for x, column, *levels in list(zip(ahead, columns, low, middle, high, strict=True))[1:]:
        said = [f"P{rank // 10} {shown(v)}" for rank, v in zip(RANKS, levels, strict=True) if v]
        tips.append((x, f"{curve.panel.period(column)}: {', '.join(said) or 'no forecast'}"))
    title = f"{trade_title(trade)}: published values and forecast"
    return Chart(title, marks, Axis("", whole=True), Axis("Index"), tips=tips, is_large=True)


def _record_charts(report: IndexReport, unit: str, quarters: int) -> list[Chart]:
    """Horizons are shown in `unit`, which is that many `quarters` long."""
    if not any(report.outcomes_by_horizon):
        return []
    tested = slice(quarters - 1, None, quarters)
    steps = list(range(1, len(report.outcomes_by_horizon[tested]) + 1))
    ahead, colours = Axis(f"{unit.title()}s ahead", whole=True), cycle(range(1, 9))
    errors = []
    for score in report.scores[::-1]:
        look = "forecast" if score.kind == "forecast" else f"{score.kind} colour{next(colours)}"
        errors.append(Mark("line", look, score.name, steps, list(score.mape_by_horizon[tested])))
    held = [None if share is None else 100 * share for share in report.coverage_by_horizon[tested]]
    coverage = [
        Mark("line", "rule history", "Aim: 80%", steps, [80] * len(steps)),
        Mark("line", "forecast", "Achieved", steps, held),
    ]
    return [
        Chart("Error by horizon", errors, ahead, Axis("Mean absolute % error", covers=[0])),
        Chart("Outcomes between P10 and P90", coverage, ahead, Axis("%", covers=[0, 100])),
    ]


def _pattern(report: IndexReport) -> list[tuple[str, list[tuple[int, float, float]]]]:
    """For each equation, the coefficients that are not zero: place, value and depth of colour."""
    rows = []
    for study in report.diagnostics:
        kept = [(place, value) for place, value in enumerate(study.coefficients) if value]
        cells = [(place, value, min(1, 0.12 + 1.5 * abs(value) ** 0.6)) for place, value in kept]
        rows += [(study.series, cells)] if study.coefficients else []
    return rows
