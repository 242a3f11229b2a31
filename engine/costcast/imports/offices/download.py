"""A preset's series from its offices: all of them, or a failure."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from costcast.calendar.periods import FREQUENCIES, MONTHLY, QUARTERLY, ByPeriod, Period
from costcast.errors import InputError, Remedy, UnavailableError
from costcast.imports.offices.connection import Connection
from costcast.imports.offices.fred import fred_series
from costcast.imports.offices.genesis import CPI, covers, genesis_series, other_names, trades_query
from costcast.imports.offices.presets import Preset
from costcast.methods import Progress

# FRED answers a withdrawn id with a web page, and so does a network that blocks FRED.
_MOST_WITHDRAWN = 3
_MOST_WITHDRAWN_SHARE = 0.25


@dataclass
class Download:
    """Values as published. `names` are each price series' readable ones, the office's own first.

    `withdrawn` has the ids that FRED does not know.
    """

    prices: dict[str, ByPeriod] = field(default_factory=dict)
    macro: dict[str, ByPeriod] = field(default_factory=dict)
    names: dict[str, list[str]] = field(default_factory=dict)
    covers: dict[str, str] = field(default_factory=dict)
    withdrawn: list[str] = field(default_factory=list)


def download(
    connection: Connection,
    preset: Preset,
    added: Sequence[str],
    progress: Progress,
    *,
    fred_key: str | None,
    token: str,
) -> Download:
    """`added` are the user's own FRED ids. `token` is used only if the preset needs GENESIS."""
    got = Download(names={series: [label] for series, label in preset.labels.items()})
    prices = [*added, *got.names]
    ids = list(dict.fromkeys([*preset.macro.values(), *prices]))
    steps, published = len(ids) + bool(preset.building), {}
    progress(0, steps)
    for done, (series, values) in enumerate(fred_series(connection, ids, fred_key), 1):
        if values is None:
            got.withdrawn.append(series)
            _check_withdrawn(got.withdrawn, len(ids), preset.macro.get("cpi"))
        else:
            published[series] = values
        progress(done, steps)
    got.macro = {name: published[each] for name, each in preset.macro.items() if each in published}
    got.prices = {each: published[each] for each in prices if each in published}
    got.covers = {series: text for series, text in preset.covers.items() if series in got.prices}
    if preset.building:
        _check_calendar(got.prices, QUARTERLY)
        got.prices = {series: _quarterly(values) for series, values in got.prices.items()}
        _add_german(got, connection, preset.building, token)
        progress(steps, steps)
    elif preset.fred:
        _check_calendar(got.prices, MONTHLY)
    return got


def _check_withdrawn(withdrawn: list[str], asked: int, cpi: str | None) -> None:
    """Every forecast rests on the CPI, so the others are not taken without it."""
    most = max(_MOST_WITHDRAWN, _MOST_WITHDRAWN_SHARE * asked)
    if len(withdrawn) > most or len(withdrawn) == asked or cpi in withdrawn:
        raise UnavailableError(
            f"FRED sent an error or a web page in place of {', '.join(withdrawn)}. Check the ids, "
            "and that fred.stlouisfed.org opens in a browser: your network may want you to sign in."
        )


def _add_german(got: Download, connection: Connection, building: str, token: str) -> None:
    trades = genesis_series(connection, token, trades_query(building))
    others = other_names({code: trade.label for code, trade in trades.items()})
    for code, trade in trades.items():
        got.prices[code] = trade.values
        got.names[code] = [trade.label, *others.get(code, [])]
        got.covers[code] = covers(trade.label)
    got.macro["cpi"] = next(iter(genesis_series(connection, token, CPI).values())).values


def _quarterly(values: ByPeriod) -> ByPeriod:
    """A quarter takes its middle month, which is when the German trades are priced."""
    quarters = {Period.holding(period.middle_month, QUARTERLY) for period in values}
    months = {period.middle_month: value for period, value in values.items()}
    return {each: months[each.middle_month] for each in quarters if each.middle_month in months}


def _check_calendar(prices: dict[str, ByPeriod], per_year: int) -> None:
    for series, values in prices.items():
        if (own := min(values).per_year) < per_year:
            raise InputError(
                f"{series} is {FREQUENCIES[own]} and this data set is {FREQUENCIES[per_year]}, so "
                "most of its values would have to be made up.",
                Remedy(
                    "Give it a data set of its own: `costcast fetch fred --name "
                    f"{FREQUENCIES[own]} --series {series}`.",
                    "Download it into a data set of its own.",
                ),
            )
