"""Time Refresh as a whole command, and measure what an edition adds to a workspace.

    python benchmarks/fits.py [later] [monthly] [kinds] [categories]

A Refresh is the only way to fit, apart from Python: no cell ever does. Times are elapsed, with the
back-test and Python's start. Memory is the peak, with the workers'. The inputs marked simulated are
jittered copies of the real rows, and serve for timing only.
"""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from bench import DATA, require_data, watched
from commands import add_settings, command, environment, run

US_MACRO = ("--macro", DATA / "indices/us_macro.csv")


def imported(home: Path, kind: str, table: pd.DataFrame, *options: object) -> None:
    table.to_csv(home / "input.csv", index=False)
    run(home, "import", kind, "input.csv", "--name", "x", *options)


def refreshed(home: Path, label: str) -> None:
    seconds, peak = watched(command("refresh"), env=environment(home))
    print(f"  {label:54}{seconds:6.1f} s{peak:7,.0f} MB", flush=True)


def stored_megabytes(folder: Path) -> float:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 1e6


def michigan() -> pd.DataFrame:
    """Its contracts in order of date, with one lump-sum item."""
    bids = pd.read_csv(DATA / "bids/michigan.csv").sort_values("letting_date")
    return bids.drop(columns=bids.filter(regex="^(ls|ee)_(?!minor)").columns)


def tenfold(table: pd.DataFrame, label: str, amounts: list[str], noise: float) -> pd.DataFrame:
    random, copies = np.random.default_rng(0), []
    for copy in range(10):
        jitter = random.lognormal(0, noise, (len(table), 1))
        changes = {label: table[label].astype(str) + f"-{copy}"}
        copies.append(table.assign(**changes, **(table[amounts] * jitter).round(2)))
    return pd.concat(copies)


def later(home: Path) -> None:
    print("The US panel, 39 quarterly series (target: 4 s after a new period)")
    us = pd.read_csv(DATA / "indices/us.csv")
    for last, label in {
        "2022-Q4": "The first Refresh",
        "2023-Q1": "After a year's first quarter, which trains the study",
        "2023-Q2": "After any other quarter",
    }.items():
        imported(home, "indices", us[us["period"] <= last], *US_MACRO)
        refreshed(home, label)
    refreshed(home, "With no change")


def monthly(home: Path) -> None:
    print("40 monthly series, and 200 lump sums that follow one (target: 4 MB for an edition)")
    prices, bids = pd.read_csv(DATA / "indices/us_trades_monthly.csv"), michigan()
    prices = prices[prices["series"].isin(prices["series"].unique()[:40])]
    # Any series will do for the history, as long as it runs to the end.
    series = prices.loc[prices["period"] == "2025-05", "series"].iloc[0]
    imported(home, "indices", prices[prices["period"] <= "2025-04"], *US_MACRO)
    imported(home, "lumpsums", bids[bids["letting_date"] < "2025"].tail(200))
    add_settings(home / "workspace", f'[lumpsums.x]\nindex = "{series}"')
    refreshed(home, "The first Refresh")
    folders = {"the workspace": home / "workspace", "the user's cache": home / "cache"}
    before = {name: stored_megabytes(folder) for name, folder in folders.items()}
    imported(home, "indices", prices[prices["period"] <= "2025-05"])
    refreshed(home, "After a new month")
    for name, folder in folders.items():
        print(f"  That month adds {stored_megabytes(folder) - before[name]:.2f} MB to {name}")


def cases() -> Iterator[tuple[str, str, pd.DataFrame]]:
    us, de = (pd.read_csv(DATA / f"indices/{name}.csv") for name in ("us", "de"))
    yield "indices", "Germany, 8 series", de
    yield "indices", "390 series, simulated", tenfold(us, "series", ["value"], 0.005)
    bids = michigan()
    for kind in ("lumpsums", "bids"):
        yield kind, "Michigan's last 200", bids.tail(200)
        yield kind, f"Michigan, {len(bids):,}", bids
    buildings = pd.read_csv(DATA / "buildings/cambridge.csv").drop(columns="cost_total")
    costs = list(buildings.filter(regex="^cost_"))
    yield "subcosts", f"Cambridge, {len(buildings)}", buildings
    yield "subcosts", "1,080, simulated", tenfold(buildings, "project_id", costs, 0.1)
    for state in ("ohio", "colorado"):
        lines = pd.read_parquet(DATA / f"items/{state}.parquet")
        yield "unitprices", f"{state.title()}, {len(lines):,} bid lines", lines


def kinds(home: Path) -> None:
    print("A first Refresh of each kind (target: 4 s for 200 projects)")
    for number, (kind, label, table) in enumerate(cases()):
        (own := home / str(number)).mkdir()
        imported(own, kind, table, "--accept")  # The jitter can look like a change of base.
        refreshed(own, f"{kind:12}{label}")


def categories(_: Path) -> None:
    print("Ten times the category columns, in Python (target: at most linear)", flush=True)
    subprocess.run([sys.executable, Path(__file__).with_name("categories.py")], check=True)


if __name__ == "__main__":
    require_data()
    parts = {each.__name__: each for each in (later, monthly, kinds, categories)}
    for name in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as folder:
            parts[name](Path(folder))
