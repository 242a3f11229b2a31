"""From a file to its projects, with the role that each column played."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd
from pydantic import BaseModel

from costcast import remedies
from costcast.arrays import Array, Floats
from costcast.errors import InputError
from costcast.history_kind import LINE_ROLES, HistoryKind
from costcast.imports.histories import headings as h
from costcast.imports.histories.bidder_names import names_bidders
from costcast.imports.histories.column_claims import UNSURE
from costcast.imports.histories.contradictions import settle_product_roles
from costcast.imports.histories.layouts import ABOVE, LAID_OUT
from costcast.imports.histories.lump_sums import LumpSums
from costcast.imports.histories.main_table import find_table
from costcast.imports.histories.projects import Projects, read_days, sum_of
from costcast.imports.histories.reader import reader_of
from costcast.imports.histories.role_claims import guess_roles
from costcast.imports.histories.roles import (
    CHOSEN,
    EMPTY,
    WORDED,
    Choices,
    Column,
    check_single,
    places,
)
from costcast.imports.histories.rows import classify_rows, without_totals
from costcast.imports.histories.scales import scale_of
from costcast.imports.histories.tabs import Tab
from costcast.imports.histories.units import MONEY_ROLES, unit_doubts
from costcast.imports.histories.values import Days, Values, read_day
from costcast.limits import (
    PROJECTS,
    check_columns,
    check_history_cells,
    check_projects,
    limits_only,
)
from costcast.phrases import some_of
from costcast.projects.leaks import gives_away, is_price
from costcast.tables.cell_text import words
from costcast.tables.columnar import Columnar
from costcast.tables.files import open_sheets
from costcast.tables.options import ReadOptions
from costcast.tables.table import by_reason
from costcast.tables.text import Text

LEAK = "it nearly gives the answer away"
_SAMPLE = 4000
_FORECASTS = ("Low (P10)", "Expected (P50)", "High (P90)")
_DAY_IN_NAME = re.compile(r"(?<!\d)((?:19|20)\d\d)[-_. ]?(0\d|1[0-2])[-_. ]?([0-3]\d)(?!\d)")


class SavedRoles(BaseModel):
    """How a data set's files are read. `chosen` has the headings whose role a user gave.

    `singles` says of pay items that are bid as "each" whether they are lump sums.
    """

    columns: dict[str, str] = {}
    chosen: list[str] = []
    usual: ReadOptions = ReadOptions()
    singles: dict[str, bool] = {}

    @property
    def roles(self) -> dict[str, str]:
        """By `spoken` heading."""
        return {h.spoken(heading): role for heading, role in self.columns.items()}

    @property
    def chosen_by_user(self) -> set[str]:
        return set(map(h.spoken, self.chosen))

    @property
    def items(self) -> list[str]:
        """The lump sums that files with a row for each project have named."""
        named = (h.item_name(name) for name, role in self.columns.items() if role == "price")
        return list(dict.fromkeys(named))


@dataclass
class HistoryFile:
    """One file. What was understood before a failure stays, so that a user can correct it.

    `tables` has the files that other kinds of history have read in the same import, by path.
    `stored_items` are the names of the history's amounts.
    """

    path: Path
    tables: dict[Path, Columnar] | None = None
    stored_items: Collection[str] = ()
    columns: list[Column] = field(default_factory=list)
    examples: list[str] = field(default_factory=list)
    left_out: dict[str, list[int]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @property
    def is_tab(self) -> bool:
        return bool(places(self.columns, "item", "bidder", "rank"))

    @property
    def lists_bids(self) -> bool:
        """Whether the headings speak of any bid and its bidder, and not of the low one."""
        said = {h.spoken(column.heading): column.role for column in self.columns}
        is_bid = any(h.BID.search(name) and role == "low-bid" for name, role in said.items())
        return is_bid and any(map(h.BIDDER.search, said))

    def read(
        self,
        kind: HistoryKind,
        choices: Choices,
        saved: SavedRoles,
        *,
        is_alone: bool,
        known_ids: Collection[str] = (),
    ) -> Projects:
        """The file's projects. `saved` learns from it.

        A file that is not alone need not have every column that `choices` names. A row with one of
        the `known_ids` may lack its date, its size and its amounts.
        """
        table = (self.tables or {}).get(self.path) or self._open(kind, choices, saved, is_alone)
        if self.tables is not None:
            self.tables[self.path] = table
        check_columns(len(table.strips))
        _refuse_estimate(table.head.headings)
        self._guess_roles(kind, table, choices, saved, is_alone)
        if not self.is_tab:
            check_history_cells(len(table.rows) * len(table.strips))
        saved.chosen += [c.heading for c in self.columns if c.why == CHOSEN]
        saved.chosen = list(dict.fromkeys(saved.chosen))
        read = self._read_tab if self.is_tab else self._read_projects
        found, values = read(kind, table, choices, saved, known_ids)
        self.notes += found.notes
        found.doubts += unit_doubts(found, values, self.columns)
        self.examples += [""] * (len(self.columns) - len(self.examples))
        self._remember(saved, values)
        self._leave_out(found, values.table)
        return found

    def _open(
        self, kind: HistoryKind, choices: Choices, saved: SavedRoles, is_alone: bool
    ) -> Columnar:
        given = {h.spoken(heading): role for heading, role in choices.roles.items()}
        certain = {said: role for said, role in saved.roles.items() if said in saved.chosen_by_user}
        known = saved.roles | given, certain | given, choices.options.decimal
        sheets = open_sheets(self.path, choices.options.sheet, saved.usual.sheet)
        if isinstance(whole := sheets.get(""), Text) and (start := whole.start(PROJECTS * 5 // 4)):
            with limits_only():
                first = find_table(kind, {"": start}, *known)
                self._guess_roles(kind, first, choices, saved, is_alone)
                if not self.is_tab:
                    rows = pd.DataFrame(dict(enumerate(first.strips))).drop_duplicates()
                    check_projects(len(rows), "The file holds at least")
        return find_table(kind, sheets, *known)

    def _guess_roles(
        self,
        kind: HistoryKind,
        table: Columnar,
        choices: Choices,
        saved: SavedRoles,
        is_alone: bool,
    ) -> None:
        present = set(map(words, table.head.headings + table.head.own))
        chosen = {k: role for k, role in choices.roles.items() if is_alone or words(k) in present}
        implied = {
            heading: role
            for heading, role in reader_of(kind).implied_roles(table.head.headings).items()
            if role not in chosen.values() and words(heading) not in map(words, chosen)
        }
        columns, self.examples = guess_roles(
            kind, table, implied | chosen, saved.roles, saved.chosen_by_user
        )
        self.columns = [c._replace(why="") if c.heading in implied else c for c in columns]

    def _assign(self, place: int, role: str, why: str = "") -> None:
        self.columns[place] = Column(self.columns[place].heading, role, why)

    def _values(self, table: Columnar, choices: Choices, saved: SavedRoles) -> Values:
        self.left_out = by_reason(table.left_out)
        worded = places(self.columns, *WORDED, "ignore", "item", "bidder", *LINE_ROLES)
        numeric = [place for place in range(len(self.columns)) if place not in worded]
        scales = self._scales(table)
        return Values(table, numeric, choices.options, saved.usual, self.notes, scales=scales)

    def _scales(self, table: Columnar) -> dict[int, int]:
        """The factor of each column of money that its heading or a title puts in thousands."""
        has_items = bool(places(self.columns, "item"))
        titled = 1 if has_items else max(map(scale_of, table.head.title), default=1)
        scales = {}
        for place, (heading, role, why) in enumerate(self.columns):
            said = h.spoken(heading)
            is_size = role == "size" and not h.CONSTRUCTION_COST.search(said)
            is_money = role in MONEY_ROLES or why == UNSURE
            if is_money and not (is_size and h.MEASURE.search(said)):
                own = scale_of(heading)
                scales[place] = own if own > 1 else titled
        for scale, unit in ((1000, "thousands"), (10**6, "millions")):
            if named := [f"'{self.columns[p].heading}'" for p in scales if scales[p] == scale]:
                self.notes.append(f"Read in {unit}, as the file says: {some_of(named)}.")
        return {place: scale for place, scale in scales.items() if scale > 1}

    def _read_projects(
        self,
        kind: HistoryKind,
        table: Columnar,
        choices: Choices,
        saved: SavedRoles,
        known_ids: Collection[str],
    ) -> tuple[Projects, Values]:
        check_single(self.columns)
        values = self._values(without_totals(table, self.columns), choices, saved)
        reader_of(kind).settle_roles(self.columns, values)
        days = read_days(values, self.columns)
        if days is None and choices.letting:
            days = self._letting(values, choices.letting)
        found = reader_of(kind).read_projects(values, self.columns, saved.columns, known_ids, days)
        totals = [
            values.measures(p)
            for r in ("low-bid", "total", "estimate")
            for p in places(self.columns, r)
        ]
        self._drop_leaks(found, totals, self._bidders(values.sample()), saved)
        return found, values

    def _read_tab(
        self,
        kind: HistoryKind,
        table: Columnar,
        choices: Choices,
        saved: SavedRoles,
        known_ids: Collection[str],
    ) -> tuple[Projects, Values]:
        reader_of(kind).settle_tab(self.columns, table)
        rows = classify_rows(table, self.columns)
        values = self._values(rows.table, choices, saved)
        settle_product_roles(values, self.columns, values.sample())
        check_single(self.columns)
        tab = Tab(values, self.columns, rows, self._days(values, choices.letting))
        self.left_out |= tab.left_out
        if tab.has_items:
            lump_sums = LumpSums(saved.items, saved.singles, self.stored_items)
            found = reader_of(kind).read_tab(tab, lump_sums)
        else:
            lows, roles = tab.low_rows()
            found = reader_of(kind).read_projects(lows, roles, saved.columns, (), tab.dates)
            if "bidders" in kind.roles and found.bidders is None:
                found.bidders = tab.bids.bidders
        totals = [tab.bids.total(tab.bids.low), *tab.bids.totals()]
        self._drop_leaks(found, totals, set(map(words, tab.bids.table["bidder"].unique())), saved)
        return tab.finish(found), values

    def _days(self, values: Values, letting: str | None) -> Days:
        """A tab's dates: from a column, --letting, the cells above its header, or its name."""
        dated = places(self.columns, "date")
        is_above = dated and self.columns[dated[0]].heading == ABOVE["date"]
        if letting and is_above and len(set(values.cells(dated[0])) - {""}) == 1:
            self._assign(dated[0], "ignore", "you gave the date")
        if (days := read_days(values, self.columns)) is None:
            return self._letting(values, letting)
        if letting and is_above and np.isnat(days).any():
            return np.where(np.isnat(days), self._letting(values, letting), days)
        return days

    def _letting(self, values: Values, letting: str | None) -> Days:
        if letting:
            day, source = read_day(letting, values.options.dates), "as you said"
        elif len(named := _DAY_IN_NAME.findall(self.path.name)) == 1:
            day, source = read_day("-".join(named[0]), None), "as the file's name says"
        else:
            raise InputError(
                "The bid tab gives no letting date in a column, above its header or in its name.",
                remedies.using(
                    "If all of it was let on one day, give that with {}. Otherwise add a column "
                    "of dates.",
                    remedies.LETTING,
                ),
            )
        self.notes.append(f"The letting was on {day[0]}, {source}.")
        return day.repeat(len(values.table.rows))

    def _bidders(self, sample: Values) -> set[str]:
        """The names in columns such as `Awarded To`."""
        named = [p for p, c in enumerate(self.columns) if h.FIRM.search(h.spoken(c.heading))]
        names = {words(cell) for place in named for cell in set(sample.cells(place))}
        names -= {"true", "false", "none"}
        return {name for name in names if re.search(r"[^\W\d]{4}", name)}

    def _drop_leaks(
        self, found: Projects, totals: list[Floats], bidders: set[str], saved: SavedRoles
    ) -> None:
        """`totals` are the totals that the file gives, with the low bid first where it has one."""
        some = slice(None, None, len(found.rows) // _SAMPLE + 1)
        parts = {name: amount[some] for name, amount in found.amounts.items()}
        sizes, paid = found.sizes[some], sum_of(parts) + np.zeros(len(found.rows))[some]
        answers = [(paid, sizes)]
        # A column may well foretell one trade: only a building's total is tested.
        if not self.is_tab and not places(self.columns, "cost"):
            answers += [(price, sizes) for price in parts.values()]
            answers += [(totals[0][some], totals[1][some])] if len(totals) == 2 else []
        derived = paid + sizes if places(self.columns, "price") else paid
        prices = np.array([*(whole[some] for whole in totals), derived, *list(parts.values())[:20]])

        def is_leak(heading: str, whole_column: Array) -> bool:
            column = whole_column[some]
            if column.dtype == object:
                is_copy = names_bidders(heading, column, bidders)
            else:
                is_copy = is_price(column, prices)
            return is_copy or any(gives_away(column, *answer) for answer in answers)

        self.drop_attributes(found, saved, is_leak)

    def drop_attributes(
        self, found: Projects, saved: SavedRoles, is_leak: Callable[[str, Array], bool]
    ) -> None:
        """Ignore the attributes that leak the answer, unless a user has named them."""
        for place in places(self.columns, "attribute", "category"):
            heading = self.columns[place].heading
            is_chosen = h.spoken(heading) in saved.chosen_by_user
            if not is_chosen and is_leak(heading, found.attributes[heading]):
                self._assign(place, "ignore", LEAK)
                saved.columns[heading] = "ignore"
                del found.attributes[heading]

    def _remember(self, saved: SavedRoles, values: Values) -> None:
        roles = {
            c.heading: c.role for c in self.columns if c.why != EMPTY and c.heading not in LAID_OUT
        }
        said = set(map(h.spoken, roles))
        saved.columns = {k: v for k, v in saved.columns.items() if h.spoken(k) not in said} | roles
        usual, sheet = saved.usual, values.options.sheet
        saved.usual = ReadOptions(values.decimal, values.order or usual.dates, sheet or usual.sheet)

    def _leave_out(self, found: Projects, table: Columnar) -> None:
        found.usable = np.ones(len(found.rows), bool)
        for reason, fault in found.faults.items():
            if (newly := fault & found.usable).any():
                rows = table.rows[newly if found.owners is None else newly[found.owners]]
                self.left_out[reason] = np.unique(rows).tolist()
            found.usable &= ~fault
        if not found.usable.any():
            reasons = [reason for reason in found.faults if reason in self.left_out]
            advice = "" if ";" in reasons[0] else " Check the columns' roles and those rows."
            raise InputError(f"No project can be used: {some_of(reasons, 3)}.{advice}")


def _refuse_estimate(headings: list[str]) -> None:
    """An estimate looks like a tab with one bidder, and a model must not learn its own prices."""
    if set(_FORECASTS) <= set(headings):
        raise InputError(
            f"This is an estimate and not a record of bids: it has {some_of(_FORECASTS)}. "
            "Choose the bid tab instead. If the sheet holds real bids too, delete those columns."
        )
