"""The pages as an estimator uses them: real files, a sheet's clipboard, and mistakes in forms."""

import os
import re

import pandas as pd
import pytest

import costcast
from commands import add_settings
from costcast.editions.edition import newest_edition
from costcast.imports.histories.roles import Choices
from costcast.imports.history_import import preview_history
from costcast.imports.pending import Decisions
from costcast.workspace.datasets import Key
from costcast.workspace.folder import SETTINGS_FILE, Workspace
from costcast.workspace.journal import load_dataset
from costcast.workspace.refresh import refresh
from importer import index_file, rising
from needs import shared
from pages_client import Pages


@pytest.fixture
def pages(own_home):
    return Pages(Workspace.open(own_home / "workspace"))


@pytest.fixture(scope="module")
def michigan(tmp_path_factory):
    folder, letting = tmp_path_factory.mktemp("michigan"), pd.Timestamp("2024-12-06")
    bids = pd.read_parquet(
        shared("data/items/michigan.parquet"), filters=[("letting_date", "==", letting)]
    )
    bids.to_csv(tab := folder / "tab.csv", index=False)
    workspace = Workspace.create(folder / "workspace")
    preview_history(workspace, "unitprices", "michigan", [tab], Choices(), Decisions()).save()
    refresh(workspace)
    return Pages(workspace)


LETTINGS = "Contract,Letting Date,Estimate,Low Bid\n{},2024-01-31,1000,900\n"
FENCE, COVER = "Erosion Control, Silt Fence", "Sign Cover"


def price(pages, lines, **form):
    path = f"/{newest_edition(pages.workspace).pin}/unitprices/michigan"
    return pages.open(path, {"lines": lines, "date": "2024-06", **form})


@pytest.mark.parametrize(
    "pasted",
    [
        f"{FENCE}\t1,250\t$2.50\r\n\t\t\r\n{COVER}\t12\t $-   \r\n",
        f"{FENCE}\tLF\t1.250\t2,50 €\n{COVER}\tEach\t12\t",
        f'"Erosion Control,\nSilt Fence"\t1250\tFt\t2.5\n"{COVER}"\t12\tEa',
        f"10\t{FENCE}\t1250\t2.5\n20\t{COVER}\t12",
        "Job 41026\nLine\tPay item\tUnit price\tUnit\tQty\tAmount\nEARTHWORK\n"
        f"1\t{FENCE}\t2.50\tFt\t1,250\t3,125.00\n2\t{COVER}\t\tEa\t12\t\n\tTotal\t\t\t\t3,125.00",
    ],
)
def test_a_schedule_as_a_sheet_copies_it_gives_the_formulas_total(michigan, pasted):
    call = "BIDTOTAL", [FENCE, COVER], [1250, 12], "2024-06"
    total = costcast.calc(*call, own_prices=[2.5, None], workspace=michigan.workspace.folder)
    assert f"<dt>P50</dt><dd>{total:,.0f}</dd>" in price(michigan, pasted)


@pytest.mark.parametrize(
    ("pasted", "said"),
    [
        (f"{FENCE}\t1.250\n{COVER}\t12", "Choose the decimal mark"),
        (f"{FENCE}\t350,000\n{COVER}\t12,000", "Choose the decimal mark"),
        (f"{FENCE}\tm\t1250", f'"{FENCE}" is bid in Ft, not in "m"'),
        (f"{FENCE}\t1250\n{COVER} 12", f"are not in the total: {COVER} 12"),
        (f"Item\tQty\tAmount\n{FENCE}\t1250\t3125", "were not used: Amount"),
        (f"{FENCE}\t1250\t2.5\t3125", "not clear which columns"),
        (" ", "not clear which columns"),
    ],
)
def test_what_is_doubtful_in_a_schedule_is_said(michigan, pasted, said):
    assert said in price(michigan, pasted)


def test_only_an_english_browsers_comma_is_taken_for_a_thousands_mark(michigan):
    pasted = f"{FENCE}\t1,250\n{COVER}\t12"
    assert ">1,250</td>" in price(michigan, pasted)
    assert "Choose the decimal mark" in price(Pages(michigan.workspace, "de-DE,en;q=0.5"), pasted)


def test_a_schedules_decimal_mark_can_be_chosen(michigan):
    assert ">1,250</td>" in price(michigan, f"{FENCE}\t1.250", decimal="comma")


@pytest.mark.parametrize(
    ("file", "name"),
    [
        ("Bid tab Ohio May 2024.csv", "ohio"),
        ("Copy of Übersicht.csv", "ubersicht"),
        ("North Dakota.csv", "north-dakota"),
        ("latest sample figures.csv", "sample"),
    ],
)
def test_a_file_goes_to_the_data_set_that_its_name_tells_of(pages, file, name):
    assert pages.preview(file, index_file(rising(12)).encode())[0] == name
    assert ("To add the files to sample" in pages.text) == (name != "sample")


