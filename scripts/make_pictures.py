"""Draw the manual's pictures from the demo's simulated data: `python scripts/make_pictures.py`.

It needs LibreOffice, Chromium, Poppler's `pdftoppm`, and the packages of the extra `pictures`.
"""

import io
import os
import re
import shutil
import subprocess
import sys
import tempfile
from itertools import zip_longest
from pathlib import Path

import openpyxl
import pandas as pd
from PIL import Image, ImageOps
from playwright.sync_api import sync_playwright
from pypdf import PdfReader

PICTURES = Path(__file__).parents[1] / "docs" / "pictures"
DEMO = ("--workspace", "demo")
SCHEDULE = [
    ("ROADWAY",),
    ("Milling", 40_000, "SY"),
    ("Tack coat", 3_400, "GAL"),
    ("Asphalt base course", 4_100, "TON"),
    ("402-310", 5_200, "TON", 118),
    ("Guardrail", 1_800, "LF"),
    ("TRAFFIC",),
    ("Flagging", 640, "HR"),
    ("Thermoplastic stripe, 5 in", 36_000, "LF"),
    ("Noise wall", 900, "SF", 60),
    ("LUMP SUMS",),
    ("Mobilization", 1, "LS"),
    ("Traffic control", 1, "LS"),
]
_HEADINGS = {
    "contract": "Contract",
    "letting_date": "Letting Date",
    "County": "County",
    "item": "Item No.",
    "description": "Description",
    "unit": "Unit",
    "quantity": "Quantity",
    "own_price": "Engineer's Unit Price",
    "bidder": "Bidder",
    "unit_price": "Unit Price",
}


def costcast(*words: object) -> str:
    command = [sys.executable, "-m", "costcast_server", *map(str, words)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def draw_sheet(workbook: str, sheet: str, name: str, height: float = 0.94) -> None:
    """Draws the top of a sheet's first printed page, as LibreOffice calculates it."""
    printed = Path(workbook).with_suffix(".pdf")
    if not printed.exists():
        command = ["soffice", "--headless", "--convert-to", "pdf", workbook]
        subprocess.run(command, check=True, capture_output=True)
    pages = enumerate(PdfReader(printed).pages, 1)
    number = next(str(n) for n, page in pages if re.search(f"(?m)^{sheet}", page.extract_text()))
    drawn = subprocess.check_output(["pdftoppm", "-r", "120", "-f", number, "-l", number, printed])
    page = Image.open(io.BytesIO(drawn))
    page = page.crop((0, 0, page.width, round(height * page.height)))
    _save(ImageOps.expand(page.crop(ImageOps.invert(page).getbbox()), 12, "white"), name)


def _save(picture: Image.Image, name: str) -> None:
    picture.convert("RGB").quantize(128).save(PICTURES / f"{name}.png", optimize=True)


def draw_cost_plan() -> None:
    draw_sheet("costcast-demo.xlsx", "Summary", "cost-plan-summary")
    draw_sheet("costcast-demo.xlsx", "Cost plan", "cost-plan-lines", 0.38)
    book = openpyxl.load_workbook("costcast-demo.xlsx")
    line = next(row for row in book["Cost plan"].rows if row[0].value == "Curtain wall")
    for cell in line[2:5]:
        cell.value *= 1.2
    for cell in line[6:8]:
        cell.value += pd.DateOffset(years=1)
    book.save("revised.xlsx")
    costcast("pin", "revised.xlsx", "--output", "December.xlsx", *DEMO)
    shutil.copy("costcast-demo.xlsx", "June.xlsx")
    costcast("compare", "June.xlsx", "December.xlsx", "changes.xlsx", *DEMO)
    draw_sheet("changes.xlsx", "Reconciliation", "cost-plan-changes")


def draw_highway_estimate() -> None:
    costcast("new", "highway-estimate", "blank.xlsx", *DEMO)
    book = openpyxl.load_workbook("blank.xlsx")
    for number, row in enumerate([*SCHEDULE, *[()] * 20], 6):
        for column, value in zip_longest("ABCD", row):
            book["Items"][f"{column}{number}"] = value
    book.save("road.xlsx")
    draw_sheet("road.xlsx", "Items", "highway-items", 0.45)
    draw_sheet("road.xlsx", "Estimate", "highway-estimate")


def draw_review(bids: pd.DataFrame) -> None:
    """The last contract, let again, whose low bidder has moved one item's money to mobilization."""
    tab = bids[bids["contract"] == bids["contract"].iloc[-1]].copy()
    amounts, is_low = tab["quantity"] * tab["unit_price"], tab["bidder_rank"] == 1
    penny = amounts[is_low & (tab["unit"] != "LS")].nlargest(3).index[-1]
    tab.loc[is_low & (tab["description"] == "Mobilization"), "unit_price"] += round(amounts[penny])
    tab.loc[penny, "unit_price"] = 0.01
    tab = tab.assign(contract="SIMULATED-1", letting_date="2026-09-11")
    tab[list(_HEADINGS)].rename(columns=_HEADINGS).to_csv("letting.csv", index=False)
    costcast("review", "letting.csv", "review.xlsx", *DEMO)
    draw_sheet("review.xlsx", "Award memo", "highway-award-memo")


def draw_pages(bids: pd.DataFrame) -> None:
    bids[list(_HEADINGS)].rename(columns=_HEADINGS).to_csv("Simulated bid tabs.csv", index=False)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1100, "height": 620})
        page.set_default_timeout(120_000)

        def draw(name: str, height: int) -> None:
            page.set_viewport_size({"width": 1100, "height": height})
            _save(Image.open(io.BytesIO(page.screenshot())), name)

        page.goto(costcast("open", "--no-browser").split()[-1])
        draw("home", 450)
        page.get_by_role("link", name="Import files").click()
        page.get_by_label("Drop files here").set_input_files("Simulated bid tabs.csv")
        page.get_by_role("button", name="Preview").click()
        page.get_by_role("button", name="Save", exact=True).wait_for()
        draw("highway-import", 650)


def main() -> None:
    PICTURES.mkdir(exist_ok=True)
    costcast("install")
    costcast("demo", "--no-browser")
    bids = pd.read_csv(io.StringIO(costcast("data", "show", "unitprices", "sample", *DEMO)))
    draw_cost_plan()
    draw_highway_estimate()
    draw_review(bids)
    costcast("new", "building-concept", "concept.xlsx", *DEMO)
    draw_sheet("concept.xlsx", "Outline", "building-outline")
    draw_sheet("concept.xlsx", "Concept", "building-concept")
    draw_pages(bids)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        # The add-in goes into a profile of its own, so the user's LibreOffice is left alone.
        os.environ["COSTCAST_HOME"] = str(Path.cwd() / "home")
        os.environ["UserInstallation"] = (Path.cwd() / "profile").as_uri()  # noqa: SIM112
        os.environ["UNO_SHARED_PACKAGES_CACHE"] = (Path.cwd() / "shared").as_uri()
        try:
            main()
        finally:
            costcast("stop")
