"""What a column of a history is for."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from costcast import remedies
from costcast.errors import InputError
from costcast.history_kind import REPEATABLE, ROLES
from costcast.phrases import shortened, some_of
from costcast.tables.options import ReadOptions

CHOSEN, SAVED = "as you chose", "as before"
AFTERWARDS, EMPTY = "known only after the opening", "empty"
WORDED = ("id", "date", "category", "contract-type")


class Column(NamedTuple):
    """`why` says where the role came from, or why the column is not used."""

    heading: str
    role: str
    why: str = ""


@dataclass(frozen=True)
class Choices:
    """What a user says about the files: `roles` by heading, and a bid tab's missing date."""

    roles: dict[str, str] = field(default_factory=dict)
    options: ReadOptions = field(default_factory=ReadOptions)
    letting: str | None = None


def places(columns: Sequence[Column], *roles: str) -> list[int]:
    return [place for place, column in enumerate(columns) if column.role in roles]


def check_single(columns: Sequence[Column]) -> None:
    """Two candidates for a role that one column plays are the user's to choose between."""
    for role, meaning in ROLES.items():
        rivals = [f"'{columns[place].heading}'" for place in places(columns, role)]
        if len(rivals) > 1 and role not in REPEATABLE:
            raise InputError(
                f"{' and '.join(rivals)} could each be {meaning}.",
                remedies.using("Choose one with {}.", remedies.role(role)),
            )


def lacking(columns: Sequence[Column], role: str) -> InputError:
    """Only columns without a role are offered, and never a bid in place of an estimate."""
    free = [c for c in columns if c.role in ("attribute", "category", "ignore") and c.why != EMPTY]
    if role in ("estimate", "size"):
        free = [column for column in free if column.why != AFTERWARDS]
    unused = some_of([f"'{shortened(column.heading)}'" for column in free], 6)
    return InputError(
        f"No column was recognised as {ROLES[role]}."
        + (f" Columns that it might be: {unused}." if free else ""),
        remedies.using("Add one, or if the file has it, name it with {}.", remedies.role(role)),
    )
