"""The pages as an estimator uses them: real files, a sheet's clipboard, and slips in forms."""

import html
import io
import re

import pandas as pd
import pytest

import costcast
from costcast.editions.edition import newest_edition
from costcast.imports.histories.roles import Choices
from costcast.imports.history_import import preview_history
from costcast.imports.pending import Decisions
from costcast.workspace.folder import SETTINGS_FILE, Workspace
from costcast.workspace.refresh import refresh
from costcast_server.app import create_app
from importer import index_file, rising
from needs import shared


class Pages:
    """A workspace's pages, served in this process."""

    def __init__(self, workspace):
        self.workspace, self.own = workspace, f"/w/{workspace.id}/"
        app = create_app("token", 1, str(workspace.folder), list)
        app.testing = True
        self._client = app.test_client()

    def open(self, path, form=None):
        reply = self._client.open(
            path if path.startswith("/") else self.own + path,
            method="POST" if form else "GET",
            data=form,
            headers={"Host": "localhost:1", "Authorization": "Bearer token"},
        )
        self.text = html.unescape(reply.text)
        return self.text

    def values(self, name):
        return re.findall(rf'name="{name}"[^>]* value="([^"]*)"', self.text)

    def preview(self, name, content, **form):
        self.open("import", {"files": (io.BytesIO(content), name), **form})
        kinds = re.findall(r'value="(\w+)" (?:selected|checked)', self.text)
        return self.values("name")[0], kinds

    def save(self, name, kinds, **form):
        kept = {each: self.values(each)[0] for each in ("upload", "seen")}
        kept |= {"name": name, "kind": kinds[0], "also": kinds[1:], "save": ""}
        return self.open("import", kept | form)

    def add_settings(self, text):
        with (self.workspace.folder / SETTINGS_FILE).open("a", encoding="utf-8") as file:
            file.write(text)

    def remove(self, section, name):
        found = re.search(
            rf'name="seen" value="(\w+)">\s*<input[^>]*"{section}">\s*<input[^>]*"{name}">',
            self.open("settings"),
        )
        form = {"section": section, "seen": found[1], "remove": [section, name]}
        return self.open("settings", form)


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
        (f"{FENCE}\tm\t1250", f'Did you mean "{FENCE} (Ft)"'),
        (f"{FENCE}\t1250\n{COVER} 12", f"are not in the total: {COVER} 12"),
        (f"Item\tQty\tAmount\n{FENCE}\t1250\t3125", "were not used: Amount"),
        (f"{FENCE}\t1250\t2.5\t3125", "not clear which columns"),
        (" ", "not clear which columns"),
    ],
)
def test_what_is_doubtful_in_a_schedule_is_said(michigan, pasted, said):
    assert said in price(michigan, pasted)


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


def test_a_file_feeds_every_kind_that_it_can(pages):
    tab = shared("data/formats/bid_tabs/north_carolina_2024-05-07.xls").read_bytes()
    assert pages.preview("nc.xls", tab)[1] == ["unitprices", "lumpsums"]
    assert "One kind is not fed. For bids:" in pages.text
    tab = shared("data/formats/bid_tabs/michigan_2024-02-09.xlsx").read_bytes()
    pages.save(*pages.preview("michigan_2024-02-09.xlsx", tab))
    rows = shared("data/bids/michigan.csv").read_bytes().splitlines(keepends=True)
    assert pages.preview("michigan.csv", b"".join(rows[:60]))[1] == ["lumpsums", "bids"]


def test_a_data_set_is_replaced_only_after_a_preview_of_that(pages):
    lettings = "Contract,Letting Date,Estimate,Low Bid\n{},2024-01-31,1000,900\n"
    pages.save(*pages.preview("city.csv", lettings.format("A-1").encode()))
    chosen = pages.preview("city.csv", lettings.format("B-1").encode())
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


def test_an_edit_keeps_the_aliases_and_the_comments_between_shares(pages):
    pages.add_settings(
        '\n[baskets.Frame]\nbase = "2025-Q1"\naliases = ["Shell"]\n[baskets.Frame.weights]\n'
        '# From the 2024 survey\nConcrete = 60\nElectrical = 10\n"Structural steel" = 30\n'
        '[views.Concrete]\nrate = 0.04\nreason = "Cement"\n'
        '[baskets.Other]\nbase = "2025-Q1"\nweights = { Concrete = 1 }\n'
    )
    before = pages.workspace.settings()
    pages.open("settings?baskets=Frame")
    seen = re.search(r'value="Frame"><input type="hidden" name="seen" value="(\w+)"', pages.text)[1]
    basket = {"section": "baskets", "name": "Frame", "editing": "Frame", "seen": seen}
    shares = {"series": ["Concrete", "Structural steel"], "share": ["55", "45"]}
    pages.open("settings?baskets=Frame", basket | shares | {"base": "2025-Q1"})
    after = pages.workspace.settings()
    assert after.baskets["Frame"].weights == {"Concrete": 55, "Structural steel": 45}
    assert after.baskets["Frame"].aliases == ["Shell"]
    assert (after.views, after.baskets["Other"]) == (before.views, before.baskets["Other"])
    assert "2024 survey" in (pages.workspace.folder / SETTINGS_FILE).read_text("utf-8")


def test_a_form_that_came_back_with_a_slip_overwrites_no_colleagues_change(pages):
    pages.add_settings("\n[places]\nBoston = 1.18\n")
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
        pages.add_settings(f'\n[views.{name}]\nrates = {{ 2020 = 0.04 }}\nreason = "Old"\n')
    for name in ("Concrete", "Electrical"):
        pages.remove("views", name)
        assert [pages.values(each)[0] for each in ("name", "year_rate")] == [name, "4"]
    assert not pages.workspace.settings().views
