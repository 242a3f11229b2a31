import pytest

from commands import run
from highway_files import TAB, made
from needs import shared


@pytest.fixture(scope="module")
def michigan_home(made_once):
    def fill(home):
        run(home, "workspace", "add", home / "workspace")
        run(home, "import", "unitprices", shared(TAB), "--name", "michigan", "--also", "lumpsums")
        run(home, "refresh")

    return made_once("michigan-letting", fill)


@pytest.fixture(scope="module")
def template(demo_home, tmp_path_factory):
    return made(demo_home / "demo", tmp_path_factory.mktemp("highway"))
