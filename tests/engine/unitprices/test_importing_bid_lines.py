"""Bid tabs into a journal of unit prices."""

import csv
import io
from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest

from costcast import limits
from costcast.imports.histories import history_file
from costcast.imports.histories.roles import Choices
from costcast.imports.history_import import preview_histories
from costcast.imports.pending import Decisions, common_obstacle
from costcast.imports.undo import remove, undo
from costcast.unitprices.bid_lines import bid_table
from costcast.unitprices.reader import read_bid_tab
from costcast.workspace.journal_tables import holding, revision_rows, table_of
from importer import Importer
from needs import shared

KIND = "unitprices"
ITEMS = [
    ("1001", "Mobilization, Max$9,000.00", "LS", 1, 9000),
    ("0202", "Excavation", "CY", 500, 12),
    ("0401", "Asphalt", "TON", 800, 90),
    ("0609", "Curb", "LF", 300, 25),
    ("0627", "Striping", "LF", 4000, 0.5),
]
BIDDERS = {"Acme Inc": 1, "Birch LLC": 1.25, "Engineer's Estimate": 1.5}


def tab(contract="A-1", day="2024-03-01", scale=1, items=ITEMS):
    rows = [
        (
            contract,
            day,
            "Kent",
            10 * number,
            code,
            text,
            unit,
            quantity,
            name,
            price * factor * scale,
        )
        for number, (code, text, unit, quantity, price) in enumerate(items, 1)
        for name, factor in BIDDERS.items()
    ]
    names = "Contract,Letting Date,County,Line,Item No,Description,Unit,Quantity,Bidder,Unit Price"
    return pd.DataFrame(rows, columns=names.split(","))


def text(*tabs):
    return pd.concat(tabs).to_csv(index=False)


def plain(data):
    return bid_table(data).astype(object).where(lambda table: table.notna(), None)


@pytest.fixture
def importer(tmp_path):
    return Importer(tmp_path)


@pytest.fixture
def stored(importer):
    importer.add(KIND, text(tab()))
    return importer


def test_every_bid_is_kept_with_its_code_its_rank_and_the_estimate(stored):
    table = plain(stored.data(KIND))
    assert len(table) == 10
    assert table.iloc[3].tolist() == [
        *("A-1", pd.Timestamp("2024-03-01"), "20", "0202", "Excavation", "CY", 500),
        *("Birch LLC", 2, 15, 18, "Kent"),
    ]
    assert table["description"][0] == "Mobilization, Max"
    assert stored.data(KIND).sizes == [96_500]
    assert holding(stored.journal(KIND)) == "10 bid lines in 1 contract to 2024-03-01"


def test_bidders_across_give_the_same_lines(stored, tmp_path):
    keys = [name for name in tab() if name not in ("Bidder", "Unit Price")]
    across = tab().pivot(index=keys, columns="Bidder", values="Unit Price")
    (tmp_path / "across.csv").write_text(across.add_suffix(" Unit Price").to_csv())
    found = plain(read_bid_tab(tmp_path / "across.csv").data)
    assert found.equals(plain(stored.data(KIND)))


