"""All the trades of an edition: its panels' series, with the team's baskets and house views."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cache, lru_cache, partial

from costcast import remedies
from costcast.errors import InputError, about, quoted
from costcast.escalation.curves import Curve, future_paths
from costcast.escalation.divisions import check_one_meaning, division_of
from costcast.escalation.fixed_price import FIXED_NAMES, fixed_price
from costcast.escalation.trades import FittedPanel, Trade, basket
from costcast.escalation.views import with_view
from costcast.names import Directory, plain
from costcast.workspace.settings import Settings, View

_READY = "Costcast's ready basket, with model-labelled weights"


class TradeCatalogue:
    """Building one checks every name that the settings use."""

    def __init__(
        self, panels: Iterable[FittedPanel], settings: Settings, early_rules: bool = False
    ) -> None:
        series = [trade for panel in panels for trade in panel.series()]
        # Names are settled first, since a view of a series must reach the baskets that hold it.
        views = _views_by_trade([*series, *_baskets(series, settings)], settings)
        series = [_viewed(trade, views) for trade in series]
        self.trades = [*series, *(_viewed(each, views) for each in _baskets(series, settings))]
        self.directory = _directory(self.trades, settings)
        self.find = lru_cache(maxsize=4096)(self._find)
        self.find_or_fixed = lru_cache(maxsize=4096)(self._find_or_fixed)
        self.curve = cache(partial(Curve, lru_cache(maxsize=96)(future_paths), early_rules))
        self.replay = lru_cache(maxsize=1024)(Curve.replay)

    def _find(self, name: str) -> Trade:
        """A code that is no trade's own name finds its division or group."""
        division = None if self.directory.matches(name) else division_of(name)
        if division and self.directory.matches(division):
            check_one_meaning(name)
            name = division
        return self.directory.find(name)

    def _find_or_fixed(self, name: str) -> Trade:
        """A cost's trade. The fixed price is in no data set, and gives way to a team's own name."""
        is_fixed = plain(name) in FIXED_NAMES and not self.directory.matches(name)
        return fixed_price() if is_fixed else self.find(name)


def _directory(trades: list[Trade], settings: Settings) -> Directory[Trade]:
    directory = Directory[Trade]("trade", remedies.listed("trades", "Forecasts"))
    for trade in trades:
        recipe = settings.baskets[trade.name] if trade.members else None
        aliases = recipe.aliases if recipe else trade.panel.aliases.get(trade.name, [])
        directory.add(trade, trade.panel.name, trade.name, trade.label, *aliases)
    return directory


def _baskets(series: list[Trade], settings: Settings) -> list[Trade]:
    members, baskets = _directory(series, settings), dict[str, Trade]()
    for name, recipe in settings.baskets.items():
        with about(f"The basket {quoted(name)} in the settings"):
            if members.matches(name) or plain(name) in baskets:
                raise InputError("Another trade has that name. Choose a new one.")
            weights = [(members.find(key), weight) for key, weight in recipe.weights.items()]
            trade = basket(name, recipe.base, weights)
            baskets[plain(name)] = replace(trade, remark=_READY) if recipe.ready else trade
    return list(baskets.values())


def _views_by_trade(trades: list[Trade], settings: Settings) -> dict[str, View]:
    """A view named `us/` covers each series of that data set that has no view of its own."""
    directory, general, own = _directory(trades, settings), dict[str, View](), dict[str, View]()
    for name, view in settings.views.items():
        with about(f"The view {quoted(name)} in the settings"):
            covered = [t for t in trades if plain(name) == f"{t.panel.name}/" and not t.members]
            if covered and view.values:
                raise InputError("Index values fit one series. Give a whole data set a rate.")
            if covered:
                general |= {trade.full_name: view for trade in covered}
            elif own.setdefault(directory.find(name).full_name, view) is not view:
                raise InputError("That trade has a view under another of its names. Keep one.")
    return general | own


def _viewed(trade: Trade, views: dict[str, View]) -> Trade:
    if trade.full_name not in views:
        return trade
    with about(f"The view of {trade.full_name} in the settings"):
        return with_view(trade, views[trade.full_name])
