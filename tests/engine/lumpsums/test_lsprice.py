"""LSPRICE with a schedule and a cap, from the import of a bid tab to the cell."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import costcast
from costcast.errors import InputError, UnavailableError
from costcast.workspace.refresh import refresh
from importer import Importer
from pages_client import Pages
from scheduled import ITEMS, contracts


def bid_tab(history):
    rows = []
    for number, (day, _, price, _, schedule) in enumerate(history.to_numpy()):
        lines = [(code, *ITEMS[code], quantity) for code, quantity in schedule.items()]
        lines.append(("0630-00", "Traffic Control", "LS", round(price, 2), 1))
        rows += [(f"C{number}", f"{day:%Y-%m-%d}", "Acme", *line) for line in lines]
    names = "Contract,Letting Date,Bidder,Item No,Description,Unit,Unit Price,Quantity"
    return pd.DataFrame(rows, columns=names.split(",")).to_csv(index=False)


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    """Edition 1 has lump sums alone, and edition 2 has their contracts' unit prices too."""
    importer, tab = Importer(tmp_path_factory.mktemp("schedules")), bid_tab(contracts(40))
    importer.add("lumpsums", tab)
    first = refresh(importer.workspace)
    importer.add("unitprices", tab)
    return importer, first, refresh(importer.workspace)


def price(team, formula="LSPRICE", item="Traffic Control", **named):
    asked = ("LSPRICE",) * (formula != "LSPRICE") + (item, 1e6, "2021-11")
    return costcast.calc(formula, *asked, workspace=team[0].workspace.folder, **named)


FLAGGED = {"items": list(ITEMS), "quantities": [9000, 1500, 5000, 200_000, 12_000]}


def test_a_refresh_takes_the_schedules_from_the_unit_prices(team):
    _, first, second = team
    old = first.edition.pin
    assert "No schedule was found for any of the 40 projects in lumpsums set" in first.notes[0]
    assert second.notes == []
    assert ("lumpsums", "set") in second.refitted
    assert price(team) == price(team, edition=old) == price(team, edition=old, **FLAGGED)
    assert price(team, **FLAGGED) > 1.3 * price(team)
    warnings = [
        row for row in price(team, "EXPLAIN", edition=old, **FLAGGED) if row[0] == "Warning"
    ]
    assert "learnt from no schedules" in warnings[0][2]


def test_a_pasted_schedule_may_have_headings_descriptions_and_lump_sums(team):
    names = [description.upper() for description, *_ in ITEMS.values()]
    items = ["Roadway", *names, None, "Traffic Control", "set/flagging", None]
    quantities = [None, *FLAGGED["quantities"][:-1], 5000, None, 1, 7000, None]
    assert price(team, items=items, quantities=quantities) == price(team, **FLAGGED)


@pytest.mark.parametrize("cap", ["", "$60,000"])
def test_the_page_takes_a_schedule_and_a_cap_as_the_formula_does(team, cap):
    pages, path = Pages(team[0].workspace), f"/{team[2].edition.pin}/lumpsums/set"
    rows = zip(ITEMS.items(), FLAGGED["quantities"], strict=True)
    pasted = "".join(f"{code}\t{name}\t{unit}\t{q:,}\r\n" for (code, (name, unit, _)), q in rows)
    form = {"size": "1,000,000", "date": "2021-11", "cap": cap, "decimal": "point"}
    pages.open(path, form | {"schedule": pasted})
    for level in ("P10", "P50", "P90"):
        expected = price(team, percentile=level, cap=60_000 if cap else None, **FLAGGED)
        assert f"<dt>{level}</dt><dd>{expected:,.0f}" in pages.text
    assert f"{{9000;1500;5000;200000;12000}}{', 60000' * bool(cap)})" in pages.text
    assert "Line 2: " in pages.open(path, form | {"schedule": "0202-10\t5\n0401-20\t"})
    assert "not as a percentage" in pages.open(path, form | {"cap": "0.05"})


