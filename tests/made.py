"""Workspaces with made-up outlooks, whose numbers a test can work out by hand."""

from datetime import UTC, datetime

import numpy as np

from costcast.editions.edition import Edition
from costcast.editions.manifest import DataSet, Fit, Manifest
from costcast.editions.outlooks import store_outlook
from costcast.editions.parts import store_part
from costcast.indices.outlook import PATH_COUNT, PATH_UNIT, Outlook
from costcast.indices.report import IndexReport
from costcast.workspace.datasets import IndexData
from costcast.workspace.folder import Workspace

REPORT = IndexReport(
    method="default",
    latest="2025",
    long_run_rate=0.03,
    origins=(),
    scores=(),
    outcomes_by_horizon=(),
    coverage=None,
    coverage_by_horizon=(),
    notes=(),
    dynamic_periods=(),
    composite=None,
)


def outlook(names, per_year=4, has_cpi=True, seed=0):
    """Published for 2020 to 2025. Row r starts at 100 and grows by r + 1 percent a period.

    The second series starts in 2021 and lacks the third period of 2023. The CPI grows by 0.5%.
    """
    known, steps = 6 * per_year, 15 * per_year
    growth = [0.01 * (row + 1) for row in range(len(names))] + [0.005] * has_cpi
    levels = 100 * (1 + np.array(growth)[:, None]) ** np.arange(known + steps)
    levels[1, :per_year] = np.nan
    published = levels.copy()
    published[:, known:] = published[1, 3 * per_year + 2] = np.nan
    median = np.stack([levels] * 3)
    median[1:, :, known:] *= np.array([0.99, 1.05])[:, None, None]
    random = np.random.default_rng(seed)
    shocks = random.normal(0, 0.01, (len(growth), steps, PATH_COUNT))
    walks = (shocks + random.normal(0, 0.01, (steps, PATH_COUNT))).cumsum(axis=1)
    walks -= np.median(walks, axis=2, keepdims=True)
    return Outlook(
        names=tuple(names),
        per_year=per_year,
        first=2020 * per_year,
        has_cpi=has_cpi,
        published=published,
        median=median,
        paths=np.rint(walks / PATH_UNIT).astype(np.int16),
        errors=np.tile(np.arange(1.0, 13), (len(names), 1)),
        models=("made up",) * len(names),
        refused={},
    )


def publish(folder, outlooks, settings="", labels=None, **manifest_fields):
    workspace, datasets = Workspace.create(folder, settings), []
    naming = IndexData(labels=labels or {}, aliases={"Concrete": ["Beton"]})
    report = store_part(workspace.editions, REPORT.model_dump(mode="json"))
    data = store_part(workspace.editions, IndexData().model_dump(mode="json"))
    for name, each in outlooks.items():
        fit = Fit(inputs=data, model=store_outlook(workspace.editions, each, naming), report=report)
        datasets.append(
            DataSet(kind="indices", name=name, summary="", inputs=data, data=data, fits={"": fit})
        )
    manifest = Manifest(
        number=1,
        published=datetime(2026, 1, 1, tzinfo=UTC),
        publisher="test",
        release="0",
        settings=workspace.settings(),
        datasets=datasets,
        **manifest_fields,
    )
    edition = Edition.draft(workspace, manifest)
    edition.publish()
    return edition
