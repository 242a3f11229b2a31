"""Refresh in a process of its own, so that the server stays small and keeps answering."""

import json
import subprocess
import sys
import threading
from pathlib import Path
from typing import Any

from costcast.errors import UnavailableError
from costcast.home import home
from costcast.workspace.folder import Workspace
from costcast.workspace.journal import dataset_keys
from costcast.workspace.registry import Registry, workspace_for_import
from costcast_server.buttons.caller import Caller

_states: dict[str, dict[str, Any]] = {}  # The last report of each workspace's latest Refresh
_starting = threading.Lock()


def start_refresh(caller: Caller) -> str:
    """The workspace's id. A user who has no workspace or no data yet gets the starter data."""
    workspace = caller.workspace() if _has_workspace(caller) else workspace_for_import(None)
    launch(workspace, "refresh" if has_data(caller) else "start")
    return workspace.id


def has_data(caller: Caller) -> bool:
    return bool(caller.pin or (_has_workspace(caller) and dataset_keys(caller.workspace())))


def _has_workspace(caller: Caller) -> bool:
    return bool(caller.pin or Registry.load().folder(caller.choice))


def launch(workspace: Workspace, job: str) -> None:
    """`job` is "refresh", "start" to add the starter data first, or the JSON of a download.

    A second press follows the job that is under way.
    """
    with _starting:
        if "progress" not in _states.get(workspace.id, {}):
            process = _spawn(workspace.folder, job)
            _states[workspace.id] = {"progress": "starting the Refresh"}
            threading.Thread(target=_follow, args=(workspace.id, process), daemon=True).start()


def last_state(workspace: Workspace) -> dict[str, Any]:
    """`progress`, or `failure`, or `edition` and `notes`. It is empty if nothing has run."""
    return _states.get(workspace.id, {})


def refresh_state(caller: Caller, workspace_id: str) -> dict[str, Any]:
    """`progress` while it runs, then `edition` and `notes`."""
    state = _states.get(workspace_id, {"failure": "The engine restarted. Refresh again."})
    if "failure" in state:
        raise UnavailableError(f"The Refresh failed, and no pin has moved. {state['failure']}")
    return {"edition": None} | state


def _spawn(folder: Path, job: str) -> subprocess.Popen[bytes]:
    flags = 0
    if sys.platform == "win32":
        flags = subprocess.CREATE_NO_WINDOW
    command = [sys.executable, "-P", "-m", "costcast_server.buttons", str(folder), job]
    return subprocess.Popen(
        command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, creationflags=flags
    )


def _follow(workspace_id: str, process: subprocess.Popen[bytes]) -> None:
    with process:
        # Its workers may hold the pipe open, so the last report ends the wait.
        for line in process.stdout or ():
            if line.startswith(b'{"'):
                _states[workspace_id] = state = json.loads(line)
                if "progress" not in state:
                    return
    _states[workspace_id] = {"failure": f"It stopped short. {home() / 'server.log'} says why."}
