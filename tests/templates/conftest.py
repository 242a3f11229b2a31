import os
from dataclasses import replace

import pytest

from commands import add_settings
from costcast.editions.edition import Edition
from costcast.editions.outlooks import store_outlook
from costcast.workspace.datasets import IndexData
from costcast.workspace.registry import Registry
from made import outlook, publish

NAMES = ["Concrete", "Steel"]


@pytest.fixture
def home(tmp_path, monkeypatch):
    (tmp_path / "home").mkdir()
    monkeypatch.setenv("COSTCAST_HOME", os.fspath(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture
def first(home):
    """Published to 2025-Q4. Concrete grows by 1% a quarter, and Steel by 2%."""
    edition = publish(home / "team", {"us": outlook(NAMES)})
    Registry.load().add(edition.workspace, use=True)
    return edition


@pytest.fixture
def then(first):
    """Publishes the next edition, from an outlook and more lines of costcast.toml."""

    def publish_next(changed, settings="", number=2):
        workspace, (dataset,) = first.workspace, first.manifest.datasets
        add_settings(workspace.folder, settings)
        stored = store_outlook(workspace.editions, changed, IndexData())
        fit = dataset.fit.model_copy(update={"model": stored})
        datasets = [dataset.model_copy(update={"fits": {"": fit}})]
        changes = {"number": number, "datasets": datasets, "settings": workspace.settings()}
        edition = Edition.draft(workspace, first.manifest.model_copy(update=changes))
        edition.publish()
        return edition

    return publish_next


@pytest.fixture
def dearer(first, then):
    """The next edition, in which every forecast is 10% higher."""
    old = first.panel("us").outlook
    median = old.median.copy()
    median[:, :, 24:] *= 1.1
    return then(replace(old, median=median))