@pytest.mark.parametrize(
    ("file", "kinds"),
    [
        ("indices/us_highway.csv", ["indices"]),
        ("formats/indices/fred_WPUSI012011.csv", ["indices"]),
        ("buildings/cambridge.csv", ["subcosts"]),
        ("bids/ohio.csv", ["lumpsums"]),
        ("formats/bid_tabs/michigan_2024-02-09.xlsx", ["unitprices", "lumpsums", "bids"]),
    ],
)
def test_the_kind_of_a_real_file_is_recognised(pages, file, kinds):
    path = shared(f"data/{file}")
    assert pages.preview(path.name, path.read_bytes(), name="real")[1] == kinds
    assert 'name="save"' in pages.text


def test_a_file_feeds_every_kind_that_it_can(pages):
    tab = shared("data/formats/bid_tabs/north_carolina_2024-05-07.xls").read_bytes()
    assert pages.preview("nc.xls", tab)[1] == ["unitprices", "lumpsums"]
    assert "every kind of data. For bids:" in pages.text
    tab = shared("data/formats/bid_tabs/michigan_2024-02-09.xlsx").read_bytes()
    pages.save(*pages.preview("michigan_2024-02-09.xlsx", tab))
    rows = shared("data/bids/michigan.csv").read_bytes().splitlines(keepends=True)
    assert pages.preview("michigan.csv", b"".join(rows[:60]))[1] == ["lumpsums", "bids"]


def test_a_faulty_file_for_a_stored_history_gets_that_historys_message(pages):
    buildings = shared("data/buildings/cambridge.csv").read_bytes()
    pages.save(*pages.preview("city.csv", buildings), accept="on")
    renamed = buildings.replace(b"gross_floor_area_sqft", b"Gross SF")
    assert pages.preview("city.csv", renamed) == ("city", ["subcosts"])
    assert "their units may differ" in pages.text


def test_a_data_set_is_replaced_only_after_a_preview_of_that(pages):
    pages.save(*pages.preview("city.csv", LETTINGS.format("A-1").encode()))
    chosen = pages.preview("city.csv", LETTINGS.format("B-1").encode())
    assert "Nothing is saved yet" in pages.save(*chosen, replace="on")
    assert "city now holds 1 project." in pages.save(*chosen, replace="on")


def test_a_trades_formula_takes_the_scenario_that_is_shown(pages):
    path = f"/{newest_edition(pages.workspace).pin}/indices/sample?trade=Concrete&scenario=calm"
    assert '"2026-Q2", "2028-Q2", , , "calm")' in pages.open(path)


@pytest.mark.parametrize(
    ("typed", "said", "rate"),
    [("0.04", "Write 4 for 4% a year", None), ("400", "Write 4 for 4%", None), ("0.1%", "", 0.001)],
)
def test_a_rate_is_never_a_hundred_times_too_small(pages, typed, said, rate):
    view = {"section": "views", "name": "Concrete", "reason": "Cement", "rate": typed}
    assert said in pages.open("settings", view)
    assert getattr(pages.workspace.settings().views.get("Concrete"), "rate", None) == rate


def test_a_basket_takes_any_number_of_rows(pages):
    basket = {"section": "baskets", "series": list("abcde"), "share": ["10"] * 5}
    pages.open("settings", basket | {"more": ""})
    assert pages.values("series") == [*"abcde", *[""] * 5]


@pytest.mark.parametrize(
    ("name", "aliases"), [("Frame", ["Shell"]), ("Core", ["Shell", "Frame"]), ("shell", ["Frame"])]
)
def test_an_edit_keeps_the_baskets_names_and_the_comments_between_shares(pages, name, aliases):
    add_settings(
        pages.workspace.folder,
        '\n[baskets.Frame]\nbase = "2025-Q1"\naliases = ["Shell"]\n[baskets.Frame.weights]\n'
        '# From the 2024 survey\nConcrete = 60\nElectrical = 10\n"Structural steel" = 30\n'
        '[views.Concrete]\nrate = 0.04\nreason = "Cement"\n'
        '[baskets.Other]\nbase = "2025-Q1"\nweights = { Concrete = 1 }\n',
    )
    before = pages.workspace.settings()
    shares = {"series": ["Concrete", "Structural steel"], "share": ["55", "45"]}
    pages.edit("baskets", "Frame", name=name, base="2025-Q1", **shares)
    after = pages.workspace.settings()
    assert after.baskets[name].weights == {"Concrete": 55, "Structural steel": 45}
    assert (after.baskets.keys(), after.baskets[name].aliases) == ({name, "Other"}, aliases)
    assert (after.views, after.baskets["Other"]) == (before.views, before.baskets["Other"])
    assert "2024 survey" in (pages.workspace.folder / SETTINGS_FILE).read_text("utf-8")