@pytest.mark.parametrize("first", [1, 101])
def test_counted_item_numbers_are_no_codes(importer, first):
    numbered = tab().drop(columns="Line").assign(**{"Item No": np.arange(15) // 3 + first})
    table = plain(importer.add(KIND, text(numbered)))
    assert table.loc[2, ["line", "item", "description"]].tolist() == [
        *(str(first + 1), "Excavation", None)
    ]


def test_a_tab_without_codes_takes_those_of_the_history(stored):
    table = plain(stored.add(KIND, text(tab("A-2", scale=1.1).drop(columns="Item No"))))
    assert table["item"][10:].tolist() == table["item"][:10].tolist()


def test_the_plain_table_may_have_codes_alone_and_no_bidders(importer):
    rows = [
        f"{contract},2024-03-01,{code},{unit},{quantity},{rank},{price * rank},{price + 1}\n"
        for contract in range(200)
        for code, _, unit, quantity, price in ITEMS
        for rank in (1, 2)
    ]
    heads = "contract,letting_date,item,unit,quantity,bidder_rank,unit_price,own_price\n"
    table = plain(importer.add(KIND, heads + "".join(rows)))
    assert len(table) == 2000
    assert table.iloc[3].tolist()[2:] == ["2", "0202", None, "CY", 500, None, 2, 24, 13]


def test_an_item_that_comes_twice_is_two_lines(importer):
    table = plain(importer.add(KIND, text(tab(items=[*ITEMS, ITEMS[1]]))))
    assert table["line"][table["item"] == "0202"].tolist() == ["20", "20", "60", "60"]


@pytest.mark.parametrize(("column", "cell"), [("Description", "Excav."), ("Line", 999)])
def test_bids_share_a_line_by_its_number_or_else_by_its_item(stored, tmp_path, column, cell):
    rows = tab()
    rows.loc[4, column] = cell
    (tmp_path / "odd.csv").write_text(text(rows))
    assert read_bid_tab(tmp_path / "odd.csv").data.lines == stored.data(KIND).lines


def test_amounts_give_the_unit_prices_and_a_rejected_bid_is_left_out(importer):
    rows = tab().assign(Amount=lambda t: t["Quantity"] * t["Unit Price"]).drop(columns="Unit Price")
    rows = rows.replace("Acme Inc", "Acme Inc (rejected)")
    table = plain(importer.add(KIND, text(rows)))
    assert table.loc[1, ["bidder", "bidder_rank", "unit_price"]].tolist() == ["Birch LLC", 1, 15]


def test_a_list_of_contracts_is_refused(importer):
    listed = "Contract,Letting Date,Estimate,Low Bid\nA,2024-03-01,100000,90000\n"
    assert "a row for each pay item" in importer.refusal(KIND, listed)


def test_what_data_show_writes_imports_as_the_same(stored, tmp_path):
    shown = io.StringIO()
    csv.writer(shown).writerows(table_of(stored.data(KIND)))
    (tmp_path / "shown.csv").write_text(shown.getvalue())
    assert read_bid_tab(tmp_path / "shown.csv").data.lines == stored.data(KIND).lines


def test_the_same_file_again_stores_nothing(stored):
    stored.add(KIND, text(tab()))
    assert len(stored.journal(KIND).entries) == 1


def test_a_contract_imported_again_replaces_its_lines_and_can_be_undone(stored):
    stored.add(KIND, text(tab("A-2", scale=1.1)))
    before, corrected = stored.data(KIND), tab(items=[*ITEMS[:4], ("0630", "Signs", "EA", 4, 100)])
    corrected.loc[4, "Unit Price"] = 16
    table = plain(stored.add(KIND, text(corrected)))
    assert table["item"][8] == "0630"
    assert table[10:].equals(plain(before)[10:])
    assert [row[1:] for row in revision_rows(stored.journal(KIND))[1:4]] == [
        ["A-1", "quantity on line 50 (Striping)", 4000, "none"],
        ["A-1", "quantity on line 50 (Signs)", "none", 4],
        ["A-1", "the price of Birch LLC on line 20 (Excavation)", 15, 16],
    ]
    undo(stored.journal(KIND), None)
    assert stored.data(KIND) == before
    remove(stored.journal(KIND))
    assert stored.journal(KIND).data() is None


def test_a_blank_erases_nothing(stored):
    before, bare = stored.data(KIND), tab().drop(columns=["Item No", "County"])
    bare = bare[bare["Bidder"] != "Engineer's Estimate"]
    # Without its asphalt, the second bid would be the lowest.
    bare.loc[[3, 7], "Unit Price"] = np.nan
    after = stored.add(KIND, text(bare))
    assert (after.lines, after.sizes) == (before.lines, before.sizes)
    assert len(revision_rows(stored.journal(KIND))) == 1


def test_a_contract_that_is_let_again_is_another(stored):
    assert stored.add(KIND, text(tab(day="2024-06-07", scale=0.9))).ids == [
        *("A-1", "A-1 (2024-06-07)")
    ]


def test_two_colleagues_imports_both_survive(stored):
    first, second = (
        stored.preview(KIND, text(tab(name, scale=k))) for name, k in (("B", 2), ("C", 3))
    )
    first.save()
    second.save()
    table = plain(stored.data(KIND))
    assert table.groupby("contract")["unit_price"].first().to_dict() == {
        "A-1": 9000,
        "B": 18_000,
        "C": 27_000,
    }


OTHER_ITEMS = [(f"07{n}0", f"Pipe, {n} inch", "LF", 100 * n, 100) for n in range(1, 5)]
NEXT_MONTH = (date.today() + timedelta(60)).replace(day=3)


@pytest.mark.parametrize(
    ("file", "finding"),
    [
        (text(tab("B", scale=100)), "about 100 times higher than the history's"),
        (text(tab("B", scale=0.001)), "about 1,000 times lower than the history's"),
        (text(tab("B", day=NEXT_MONTH)), "which is after today"),
        (text(tab("B", day="2094-03-01")), "which is after today"),
        (text(tab(items=OTHER_ITEMS)), "Another contract would replace A-1"),
        (text(tab(items=ITEMS[:4])), "would lose 1 stored line, such as line 50 (Striping)"),
        (text(tab()[lambda rows: rows["Bidder"] != "Birch LLC"]), "keep only 1 of its 2"),
        (text(tab("B", scale=2))[:-6], "seems to be cut off"),
        (text(tab("B")), "would count twice"),
    ],
    ids=lambda value: "" if "\n" in value else value,
)
def test_a_file_that_looks_wrong_stops_until_it_is_accepted(stored, file, finding):
    assert finding in stored.refusal(KIND, file)
    stored.add(KIND, file, accept=True)
    assert stored.last.is_news


def test_another_agencys_tab_stops_even_with_the_same_codes(importer):
    def items(work, numbers):
        return [(f"07{n:02}", f"{work}, type {n}", "LF", 100 + n, 50) for n in numbers]

    importer.add(KIND, text(tab(items=items("Pipe", range(60)))))
    refusal = importer.refusal(KIND, text(tab("B", items=items("Fence", range(20)))))
    assert "The history has none of the file's 20 pay items" in refusal
    assert "import them under a name of their own" in refusal
    importer.add(KIND, text(tab("B", items=items("Pipe", range(55, 99)))))


def test_north_carolinas_tab_does_not_join_michigans(importer):
    folder = shared("data/formats/bid_tabs")
    importer.add(KIND, folder / "michigan_2024-02-09.xlsx")
    assert "another agency's" in importer.refusal(KIND, folder / "north_carolina_2024-05-07.xls")
    importer.add(KIND, folder / "michigan_2015-10-07.xlsx")


def test_an_estimate_in_other_units_stops_even_a_first_import(importer):
    rows = tab()
    rows.loc[2::3, "Unit Price"] /= 1000
    assert "the estimate's prices are about 667 times lower" in importer.refusal(KIND, text(rows))


def test_penny_and_unbalanced_bids_pass(stored):
    rows = tab("B")
    rows.loc[::3, "Unit Price"] = [95_000, 0.01, 0.01, 0.01, 0.01]
    assert plain(stored.add(KIND, text(rows)))["unit_price"][12] == 0.01


def test_the_limit_counts_the_whole_history(stored, monkeypatch):
    monkeypatch.setattr(limits, "BID_LINES", 15)
    refusal = stored.refusal(KIND, text(tab("B", scale=2)), accept=True)
    assert "would hold 20 bid lines, and the limit is 15" in refusal


def test_one_reading_feeds_three_kinds_as_three_imports_would(importer, monkeypatch):
    path, kinds = (
        shared("data/formats/bid_tabs/michigan_2024-02-09.xlsx"),
        [KIND, "lumpsums", "bids"],
    )
    alone, opened = [importer.preview(kind, path).data for kind in kinds], []
    open_sheets = history_file.open_sheets
    monkeypatch.setattr(history_file, "open_sheets", lambda *a: opened.append(a) or open_sheets(*a))
    imports = preview_histories(importer.workspace, kinds, "set", [path], Choices(), Decisions())
    assert ([each.data for each in imports], len(opened)) == (alone, 1)


def test_a_kind_that_cannot_be_fed_stops_them_all(importer):
    (path := importer.folder / "tab.csv").write_text(text(tab().drop(index=range(2, 15, 3))))
    kinds = [KIND, "bids"]
    imports = preview_histories(importer.workspace, kinds, "set", [path], Choices(), Decisions())
    assert str(common_obstacle(imports)).startswith("For bids: ")


def test_a_real_letting_matches_the_published_record():
    read = read_bid_tab(shared("data/formats/bid_tabs/michigan_2024-12-06.xlsx"))
    day = [("letting_date", "==", pd.Timestamp("2024-12-06"))]
    record = pd.read_parquet(shared("data/items/michigan.parquet"), filters=day)
    bids = read.bids.astype({"line": int, "contract": str})
    both = record.merge(bids, on=["contract", "line", "bidder_rank"])
    assert (len(both), read.doubts) == (len(record), [])
    assert both["unit_price_x"].equals(both["unit_price_y"])
    np.testing.assert_allclose(both["own_price"], both["engineers_unit_price"], atol=1e-4)


def test_north_carolinas_tab_gives_codes_and_whole_descriptions():
    bids = read_bid_tab(shared("data/formats/bid_tabs/north_carolina_2024-05-07.xls")).bids
    assert bids.loc[90, ["line", "item", "description", "County"]].tolist() == [
        *("31", "6071050000-E", '**" SKIMMER (2-1/2")', "BUNCOMBE")
    ]
