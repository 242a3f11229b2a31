import re
import tomllib
from pathlib import Path

import pytest

import costcast
from costcast.formulas.declarations import FORMULAS
from costcast.settings import Settings
from costcast_server.reference import reference

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def test_the_reference_is_what_the_declarations_say():
    assert (ROOT / "docs/formulas.md").read_text("utf-8") == reference()


def test_the_readme_lists_every_page():
    listed = set(re.findall(r"\(docs/([\w-]+\.md)", PAGES[0].read_text("utf-8")))
    assert listed == {page.name for page in PAGES[1:]}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_settings_are_valid(page):
    text = page.read_text("utf-8")
    links = re.findall(r"\]\((?!http)([^)#]+)", text)
    assert not [link for link in links if not (page.parent / link).exists()]
    for example in re.findall(r"```toml\n(.*?)```", text, re.DOTALL):
        assert Settings.model_validate({"id": "w00000000", **tomllib.loads(example)})


@pytest.mark.parametrize("formula", FORMULAS.values(), ids=FORMULAS)
def test_each_example_in_the_reference_runs(formula, demo_home):
    value = costcast.calc(formula.name, *formula.example, workspace=demo_home / "demo")
    cells = [cell for row in value for cell in row] if isinstance(value, list) else [value]
    assert any(isinstance(cell, float) and cell > 0 for cell in cells)
    assert not [cell for cell in cells if isinstance(cell, costcast.CostcastError)]
