"""Files read on their own, as a history's reader sees them before anything is joined."""

import numpy as np

from costcast.imports.histories.history_file import HistoryFile, SavedRoles
from costcast.imports.histories.roles import Choices
from costcast.kinds import KINDS
from costcast.tables.options import ReadOptions


class Reader:
    """Reads paths or a file's text, one after another, with the saved roles of one history."""

    def __init__(self, folder):
        self.folder, self.saved = folder, SavedRoles()

    def __call__(
        self, kind, file, *, roles=None, letting=None, known=(), name="tab.csv", **options
    ):
        if isinstance(file, str):
            (self.folder / name).write_text(file, "utf-8")
            file = self.folder / name
        self.file, choices = (
            HistoryFile(file),
            Choices(roles or {}, ReadOptions(**options), letting),
        )
        self.found = self.file.read(
            KINDS[kind], choices, self.saved, is_alone=True, known_ids=known
        )
        self.saved = SavedRoles.model_validate_json(self.saved.model_dump_json())
        self.roles = {column.heading: column.role for column in self.file.columns}
        self.notes = " ".join(self.file.notes)
        return self

    def _listed(self, column):
        return [None if cell != cell else cell for cell in column[self.found.usable].tolist()]

    def __getattr__(self, name):
        """A field of the projects that can be used, as lists with None for a gap."""
        held = getattr(self.found, name)
        if isinstance(held, dict):
            return {key: self._listed(column) for key, column in held.items()}
        return self._listed(held) if isinstance(held, np.ndarray) else held
