"""The Basis of Estimate's statements on the data and the models that a workbook uses."""

from collections.abc import Iterator

from costcast.calendar.dates import When
from costcast.editions.backtest_records import model_record, panel_record
from costcast.editions.edition import Edition
from costcast.editions.histories import Model
from costcast.escalation.trades import FittedPanel, Trade
from costcast.phrases import counted, some_of
from costcast.starter import CREDIT
from costcast.workspace.datasets import IndexData
from costcast_templates.issue.usage import Usage

Row = tuple[str, str]
# What leads in to the team's own words, which an export points out.
REASON = ". Reason: "


def sources(usage: Usage) -> Iterator[Row]:
    for panel, edition in _panels(usage).items():
        dataset = edition.dataset("indices", panel.name)
        data = edition.data(dataset)
        assert isinstance(data, IndexData)
        origin = f"Fetched as {data.source.preset}" if data.source else "Imported by the team"
        credit = ""
        if not data.source and any(CREDIT in text for text in data.covers.values()):
            origin, credit = "The starter data, with any values imported since", f" {CREDIT}"
        yield dataset.title, f"{origin}: {dataset.summary}.{credit}"
        for trade in _with_members(usage):
            if trade.panel is panel:
                covers = panel.covers.get(trade.name, "").removesuffix(credit)
                yield _title(trade), _coverage(trade, covers)
    for title, model in {model.dataset.title: model for model in usage.models}.items():
        yield title, f"Imported by the team: {model.dataset.summary}. {model.price_basis[1]}"


def methods(usage: Usage) -> Iterator[Row]:
    forecast = [
        t for t, when in usage.reach.items() if t.dated.panel.column(when) > t.dated.span[1]
    ]
    for panel, edition in _panels(usage).items():
        dataset = edition.dataset("indices", panel.name)
        if not (own := [trade for trade in forecast if trade.panel is panel]):
            yield dataset.title, "Published values only. Nothing is forecast."
            continue
        yield dataset.title, panel_record(panel, edition.panel_report(panel.name)).summary
        for trade in sorted(own, key=_alphabetically):
            yield _title(trade), _trade_record(trade.dated, usage.reach[trade])
    for model in usage.models:
        yield _model_title(model), model_record(model).summary


def judgements(usage: Usage) -> Iterator[Row]:
    for trade in _with_members(usage):
        if trade.view:
            yield (
                f"House view: {_title(trade)}",
                f"{trade.view.in_words}, in place of the model's P50. The back-test does not cover "
                f"it{REASON}{trade.view.reason}",
            )
    for dataset, settings in {m.dataset.title: m.settings for m in usage.models}.items():
        for label, reason in settings.exclude.items():
            yield f"Excluded: {label}", f"Left out of {dataset} by the team{REASON}{reason}"
    for model in usage.models:
        if outliers := model.outliers:
            cases = some_of([f"{each.label} ({each.action})" for each in outliers])
            yield _model_title(model), f"The fit treated these past projects as outliers: {cases}."


def _panels(usage: Usage) -> dict[FittedPanel, Edition]:
    return {trade.panel: edition for trade, edition in usage.trades.items()}


def _with_members(usage: Usage) -> list[Trade]:
    trades = (each for top in usage.trades for each in (top, *(m.trade for m in top.members)))
    return sorted(dict.fromkeys(trades), key=_alphabetically)


def _alphabetically(trade: Trade) -> str:
    return _title(trade).casefold()


def _title(trade: Trade) -> str:
    return f"{trade.label} ({trade.name})" if trade.label else trade.name


def _model_title(model: Model) -> str:
    return f"{model.item} ({model.dataset.name})" if model.item else model.dataset.title


def _coverage(trade: Trade, covers: str) -> str:
    if trade.members:
        shares = ", ".join(f"{m.share:.1%} {m.trade.label or m.trade.name}" for m in trade.members)
        return f"{trade.remark}: {shares}." if trade.remark else f"The team's basket: {shares}."
    first, last = map(trade.panel.period, trade.span)
    latest = trade.published[trade.span[1]]
    return f"Published from {first} to {last}, when it stood at {latest:g}. {covers}".strip()


def _trade_record(trade: Trade, last: When) -> str:
    column, unit = trade.panel.column(last), trade.panel.horizon_unit[0]
    ahead, tested, error = trade.backtest_error(column)
    period = last if last.is_year and trade.panel.is_yearly else trade.panel.period(column)
    text = f"Model: {trade.model}. Used up to {period}, {counted(ahead, unit)} ahead."
    if not tested:
        return f"{text} The series is too short for a back-test."
    whose = "Its series' mean" if trade.members else "Mean"
    text += f" {whose} back-test error {counted(tested, unit)} ahead: {error:.1f}%"
    return text + ("." if tested == ahead else "; not tested further ahead.")
