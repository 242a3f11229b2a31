"""A workspace's folder, and the settings file that makes it one."""

import secrets
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from costcast import remedies
from costcast.errors import InputError, UnavailableError
from costcast.frozen import faults
from costcast.workspace.files import FORMAT, check_format, is_present, read_whole, write_whole
from costcast.workspace.settings import Settings

SETTINGS_FILE = "costcast.toml"
# The first is a sync program's placeholder for the settings, such as .costcast.toml.icloud.
_SIGNS_OF_A_WORKSPACE = (
    f"*{SETTINGS_FILE}.*",
    "editions/e*.json",
    "editions/parts/*.npz",
    "data/*/*/??????-????????????.json",
)
_NEW_SETTINGS = """\
# A Costcast workspace. Workbooks find it by its id, so leave these two lines as they are.
format = {format}
id = "{id}"

# Changes below take effect at the next `costcast refresh`. Examples:
#
# [indices.us]
# long_run_rate = 0.03
#
# [baskets."03 Concrete"]
# base = "2021-Q1"
# weights = {{ WPU1333 = 0.7, WPU1017 = 0.3 }}
#
# [views.WPU1017]
# rate = 0.05
# reason = "Tariffs announced for next year"
"""


@dataclass(frozen=True)
class Workspace:
    folder: Path
    id: str

    @classmethod
    def open(cls, folder: Path) -> "Workspace":
        return cls(folder, _settings_in(folder).id)

    @classmethod
    def create(cls, folder: Path, settings: str = "") -> "Workspace":
        """Make a folder a workspace, unless it is one."""
        if not is_present(folder / SETTINGS_FILE):
            if any(any(folder.glob(pattern)) for pattern in _SIGNS_OF_A_WORKSPACE):
                raise UnavailableError(
                    f"{folder} has a workspace's files but no {SETTINGS_FILE}. Let it finish "
                    "syncing, or restore that file: a new one would cut its workbooks off."
                )
            text = _NEW_SETTINGS.format(format=FORMAT, id=f"w{secrets.token_hex(4)}")
            write_whole(folder / SETTINGS_FILE, (text + settings).encode())
        return cls.open(folder)

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def editions(self) -> Path:
        return self.folder / "editions"

    @property
    def is_demo(self) -> bool:
        return self.settings().demo

    def refuse_if_demo(self) -> None:
        if self.is_demo:
            raise InputError(
                f"{self.folder} holds the demo's simulated data, which must never meet real data.",
                remedies.add_workspace("Start your own"),
            )

    def settings(self) -> Settings:
        return _settings_in(self.folder)

    @contextmanager
    def editing_settings(self) -> Iterator[Any]:
        """The settings file as it stands now, to change. Its comments and layout are kept."""
        import tomlkit

        path = self.folder / SETTINGS_FILE
        parse_settings(path, before := read_whole(path))
        document = tomlkit.parse(before.decode("utf-8-sig"))
        yield document
        parse_settings(path, after := tomlkit.dumps(document).encode())
        write_whole(path, after, replacing=before)

    def raise_format(self) -> None:
        """From then on, a release that knows only an earlier format asks for an upgrade."""
        path = self.folder / SETTINGS_FILE
        if str(_parsed(path, read_whole(path)).get("format")) != str(FORMAT):
            with self.editing_settings() as settings:
                settings["format"] = FORMAT


def _settings_in(folder: Path) -> Settings:
    path = folder / SETTINGS_FILE
    if not is_present(path):
        raise UnavailableError(
            f"{folder} is no workspace: it has no {SETTINGS_FILE}.",
            remedies.add_workspace("Connect its drive, or make it one"),
        )
    return parse_settings(path, read_whole(path))


def parse_settings(path: Path, text: bytes) -> Settings:
    content = _parsed(path, text)
    content.pop("format", None)
    try:
        return Settings.model_validate(content)
    except ValidationError as error:
        raise InputError(f"{path} has a mistake. {faults(error)}") from None


def _parsed(path: Path, text: bytes) -> dict[str, Any]:
    try:
        # Some sync programs fill a file with zeros until its content arrives.
        content = tomllib.loads(text.decode("utf-8-sig")) if text.strip(b"\0") else {}
    except UnicodeDecodeError:
        raise InputError(f"{path} is not in UTF-8, as TOML must be. Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise InputError(
            f"{path} is not valid TOML: {error}. Fix that line. Text goes in quotes, as do "
            "names with spaces or a slash, and a rate is written 0.04. If nobody has edited the "
            "file, let it finish syncing."
        ) from None
    check_format(path, content.get("format", FORMAT))
    if "id" not in content:
        raise UnavailableError(
            f"{path} lacks the workspace's id, which stands above its first section. Let the file "
            "finish syncing, or restore it from a backup."
        )
    return content
