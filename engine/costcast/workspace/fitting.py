"""Fitting one data set for an edition, reusing each earlier fit whose inputs are the same.

The modelling libraries are imported where they are used, so that a Refresh with nothing to fit
takes no time to load them.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

from pydantic import BaseModel
from pydantic_core import to_json

import costcast
from costcast.errors import CostcastError
from costcast.home import home
from costcast.settings import PanelSettings
from costcast.workspace.datasets import Data, IndexData
from costcast.workspace.editions import Edition, store_outlook
from costcast.workspace.files import checksum
from costcast.workspace.manifest import DataSet, Fit
from costcast.workspace.parts import store_part, verified_part

_CACHE_BYTES = "500M"


class Fitter:
    """`draft` holds the settings, and the data sets fitted so far: the indices come first."""

    def __init__(
        self,
        draft: Edition,
        name: str,
        earlier: DataSet | None,
        progress: Callable[[str, int, int], None],
    ) -> None:
        self.has_fitted = False
        self._draft, self._name, self._progress = draft, name, progress
        self._parts = draft.workspace.editions
        self._earlier = earlier if earlier and self._is_whole(earlier) else None

    def fit(self, data: Data) -> DataSet:
        assert isinstance(data, IndexData)
        return self._panel(data)

    def _panel(self, data: IndexData) -> DataSet:
        options = self._draft.manifest.settings.indices.get(self._name, PanelSettings())
        inputs = _fingerprint(data, options, _code("indices"))
        if self._earlier and self._earlier.fit.inputs == inputs:
            return self._earlier
        import joblib
        import pandas as pd

        prices, macro = (
            pd.DataFrame(
                [(name, *item) for name, values in series.items() for item in values.items()],
                columns=["series", "period", "value"],
            )
            for series in (data.prices, data.macro)
        )
        # The cache holds pickles, so it stays in the user's own folder and out of the workspace.
        with joblib.parallel_config(n_jobs=-1):
            model = costcast.fit_indices(
                prices,
                macro if data.macro else None,
                progress=partial(self._progress, f"{self._name} indices"),
                memory=joblib.Memory(home() / "cache" / _code("indices")[:12], verbose=0),
                **options.model_dump(),
            )
        joblib.Memory(home() / "cache", verbose=0).reduce_size(_CACHE_BYTES)
        self.has_fitted = True
        outlook = store_outlook(self._draft.workspace, model.outlook, data.labels)
        origin = "simulated " if data.simulated else ""
        return DataSet(
            kind="indices",
            name=self._name,
            summary=f"{len(data.prices)} {origin}series to {model.report.latest}",
            data=self._store(data),
            fits={"": Fit(inputs=inputs, model=outlook, report=self._store(model.report))},
            refused=model.outlook.refused,
        )

    def _store(self, content: BaseModel) -> str:
        return store_part(self._parts, content.model_dump(mode="json"))

    def _is_whole(self, dataset: DataSet) -> bool:
        with suppress(CostcastError):
            return all(verified_part(self._parts, digest) for digest in dataset.parts)
        return False


def _fingerprint(*inputs: object) -> str:
    return checksum(to_json(inputs))


@cache
def _code(*packages: str) -> str:
    """A checksum of the fitting code, so that a fit is reused only where it would be repeated."""
    root = Path(costcast.__file__).parent
    files = sorted((f for each in packages for f in (root / each).rglob("*.py")), key=Path.as_posix)
    return checksum("".join(file.read_text("utf-8") for file in files).encode())
