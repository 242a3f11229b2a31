"""Importing past projects: an account of what the files hold, and then the saving of it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from pydantic import BaseModel

from costcast.errors import InputError, about
from costcast.tables.histories.guessing import guess_roles
from costcast.tables.histories.headings import spoken
from costcast.tables.histories.projects import read_projects
from costcast.tables.histories.roles import Choices, Column, check_single, places
from costcast.tables.histories.values import Values
from costcast.tables.options import ReadOptions
from costcast.tables.table import read_table
from costcast.workspace.datasets import (
    HistoryData,
    HistoryKind,
    Key,
    dataset_name,
    store_dataset,
    stored_dataset,
)
from costcast.workspace.folder import Workspace
from costcast.workspace.history_merging import Ledger


class _Mapping(BaseModel):
    """`columns` has the role of each heading, and `chosen` the headings whose role a user gave."""

    columns: dict[str, str] = {}
    chosen: list[str] = []
    usual: ReadOptions = ReadOptions()


@dataclass
class FileAccount:
    """What one file was understood to hold. `left_out` has row numbers by reason."""

    path: Path
    columns: list[Column] = field(default_factory=list)
    left_out: dict[str, list[int]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    summary: str = ""
    added: int = 0
    unchanged: int = 0
    revised: list[str] = field(default_factory=list)


@dataclass
class Account:
    """`data` is the history as it would be saved, or None with the `problem` that prevents it."""

    name: str
    files: list[FileAccount] = field(default_factory=list)
    data: HistoryData | None = None
    problem: InputError | None = None


def preview_history(
    workspace: Workspace,
    kind: HistoryKind,
    name: str,
    paths: Sequence[Path],
    choices: Choices,
    *,
    replace: bool = False,
) -> Account:
    """Read files against the stored history, and write nothing."""
    account = Account(dataset_name(name))
    stored = stored_dataset(workspace, Key(kind, account.name))
    assert stored is None or isinstance(stored, HistoryData)
    mapping = _Mapping.model_validate(stored.mapping if stored else {})
    ledger = Ledger(kind, None if replace else stored)
    try:
        for path in paths:
            account.files.append(FileAccount(path))
            with about(str(path)):
                _add_file(account.files[-1], ledger, mapping, choices)
        account.data = ledger.data(mapping.model_dump())
    except InputError as problem:
        account.problem = problem
    return account


def save_history(workspace: Workspace, account: Account) -> HistoryData:
    """Store what was previewed, or raise its problem."""
    if account.data is None:
        raise account.problem or InputError("There is nothing to save.")
    store_dataset(workspace, account.name, account.data)
    return account.data


def _add_file(file: FileAccount, ledger: Ledger, mapping: _Mapping, choices: Choices) -> None:
    table = read_table(file.path, choices.options, ())
    saved = {spoken(heading): role for heading, role in mapping.columns.items()}
    file.columns = columns = guess_roles(ledger.kind, table, choices.roles, saved)
    check_single(columns)
    words = places(columns, "id", "date", "category", "contract-type", "ignore")
    numeric = [place for place in range(len(columns)) if place not in words]
    values = Values(table, numeric, choices.options, mapping.usual)
    found = read_projects(ledger.kind, values, columns)
    for row, reason in table.left_out:
        file.left_out.setdefault(reason, []).append(row)
    usable = np.ones(len(found.rows), bool)
    for reason, fault in found.faults.items():
        if (fault & usable).any():
            file.left_out[reason] = found.rows[fault & usable].tolist()
        usable &= ~fault
    if not usable.any():
        raise InputError("No row holds a usable project. Check the columns' roles.")
    joined = ledger.join(found, usable)
    if joined.repeats:
        file.left_out["the same as an earlier row"] = joined.repeats
    file.added, file.unchanged, file.revised = joined.added, joined.unchanged, joined.revised
    file.notes = found.notes
    file.summary = f"{usable.sum() - len(joined.repeats):,} projects"
    mapping.columns |= {c.heading: c.role for c in columns if c.why != "empty"}
    mapping.usual = ReadOptions(values.decimal, values.order)
