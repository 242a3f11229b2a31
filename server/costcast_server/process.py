"""Running this user's one server, and telling clients where it is."""

import _thread
import gc
import json
import logging
import os
import secrets
import signal
import socket
import threading
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress

import filelock
from waitress.server import create_server

from costcast import __version__
from costcast.errors import UnavailableError
from costcast.home import home
from costcast.limits import REQUEST_BYTES
from costcast.workspace.files import write_whole
from costcast_server.app import create_app

_REPLY_SECONDS = 0.05


def serve(port: int, workspace: str | None, announce: Callable[[str], None]) -> None:
    """Answer on loopback until stopped. Port 0 takes any free one."""
    with _only_server(), _listener(port) as listener:
        _run(listener, workspace, announce)


def _only_server() -> AbstractContextManager[object]:
    try:
        home().mkdir(mode=0o700, parents=True, exist_ok=True)
        # A server that has just been stopped may hold the lock for a moment longer.
        return filelock.FileLock(home() / "server.lock").acquire(timeout=1)
    except filelock.Timeout:
        raise UnavailableError(
            "Your Costcast server is already running. `costcast stop` ends it."
        ) from None
    except OSError as error:
        raise UnavailableError(
            f"{error.filename or home()} cannot be written ({error.strerror}). Check that the "
            "drive has room, and that you may write there."
        ) from None


def _listener(port: int) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise UnavailableError(
            f"Port {port} cannot be used ({os.strerror(error.errno or 0)}). Choose another "
            "--port, or leave it out."
        ) from None


def _run(listener: socket.socket, workspace: str | None, announce: Callable[[str], None]) -> None:
    # The token is new at each start: a client may have sent the last one to whatever took the
    # port of a killed server.
    port, token = listener.getsockname()[1], secrets.token_urlsafe()
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    server = create_server(
        create_app(token, port, workspace, _stop_after_reply),
        sockets=[listener],
        threads=8,
        max_request_body_size=REQUEST_BYTES,
        ident="Costcast",
    )
    # A large range makes many small lists, and the collector would walk every module for them.
    gc.freeze()
    gc.set_threshold(100_000)
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    address = home() / "server.json"
    facts = {"port": port, "token": token, "pid": os.getpid(), "version": __version__}
    try:
        with suppress(KeyboardInterrupt):
            write_whole(address, json.dumps(facts).encode(), private=True)
            announce(f"http://127.0.0.1:{port}")
            server.run()
    finally:
        # Windows refuses while a client reads it, and clients cope with one that is left.
        with suppress(OSError):
            address.unlink()


def _stop_after_reply() -> None:
    threading.Timer(_REPLY_SECONDS, _thread.interrupt_main).start()
