"""The process that refreshes the workspace in a folder. It prints each state as a line of JSON."""

import json
import sys
from pathlib import Path

from costcast.errors import CostcastError
from costcast.workspace.folder import Workspace
from costcast.workspace.refresh import refresh


def _report(**state: object) -> None:
    print(json.dumps(state), flush=True)


if __name__ == "__main__":
    try:
        refreshed = refresh(
            Workspace.open(Path(sys.argv[1])),
            lambda name, done, total: _report(progress=f"{name}, {done} of {total}"),
        )
        _report(edition=refreshed.edition.pin, notes=refreshed.notes)
    except CostcastError as error:
        _report(failure=str(error))
