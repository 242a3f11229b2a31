"""Fitting one data set for an edition, reusing each earlier fit whose inputs are the same."""

from collections.abc import Callable, Iterable, Mapping
from functools import cache, partial
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, NamedTuple

from pydantic import BaseModel
from pydantic_core import to_json

import costcast
from costcast.editions.edition import Edition
from costcast.editions.manifest import DataSet, Fit
from costcast.editions.outlooks import store_outlook
from costcast.editions.parts import holds_part, store_part
from costcast.errors import InputError, quoted
from costcast.home import home
from costcast.kinds import KINDS
from costcast.methods import NamedProgress
from costcast.names import suggestion
from costcast.phrases import counted
from costcast.workspace.datasets import Data, HistoryData, IndexData
from costcast.workspace.files import checksum
from costcast.workspace.linked_index import linked_index
from costcast.workspace.same_contracts import SameContracts, same_contracts, schedule_notes
from costcast.workspace.settings import HistorySettings, PanelSettings

if TYPE_CHECKING:
    from costcast.workspace.fitters import HistoryFitter


class _Prices(NamedTuple):
    """What a fit needs to move a history's prices: a trade's index, or else a rate.

    `places` are the location factors, where its prices are for a unit of physical size.
    """

    trade: str
    levels: dict[str, float]
    long_run_rate: float
    places: Mapping[str, float]


class Fitter:
    """`draft` holds the settings, and the data sets fitted so far: the indices come first.

    The module `fitters` is imported late, so that a Refresh with nothing to fit never loads the
    modelling libraries.
    """

    def __init__(
        self,
        draft: Edition,
        name: str,
        earlier: DataSet | None,
        progress: NamedProgress,
    ) -> None:
        self.has_fitted = False
        self.notes: list[str] = []
        self._draft, self._name, self._progress = draft, name, progress
        self._parts = draft.workspace.editions
        self._earlier = earlier if earlier and self._is_whole(earlier) else None

    def fit(self, data: Data, others: Iterable[Data]) -> DataSet:
        """`others` are the workspace's data sets, in which a history may find its schedules."""
        settings = self._draft.manifest.settings
        if isinstance(data, IndexData):
            options = settings.indices.get(self._name, PanelSettings())
            return self._fitted(partial(self._panel, data, options), data, options)
        choices = settings.of_history(data.kind, self._name)
        index = linked_index(self._draft, data, self._name, choices, self.notes)
        rate = KINDS[data.kind].rate
        places = settings.places if rate and not rate.is_share else {}
        prices = _Prices(index.trade, index.past, settings.long_run_rate, places)
        same = same_contracts(data, others) if KINDS[data.kind].reads_schedules else []
        given = data, choices, prices, same
        dataset = self._fitted(partial(self._history, *given), *given)
        if index.values is None:
            return dataset
        stored = store_part(self._parts, None, {"values": index.values})
        return dataset.model_copy(update={"index_values": stored})

    def _fitted(self, work: Callable[[str], DataSet], *given: object) -> DataSet:
        inputs = _fingerprint(*given, _code())
        if self._earlier and self._earlier.inputs == inputs:
            return self._earlier
        self.has_fitted = True
        return work(inputs)

    def _panel(self, data: IndexData, options: PanelSettings, inputs: str) -> DataSet:
        from costcast.workspace.fitters import learn_panel

        # The cache holds pickles, so it stays in the user's own folder and out of the workspace.
        cache_folder = home() / "cache" / _code()[:12]
        progress = partial(self._progress, f"{self._name} indices")
        model = learn_panel(data, options, cache_folder, progress)
        outlook = store_outlook(self._parts, model.outlook, data)
        origin = "simulated " * data.simulated
        return DataSet(
            kind="indices",
            name=self._name,
            summary=f"{len(data.prices)} {origin}series to {model.report.latest}",
            inputs=inputs,
            data=self._store(data),
            fits={"": Fit(inputs=inputs, model=outlook, report=self._store(model.report))},
            refused=model.outlook.refused,
        )

    def _history(
        self,
        data: HistoryData,
        choices: HistorySettings,
        prices: _Prices,
        same: list[SameContracts],
        inputs: str,
    ) -> DataSet:
        for label in choices.exclude.keys() - set(data.ids):
            raise InputError(
                f"The settings exclude the project {quoted(label)}, which it does not hold."
                f"{suggestion(label, data.ids)} Correct the id, or remove the line."
            )
        fitter: HistoryFitter = resolve_name(KINDS[data.kind].fitter)(data, choices)
        fitter.location_factors, fits, refused = prices.places, {}, {}
        fitter.same_contracts = same
        if KINDS[data.kind].reads_schedules and choices.method == "default":
            self.notes += schedule_notes(self._name, data, same)
        for item, table in fitter.tables():
            title = f"{self._name} {item or data.kind}"
            own = _fingerprint(
                fitter.checksum(table),
                data.contract_type,
                choices.method,
                choices.place,
                prices,
                _code(),
            )
            if self._earlier and (fit := self._earlier.fits.get(item)) and fit.inputs == own:
                fits[item] = fit
                continue
            try:
                progress = partial(self._progress, title)
                model = fitter.fit(table, prices.levels, prices.long_run_rate, progress)
            except InputError as error:
                refused[item] = f"{title} has no model. {error}"
                continue
            stored = store_part(self._parts, *model.predictor.stored())
            fits[item] = Fit(inputs=own, model=stored, report=self._store(model.report))
        return DataSet(
            kind=data.kind,
            name=self._name,
            summary=_summary(data, len(fits)),
            inputs=inputs,
            data=self._store(data),
            fits=fits,
            refused=refused,
            index=prices.trade,
        )

    def _store(self, content: BaseModel) -> str:
        return store_part(self._parts, content.model_dump(mode="json"))

    def _is_whole(self, dataset: DataSet) -> bool:
        return all(holds_part(self._parts, digest) for digest in dataset.parts)


def _summary(data: HistoryData, models: int) -> str:
    kind = KINDS[data.kind]
    items = f"{counted(models, kind.item_noun)} from " * bool(kind.item_noun)
    latest = max(filter(None, data.dates), default=None)
    until = f" to {latest:%Y-%m}" if latest else ""
    return f"{items}{len(data.ids):,} {'simulated ' * data.simulated}{kind.project_noun}s{until}"


def _fingerprint(*inputs: object) -> str:
    return checksum(to_json(inputs))


@cache
def _code() -> str:
    """A checksum of the whole engine, so that a fit is reused only where it would be repeated."""
    files = sorted(Path(costcast.__file__).parent.rglob("*.py"), key=Path.as_posix)
    return checksum("".join(file.read_text("utf-8") for file in files).encode())
