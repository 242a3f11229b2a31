"""Atomic file writes, which also suit a shared or synced drive, where locks are not safe."""

import hashlib
import os
import secrets
import time
from contextlib import suppress
from pathlib import Path

from costcast.errors import InputError, UnavailableError

FORMAT = 3
_RIVAL_SECONDS = 5


def checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def write_whole(
    path: Path, content: bytes, *, private: bool = False, replacing: bytes | None = None
) -> None:
    """Write under a temporary name, then rename. A private file is for this user's eyes only.

    `replacing` is what the file held when it was read. If a colleague has changed it since, the
    write is refused. That is checked just before the rename, so it needs no lock.
    """
    temporary = path.with_name(f".{secrets.token_hex(6)}.tmp")
    mode = 0o600 if private else 0o666
    try:
        path.parent.mkdir(mode=0o700 if private else 0o777, parents=True, exist_ok=True)
        try:
            with open(temporary, "xb", opener=lambda name, how: os.open(name, how, mode)) as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            if replacing is not None and (
                _has_rival(temporary, content) or path.read_bytes() not in (replacing, content)
            ):
                raise UnavailableError(
                    f"A colleague was changing {path} at the same moment, so nothing was saved. "
                    "Try again."
                )
            _replace(temporary, path)
        finally:
            temporary.unlink(missing_ok=True)
    except OSError as error:
        raise UnavailableError(
            f"{path} cannot be written ({error.strerror}), and was left as it was. Check that the "
            "drive is connected and has room, and that you may write there."
        ) from None


def _has_rival(temporary: Path, content: bytes) -> bool:
    """Whether someone else is about to rename other content into this folder.

    Each writer looks only once its own temporary file is there, so of two at least one sees the
    other. An older temporary file was left by a process that was killed.
    """
    since = temporary.stat().st_mtime - _RIVAL_SECONDS
    for other in temporary.parent.glob(f".{'?' * 12}.tmp"):
        with suppress(OSError):  # It has been renamed meanwhile.
            if other.stat().st_mtime > since and not content.startswith(other.read_bytes()):
                return True
    return False


def _replace(temporary: Path, path: Path) -> None:
    """Windows refuses to replace a file that another process is reading, so retry for a second."""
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
        raise _unreadable(path, error) from None


def content_or_nothing(path: Path) -> bytes:
    """A file's content, or nothing if it cannot be read, as with a placeholder while offline."""
    with suppress(OSError):
        return path.read_bytes()
    return b""


def is_present(path: Path) -> bool:
    """Whether the file exists. A drive that does not answer must not pass for an empty one."""
    try:
        return path.is_file()
    except OSError as error:
        raise _unreadable(path, error) from None


def _unreadable(path: Path, error: OSError) -> UnavailableError:
    return UnavailableError(
        f"{path} cannot be read ({error.strerror}). Check that the drive is connected and has "
        "finished syncing."
    )


def check_format(path: Path, found: object) -> None:
    if str(found) not in map(str, range(1, FORMAT + 1)):
        raise UnavailableError(
            f"{path} has format {found}, and this release of Costcast reads formats up to "
            f"{FORMAT}. Upgrade Costcast."
        )


def write_new(path: Path, content: bytes) -> None:
    """Write a workbook for the user, and refuse to overwrite one."""
    if is_present(path):
        raise InputError(f"{path} exists, and Costcast overwrites no workbook. Choose a new name.")
    write_whole(path, content)
