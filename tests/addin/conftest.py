import sys

import pytest

from commands import run
from costcast_addin.client import Client


@pytest.fixture
def client(own_home):
    client = Client(own_home, sys.executable)
    yield client
    client.stop()


@pytest.fixture
def refresh_with_dearer_concrete(own_home):
    """What a colleague does: imports a revised figure for 2026-Q2 and publishes an edition."""

    def refresh():
        prices = own_home / "prices.csv"
        *_, (name, period, value) = (
            line.split(",") for line in prices.read_text().splitlines() if "Concrete" in line
        )
        revised = f"{name},{period},{float(value) * 1.05}"
        prices.write_text(prices.read_text().replace(f"{name},{period},{value}", revised))
        macro = own_home / "macro.csv"
        run(own_home, "import", "indices", prices, "--name", "sample", "--macro", macro)
        run(own_home, "refresh")

    return refresh
