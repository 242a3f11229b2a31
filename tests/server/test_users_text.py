"""Whatever people call things stays text, in every page, link, download and command."""

import csv
import io
import re
import unicodedata
from html.parser import HTMLParser
from urllib.parse import urldefrag, urljoin

import pytest

from commands import add_settings, run, run_here
from costcast.workspace.folder import Workspace
from costcast.workspace.refresh import refresh
from importer import rising
from pages_client import Pages
from scheduled import ITEMS, contracts

pytestmark = pytest.mark.slow
# Markup, both quotes, a template, an address's own signs, Rich markup, a line break, a terminal's
# colour code and a right-to-left override.
ODD = "<script>x</script><odd odd=\"'{{7*7}}&amp;%41#?a=b/..\\[/red]\n\x1b[31m\u202e"
# With its percent sign, a heading would not be taken for a cost.
TRADES = [f"{name} cost {ODD}".replace("%", "") for name in ("Frame", "Roof")]


class Markup(HTMLParser):
    """A page's links. It fails on an element or an attribute that a user's text has made."""

    def __init__(self, text):
        super().__init__()
        self.links = []
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        given = dict(attrs)
        assert "odd" not in (tag, *given)
        assert tag != "script" or given["src"] == "/static/pages.js"
        self.links += [given["href"]] if tag == "a" else []


def assert_plain(text):
    """Nothing steers a terminal or turns the text round, and no template was worked out."""
    assert not {c for c in text if unicodedata.category(c) in ("Cc", "Cf")} - set("\r\n\t")
    assert "49&" not in text


def as_csv(rows):
    csv.writer(text := io.StringIO()).writerows(rows)
    return text.getvalue().encode()


def bid_tab():
    yield [
        "Contract",
        "Letting Date",
        "Bidder",
        "Description",
        "Unit",
        "Unit Price",
        "Quantity",
        f"Region {ODD}",
    ]
    for number, (day, _, price, place, schedule) in enumerate(contracts(24).to_numpy()):
        lines = [(*ITEMS[code], quantity) for code, quantity in schedule.items()]
        lines += [
            (name, "LS", round(price * k, 2), 1) for k, name in enumerate(("Signs", "Staking"), 1)
        ]
        for bidder, factor in (
            ("Estimate", 1),
            (f"=Acme {ODD}", 0.9 + number / 100),
            ("Birch", 1.2),
        ):
            for name, unit, rate, quantity in lines:
                contract = f"C{number} {ODD}", f"{day:%Y-%m-%d}", bidder
                yield [*contract, f"{name} {ODD}", unit, rate * factor, quantity, place + ODD]


def buildings():
    yield ["Id", "Date", "Floor area", f"Use {ODD}", *TRADES]
    for n, (day, cost, price, use, _) in enumerate(contracts(24).to_numpy()):
        yield [
            f"B{n} {ODD}",
            f"{day:%Y-%m-%d}",
            round(cost / 300),
            use + ODD,
            round(cost),
            round(price),
        ]


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    """Two editions of a workspace that was filled through the pages, each of which is checked."""
    pages = Pages(Workspace.create(tmp_path_factory.mktemp("odd") / "R&D's {{7 7}} #1 100% [red]"))

    def checked(text, said):
        assert said in text, re.findall("role=.alert.*", text)
        assert_plain(text)
        Markup(pages.reply.text)

    prices = [
        (f"={name} {ODD}", 2010 + n, value) for name in "AB" for n, value in enumerate(rising(16))
    ]
    for kind, rows in (
        ("", [("series", "period", "value"), *prices]),
        ("", bid_tab()),
        ("subcosts", buildings()),
    ):
        chosen = pages.preview(
            re.sub(r'["\n/\\]', "", ODD) + ".csv", as_csv(rows), name="odd", kind=kind
        )
        checked(pages.text, "{{7*7}}")
        checked(pages.save(*chosen, accept="on"), "Saved")
    series = [each.name for each in refresh(pages.workspace).edition.catalogue.trades]
    pages.open("data/indices/odd")
    labels = {
        "seen": pages.values("seen")[0],
        "series": series[0],
        "label": f"Label {ODD}",
        "was": "",
    }
    checked(pages.open("data/indices/odd", labels), "is saved")
    for section, form in {
        "baskets": {"name": ODD, "base": "2020", "series": series, "share": ["50", "50"]},
        "views": {"name": series[1], "rate": "4", "reason": ODD},
        "places": {"name": ODD, "factor": "1.1"},
    }.items():
        checked(pages.open("settings", {"section": section, **form}), "Saved")
    refresh(pages.workspace)
    return pages


