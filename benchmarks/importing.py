"""Time `costcast import` on simulated files, beside pandas reading the same file.

    python benchmarks/importing.py

An import reads, checks and saves a file, where pandas only reads it. The goal is half the time of
the quickest peer: `read_csv`, or `read_excel` with calamine. `read_excel` with openpyxl
is shown too. Times are CPU seconds once the libraries are loaded, the best of two. The last line
times whole processes, where the system reports their CPU time.
"""

import io
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from costcast_server.cli import app

ROWS = 200_000
SIZES = (("csv", ROWS), ("csv", 800), ("xlsx", 20_000), ("xlsx", 800))
draw = np.random.default_rng(0)


def words(count: int, kinds: int) -> pd.Series:
    """A column of `kinds` different phrases, each of `count` words."""
    vocabulary = np.array(["asphalt", "bridge", "culvert", "deck", "signal", "ramp", "overlay"])
    phrases = [" ".join(draw.choice(vocabulary, count)) for _ in range(kinds)]
    return pd.Series(draw.choice(phrases, ROWS))


def share(of: np.ndarray, median: float, gaps: float = 0) -> np.ndarray:
    """A noisy multiple of a column, with the share `gaps` of it blank."""
    return np.where(draw.random(ROWS) < gaps, np.nan, of * median * draw.lognormal(0, 0.3, ROWS))


def contracts() -> pd.DataFrame:
    estimates = draw.lognormal(14, 1, ROWS)
    table = pd.DataFrame(
        {
            "contract_id": [f"C{number:06}" for number in range(ROWS)],
            "letting_date": np.datetime64("2005-01-07")
            + 7 * np.sort(draw.integers(1000, size=ROWS)),
            "description": words(14, 20_000),
            "county": words(2, 40),
            "work_type": words(1, 7),
            "length_mi": share(np.ones(ROWS), 3, 0.3),
            "n_items": draw.integers(5, 300, ROWS),
            "engineers_estimate": estimates,
            "low_bid": share(estimates, 1),
            "n_bidders": draw.integers(1, 9, ROWS),
        }
    )
    for item in ("mobilization", "traffic_control", "grading", "clearing", "staking"):
        table[f"ee_{item}"] = share(estimates, 0.02, 0.3)
        table[f"ls_{item}"] = share(table[f"ee_{item}"].to_numpy(), 1)
    return table.assign(letting_date=table["letting_date"].astype(str)).round(2)


def buildings() -> pd.DataFrame:
    areas = draw.lognormal(8, 1, ROWS)
    trades = ("structure", "roofing", "electrical", "plumbing", "hvac", "finishes")
    costs = pd.DataFrame({trade: share(areas, 300) for trade in trades}).round()
    facts: dict[str, Any] = {
        "year": draw.integers(2000, 2026, ROWS),
        "use": words(1, 7),
        "GFA m2": areas.round(),
    }
    return costs.assign(total=costs.sum(axis=1), **facts)


def tabs() -> pd.DataFrame:
    row = np.arange(ROWS)
    line, prices = row // 4 % 100, draw.lognormal(6, 1, ROWS).round(2)
    return pd.DataFrame(
        {
            "Contract": [f"C{number}" for number in row // 400],
            "Letting Date": "2024-12-06",
            "Item": [f"Item {number}" for number in line],
            "Unit": np.where(line < 8, "LS", "EA"),
            "Quantity": line + 1,
            "Bidder": np.array(["Eng Est", "Acme", "Bolt", "Crane"])[row % 4],
            "Unit Price": prices,
            "Amount": (prices * (line + 1)).round(2),
        }
    )


def indices() -> pd.DataFrame:
    months = pd.period_range("1984-01", periods=500, freq="M").astype(str)
    levels = 100 * np.exp(draw.normal(0.002, 0.01, (400, 500)).cumsum(axis=1))
    series = np.repeat([f"S{number}" for number in range(400)], 500)
    return pd.DataFrame(
        {"series": series, "period": np.tile(months, 400), "value": levels.ravel().round(2)}
    )


def files(folder: Path) -> Iterator[tuple[str, str, Path, dict[str, Any]]]:
    """The kind of import, a label, the file and the options that pandas needs for it."""
    table = contracts()
    money = table.filter(regex="^ls_|^ee_|estimate|low_bid")
    dollars = table.assign(**money.map("${:,.2f}".format, na_action="ignore"))
    commas = {"sep": ";", "decimal": ","}
    cases: tuple[
        tuple[str, str, pd.DataFrame, dict[str, Any], tuple[tuple[str, int], ...]], ...
    ] = (
        ("lumpsums", "contracts", table, {}, SIZES),
        ("bids", "contracts", table, {}, SIZES[:1]),
        ("lumpsums", "decimal commas", table, commas, SIZES[:1]),
        ("lumpsums", "$1,234.50", dollars, {}, SIZES[:1]),
        ("subcosts", "buildings, no ids", buildings(), {}, SIZES),
        ("lumpsums", "bid tabs", tabs(), {}, SIZES),
        ("unitprices", "bid tabs", tabs(), {}, SIZES[:1]),
        ("indices", "monthly series", indices(), {}, SIZES),
    )
    for kind, label, content, options, sizes in cases:
        for suffix, rows in sizes:
            path = folder / f"file.{suffix}"
            if suffix == "csv":
                content[:rows].to_csv(path, index=False, **options)
            else:
                content[:rows].to_excel(path, index=False, engine="xlsxwriter")
            yield kind, f"{label}, {rows:,} rows of {suffix}", path, options


def best_of_two(job: Callable[[], object]) -> float:
    def seconds() -> float:
        return time.process_time() + sum(os.times()[2:4])

    times = []
    for _ in range(2):
        with tempfile.TemporaryDirectory() as home, redirect_stdout(io.StringIO()):
            os.environ["COSTCAST_HOME"] = home
            start = seconds()
            job()
            times.append(seconds() - start)
    return min(times)


def main() -> None:
    print(f"{'':56} import   peer  ratio openpyxl")
    with tempfile.TemporaryDirectory() as folder:
        for kind, label, path, options in files(Path(folder)):
            # Among so many simulated prices, a few lie far enough out to stop an import.
            command = ["import", kind, str(path), "--name", "timed", "--accept"]
            own, default = best_of_two(partial(app, command, standalone_mode=False)), ""
            if path.suffix == ".csv":
                peer = best_of_two(partial(pd.read_csv, path, **options))
            else:
                peer = best_of_two(partial(pd.read_excel, path, engine="calamine"))
                default = f"{best_of_two(partial(pd.read_excel, path, engine='openpyxl')):8.3f}"
            line = f"{kind + ': ' + label:56} {own:6.3f} {peer:6.3f} {own / peer:6.1f} {default}"
            print(line, flush=True)
        python = partial(subprocess.run, check=True, stdout=subprocess.DEVNULL)
        script = f"import pandas; pandas.read_excel({str(path)!r}, engine='calamine')"
        own = best_of_two(partial(python, [sys.executable, "-m", "costcast_server", *command]))
        peer = best_of_two(partial(python, [sys.executable, "-c", script]))
        print(f"{'the last file, as a whole process':56} {own:6.3f} {peer:6.3f}")


if __name__ == "__main__":
    main()
