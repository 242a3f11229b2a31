"""Owners' files through `costcast import`, and the projects that the workspace then holds."""

from datetime import date

import pytest

from commands import run
from needs import shared


@pytest.fixture
def imported(team):
    def import_file(kind, name, *options):
        where = ("--name", "set", "--workspace", team.workspace.folder)
        run(team.folder, "import", kind, shared(f"faults/{name}"), *where, *options)
        return team.data(kind)

    return import_file


@pytest.mark.slow
def test_bidders_across(imported):
    data = imported("bids", "owner-tab-bidders-across.xlsx", "--letting", "2023-03-25")
    assert (data.dates, data.sizes) == ([date(2023, 3, 25)], [83_000])
    assert data.amounts == {"low_bid": [81_000]}


@pytest.mark.slow
def test_two_header_rows(imported):
    data = imported("subcosts", "two-header-rows.csv", "--size", "A-1", "--cost", "A-9")
    assert data.dates[:2] == [date(2001, 2, 15), date(2002, 5, 15)]
    assert (data.sizes[0], next(iter(data.amounts.values()))[0]) == (1000, 900_000)
