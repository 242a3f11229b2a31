"""What the benchmarks share: the real data, a workspace fitted to it, and a memory gauge."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import pandas as pd
import psutil

from costcast_addin.client import Client

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT / "tests"))
from commands import add_settings, run  # noqa: E402

# As for a user, whose Python does not compile Costcast anew for each command.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
DATA = ROOT.parent / "shared" / "data"
BID_LINES = DATA / "items/north_carolina.parquet"
# Invented location factors.
PLACES = {f"Town {number}": 80 + number for number in range(40)}
_FITTED = Path(tempfile.gettempdir()) / "costcast-benchmark-workspace"
_IMPORTS = [
    ("indices", "indices/us.csv", "--name", "us", "--macro", DATA / "indices/us_macro.csv"),
    ("lumpsums", "bids/michigan.csv", "--name", "michigan"),
    ("bids", "bids/michigan.csv", "--name", "michigan"),
    ("subcosts", "buildings/cambridge.csv", "--name", "cambridge"),
]


def require_data() -> None:
    if not DATA.exists():
        sys.exit("Skipped: the real data in ../shared is absent.")


@contextmanager
def real_home() -> Iterator[Path]:
    """A new user's folder, on a copy of a workspace that is fitted once and kept between runs."""
    require_data()
    if not any(_FITTED.glob("workspace/editions/e1-*")):
        _import_everything()
    run(_FITTED, "refresh")
    with _home_on_copy(_FITTED / "workspace") as home:
        yield home


def homes(workspaces: list[str]) -> Iterator[Path]:
    """A new user's folder on a copy of each workspace, or else on the real data."""
    require_data()
    for opened in [_home_on_copy(Path(each)) for each in workspaces] or [real_home()]:
        with opened as home:
            yield home


@contextmanager
def _home_on_copy(workspace: Path) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        run(home, "workspace", "add", shutil.copytree(workspace, home / "workspace"))
        try:
            yield home
        finally:
            Client(home, sys.executable).stop()


def _import_everything() -> None:
    shutil.rmtree(_FITTED, ignore_errors=True)
    _FITTED.mkdir()
    run(_FITTED, "workspace", "add", _FITTED / "workspace")
    for kind, file, *options in _IMPORTS:
        run(_FITTED, "import", kind, DATA / file, *options)
    pd.read_parquet(BID_LINES).to_csv(_FITTED / "lines.csv", index=False)
    run(_FITTED, "import", "unitprices", _FITTED / "lines.csv", "--name", "carolina")
    factors = (f'"{name}" = {factor}' for name, factor in PLACES.items())
    add_settings(_FITTED / "workspace", "\n".join(["[places]", *factors]))


def milliseconds(action: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    action(*arguments)
    return 1000 * (time.perf_counter() - start)


def megabytes(pid: int) -> float:
    """The resident memory of a process and its workers."""
    with suppress(psutil.Error):
        process = psutil.Process(pid)
        return sum(each.memory_info().rss for each in (process, *process.children(True))) / 1e6
    return 0


def watched(words: list[Any], **options: Any) -> tuple[float, float]:
    """A command's elapsed seconds, and its peak megabytes as sampled 20 times a second."""
    start, peak = time.perf_counter(), 0.0
    with tempfile.TemporaryFile() as output:
        process = subprocess.Popen(words, stdout=output, stderr=output, **options)
        while process.returncode is None:
            peak = max(peak, megabytes(process.pid))
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.05)
        seconds = time.perf_counter() - start
        output.seek(0)
        assert process.returncode == 0, output.read().decode()
    return seconds, peak
