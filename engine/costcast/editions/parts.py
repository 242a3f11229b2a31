"""The parts of editions: plain arrays and JSON in an .npz file, named by its checksum."""

import io
import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from costcast import remedies
from costcast.arrays import Array
from costcast.errors import CostcastError, UnavailableError
from costcast.home import home
from costcast.workspace.files import checksum, read_whole, write_whole


def own_copies() -> Path:
    """Where this user keeps the editions that they have used, for when the drive is away."""
    return home() / "editions"


def store_part(editions: Path, facts: object, arrays: Mapping[str, Array] | None = None) -> str:
    buffer = io.BytesIO()
    text = np.frombuffer(json.dumps(facts, allow_nan=False).encode(), np.uint8)
    np.savez_compressed(buffer, allow_pickle=False, facts=text, **(arrays or {}))
    digest = checksum(buffer.getvalue())
    # A part that is there may be open in a colleague's server, where Windows would not replace it.
    if not holds_part(editions, digest):
        write_whole(part_file(editions, digest), buffer.getvalue())
    return digest


def load_part(editions: Path, digest: str) -> tuple[Any, dict[str, Array]]:
    try:
        content = verified_part(own_copies(), digest)
    except CostcastError:
        content = verified_part(editions, digest)
        # A damaged copy is repaired while the drive is connected.
        if (copy := part_file(own_copies(), digest)).exists():
            with suppress(CostcastError):
                write_whole(copy, content, private=True)
    with np.load(io.BytesIO(content), allow_pickle=False) as archive:
        arrays = dict(archive)
    return json.loads(arrays.pop("facts").tobytes()), arrays


def verified_part(editions: Path, digest: str) -> bytes:
    path = part_file(editions, digest)
    if checksum(content := read_whole(path)) != digest:
        raise damaged(path)
    return content


def holds_part(editions: Path, digest: str) -> bool:
    with suppress(CostcastError):
        return bool(verified_part(editions, digest))
    return False


def damaged(path: Path) -> UnavailableError:
    return UnavailableError(
        f"{path} does not match its checksum: it is damaged, or has not finished syncing. Wait, "
        "or restore it from a backup.",
        remedies.NEW_EDITION,
    )


def part_file(editions: Path, digest: str) -> Path:
    # Half the checksum keeps the path within Windows' 260 characters in a deep synced folder.
    return editions / "parts" / f"{digest[:32]}.npz"
