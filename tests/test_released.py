"""What each released format stored, from simulated data, still opens whole. Never regenerate it."""

import json
import shutil
from pathlib import Path

import pytest

import costcast
from commands import run
from costcast.editions.pins import Pins
from costcast.workspace.journal import dataset_keys, load_dataset
from costcast_templates.templates.catalogue import new_workbook
from workbooks import assert_same_values, values

RELEASED = Path(__file__).with_name("released")


@pytest.fixture(params=sorted(RELEASED.iterdir()), ids=lambda path: path.name)
def release(request, tmp_path):
    return shutil.copytree(request.param, tmp_path / "release")


def nearly(value):
    if isinstance(value, list):
        return [nearly(each) for each in value]
    return pytest.approx(value, rel=1e-9, abs=1e-8) if isinstance(value, float) else value


def test_its_formulas_give_the_same_numbers(release):
    for case in json.loads((release / "numbers.json").read_bytes()):
        found = costcast.calc(*case["call"], workspace=release / "workspace")
        assert found == nearly(case["value"]), case["call"]


@pytest.mark.slow
def test_its_data_settings_and_reports_open(release):
    edition = Pins(release / "workspace").edition()
    workspace = edition.workspace
    assert workspace.settings() == edition.manifest.settings
    stored = [load_dataset(workspace, key) for key in dataset_keys(workspace)]
    assert stored == [edition.data(dataset) for dataset in edition.manifest.datasets]
    for name in {dataset.name for dataset in edition.manifest.datasets}:
        assert "forecast" in run(release, "backtest", name, "--workspace", workspace.folder)


@pytest.mark.slow
def test_its_workbooks_recalculate_to_their_stored_values(release, office, tmp_path):
    run(tmp_path, "workspace", "add", release / "workspace")
    for workbook in sorted(release.glob("*.xlsx")):
        assert_same_values(workbook, office.recalculate(workbook, tmp_path))


@pytest.mark.parametrize("release", [RELEASED / "format-2"], indirect=True)
def test_a_building_concept_is_made_from_a_history_that_follows_no_index(release, tmp_path):
    edition = Pins(release / "workspace").edition()
    (path := tmp_path / "concept.xlsx").write_bytes(new_workbook("building-concept", edition, None))
    assert any("Choose a price index" in str(value) for value in values(path).values())
