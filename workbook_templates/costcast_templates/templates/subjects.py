"""What a template is built on: an edition's trades and histories, and example values from them."""

from datetime import date

from costcast import remedies
from costcast.editions.edition import Edition
from costcast.editions.histories import Model
from costcast.errors import UnavailableError
from costcast.escalation.fixed_price import FIXED_PRICE
from costcast.escalation.trades import Trade
from costcast.kinds import KINDS

STARTING_ITEMS = 12


def forecast_trades(edition: Edition) -> list[Trade]:
    return [trade for trade in edition.catalogue.trades if not trade.refusal]


def trade_name(edition: Edition, trade: Trade) -> str:
    """The most readable name that finds this trade."""
    for name in (trade.label, trade.name):
        if name and edition.catalogue.directory.matches(name) == [trade]:
            return name
    return trade.full_name


def offered_trades(edition: Edition, trades: list[Trade]) -> list[str]:
    """The names for a drop-down list, after the fixed price unless the team has taken its name."""
    fixed = [FIXED_PRICE] * (not edition.catalogue.directory.matches(FIXED_PRICE))
    return [*fixed, *(trade_name(edition, trade) for trade in trades)]


def required_models(edition: Edition, kind: str, name: str | None) -> list[Model]:
    """Those of the history of this name, or else of the first."""
    histories = _histories(edition, kind)
    chosen = edition.dataset(kind, name).name if name else next(iter(histories), "")
    if chosen not in histories:
        raise UnavailableError(
            f"This template needs a history of {KINDS[kind].noun} with enough projects for a "
            "model.",
            remedies.import_history(kind),
        )
    return histories[chosen]


def companion_models(edition: Edition, kind: str, model: Model) -> list[Model]:
    """Those of another kind of history: its namesake's, or else the only one's that has none."""
    histories = _histories(edition, kind)
    others = [name for name in histories if name not in _histories(edition, model.dataset.kind)]
    return histories.get(model.dataset.name, histories[others[0]] if len(others) == 1 else [])


def _histories(edition: Edition, kind: str) -> dict[str, list[Model]]:
    """Each history's fitted models, with the commonest item first."""
    histories: dict[str, list[Model]] = {}
    for model in edition.histories.fitted:
        if model.dataset.kind == kind:
            histories.setdefault(model.dataset.name, []).append(model)
    return {
        name: sorted(models, key=lambda model: -model.report.rows_used)
        for name, models in histories.items()
    }


def typical_size(model: Model) -> float:
    return float(f"{model.predictor.size.median:.2g}")


def example_day(edition: Edition, model: Model, years_on: int = 1) -> date:
    """After the history's end: an edition, and so a template, does not depend on today's date."""
    dates = model.predictor.dates
    return date((int(dates[1][:4]) if dates else edition.manifest.published.year) + years_on, 6, 15)
