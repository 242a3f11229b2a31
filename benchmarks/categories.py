"""Time a lump-sum fit with 20 category columns and with 200, on a simulated history.

    python benchmarks/categories.py [PROJECTS]

Times are CPU time. Memory is the process's peak, so the narrower history is fitted first.
"""

import resource
import sys
import time

import numpy as np
import pandas as pd

from costcast.lumpsums.fit import fit_lump_sum

LEVELS, RELEVANT = 8, 5


def simulated(count: int, columns: int) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    codes, size = rng.integers(0, LEVELS, (count, columns)), rng.lognormal(14, 1, count)
    rates = 0.02 * rng.lognormal(0.1 * codes[:, :RELEVANT].sum(axis=1), 0.3)
    days = pd.Timestamp("2018-01-01") + pd.to_timedelta(rng.integers(0, 2000, count), "D")
    table = ("kind " + pd.DataFrame(codes).astype(str)).add_prefix("column ")
    return pd.concat(
        [table, pd.DataFrame({"size": size, "price": size * rates, "date": days})], axis=1
    )


def main() -> None:
    count, seconds = int(sys.argv[1]) if sys.argv[1:] else 500, []
    for columns in (20, 200):
        table, start = simulated(count, columns), time.process_time()
        fit_lump_sum(table, price="price", size="size", date="date")
        seconds.append(time.process_time() - start)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        print(f"{count:,} projects, {columns} columns: {seconds[-1]:.1f} s, {peak:.0f} MB")
    print(f"Ten times the columns take {seconds[1] / seconds[0]:.1f} times as long.")


if __name__ == "__main__":
    main()
