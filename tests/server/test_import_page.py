import pytest

from commands import run
from costcast.workspace.datasets import Key
from costcast.workspace.folder import Workspace
from costcast.workspace.journal import Journal
from importer import index_file, rising

LETTINGS = """\
Contract No.,Project No.,Letting Date,<b>County</b>,Engineer's Estimate,Low Bid
A-1,P-7,2024-01-31,Luna,1000,900
A-2,P-8,2024-02-29,Otero,2000,2100
A-3,P-9,2024-02-29,Otero,,2100
"""


@pytest.fixture(scope="module")
def fresh(tmp_path_factory, serving):
    """A new user's server: no workspace, and so no edition."""
    with serving(tmp_path_factory.mktemp("fresh")) as server:
        yield server


def upload(page, server, kind, name, content, file="Übersicht 2024.csv"):
    page.goto(server.link())
    page.get_by_role("link", name="Import files").click()
    page.get_by_label("What the files hold").select_option(kind)
    page.get_by_label("Data set").fill(name)
    sent = {"name": file, "mimeType": "text/csv", "buffer": content.encode()}
    page.get_by_label("Drop files here").set_input_files([sent])
    page.get_by_role("button", name="Preview").click()
    return lambda: Journal.open(Workspace.open(server.home / "workspace"), Key(kind, name)).data()


def test_a_history_is_previewed_corrected_and_saved(page, fresh):
    stored = upload(page, fresh, "bids", "owner", LETTINGS)
    assert (
        page.get_by_role("alert").inner_text().startswith("Übersicht 2024.csv: 'Contract No.' and")
    )
    assert not page.get_by_role("button", name="Save").count()

    page.get_by_label("Role of Contract No.").select_option("id")
    page.get_by_role("button", name="Preview again").click()
    assert page.get_by_text("Left out, row 4: no estimate above zero").is_visible()
    assert page.get_by_role("rowheader", name="<b>County</b>").is_visible()

    page.get_by_label("Role of <b>County</b>").select_option("contract-type")
    page.get_by_role("button", name="Save").click()
    assert "Nothing is saved yet" in page.get_by_role("alert").inner_text()
    assert stored() is None

    page.get_by_role("button", name="Save").click()
    assert "owner now holds 2 projects" in page.get_by_role("status").inner_text()
    assert (stored().ids, stored().contract_type) == (["A-1", "A-2"], "<b>County</b>")
    assert not list(fresh.home.glob("uploads/*/*/Übersicht*"))


def test_indices_are_previewed_and_saved(page, fresh):
    content = "date;Steel\n2024-01-01;1.250\n2024-02-01;2.125\n"
    stored = upload(page, fresh, "indices", "us", content, "../steel.csv")
    assert "Decimal mark" in page.get_by_role("alert").inner_text()
    page.get_by_label("Decimal mark").select_option("point")
    page.get_by_role("button", name="Preview again").click()
    assert page.get_by_text("1 series, 2 values, 2024-01 to 2024-02").is_visible()
    assert stored() is None
    page.get_by_role("button", name="Save").click()
    page.get_by_role("status").wait_for()
    assert stored().prices == {"Steel": {"2024-01": 1.25, "2024-02": 2.125}}


def test_doubted_values_are_saved_only_once_the_user_confirms_them(page, fresh):
    stored = upload(page, fresh, "indices", "slip", index_file([*rising(12), 1130], series="<i>x"))
    assert page.get_by_text('"<i>x" goes from 112.7 in 2022-Q4 to 1130 in 2023-Q1').is_visible()
    page.get_by_role("button", name="Save").click()
    assert "some values look wrong" in page.get_by_role("alert").inner_text()
    assert stored() is None
    page.get_by_label("I have checked these values").check()
    page.get_by_role("button", name="Save").click()
    page.get_by_role("status").wait_for()
    assert stored().prices["<i>x"]["2023-Q1"] == 1130


def test_a_series_is_labelled_and_an_import_undone_from_its_journal(page, fresh):
    stored = upload(page, fresh, "indices", "own", index_file(rising(12), series="X1"))
    page.get_by_label("Name of X1").fill("Steel")
    page.get_by_role("button", name="Save").click()
    page.get_by_role("status").wait_for()
    assert stored().labels == {"X1": "Steel"}
    upload(page, fresh, "indices", "own", index_file([*rising(11), 113], series="X1"))
    assert "112.7" in page.locator(".remarks").inner_text()
    page.get_by_role("button", name="Save").click()

    page.get_by_role("link", name="Data", exact=True).click()
    page.get_by_role("link", name="own Price indices").click()
    stale = page.context.new_page()
    stale.goto(page.url)
    page.get_by_role("button", name="Undo entry 2").click()
    page.get_by_role("status").wait_for()
    assert stored().prices["X1"]["2022-Q4"] == rising(12)[-1]
    stale.get_by_role("button", name="Remove this data set").click()
    assert "A colleague has changed" in stale.get_by_role("alert").inner_text()

    page.get_by_label("Name of X1").fill("Rebar")
    page.get_by_role("button", name="Save the names").click()
    assert stored().labels == {"X1": "Rebar"}
    page.get_by_role("button", name="Remove this data set").click()
    assert stored() is None


def test_open_leads_to_the_home_page_and_other_sites_cannot_post(page, fresh):
    page.goto(run(fresh.home, "open", "--no-browser").split()[-1])
    assert page.get_by_role("link", name="Import files").is_visible()
    path = page.url.partition(str(fresh.port))[2] + "import"
    assert fresh.send("POST", path, b"", Origin="http://example.com")[0] == 403
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    status, text, _ = fresh.send("POST", path, b"name=us&kind=bids&upload=..", **form)
    assert (status, "Choose its files again" in text) == (400, True)
    assert fresh.send("GET", "/w/w00000000/data")[0] == 404


def test_one_bid_tab_feeds_several_kinds(page, fresh):
    tab = "Contract,Letting Date,Item,Unit,Quantity,Bidder,Unit Price\n" + "".join(
        f"A-1,2024-01-31,{item},{bidder},{price * factor}\n"
        for item, price in (("Mobilization,LS,1", 5000), ("Asphalt,TON,900", 100))
        for bidder, factor in (("Estimate", 1), ("Acme Inc", 1.1), ("Birch LLC", 1.2))
    )
    stored = upload(page, fresh, "unitprices", "city", tab)
    page.get_by_label("Also feed bids").check()
    page.get_by_role("button", name="Preview again").click()
    page.get_by_role("button", name="Save").click()
    saved = "4 bid lines in 1 contract for unit prices, 1 project for bids"
    assert saved in page.get_by_role("status").inner_text()
    assert stored().sizes == [104_500]
    assert Journal.open(Workspace.open(fresh.home / "workspace"), Key("bids", "city")).data().ids
