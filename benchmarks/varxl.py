"""Time the VARX-L solver and check its accuracy: python benchmarks/varxl.py [study] [lasso] [real]

With no name it runs `study` and `lasso`. All times are CPU seconds on one thread.
The peer needs scikit-learn 1.8 or later.
"""

import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import sklearn
from sklearn.linear_model import lasso_path
from threadpoolctl import threadpool_limits

from costcast.arrays import Floats
from costcast.indices.varxl import PENALTIES, fit_fraction, select
from costcast.indices.varxl.problem import LaggedSample, Problem
from costcast.indices.varxl.selection import FRACTIONS, roll
from costcast.indices.varxl.solver import solve

DATA = Path(__file__).parents[2] / "shared" / "data"
VINTAGES = [(25, 206), (29, 174), (30, 138), (31, 114), (33, 98), (34, 78), (35, 58)]
REAL_PANELS = {"us": 4, "de": 4, "fr_monthly": 12}
CHECKED_EVERY = 10  # Origins from one check of accuracy to the next.
ACCURACY = 1e-6
PEER_TOLERANCES = [1e-4, 5e-5, 3e-5, 2e-5, 1e-5, 5e-6, 3e-6, 2e-6, 1e-6, 1e-7]


class Run(NamedTuple):
    select_seconds: float
    refit_seconds: float
    excesses: list[float]


def simulated_vintage(series: int, quarters: int) -> tuple[Floats, Floats]:
    rows = np.loadtxt(DATA / "varxl/timing_panel.csv", delimiter=",", skiprows=1)[:206]
    return rows[-quarters:, :series], rows[-quarters:, 35:]


def real_vintages(name: str, standardised: bool) -> Iterator[tuple[Floats, Floats]]:
    """Log changes from each start, with season dummies, a dynamics flag and an idle flag."""
    table = pd.read_csv(DATA / f"indices/{name}.csv")
    levels = table.pivot(index="period", columns="series", values="value")
    changes = levels.interpolate(limit_area="inside").apply(np.log).diff()
    starts, seasons = changes.apply(pd.Series.first_valid_index), REAL_PANELS[name]
    for start in sorted(set(starts)):
        y = changes.loc[start:, starts <= start].dropna().to_numpy()
        dummies = np.eye(seasons)[np.arange(len(y)) % seasons, 1:]
        swing = y.mean(axis=1) - y.mean()
        x = np.column_stack([dummies, np.abs(swing) >= 2 * swing.std(), np.zeros(len(y))])
        yield y / y.std(axis=0) if standardised else y, x


def seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def problem_at(sample: LaggedSample, penalty: str, origin: int) -> Problem:
    return Problem(sample.regression(origin), sample.penalty(penalty))


def optimum(problem: Problem, fractions: Floats) -> Floats:
    """The objectives of fits that each have a proven relative duality gap of 1e-10."""
    coef = np.array([solve(problem, fraction) for fraction in fractions])
    return problem.objective(fractions, coef / problem.regression.unit)


def excesses(
    sample: LaggedSample, penalty: str, origins: range, fractions: Floats, every: int = 1
) -> list[float]:
    """How far above the optimum each rolling fit's objective is, as a share of it."""
    found: list[float] = []
    for origin, coef in list(roll(sample, penalty, origins, fractions))[::every]:
        problem = problem_at(sample, penalty, origin)
        reached = problem.objective(fractions, coef.astype(float))
        found.extend(reached / optimum(problem, fractions) - 1)
    return found


