"""The project models of an edition, found by the names that formulas use."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date
from functools import cache, cached_property, lru_cache
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from costcast import remedies
from costcast.editions.manifest import DataSet, Fit, Manifest
from costcast.editions.memory import shared
from costcast.editions.parts import load_part
from costcast.errors import InputError, UnavailableError, quoted
from costcast.history_kind import HistoryKind
from costcast.kinds import KINDS
from costcast.names import Directory, plain
from costcast.projects.predictor import Predictor, load_predictor
from costcast.projects.price_level import SteadyRate
from costcast.projects.report import Outlier, ProjectReport
from costcast.workspace.settings import HistorySettings

if TYPE_CHECKING:
    from costcast.formulas.signature import Formula


@dataclass(frozen=True, eq=False)
class Model:
    """A data set's model, or one lump-sum item's. It is read when it is first used.

    A kind whose predictor and report are not those of projects has a subclass.
    """

    folder: Path
    dataset: DataSet
    item: str
    settings: HistorySettings

    @property
    def kind(self) -> HistoryKind:
        return KINDS[self.dataset.kind]

    @property
    def formula_name(self) -> str:
        """What a formula calls it."""
        return self.full_name + "/" * self.kind.is_named_by_type

    @property
    def full_name(self) -> str:
        return f"{self.dataset.name}/{self.item}" if self.item else self.dataset.name

    @property
    def index(self) -> str:
        """The trade that moves its prices, if any. Early editions have it in the settings only."""
        named = self.settings.index or ""
        return self.dataset.index or ("" if plain(named) == "none" else named)

    @property
    def price_basis(self) -> tuple[str, str]:
        """What brings past projects to the price date, in a few words and in a sentence."""
        rate = self.predictor.index
        if self.index:
            why = "named in the settings" if self.settings.index else "a general index"
            return self.index, f"Prices move with {self.index}, {why}."
        if isinstance(rate, SteadyRate):
            return f"{rate.rate:.2%} a year", f"With no index, prices move by {rate}."
        if not self.predictor.dates:
            return "None", "The history has no dates, so prices stay as they were."
        if self.kind.is_ratio:
            return "None", "Inflation moves bids and estimates alike, so a ratio needs no index."
        return "None", "With no index, the level by date comes from the history itself."

    @cached_property
    def predictor(self) -> Predictor:
        predictor: Predictor = self.stored_predictor()
        return predictor

    @cached_property
    def report(self) -> ProjectReport:
        return ProjectReport.model_validate(self.stored_report())

    def stored_predictor(self) -> Any:
        return shared((self._fit.model, self.dataset.index_values), self._load_predictor)

    def _load_predictor(self) -> Any:
        """A model is fitted with its index up to the last project, and here gets the rest."""
        predictor: Any = load_predictor(*load_part(self.folder, self._fit.model))
        if not self.dataset.index_values:
            return predictor
        values = load_part(self.folder, self.dataset.index_values)[1]["values"]
        return replace(predictor, index=replace(predictor.index, values=values))

    def stored_report(self) -> Any:
        return load_part(self.folder, self._fit.report)[0]

    @property
    def outliers(self) -> tuple[Outlier, ...]:
        return self.report.slips

    @property
    def attribute_names(self) -> str:
        return ", ".join(f"{a.name} ({a.kind})" for a in self.predictor.attributes) or "none"

    def listing(self) -> list[str]:
        """Its lines in `costcast histories`."""
        predictor, types = self.predictor, self.predictor.contract_types
        return [
            f'{self.kind.formulas[0].name} "{self.formula_name}", by {predictor.size.name}',
            f"  Attributes: {self.attribute_names}",
            *[f"  Contract types: {', '.join(types[:30])}"] * bool(types),
        ]

    def subjects(self, formula: "Formula") -> Iterator[tuple[str, str]]:
        """What Insert Formula offers for one of its formulas: each label, and the name to type."""
        name, is_typed = self.formula_name, self.kind.is_named_by_type
        yield name + " (any type)" * is_typed, name
        for each in self.predictor.contract_types if is_typed else ():
            yield name + each, name + each

    def doubts(self, project: Any) -> dict[str, str]:
        """By field, why the price of a checked project deserves a remark in the Basis."""
        predictor = self.predictor
        return predictor.warnings(project) | self.hindsight(predictor.date_name, project.day)

    def hindsight(self, field: str, day: date) -> dict[str, str]:
        last = self.predictor.dates[1] if self.predictor.dates else ""
        doubt = f"The history runs to {last}, so it may hold the very bids that are judged here."
        return {field: doubt} if self.kind.is_bid and str(day) <= last else {}

    @property
    def _fit(self) -> Fit:
        if self.item in self.dataset.refused:
            raise UnavailableError(self.dataset.refused[self.item])
        return self.dataset.fits[self.item]


class Histories:
    def __init__(self, folder: Path, manifest: Manifest) -> None:
        settings = manifest.settings.of_history
        self.models: list[Model] = [
            resolve_name(KINDS[each.kind].model)(folder, each, item, settings(*each.key))
            for each in manifest.datasets
            if each.kind != "indices"
            for item in (*each.fits, *each.refused)
        ]
        self.fitted = [model for model in self.models if model.item in model.dataset.fits]
        self.find = lru_cache(maxsize=1024)(self._find)
        self.find_by_type = lru_cache(maxsize=1024)(self._find_by_type)
        self._directory = cache(self._directory_of)

    def of_kind(self, kind: str) -> list[Model]:
        return [model for model in self.models if model.dataset.kind == kind]

    def _find(self, kind: str, name: str) -> Model:
        """By an item's name, or by the data set's where it has one model."""
        return self._directory(kind).find(name)

    def _directory_of(self, kind: str) -> Directory[Model]:
        noun = KINDS[kind].item_noun or f"history of {KINDS[kind].noun}"
        directory = Directory[Model](noun, remedies.listed("histories", "Forecasts"))
        for model in self.of_kind(kind):
            name = model.dataset.name
            directory.add(model, name, *([model.item] if model.item else [name, f"{name}/"]))
        return directory

    def _find_by_type(self, kind: str, typed: str | None) -> tuple[Model, str]:
        """The model that a contract type belongs to, and the type without its data set."""
        models, noun = self.of_kind(kind), KINDS[kind].noun
        if not models:
            raise UnavailableError(
                f"This edition has no history of {noun}.", remedies.import_history(kind)
            )
        name, slash, rest = (typed or "").partition("/")
        for model in models:
            if model.dataset.name == plain(name) and (slash or not _knows(model, name)):
                return model, rest.strip()
        if typed:
            models = [model for model in models if _knows(model, typed)] or models
        if len(models) > 1:
            choices = " or ".join(quoted(f"{m.dataset.name}/{typed or ''}") for m in models)
            raise InputError(f"There is more than one history of {noun}. Write {choices}.")
        return models[0], typed or ""


def _knows(model: Model, contract_type: str) -> bool:
    types = () if model.dataset.refused else model.predictor.contract_types
    return plain(contract_type) in map(plain, types)
