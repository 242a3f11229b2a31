"""A large history is fitted in several processes. The other tests fit theirs in one."""

import pytest

import costcast
from costcast.sample import sample_workspace
from costcast.workspace import fitters
from costcast.workspace.refresh import refresh

DESCRIBED = ("Project description", "Deep cuts in rock")
CALLS = [
    ("LSPRICE", "Traffic Control", 6e6, "2027-03", *DESCRIBED),
    ("SUBCOSTS", "sample", 9000, "2026-Q2"),
    ("BIDRATIO", 2e6, "Building", "2027-06"),
    ("UNITPRICE", "Asphalt surface course", 5200, "2027-03"),
]


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    monkeypatch.setenv("COSTCAST_HOME", str(tmp_path))
    monkeypatch.setattr("joblib.cpu_count", lambda: 2)
    monkeypatch.setattr(fitters, "_WORTH_WORKERS", 0)
    return sample_workspace()


def test_every_kind_gives_the_same_prices_with_workers(demo_home, workspace):
    refresh(workspace)
    for call in CALLS:
        found, expected = (
            costcast.calc(*call, workspace=each) for each in (workspace.folder, demo_home / "demo")
        )
        if call[0] == "SUBCOSTS":
            found, expected = found[-1][1], expected[-1][1]
        assert found == pytest.approx(expected, rel=1e-9), call


@pytest.mark.slow
def test_the_published_methods_fit_with_workers(workspace):
    with workspace.editing_settings() as settings:
        for kind in ("lumpsums", "subcosts", "bids"):
            settings.setdefault(kind, {}).setdefault("sample", {})["method"] = "paper"
    refresh(workspace)
    assert costcast.calc(*CALLS[0], workspace=workspace.folder) > 0
