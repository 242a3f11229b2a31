"""What a data set holds at one time: as its journal gives it, or as an edition keeps it."""

import re
from collections.abc import Sized
from datetime import date
from typing import Annotated, Any, Generic, Literal, NamedTuple, Self, TypeVar

from pydantic import AfterValidator, Discriminator, Field, Tag, TypeAdapter, model_validator

from costcast.errors import InputError, quoted
from costcast.frozen import Frozen
from costcast.kinds import dataset_kinds
from costcast.phrases import counted
from costcast.workspace.packed_lines import StoredLines


def _known(kind: str) -> str:
    if kind not in dataset_kinds():
        raise ValueError(f"{kind} is no kind of data set")
    return kind


def _family(data: Any) -> str:
    kind = data.get("kind") if isinstance(data, dict) else getattr(data, "kind", None)
    return "indices" if kind == "indices" else "history"


Kind = Annotated[str, AfterValidator(_known)]
# Lets pydantic choose between a data set of indices and a history, by its `kind`.
BY_KIND = Discriminator(_family)
# Values by series, then by period, as `Period` spells it.
SeriesValues = dict[str, dict[str, float]]
Size = TypeVar("Size", float, float | None)
NAME = re.compile(r"(?!(?:con|prn|aux|nul|com\d|lpt\d)$)[a-z0-9][a-z0-9_-]{0,39}")


class Key(NamedTuple):
    """Names are separate for each kind, so one owner's lump sums and bids can share theirs."""

    kind: Kind
    name: str

    def __str__(self) -> str:
        return f"{self.kind} {self.name}"


class _Data(Frozen):
    """The fields of every data set. `format` is the last one that changed what they mean."""

    format: int = 1
    simulated: bool = False


class Source(Frozen):
    """The preset that each Refresh downloads again, and the FRED ids that users added to it."""

    preset: str
    series: list[str] = []


class Revision(Frozen):
    """A stored value that changed on a day. With no period it is a new base: `was` became `now`."""

    day: date
    series: str
    period: str | None
    was: float
    now: float


class IndexData(_Data):
    """A panel of price indices as imported or fetched, with its macro series.

    labels, aliases: a price series' readable name, and further names that find it.
    covers: what a price series measures, in words.
    revisions: oldest first.
    view_links: by series and `view_value`, the factor that brings a house view's value, written
        before a change of base year, to the present base.
    """

    kind: Literal["indices"] = "indices"
    labels: dict[str, str] = {}
    prices: SeriesValues = {}
    macro: SeriesValues = {}
    aliases: dict[str, list[str]] = {}
    covers: dict[str, str] = {}
    source: Source | None = None
    revisions: list[Revision] = []
    view_links: dict[str, dict[str, float]] = {}


def view_value(period: str, value: float) -> str:
    return f"{period} = {value:.15g}"


class ProjectColumns(_Data, Generic[Size]):
    """Past projects. Each list has an entry for each of `ids`, with None for what is unknown.

    sizes: the cost before lump sums, a building's size, or the owner's estimate, by kind.
    amounts: each lump-sum item's price, each trade's cost, or `low_bid`, by kind.
    contract_type: the attribute that BIDRATIO's argument of that name stands for.
    rare_amounts: by item and id, the lump sums of bid tabs that too few projects have so far.
    mapping: how its files are read, so that the next one needs no options.
    lines: the lines of each project's bids, for a kind that keeps them.
    """

    kind: Kind
    ids: list[str]
    dates: list[date | None]
    size_name: str
    sizes: list[Size]
    amounts: dict[str, list[float | None]]
    attributes: dict[str, list[float | str | None]]
    contract_type: str | None = None
    bidders: list[float | None] | None = None
    rare_amounts: dict[str, dict[str, float]] = {}
    mapping: dict[str, Any] = {}
    lines: StoredLines | None = Field(default=None, exclude_if=lambda lines: lines is None)

    @model_validator(mode="after")
    def _aligned(self) -> Self:
        columns: list[Sized] = [self.dates, self.sizes, self.bidders or self.ids]
        columns += [*self.amounts.values(), *self.attributes.values()]
        if any(len(column) != len(self.ids) for column in columns):
            raise ValueError("its columns differ in length")
        return self


class HistoryData(ProjectColumns[float]):
    """A history in which every project has its size."""


def extent(*histories: ProjectColumns[Any]) -> str:
    """As in `12 projects`, or `3,400 bid lines in 12 contracts`."""
    count = sum(len(each.ids) for each in histories)
    if lines := [each.lines.count for each in histories if each.lines]:
        return f"{counted(sum(lines), 'bid line')} in {counted(count, 'contract')}"
    return counted(count, "project")


Data = IndexData | HistoryData
ANY_DATA = TypeAdapter[Data](
    Annotated[
        Annotated[IndexData, Tag("indices")] | Annotated[HistoryData, Tag("history")], BY_KIND
    ]
)


def dataset_name(typed: str) -> str:
    """A name that is a safe file name on every system, and cannot be mistaken for another."""
    if not NAME.fullmatch(name := typed.strip().lower()):
        raise InputError(
            f"{quoted(typed)} cannot name a data set. Use up to 40 letters a to z, digits, "
            "- and _, such as us or de-office."
        )
    return name
