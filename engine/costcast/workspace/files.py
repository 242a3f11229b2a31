"""Atomic file writes, which also suit a shared or synced drive, where locks are not safe."""

import hashlib
import os
import secrets
import time
from contextlib import suppress
from pathlib import Path

from costcast.errors import InputError, UnavailableError

FORMAT = 3


def checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def write_whole(path: Path, content: bytes, *, private: bool = False) -> None:
    """Write under a temporary name, then rename. A private file is for this user's eyes only."""
    temporary = path.with_name(f".{secrets.token_hex(6)}.tmp")
    mode = 0o600 if private else 0o666
    try:
        path.parent.mkdir(mode=0o700 if private else 0o777, parents=True, exist_ok=True)
        try:
            with open(temporary, "xb", opener=lambda name, how: os.open(name, how, mode)) as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            _replace(temporary, path)
        finally:
            temporary.unlink(missing_ok=True)
    except OSError as error:
        raise UnavailableError(
            f"{path} cannot be written ({error.strerror}), and was left as it was. Check that the "
            "drive is connected and has room, and that you may write there."
        ) from None


def _replace(temporary: Path, path: Path) -> None:
    """Windows refuses for as long as another process is reading the file, so it gets a second."""
    for _ in range(20):
        with suppress(PermissionError):
            temporary.replace(path)
            return
        time.sleep(0.05)
    temporary.replace(path)


def read_whole(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise UnavailableError(
            f"{path} cannot be read ({error.strerror}). Check that the drive is connected and "
            "has finished syncing."
        ) from None


def check_format(path: Path, found: object) -> None:
    if str(found) not in map(str, range(1, FORMAT + 1)):
        raise UnavailableError(
            f"{path} has format {found}, and this release of Costcast reads formats up to "
            f"{FORMAT}. Upgrade Costcast."
        )


def write_new(path: Path, content: bytes) -> None:
    """For a user's own file, which is never overwritten."""
    if path.exists():
        raise InputError(f"{path} exists, and Costcast overwrites no workbook. Choose a new name.")
    write_whole(path, content)
