"""Which edition answers a call."""

from contextlib import suppress

from costcast import remedies
from costcast.editions.edition import EDITION_ID, Edition, newest_edition, open_edition
from costcast.errors import CostcastError, UnavailableError, quoted
from costcast.workspace.folder import Workspace
from costcast.workspace.registry import Choice, Registry

PIN_NAME = "Costcast_Edition"  # The defined name in which a workbook keeps its pin.


class Pins:
    """The editions of one request. The newest is looked up once, so that no request mixes two.

    `pin` is the calling workbook's. It stands wherever a formula names no edition.
    """

    def __init__(self, workspace: Choice = None, pin: str | None = None) -> None:
        self._choice, self._pin = workspace, pin or None
        self._found: dict[str | None, Edition | CostcastError] = {}

    def edition(self, pin: str | None = None) -> Edition:
        pin = pin or self._pin
        if (found := self._found.get(pin)) is None:
            try:
                found = self._open(pin)
            except CostcastError as error:
                found = error
            self._found[pin] = found
        if isinstance(found, CostcastError):
            raise found.with_traceback(None)
        return found

    def standing(self) -> str | None:
        """The pin for the workbook to keep: its own, or else the newest edition's."""
        with suppress(CostcastError):
            return self._pin or self.edition().pin
        return None

    def used_simulated_data(self) -> bool:
        return any(isinstance(e, Edition) and e.manifest.simulated for e in self._found.values())

    def workspace(self) -> Workspace:
        """The pin's workspace, even where its edition is lost, or else the current one."""
        return self._workspace(_parts(self._pin or "")[0])

    def _open(self, pin: str | None) -> Edition:
        workspace_id, edition_id = _parts(pin or "")
        if pin is None:
            return newest_edition(self._workspace(workspace_id))
        if not EDITION_ID.fullmatch(edition_id):
            raise UnavailableError(
                f"{quoted(pin)} names no edition. Copy a whole pin, such as "
                "w1a760e6d/e3-13a3071ea2.",
                remedies.listed("editions", "Editions", "the pins"),
            )
        return open_edition(self._workspace(workspace_id), edition_id)

    def _workspace(self, workspace_id: str) -> Workspace:
        registry = Registry.load()
        if not workspace_id:
            return registry.workspace(self._choice)
        if workspace := registry.with_id(workspace_id, self._choice):
            return workspace
        raise UnavailableError(
            f"The pin names the workspace {quoted(workspace_id)}, which you have not added.",
            remedies.add_workspace("Ask the workbook's author for its folder, and add that"),
        )


def _parts(pin: str) -> tuple[str, str]:
    """The ids of the workspace, which may be left out, and of the edition."""
    workspace_id, _, edition_id = pin.strip().lower().rpartition("/")
    return workspace_id, edition_id
