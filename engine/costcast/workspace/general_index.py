"""The index that moves a history's prices when the settings name none.

Only a series for whole buildings, roads or all construction will do, never one material or trade.
"""

import re
from collections.abc import Iterable, Sequence
from datetime import date

import numpy as np

from costcast.calendar.dates import When
from costcast.calendar.periods import MONTHLY
from costcast.escalation.trades import Trade
from costcast.kinds import KINDS
from costcast.names import plain
from costcast.workspace.datasets import HistoryData

# The scope of a US series, which a file may give without its title.
_SCOPES_BY_ID = {
    "wpu801": "buildings",
    "wpufd43": "construction",
    "wpu801101": "warehouse",
    "wpu801102": "school",
    "wpu801103": "office",
    "wpu801104": "industrial",
    "wpu801105": "health",
    "nhcci": "roads",
    "wpuip231231": "road inputs",
    "wpuip231200": "inputs",
}
_BUILDING_TYPES = {
    "residential": r"residential|dwellings?|housing|apartments?|wohngebäude|wohnungsbau",
    "office": r"offices?|bürogebäude",
    "school": r"schools?|schulen",
    "warehouse": r"warehouses?",
    "industrial": r"industrial|gewerbliche betriebsgebäude",
    "health": r"health ?care|hospitals?",
}
# What a series' name must come down to, once the words of `_PADDING` are gone.
_SCOPES = {
    **{scope: rf"(?:{words})(?: buildings?)?" for scope, words in _BUILDING_TYPES.items()},
    "buildings": r"(?:non ?residential )?buildings?|bauleistungen am bauwerk|hochbau",
    "roads": r"roads?|highways?|(?:highways?|roads?) and (?:streets?|bridges?)|strassenbau",
}
_PADDING = re.compile(
    r"\b(?:all|new|total|general|national|composite|construction|works?|tender|bid|costs?|"
    r"(?:output )?prices?|index|indices|ppi|in|of|for|the|baupreisindex|baukostenindex|\d+)\b"
)
_IS_CONSTRUCTION = re.compile(r"construction|tender|\ball work|baupreis|baukosten")
_ROAD_WORK = re.compile(r"\b(?:route|miles?|mi|km|lanes?|traffic|highways?|roads?|paving)\b")
# Headings that rule out other countries' series. "abroad" is neither of the first two.
_COUNTRIES = {
    "us": re.compile(r"\b(?:sq ?ft|sf|gsf|square f[eo]+t|ft|miles?|mi|usd)\b"),
    "de": re.compile(r"\b(?:bgf|bri|kg ?\d00)\b|kosten|fläche|arbeiten"),
    "abroad": re.compile(r"£|\b(?:gbp|cad|aud|nzd|chf|inr|brl|zar|sek|nok|dkk|pln|gifa?)\b"),
}
_METRIC = re.compile(r"€|\b(?:m2|m3|sq ?m|km|eur)\b")
_US_STATES = (
    "alabama|alaska|arizona|arkansas|california|colorado|connecticut|delaware|florida|georgia|"
    "hawaii|idaho|illinois|indiana|iowa|kansas|kentucky|louisiana|maine|maryland|massachusetts|"
    "michigan|minnesota|mississippi|missouri|montana|nebraska|nevada|new hampshire|new jersey|"
    "new mexico|new york|north carolina|north dakota|ohio|oklahoma|oregon|pennsylvania|"
    "rhode island|south carolina|south dakota|tennessee|texas|utah|vermont|virginia|washington|"
    "west virginia|wisconsin|wyoming"
)
# Words that show a country. Square feet and German words do not, as Canada and Austria use them.
_PROOF = {
    "us": re.compile(rf"\b(?:us|usa|usd|united states|fhwa|federal aid|dbe|{_US_STATES})\b"),
    "de": re.compile(r"\b(?:deutschland|germany|din ?276|kg ?\d00)\b"),
}
# An index's forecast may stand in for the latter half of a history's span, within these limits.
_FORECAST_MONTHS = (12, 36)


