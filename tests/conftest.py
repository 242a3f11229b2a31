"""The fixtures that all packages share, and the rule for which tests are slow."""

import gc
import os
import select
import shutil
import socket
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import settings

from calc_host import Calc
from commands import add_settings, copy_home, run, run_here
from costcast.sample.indices import sample_indices
from needs import shared

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

# A test that uses one of these, even through another fixture, is marked `slow`.
SLOW_FIXTURES = {
    *("office", "browser", "wine", "computer"),  # They start another program.
    *("us_home", "demo_home", "started_home", "paper_models"),  # They fit for many seconds.
}


def pytest_itemcollected(item):
    if not SLOW_FIXTURES.isdisjoint(item.fixturenames):
        item.add_marker(pytest.mark.slow)


def pytest_collection_finish():
    # The engine collects garbage whenever it lets an edition go. As in the server, freezing keeps
    # that from walking through every library, which would be most of a small test's time.
    gc.freeze()


@pytest.fixture(scope="session", autouse=True)
def _environment(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("COSTCAST_HOME", os.fspath(tmp_path_factory.mktemp("unused-home")))
        patch.delenv("COSTCAST_WORKSPACE", raising=False)
        # A Refresh fits in its own process. Starting workers takes longer than a small fit does.
        patch.setenv("LOKY_MAX_CPU_COUNT", "1")
        # Or each of the hundreds of commands and servers would compile Costcast anew.
        patch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
        yield


@pytest.fixture(scope="session")
def made_once(tmp_path_factory):
    """Fills a user's folder once in a run, and gives each of pytest's processes its own copy."""
    base = tmp_path_factory.getbasetemp()
    common = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base

    def copy_of(name, fill):
        record = common / f"{name}.txt"
        with FileLock(common / f"{name}.lock"):
            if not record.exists():
                fill(original := tmp_path_factory.mktemp(name))
                record.write_text(os.fspath(original), "utf-8")
        return copy_home(Path(record.read_text("utf-8")), tmp_path_factory.mktemp(name) / "home")

    return copy_of


def refresh_with_indices(home, prices, macro, name):
    run_here(home, "workspace", "add", home / "workspace")
    run_here(home, "import", "indices", prices, "--name", name, "--macro", macro)
    run_here(home, "refresh")


@pytest.fixture(scope="session")
def us_home(made_once):
    """A user's folder whose current workspace, `workspace`, holds the real US panel as `us`."""
    prices, macro = shared("data/indices/us.csv"), shared("data/indices/us_macro.csv")
    return made_once("us", lambda home: refresh_with_indices(home, prices, macro, "us"))


@pytest.fixture(scope="session")
def real_home(us_home, made_once):
    """The US panel, with Michigan's minor traffic devices and bids, and Cambridge's buildings."""
    michigan, cambridge = shared("data/bids/michigan.csv"), shared("data/buildings/cambridge.csv")
    others = ["mobilization", "traffic_regulator_control", "contractor_staking", "project_cleanup"]
    ignored = [word for item in others for word in ("--ignore", f"ls_{item}")]

    def fill(home):
        shutil.copytree(us_home / "workspace", home / "workspace")
        run_here(home, "workspace", "add", home / "workspace")
        run_here(home, "import", "lumpsums", michigan, "--name", "michigan", *ignored)
        run_here(home, "import", "bids", michigan, "--name", "michigan")
        run_here(home, "import", "subcosts", cambridge, "--name", "cambridge")
        add_settings(home / "workspace", '[subcosts.cambridge]\nindex = "us/WPU801103"')
        run_here(home, "refresh")

    return made_once("real", fill)


@pytest.fixture(scope="session")
def small_home(made_once):
    """The same with `sample`: simulated Concrete, Electrical and Structural steel to 2026-Q2."""

    def fill(home):
        data, names = sample_indices(), ("Concrete", "Electrical", "Structural steel")
        prices = {name: data.prices[name] for name in names}
        for file, series in (("prices.csv", prices), ("macro.csv", {"cpi": data.macro["cpi"]})):
            rows = [f"{name},{p},{value}" for name in series for p, value in series[name].items()]
            (home / file).write_text("\n".join(["series,period,value", *rows]))
        refresh_with_indices(home, home / "prices.csv", home / "macro.csv", "sample")

    return made_once("small", fill)


@pytest.fixture(scope="session")
def demo_home(made_once):
    """A user's folder after `costcast demo`, with its workspace `demo`, workbooks and printout."""

    def fill(home):
        with pytest.MonkeyPatch.context() as patch:
            patch.delenv("LOKY_MAX_CPU_COUNT")  # Its indices are fitted with workers.
            try:
                (home / "printed.txt").write_text(run(home, "demo", "--no-browser"), "utf-8")
            finally:
                run(home, "stop")

    return made_once("demo", fill)


@pytest.fixture(scope="session")
def started_home(made_once):
    """A new user's folder after `costcast start`, which must call no office, and its printout."""

    def fill(home):
        with (
            socket.create_server(("127.0.0.1", 0)) as office,
            pytest.MonkeyPatch.context() as patch,
        ):
            for name in ("FRED", "FRED_API", "GENESIS"):
                patch.setenv(f"COSTCAST_{name}_URL", f"http://127.0.0.1:{office.getsockname()[1]}")
            patch.setenv("NO_PROXY", "*")
            (home / "printed.txt").write_text(run(home, "start"), "utf-8")
            assert not select.select([office], [], [], 0)[0]

    return made_once("started", fill)


@pytest.fixture(scope="module")
def new_users_home(started_home, tmp_path_factory):
    """It has no workspace, but the cached work that makes the starter data quick to fit."""
    home = tmp_path_factory.mktemp("new-user")
    shutil.copytree(started_home / "cache", home / "cache")
    return home


@pytest.fixture
def own_home(small_home, tmp_path, monkeypatch):
    """A copy of `small_home` to change, which is also this process's COSTCAST_HOME."""
    home = copy_home(small_home, tmp_path / "home")
    monkeypatch.setenv("COSTCAST_HOME", os.fspath(home))
    return home


@pytest.fixture(scope="session")
def office(tmp_path_factory):
    """LibreOffice with the add-in. Each of pytest's processes has a profile of its own."""
    return Calc(tmp_path_factory.mktemp("office") / "Zoë's files")
