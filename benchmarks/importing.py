"""Time `costcast import` on 200,000 simulated rows, beside pandas reading the same file.

    python benchmarks/importing.py

The target is twice pandas' time plus one second. "work" is all that a command does once its
libraries are loaded, saving included, beside `read_csv` alone. "process" is the whole command
beside a Python process that imports pandas and reads the file. Times are CPU seconds, the best
of three, where the system reports them for child processes.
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
    table = contracts()
    money = table.filter(regex="^ls_|^ee_|estimate|low_bid")
    dollars = table.assign(**money.map("${:,.2f}".format, na_action="ignore"))
    cases: tuple[tuple[str, str, pd.DataFrame, dict[str, Any]], ...] = (
        ("lumpsums", "contracts", table, {}),
        ("bids", "contracts", table, {}),
        ("lumpsums", "decimal commas", table, {"sep": ";", "decimal": ","}),
        ("lumpsums", "$1,234.50", dollars, {}),
        ("subcosts", "buildings, no ids", buildings(), {}),
        ("lumpsums", "bid tabs", tabs(), {}),
        ("indices", "400 series", indices(), {}),
    )
    for kind, label, content, options in cases:
        content.to_csv(folder / "file.csv", index=False, **options)
        yield kind, label, folder / "file.csv", options


def best_of_three(job: Callable[[], object]) -> float:
    def seconds() -> float:
        return time.perf_counter() if sys.platform == "win32" else sum(os.times()[:4])

    times = []
    for _ in range(3):
        with tempfile.TemporaryDirectory() as home, redirect_stdout(io.StringIO()):
            os.environ["COSTCAST_HOME"] = home
            start = seconds()
            job()
            times.append(seconds() - start)
    return min(times)


def main() -> None:
    python = partial(subprocess.run, check=True, stdout=subprocess.DEVNULL)
    print(f"{'':28} {'MB':>3} {'work':>6} pandas target {'process':>8} pandas target")
    with tempfile.TemporaryDirectory() as folder:
        for kind, label, path, options in files(Path(folder)):
            command = ["import", kind, str(path), "--name", "timed"]
            script = f"import pandas; pandas.read_csv({str(path)!r}, **{options})"
            work = best_of_three(partial(app, command, standalone_mode=False))
            read = best_of_three(partial(pd.read_csv, path, **options))
            whole = best_of_three(
                partial(python, [sys.executable, "-m", "costcast_server", *command])
            )
            peer = best_of_three(partial(python, [sys.executable, "-c", script]))
            print(
                f"{kind + ': ' + label:28} {path.stat().st_size / 1e6:3.0f} {work:6.2f} {read:6.2f}"
                f" {2 * read + 1:6.2f} {whole:8.2f} {peer:6.2f} {2 * peer + 1:6.2f}",
                flush=True,
            )


if __name__ == "__main__":
    main()
