"""Files whose numbers are readable, and are not in the unit that an import takes them for."""

import pytest

from importer import Importer
from index_files import plain, read_text

BUILDINGS = (
    "Project,Year,Floor area,Structure,Roofing\n"
    "A,2010,1000,2000000,300000\nB,2015,3000,6000000,900000\nC,2022,1200,2500000,350000\n"
)
BIDS = "Contract,Date,Estimate,Low Bid,{}\nA1,2024-01-05,{},9e5,{}\nA2,2024-02-05,{},2e6,{}\n"
TAB = (
    "Contract 12\nBid Date: March 14 2024\nAmounts in thousands of dollars\n"
    "Item,Unit,Quantity,Bidder,Amount\nMobilization,LS,1,Acme,50\nAsphalt,TON,5000,Acme,600\n"
)
RATES = "Project,Year,Floor area,Structure,Roofing\n" + "".join(
    f"P{n},2020,{400 * (n + 1) ** 2},{2000 + 70 * (n % 4)},300\n" for n in range(9)
)


@pytest.fixture
def team(tmp_path):
    return Importer(tmp_path)


@pytest.mark.parametrize(
    ("kind", "content", "advice"),
    [
        ("subcosts", f"{BUILDINGS}Note: all costs in thousands of dollars\n", "($000)"),
        ("lumpsums", TAB, "($000)"),
        ("subcosts", f"Costs per m2 of floor area\n{BUILDINGS}", "multiply them by the area"),
        ("subcosts", RATES, "multiply them by the area"),
        ("subcosts", f"All costs in constant 2024 dollars\n{BUILDINGS}", "escalated twice"),
        ("subcosts", f"{BUILDINGS}Escalated to January 2025\n", "escalated twice"),
        ("bids", BIDS.format("Currency", 1000000, "USD", 2000000, "CAD"), "one currency"),
        ("bids", BIDS.format("County", "$1000000", "Ada", "€2000000", "Ada"), "one currency"),
        (
            "lumpsums",
            "Contract,Letting Date,Construction Cost,Mobilization\nA1,2024-01-05,1000000,90000\n"
            "A2,2024-02-05,2000000,5%\nA3,2024-02-05,500000,40000\n",
            "5% among its amounts",
        ),
    ],
)
def test_amounts_in_another_unit_stop_a_history(team, kind, content, advice):
    assert advice in team.refusal(kind, content)


@pytest.mark.parametrize("note", ["Note: traffic in thousands", "Costs are not adjusted"])
def test_a_note_on_something_else_does_not(team, note):
    assert team.add("subcosts", f"{BUILDINGS}{note}\n").amounts["roofing"][0] == 300000


def bids(numbers, heading, attribute):
    rows = (
        f"C{n},2024-03-{n % 28 + 1:02},{(size := 100000 * (n * 7 % 23 + 3))},"
        f"{size * (ratio := 0.8 + n * 11 % 29 / 80):.0f},{attribute(n, ratio)}\n"
        for n in numbers
    )
    return f"Contract,Letting Date,Estimate,Low Bid,{heading}\n" + "".join(rows)


def test_fractions_do_not_join_an_attribute_in_percent(team):
    team.add("bids", bids(range(8), "DBE goal", lambda n, _: f"{n % 5 + 3}%"))
    fractions = bids(range(8, 11), "DBE goal", lambda n, _: (n % 5 + 3) / 100)
    assert '"DBE goal" is about 0.06 here' in team.refusal("bids", fractions)


def test_a_leak_is_found_in_files_that_are_each_too_short_to_show_it(team):
    files = [bids(range(n, n + 6), "Score", lambda _, ratio: f"{ratio:.2f}") for n in (0, 6, 12)]
    assert "Score" in team.add("bids", *files[:2]).attributes
    assert "Score" not in team.add("bids", files[2]).attributes


@pytest.mark.parametrize(
    ("heading", "before", "after"),
    [
        ("Unit", "2015=100", "2020=100"),
        ("Base year", "2015", "2020"),
        ("Notes", "", "rebased to 2020=100"),
        ("Unit", "USD/t", "EUR/t"),
    ],
)
def test_a_series_whose_base_or_unit_changes_beside_it_is_refused(tmp_path, heading, before, after):
    rows = f"S,2019,110,{before}\nS,2020,112,{before}\nS,2021,104,{after}\nS,2022,110,{after}\n"
    with pytest.raises(ValueError, match=f"at row 4, to '{after}'"):
        read_text(tmp_path, f"series,period,value,{heading}\n{rows}")


def test_a_remark_on_the_base_year_s_own_row_changes_nothing(tmp_path):
    content = "Year,Steel,Notes\n2019,98,\n2020,100,2020=100\n2021,104,\n"
    assert plain(read_text(tmp_path, content)) == {"Steel": {"2019": 98, "2020": 100, "2021": 104}}
