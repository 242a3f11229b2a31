"""Runs the independent fits of a back-test as joblib jobs, and counts them for a progress bar."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits

from costcast.methods import Progress

T = TypeVar("T")


def run_each(
    fit: Callable[..., T],
    arguments: Sequence[tuple[Any, ...]],
    progress: Progress | None,
    before: int = 0,
    after: int = 0,
) -> list[T]:
    """The result for each set of arguments. `before` and `after` count the model's other fits."""
    results = []
    # With one BLAS thread, sums are added in the same order on every machine.
    with threadpool_limits(1):
        for result in Parallel(return_as="generator")(delayed(fit)(*each) for each in arguments):
            results.append(result)
            if progress:
                progress(before + len(results), before + len(arguments) + after)
    return results
