"""What `costcast install` wrote into the extension, and the client that follows from it."""

from __future__ import annotations

import json
import os
from pathlib import Path

from ..client import Client

_WRITTEN = json.loads(Path(__file__).with_name("settings.json").read_bytes())
FORMULAS = _WRITTEN["formulas"]

_home = Path(os.environ.get("COSTCAST_HOME") or _WRITTEN["home"]).expanduser()
client = Client(_home, _WRITTEN["python"], _WRITTEN["version"])
