import re

import pytest
from typer.main import get_command

from commands import run, run_here
from costcast_server.cli import app


def test_the_help_lists_every_command_once(tmp_path):
    listed = re.findall(r"^  ([a-z]+)  ", run(tmp_path, "--help"), re.MULTILINE)
    assert sorted(listed) == sorted(get_command(app).commands)


def test_the_real_us_panel(us_home):
    line = ("calc", "ESCALATE", "1000000", "WPU1333", "2019-Q2")
    assert run_here(us_home, *line, "2023-Q2") == "1300517.24\n"
    low, middle, high = map(float, run_here(us_home, *line, "2026-Q2", "{P10,P50,P90}").split())
    assert 1_200_000 < low < middle < high < 2_000_000
    printed = run_here(us_home, "backtest", "us")
    assert all(word in printed for word in ("VARX-L", "VECM", "% inside P10 to P90", "Vintage"))


@pytest.mark.slow
def test_calc_takes_names_credits_and_ranges(small_home):
    same = ("Concrete", "2024-Q1", "2024-Q1")
    assert run(small_home, "calc", "escalate", "-5", *same, "scenario=calm") == "-5.00\n"
    printed = run(small_home, "calc", "ESCALATE", "{1;x}", *same, status=1)
    assert printed.split()[:2] == ["1.00", "#VALUE!"]
    assert 'Row 2: #VALUE! cost: "x" is text' in printed


@pytest.mark.slow
@pytest.mark.parametrize(
    ("words", "reason"),
    [
        (["calc", "ESCALATE", "1", "Concret", "2024-Q1", "2025-Q1"], 'Did you mean "Concrete"'),
        (["calc", "ESCALAT"], 'Did you mean "ESCALATE"'),
        (["calc", "PRICEINDEX", "Concrete", "2024-Q1", "percentil=80"], '"percentile"'),
        (["backtest", "sampel"], 'Did you mean "sample"'),
        (["import", "indices", "absent.csv", "--name", "x"], "absent.csv"),
        (["refresh", "--workspace", "nowhere"], "is no workspace"),
    ],
)
def test_a_failure_prints_its_reason(small_home, words, reason):
    assert reason in run(small_home, *words, status=1)


@pytest.mark.slow
def test_workspaces_are_added_listed_and_chosen(own_home):
    pin = run_here(own_home, "editions").splitlines()[1].split()[0]
    call = ("calc", "PRICEINDEX", "Concrete", "2024-Q1")
    value = run_here(own_home, *call)
    run_here(own_home, "workspace", "add", "Équipe 2")
    assert "has no edition" in run(own_home, *call, status=1)
    assert run_here(own_home, *call, "--edition", pin) == value
    assert run_here(own_home, "--workspace", "workspace", *call) == value
    run_here(own_home, "workspace", "use", "workspace")
    assert run_here(own_home, *call) == value
    assert "current" in run_here(own_home, "workspace", "list").splitlines()[1]
