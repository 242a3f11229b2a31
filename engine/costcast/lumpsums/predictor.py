"""The price of a lump sum, with or without the project's schedule of quantities."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from costcast.arrays import Array
from costcast.errors import quoted
from costcast.lumpsums.pay_items import MatchedSchedule, PayItems
from costcast.lumpsums.schedule_model import PastSchedules, ScheduledRows, ScheduleForecaster
from costcast.phrases import counted, some_of
from costcast.projects.predictor import Driver, Predictor, Working
from costcast.projects.rows import Project
from costcast.projects.spread import MIDDLE, ODDS, Spread

SCHEDULE = "Schedule"
_BATCH = 1000


@dataclass(frozen=True)
class ScheduledProject(Project):
    """`schedule` is None where one was given to a model that has learnt from none."""

    schedule: MatchedSchedule | None


@dataclass(frozen=True)
class ScheduleModel:
    """What prices a project that has a schedule, and its back-test as a report would give it.

    past: None in the earliest editions with schedules, whose comparables cannot use one.
    """

    name: str
    items: PayItems
    forecaster: ScheduleForecaster
    weights: Array
    spread: Spread
    rows_tested: int
    median_error: float
    coverage: float
    past: PastSchedules | None = None


@dataclass(frozen=True)
class LumpSumPredictor(Predictor):
    """A project without a schedule gets what it would get from a history without any."""

    scheduled: ScheduleModel | None

    @property
    def usual_cap(self) -> float | None:
        """The share of the size that P50 never passes, where the history shows a cap."""
        return None if self.spread.cap is None else float(np.exp(self.spread.cap[MIDDLE]))

    def is_measured(self, name: str) -> bool:
        """Whether the history's schedules have this pay item with a quantity."""
        if not self.scheduled or (place := self.scheduled.items.find(name)) is None:
            return False
        return not self.scheduled.items.listings[place].is_lump_sum

    def with_schedule(self, project: Project, quantities: Mapping[Any, Any]) -> Project:
        """Check a schedule as typed: each pay item's quantity, by its code or description."""
        schedule = self.scheduled.items.read(quantities) if self.scheduled else None
        if self.scheduled and not schedule:
            return project
        return ScheduledProject(project.size, project.day, project.values, schedule)

    def curves(self, projects: Sequence[Project]) -> Array:
        is_used = np.array([used_schedule(each) is not None for each in projects], bool)
        if not (self.scheduled and is_used.any()):
            return super().curves(projects)
        model, places = self.scheduled, np.flatnonzero(is_used)
        found = np.empty((len(projects), len(ODDS)))
        found[~is_used] = super().curves([projects[p] for p in np.flatnonzero(~is_used).tolist()])
        for batch in np.array_split(places, 1 + len(places) // _BATCH):
            some = [projects[place] for place in batch]
            rows = self._scheduled_rows(some)
            predictions = model.forecaster(rows)
            rates = model.spread(predictions.blend(model.weights)[:, 0], predictions, rows.year)
            found[batch] = rates + np.log(self._scale(some))[:, None]
        return found

    def _scheduled_rows(self, projects: Sequence[Project]) -> ScheduledRows:
        return ScheduledRows.beside(self._rows(projects), list(map(used_schedule, projects)))

    def compares_schedule(self, project: Project) -> bool:
        """Whether the project's comparables are judged on its schedule too."""
        return self._other_distances(project) is not None

    def _other_distances(self, project: Project) -> Array | None:
        if not ((model := self.scheduled) and model.past and used_schedule(project)):
            return None
        return model.past.distances(model.forecaster.code, self._scheduled_rows([project]))

    def working(self, project: Project) -> Working:
        """The schedule comes last, so its factor is what it adds to the attributes."""
        steps = super().working(Project(project.size, project.day, project.values))
        steps = replace(steps, warnings=self.warnings(project))
        if not (self.scheduled and used_schedule(project)):
            return steps
        p50 = float(self.quantiles([project], 0.5)[0])
        drivers = (*steps.drivers, Driver(SCHEDULE, p50 / steps.p50))
        return replace(steps, model=self.scheduled.name, drivers=drivers, p50=p50)

    def warnings(self, project: Project) -> dict[str, str]:
        found = super().warnings(project)
        if isinstance(project, ScheduledProject) and (warning := _warning(project.schedule)):
            found[SCHEDULE] = warning
        return found


def used_schedule(project: Project) -> MatchedSchedule | None:
    schedule = project.schedule if isinstance(project, ScheduledProject) else None
    return schedule if schedule and schedule.is_familiar else None


def _warning(schedule: MatchedSchedule | None) -> str | None:
    if schedule is None:
        return (
            "It is not used, since this model has learnt from no schedules. The default method "
            "learns from them once the same contracts' bid tabs are imported as unit prices."
        )
    if not schedule.unknown:
        return None
    names = some_of([quoted(name) for name in schedule.unknown], 2)
    # The history of unit prices may well have them, from contracts without this lump sum.
    lacking = (
        f"past contracts of a lump sum lack {len(schedule.unknown):,} of the schedule's "
        f"{counted(len(schedule.items), 'pay item')}"
    )
    if schedule.is_familiar:
        return f"The {lacking}, which count towards that lump sum only by their families: {names}."
    return f"It is not used, since the {lacking}: {names}."
