"""The commands that read and import: `python benchmarks/commands.py [FOLDER ...]`.

Each FOLDER is a workspace, of which a copy is used. Without one, the real US indices, Michigan's
contracts and Cambridge's buildings are used. Times are CPU times, the least of three runs, and
include starting Python. Refresh and the commands that make workbooks have benchmarks of their own.
"""

import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from bench import DATA, homes
from costcast.editions.pins import Pins

REPEATS = 3
IMPORTS = {
    "indices": "indices/us.csv",
    "bids": "bids/michigan.csv",
    "subcosts": "buildings/cambridge.csv",
    "unitprices": "formats/bid_tabs/michigan_2024-12-06.xlsx",
}


def seconds(home: Path, words: list[str]) -> float:
    start = sum(os.times()[2:4])
    subprocess.run(
        [sys.executable, "-m", "costcast_server", *words],
        env=os.environ | {"COSTCAST_HOME": str(home)},
        stdout=subprocess.DEVNULL,
        check=True,
    )
    return sum(os.times()[2:4]) - start


def reading(home: Path) -> Iterator[list[str]]:
    edition = Pins(home / "workspace").edition()
    yield from (["--version"], ["--help"], ["workspace", "list"], ["stop"], ["data"], ["editions"])
    yield from (["editions", edition.pin], ["trades"], ["histories"])
    for trade in edition.catalogue.trades[:1]:
        yield ["calc", "ESCALATE", "1000", trade.full_name, "2022-Q1", "2028-Q1", "P80"]
    for name in dict.fromkeys(each.name for each in edition.manifest.datasets):
        yield from (["backtest", name], ["revisions", name])
    for each in edition.manifest.datasets:
        yield ["data", "show", each.kind, each.name]


def time_commands(home: Path) -> None:
    def report(words: list[str], spent: float) -> None:
        print(f"{spent:6.2f} s  costcast {' '.join(words).replace(str(DATA), '')}", flush=True)

    for words in reading(home):
        report(words, min(seconds(home, words) for _ in range(REPEATS)))
    for kind, file in IMPORTS.items():
        importing = ["import", kind, str(DATA / file), "--name", "timed"]
        for words in (importing, ["data", "undo", kind, "timed"]):
            report(words, seconds(home, words))


if __name__ == "__main__":
    for home in homes(sys.argv[1:]):
        time_commands(home)