def test_explain_shows_the_schedules_factor_the_unknown_items_and_the_cap(team):
    given = {"items": [*ITEMS, "Curb and Guter"], "quantities": [*FLAGGED["quantities"], 5]}
    table = price(team, "EXPLAIN", percentile=80, cap=5000, **given)
    rows = {row[0]: row[1:] for row in table}
    assert rows["Factor: Schedule"][0] == pytest.approx(price(team, **given) / price(team))
    factors = [value for name, (value, _) in rows.items() if name.startswith("Factor")]
    assert rows["Baseline"][0] * np.prod(factors) == pytest.approx(rows["P50"][0])
    assert rows["Before the cap"][0] == pytest.approx(price(team, percentile=80, **given))
    assert rows["Result"][0] == 5000
    assert rows["Not in the history"] == ["Curb and Guter", 'Did you mean "0609-30"?']
    assert "The past contracts of a lump sum lack 1 of the schedule" in str(table)


def test_no_percentile_passes_a_given_cap(team):
    levels, cap = [2, 25, 50, 75, 99], price(team, **FLAGGED)
    free, capped = (price(team, percentile=levels, cap=each, **FLAGGED) for each in (None, cap))
    assert capped == [[min(each, cap)] for (each,) in free] != free


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("Traffic Control, Max $5,000", 5000),
        ("set/TRAFFIC CONTROL (maximum $5,000.50)", 5000.5),
        ("Traffic Control, Min$900,000.00", 900_000),
    ],
)
def test_a_limit_in_the_items_name_holds_unless_a_cap_is_given(team, name, expected):
    assert price(team, item=name, percentile=[10, 90]) == [[expected]] * 2
    assert {row[0]: row[1] for row in price(team, "EXPLAIN", name)}["Result"] == expected
    assert price(team, item=name, cap=6000) == 6000


def test_a_cap_is_read_from_the_items_own_line_of_the_schedule(team):
    def with_line(name):
        return price(team, items=[*ITEMS, name], quantities=[*FLAGGED["quantities"], 1])

    assert with_line("0630-00 Traffic Control, Max$5,000.00") == 5000
    assert with_line("set/Traffic Control, Max$5,000.00") == 5000
    assert with_line("Railway Traffic Control, Max$5,000.00") > 50_000


def test_comparables_have_a_like_schedule_or_say_that_it_is_not_used(team):
    def usual_percentage(**given):
        return np.median([row[5] for row in price(team, "COMPARABLES", **given)[1:]])

    little_flagging = {"items": list(ITEMS), "quantities": [20_000, 3000, 9000, 500_000, 500]}
    assert usual_percentage(**FLAGGED) > 1.5 * usual_percentage(**little_flagging)
    old = price(team, "COMPARABLES", edition=team[1].edition.pin, **FLAGGED)
    assert old[0][-1] == "Schedule (not used)"


@pytest.mark.parametrize(
    ("given", "reason"),
    [
        ({"cap": 0.1}, "not as a percentage"),
        ({"items": ["0202-10", "Flagging"], "quantities": [1, None]}, "Line 2.*blank"),
        ({"items": ["Flagging"], "quantities": ["9 h"]}, "Line 1.*is text"),
        ({"items": ["Flagging"], "quantities": [-9]}, "Line 1.*zero or above"),
    ],
)
def test_bad_arguments_are_refused(team, given, reason):
    with pytest.raises(InputError, match=reason):
        price(team, **given)


def test_an_old_edition_takes_a_cap_and_refuses_a_schedule(tmp_path):
    release = shutil.copytree(Path(__file__).parents[2] / "released/format-1", tmp_path / "old")
    cases = json.loads((release / "numbers.json").read_bytes())
    case = next(each for each in cases if each["call"][0] == "LSPRICE")
    folder, cap = release / "workspace", np.mean(case["value"])
    found = costcast.calc(*case["call"], cap=cap, workspace=folder)
    assert np.allclose(found, np.minimum(case["value"], cap), rtol=1e-10)
    with pytest.raises(UnavailableError, match="earlier release, and cannot use a schedule"):
        costcast.calc(*case["call"][:4], items=["Curb"], quantities=[5], workspace=folder)
