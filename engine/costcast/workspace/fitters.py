"""Passes stored data sets to the `fit_` functions, which run on several cores."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, nullcontext
from itertools import chain, count
from pathlib import Path
from typing import Any, Protocol

import joblib
import pandas as pd
from pydantic import BaseModel

import costcast
from costcast.arrays import Array
from costcast.errors import UnavailableError
from costcast.indices.model import IndexModel
from costcast.methods import Progress
from costcast.names import plain
from costcast.workspace.datasets import HistoryData, IndexData
from costcast.workspace.files import checksum
from costcast.workspace.same_contracts import SameContracts
from costcast.workspace.settings import HistorySettings, PanelSettings

# Each takes 200 MB before it starts, and an office laptop has many more threads than gigabytes.
_MOST_WORKERS = 4
# A worker takes seconds to load the modelling libraries, which is longer than the default method
# takes to fit a history of fewer projects than this.
_WORTH_WORKERS = 1000
_CACHE_BYTES = "500M"


def learn_panel(
    data: IndexData, options: PanelSettings, cache: Path, progress: Progress
) -> IndexModel:
    prices, macro = (
        pd.DataFrame(
            [(name, *item) for name, values in series.items() for item in values.items()],
            columns=["series", "period", "value"],
        )
        for series in (data.prices, data.macro)
    )
    try:
        with _in_parallel():
            model = costcast.fit_indices(
                prices,
                macro if data.macro else None,
                progress=progress,
                memory=joblib.Memory(cache, verbose=0),
                **options.model_dump(),
            )
    except OSError as error:
        raise UnavailableError(
            f"The fit cannot keep its working files in {cache} ({error.strerror}). Check that "
            "the drive has room, and that you may write there."
        ) from None
    joblib.Memory(cache.parent, verbose=0).reduce_size(_CACHE_BYTES)
    return model


class StorablePredictor(Protocol):
    def stored(self) -> tuple[dict[str, Any], dict[str, Array]]: ...


class FittedModel(Protocol):
    """What an edition keeps of the result of a `fit_` function."""

    @property
    def predictor(self) -> StorablePredictor: ...

    @property
    def report(self) -> BaseModel: ...


class HistoryFitter(ABC):
    """Passes a stored history to its kind's `fit_` function. Each kind has a subclass."""

    def __init__(self, data: HistoryData, choices: HistorySettings) -> None:
        self.data, self.choices = data, choices
        self.location_factors: Mapping[str, float] = {}
        self.same_contracts: list[SameContracts] = []

    def tables(self) -> Iterator[tuple[str, pd.DataFrame]]:
        """Each model's item, which is empty where a history has one model, and its projects."""
        yield "", self.table(self.data.amounts)

    @abstractmethod
    def fit_table(self, table: pd.DataFrame, long_run_rate: float, **shared: Any) -> FittedModel:
        """`shared` are the keywords that every `fit_` function takes."""

    def fit(
        self, table: pd.DataFrame, index: dict[str, float], long_run_rate: float, progress: Progress
    ) -> FittedModel:
        date = self.heading("date")
        is_quick = self.choices.method == "default" and len(self.data.ids) < _WORTH_WORKERS
        with nullcontext() if is_quick else _in_parallel():
            return self.fit_table(
                table,
                long_run_rate,
                date=date if date in table else None,
                attributes=list(self.data.attributes),
                index=pd.DataFrame(index.items(), columns=["period", "value"]) if index else None,
                method=self.choices.method,
                progress=progress,
            )

    def checksum(self, table: pd.DataFrame) -> str:
        """Of a table's headings, labels and values."""
        rows = pd.util.hash_pandas_object(table).to_numpy()
        return checksum(repr(list(table.columns)).encode() + rows.tobytes())

    def table(self, amounts: Mapping[str, list[float | None]]) -> pd.DataFrame:
        """The projects that are not excluded, with these further columns of numbers."""
        data = self.data
        table = pd.DataFrame({**data.attributes, data.size_name: data.sizes}, index=data.ids)
        if any(data.dates):
            table[self.heading("date")] = pd.to_datetime(pd.Series(data.dates)).to_numpy()
        table = pd.concat([table, pd.DataFrame(amounts, index=data.ids, dtype=float)], axis=1)
        return table[~table.index.isin(self.choices.exclude)]

    def heading(self, name: str) -> str:
        """A name for a column that Costcast adds, numbered if the history already uses it."""
        data = self.data
        taken = set(map(plain, (*data.attributes, data.size_name, *data.amounts)))
        numbered = (f"{name} ({number})" for number in count(2))
        return next(each for each in chain([name], numbered) if each not in taken)


def _in_parallel() -> AbstractContextManager[Any]:
    # The short wait lets the workers of a killed Refresh end by themselves.
    config: AbstractContextManager[Any] = joblib.parallel_config(
        "loky", n_jobs=min(joblib.cpu_count(), _MOST_WORKERS), idle_worker_timeout=10
    )
    return config
