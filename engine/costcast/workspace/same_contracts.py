"""Finding a history's projects among the contracts of the data sets that keep bid lines."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from costcast.kinds import KINDS
from costcast.names import plain
from costcast.workspace.datasets import Data, HistoryData

# An import adds the date to the id of a contract that is let again.
_LETTING = re.compile(r" \(\d{4}-\d\d-\d\d\)$")
# A list of contracts may give the month alone, or the day of the award.
_DAYS_APART = 45


class SameContracts(NamedTuple):
    """`rows` gives, by a project's id, its contract's row in `data`."""

    data: HistoryData
    rows: dict[str, int]


def same_contracts(history: HistoryData, datasets: Iterable[Data]) -> list[SameContracts]:
    """The data sets that have any of its projects, by id and date. The fullest comes first."""
    found = (
        SameContracts(each, _rows(history, each))
        for each in datasets
        if isinstance(each, HistoryData) and each.lines
    )
    return sorted((each for each in found if each.rows), key=lambda each: -len(each.rows))


def schedule_notes(name: str, history: HistoryData, same: list[SameContracts]) -> list[str]:
    """What a Refresh says when it finds the schedules of under half of a history's projects."""
    kind, count = KINDS[history.kind], len({label for each in same for label in each.rows})
    if count >= len(history.ids) / 2:
        return []
    found = f"Schedules were found for only {count:,}" if count else "No schedule was found for any"
    return [
        f"{found} of the {len(history.ids):,} projects in {history.kind} {name}. "
        f"{kind.formulas[0].name} can use a project's quantities once the bid tabs of these "
        "contracts are imported as unit prices, with the same ids."
    ]


def _rows(history: HistoryData, other: HistoryData) -> dict[str, int]:
    lettings: dict[str, list[int]] = {}
    for row, label in enumerate(other.ids):
        lettings.setdefault(_contract(label), []).append(row)
    rows = {}
    for label, day in zip(history.ids, history.dates, strict=True):
        gaps = {
            row: abs((let - day).days) if day and (let := other.dates[row]) else _DAYS_APART
            for row in lettings.get(_contract(label), ())
        }
        if gaps and min(gaps.values()) <= _DAYS_APART:
            rows[label] = min(gaps, key=gaps.__getitem__)
    return rows


def _contract(label: str) -> str:
    return plain(_LETTING.sub("", label))
