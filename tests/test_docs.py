import re
import tomllib
from pathlib import Path

import pytest

from costcast.imports.offices.presets import PRESETS
from costcast.workspace.settings import Settings
from costcast_server.reference import reference

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def test_the_reference_is_what_the_declarations_say():
    assert (ROOT / "docs/formulas.md").read_text("utf-8") == reference()


def test_the_readme_lists_every_page():
    listed = set(re.findall(r"\(docs/([\w-]+\.md)", PAGES[0].read_text("utf-8")))
    assert listed == {page.name for page in PAGES[1:]}


def sections(page):
    """The text under each heading, by the heading's anchor."""
    _, *parts = re.split(r"^#+ (.*)", page.read_text("utf-8"), flags=re.MULTILINE)
    anchors = [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in parts[::2]]
    return dict(zip(anchors, parts[1::2], strict=True))


def test_each_headline_figure_stands_in_a_row_of_the_section_that_it_links_to():
    lines = sections(PAGES[0])["how-good-it-is"].splitlines()
    rows = [line for line in lines if line.startswith("| [")]
    assert len(rows) >= 6
    for row in rows:
        file, anchor = re.search(r"\((docs/.*?)#(.*?)\)", row).groups()
        figures = re.findall(r"\| ([\d.]+) (?=\|)", row)
        assert figures
        in_order = ".*".join(rf"\| {re.escape(figure)} " for figure in figures)
        assert re.search(in_order, sections(ROOT / file)[anchor]), row


def test_every_picture_is_shown():
    manual = "".join(page.read_text("utf-8") for page in PAGES)
    shown = set(re.findall(r"pictures/([\w-]+\.png)", manual))
    assert shown == {picture.name for picture in ROOT.glob("docs/pictures/*")}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_settings_are_valid(page):
    text = page.read_text("utf-8")
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / file if file else page
        assert target.exists()
        assert not anchor or anchor in sections(target)
    for example in re.findall(r"```toml\n(.*?)```", text, re.DOTALL):
        assert Settings.model_validate({"id": "w00000000", **tomllib.loads(example)})


def test_the_manual_lists_every_fred_id():
    manual = (ROOT / "docs/official-indices.md").read_text("utf-8")
    for preset in PRESETS.values():
        for labels in preset.fred.values():
            assert all(f"{label} (`{series}`)" in manual for series, label in labels.items())
        assert all(series in manual for series in preset.macro.values())
