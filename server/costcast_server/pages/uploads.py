"""Uploaded files, kept in the user's own folder between their preview and their saving."""

import io
import re
import secrets
import shutil
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

from werkzeug.datastructures import FileStorage

from costcast.errors import InputError, UnavailableError
from costcast.home import home

_KEPT_SECONDS = 24 * 3600
# What Windows refuses in a file's name, and the marks that turn text round.
_UNSAFE = re.compile(
    r'[\x00-\x1f<>:"|?*\u202a-\u202e\u2066-\u2069]|^(?=(?:con|prn|aux|nul|com\d|lpt\d)\b)|[. ]$|^$',
    re.I,
)


def delete_old_uploads() -> None:
    for each in (home() / "uploads").glob("*"):
        # Another request may be deleting it too.
        with suppress(OSError):
            if each.stat().st_mtime < time.time() - _KEPT_SECONDS:
                shutil.rmtree(each)


@dataclass(frozen=True)
class Upload:
    """Files keep their names, which may hold a letting's date or name a series."""

    token: str

    @classmethod
    def of(cls, files: list[FileStorage]) -> "Upload":
        if not (files := [file for file in files if file.filename]):
            raise InputError("No file was sent. Choose one.")
        delete_old_uploads()
        upload = cls(secrets.token_hex(16))
        try:
            for number, file in enumerate(files):
                name = _UNSAFE.sub("_", PureWindowsPath(file.filename or "").name[-80:])
                (folder := upload._folder / f"{number:05}").mkdir(mode=0o700, parents=True)
                file.save(folder / name)
        except OSError as error:
            upload.discard()
            raise UnavailableError(
                f"The upload cannot be kept in {home()} ({error.strerror}). Make room there."
            ) from None
        return upload

    @classmethod
    def of_results(cls, files: Mapping[str, bytes]) -> "Upload":
        """Files that were made for the user to download."""
        return cls.of([FileStorage(io.BytesIO(content), name) for name, content in files.items()])

    @property
    def _folder(self) -> Path:
        return home() / "uploads" / self.token

    def paths(self) -> list[Path]:
        is_token = re.fullmatch("[0-9a-f]{32}", self.token)
        if not is_token or not (paths := sorted(self._folder.glob("*/*"))):
            raise InputError(
                "The upload is saved already, or over a day old. Choose its files again."
            )
        return paths

    def without_folders(self, message: str) -> str:
        """A message with the files' own names in place of where they are kept."""
        return re.sub(re.escape(str(self._folder)) + r"[/\\]\d+[/\\]", "", message)

    def discard(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)
