"""The server's start, its memory, and eight clients during a Refresh. All of it is on loopback.

It takes a few minutes, once the benchmarks' workspace is fitted.
"""

import json
import random
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from statistics import median
from threading import Event

from bench import megabytes, milliseconds, real_home, watched
from commands import add_settings, command, environment
from costcast.editions.edition import Edition
from costcast.editions.parts import part_file, verified_part
from costcast.editions.pins import Pins
from costcast.workspace.files import checksum, write_whole
from costcast_addin.client import Client

LINE = [1e6, "WPU1333", "2023-Q2", "2028-Q1", "P80"]
CLIENTS, CALLS, EDITIONS = 8, 20_000, 10
IDLE_SECONDS = 2.2  # The server lets go of an edition that has been idle for two seconds.
PLAN_HEADINGS = ["Description", "Cost", "Trade", "Base date", "Start", "Low", "High"]
WORDS = ["bridge", "milling", "resurfacing", "culvert", "signal", "guardrail", "ramp"]


def time_starts(home: Path, client: Client) -> None:
    firsts = {"ESCALATE": LINE, "LSPRICE": ["mobilization", 3e6, "2025-09"]}
    for formula, arguments in firsts.items():
        starts = []
        for _ in range(3):
            client.stop()
            starts.append(milliseconds(client.calc, formula, arguments))
        print(f"Stopped server to the first {formula}: {median(starts):.0f} ms")
    quiet = {"stdout": subprocess.DEVNULL, "env": environment(home)}
    helps = [milliseconds(lambda: subprocess.run(command("--help"), **quiet)) for _ in range(5)]
    print(f"costcast --help: {median(helps):.0f} ms")


def use_every_model(home: Path, client: Client) -> None:
    edition = Pins(home / "workspace").edition()
    trades = [[trade.full_name] for trade in edition.catalogue.trades]
    calls = [("ESCALATE", [1, trades, "2023-Q4", "2030-Q1", "P80"])]
    calls += [
        ("LSPRICE", [m.full_name, 3e6, "2025-09"]) for m in edition.histories.of_kind("lumpsums")
    ]
    calls += [("BIDRATIO", [3e6, None, "2025-09"]), ("SUBCOSTS", ["cambridge", 4e4, "2026-09"])]
    for formula, arguments in calls:
        assert "error" not in json.dumps(client.calc(formula, arguments).value)


def varied_call(draw: random.Random, trades: list[str]) -> tuple[str, list[object]]:
    """Mostly escalation. One call in five prices a new project, and one in a hundred a new plan."""
    start, choice = draw.randrange(45300, 48000), draw.random()
    if choice < 0.01:
        costs = [draw.uniform(1e4, 1e6) for _ in range(10)]
        lines = [["Work", c, draw.choice(trades), 45300, start, 0.9 * c, 1.3 * c] for c in costs]
        return "COSTRISK", [[PLAN_HEADINGS, *lines], None, "P80"]
    if choice < 0.2:
        words = " ".join(f"{draw.choice(WORDS)} {draw.randrange(9999)}" for _ in range(20))
        return "LSPRICE", ["mobilization", draw.uniform(1e5, 1e7), start, "description", words]
    line = [1, draw.choice(trades), start - draw.randrange(1500), start, draw.randrange(2, 99)]
    return "ESCALATE", [*line, start + draw.randrange(900)]


def publish_anew(edition: Edition) -> None:
    """The same models in new files, which a server must load as it would after a full refit."""
    folder, manifest = edition.workspace.editions, edition.manifest.model_copy(deep=True)
    for fit in (fit for dataset in manifest.datasets for fit in dataset.fits.values()):
        content = verified_part(folder, fit.model) + b" "
        fit.model = checksum(content)
        write_whole(part_file(folder, fit.model), content)
    manifest.number += 1
    Edition.draft(edition.workspace, manifest).publish()


def watch_memory(home: Path, client: Client) -> None:
    pid, draw = client.ensure_running()["pid"], random.Random(0)
    trades = [trade.full_name for trade in Pins(home / "workspace").edition().catalogue.trades]
    use_every_model(home, client)
    print(f"Server with the US panel, Michigan and Cambridge: {megabytes(pid):.0f} MB")
    sizes = []
    for call in range(1, CALLS + 1):
        assert isinstance(client.calc(*varied_call(draw, trades)).value, float)
        if call % (CALLS // 5) == 0:
            sizes.append(megabytes(pid))
    print(f"After each fifth of {CALLS:,} different calls:", *map(round, sizes), "MB")
    sizes = []
    for number in range(1, EDITIONS + 1):
        publish_anew(Pins(home / "workspace").edition())
        time.sleep(IDLE_SECONDS)
        use_every_model(home, client)
        if number % (EDITIONS // 5) == 0:
            sizes.append(megabytes(pid))
    print(f"After each fifth of {EDITIONS} editions:", *map(round, sizes), "MB")


def hammer(home: Path, stop: Event) -> list[tuple[str | None, str]]:
    """Each answer's edition and value. A range of one line repeated shows a mix of editions."""
    answers = []
    with closing(Client(home, sys.executable)) as client:
        while not stop.is_set():
            value, edition = client.calc("ESCALATE", [[[1e6]] * 20, *LINE[1:]])
            cells = value if isinstance(value, list) else [value]
            answers += [(edition, each) for each in set(map(json.dumps, cells))]
    return answers


def stress(home: Path) -> None:
    add_settings(home / "workspace", "[indices.us]\nlong_run_rate = 0.04")
    with ThreadPoolExecutor(CLIENTS) as pool:
        stop = Event()
        clients = [pool.submit(hammer, home, stop) for _ in range(CLIENTS)]
        try:
            seconds, _ = watched(command("refresh"), env=environment(home))
            time.sleep(3)  # The clients go on for long enough to meet the new edition.
        finally:
            stop.set()
        answers = [answer for client in clients for answer in client.result()]
    failed = sum("error" in value for _, value in answers)
    editions = {edition for edition, _ in answers}
    print(
        f"{CLIENTS} clients during a Refresh of {seconds:.0f} s: {len(answers):,} calls, {failed} "
        f"failed, {len(editions)} editions, {len(set(answers)) - len(editions)} mixed"
    )


def main() -> None:
    with real_home() as home, closing(Client(home, sys.executable)) as client:
        time_starts(home, client)
        watch_memory(home, client)
        stress(home)


if __name__ == "__main__":
    main()
