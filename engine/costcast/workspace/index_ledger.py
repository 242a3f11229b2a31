"""A data set of indices, as its journal's entries are applied one after another."""

from collections.abc import Mapping
from datetime import date
from functools import cache

from costcast.calendar.periods import FREQUENCIES, ByPeriod, Period
from costcast.errors import InputError, quoted
from costcast.names import plain
from costcast.workspace.base_years import REBASED_OVER_PERIODS, merge
from costcast.workspace.datasets import IndexData, Revision, SeriesValues, Source

_period = cache(Period.stored)


class IndexValues(IndexData):
    """What one file or download gave.

    links: by series, a user's factor from the stored base to that of these values. It counts
        where the two share too few periods to show the factor themselves.
    views: the house views' values at the time, each as `view_value` writes it.
    """

    links: dict[str, float] = {}
    views: list[str] = []


def by_period(values: Mapping[str, float]) -> ByPeriod:
    return {_period(text): value for text, value in values.items()}


def calendar_of(values: Mapping[str, float]) -> str:
    return FREQUENCIES[_period(next(iter(values))).per_year]


class IndexLedger:
    """A series' values are replaced, never changed in place, so a caller may keep earlier ones."""

    def __init__(self) -> None:
        self.prices: SeriesValues = {}
        self.macro: SeriesValues = {}
        self._labels: dict[str, str] = {}
        self.aliases: dict[str, list[str]] = {}
        self.covers: dict[str, str] = {}
        self.source: Source | None = None
        self.revisions: list[Revision] = []
        self.view_links: dict[str, dict[str, float]] = {}
        self._spellings: dict[str, str] = {}
        self._simulated = False

    def spelling(self, series: str) -> str:
        """A price series' name as it was first stored."""
        return self._spellings.get(plain(series), series)

    def apply(self, given: IndexValues, day: date) -> None:
        self.revisions += given.revisions
        self.view_links |= given.view_links
        self._simulated |= given.simulated
        for series, values in given.prices.items():
            name = self._spellings.setdefault(plain(series), series)
            self._check_calendar(name, values)
            link = self._merge(self.prices, name, values, day, given.links.get(series, 1))
            if link != 1 and given.views:
                links = self.view_links.get(name, {})
                self.view_links[name] = {each: links.get(each, 1) * link for each in given.views}
        for name, values in given.macro.items():
            self._merge(self.macro, name, values, day, given.links.get(name, 1))
        self._labels |= {plain(key): text for key, text in given.labels.items()}
        self.aliases |= {self.spelling(key): names for key, names in given.aliases.items()}
        self.covers |= {self.spelling(key): text for key, text in given.covers.items()}
        if given.source:
            added = {*given.source.series, *(self.source.series if self.source else ())}
            self.source = Source(preset=given.source.preset, series=sorted(added))

    def data(self) -> IndexData:
        def in_order(series: SeriesValues) -> SeriesValues:
            return {name: dict(sorted(values.items())) for name, values in sorted(series.items())}

        return IndexData.model_construct(
            simulated=self._simulated,
            labels={
                key: self._labels[plain(key)] for key in self.prices if plain(key) in self._labels
            },
            prices=in_order(self.prices),
            macro=in_order(self.macro),
            aliases={
                key: each for key, each in self.aliases.items() if key in self.prices and each
            },
            covers={key: text for key, text in self.covers.items() if key in self.prices},
            source=self.source,
            revisions=list(self.revisions),
            view_links=dict(self.view_links),
        )

    def _merge(
        self, held: SeriesValues, name: str, new: dict[str, float], day: date, link: float
    ) -> float:
        """Join one series, and give the link at its last stored period: 1 if its base stays."""
        stored = held.get(name, {})
        if stored and calendar_of(stored) != calendar_of(new):
            other_way = (
                "replace all the macro series at once"
                if held is self.macro
                else "import them into another data set"
            )
            raise InputError(
                f"{quoted(name)} is stored as {calendar_of(stored)}, and the new values are "
                f"{calendar_of(new)}. Give {calendar_of(stored)} values, or {other_way}."
            )
        both = [period for period in new if period in stored]
        revised = {period: stored[period] for period in both if stored[period] != new[period]}
        is_unlinked = stored and len(revised) == len(both) < REBASED_OVER_PERIODS
        latest_link = link = link if is_unlinked else 1
        if link != 1:
            held[name] = {period: value * link for period, value in stored.items()} | new
            revised = {}
        elif (
            revised
            and 2 * len(revised) >= len(both)
            and not (held is self.macro and name == "rate")
        ):
            values, was, link, latest_link = merge(by_period(stored), by_period(new))
            held[name] = {str(period): value for period, value in values.items()}
            revised = {str(period): value for period, value in was.items()}
        else:
            held[name] = stored | new
        if link != 1:
            self.revisions += [Revision(day=day, series=name, period=None, was=100, now=100 * link)]
        self.revisions += [
            Revision(day=day, series=name, period=period, was=was, now=new[period])
            for period, was in revised.items()
        ]
        return latest_link

    def _check_calendar(self, name: str, values: dict[str, float]) -> None:
        other = next(iter(self.prices), name)
        if name not in self.prices and other != name:
            own, others = calendar_of(values), calendar_of(self.prices[other])
            if own != others:
                raise InputError(
                    f"{quoted(name)} is {own} and {quoted(other)} is {others}, and a data set has "
                    "one calendar. Import them under two names."
                )
