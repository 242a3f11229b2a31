"""An edition's table of contents. This is a released format: later releases must read it."""

from datetime import datetime
from typing import Annotated

from pydantic import BaseModel, StringConstraints

from costcast.kinds import KINDS
from costcast.workspace.datasets import Key, Kind
from costcast.workspace.files import FORMAT
from costcast.workspace.settings import Settings

Checksum = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{64}$")]


class Fit(BaseModel):
    """Checksums: of the two stored parts, and of all the `inputs` that went into them."""

    inputs: Checksum
    model: Checksum
    report: Checksum


class DataSet(BaseModel):
    """`data` is the checksum of the part that holds the data, and `inputs` that of all its inputs.

    fits: by lump-sum item. Any other kind has one, under the empty name.
    refused: why a series or an item has no model, by its name.
    entries: the ids of its journal's entries at the time. Format 1 had no journals.
    index: the full name of the trade that moves a history's prices, if one does.
    index_values: the checksum of the part with that trade's values and forecast. Before format 3,
        each model held them itself.
    """

    kind: Kind
    name: str
    summary: str
    inputs: Checksum
    data: Checksum
    fits: dict[str, Fit]
    refused: dict[str, str] = {}
    entries: list[str] = []
    index: str = ""
    index_values: Checksum | None = None

    @property
    def key(self) -> Key:
        return Key(self.kind, self.name)

    @property
    def title(self) -> str:
        return f"{self.name} {KINDS[self.kind].noun if self.kind in KINDS else self.kind}"

    @property
    def fit(self) -> Fit:
        return self.fits[""]

    @property
    def parts(self) -> list[str]:
        fitted = (part for fit in self.fits.values() for part in (fit.model, fit.report))
        return list(filter(None, (self.data, self.index_values, *fitted)))


class Manifest(BaseModel):
    format: int = FORMAT
    number: int
    published: datetime
    publisher: str
    release: str
    settings: Settings
    datasets: list[DataSet]

    @property
    def title(self) -> str:
        """The edition as a page prints it: Edition 1, 2 Jan 2027."""
        return f"Edition {self.number}, {self.published.day} {self.published:%b %Y}"

    @property
    def keeps_early_rules(self) -> bool:
        """Whether formulas keep the rules of releases up to 0.2.1, and so their numbers.

        These concern spending in quarters, drawing risks, a cap that a schedule prints, and a
        schedule's identical rows.
        """
        return self.format < 3

    @property
    def simulated(self) -> bool:
        return self.settings.demo
