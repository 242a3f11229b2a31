"""The projects in a table with one row for each."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from costcast import remedies
from costcast.arrays import Floats, Integers, Mask
from costcast.errors import InputError
from costcast.imports.checks import Doubt
from costcast.imports.histories.headings import item_name
from costcast.imports.histories.roles import Column, lacking, places
from costcast.imports.histories.values import Days, Values
from costcast.tables.cells import Cells
from costcast.workspace.packed_lines import PackedLines


@dataclass
class Projects:
    """Arrays (n,), with NaN, NaT or None for a gap. Money is that of each project's day.

    rows: where each stands in its file. faults: why rows cannot be used, in order of precedence.
    notes: what was derived or passed over, in sentences. doubts: what only the user can settle.
    totals: the total that the file gives for each building's trades.
    known: whose id the history holds already. Such a row may lack its date, size and amounts.
    owners: for a bid tab, the project that each row of the table belongs to.
    lines: for a kind that keeps a bid tab's lines, gives those of the projects at some places.
    """

    rows: Integers
    ids: Cells | None
    dates: Days
    size_name: str = ""
    sizes: Floats = field(default_factory=lambda: np.empty(0))
    amounts: dict[str, Floats] = field(default_factory=dict)
    attributes: dict[str, Floats | Cells] = field(default_factory=dict)
    contract_type: str | None = None
    bidders: Floats | None = None
    totals: Floats | None = None
    faults: dict[str, Mask] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)
    known: Mask = field(init=False)
    owners: Integers | None = None
    lines: Callable[[Integers], PackedLines] | None = None
    usable: Mask = field(default_factory=lambda: np.empty(0, bool))

    def __post_init__(self) -> None:
        self.known = np.zeros(len(self.rows), bool)

    @property
    def corrects(self) -> bool:
        """Whether the file may be a correction, which need not have every column."""
        return bool(self.known.any())

    def require(self, fault: str, numbers: Floats) -> None:
        """Leave out the rows whose number is not above zero, unless the history supplies it."""
        self.faults[fault] = ~(numbers > 0) & ~(np.isnan(numbers) & self.known)


def read_days(values: Values, columns: list[Column]) -> Days | None:
    if dates := places(columns, "date"):
        return values.days(dates[0])
    if years := places(columns, "year"):
        return values.days_of(years[0], next(iter(places(columns, "month")), None))
    return None


def read_attributes(found: Projects, values: Values, columns: list[Column]) -> None:
    for place in places(columns, "attribute", "category", "contract-type"):
        heading, role, _ = columns[place]
        if role == "attribute":
            found.attributes[heading] = values.measures(place)
        else:
            found.attributes[heading] = values.texts(place)
        if role == "contract-type":
            found.contract_type = heading


def sum_of(parts: dict[str, Floats]) -> Floats:
    """(n,), with a gap as zero."""
    total: Floats = np.sum([np.where(np.isnan(part), 0, part) for part in parts.values()], axis=0)
    return total


def given_sum(parts: dict[str, Floats], count: int) -> Floats:
    """(count,), with NaN where every part is a gap."""
    is_given = np.any([~np.isnan(part) for part in parts.values()], axis=0)
    return np.where(is_given, sum_of(parts), np.full(count, np.nan))


def one_amount(found: Projects, values: Values, columns: list[Column], role: str) -> Floats:
    if at := places(columns, role):
        return values.money(at[0])
    if not found.corrects:
        raise lacking(columns, role)
    return np.full(len(found.rows), np.nan)


def named_amounts(
    found: Projects, values: Values, columns: list[Column], role: str
) -> dict[str, Floats]:
    named: dict[str, int] = {}
    for place in places(columns, role):
        if (first := named.setdefault(item_name(columns[place].heading), place)) != place:
            raise InputError(
                f"'{columns[first].heading}' and '{columns[place].heading}' name the same thing.",
                remedies.using(
                    "Give them different names, or leave a duplicate out with {}.",
                    remedies.role("ignore"),
                ),
            )
    if not named and not found.corrects:
        raise lacking(columns, role)
    # A word among the trades would understate the total.
    read = values.numbers if role == "cost" else values.money
    return {name: read(place) for name, place in named.items()}
