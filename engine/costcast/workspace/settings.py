"""What a team can set in costcast.toml. An edition keeps a copy of it."""

from typing import Annotated, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    StringConstraints,
    model_validator,
)

from costcast.calendar.periods import parse_period_or_year
from costcast.frozen import Frozen
from costcast.methods import LONG_RUN_RATE, Method


def _fraction(rate: float) -> float:
    if not -0.5 < rate < 1:
        raise ValueError("a rate is a fraction a year between -0.5 and 1, such as 0.04 for 4%")
    return rate


def _period(text: str) -> str:
    if parse_period_or_year(text) is None:
        raise ValueError('write a period, such as "2027-Q3", "2027-08" or "2027"')
    return text


Rate = Annotated[float, Field(strict=True), AfterValidator(_fraction)]
PeriodText = Annotated[str, BeforeValidator(str), AfterValidator(_period)]
Positive = Annotated[float, Field(gt=0, strict=True)]
Reason = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Year = Annotated[int, Field(ge=1900, le=2200)]


class PanelSettings(Frozen):
    """How one index panel is fitted: the keywords of `fit_indices`."""

    method: Method = "default"
    long_run_rate: Rate = LONG_RUN_RATE
    weights: dict[str, Positive] | None = None


class HistorySettings(Frozen):
    """How one history is fitted.

    index: the trade that brings old prices up to date, or "none" for a steady rate. By default it
        is the workspace's general construction index.
    place: the attribute that names a building's place, or "none". By default it is the one whose
        values have location factors.
    exclude: reasons by project id.
    """

    method: Method = "default"
    index: str | None = None
    place: str | None = None
    exclude: dict[str, Reason] = {}


class Basket(Frozen):
    """A team's own trade. `weights` are its cost shares in the period `base`, where it is 100.

    aliases: further names that find it. ready: whether it came with a preset.
    """

    base: PeriodText
    weights: dict[str, Positive] = Field(min_length=1)
    aliases: list[str] = []
    ready: bool = False

    @model_validator(mode="after")
    def _whole(self) -> Self:
        # A forgotten series must not pass as a smaller basket. Rounded shares may.
        total = sum(self.weights.values())
        if not any(abs(total / whole - 1) <= 0.005 for whole in (1, 100, 1000)):
            raise ValueError(f"the weights add up to {total:g}; make them add up to 1, 100 or 1000")
        return self


class View(Frozen):
    """A house view, which takes the place of the model's P50."""

    reason: Reason
    rate: Rate | None = None
    rates: dict[Year, Rate] = {}
    values: dict[PeriodText, Positive] = {}

    @model_validator(mode="after")
    def _says_one_thing(self) -> Self:
        if bool(self.values) == (self.rate is not None or bool(self.rates)):
            raise ValueError("give either a rate (rate, rates or both) or index values (values)")
        return self

    @property
    def in_words(self) -> str:
        parts = [f"{value:g} in {period}" for period, value in self.values.items()]
        parts += [f"{rate:.2%} in {year}" for year, rate in sorted(self.rates.items())]
        if self.rate is not None:
            parts.append(f"{self.rate:.2%} a year" + " otherwise" * bool(self.rates))
        return ", ".join(parts)


class Settings(Frozen):
    """`country` is where the team's projects are, which says whose general index they may take."""

    id: Annotated[str, StringConstraints(pattern=r"^w[0-9a-f]{8}$")]
    demo: bool = False
    country: Literal["us", "de", "other"] | None = None
    indices: dict[str, PanelSettings] = {}
    lumpsums: dict[str, HistorySettings] = {}
    subcosts: dict[str, HistorySettings] = {}
    bids: dict[str, HistorySettings] = {}
    unitprices: dict[str, HistorySettings] = {}
    baskets: dict[str, Basket] = {}
    views: dict[str, View] = {}
    places: dict[str, Positive] = {}

    @property
    def long_run_rate(self) -> float:
        """The rate that the team has set for its indices, if it has set just one."""
        rates = {panel.long_run_rate for panel in self.indices.values()} - {LONG_RUN_RATE}
        return rates.pop() if len(rates) == 1 else LONG_RUN_RATE

    def of_history(self, kind: str, name: str) -> HistorySettings:
        sections: dict[str, HistorySettings] = getattr(self, kind, {})
        return sections.get(name, HistorySettings())
