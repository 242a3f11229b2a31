"""The starter data: US price indices that ship with Costcast, so that formulas answer at once.

bls.csv holds figures of the US Bureau of Labor Statistics, which are in the public domain.
scripts/make_starter_data.py writes it.
"""

import csv
from importlib.resources import files

from costcast.editions.edition import Edition
from costcast.imports.index_import import IndexImport
from costcast.imports.offices.presets import PRESETS
from costcast.imports.pending import Decisions
from costcast.workspace.datasets import IndexData, SeriesValues
from costcast.workspace.folder import Workspace
from costcast.workspace.index_ledger import IndexValues
from costcast.workspace.journal import Journal, dataset_keys

# The data set takes the preset's name, so that `costcast fetch us-ppi` extends it.
STARTER_PRESET = "us-ppi"
LATEST, FIRST_PRELIMINARY = "2025-08", "2025-05"
CREDIT = (
    f"The starter data is from the US Bureau of Labor Statistics. It ends in {LATEST}, and is "
    f"preliminary from {FIRST_PRELIMINARY}."
)
EXAMPLE = (1000000, "Concrete", "2025-Q2", "2028-Q1")
EXAMPLE_FORMULA = '=ESCALATE({}, "{}", "{}", "{}")'.format(*EXAMPLE)
# Stored journals are recognised by these words, so they must never change.
_ORIGIN = "the starter data"


def starter_values() -> IndexValues:
    """The CPI is known for each quarter's middle month, and is monthly, as a download brings it."""
    text = files(__name__).joinpath("bls.csv").read_text("utf-8")
    prices: SeriesValues = {}
    for row in csv.DictReader(line for line in text.splitlines() if not line.startswith("#")):
        month = row.pop("month")
        for series in filter(row.get, row):
            prices.setdefault(series, {})[month] = float(row[series])
    preset = PRESETS[STARTER_PRESET]
    cpi = prices.pop(preset.macro["cpi"])
    return IndexValues(
        prices=prices,
        macro={"cpi": cpi},
        labels={series: preset.labels[series] for series in prices},
        covers={series: f"{preset.covers[series]}. {CREDIT}" for series in prices},
    )


def add_starter(workspace: Workspace) -> str:
    """Import the starter data, unless the workspace has price indices, and say what was done.

    Beside a team's own indices it could replace newer values, or make their names ambiguous.
    """
    pending = IndexImport.into(workspace, STARTER_PRESET, Decisions())
    if held := index_names(workspace):
        return (
            f"{workspace.folder} has price indices already ({', '.join(held)}), so nothing was "
            "added."
        )
    pending.add(_ORIGIN, starter_values())
    pending.finish()
    pending.save()
    return (
        f"{workspace.folder} now has {len(pending.ledger.prices)} US price indices, as the data "
        f"set {STARTER_PRESET}. {CREDIT} Costcast's home page downloads newer figures."
    )


def holds_starter(journal: Journal) -> bool:
    return any(_ORIGIN in entry.files for entry in journal.in_force.values())


def rests_on_starter(edition: Edition) -> bool:
    """Whether an edition has starter data that no download has extended."""
    own = (each for each in edition.manifest.datasets if each.key == ("indices", STARTER_PRESET))
    return any(
        isinstance(data, IndexData)
        and not data.source
        and any(CREDIT in text for text in data.covers.values())
        for data in map(edition.data, own)
    )


def index_names(workspace: Workspace) -> list[str]:
    """The data sets that hold price indices, or may once their entries have synced."""
    keys = (key for key in dataset_keys(workspace) if key.kind == "indices")
    journals = (Journal.open(workspace, key) for key in keys)
    return [journal.key.name for journal in journals if journal.in_force or journal.missing]
