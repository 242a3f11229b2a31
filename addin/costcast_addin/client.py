"""The link from a spreadsheet to this user's server, which it starts when none is running."""

from __future__ import annotations

import json
import os
import select
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from typing import Any, NamedTuple

_CONNECT_SECONDS = 0.5  # Windows takes two seconds to refuse a connection to a closed port.
_PING_SECONDS = 3.0
_ANSWER_SECONDS = 60.0
_START_SECONDS = 30.0
_RIVAL_SECONDS = 2.0  # A server that exits at once may have lost the lock to one still starting.
_RETRY_SECONDS = 10.0
_POLL_SECONDS = 0.02
_HOST_VARIABLES = ("PYTHONHOME", "PYTHONPATH", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH")
_LINK_FAILURES = (OSError, HTTPException, ValueError)
# Those who used the Windows installer may never have typed a command.
DOCTOR_ADVICE = (
    "Open Costcast Doctor from the Start menu, or run `costcast doctor` if you installed Costcast "
    "with Python."
)
INSTALL_ADVICE = (
    "Close the spreadsheet program and run Costcast-Setup.exe again, or `costcast install` if you "
    "installed Costcast with Python."
)
_to_json = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


class EngineDownError(Exception):
    """The server cannot be reached or started. The message gives the cause and the remedy."""


class Answer(NamedTuple):
    """A cell or rows of cells, and the pin that stands for them. A failed cell is a dict."""

    value: Any
    edition: str | None

    @property
    def rows(self) -> list[list[Any]]:
        return self.value if isinstance(self.value, list) else [[self.value]]


def _failed(formula: str, error: str, reason: str) -> Answer:
    """What a formula shows for a call that the engine never worked out."""
    if formula == "EXPLAIN":
        return Answer([["Error", error], ["Reason", reason]], None)
    return Answer({"error": error, "reason": reason}, None)


class Client:
    """One kept-alive connection to the server of `home`, which `python` can start.

    With a `version`, only a server of that release is asked for anything.
    """

    def __init__(self, home: Path, python: str, version: str | None = None) -> None:
        self._version, self._has_restarted = version, False
        self._recorded: list[dict[str, Any]] | None = None
        self._home = home.absolute()
        self._python = python
        self._lock = threading.Lock()
        self._connection: HTTPConnection | None = None
        self._server: dict[str, Any] = {}
        self._failure = ""
        self._retry_at = 0.0

    def calc(
        self, formula: str, args: Sequence[Any], edition: str | None = None, date1904: bool = False
    ) -> Answer:
        """Work out one formula. Never raises for a failure: that is an error cell with a reason."""
        try:
            return self.answer(formula, args, edition, date1904)
        except EngineDownError as failure:
            return _failed(formula, "#N/A", str(failure))

    def answer(
        self, formula: str, args: Sequence[Any], edition: str | None, date1904: bool
    ) -> Answer:
        """As `calc`, but raises EngineDownError."""
        call = {"formula": formula, "args": args, "edition": edition, "date1904": date1904}
        if self._recorded is not None:
            self._recorded.append(call)
        reply = self.request("POST", "calc", call)
        if "value" in reply:
            return Answer(reply["value"], reply["edition"])
        return _failed(formula, reply["error"], reply["reason"])

    def refuse(self, formula: str, reason: str) -> Answer:
        """The answer to a call that must not reach the engine."""
        if self._recorded is not None:
            self._recorded.append({"formula": formula, "refusal": reason})
        return _failed(formula, "#VALUE!", reason)

    def calls_during(self, recalculate: Callable[[], None]) -> list[dict[str, Any]]:
        """A recalculation's calls, as the route `calc` takes them, or with a `refusal`."""
        calls: list[dict[str, Any]] = []
        self._recorded = calls
        try:
            recalculate()
        finally:
            self._recorded = None
        return calls

    def try_again(self) -> None:
        """Forget a failure to start, since the user may have fixed its cause."""
        self._retry_at = 0.0

    def request(self, method: str, route: str, body: object = None) -> dict[str, Any]:
        """Send a request that is safe to repeat to a route of the API, such as `ping`."""
        with self._lock:
            for _ in range(2):  # The server may have gone, or closed an idle connection.
                connection = self._connection or self._connect_or_start()
                try:
                    return self._exchange(connection, method, route, body)
                except _LINK_FAILURES as failure:
                    self._disconnect()
                    cause = failure
            raise self._give_up(f"The Costcast engine stopped answering ({cause}).")

    def ensure_running(self) -> dict[str, Any]:
        """The running server's port, token, pid and version. Raises EngineDownError."""
        self.request("GET", "ping")
        return self._server

    def would_start(self) -> bool:
        """Whether the next request would start a server. An open connection answers at once."""
        with self._lock:
            # Between requests, there is something to read only if the server has hung up.
            link = self._connection and self._connection.sock
            if link and not select.select([link], [], [], 0)[0]:
                return False
            if time.monotonic() < self._retry_at:
                return False
            if self._connect() and not self._is_other_release():
                return False
            is_left_running = self._connection is not None and self._has_restarted
            self._disconnect()
            return not is_left_running

    def link(self, path: str) -> str:
        """A link to one of the server's pages, which works once."""
        ticket = self.request("POST", "tickets")["ticket"]
        mark = "&" if "?" in path else "?"
        return f"http://127.0.0.1:{self._server['port']}{path}{mark}ticket={ticket}"

    def stop(self) -> bool:
        """Stop the server and wait until its port is closed. False if none was running."""
        with self._lock:
            connection = self._connect()
            if connection is None:
                return False
            self._stop(connection)
            return True

    def close(self) -> None:
        """Drop the connection and leave the server running."""
        with self._lock:
            self._disconnect()

    def _exchange(
        self, connection: HTTPConnection, method: str, route: str, body: object = None
    ) -> dict[str, Any]:
        headers = {
            "Authorization": f"Bearer {self._server['token']}",
            "Content-Type": "application/json",
        }
        payload = None if body is None else _to_json(body).encode()
        connection.request(method, f"/api/v1/{route}", payload, headers)
        with connection.getresponse() as response:
            reply: dict[str, Any] = json.loads(response.read())
        if response.status == 401:
            raise ConnectionError("another server has taken its port")
        return reply

    def _disconnect(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None

    def _connect(self) -> HTTPConnection | None:
        """Connect to the server that server.json names, if it is still there."""
        self._disconnect()
        try:
            self._server = json.loads((self._home / "server.json").read_bytes())
            connection = HTTPConnection("127.0.0.1", self._server["port"], _CONNECT_SECONDS)
            self._connection = connection
            connection.connect()
            link = connection.sock
            link.settimeout(_PING_SECONDS)
            # Another program may hold a dead server's port, and must not be sent any costs.
            if self._exchange(connection, "GET", "ping")["version"] == self._server["version"]:
                link.settimeout(_ANSWER_SECONDS)
                connection.auto_open = False  # Every new connection goes through this check.
                return connection
        except (*_LINK_FAILURES, KeyError, TypeError):
            pass
        self._disconnect()
        return None

    def _connect_or_start(self) -> HTTPConnection:
        if time.monotonic() < self._retry_at:
            raise EngineDownError(self._failure)
        connection = self._connect() or self._start()
        # A server outlives an upgrade. Restart it only once, or two installs would take turns.
        if self._is_other_release() and not self._has_restarted:
            self._has_restarted = True
            with suppress(*_LINK_FAILURES):
                self._stop(connection)
            connection = self._start()
        if self._is_other_release():
            self._disconnect()
            raise self._remember(
                f"This add-in is from Costcast {self._version}, and the engine is from "
                f"{self._server['version']}. {INSTALL_ADVICE}"
            )
        return connection

    def _is_other_release(self) -> bool:
        return self._version not in (None, self._server["version"])

    def _stop(self, connection: HTTPConnection) -> None:
        self._exchange(connection, "POST", "stop")
        deadline = time.monotonic() + _PING_SECONDS
        while self._connect() and time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS)
        self._disconnect()

    def _start(self) -> HTTPConnection:
        try:
            process = self._spawn()
        except OSError as failure:
            raise self._give_up(f"The Costcast engine cannot be started ({failure}).") from None
        # Reaps the server when it ends, so that it never lingers as a zombie.
        threading.Thread(target=process.wait, daemon=True).start()
        deadline = time.monotonic() + _START_SECONDS
        while time.monotonic() < deadline:
            if connection := self._connect():
                return connection
            if process.returncode is not None:
                deadline = min(deadline, time.monotonic() + _RIVAL_SECONDS)
            time.sleep(_POLL_SECONDS)
        if process.returncode is None:
            raise self._give_up(f"The Costcast engine did not start in {_START_SECONDS:.0f} s.")
        log = (self._home / "server.log").read_text(encoding="utf-8", errors="replace")
        last_words = log.strip().rpartition("\n")[2]
        raise self._give_up(f"The Costcast engine stopped as it started ({last_words}).")

    def _spawn(self) -> subprocess.Popen[bytes]:
        environment = {key: text for key, text in os.environ.items() if key not in _HOST_VARIABLES}
        environment.update(COSTCAST_HOME=str(self._home), PYTHONIOENCODING="utf-8")
        flags = 0
        if sys.platform == "win32":
            flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
        self._home.mkdir(mode=0o700, parents=True, exist_ok=True)
        with (self._home / "server.log").open("ab") as log:
            return subprocess.Popen(
                # -P keeps the working folder off the import path.
                [self._python, "-P", "-m", "costcast_server", "serve"],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                cwd=self._home,
                env=environment,
                start_new_session=True,
                creationflags=flags,
            )

    def _give_up(self, cause: str) -> EngineDownError:
        return self._remember(
            f"{cause} Its log is {self._home / 'server.log'}. If recalculating does not help, "
            f"Costcast may have moved or be damaged. {INSTALL_ADVICE}"
        )

    def _remember(self, failure: str) -> EngineDownError:
        """Keep a failure for a while, so that a sheet's other cells fail without waiting."""
        self._failure = failure
        self._retry_at = time.monotonic() + _RETRY_SECONDS
        return EngineDownError(failure)
