"""Time each paper's method on simulated histories, at its paper's size and far beyond.

    python benchmarks/papers.py

Times are CPU time. Set OMP_NUM_THREADS=1 for figures on one thread.
"""

import time
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

import costcast

TRADES = [f"trade {k}" for k in range(7)]
REPEATS = 100


def simulated(count: int, numbers: int, sections: int) -> pd.DataFrame:
    """Twelve years of projects, with a type, numeric attributes and text sections of 60 words."""
    rng = np.random.default_rng(0)
    size, values = rng.lognormal(14.5, 1, count), rng.lognormal(0, 0.5, (count, numbers))
    days = pd.to_timedelta(rng.integers(0, 12 * 365, count), "D")
    table = pd.DataFrame(values).add_prefix("number ")
    table["type"] = rng.choice(["building", "electric", "mechanic"], count)
    words = ["".join(letters) for letters in rng.choice(list("abcdefghij"), (3000, 6))]
    for k in range(sections):
        table[f"text {k}"] = [" ".join(each) for each in rng.choice(words, (count, 60))]
    costs = size * values[:, :3].mean(axis=1) * rng.lognormal(0, 0.3, (len(TRADES), count))
    table[TRADES] = costs.T
    table["bid"] = size * rng.lognormal(0, 0.15, count)
    return table.assign(size=size, date=pd.Timestamp("2010-01-01") + days)


def timed(fit: Callable[..., Any], table: pd.DataFrame, **roles: Any) -> None:
    attributes = [name for name in table if str(name).startswith(("number", "text", "type"))]
    start = time.process_time()
    model = fit(table, date="date", attributes=attributes, method="paper", **roles)
    seconds, row, predictor = time.process_time() - start, table.iloc[0], model.predictor
    project = predictor.project(row["size"], row["date"].date(), row[attributes].to_dict())
    start = time.process_time()
    for _ in range(REPEATS):
        predictor.quantiles([project], 0.5)
    cell = 1000 * (time.process_time() - start) / REPEATS
    shape = f"{len(table):,} projects, {len(attributes)} attributes"
    print(f"{fit.__name__}, {shape}: fit {seconds:.1f} s, one project {cell:.1f} ms", flush=True)


if __name__ == "__main__":
    for shape in ((304, 57, 8), (30_000, 8, 1)):
        timed(costcast.fit_lump_sum, simulated(*shape), price=TRADES[0], size="size")
    for count in (608, 30_000):
        timed(costcast.fit_subcosts, simulated(count, 7, 0), costs=TRADES, size="size")
    for count in (94, 30_000):
        roles = {"estimate": "size", "low_bid": "bid", "contract_type": "type"}
        timed(costcast.fit_bid_ratio, simulated(count, 3, 0), **roles)