def run_selections(y: Floats, x: Floats, every: int) -> dict[str, Run]:
    """Time `select` and one refit under each penalty, on one sample, as the study does.

    The first penalty's time therefore holds the factorisations that all share. The rolling fits are
    replayed off the clock to be checked.
    """
    sample, runs = LaggedSample(y, x), {}
    for penalty in PENALTIES:
        start = time.process_time()
        chosen = select(sample, penalty)
        spent, best = time.process_time() - start, chosen.fraction
        trials = range(len(y) // 3, chosen.origins.start)
        found = excesses(sample, penalty, trials, FRACTIONS, every)
        found += excesses(sample, penalty, chosen.origins, np.array([best]), every)
        refit = seconds(partial(fit_fraction, LaggedSample(y, x), penalty, best))
        runs[penalty] = Run(spent, refit, found)
    return runs


def report(label: str, runs: list[Run]) -> None:
    times = [run.select_seconds for run in runs]
    found = np.concatenate([run.excesses for run in runs])
    refit = 1000 * np.median([run.refit_seconds for run in runs])
    print(
        f"  {label:24} {len(runs):3} models {sum(times):6.2f} s, slowest {max(times):.2f} s; "
        f"worst excess {found.max():.1e} in {len(found)} fits; median refit {refit:.1f} ms",
        flush=True,
    )


def study() -> None:
    print("The 42-model study, on simulated data (target: 5 s, excess 1e-6)")
    vintages = [run_selections(*simulated_vintage(*size), CHECKED_EVERY) for size in VINTAGES]
    for penalty in PENALTIES:
        report(penalty, [runs[penalty] for runs in vintages])
    report("All", [run for runs in vintages for run in runs.values()])


def real() -> None:
    print("Real panels: every vintage and penalty")
    for name in REAL_PANELS:
        for standardised in (True, False):
            found = [run_selections(*v, CHECKED_EVERY) for v in real_vintages(name, standardised)]
            label = f"{name}, {'standardised' if standardised else 'raw'}"
            report(label, [run for runs in found for run in runs.values()])


def peer_paths(problems: list[Problem], tolerance: float) -> list[Floats]:
    """lasso_path at its fastest: one Gram matrix for all equations, no checks, no screening."""
    paths = []
    with sklearn.config_context(skip_parameter_validation=True, assume_finite=True):
        for problem in problems:
            x = np.asfortranarray(problem.regression.regressors)
            path = partial(
                lasso_path,
                alphas=FRACTIONS * problem.top / len(x),
                precompute=x.T @ x,
                tol=tolerance,
                max_iter=1_000_000,
                copy_X=False,
                check_input=False,
                do_screening=False,
            )
            equations = zip(
                problem.regression.targets.copy(), problem.regression.cross, strict=True
            )
            paths.append(np.array([path(x, y, Xy=xy)[1] for y, xy in equations]).transpose(2, 0, 1))
    return paths


def race(series: int, quarters: int) -> None:
    """The peer gets centred rows and lambda_max free, and the loosest tolerance that will do."""
    vintage = simulated_vintage(series, quarters)
    sample = LaggedSample(*vintage)
    origins = range(quarters // 3, 2 * quarters // 3)
    problems = [problem_at(sample, "Basic", origin) for origin in origins]
    best = np.array([optimum(problem, FRACTIONS) for problem in problems])
    for tolerance in PEER_TOLERANCES:
        paths = zip(problems, peer_paths(problems, tolerance), strict=True)
        excess = np.max([problem.objective(FRACTIONS, coef) for problem, coef in paths] / best) - 1
        if excess <= ACCURACY:
            break
    entrants = [
        lambda: list(roll(LaggedSample(*vintage), "Basic", origins, FRACTIONS)),
        partial(peer_paths, problems, tolerance),
    ]
    ours, theirs = np.min([[seconds(entrant) for entrant in entrants] for _ in range(5)], axis=0)
    own = max(excesses(sample, "Basic", origins, FRACTIONS))
    print(
        f"  {series} series, {quarters} quarters: Costcast {ours:.3f} s "
        f"(excess {own:.1e}), lasso_path {theirs:.3f} s "
        f"(tol {tolerance:.0e}, excess {excess:.1e}): {theirs / ours:.1f} times as fast"
    )


def lasso() -> None:
    print(f"Basic against scikit-learn {sklearn.__version__}, best of 5 (target: 4 times as fast)")
    race(*VINTAGES[0])
    race(*VINTAGES[-1])


def main(names: list[str]) -> None:
    if not DATA.exists():
        print("Skipped: the folder ../shared/data is absent.")
        return
    parts = {"study": study, "lasso": lasso, "real": real}
    with threadpool_limits(1):
        for name in names or ("study", "lasso"):
            parts[name]()


if __name__ == "__main__":
    main(sys.argv[1:])
