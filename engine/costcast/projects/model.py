"""A fitted project model, for use from Python."""

from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np
import pandas as pd

from costcast.errors import CostcastError, InputError, quoted
from costcast.names import plain
from costcast.projects import columns
from costcast.projects.history import UNDATED
from costcast.projects.predictor import Predictor
from costcast.projects.report import ProjectReport
from costcast.projects.rows import Project
from costcast.projects.spread import deciles

P = TypeVar("P", bound=Predictor)


@dataclass(frozen=True)
class ProjectModel(Generic[P]):
    """`others` names the history's columns that are not attributes, which `predict` ignores."""

    predictor: P
    report: ProjectReport
    others: frozenset[str]

    @classmethod
    def of(cls, predictor: P, report: ProjectReport, history: pd.DataFrame) -> "ProjectModel[P]":
        attributes = {plain(attribute.name) for attribute in predictor.attributes}
        others = frozenset(plain(str(name)) for name in history.columns) - attributes
        return cls(predictor, report, others)

    def predict(self, projects: pd.DataFrame) -> pd.DataFrame:
        """Columns p10, p50 and p90, in the prices of each project's date.

        `projects` needs the history's size and date columns, and may have any of its attributes.
        """
        return self._table(self._checked(projects)).set_axis(projects.index)

    def _table(self, projects: list[Project]) -> pd.DataFrame:
        found = np.exp(deciles(self.predictor.curves(projects)))
        return pd.DataFrame(found, columns=["p10", "p50", "p90"])

    def _checked(self, table: pd.DataFrame) -> list[Project]:
        predictor, dated = self.predictor, bool(self.predictor.dates)
        names = [name for name in table.columns if plain(str(name)) not in self.others]
        columns.require(table, [predictor.size.name, *[predictor.date_name] * dated, *names])
        sizes = columns.amounts(table[predictor.size.name]).tolist()
        days = columns.days(table[predictor.date_name]) if dated else [UNDATED] * len(table)
        cells = {str(name): columns.cells(table[name]) for name in names}
        projects = []
        for row, (size, day) in enumerate(zip(sizes, days, strict=True)):
            try:
                if day is None:
                    raise InputError(f"{quoted(predictor.date_name)} is blank. Give a date.")
                given = {name: column[row] for name, column in cells.items()}
                projects.append(predictor.project(size, day, given))
            except CostcastError as error:
                raise error.within(f"Project {table.index[row]}") from None
        return projects
