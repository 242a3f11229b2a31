"""A fitted lump-sum model, for use from Python, and reading a table's column of schedules."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from costcast.errors import InputError, about, quoted
from costcast.lumpsums.predictor import LumpSumPredictor
from costcast.projects import columns
from costcast.projects.attributes import as_text
from costcast.projects.model import ProjectModel
from costcast.projects.rows import Project

Quantities = Mapping[Any, Any]


def schedule_column(table: pd.DataFrame) -> str | None:
    """The name of the column that holds mappings, if there is one."""
    names = [
        name
        for name, column in table.items()
        if column.dtype == object and any(isinstance(cell, Mapping) for cell in column)
    ]
    if len(names) > 1:
        raise InputError(
            f"Both {quoted(names[0])} and {quoted(names[1])} hold schedules. Keep one column."
        )
    return names[0] if names else None  # type: ignore[return-value]


def schedules_in(column: pd.Series) -> Sequence[Quantities]:
    """Each project's quantities by pay item, which are empty for a blank."""
    cells = columns.cells(column)
    for label, cell in zip(column.index, cells, strict=True):
        if not isinstance(cell, Mapping) and as_text(cell) is not None:
            raise InputError(
                f"{quoted(column.name)} of project {label} is {quoted(cell)}, which is not "
                "a schedule. Give a mapping from pay item to quantity, or None."
            )
    return [cell if isinstance(cell, Mapping) else {} for cell in cells]


@dataclass(frozen=True)
class LumpSumModel(ProjectModel[LumpSumPredictor]):
    """`predict` takes a column of mappings as the projects' schedules, whatever its name."""

    def _checked(self, table: pd.DataFrame) -> list[Project]:
        if (name := schedule_column(table)) is None:
            return super()._checked(table)
        projects = super()._checked(table.drop(columns=name))
        for row, quantities in enumerate(schedules_in(table[name])):
            if quantities:
                with about(f"Project {table.index[row]}"):
                    projects[row] = self.predictor.with_schedule(projects[row], quantities)
        return projects
