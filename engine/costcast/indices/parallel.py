"""Runs independent fits in parallel through joblib, with its cache and a progress count."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from joblib import Memory, Parallel, delayed
from threadpoolctl import ThreadpoolController

from costcast.methods import Progress

Job = tuple[Callable[..., Any], tuple[Any, ...]]
# A new period adds at most this many jobs, and starting workers would only delay them.
_NOT_WORTH_WORKERS = 2


@dataclass(frozen=True)
class Runner:
    memory: Memory | None = None
    progress: Progress | None = None

    def run(
        self, jobs: Sequence[Job], before: int = 0, after: int = 0, *, in_workers: bool = True
    ) -> list[Any]:
        """Each function's result, in order. `before` and `after` count the fit's other jobs."""
        cached = (self.memory or Memory()).cache
        kept = {function: cached(function) for function in {function for function, _ in jobs}}
        calls = (delayed(_on_one_thread)(kept[function], arguments) for function, arguments in jobs)
        fresh = (not kept[function].check_call_in_cache(*given) for function, given in jobs)
        workers = None if in_workers and sum(fresh) > _NOT_WORTH_WORKERS else 1
        results: list[Any] = []
        report, total = self.progress or (lambda done, total: None), before + len(jobs) + after
        report(before, total)
        for result in Parallel(workers, return_as="generator")(calls):
            results.append(result)
            report(before + len(results), total)
        return results


def one_thread() -> Any:
    """A context in which BLAS adds numbers in one order, whatever the number of cores."""
    return _libraries().limit(limits=1)


@cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController()


def _on_one_thread(function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    with one_thread():
        return function(*arguments)
