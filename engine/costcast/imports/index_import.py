"""Index values from files or a download, checked before they join a data set's journal."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from functools import cache, cached_property
from pathlib import Path

from costcast.calendar.periods import ByPeriod
from costcast.errors import InputError, about, quoted
from costcast.imports.checks import Cause, Doubt
from costcast.imports.checks.indices import IndexCheck, check_past
from costcast.imports.pending import Decisions, Pending, some_revisions
from costcast.indices.panel import MACRO
from costcast.limits import check_series
from costcast.names import plain, suggestion
from costcast.phrases import counted, some_of
from costcast.workspace.datasets import IndexData, Key, Revision, SeriesValues, view_value
from costcast.workspace.folder import Workspace
from costcast.workspace.index_ledger import IndexLedger, IndexValues
from costcast.workspace.journal import Journal

_text = cache(str)


def as_stored(series: Mapping[str, ByPeriod]) -> SeriesValues:
    return {name: {_text(p): value for p, value in each.items()} for name, each in series.items()}


@dataclass
class IndexImport(Pending):
    """`ledger` is the data set with all that has been added so far, and `stored` without it."""

    ledger: IndexLedger = field(default_factory=IndexLedger)
    stored: IndexData = field(default_factory=IndexData)
    added: int = 0
    notes: list[str] = field(default_factory=list)
    revisions: list[Revision] = field(default_factory=list)

    @classmethod
    def into(cls, workspace: Workspace, name: str, decisions: Decisions) -> "IndexImport":
        journal = Journal.for_import(workspace, Key("indices", name))
        ledger = journal.replay(IndexLedger())
        return cls(journal, decisions, ledger=ledger, stored=ledger.data())

    def start_again(self, kept: IndexData, new: Collection[IndexValues]) -> None:
        """For --replace. House views still follow a series that comes back on another base."""
        for values in new:
            for series, each in values.prices.items():
                one = IndexValues(prices={series: each}, links=self._links([series]))
                with suppress(InputError):  # Another calendar leaves nothing to link.
                    self.ledger.apply(one.model_copy(update={"views": self._views}), date.today())
        first = IndexValues.model_validate(dict(kept) | {"view_links": self.ledger.view_links})
        self.ledger = IndexLedger()
        self.ledger.apply(first, date.today())
        self.values.append(first)

    def add(self, source: str, values: IndexValues) -> None:
        """`source` is a file's path, or says where a download came from."""
        links = self._links([*values.prices, *values.macro])
        values = values.model_copy(update={"links": links, "views": self._views})
        with about(Path(source).name):
            _check_values(values)
            updates = _applied(self.ledger, values, date.today())
        check_series(len(self.ledger.prices), "The data set would hold")
        for update in updates:
            self.added += len(update.merged) - len(update.stored)
            self.revisions += update.revised
            # An office serves each series on one base, so a steep fall in a download is real.
            doubts = (
                d for d in update.doubts() if not (values.source and d.cause is Cause.TWO_BASES)
            )
            self.doubts += [doubt.within(Path(source).name) for doubt in doubts]
        self.files.append(Path(source).name)
        self.values.append(values)

    def finish(self) -> None:
        if not self.ledger.prices:
            raise InputError("There are no price indices to import. Name a file that holds some.")
        known = [*self.ledger.prices, *self.ledger.macro]
        for name in (n for n in self.decisions.links if n and plain(n) not in map(plain, known)):
            raise InputError(
                "The factor to a new base year names no series "
                f"{quoted(name)}.{suggestion(name, known)}"
            )
        self.is_news = self.ledger.data() != self.stored or bool(self.journal.missing)

    @property
    def changes(self) -> str:
        revised = sum(bool(each.period) for each in self.revisions)
        return f"{counted(self.added, 'value')} added, {revised:,} revised"

    @property
    def outcome(self) -> str:
        return f"{len(self.ledger.prices)} series: {self.changes}"

    def remarks(self) -> list[str]:
        """What changes in the stored values, with the largest revisions first."""
        links = [each for each in self.revisions if not each.period]
        revised = [each for each in self.revisions if each.period]
        revised.sort(key=lambda each: -abs(each.now - each.was) / (abs(each.was) or 1))
        lines = [
            f"{each.series} to a new base: its stored values are multiplied by {each.now / 100:.6g}"
            for each in links
        ] + [f"{r.series} {r.period}: {r.was:.9g} to {r.now:.9g}" for r in revised]
        lines = some_revisions(lines, len(lines), self.journal.key.name)
        if dropped := [name for name in self.stored.prices if not self.ledger.prices.get(name)]:
            lines.append(f"Dropped: {some_of(dropped, 20)}.")
        return self.notes + lines + self.warnings()

    @cached_property
    def _views(self) -> list[str]:
        views = self.journal.workspace.settings().views.values()
        return [view_value(*each) for view in views for each in view.values.items()]

    def _links(self, names: list[str]) -> dict[str, float]:
        """A factor without a series' name is for a file of one series."""
        links = {plain(name): factor for name, factor in self.decisions.links.items()}
        if "" in links and len(names) > 1 and not self.decisions.replace:
            raise InputError(
                f"There are {len(names)} series. Say which one the factor is for, as in "
                f'"{names[0]}={links[""]:g}", and give one for each of the others.'
            )
        return {n: factor for n in names if (factor := links.get(plain(n), links.get("")))}


def broken_joins(journal: Journal, among: Collection[str]) -> list[Doubt]:
    """Entries on another base year than those before them, which their authors could not see.

    That can come of an undo, or of two imports at once.
    """
    ledger, doubts = IndexLedger(), []
    for own, entry in journal.in_force.items() if among else ():
        for values in entry.values:
            assert isinstance(values, IndexValues)
            updates = _applied(ledger, values, entry.day)
            if own in among and not entry.accepted:
                found = (doubt for update in updates for doubt in update.doubts())
                place = f"Entry {journal.position(own)}"
                doubts += [each.within(place) for each in found if each.cause is Cause.NEW_BASE]
    return doubts


def _applied(ledger: IndexLedger, values: IndexValues, day: date) -> list[IndexCheck]:
    prices, macro, start = dict(ledger.prices), dict(ledger.macro), len(ledger.revisions)
    ledger.apply(values, day)
    superseded, revised = (defaultdict[str, list[Revision]](list) for _ in range(2))
    for place, each in enumerate(ledger.revisions):
        (superseded if place < start else revised)[each.series].append(each)
    given = [(ledger.spelling(n), new, prices, ledger.prices) for n, new in values.prices.items()]
    given += [(name, new, macro, ledger.macro) for name, new in values.macro.items()]
    return [
        IndexCheck(
            name,
            before.get(name, {}),
            new,
            after[name],
            revised[name],
            superseded[name],
            is_rate=name == "rate" and before is macro,
        )
        for name, new, before, after in given
    ]


def _check_values(given: IndexValues) -> None:
    for name in given.macro.keys() - MACRO:
        raise InputError(
            f"{quoted(name)} is no macro series. Name each one cpi, gdp (real) or rate (the "
            "three-month interest rate, in percent)."
        )
    for name, values in (*given.prices.items(), *given.macro.items()):
        check_past(name, values)
        lowest = min(values, key=values.__getitem__)
        if values[lowest] <= 0 and values is not given.macro.get("rate"):
            raise InputError(
                f"{quoted(name)} is {values[lowest]:g} in {lowest}, and an index is above zero. "
                "Leave a missing value blank, and give levels, not changes."
            )
