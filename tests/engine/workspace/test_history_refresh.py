from datetime import date

import numpy as np
import pytest

import costcast
from commands import add_settings
from costcast.imports.histories.roles import Choices
from costcast.imports.history_import import preview_history
from costcast.imports.pending import Decisions
from costcast.sample.histories import sample_highways
from costcast.sample.indices import sample_indices
from costcast.workspace.datasets import IndexData
from costcast.workspace.folder import Workspace
from costcast.workspace.journal import store_dataset
from costcast.workspace.refresh import refresh

ITEM = ("Traffic Control", 4e6, "2026-06")


def workspace_with(folder, settings):
    """Forty simulated projects, of which only five have the second item."""
    data = sample_highways(sample_indices().prices["Earthworks"], 40)
    rare = [*data.amounts["Grading Complete"][:5], *[None] * 35]
    changes = {"amounts": data.amounts | {"Grading Complete": rare}, "attributes": {}}
    workspace = Workspace.create(folder, settings)
    store_dataset(workspace, "roads", data.model_copy(update=changes))
    return workspace


def test_an_excluded_project_is_no_comparable_and_a_rare_item_says_what_it_needs(tmp_path):
    workspace = workspace_with(tmp_path, "")
    refresh(workspace)
    nearest = costcast.calc("COMPARABLES", "LSPRICE", *ITEM, workspace=tmp_path)[1][0]
    add_settings(tmp_path, f'[lumpsums.roads.exclude]\n{nearest} = "Emergency work"')
    assert refresh(workspace).is_new
    table = costcast.calc("COMPARABLES", "LSPRICE", *ITEM, workspace=tmp_path)
    assert nearest not in [row[0] for row in table]
    with pytest.raises(costcast.UnavailableError, match="at least 20"):
        costcast.calc("LSPRICE", "Grading Complete", *ITEM[1:], workspace=tmp_path)


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ('[lumpsums.roads.exclude]\nSIM-H0001 = "x"', 'Did you mean "SIM-H001"'),
        ('[lumpsums.roads.exclude]\nSIM-H001 = ""', "at least 1 character"),
        ('[lumpsums.roads]\nindex = "Steel"', 'No trade is named "Steel"'),
        ('[lumpsums.road]\nmethod = "paper"', 'Did you mean "roads"'),
    ],
)
def test_a_slip_in_the_settings_publishes_nothing(tmp_path, settings, reason):
    with pytest.raises(costcast.CostcastError, match=reason):
        refresh(workspace_with(tmp_path, settings))
    assert not list(tmp_path.glob("editions/*.json"))


def test_attributes_may_bear_the_names_of_costcasts_own_columns(tmp_path):
    data = sample_highways(sample_indices().prices["Earthworks"], 24)
    headings = ("Price", "date", "bidders", "low_bid")
    changes = {"attributes": {name: ["a", "b"] * 12 for name in headings}, "bidders": [3, 4] * 12}
    workspace = Workspace.create(tmp_path)
    for kind, name, amounts in [
        ("lumpsums", ITEM[0], data.amounts[ITEM[0]]),
        ("bids", "low_bid", [size * (0.9 + n / 100) for n, size in enumerate(data.sizes)]),
    ]:
        own = changes | {"kind": kind, "amounts": {name: amounts}}
        store_dataset(workspace, "roads", data.model_copy(update=own))
    refresh(workspace)
    known = [headings], [["a"] * 4]
    assert costcast.calc("LSPRICE", *ITEM[:2], "2026-01", *known, workspace=tmp_path) > 0
    assert 0.8 < costcast.calc("BIDRATIO", 4e6, None, "2026-01", *known, workspace=tmp_path) < 1.3


def test_a_history_of_whole_estimates_prices_the_cost_before_lump_sums(tmp_path):
    """Mobilization is a fifth of each estimate, and so a quarter of the cost without it."""
    rows = [f"C{n},2024-01-{n},{n}000000,{n * 200_000 + n % 3}" for n in range(1, 29)]
    (path := tmp_path / "a.csv").write_text("\n".join(["Id,Date,Estimate,Mobilization", *rows]))
    workspace = Workspace.create(tmp_path)
    preview_history(workspace, "lumpsums", "roads", [path], Choices(), Decisions()).save()
    refresh(workspace)
    table = costcast.calc("EXPLAIN", "LSPRICE", "Mobilization", 8e6, "2024-01", workspace=tmp_path)
    said = {label: rest for label, *rest in table}
    assert said["Result"][0] == pytest.approx(2e6, rel=0.01)
    assert said["Size"] == [8e6, "Construction cost (80% of the estimate)"]


@pytest.mark.parametrize("is_yearly", [False, True])
def test_a_new_period_of_its_index_moves_a_models_prices_without_a_new_fit(tmp_path, is_yearly):
    quarters = sample_indices().prices["Earthworks"]
    years = {period[:4]: value for period, value in quarters.items() if period.endswith("Q2")}
    values, new = (years, "2027") if is_yearly else (quarters, "2026-Q3")
    history = sample_highways(quarters, 24)
    dates = [min(day, date(2023, 12, 31)) for day in history.dates]
    history = history.model_copy(update={"attributes": {}, "dates": dates})
    later = IndexData(prices={"Earthworks": values | {new: 1.1 * values[max(values)]}})

    def refreshed(workspace, indices):
        store_dataset(workspace, "prices", indices)
        done = refresh(workspace)
        return done, costcast.calc("LSPRICE", *ITEM[:2], "2030-06", workspace=workspace.folder)

    settings = '[lumpsums.roads]\nindex = "Earthworks"'
    kept, fresh = (Workspace.create(tmp_path / name, settings) for name in "ab")
    for workspace in (kept, fresh):
        store_dataset(workspace, "roads", history)
    _, before = refreshed(kept, IndexData(prices={"Earthworks": values}))
    (second, after), (first, expected) = refreshed(kept, later), refreshed(fresh, later)
    assert second.refitted == [("indices", "prices")]
    assert after == expected != before
    for one, other in zip(
        *(each.edition.manifest.datasets for each in (first, second)), strict=True
    ):
        assert one.parts == other.parts
    model = second.edition.histories.fitted[0].predictor
    ratio = model.index(np.array([2030.55]))[0] / model.index(np.array([2020.55]))[0]
    span = ("2020-07", "2030-07") if is_yearly else ("2020-Q3", "2030-Q3")
    assert ratio == pytest.approx(
        costcast.calc("ESCALATE", 1, "Earthworks", *span, workspace=kept.folder)
    )
