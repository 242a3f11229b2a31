"""The index that a history's prices follow: which one it is, and its values."""

from typing import NamedTuple

import numpy as np

from costcast import remedies
from costcast.arrays import Floats
from costcast.calendar.dates import When
from costcast.calendar.periods import YEARLY, Period, month_of
from costcast.editions.edition import Edition
from costcast.errors import InputError, about, quoted
from costcast.escalation.trades import Trade
from costcast.indices.yearly import by_month
from costcast.kinds import KINDS
from costcast.names import plain
from costcast.projects.outliers import misdated
from costcast.projects.rows import year_of
from costcast.workspace.datasets import HistoryData
from costcast.workspace.general_index import country_of, general_index, is_of_its_country
from costcast.workspace.settings import HistorySettings


class LinkedIndex(NamedTuple):
    """A trade's published values and then its P50 forecast. With no index, all of it is empty.

    past: by period, up to the last project. A fit needs no more, so later values leave it valid.
    values: all of them, as a `PriceIndex` holds them, which has months in place of years.
    """

    trade: str
    past: dict[str, float]
    values: Floats | None


def linked_index(
    draft: Edition,
    data: HistoryData,
    name: str,
    choices: HistorySettings,
    notes: list[str],
) -> LinkedIndex:
    """The index that the settings name, or a general one if they say nothing."""
    trade = None
    if choices.index is None:
        trade = _general_index(draft, data, name, choices, notes)
    elif plain(choices.index) not in ("", "none"):
        trade = _named_index(draft, data, choices.index)
    if trade is None:
        return LinkedIndex("", {}, None)
    columns = np.flatnonzero(np.isfinite(trade.median[0])).tolist()
    curve = draft.catalogue.curve(trade).levels
    levels = {trade.panel.period(column): curve[column] for column in columns}
    per_year, values = trade.panel.outlook.per_year, np.array(list(levels.values()))
    last = Period.holding(month_of(max(filter(None, data.dates))), per_year).ordinal
    if per_year == YEARLY:
        # A year's later months lie on the way to the next year's value.
        last, values = last + 1, by_month(values)
    past = {str(period): level for period, level in levels.items() if period.ordinal <= last}
    return LinkedIndex(trade.full_name, past, values)


def _general_index(
    draft: Edition,
    data: HistoryData,
    name: str,
    choices: HistorySettings,
    notes: list[str],
) -> Trade | None:
    """A ratio of bid to estimate is no money, and needs none."""
    dated = zip(data.ids, data.dates, strict=True)
    days = [day for label, day in dated if day and label not in choices.exclude]
    if KINDS[data.kind].is_ratio or not days:
        return None
    mistyped = misdated(np.array([year_of(day) for day in days]))
    days = [day for place, day in enumerate(days) if place not in mistyped]
    trades, country = draft.catalogue.trades, draft.manifest.settings.country
    if country:
        own = (t for t in trades if country_of(t) == country or is_of_its_country(t, data, name))
        return general_index(own, data, name, days)
    trade = general_index(trades, data, name, days)
    if trade is None or is_of_its_country(trade, data, name):
        return trade
    notes.append(
        f"The {KINDS[data.kind].noun} of {name} follow a steady rate, since nothing shows that "
        f"they are from the country of the index {trade.full_name}. Say where your projects are "
        "on the home page, or as `country` in the settings."
    )
    return None


def _named_index(draft: Edition, data: HistoryData, name: str) -> Trade:
    with about(f"Its index {quoted(name)} in the settings"):
        trade = draft.catalogue.find(name)
        days = [day for day in data.dates if day]
        if not days:
            raise InputError(
                "The history has no dates.",
                remedies.using(
                    "Import it again, and name its dates with {}.", remedies.role("date")
                ),
            )
        for day in (min(days), max(days)):
            draft.catalogue.curve(trade).column(When.of_day(day))
    return trade
