"""Back-testing, weighting and calibrating the models that read a schedule."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from costcast.errors import about
from costcast.lumpsums.model import Quantities
from costcast.lumpsums.pay_items import Listing, PayItems
from costcast.lumpsums.predictor import ScheduleModel
from costcast.lumpsums.schedule_fit import fit_schedules
from costcast.lumpsums.schedule_model import (
    MEMBERS,
    PastSchedules,
    ScheduledRows,
    ScheduleForecaster,
)
from costcast.methods import Progress
from costcast.projects.backtest import (
    LEARNT_ROWS,
    OUTLIER_WEIGHT,
    Fold,
    FoldFit,
    fit_block,
    plan_backtest,
)
from costcast.projects.fit import assess, fields_of, model_name
from costcast.projects.history import FEWEST, History
from costcast.projects.learner import Subject
from costcast.projects.models.candidates import default_candidates
from costcast.projects.parallel import run_each
from costcast.projects.report import ProjectReport, ReportTable


class Schedules:
    """A history whose rows carry their schedules. `given` has one for each row of its table."""

    def __init__(
        self, history: History, given: Sequence[Quantities], listings: Iterable[Listing]
    ) -> None:
        own = [given[place] for place in history.places]
        self.items, read = PayItems.learn(own, listings), []
        for label, quantities in zip(history.labels, own, strict=True):
            with about(f"Project {label}"):
                read.append(self.items.read(quantities))
        self.rows = ScheduledRows.beside(history.rows, read)
        self.history = replace(history, rows=self.rows)
        self.is_given = np.array([each is not None for each in read])
        self.count = int(self.is_given.sum())

    def fit(
        self, subject: Subject, in_time: bool, fits: list[FoldFit], progress: Progress | None
    ) -> tuple[ScheduleModel, dict[str, object]]:
        """The model and its report's fields on accuracy, from the `fits` that read no schedule."""
        blocks = [fit.block for fit in fits]
        bases: list[FoldFit | None] = [*fits]
        if not self._mostly_scheduled(blocks[:-1]):
            in_time, tests = plan_backtest(self.history, np.flatnonzero(self.is_given))
            blocks, bases = [*tests, blocks[-1]], [*[None] * len(tests), fits[-1]]
        jobs = [(subject, block, base) for block, base in zip(blocks, bases, strict=True)]
        *trials, final = run_each(self._learn, jobs, progress)
        weights, spread, accuracy = assess(self.history, subject, in_time, trials, final)
        assert isinstance(final.forecaster, ScheduleForecaster)
        # Another process returns copies of the base's arrays, which would be stored twice.
        forecaster = replace(final.forecaster, **fields_of(fits[-1].forecaster))
        record = accuracy["rows_tested"], accuracy["scores"][0].median_error, accuracy["coverage"]
        name = model_name(final.names, weights)
        past = PastSchedules.learn(forecaster.code, self.rows)
        return ScheduleModel(name, self.items, forecaster, weights, spread, *record, past), accuracy

    def _mostly_scheduled(self, blocks: list[Fold]) -> bool:
        """Whether most projects in every block have a schedule, so its fit can be built upon."""
        return all(self.is_given[part].mean() >= 0.7 for block in blocks for part in block)

    def _learn(self, subject: Subject, block: Fold, base: FoldFit | None) -> FoldFit:
        base = base or fit_block(self.history, subject, default_candidates, block)
        train, test = (part[self.is_given[part]] for part in block)
        train = train[-LEARNT_ROWS:]
        row_weights = np.where(np.isin(train, list(base.outliers)), OUTLIER_WEIGHT, 1)
        counts = len(self.items.listings), self.items.family_count
        target = self.history.target[train, 0]
        forecaster = fit_schedules(base.forecaster, self.rows[train], target, row_weights, counts)
        names = (*MEMBERS, *base.names)
        return replace(base, block=Fold(block.train, test), names=names, forecaster=forecaster)

    def add_to_report(
        self, report: ProjectReport, accuracy: dict[str, object] | None
    ) -> ProjectReport:
        """The report with the schedules' back-test beside its own, or with why there is none."""
        held = f"{self.count:,} of the {len(self.rows):,} projects have a schedule"
        if accuracy is None:
            note = f"Schedules are not used: {held}, and a model needs {FEWEST}."
            return report.model_copy(update={"notes": (*report.notes, note)})
        both = {"With a schedule": report.model_copy(update=accuracy), "Without": report}
        table = ReportTable(
            title="What a schedule adds",
            headings=("Forecast", "Projects tested", "Loss", "Median error, %", "Coverage"),
            rows=tuple(
                (name, r.rows_tested, r.scores[0].loss, r.scores[0].median_error, r.coverage)
                for name, r in both.items()
            ),
            note=f"{held}. The other figures in this report are without one.",
        )
        return report.model_copy(update={"tables": (*report.tables, table)})
