import costcast
from commands import run_here


def test_the_real_panels_page(us_home, tmp_path, serving, page):
    with serving(tmp_path, us_home) as server:
        page.goto(server.link())
        page.get_by_role("link", name="Forecasts", exact=True).click()
        page.get_by_label("Find a trade").fill("wpu1333")
        page.get_by_role("button", name="Search").click()
        page.get_by_label("Scenario").select_option("dynamic")
        page.get_by_role("button", name="Show").click()
        page.wait_for_url("**scenario=dynamic")
        assert "ticket" not in page.url
        shown = page.get_by_role("row", name="2026-Q4").get_by_role("cell").all_inner_texts()
        call = ("PRICEINDEX", "WPU1333", "2026-Q4", "P90", "dynamic")
        assert shown[3] == f"{costcast.calc(*call, workspace=us_home / 'workspace'):.1f}"
        assert "3% a year, which missed by" in page.locator("#record").inner_text()
        page.get_by_role("img", name="published values and forecast").press("End")
        assert "P90" in page.locator(".reading").inner_text()
        with page.expect_download() as download:
            page.get_by_role("link", name="Download CSV").click()
        assert "2026-Q4," in download.value.path().read_text("utf-8-sig")
        page.get_by_role("link", name="Diagnostics").click()
    assert "of outcomes fell between P10 and P90" in page.locator("#backtest").inner_text()
    assert page.locator("#diagnostics tr").count() == 1 + 39
    assert page.locator(".pattern .up").count() > 0


def test_a_yearly_panels_page_counts_in_years(tmp_path, serving, page):
    rows = [f"{year},{100 * 1.04 ** (year - 2010) + year % 3:.1f}" for year in range(2010, 2026)]
    (tmp_path / "y.csv").write_text("\n".join(["Year,Building", *rows]))
    run_here(tmp_path, "workspace", "add", tmp_path / "workspace")
    run_here(tmp_path, "import", "indices", "y.csv", "--name", "y")
    run_here(tmp_path, "refresh")
    with serving(tmp_path) as server:
        page.goto(server.link())
        page.get_by_role("link", name="y indices").click()
        shown = page.get_by_role("row", name="2028").get_by_role("cell").all_inner_texts()
        page.get_by_role("link", name="Diagnostics").click()
    p90 = costcast.calc("PRICEINDEX", "Building", 2028, "P90", workspace=tmp_path / "workspace")
    assert shown[3] == f"{p90:.1f}"
    record = page.locator("#backtest").inner_text()
    assert "by years ahead" in record
    assert "\N{EN DASH}" not in page.locator("#backtest .chosen td").all_inner_texts()[:6]
