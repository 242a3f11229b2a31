"""Files whose words change what their figures mean: whose they are, their unit or their base."""

import pytest

from costcast.imports.histories.scales import scale_of


def tab(first, *, title="", note=""):
    """The first prices total 100,000, and are the lowest."""
    return (
        f"Contract No. 24-07\nBid Date: 2024-03-14\n{title}"
        f",,,{first},,Acme Paving,,Bolt Construction,\n"
        "Description,Unit,Quantity,Unit Price,Total,Unit Price,Total,Unit Price,Total\n"
        "Mobilization,LS,1,5000,5000,7000,7000,9000,9000\n"
        "Asphalt,TON,1000,80,80000,88,88000,92,92000\n"
        f"Curb,LF,500,30,15000,33,16500,31,15500\n{note}"
    )


@pytest.mark.parametrize("author", ["Harlow-Finch", "Harbor Engineering Inc.", "HFL Inc."])
def test_an_estimate_under_its_authors_name_is_not_taken_for_the_low_bid(team, author):
    refusal = team.refusal("lumpsums", tab(author))
    assert author in refusal
    assert "add the word Estimate" in refusal
    assert team.add("lumpsums", tab(f"{author} Estimate")).amounts["mobilization"] == [7000]


def test_prices_that_add_up_to_the_stated_estimate_are_doubted(team):
    stated = tab("Finch Builders", title="Engineer's Estimate: $100000\n")
    assert "estimate's author" in team.refusal("bids", stated)


def test_a_contractor_in_first_place_is_the_low_bidder(team):
    assert team.add("lumpsums", tab("Crane Excavating")).amounts["mobilization"] == [5000]


def test_a_contractor_with_an_engineers_name_can_be_accepted(team):
    data = team.add("lumpsums", tab("Harbor Engineering"), accept=True)
    assert data.amounts["mobilization"] == [5000]


@pytest.mark.parametrize(
    ("name", "note"),
    [
        ("Crane Excavating*", "\n* Bid rejected as non-responsive\n"),
        ("Crane Excavating", "Note: Crane withdrew its bid.\n"),
    ],
)
def test_a_low_bid_that_a_footnote_rejects_stops_the_import(team, name, note):
    assert "add the word Rejected" in team.refusal("lumpsums", tab(name, note=note))
    marked = tab(f"{name} Rejected", note=note)
    assert team.add("lumpsums", marked).amounts["mobilization"] == [7000]


def test_a_note_on_rejections_that_names_nobody_passes(team):
    noted = tab("Crane Excavating", note="Note: Irregular bids may be rejected.\n")
    assert team.add("lumpsums", noted).amounts["mobilization"] == [5000]


HEAD = "Contract,Date,Estimate,Bidder,Bid Amount,Remarks\n"
SINGLES = "".join(f"C{n},2023-03-{n:02},{n}000,Acme,{n * 950},\n" for n in range(2, 22))
RIVALS = "C1,2023-03-01,1000,Bolt,1200,\nC1,2023-03-01,1000,Acme,900,\n"


@pytest.mark.parametrize("has_ids", [True, False])
def test_one_contract_with_two_bids_among_many_makes_a_tab(team, has_ids):
    rows = (HEAD + RIVALS + SINGLES).splitlines(keepends=True)
    data = team.add("bids", "".join(row if has_ids else row.partition(",")[2] for row in rows))
    assert sorted(data.amounts["low_bid"]) == [900, *(n * 950 for n in range(2, 22))]


def test_two_low_bids_for_one_contract_are_still_a_conflict(team):
    lows = HEAD.replace("Bid Amount", "Low Bid") + RIVALS + SINGLES
    assert "are both 'C1'" in team.refusal("bids", lows)


def test_a_corrected_losing_bid_does_not_become_the_low_bid(team):
    team.add("bids", HEAD + RIVALS + SINGLES)
    alone = HEAD + "C1,2023-03-01,1000,Bolt,1250,\n"
    assert "all the bids for its contract" in team.refusal("bids", alone)
    assert team.add("bids", HEAD + RIVALS.replace("900", "910")).amounts["low_bid"][0] == 910


def test_a_non_compliant_bid_is_passed_over_and_its_remark_is_no_attribute(team):
    data = team.add("bids", HEAD + RIVALS.replace("900,", "900,Non-compliant") + SINGLES)
    assert data.amounts["low_bid"][0] == 1200
    assert "Remarks" not in data.attributes


SCALES = {
    1000: (
        *("Roof ($000)", "Roof (£'000s)", "Roof $k", "Roof (x 1,000)", "Dach [TEUR]", "Roof k€"),
        *("Roof ($1,000)", "Roof (000s)", "All amounts in thousands of dollars", "Dach in Tsd. €"),
    ),
    10**6: ("Cost ($M)", "Cost, £m", "Cost (USD millions)", "Kosten Mio. EUR", "Cost (M€)"),
    1: (
        *("Length (m)", "Cost ($/m)", "Cost per $1,000", "Jobs over $2 million", "Amateur"),
        *("Estimate: $250,000", "A 5 million dollars", "Cost ($)", "Cost per 1,000 sf"),
    ),
}


@pytest.mark.parametrize("scale", SCALES)
def test_the_scale_that_a_heading_states(scale):
    assert [said for said in SCALES[scale] if scale_of(said) != scale] == []


@pytest.mark.parametrize(
    "head",
    [
        "Project,Year,GFA m2,Structure ($000),Roofing ($000)\n",
        "Costs in thousands of dollars\nProject,Year,GFA m2,Structure,Roofing\n",
    ],
)
def test_costs_in_thousands_are_stored_in_full(team, head):
    data = team.add("subcosts", head + "A,2020,1000,500.5,100\nB,2021,1200,640,130\n")
    assert data.amounts == {"structure": [500_500, 640_000], "roofing": [100_000, 130_000]}
    assert data.sizes == [1000, 1200]


def test_a_tab_in_thousands_is_scaled_once(team):
    head = HEAD.replace("Estimate", "Estimate ($000)").replace("Amount", "Amount ($000)")
    data = team.add("bids", head + RIVALS + SINGLES)
    assert (data.sizes[0], data.amounts["low_bid"][0]) == (1_000_000, 900_000)


def years(first, count=8):
    return "".join(f"{first + step},{100 + 3 * step}\n" for step in range(count))


@pytest.mark.parametrize(
    "between", ["New base 2015=100\n", "\nBase: 2015 = 100\nYear,Steel\n"], ids=["note", "table"]
)
def test_two_base_years_in_one_file_are_not_joined(team, between):
    file = f"Base: 2007 = 100\nYear,Steel\n{years(2007)}{between}{years(2015)}"
    assert "changes its base year" in team.refusal("indices", file)


def test_a_base_year_that_is_only_repeated_passes(team):
    team.add("indices", f"Base: 2007 = 100\nYear,Steel\n{years(2007, 4)}2007=100\n2011,113\n")
    assert team.series() == [100, 103, 106, 109, 113]