def test_every_link_works_and_every_page_shows_text_as_text(pages):
    waiting, seen, shown = [pages.own], set(), set()
    while waiting:
        if (address := urldefrag(waiting.pop())[0]) in seen:
            continue
        seen.add(address)
        text, reply = pages.open(address), pages.reply
        assert reply.status_code == 200, (address, text)
        if reply.mimetype == "text/csv":
            cells = [cell for row in csv.reader(io.StringIO(text)) for cell in row]
            assert not [cell for cell in cells if cell.startswith("=")]
        if reply.mimetype != "text/html":
            assert re.fullmatch(
                r'attachment; filename="?[\w .-]+"?', reply.headers["Content-Disposition"]
            )
            continue
        assert_plain(text)
        waiting += [urljoin(reply.request.path, each) for each in Markup(reply.text).links]
        if 'name="size"' in text and "size=" not in address:
            waiting.append(f"{address}{'&' if '?' in address else '?'}size=1000000&date=2021-06")
        if "<script>x</script>" in text:
            shown |= set(re.findall(r"/(\w+)", reply.request.path))
    assert shown >= {
        "indices",
        "lumpsums",
        "subcosts",
        "bids",
        "unitprices",
        "data",
        "settings",
        "editions",
    }


def test_what_is_typed_into_a_form_comes_back_as_text(pages):
    pages.open("forecasts")
    edition = pages.reply.request.path
    fields = (
        "size",
        "date",
        "cap",
        "schedule",
        "lines",
        "name",
        "reason",
        "folder",
        "series",
        "kind",
    )
    for path in (
        f"{edition}lumpsums/odd",
        f"{edition}unitprices/odd",
        "settings/preview",
        "workspace",
        "download",
    ):
        pages.open(path, dict.fromkeys(fields, ODD))
        assert pages.reply.status_code < 500
        Markup(pages.reply.text)


def test_a_result_is_downloaded_under_the_files_own_name(pages):
    tab = io.BytesIO(as_csv(list(bid_tab())[:22])), "Tab <odd> {{7}} 100%#;é\u202e.csv"
    assert_plain(pages.open("workbooks", {"job": "review", "accept": "on", "file": tab}))
    pages.open(next(each for each in Markup(pages.reply.text).links if "/result/" in each))
    pages.reply.close()
    sent = pages.reply.headers["Content-Disposition"]
    assert sent.endswith("Tab%20_odd_%20%7B%7B7%7D%7D%20100%25#%3B%C3%A9_%20%28review%29.xlsx")


@pytest.mark.parametrize(
    "words", ["trades", "histories", "data", "backtest odd", "editions", "revisions odd", "refresh"]
)
def test_a_command_prints_text_as_text(pages, words, tmp_path):
    assert_plain(run_here(tmp_path, *words.split(), "--workspace", pages.workspace.folder))


def test_a_failure_cannot_steer_the_terminal(tmp_path):
    add_settings(Workspace.create(tmp_path).folder, '[bids."\\u001b[31m\\u202e[/red]"]\nindex = 1')
    printed = run(tmp_path, "refresh", "--workspace", tmp_path, status=1)
    assert "[/red]" in printed
    assert_plain(printed)
