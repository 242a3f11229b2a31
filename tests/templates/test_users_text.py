"""Users' text stays text in every workbook that Costcast writes, and finds only its own row."""

import io
from datetime import date

import numpy as np
import openpyxl
import pandas as pd
import pytest
from lxml import etree

from costcast.unitprices.review.letting import review_letting
from costcast.workspace.refresh import refresh
from costcast_templates.issue import basis_of, basis_workbook, export_values, pinned_copy
from costcast_templates.issue.reconciliation import reconcile
from costcast_templates.issue.reconciliation_workbook import reconciliation_workbook
from costcast_templates.review.workbook import review_workbook
from costcast_templates.templates.catalogue import new_workbook
from costcast_templates.templates.cost_plan import PlanLine, PlanRisk, Setup, cost_plan
from costcast_templates.xlsx.areas import Place
from costcast_templates.xlsx.workbook import SavedWorkbook
from estimates import parts
from importer import Importer, index_file, rising
from lettings import bid, saved, tab
from made import outlook, publish
from simulated_bids import simulated_bids

# Each holds MARK, which must reach no formula, name, header or link.
MARK = "zq"
TEXTS = [
    *("=1+zq(1)", "+zq cmd", "@zq x", "{=zq+2}", 'zq "quoted" o\'clock', "&Z&Fzq &B", "<b>zq</b>"),
    *("<r>zq & more</r>", "http://zq.test/a", "zq bell\x07 _x0041_", "zq long" + " word" * 600),
    *("zq ab", "zq a*", "zq ?b", "zq a~c"),
]
DATES = (date(2025, 1, 1), date(2026, 1, 1), date(2026, 6, 1))


def checked(path, content, shown=TEXTS):
    """A workbook's values, once it is known to be well formed and to hold the texts as text."""
    path.write_bytes(content)
    for name, part in parts(path).items():
        root = etree.fromstring(part)
        active = root.iter("{*}f", "{*}formula", "{*}formula1", "{*}definedName", "{*}headerFooter")
        assert not [e for e in active if MARK in "".join(e.itertext())], name
        assert not root.findall(".//*[@TargetMode='External']"), name
    values = SavedWorkbook(path).values
    held = {value.strip() for value in values.values() if isinstance(value, str)}
    assert [text for text in shown if not any(text in each for each in held)] == []
    return values


def issued(folder, content, workspace, shown):
    """Checks an estimate and all that is made from it, and gives the estimate's values."""
    values = checked(path := folder / "estimate.xlsx", content, shown)
    for made in (
        export_values(path, workspace).workbook,
        basis_workbook(basis_of(path, workspace)),
        reconciliation_workbook(reconcile(path, path, None, workspace)),
    ):
        checked(folder / "issued.xlsx", made, shown)
    return values


def test_in_a_cost_plan(tmp_path):
    edition = publish(tmp_path / "team", {"q": outlook(TEXTS)})
    lines = [PlanLine(text, text, 1000, *DATES, 900, 1500, section=text) for text in TEXTS]
    risks = [PlanRisk(text, 0.5, 1000, trade=text) for text in TEXTS]
    setup = Setup(100, TEXTS[0], mark_ups=dict.fromkeys(TEXTS[:7], 0.01))
    made = cost_plan(edition, lines, TEXTS[7], risks, setup)
    issued(tmp_path, made, edition.workspace.folder, TEXTS)


def test_in_a_review_of_bids(tmp_path):
    bids = {text: bid(1 + number / 50) for number, text in enumerate(TEXTS)}
    table = tab(bids | {TEXTS[0]: bid(rock=0.01)})
    items = dict(zip(table["Item description"].unique(), TEXTS[5:], strict=False))
    review = review_letting(saved(tmp_path, table.replace(items)), confirm=None)
    checked(
        tmp_path / "review.xlsx", review_workbook(review), [t for t in TEXTS if t.isprintable()]
    )


@pytest.mark.slow
def test_in_the_templates_on_histories(tmp_path):
    team, texts = Importer(tmp_path), [t for t in TEXTS if t.isprintable() and len(t) < 99]
    lines = simulated_bids(30).drop(columns="own_price")
    names = dict(zip(sorted(set(lines["description"]) - {"Mobilization"}), texts, strict=False))
    lines = lines.replace(names | {"North": texts[0], "South": texts[4], "LS": '=zq"LS'})
    areas = np.random.default_rng(0).integers(1000, 9000, 30)
    costs = {f"Cost {text}": areas * (10 + n) for n, text in enumerate(texts[::-1])}
    buildings = pd.DataFrame({"Date": "2024-06-01", "Floor area": areas, **costs})
    team.add("indices", index_file(rising(24)))
    team.add("unitprices", lines.to_csv(index=False))
    team.add("subcosts", buildings.to_csv(index=False))
    edition = refresh(team.workspace).edition

    checked(tmp_path / "concept.xlsx", new_workbook("building-concept", edition), [MARK])

    book = openpyxl.load_workbook(io.BytesIO(new_workbook("highway-estimate", edition)))
    for row, item in enumerate([*texts, "Mobil*"], 6):
        for column, value in enumerate((item, 10, None, 5 if item == "Mobil*" else None), 1):
            book["Items"].cell(row, column).value = value
        book["Items"].cell(row, 1).data_type = "s"
    book.save(path := tmp_path / "pasted.xlsx")
    pasted = pinned_copy(path, workspace=team.workspace.folder).workbook
    shown = issued(tmp_path, pasted, team.workspace.folder, texts)
    described = [shown[Place("Items", row, 5)].strip() for row in range(6, 7 + len(texts))]
    assert described == [*texts, ""]
