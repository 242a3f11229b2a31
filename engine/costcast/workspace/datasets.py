"""The data sets that a workspace holds, one file each."""

import json
import re
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from costcast.errors import InputError, UnavailableError, quoted
from costcast.workspace.files import FORMAT, check_format, checksum, read_whole, write_whole
from costcast.workspace.folder import Workspace

# Values by series, then by period, as `Period` spells it.
SeriesValues = dict[str, dict[str, float]]
_NAME = re.compile(r"(?!(?:con|prn|aux|nul|com\d|lpt\d)$)[a-z0-9][a-z0-9_-]{0,39}")


class IndexData(BaseModel):
    """A panel of price indices as imported, with its macro series and its series' labels."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, extra="forbid")

    format: int = FORMAT
    kind: Literal["indices"] = "indices"
    simulated: bool = False
    labels: dict[str, str] = {}
    prices: SeriesValues = {}
    macro: SeriesValues = {}


def dataset_name(typed: str) -> str:
    """A name that is a safe file name on every system, and cannot be mistaken for another."""
    if not _NAME.fullmatch(name := typed.strip().lower()):
        raise InputError(
            f"{quoted(typed)} cannot name a data set. Use up to 40 letters a to z, digits, "
            "- and _, such as us or de-office."
        )
    return name


def dataset_names(workspace: Workspace) -> list[str]:
    """A sync tool's conflict copy, such as `us (1).json`, is no data set."""
    stems = (path.stem for path in (workspace.folder / "data").glob("*.json"))
    return sorted(filter(_NAME.fullmatch, stems))


def load_dataset(workspace: Workspace, name: str) -> IndexData:
    path = _file(workspace, name)
    try:
        content = json.loads(read_whole(path))
        check_format(path, content["format"])
        return IndexData.model_validate(content)
    except (ValidationError, ValueError, KeyError, TypeError):
        raise UnavailableError(
            f"{path} is damaged, or has not finished syncing. Wait, or delete it and import its "
            "files again."
        ) from None


def store_dataset(workspace: Workspace, name: str, data: IndexData) -> None:
    """What the new file replaces is kept in data/earlier, so that no import loses a value."""
    path, content = _file(workspace, name), data.model_dump_json(indent=0).encode()
    if path.exists():
        if (earlier := read_whole(path)) == content:
            return
        write_whole(path.parent / "earlier" / f"{name}.{checksum(earlier)[:12]}.json", earlier)
    write_whole(path, content)


def _file(workspace: Workspace, name: str) -> Path:
    return workspace.folder / "data" / f"{dataset_name(name)}.json"
