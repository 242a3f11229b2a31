"""Editions: what a Refresh publishes, never to change."""

import json
import os
import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from pydantic import ValidationError

from costcast import remedies
from costcast.editions.histories import Histories
from costcast.editions.manifest import DataSet, Manifest
from costcast.editions.memory import InUse, shared
from costcast.editions.outlooks import load_panel
from costcast.editions.parts import (
    damaged,
    load_part,
    own_copies,
    part_file,
    verified_part,
)
from costcast.errors import CostcastError, UnavailableError, quoted
from costcast.escalation.catalogue import TradeCatalogue
from costcast.escalation.trades import FittedPanel
from costcast.home import home
from costcast.indices.report import IndexReport
from costcast.names import plain, suggestion
from costcast.places import Places
from costcast.workspace.datasets import ANY_DATA, Data, Key
from costcast.workspace.files import check_format, checksum, read_whole, write_whole
from costcast.workspace.folder import SETTINGS_FILE, Workspace

# Its number in the workspace, and the start of its manifest's checksum.
EDITION_ID = re.compile(r"e(\d{1,9})-([0-9a-f]{10})")


@dataclass(frozen=True, eq=False)
class Edition:
    """A published set of data and fits. Its parts are read and verified when first needed."""

    workspace: Workspace
    id: str
    manifest: Manifest

    @classmethod
    def draft(cls, workspace: Workspace, manifest: Manifest) -> "Edition":
        return cls(workspace, f"e{manifest.number}-{checksum(_encoded(manifest))[:10]}", manifest)

    def publish(self) -> None:
        """The manifest goes last: until it is there, its parts belong to no edition."""
        write_whole(self.workspace.editions / f"{self.id}.json", _encoded(self.manifest))

    def is_shared(self) -> bool:
        """Whether colleagues can open it: this user's copy may outlive the workspace's manifest."""
        with suppress(CostcastError):
            return bool(_decoded(self.workspace, self.id, self.workspace.editions))
        return False

    @property
    def pin(self) -> str:
        return f"{self.workspace.id}/{self.id}"

    @cached_property
    def panels(self) -> dict[str, FittedPanel]:
        names = [each.name for each in self.manifest.datasets if each.kind == "indices"]
        return {name: self.panel(name) for name in names}

    @cached_property
    def catalogue(self) -> TradeCatalogue:
        manifest = self.manifest
        return TradeCatalogue(self.panels.values(), manifest.settings, manifest.keeps_early_rules)

    @cached_property
    def histories(self) -> Histories:
        return Histories(self.workspace.editions, self.manifest)

    @cached_property
    def places(self) -> Places:
        return Places(self.manifest.settings.places)

    def panel(self, name: str) -> FittedPanel:
        digest = self.dataset("indices", name).fit.model
        return shared((digest, name), lambda: load_panel(self.workspace.editions, digest, name))

    def panel_report(self, name: str) -> IndexReport:
        digest = self.dataset("indices", name).fit.report
        return IndexReport.model_validate(load_part(self.workspace.editions, digest)[0])

    def data(self, dataset: DataSet) -> Data:
        return published_data(self.workspace, dataset)

    def datasets(self, name: str, kind: str | None = None) -> list[DataSet]:
        """Those of this name, which are of different kinds."""
        known = [each for each in self.manifest.datasets if kind in (None, each.kind)]
        if found := [each for each in known if each.name == plain(name)]:
            return found
        names = dict.fromkeys(each.name for each in known)
        raise UnavailableError(
            f"Edition {self.id} has no data set {quoted(name)}.{suggestion(name, names)} "
            f"It holds {', '.join(names) or 'none of that kind'}. Refresh after an import."
        )

    def dataset(self, kind: str, name: str) -> DataSet:
        return self.datasets(name, kind)[0]


_OPEN = InUse[Edition]()


class SyncingError(UnavailableError):
    """An edition's manifest is cut short, or has arrived ahead of its parts."""


def edition_ids(workspace: Workspace) -> list[str]:
    """Oldest first. Two people who refresh at once get one number, and the checksum decides.

    While the workspace is out of reach, these are the editions that this user has copies of.
    """
    for folder in (workspace.editions, own_copies() / workspace.id):
        with suppress(OSError):
            names = os.listdir(folder)  # noqa: PTH208 (a third of iterdir's time, on every call)
            found = filter(None, (EDITION_ID.fullmatch(n.removesuffix(".json")) for n in names))
            return [each[0] for each in sorted(found, key=lambda m: (int(m[1]), m[2]))]
        # A folder started from a copy of another's settings has its id, and none of its editions.
        if os.path.isfile(workspace.folder / SETTINGS_FILE):  # noqa: PTH113
            break
    return []


