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
from costcast.workspace.files import FORMAT, check_format, read_whole, write_whole
from costcast.workspace.settings import Settings

SETTINGS_FILE = "costcast.toml"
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
        if not (folder / SETTINGS_FILE).exists():
            if any(folder.glob("editions/e*.json")):
                raise UnavailableError(
                    f"{folder} has editions but no {SETTINGS_FILE}. Let it finish syncing, or "
                    "restore that file: a new one would cut its workbooks off."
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
        self.settings()
        document = tomlkit.parse(read_whole(path).decode("utf-8-sig"))
        yield document
        _checked(path, text := tomlkit.dumps(document).encode())
        write_whole(path, text)


def _settings_in(folder: Path) -> Settings:
    path = folder / SETTINGS_FILE
    if not path.is_file():
        raise UnavailableError(
            f"{folder} is no workspace: it has no {SETTINGS_FILE}.",
            remedies.add_workspace("Connect its drive, or make it one"),
        )
    return _checked(path, read_whole(path))


def _checked(path: Path, text: bytes) -> Settings:
    try:
        content = tomllib.loads(text.decode("utf-8-sig"))
        check_format(path, content.pop("format", FORMAT))
        return Settings.model_validate(content)
    except UnicodeDecodeError:
        raise InputError(f"{path} is not in UTF-8, as TOML must be. Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise InputError(
            f"{path} is not valid TOML: {error}. Fix that line. Text goes in quotes, as do "
            "names with spaces or a slash, and a rate is written 0.04."
        ) from None
    except ValidationError as error:
        raise InputError(f"{path} has a mistake. {faults(error)}") from None
