"""Running `costcast` and editing its settings, as a user does."""

import os
import subprocess
import sys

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


def add_settings(folder, text):
    with (folder / "costcast.toml").open("a", encoding="utf-8") as file:
        file.write(f"\n{text}\n")
