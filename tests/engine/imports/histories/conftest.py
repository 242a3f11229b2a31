import pytest

from importer import Importer
from readings import Reader


@pytest.fixture
def team(tmp_path):
    return Importer(tmp_path)


@pytest.fixture
def read(tmp_path):
    return Reader(tmp_path)
