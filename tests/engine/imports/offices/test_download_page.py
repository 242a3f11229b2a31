"""Downloads from the home page, which runs them in a process of their own."""

import time

import pytest

from pages_client import Pages


@pytest.mark.slow
def test_a_stopped_download_is_accepted_on_the_home_page_only_as_it_was_shown(offices, team):
    pages = Pages(team.workspace)

    def send(path, form):
        while "data-progress" in pages.open(path, form):
            path, form = "", None
            time.sleep(0.2)

    def accept():
        fields = ("preset", "name", "series", "accepted_warning")
        send("download", {each: pages.values(each)[0] for each in fields})

    def publish(value):
        rows = [*offices.months, f"2025-09-01,{value}"]
        offices.series["WPU1017"] = offices.csv("WPU1017", rows)

    send("download", {"preset": "fred", "name": "set", "series": "wpu1017"})
    publish(3420)
    send("refresh", {"refresh": ""})
    assert pages.text.count("to 3420 in 2025-09") == 1
    publish(34200)
    accept()
    assert "to 34200 in 2025-09" in pages.text
    assert "2025-09" not in team.data().prices["WPU1017"]
    accept()
    assert team.data().prices["WPU1017"]["2025-09"] == 34200
    assert "Accept these values" not in pages.text
