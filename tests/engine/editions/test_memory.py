"""A long-running server keeps what is in use, and nothing else."""

import gc
import tracemalloc
import weakref

import pytest

import costcast
import made
from costcast.editions import memory
from costcast.editions.pins import Pins


@pytest.fixture
def no_collector():
    gc.disable()
    yield
    gc.enable()


def used_panel(folder, seed):
    """A weak reference to the panel of a new edition, which has answered for a range."""
    made.publish(folder, {"a": made.outlook(["Concrete", "Steel"], seed=seed)})
    line = [1, "Concrete", "2024-Q1", "2028-Q1", "P80", None, None, "real"]
    assert costcast.calc("ESCALATE", *line, workspace=folder) > 1
    return weakref.ref(Pins(folder).edition().panel("a"))


@pytest.mark.parametrize(("idle", "kept"), [(0.001, 1), (600, 8)])
def test_editions_leave_memory_once_idle(tmp_path, monkeypatch, no_collector, idle, kept):
    monkeypatch.setattr(memory, "IDLE_SECONDS", idle)
    panels = [used_panel(tmp_path / str(seed), 1000 * kept + seed) for seed in range(10)]
    assert [bool(panel()) for panel in panels] == [False] * (10 - kept) + [True] * kept


def test_descriptions_that_were_priced_are_not_kept(demo_home):
    def price(repeats):
        texts = [[f"Deep cuts in rock on route {n}. " * repeats] for n in range(500)]
        line = ["Grading Complete", 6e6, "2027-03", [["Project description"]], texts]
        assert min(costcast.calc("LSPRICE", *line, workspace=demo_home / "demo"))[0] > 0

    price(19)
    tracemalloc.start()
    try:
        price(20)
        gc.collect()
        assert tracemalloc.get_traced_memory()[0] < 100_000
    finally:
        tracemalloc.stop()
