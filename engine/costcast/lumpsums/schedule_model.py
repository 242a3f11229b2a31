"""The models that read a schedule of quantities, as they are stored and run."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from costcast.arrays import Array
from costcast.lumpsums.pay_items import MatchedSchedule
from costcast.projects.forecaster import Forecaster, Predictions
from costcast.projects.models.evaluators import Kernel, Linear, Trees, middle_mean
from costcast.projects.rows import Rows

MEMBERS = ("Gaussian process on the schedule", "trees on the schedule", "median of schedule trees")
# The process and the boosted trees learn what is left after this share of the usual forecast.
OFFSET = 0.5
# In log size. Trees are interpolated on this grid, so that no answer jumps when the size moves.
_SIZE_STEP = 0.1
_COMPONENTS, _BATCH = 24, 2000


@dataclass(frozen=True)
class ScheduledRows(Rows):
    """schedules: (n,) objects, each a `MatchedSchedule` or None."""

    schedules: Array

    @classmethod
    def beside(cls, rows: Rows, schedules: Sequence[MatchedSchedule | None]) -> "ScheduledRows":
        return cls(rows.size, rows.year, rows.values, np.array(schedules, dtype=object))

    def __getitem__(self, chosen: Array | slice) -> "ScheduledRows":
        parts = (self.size, self.year, self.values, self.schedules)
        return ScheduledRows(*(part[chosen] for part in parts))


@dataclass(frozen=True)
class ScheduleCode:
    """A schedule as numbers. Quantities count as multiples of each item's usual one.

    usual: (all items + 1,), the geometric mean of quantity / size, and infinite for a rare item.
    items, families: the places of those that have columns of their own.
    size: the training projects' geometric mean.
    """

    usual: Array
    items: Array
    families: Array
    family_count: int
    size: float

    @cached_property
    def _columns(self) -> Array:
        columns = np.full(len(self.usual), len(self.items))
        columns[self.items] = np.arange(len(self.items))
        return columns

    def totals(self, schedules: Sequence[MatchedSchedule] | Array) -> tuple[Array, Array, Array]:
        """Multiples by item, multiples by family, and counts by family and then of all lines."""
        by_item = np.zeros((len(schedules), len(self.items) + 1), np.float32)
        by_family = np.zeros((len(schedules), len(self.families)), np.float32)
        counts = np.zeros((len(schedules), len(self.families) + 1), np.float32)
        for row, each in enumerate(schedules):
            multiples = each.quantities / self.usual[each.items] / self.size
            by_item[row, self._columns[each.items]] = multiples
            sums = np.bincount(each.families, multiples[each.owners], self.family_count)
            by_family[row] = sums[self.families]
            counts[row, :-1] = np.bincount(each.families, None, self.family_count)[self.families]
            counts[row, -1] = len(multiples)
        return by_item[:, :-1], by_family, counts

    def __call__(self, totals: tuple[Array, Array, Array], sizes: Array) -> list[Array]:
        """Four blocks of columns: items for their size, items, families for their size, counts."""
        by_item, by_family, counts = totals
        scale = (self.size / sizes).astype(np.float32)[:, None]
        return [np.log1p(part) for part in (by_item * scale, by_item, by_family * scale, counts)]


@dataclass(frozen=True)
class PastSchedules:
    """The history's schedules as principal components, by which comparables are found.

    axes: (columns, k), for the items and families of a `ScheduleCode`, each for its project's size.
    scores: (projects, k), NaN for a project without a schedule. spread: their total variance.
    """

    axes: Array
    scores: Array
    spread: float

    @classmethod
    def learn(cls, code: ScheduleCode, rows: ScheduledRows) -> "PastSchedules":
        given = np.flatnonzero([each is not None for each in rows.schedules])
        latest = _work_mix(code, rows[given[-_BATCH:]])
        latest -= latest.mean(axis=0)
        axes = np.linalg.eigh(latest.T @ latest)[1][:, -_COMPONENTS:].copy()
        scores = np.full((len(rows), axes.shape[1]), np.nan, np.float32)
        for batch in np.array_split(given, 1 + len(given) // _BATCH):
            scores[batch] = _work_mix(code, rows[batch]) @ axes
        return cls(axes, scores, float(scores[given].var(axis=0).sum()) + 1e-9)

    def distances(self, code: ScheduleCode, project: ScheduledRows) -> Array:
        """(projects,): squared distances from one project. Two at random are 2 apart."""
        squares = ((self.scores - _work_mix(code, project) @ self.axes) ** 2).sum(axis=1)
        return np.asarray(np.nan_to_num(squares / self.spread, nan=2.0), float)


def _work_mix(code: ScheduleCode, rows: ScheduledRows) -> Array:
    items, _, families, _ = code(code.totals(rows.schedules), rows.size)
    return np.hstack([items, families])


def with_context(columns: Array, sizes: Array) -> Array:
    """Log size, then the log number of lines, then the rest of a `ScheduleCode`'s columns."""
    return np.column_stack([np.log(sizes).astype(np.float32), columns[:, -1], columns[:, :-1]])


@dataclass(frozen=True, kw_only=True)
class ScheduleForecaster(Forecaster):
    """The predictions of `MEMBERS`, and after them those of the members that read no schedule.

    linear: reads log size and the log number of lines. kernels: each with the columns it reads.
    boosted, forest: read all those columns, and then the year.
    """

    code: ScheduleCode
    linear: Linear
    kernels: tuple[tuple[Array, Kernel], ...]
    boosted: Trees
    forest: Trees

    @property
    def is_rule(self) -> Array:
        return np.append([False] * len(MEMBERS), super().is_rule)

    def __call__(self, rows: Rows) -> Predictions:
        assert isinstance(rows, ScheduledRows)
        predictions, totals = super().__call__(rows), self.code.totals(rows.schedules)
        offset = OFFSET * predictions.answers[:, :2, 0].mean(axis=1)

        def inputs(sizes: Array) -> Array:
            return with_context(np.hstack(self.code(totals, sizes)), sizes)

        exact = inputs(rows.size).astype(float)
        process = self.linear(exact[:, :2]) + sum(k(exact[:, read]) for read, k in self.kernels)
        step, part = np.divmod(np.log(rows.size) / _SIZE_STEP, 1)
        found = np.zeros((len(rows), 2))
        for up, share in ((0, 1 - part), (1, part)):
            sizes = np.exp((step + up) * _SIZE_STEP)
            wide = np.column_stack([inputs(sizes), rows.year])
            found += share[:, None] * np.hstack(
                [self.boosted(wide), middle_mean(self.forest.each(wide))]
            )
        boosted, median = offset + found[:, 0], found[:, 1]
        answers = np.column_stack([offset + process[:, 0], (boosted + median) / 2, median])
        return predictions._replace(answers=np.hstack([answers[:, :, None], predictions.answers]))
