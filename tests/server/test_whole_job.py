"""From an empty home to a priced highway estimate and an issued cost plan, by the pages alone."""

import openpyxl
import pytest
from axe_playwright_python.sync_playwright import Axe

import costcast
from commands import run
from costcast.editions.pins import Pins
from costcast.unitprices.reader import read_bid_tab
from estimates import without_the_addin
from needs import shared

PHONE, LAPTOP = {"width": 375, "height": 700}, {"width": 1280, "height": 720}
TAB = "data/formats/bid_tabs/michigan_2024-12-06.xlsx"
SCHEDULE = {"Curb and Gutter, Rem": 2400, "Sidewalk, Rem": 800, "Excavation, Earth": 5000}


def look(page):
    """Finds no serious fault of accessibility, no command to type, and nothing off the screen."""
    found = Axe().run(page).response["violations"]
    assert not [each["id"] for each in found if each["impact"] in ("serious", "critical")]
    assert "`costcast" not in page.inner_text("main")
    for screen in (PHONE, LAPTOP):
        page.set_viewport_size(screen)
        assert page.evaluate("document.documentElement.scrollWidth") <= screen["width"]


def go(page, *names):
    for name in names:
        with page.expect_navigation():
            page.get_by_role("link", name=name).or_(
                page.get_by_role("button", name=name)
            ).first.click()
        look(page)


def download(page, name, folder):
    with page.expect_download() as started:
        page.get_by_role("link", name=name).click()
    started.value.save_as(path := folder / started.value.suggested_filename)
    return path


def send(page, workbook, job, earlier=()):
    page.get_by_label("Drop a workbook here").set_input_files(workbook)
    page.get_by_label("The earlier issue to compare").set_input_files(earlier)
    page.get_by_role("radio", name=job).check()
    go(page, "Go")


def named_cell(book, name):
    ((sheet, address),) = book.defined_names[name].destinations
    cell = book[sheet][address]
    return cell[0][0] if isinstance(cell, tuple) else cell


def total(path):
    return named_cell(openpyxl.load_workbook(path, data_only=True), "Costcast_Total").value


@pytest.fixture(scope="module")
def server(new_users_home, serving, browser):
    with serving(new_users_home) as server:
        page = browser.new_page()
        page.set_default_timeout(300_000)
        page.goto(run(server.home, "open", "--no-browser").split()[-1])
        look(page)
        go(page, "Import files")
        page.get_by_label("Drop files here").set_input_files(shared(TAB))
        go(page, "Preview", "Save", "Home")
        page.get_by_role("button", name="Add the starter data").click()
        page.get_by_role("link", name="See the forecasts").wait_for()
        page.close()
        yield server


@pytest.fixture
def home(server, page):
    page.set_default_timeout(60_000)
    page.goto(server.link())
    return server.home


def test_every_page_is_accessible_and_fits_a_phone(home, page):
    assert "ends in 2025-08" in page.inner_text("main")
    look(page)
    go(page, "Forecasts", "Concrete", "Diagnostics", "Data", "michigan", "Settings", "Editions")
    go(page, "Home", "michigan lump sums")
    page.fill("#size", "$4,000,000")
    page.fill("#date", "2026-06")
    go(page, "Estimate", "Home", "michigan unit prices", "Sidewalk, Rem")
    page.goto(page.url.replace("michigan", "ohio"))
    look(page)
    assert page.get_by_role("link", name="Home").first.is_visible()


def test_a_real_contract_is_priced_on_the_page_as_in_python(home, page):
    bids = read_bid_tab(shared(TAB)).bids
    lines = bids[(bids["contract"] == "41026-201305") & (bids["bidder_rank"] == 1)]
    items = [f"{item} ({unit})" for item, unit in zip(lines["item"], lines["unit"], strict=True)]
    quantities = lines["quantity"].tolist()
    go(page, "michigan unit prices")
    pasted = (f"{item}\t{quantity}" for item, quantity in zip(items, quantities, strict=True))
    page.get_by_label("Items, quantities").fill("\n".join(pasted))
    page.get_by_label("Letting date").fill("2026-06")
    page.get_by_role("button", name="Price the schedule").click()
    expected = costcast.calc("BIDTOTAL", items, quantities, "2026-06", workspace=home / "workspace")
    assert page.locator(".figures .chosen dd").inner_text() == f"{expected:,.0f}"


def test_a_highway_estimate_is_filled_in_and_priced(home, page, tmp_path):
    go(page, "Workbooks")
    book = openpyxl.load_workbook(download(page, "Highway estimate", tmp_path))
    for number, row in enumerate([*SCHEDULE.items(), *[(None, None)] * 20], 6):
        book["Items"][f"A{number}"], book["Items"][f"B{number}"] = row
    book.save(tmp_path / "road.xlsx")
    send(page, without_the_addin(tmp_path / "road.xlsx", tmp_path / "plain"), "Calculate it")
    priced = download(page, "road (calculated)", tmp_path)
    project = openpyxl.load_workbook(priced, data_only=True)["Project"]
    (day,) = (row[1] for row in project.values if row[0] == "Letting date")
    items, quantities = [*SCHEDULE], [*SCHEDULE.values()]
    schedule = {"items": items, "quantities": quantities, "workspace": home / "workspace"}
    prices = costcast.calc("UNITPRICE", items, quantities, day.date(), **schedule)
    amounts = (round(price, 2) * each for (price,), each in zip(prices, quantities, strict=True))
    assert total(priced) == pytest.approx(sum(amounts))


def test_a_cost_plan_is_calculated_compared_and_issued(home, page, tmp_path):
    go(page, "Workbooks")
    first = download(page, "Cost plan", tmp_path)
    book = openpyxl.load_workbook(first)
    cost = next(c for row in book["Cost plan"].iter_rows(5) for c in row if type(c.value) is int)
    cost.value += 10_000
    book.save(tmp_path / "second.xlsx")
    second = without_the_addin(tmp_path / "second.xlsx", tmp_path / "plain")
    assert isinstance(total(second), str)

    send(page, second, "Calculate it")
    calculated = total(download(page, "second (calculated)", tmp_path))
    assert calculated > total(first)

    send(page, second, "Compare it", first)
    assert f"{calculated:,.2f}" in page.get_by_role("row", name="Later issue").inner_text()

    send(page, second, "Issue it")
    assert total(download(page, "second (values)", tmp_path)) == pytest.approx(calculated)
    basis = openpyxl.load_workbook(download(page, "second (basis)", tmp_path))
    pin = Pins(home / "workspace").edition().pin
    assert any(pin in str(cell.value) for row in basis.worksheets[0].iter_rows() for cell in row)
    assert not list(home.glob("uploads/*/*/second.xlsx"))


def test_a_bid_tab_is_reviewed(home, page, tmp_path):
    go(page, "Workbooks")
    send(page, shared("data/formats/bid_tabs/michigan_2024-02-09.xlsx"), "Review it")
    review = openpyxl.load_workbook(download(page, "(review)", tmp_path))
    assert any("25072-202002" in name for name in review.sheetnames)
