"""The offices' keys. Each belongs to one user, so it is never in a workspace or a message."""

import os
import re
from typing import NamedTuple

from costcast import remedies
from costcast.errors import InputError, Remedy
from costcast.home import home
from costcast.workspace.files import read_whole, write_whole


class Credential(NamedTuple):
    """It is kept in `file` in the user's own folder, and the environment's `variable` overrides it.

    `refusal` is the message for a value that does not match `pattern`. `option` asks for another.
    """

    file: str
    variable: str
    pattern: str
    refusal: str
    option: str

    @property
    def remedy(self) -> Remedy:
        return remedies.new_credential(self.option, self.variable)

    def load(self) -> str | None:
        value, path = os.environ.get(self.variable), home() / self.file
        if not value and path.exists():
            value = read_whole(path).decode("utf-8-sig", "replace")
        return self._checked(value) if value else None

    def save(self, value: str) -> None:
        write_whole(home() / self.file, self._checked(value).encode(), private=True)

    def _checked(self, value: str) -> str:
        if not re.fullmatch(self.pattern, value.strip()):
            raise InputError(self.refusal, self.remedy)
        return value.strip()


GENESIS_TOKEN = Credential(
    "genesis-token",
    "COSTCAST_GENESIS_TOKEN",
    r"[!-~]{8,200}",
    "The GENESIS token is too short, or has a space or a letter that no token has. Copy it again.",
    "--new-token",
)
# FRED works without a key, so saving an empty one is how a user stops using theirs.
FRED_KEY = Credential(
    "fred-key",
    "COSTCAST_FRED_KEY",
    r"([a-z0-9]{32})?",
    "A FRED API key is 32 lower-case letters and digits, and this one is not. Copy it again.",
    "--new-key",
)
