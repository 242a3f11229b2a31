"""The process that runs a Refresh on a workspace. It prints each state as a line of JSON."""

import json
import sys
from pathlib import Path

from costcast.errors import CostcastError, FailureNote
from costcast.imports.offices.fetch import StoppedDownloadError, fetch
from costcast.imports.pending import Decisions
from costcast.starter import add_starter
from costcast.workspace.folder import Workspace
from costcast.workspace.refresh import refresh


def _report(**state: object) -> None:
    print(json.dumps(state), flush=True)


def _progress(name: str, done: int, total: int) -> None:
    _report(progress=f"{name}, {done} of {total}")


def _run(workspace: Workspace, job: str) -> None:
    notes = []
    if job == "start":
        notes = [add_starter(workspace)]
    elif job != "refresh":
        asked = json.loads(job)
        decisions = Decisions(accepted_warning=asked.pop("accepted_warning"))
        notes = fetch(workspace, **asked, progress=_progress, decisions=decisions)
    refreshed = refresh(workspace, _progress, download=job == "refresh")
    notes += refreshed.notes
    stopped = _stopped([note.error for note in notes if isinstance(note, FailureNote)])
    _report(edition=refreshed.edition.pin, notes=notes, stopped=stopped)


def _stopped(errors: list[CostcastError]) -> list[dict[str, object]]:
    """The downloads that wait for a user to accept their values on the home page."""
    return [
        {"name": e.name, "warning": e.cause, "checksum": e.checksum, **e.source.model_dump()}
        for e in errors
        if isinstance(e, StoppedDownloadError)
    ]


if __name__ == "__main__":
    try:
        _run(Workspace.open(Path(sys.argv[1])), sys.argv[2])
    except CostcastError as error:
        _report(failure=str(error), stopped=_stopped([error]))
