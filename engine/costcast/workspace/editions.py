"""Editions: what a Refresh publishes, never to change."""

import json
import os
import re
from dataclasses import dataclass, fields
from datetime import datetime
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BaseModel, StringConstraints

from costcast.errors import UnavailableError, quoted
from costcast.escalation.catalogue import Catalogue
from costcast.escalation.trades import Panel
from costcast.indices.outlook import Outlook
from costcast.indices.report import Report
from costcast.names import suggestion
from costcast.settings import Settings
from costcast.workspace.datasets import IndexData
from costcast.workspace.files import FORMAT, check_format, checksum, read_whole, write_whole
from costcast.workspace.folder import Workspace
from costcast.workspace.parts import damaged, load_part, store_part

# Its number in the workspace, and the start of its manifest's checksum.
EDITION_ID = re.compile(r"e(\d{1,9})-([0-9a-f]{10})")
Checksum = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{64}$")]


class Fitted(BaseModel):
    """One data set in an edition. `inputs` stands for all that went into its fit.

    `data`, `model` and `report` are the checksums of its parts.
    """

    kind: Literal["indices"]
    summary: str
    inputs: Checksum
    data: Checksum
    model: Checksum
    report: Checksum


class Manifest(BaseModel):
    format: int = FORMAT
    number: int
    published: datetime
    publisher: str
    release: str
    settings: Settings
    datasets: dict[str, Fitted]


@dataclass(frozen=True, eq=False)
class Edition:
    """Parts are read when first needed, and checked as they are read."""

    workspace: Workspace
    id: str
    manifest: Manifest

    @classmethod
    def draft(cls, workspace: Workspace, manifest: Manifest) -> "Edition":
        return cls(workspace, f"e{manifest.number}-{checksum(_encoded(manifest))[:10]}", manifest)

    def publish(self) -> None:
        """The manifest goes last: until it is there, its parts belong to no edition."""
        write_whole(self.workspace.editions / f"{self.id}.json", _encoded(self.manifest))

    @property
    def pin(self) -> str:
        return f"{self.workspace.id}/{self.id}"

    @cached_property
    def catalogue(self) -> Catalogue:
        return Catalogue(map(self.panel, self.manifest.datasets), self.manifest.settings)

    def panel(self, name: str) -> Panel:
        return _load_panel(self.workspace.editions, self._fitted(name).model, name)

    def report(self, name: str) -> Report:
        return Report.model_validate(self._facts(self._fitted(name).report))

    def data(self, name: str) -> IndexData:
        return IndexData.model_validate(self._facts(self._fitted(name).data))

    def _facts(self, digest: str) -> Any:
        return load_part(self.workspace.editions, digest)[0]

    def _fitted(self, name: str) -> Fitted:
        if name not in (datasets := self.manifest.datasets):
            raise UnavailableError(
                f"Edition {self.id} has no data set {quoted(name)}.{suggestion(name, datasets)} "
                f"It holds {', '.join(datasets)}. Refresh after an import."
            )
        return datasets[name]


def edition_ids(workspace: Workspace) -> list[str]:
    """Oldest first. Two people who refresh at once get one number, and the checksum decides."""
    try:
        files = os.listdir(workspace.editions)  # noqa: PTH208 (a third of iterdir's time)
    except OSError:
        return []
    found = (EDITION_ID.fullmatch(file.removesuffix(".json")) for file in files)
    return [each[0] for each in sorted(filter(None, found), key=lambda m: (int(m[1]), m[2]))]


@lru_cache(maxsize=6)
def open_edition(workspace: Workspace, edition_id: str) -> Edition:
    path = workspace.editions / f"{edition_id}.json"
    found = EDITION_ID.fullmatch(edition_id)
    if not found or not path.is_file():
        raise UnavailableError(
            f"The workspace {workspace.folder} has no edition {quoted(edition_id)}. Check that "
            "its drive is connected and synced. `costcast editions` lists the editions."
        )
    if not checksum(content := read_whole(path)).startswith(found[2]):
        raise damaged(path)
    facts = json.loads(content)
    check_format(path, facts["format"])
    manifest = Manifest.model_validate(facts)
    if manifest.settings.id != workspace.id:
        raise UnavailableError(
            f"{path} belongs to the workspace {manifest.settings.id}, not {workspace.id}. Add "
            "the right folder with `costcast workspace add`."
        )
    return Edition(workspace, edition_id, manifest)


def newest_edition(workspace: Workspace) -> Edition:
    if not (ids := edition_ids(workspace)):
        raise UnavailableError(
            f"The workspace {workspace.folder} has no edition, or its drive is not connected. "
            "Import indices, then run `costcast refresh`."
        )
    return open_edition(workspace, ids[-1])


def store_panel(
    workspace: Workspace, inputs: str, data: IndexData, outlook: Outlook, report: Report
) -> Fitted:
    values = {field.name: getattr(outlook, field.name) for field in fields(outlook)}
    arrays = {key: value for key, value in values.items() if isinstance(value, np.ndarray)}
    facts = {key: value for key, value in values.items() if key not in arrays}
    facts |= {"labels": data.labels, "simulated": data.simulated}
    folder, origin = workspace.editions, "simulated " if data.simulated else ""
    return Fitted(
        kind="indices",
        summary=f"{len(outlook.names)} {origin}series to {report.latest}",
        inputs=inputs,
        data=store_part(folder, data.model_dump(mode="json"), {}),
        model=store_part(folder, facts, arrays),
        report=store_part(folder, report.model_dump(mode="json"), {}),
    )


@lru_cache(maxsize=8)
def _load_panel(folder: Path, digest: str, name: str) -> Panel:
    facts, arrays = load_part(folder, digest)
    labels, simulated = facts.pop("labels"), facts.pop("simulated")
    facts |= {"names": tuple(facts["names"]), "models": tuple(facts["models"])}
    return Panel(name, Outlook(**(facts | arrays)), labels, simulated)


def _encoded(manifest: Manifest) -> bytes:
    return manifest.model_dump_json(indent=1).encode()
