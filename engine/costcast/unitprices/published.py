"""A unit-price model in an edition: its warnings, its listings and its back-test record."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import cached_property, lru_cache, partial
from typing import Any, NamedTuple

from costcast.editions.backtest_records import BacktestRecord, model_record
from costcast.editions.histories import Model
from costcast.errors import InputError
from costcast.formulas.schedules import Schedule
from costcast.formulas.signature import Formula
from costcast.phrases import counted
from costcast.unitprices.catalogue import PayItem
from costcast.unitprices.explain import letting_warnings, line_warnings
from costcast.unitprices.predictor import UnitPricePredictor
from costcast.unitprices.report import Accuracy, UnitPriceReport
from costcast.unitprices.schedule import Letting, Line
from costcast.unitprices.schedule_reader import ScheduleLines, ScheduleReader, names_dataset

_MENU_ITEMS, _LISTED_ITEMS = 100, 5


class AskedLines(NamedTuple):
    """Checked lines, and the place of the one that is asked about, or None for their total."""

    lines: tuple[Line, ...]
    place: int | None
    letting: Letting
    numbers: tuple[int, ...] = ()

    @property
    def day(self) -> date:
        return self.letting.day


@dataclass(frozen=True, eq=False)
class PublishedUnitPrices(Model):
    """Its jobs have `AskedLines` in place of a project."""

    @cached_property
    def predictor(self) -> UnitPricePredictor:  # type: ignore[override]
        predictor: UnitPricePredictor = self.stored_predictor()
        return predictor

    @cached_property
    def report(self) -> UnitPriceReport:  # type: ignore[override]
        return UnitPriceReport.model_validate(self.stored_report())

    @property
    def outliers(self) -> tuple[()]:
        return ()

    @cached_property
    def schedules(self) -> ScheduleReader:
        return ScheduleReader(self.predictor, self.dataset.name)

    def is_named_in(self, item: str) -> bool:
        return names_dataset(item, self.dataset.name)

    @cached_property
    def is_named_in_any(self) -> Callable[[tuple[str, ...]], bool]:
        return lru_cache(maxsize=32)(lambda items: any(map(self.is_named_in, items)))

    @cached_property
    def knows_most(self) -> Callable[[tuple[str, ...]], bool]:
        return lru_cache(maxsize=32)(lambda items: 2 * sum(map(self.knows, items)) > len(items))

    def item_name(self, typed: str) -> str:
        return self.schedules.item_name(typed)

    def knows(self, typed: str) -> bool:
        return self.schedules.knows(typed)

    def contract(self, schedule: Schedule) -> ScheduleLines:
        return self.schedules.read(schedule)

    def letting(self, day: date, attributes: Mapping[str, Any]) -> Letting:
        return self._letting(day, tuple((*each, type(each[1])) for each in attributes.items()))

    @cached_property
    def _letting(self) -> Callable[[date, tuple[Any, ...]], Letting]:
        check = self.predictor.letting
        return lru_cache(maxsize=256)(lambda day, given: check(day, {n: v for n, v, _ in given}))

    @cached_property
    def _line_warnings(self) -> Callable[[tuple[Line, ...], Letting], list[dict[str, str]]]:
        return lru_cache(maxsize=8)(partial(line_warnings, self.predictor))

    def warnings(self, question: AskedLines) -> dict[str, str]:
        """By field. A total has the warning on its first such line, and a count of the others."""
        lines, place, letting, _ = question
        pairs = list(zip(lines, self._line_warnings(lines, letting), strict=True))
        found = defaultdict[str, dict[str, None]](dict)
        for line, each in pairs if place is None else [pairs[place]]:
            for field, warning in each.items():
                found[field][f"{line.item}: {warning}"] = None
        return {
            field: first + f" The same holds for {counted(len(rest), 'more line')}." * bool(rest)
            for field, (first, *rest) in found.items()
        } | letting_warnings(self.predictor, letting)

    def doubts(self, project: Any) -> dict[str, str]:
        return self.warnings(project) | self.hindsight("letting_date", project.day)

    def listing(self) -> list[str]:
        predictor = self.predictor
        names = " and ".join(formula.name for formula in self.kind.formulas)
        commonest = "; ".join(map(_label, self.commonest(_LISTED_ITEMS)))
        return [
            f'{names} "{self.dataset.name}/ITEM", by quantity',
            f"  Attributes: {self.attribute_names}",
            f"  {counted(len(predictor.catalogue), 'pay item')}, most often: {commonest}",
        ]

    def subjects(self, formula: Formula) -> Iterator[tuple[str, str]]:
        """The commonest items. A total takes its history from its items."""
        name = self.dataset.name
        if formula.is_total:
            yield name, name
            return
        for item in self.commonest(_MENU_ITEMS):
            yield f"{name}/{_label(item)}", f"{name}/{self.typed_name(item)}"

    def typed_name(self, item: PayItem) -> str:
        """What a formula calls an item: its code, with its unit if the code has several."""
        with suppress(InputError):
            if self.predictor.catalogue.find(item.code).item == item.item:
                return item.code
        return f"{item.code} ({item.unit})"

    def commonest(self, count: int) -> list[PayItem]:
        catalogue, found = self.predictor.catalogue, dict[int, PayItem]()
        for variant, item in enumerate(catalogue.item_of.tolist()):
            if item < count and item not in found:
                found[item] = catalogue[variant]
        return list(found.values())


def _label(item: PayItem) -> str:
    return " ".join(filter(None, (item.code, item.description, item.unit and f"({item.unit})")))


@model_record.register
def _record(model: PublishedUnitPrices) -> BacktestRecord:
    report = model.report
    others = "earlier lettings" if report.backtest == "time-ordered" else "earlier contracts"
    summary = (
        f"Model: {report.model}, from {report.rows_used:,} bid lines on {report.items:,} pay items "
        f"in {report.contracts:,} contracts. "
    )
    if report.accuracies:
        summary += f"In a back-test, each contract was forecast from {others} only. "
        summary += " ".join(map(_accuracy, report.accuracies))
    else:
        summary += "No item was bid often enough for a back-test, so the ranges are unchecked."
    excluded = model.settings.exclude.items()
    set_aside = tuple((label, "excluded by the team", why) for label, why in excluded)
    scores, *tables = report.tables
    shown = scores if report.accuracies else None
    brief = next(map(_accuracy, report.accuracies), "").rstrip(".")
    return BacktestRecord(summary, shown, 2, report.notes, tuple(tables), set_aside, brief)


def _accuracy(accuracy: Accuracy) -> str:
    own, *rules = accuracy.scores
    best = min(rules, key=lambda score: score.loss, default=None)
    against = f", against {best.median_error:.1f}% for the {best.name}" if best else ""
    return (
        f"{accuracy.name} ({accuracy.rows_tested:,} tested): the median error was "
        f"{own.median_error:.1f}%{against}, and {accuracy.coverage:.0%} fell between P10 and P90."
    )