def general_index(
    trades: Iterable[Trade], history: HistoryData, name: str, days: Sequence[date]
) -> Trade | None:
    """The one series of the most fitting scope, among those of the history's country and dates.

    There is none where several fit equally, or where the candidates are of several countries.
    """
    headings = _spaced(name, history.size_name, *history.attributes, *history.amounts)
    scopes = {trade: scope for trade in trades if (scope := _scope(trade))}
    usable = [t for t in scopes if _covers(t, days) and _may_share_country(t, headings)]
    if len({country_of(trade) for trade in usable} - {None}) > 1:
        return None
    for scope in _preferences(history, name, headings):
        if found := [trade for trade in usable if scopes[trade] == scope]:
            # One series may have been both fetched and imported.
            is_one = len({plain(trade.name) for trade in found}) == 1
            is_one &= len(found) == 1 or plain(found[0].name) in _SCOPES_BY_ID
            return max(found, key=lambda trade: _months(trade)[1]) if is_one else None
    return None


def is_of_its_country(trade: Trade, history: HistoryData, name: str) -> bool:
    """Whether the history's name, a heading or most of a column shows the series' country.

    A series of no known country is the team's own, and is taken to be for the team's work.
    """
    if (country := country_of(trade)) is None:
        return True
    proof = _PROOF[country]
    if proof.search(_spaced(name, history.size_name, *history.attributes, *history.amounts)):
        return True
    # A value counts by its last part, as in "Boston, Massachusetts". "Ohio Street" does not.
    return any(
        2 * sum(bool(proof.fullmatch(plain(str(value).rpartition(",")[2]))) for value in values)
        > len(values)
        for values in history.attributes.values()
    )


def _spaced(*names: str) -> str:
    return " ".join(re.sub(r"[^\w£€]|_", " ", plain(" ".join(names))).split())


def _scope(trade: Trade) -> str | None:
    if plain(trade.name) in _SCOPES_BY_ID:
        return _SCOPES_BY_ID[plain(trade.name)]
    title = _spaced(trade.label or trade.name)
    rest = " ".join(_PADDING.sub(" ", title).split())
    if not rest:
        return "construction" if _IS_CONSTRUCTION.search(title) else None
    return next((scope for scope, words in _SCOPES.items() if re.fullmatch(words, rest)), None)


def _preferences(history: HistoryData, name: str, headings: str) -> list[str]:
    """Scopes, the most fitting first. Prices of inputs come last, as they hold no labour."""
    # A building's trades may well include roads and paving, so there only the size can tell.
    is_bid = KINDS[history.kind].is_bid
    telling = headings if is_bid else _spaced(name, history.size_name)
    # Contracts that are priced line by line are roads and other civil works.
    if history.lines or _ROAD_WORK.search(telling):
        return ["roads", "construction", "road inputs", "inputs"]
    if is_bid:
        return ["construction", "buildings", "inputs"]
    own = [t for t, words in _BUILDING_TYPES.items() if re.search(words, _spaced(name))]
    # Offices stand in for buildings of mixed or unknown type.
    return [*own, "buildings", "construction", "office", *_BUILDING_TYPES, "inputs"]


def country_of(trade: Trade) -> str | None:
    """`us` or `de`, where its id, its title or its data set's name shows that."""
    if plain(trade.name) in _SCOPES_BY_ID:
        return "us"
    title = _spaced(trade.label or trade.name)
    if re.search(r"\bbau|bau\b|gebäude", title):
        return "de"
    prefix = re.match(r"(us|de)(?:$|[-_])", trade.panel.name)
    return prefix[1] if prefix else None


def _may_share_country(trade: Trade, headings: str) -> bool:
    country = country_of(trade)
    shown = {each for each, signs in _COUNTRIES.items() if signs.search(headings)}
    if country is None:
        return True
    if shown:
        return shown == {country}
    return not (country == "us" and _METRIC.search(headings))


def _months(trade: Trade) -> tuple[int, int]:
    """The first and the last month that its published values cover."""
    first, last = (trade.panel.period(column) for column in trade.span)
    length = MONTHLY // first.per_year
    return first.ordinal * length, (last.ordinal + 1) * length - 1


def _covers(trade: Trade, days: Sequence[date]) -> bool:
    """Whether it is published over most of these dates, and has a forecast for the rest."""
    first, last = _months(trade)
    start, end = (When.of_day(day).month for day in (min(days), max(days)))
    allowed = np.clip((end - start) / 2, *_FORECAST_MONTHS)
    return bool(first <= start and end - last <= allowed and np.isfinite(trade.median[0, -1]))