def next_number(workspace: Workspace) -> int:
    found = filter(None, map(EDITION_ID.fullmatch, edition_ids(workspace)))
    return 1 + max((int(each[1]) for each in found), default=0)


def read_manifest(workspace: Workspace, edition_id: str) -> Manifest:
    """For a listing, which should copy no edition."""
    with suppress(CostcastError):
        return _decoded(workspace, edition_id, own_copies() / workspace.id)[0]
    return _decoded(workspace, edition_id, workspace.editions)[0]


def published_datasets(workspace: Workspace) -> dict[Key, list[DataSet]]:
    """Each data set in the latest editions, whether or not their parts have arrived.

    There are several latest ones where people refreshed at once.
    """
    found: dict[Key, list[DataSet]] = {}
    number = 0
    for edition_id in reversed(edition_ids(workspace)):
        with suppress(SyncingError):
            manifest = read_manifest(workspace, edition_id)
            if manifest.number < number:
                break
            number = manifest.number
            for dataset in manifest.datasets:
                found.setdefault(dataset.key, []).append(dataset)
    return found


def published_data(workspace: Workspace, dataset: DataSet) -> Data:
    return ANY_DATA.validate_python(load_part(workspace.editions, dataset.data)[0])


def open_edition(workspace: Workspace, edition_id: str) -> Edition:
    return _OPEN.get((workspace, edition_id), lambda: _read_edition(workspace, edition_id))


def _read_edition(workspace: Workspace, edition_id: str) -> Edition:
    """From this user's own copy, which is made at its first use, once all of it has arrived."""
    copies = own_copies() / workspace.id
    with suppress(CostcastError):
        return Edition(workspace, edition_id, _decoded(workspace, edition_id, copies)[0])
    manifest, content = _decoded(workspace, edition_id, workspace.editions)
    parts = [digest for dataset in manifest.datasets for digest in dataset.parts]
    wanted = [digest for digest in parts if not part_file(own_copies(), digest).exists()]
    if not all(part_file(workspace.editions, digest).exists() for digest in wanted):
        raise SyncingError(
            f"Edition {edition_id} has not fully arrived in {workspace.folder}. Wait for the "
            "drive to sync.",
            remedies.NEW_EDITION,
        )
    if not workspace.folder.is_relative_to(home()):
        # Without a copy the edition still works from the workspace, where a fault is reported.
        with suppress(CostcastError):
            for digest in wanted:
                part = verified_part(workspace.editions, digest)
                write_whole(part_file(own_copies(), digest), part, private=True)
            write_whole(copies / f"{edition_id}.json", content, private=True)
    return Edition(workspace, edition_id, manifest)


def newest_edition(workspace: Workspace) -> Edition:
    """The newest that has fully arrived."""
    failure = UnavailableError(
        f"The workspace {workspace.folder} has no edition, or its drive is not connected.",
        remedies.FIRST_EDITION,
    )
    for edition_id in reversed(edition_ids(workspace)):
        try:
            return open_edition(workspace, edition_id)
        except SyncingError as error:
            failure = error
    raise failure


def _decoded(workspace: Workspace, edition_id: str, folder: Path) -> tuple[Manifest, bytes]:
    path = folder / f"{edition_id}.json"
    found = EDITION_ID.fullmatch(edition_id)
    if not found or not os.path.isfile(path):  # noqa: PTH113 (is_file raises on a drive that is away)
        raise UnavailableError(
            f"The workspace {workspace.folder} has no edition {quoted(edition_id)}. Check that "
            "its drive is connected and synced.",
            remedies.listed("editions", "Editions", "the editions"),
        )
    if not checksum(content := read_whole(path)).startswith(found[2]):
        raise SyncingError(str(damaged(path)))
    facts = json.loads(content)
    check_format(path, facts["format"])
    try:
        manifest = Manifest.model_validate(facts)
    except ValidationError:
        raise UnavailableError(
            f"{path} was published by Costcast {facts.get('release')} with something that this "
            "release does not know. Upgrade Costcast."
        ) from None
    if manifest.settings.id != workspace.id:
        raise UnavailableError(
            f"{path} belongs to the workspace {manifest.settings.id}, not {workspace.id}.",
            remedies.add_workspace("Add the right folder"),
        )
    return manifest, content


def _encoded(manifest: Manifest) -> bytes:
    return manifest.model_dump_json(indent=1).encode()
