import pytest
from playwright.sync_api import expect

from costcast.workspace.folder import SETTINGS_FILE, Workspace

COMMENT = "# Agreed with the client in May."


@pytest.fixture
def workspace(own_home, serving, page):
    folder = own_home / "workspace"
    with (folder / SETTINGS_FILE).open("a", encoding="utf-8") as file:
        file.write(f'\n[views.Concrete]\n{COMMENT}\nrate = 0.04\nreason = "Cement"\n')
    with serving(own_home) as server:
        page.goto(server.link())
        page.get_by_role("link", name="Settings").click()
        yield Workspace.open(folder)


def fill(page, section, button, **entries):
    for name, text in entries.items():
        for place, each in enumerate([text] if isinstance(text, str) else text):
            page.locator(f"#{section} input[name={name}]").nth(place).fill(each)
    with page.expect_navigation():
        page.get_by_role("button", name=button).click()


def test_a_view_is_drawn_as_it_is_typed_and_keeps_comments_and_a_colleagues_change(page, workspace):
    page.get_by_role("link", name="Edit Concrete").click()
    colleague = page.context.new_page()
    colleague.goto(page.url)
    line = page.locator(".preview figure > svg .line.forecast polyline")
    before = line.get_attribute("points")
    with page.expect_response("**/preview"):
        page.get_by_label("Rate, % a year").fill("9%")
    expect(line).not_to_have_attribute("points", before)

    fill(colleague, "views", "Save the view", rate="6.5")
    expect(colleague.locator("#views > table")).to_contain_text("6.50% a year: ")
    fill(page, "views", "Save the view")
    assert "a colleague has just changed it" in page.get_by_role("alert").inner_text()
    assert workspace.settings().views["Concrete"].rate == 0.065
    assert COMMENT in (workspace.folder / SETTINGS_FILE).read_text("utf-8")
    page.get_by_role("button", name="Remove Concrete").click()
    assert not workspace.settings().views


def test_a_basket_and_a_place_are_checked_and_saved(page, workspace):
    basket = {"name": "<i>Frame", "base": "2025-Q1", "share": ["60", "40%"]}
    fill(page, "baskets", "Save the basket", **basket, series=["Concrete", "Structral steel"])
    assert 'Did you mean "Structural steel"' in page.get_by_role("alert").inner_text()
    assert not workspace.settings().baskets
    fill(page, "baskets", "Save the basket", series=["Concrete", "Structural steel"])
    weights = workspace.settings().baskets["<i>Frame"].weights
    assert weights == {"Concrete": 60, "Structural steel": 40}

    fill(page, "places", "Save the place", name="Boston", factor="1.18")
    fill(page, "places", "Save the place", name="Austin", factor="84")
    assert "another scale" in page.get_by_role("alert").inner_text()
    assert workspace.settings().places == {"Boston": 1.18}
    assert not page.locator("i").count()


def test_a_refresh_publishes_a_setting_and_the_older_edition_says_so(page, workspace):
    page.get_by_role("link", name="Forecasts", exact=True).click()
    older = page.url
    page.get_by_role("link", name="Home").click()
    assert "Changed settings wait" in page.inner_text("main")
    page.get_by_role("button", name="Refresh").click()
    page.get_by_role("link", name="See the forecasts").wait_for(timeout=200_000)
    page.goto(older)
    page.get_by_role("link", name="see what has changed").click()
    assert "views.Concrete" in page.locator("#changes").inner_text()
