"""The workbook that a button was pressed in, as the server sees it."""

from costcast.workspace.editions import Edition, newest_edition
from costcast.workspace.folder import Workspace
from costcast.workspace.pins import Pins
from costcast.workspace.registry import Registry


class Caller:
    """`choice` overrides the user's current workspace."""

    def __init__(self, choice: str | None, pin: str | None) -> None:
        self.choice, self.pin = choice, pin

    def edition(self, pin: str | None = None) -> Edition:
        return Pins(self.choice, self.pin).edition(pin)

    def workspace(self) -> Workspace:
        """The pin's workspace, even where its edition is lost, or else the current one."""
        registry = Registry.load()
        key = (self.pin or "").strip().lower().rpartition("/")[0]
        if key in registry.folders:
            return Workspace(registry.folders[key], key)
        return self.edition().workspace if self.pin else registry.workspace(self.choice)

    def newest_of_current_workspace(self) -> Edition:
        return newest_edition(Registry.load().workspace(self.choice))
