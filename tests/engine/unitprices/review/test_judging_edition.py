"""A letting is judged by the newest edition that has not seen it. The bids are simulated."""

import shutil

import numpy as np
import pytest
from pytest import approx

from costcast import calc
from costcast.editions.edition import edition_ids
from costcast.errors import InputError
from costcast.unitprices.review.letting import review_letting
from costcast.workspace.folder import Workspace
from costcast.workspace.refresh import refresh
from importer import Importer
from lettings import bid, saved, tab
from simulated_bids import simulated_bids

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def bids():
    return simulated_bids(48)


@pytest.fixture(scope="module")
def letting(bids):
    return bids[bids["contract"].isin(["C46", "C47"])]


@pytest.fixture(scope="module")
def workspace(bids, letting, tmp_path_factory):
    """Edition 1 lacks the letting, and edition 2 has it."""
    importer = Importer(tmp_path_factory.mktemp("lettings"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LOKY_MAX_CPU_COUNT", "1")
        for table in (bids.drop(letting.index), letting):
            importer.add("unitprices", table.to_csv(index=False))
            refresh(importer.workspace, download=False)
    return importer.workspace


def reviewed(folder, table, workspace, pin=None):
    return review_letting(saved(folder, table), None, workspace.folder, pin, confirm=None)


def test_an_edition_that_has_seen_the_bids_is_passed_over(tmp_path, letting, workspace):
    basis = reviewed(tmp_path, letting, workspace).basis
    assert basis.edition.manifest.number == 1
    assert basis.edition.pin in basis.statement
    assert "Newer editions have seen these bids" in basis.statement


@pytest.mark.parametrize(
    "disguise",
    [
        lambda table: table.assign(contract="X-" + table["contract"]),
        lambda table: table.assign(letting_date="2024-06-07"),
        lambda table: table.assign(unit_price=table["unit_price"] + 0.01),
    ],
)
def test_another_name_date_or_price_hides_nothing(tmp_path, letting, workspace, disguise):
    assert reviewed(tmp_path, disguise(letting), workspace).basis.edition.manifest.number == 1


def test_a_contract_that_is_let_again_is_new(tmp_path, letting, workspace):
    again = letting[letting["contract"] == "C47"].assign(letting_date="2024-06-07")
    again["unit_price"] *= 1.1
    assert reviewed(tmp_path, again, workspace).basis.edition.manifest.number == 2


def test_the_range_is_bidtotals_and_ignores_the_bids(tmp_path, letting, workspace):
    new_names = {"Flagging": "Flagging by night", "Incentive": "Odd job", "700-000": "999-999"}
    letting = letting.replace(new_names)
    found = reviewed(tmp_path, letting, workspace)
    review, low = found.reviews[0], letting.query("contract == 'C46' and bidder_rank == 1")
    items = low["item"] + " " + low["description"] + " (" + low["unit"] + ")"
    given = items, low["quantity"], review.contract.day, "county", low["county"].iloc[0]
    pin, folder = found.basis.edition.pin, workspace.folder
    totals = calc("BIDTOTAL", *given, [[10, 50, 90]], low["own_price"], pin, workspace=folder)
    assert review.expected.total == approx(totals[0], abs=0.01)
    tripled = letting.assign(unit_price=3 * letting["unit_price"])
    dearer = reviewed(tmp_path, tripled, workspace).reviews[0]
    assert (dearer.expected.total, dearer.position) == (review.expected.total, "Above")
    assert dearer.urgency[1] == approx(dearer.contract.low_bid - review.expected.total[2])


def test_no_expected_price_passes_a_printed_cap(tmp_path, letting, workspace):
    table = letting[letting["contract"] == "C46"].copy()
    (free,) = reviewed(tmp_path, table, workspace).reviews
    place = next(n for n, label in enumerate(free.contract.labels) if "Mobilization" in label)
    cap = round(free.expected.prices[place, 1])
    table.loc[table["description"] == "Mobilization", "description"] += f", Max${cap:,}.00"
    (capped,) = reviewed(tmp_path, table, workspace).reviews
    assert capped.expected.prices[place, 2] == cap < free.expected.prices[place, 2]


def test_an_unknown_item_with_no_estimate_counts_at_its_bid(tmp_path, letting, workspace):
    table = letting[letting["contract"] == "C46"].drop(columns="own_price")
    table.loc[table["unit"] == "Dlr", ["item", "description", "unit"]] = "999-9", "Odd Job", "EA"
    (review,) = reviewed(tmp_path, table, workspace).reviews
    assert np.isnan(review.expected.prices).any(axis=1).sum() == 1
    assert review.expected.total
    assert "counts them at the low bidder's prices" in review.remarks[0]


def test_a_named_edition_that_has_seen_the_bids_is_refused(tmp_path, letting, workspace):
    first, second = edition_ids(workspace)
    assert reviewed(tmp_path, letting, workspace, first).basis.edition.id == first
    with pytest.raises(InputError, match="has seen these bids: its history set holds C46, C47"):
        reviewed(tmp_path, letting, workspace, second)


def test_if_every_edition_has_seen_them_the_review_says_what_to_do(tmp_path, letting, workspace):
    copy = Workspace.open(shutil.copytree(workspace.folder, tmp_path / "copy"))
    (copy.editions / f"{edition_ids(copy)[0]}.json").unlink()
    found = reviewed(tmp_path, letting, copy)
    assert (found.basis.edition, found.reviews[0].expected.total) == (None, None)
    assert "Undo this letting's import into the unit prices of set" in found.basis.statement


def test_another_agencys_history_does_not_judge(tmp_path, workspace):
    table = tab({"Acme Paving": bid()})
    table["Item description"] = "Harbor item " + table["Line"].astype(str)
    basis = reviewed(tmp_path, table, workspace).basis
    assert basis.edition is None
    assert "has no history of these pay items" in basis.statement
