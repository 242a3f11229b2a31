"""The workspaces that this user has added, and which of them is in use."""

import os
from contextlib import suppress
from os import PathLike
from pathlib import Path

import platformdirs
from pydantic import BaseModel, ValidationError

from costcast import remedies
from costcast.errors import CostcastError, InputError, UnavailableError, quoted
from costcast.home import home, usual_home
from costcast.names import plain
from costcast.workspace.files import read_whole, write_whole
from costcast.workspace.folder import Workspace

Choice = str | PathLike[str] | None


class Registry(BaseModel):
    """Each workspace's folder by its id, and the id of the current one."""

    current: str | None = None
    folders: dict[str, Path] = {}

    @classmethod
    def load(cls) -> "Registry":
        path = registry_file()
        try:
            return cls.model_validate_json(read_whole(path)) if path.exists() else cls()
        except ValidationError:
            raise UnavailableError(
                f"{path} is damaged. The workspaces' contents are not affected.",
                remedies.add_workspace("Delete it, then add each workspace again"),
            ) from None

    def add(self, workspace: Workspace, *, use: bool) -> None:
        """Record a workspace, and forget any other that was in its folder before."""
        self.folders[workspace.id] = workspace.folder
        self.folders = {
            key: folder
            for key, folder in self.folders.items()
            if folder != workspace.folder or key == workspace.id
        }
        self.current = workspace.id if use else self.current
        write_whole(registry_file(), self.model_dump_json(indent=2).encode(), private=True)

    def folder(self, choice: Choice) -> Path | None:
        """The folder that a workspace's name, id or path stands for; with none, the current one."""
        choice = _chosen(choice)
        if choice is None:
            return self.folders.get(self.current or "")
        named = [f for key, f in self.folders.items() if plain(choice) in (key, plain(f.name))]
        if len(named) > 1:
            raise InputError(
                f"{quoted(choice)} names the workspaces {' and '.join(map(str, named))}. "
                "Give the folder or the id."
            )
        # Path.expanduser raises for a folder such as ~old, which names no user.
        return named[0] if named else Path(os.path.expanduser(choice)).resolve()  # noqa: PTH111

    def workspace(self, choice: Choice = None) -> Workspace:
        folder = self.folder(choice)
        if folder is None:
            raise UnavailableError("No workspace is in use.", remedies.FIRST_WORKSPACE)
        # The id of an added workspace is known without reading its drive, which may be away.
        added = (Workspace(folder, key) for key, each in self.folders.items() if each == folder)
        return next(added, None) or Workspace.open(folder)

    def connected(self, choice: Choice = None) -> Workspace:
        """The chosen workspace, whose drive must be connected so that it cannot seem empty."""
        return Workspace.open(self.workspace(choice).folder)

    def with_id(self, workspace_id: str, choice: Choice) -> Workspace | None:
        """The workspace with this id. A chosen folder comes first, as it may be a copy of it."""
        if _chosen(choice):
            with suppress(CostcastError):
                if (workspace := self.workspace(choice)).id == workspace_id:
                    return workspace
        folder = self.folders.get(workspace_id)
        return Workspace(folder, workspace_id) if folder else None


def registry_file() -> Path:
    return home() / "workspaces.json"


def _chosen(choice: Choice) -> str | None:
    """What overrides the current workspace, if anything does."""
    return os.fspath(choice) if choice else os.environ.get("COSTCAST_WORKSPACE") or None


def _default_folder() -> Path:
    """Among the user's documents, where it is found and backed up, unless `home` was moved."""
    if home() != usual_home():
        return home() / "workspace"
    return platformdirs.user_documents_path() / "Costcast workspace"


def workspace_for_import(choice: Choice) -> Workspace:
    """The workspace in use. An empty folder becomes one, as does a default if none is chosen."""
    registry = Registry.load()
    folder = registry.folder(choice) or _default_folder()
    if folder in registry.folders.values():
        return Workspace.open(folder)
    workspace = Workspace.create(folder)
    if workspace.id not in registry.folders:
        registry.add(workspace, use=registry.current is None)
    return workspace