def test_a_form_that_came_back_with_a_mistake_overwrites_no_colleagues_change(pages):
    add_settings(pages.workspace.folder, "\n[places]\nBoston = 1.18\n")
    pages.open("settings?places=Boston")
    edit = {"section": "places", "name": "Boston", "editing": "Boston"}
    seen = re.compile(r'name="editing" value="Boston"><input[^>]* value="(\w+)"')
    first = seen.search(pages.text)[1]
    pages.open("settings", edit | {"seen": first, "factor": "1.3"})
    pages.open("settings?places=Boston", edit | {"seen": first, "factor": "1..2"})
    pages.open("settings", edit | {"seen": seen.search(pages.text)[1], "factor": "1.2"})
    assert pages.workspace.settings().places == {"Boston": 1.3}


def test_a_place_is_not_set_twice_under_two_spellings(pages):
    for name in ("Boston, MA", "boston ma"):
        pages.open("settings", {"section": "places", "name": name, "factor": "1.18"})
    assert pages.workspace.settings().places == {"Boston, MA": 1.18}


def test_two_faulty_views_can_be_removed_and_each_stays_in_its_form(pages):
    for name in ("Concrete", "Electrical"):
        add_settings(
            pages.workspace.folder, f'\n[views.{name}]\nrates = {{ 2020 = 0.04 }}\nreason = "Old"\n'
        )
    for name in ("Concrete", "Electrical"):
        pages.remove("views", name)
        assert [pages.values(each)[0] for each in ("name", "year_rate")] == [name, "4"]
    assert not pages.workspace.settings().views


def test_a_renamed_basket_answers_to_its_old_name_until_it_forgets_that(pages):
    basket = {"base": "2025-Q1", "series": ["Concrete", "Electrical"], "share": ["60", "40"]}
    pages.open("settings", {"section": "baskets", "name": "Frame", **basket})
    pages.edit("baskets", "Frame", name="Core", **basket)
    refresh(pages.workspace)
    old, new = (costcast.calc("PRICEINDEX", name, "2028-Q1") for name in ("Frame", "Core"))
    assert old == new
    assert "get the basket" in pages.edit("baskets", "Core", name="Frame", copy="", **basket)
    pages.edit("baskets", "Core", name="Core", forget="Frame", **basket)
    pages.edit("baskets", "Core", name="Frame", copy="", **basket)
    assert "is set already" in pages.edit("baskets", "Core", name="Frame", **basket)
    baskets = pages.workspace.settings().baskets
    assert {name: each.aliases for name, each in baskets.items()} == {"Core": [], "Frame": []}


def test_a_place_is_renamed_and_a_view_moved_to_another_trade(pages):
    pages.open("settings", {"section": "places", "name": "boston", "factor": "1.18"})
    pages.edit("places", "boston", name="Boston, MA", factor="1.2")
    view = {"reason": "Tariffs", "rate": "5"}
    pages.open("settings", {"section": "views", "name": "Concrete", **view})
    pages.edit("views", "Concrete", name="Electrical", **view)
    settings = pages.workspace.settings()
    assert (settings.places, list(settings.views)) == ({"Boston, MA": 1.2}, ["Electrical"])


def test_a_file_of_labels_finds_the_data_set_of_its_series(pages):
    chosen = pages.preview("names.csv", b"Series;Label\nConcrete;Ready mix\nElectrical;Wiring\n")
    assert (chosen, pages.values("label")) == (("sample", ["labels"]), ["Ready mix", "Wiring"])
    pages.save(*chosen)
    stored = load_dataset(pages.workspace, Key("indices", "sample")).labels
    assert stored == {"Concrete": "Ready mix", "Electrical": "Wiring"}
    pages.preview("names.csv", b"Series,Label\nWood,Timber\n")
    assert "no such series is stored" in pages.text


def test_a_history_that_is_too_small_has_a_page_that_says_so(pages):
    pages.save(*pages.preview("city.csv", LETTINGS.format("A-1").encode()))
    pin = refresh(pages.workspace).edition.pin
    assert "cannot be priced yet" in pages.open(f"/{pin}/bids/city")
    assert (pages.reply.status_code, "at least 20" in pages.text) == (200, True)


def test_a_removed_historys_settings_do_not_stop_a_refresh(pages):
    pages.save(*pages.preview("city.csv", LETTINGS.format("A-1").encode()))
    add_settings(pages.workspace.folder, '[bids.city.exclude]\nA-1 = "One bidder"')
    pages.open("data/bids/city")
    pages.open("data/bids/city", {"seen": pages.values("seen")[0], "remove": ""})
    assert [each.name for each in refresh(pages.workspace).edition.manifest.datasets] == ["sample"]


def test_old_uploads_are_deleted_when_the_server_starts(pages, own_home):
    pages.preview("city.csv", LETTINGS.format("A-1").encode())
    (kept,) = own_home.glob("uploads/*")
    Pages(pages.workspace)
    assert kept.exists()
    os.utime(kept, (0, 0))
    Pages(pages.workspace)
    assert not kept.exists()
