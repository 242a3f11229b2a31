"""What a workbook's formulas use: the trades, models, dates and choices in their arguments."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from costcast.calendar.dates import When
from costcast.editions.edition import Edition
from costcast.editions.histories import Model
from costcast.editions.pins import Pins
from costcast.errors import CostcastError
from costcast.escalation.trades import Trade
from costcast.formulas.arguments import read_name
from costcast.formulas.call import computed, lines_of, read_call
from costcast.formulas.declarations import FORMULAS
from costcast.formulas.projects import Job
from costcast.formulas.ranges import Row
from costcast.formulas.risk import RiskModel, risk_model

_CHOICES = ("percentile", "scenario", "basis", "year_starts")


@dataclass
class Usage:
    """`given` has all that was given for each date and choice, by the argument's name.

    trades, models: each with its edition. reach: the last date asked of each trade.
    doubts: warnings by field, where a history says little about what was given.
    """

    formulas: set[str] = field(default_factory=set)
    given: dict[str, set[Any]] = field(default_factory=lambda: defaultdict(set))
    trades: dict[Trade, Edition] = field(default_factory=dict)
    reach: dict[Trade, When] = field(default_factory=dict)
    models: dict[Model, Edition] = field(default_factory=dict)
    doubts: dict[str, dict[str, None]] = field(default_factory=dict)
    risk_models: set[RiskModel] = field(default_factory=set)

    @property
    def editions(self) -> list[Edition]:
        return list({e.pin: e for e in (*self.trades.values(), *self.models.values())}.values())

    def add_call(self, name: str, arguments: list[Any], pins: Pins, date1904: bool) -> None:
        """EXPLAIN and COMPARABLES put no number in an estimate, and a row that fails puts none."""
        formula, rows = FORMULAS[name], list[Row]()
        if formula.compute:
            with suppress(CostcastError):
                rows, _ = read_call(formula, arguments, pins, date1904)
        for row in (row for row in rows if isinstance(row, dict)):
            with suppress(CostcastError):
                result = computed(formula, row)
                if formula.price:
                    self._add_project(result)
                    # The index that brings its past projects up to date is a source too.
                    row["trade"] = result.model.index
                lines = [line._asdict() for line in lines_of(row)]
                for line in lines or [{}]:
                    self._add(row | line)
                if "plan" in row:
                    self._add_risks(row)
                self.formulas.add(name)

    def _add_risks(self, row: dict[str, Any]) -> None:
        edition = row["edition"]
        model = risk_model(row["plan"], row["risks"], row["correlation"], edition)
        self.risk_models.add(model)
        self.given["basis"].add("nominal")
        for line, _ in (each for risk in model.risks for each in risk.carried):
            if not line.curve.trade.is_fixed:
                self.trades[edition.catalogue.find(line.curve.trade.full_name)] = edition

    def _add_project(self, job: Job) -> None:
        self.models[job.model] = job.edition
        for name, doubt in job.model.doubts(job.project).items():
            self.doubts.setdefault(name, {})[doubt] = None

    def _add(self, named: dict[str, Any]) -> None:
        dates = [value for value in named.values() if isinstance(value, When)]
        for name, value in named.items():
            if isinstance(value, When) or (name in _CHOICES and value is not None):
                self.given[name].add(value)
        edition = named["edition"]
        for name in filter(None, named.get("trades", [named.get("trade")])):
            trade = edition.catalogue.find_or_fixed(read_name(name))
            if not trade.is_fixed:
                self.trades[trade] = edition
                self.reach[trade] = max(*dates, self.reach.get(trade, dates[0]))
