"""Files that give only some values of projects that the history holds."""

import pytest

from costcast.errors import InputError

CONTRACTS = "ID,Date,Low Bid,Mobilization,Traffic Control\nA,2024-01-31,9000,500,300\n"


@pytest.mark.parametrize(
    ("kind", "heading", "name"),
    [
        ("lumpsums", "Mobilization", "mobilization"),
        ("bids", "Low Bid", "low_bid"),
        ("subcosts", "Roofing", "roofing"),
    ],
)
def test_a_known_project_needs_only_its_id_and_one_price(read, kind, heading, name):
    file = f"ID,{heading}\nA,700\nB,800\n"
    with pytest.raises(InputError, match="No column"):
        read(kind, file)
    read(kind, file, known=["A"])
    assert (read.ids, read.dates, read.sizes, read.size_name) == (["A"], [None], [None], "")
    assert read.amounts == {name: [700]}
    assert list(read.file.left_out.values()) == [[3]]


@pytest.mark.parametrize("kind", ["lumpsums", "bids", "subcosts"])
def test_a_correction_may_hold_no_price(read, kind):
    assert read(kind, "ID,Lanes\nA,4\n", known=["A"]).attributes == {"Lanes": [4]}


@pytest.mark.parametrize(
    ("file", "size"),
    [
        ("ID,Low Bid,Mobilization,Traffic Control\nA,9500,500,300\n", 8700),
        ("ID,Low Bid,Mobilization,Traffic Control\nA,9500,500,\n", None),
        ("ID,Low Bid,Mobilization\nA,9500,500\n", None),
    ],
)
def test_a_size_is_derived_only_from_all_of_its_parts(read, file, size):
    read("lumpsums", CONTRACTS)
    assert read("lumpsums", file, known=["A"]).sizes == [size]


def test_a_size_from_the_low_bid_does_not_replace_one_from_the_estimate(read):
    read("lumpsums", "ID,Date,Estimate,Mobilization\nA,2024-01-31,9000,500\n")
    assert read("lumpsums", "ID,Low Bid,Mobilization\nA,8000,600\n", known=["A"]).sizes == [None]
