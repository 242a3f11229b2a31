"""Running `costcast` and editing its settings, as a user does."""

import os
import shutil
import subprocess
import sys
from contextlib import chdir
from unittest.mock import patch

from typer.testing import CliRunner

from costcast_server.cli import app

# A forecast that the workspace of `small_home` can give.
FORECAST = ("ESCALATE", 1000, "Concrete", "2026-Q1", "2028-Q1", "P80")


def command(*words):
    return [sys.executable, "-m", "costcast_server", *map(str, words)]


def environment(home):
    return os.environ | {"COSTCAST_HOME": os.fspath(home), "PYTHONIOENCODING": "utf-8"}


def run(home, *words, status=0, **options):
    """What the command printed, on both streams."""
    options |= {"env": environment(home), "cwd": home, "capture_output": True, "encoding": "utf-8"}
    done = subprocess.run(command(*words), **options)
    assert done.returncode == status, done.stdout + done.stderr
    assert "Traceback" not in done.stderr, done.stderr
    return done.stdout + done.stderr


def run_here(home, *words):
    """The same in this process, which has loaded the libraries already. The command must work."""
    with patch.dict(os.environ, COSTCAST_HOME=os.fspath(home)), chdir(home):
        done = CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False, color=True)
    assert done.exit_code == 0, done.output
    return done.output


def add_settings(folder, text):
    with (folder / "costcast.toml").open("a", encoding="utf-8") as file:
        file.write(f"\n{text}\n")


def copy_home(original, home):
    """A user's folder whose workspaces are copies too, so that a test may change them."""
    shutil.copytree(original, home, ignore=shutil.ignore_patterns("server.*"))
    registry = home / "workspaces.json"
    old, new = (os.fspath(each).replace("\\", "\\\\") for each in (original, home))
    registry.write_text(registry.read_text("utf-8").replace(old, new), "utf-8")
    return home


def revise_concrete(home):
    """What a colleague does to a copy of `small_home`: imports a 2026-Q2 that is 5% higher."""
    prices = home / "prices.csv"
    *_, (name, period, value) = (
        line.split(",") for line in prices.read_text().splitlines() if "Concrete" in line
    )
    revised = f"{name},{period},{float(value) * 1.05}"
    prices.write_text(prices.read_text().replace(f"{name},{period},{value}", revised))
    run_here(home, "import", "indices", prices, "--name", "sample", "--macro", home / "macro.csv")
