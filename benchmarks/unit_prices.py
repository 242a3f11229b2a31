"""Unit prices at full size: Michigan's 1,965,549 bid lines, from the import to a 300-line schedule.

Times are CPU times, so that a busy machine does not change them. Every timed call has a letting
date that no earlier call had, so its schedule is priced anew. `python benchmarks/unit_prices.py
FOLDER` keeps the workspace there, and a second run on it times only the formulas.
"""

import os
import sys
import tempfile
import time
from collections.abc import Callable
from itertools import count
from pathlib import Path
from statistics import median
from typing import Any

import pandas as pd
import psutil

from bench import DATA, megabytes, require_data, watched
from commands import command, environment, run
from costcast.editions.parts import part_file
from costcast.editions.pins import Pins
from costcast_addin.client import Client

LINES, REPEATS = 300, 5
# Serial numbers of days from 1 October 2025.
_days = count(45931)


def timed(label: str, home: Path, *words: object) -> None:
    """A command on one core, with Python's start."""
    settings = environment(home) | {"LOKY_MAX_CPU_COUNT": "1"}
    before = os.times()
    _, peak = watched(command(*words), env=settings)
    after = os.times()
    seconds = sum(after[2:4]) - sum(before[2:4])
    print(f"{label}: {seconds:.1f} s, {peak:,.0f} MB", flush=True)


def build(home: Path, bids: pd.DataFrame) -> None:
    """A Refresh fits all the bids again, so one after a new letting is the same work as this."""
    last = bids[bids["letting_date"] == bids["letting_date"].max()]
    bids.to_csv(home / "all.csv", index=False)
    last.to_csv(home / "last.csv", index=False)
    importing = ("import", "unitprices", "--name", "michigan")
    run(home, "workspace", "add", home / "workspace")
    timed(f"Import of {len(bids):,} rows", home, *importing, home / "all.csv")
    timed("Refresh", home, "refresh")
    timed("Refresh with nothing changed", home, "refresh")
    timed(f"The last letting again, {len(last):,} rows", home, *importing, home / "last.csv")


def schedule(bids: pd.DataFrame) -> list[Any]:
    """The first lines of the latest contract that has enough, as UNITPRICE's last arguments."""
    lows = bids[(bids["bidder_rank"] == 1) & (bids["quantity"] > 0) & (bids["unit_price"] > 0)]
    lows = lows[lows.groupby("contract")["line"].transform("size") >= LINES]
    lines = lows[lows["contract"] == lows["contract"].iloc[-1]][:LINES]
    items = [[f"{item} ({unit})"] for item, unit in zip(lines["item"], lines["unit"], strict=True)]
    numbers = lines[["quantity"]], lines[["engineers_unit_price"]]
    return [
        "region",
        lines["region"].iloc[0],
        0.8,
        items,
        *(n.to_numpy().tolist() for n in numbers),
    ]


def time_formulas(home: Path, bids: pd.DataFrame) -> None:
    edition, client = Pins(home / "workspace").edition(), Client(home, sys.executable)
    dataset = edition.dataset("unitprices", "michigan")
    for name, digest in {"model": dataset.fit.model, "data": dataset.data}.items():
        size = part_file(edition.workspace.editions, digest).stat().st_size
        print(f"The edition's {name}: {size / 1e6:.1f} MB")
    *contract, items, quantities, own = known = schedule(bids)

    def ask(formula: str, *arguments: Any) -> None:
        value = client.calc(formula, list(arguments), edition.pin).value
        assert "'error'" not in str(value), str(value)[:500]

    def single_cells(day: int) -> None:
        for (item,), (quantity,) in zip(items, quantities, strict=True):
            ask("UNITPRICE", item, quantity, day, *known)

    calls: dict[str, Callable[[int], None]] = {
        "UNITPRICE as a range": lambda day: ask("UNITPRICE", items, quantities, day, *known),
        "UNITPRICE as single cells": single_cells,
        "BIDTOTAL": lambda day: ask("BIDTOTAL", items, quantities, day, *contract, own),
        "EXPLAIN of a line": lambda day: ask(
            "EXPLAIN", "UNITPRICE", *items[9], *quantities[9], day, *known
        ),
        "EXPLAIN of the total": lambda day: ask(
            "EXPLAIN", "BIDTOTAL", items, quantities, day, *contract, own
        ),
    }
    try:
        server = psutil.Process(client.ensure_running()["pid"])
        print(f"The first call: {cpu_milliseconds(server, calls['BIDTOTAL'], 1):,.0f} ms")
        for label, call in calls.items():
            # The server's clock ticks every 10 ms, so short calls are timed several at a time.
            times = 1 if call is single_cells else 10
            each = median(cpu_milliseconds(server, call, times) for _ in range(REPEATS))
            print(f"{label}, {LINES} lines with own prices: {each:,.0f} ms")
        print(f"The server: {megabytes(server.pid):,.0f} MB")
    finally:
        client.stop()


def cpu_milliseconds(server: psutil.Process, call: Callable[[int], None], times: int) -> float:
    """Of the client and the server together, for one call."""
    start = time.process_time() + sum(server.cpu_times()[:2])
    for _ in range(times):
        call(next(_days))
    return 1000 * (time.process_time() + sum(server.cpu_times()[:2]) - start) / times


def main(home: Path) -> None:
    require_data()
    bids = pd.read_parquet(DATA / "items/michigan.parquet")
    if not any(home.glob("workspace/editions/e1-*")):
        home.mkdir(exist_ok=True)
        build(home, bids)
    time_formulas(home, bids)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(sys.argv[1] if sys.argv[1:] else folder).resolve())
