"""Made-up index files: each layout gives the same series, or a message with the cause."""

import re
from functools import partial

import pytest

from costcast.errors import InputError
from costcast.imports.indices.columns import NAMELESS
from costcast.imports.indices.labels import read_labels
from costcast.tables.options import ReadOptions
from index_files import plain, read_text

STEEL = {"2023-Q3": 98.5, "2023-Q4": 1001.25, "2024-Q1": 1002.0}
GLASS = {"2023-Q3": 70.0, "2023-Q4": 71.5, "2024-Q1": 72.5}
BOTH = {"Steel": STEEL, "Glass": GLASS}
LONG = "series,period,value\n" + "".join(
    f"{name},{period},{value}\n"
    for name, values in BOTH.items()
    for period, value in values.items()
)
WIDE = "date,Steel,Glass\n2023-07-01,98.5,70\n2023-10-01,1001.25,71.5\n2024-01-01,1002,72.5\n"
ACROSS = "trade,2023-Q3,2023-Q4,2024-Q1\nSteel,98.5,1001.25,1002\nGlass,70,71.5,72.5\n"


@pytest.fixture
def read(tmp_path):
    return partial(read_text, tmp_path)


def each_line(content, change):
    return "".join(change(line) + "\n" for line in content.splitlines())


def with_column(content, heading, *cells):
    lines = zip(content.splitlines(), (heading, *cells), strict=True)
    return "".join(f"{line},{cell}\n" for line, cell in lines)


RESAVED = {
    "clean": lambda c: c,
    "old Mac line ends": lambda c: c.replace("\n", "\r"),
    "tabs": lambda c: c.replace(",", "\t"),
    "bars and spaces": lambda c: c.replace(",", " | "),
    "German": lambda c: "sep=;\n" + c.replace(",", ";").replace(".", ",").replace("100", "1.00"),
    "quoted": lambda c: each_line(c, lambda line: '"' + line.replace(",", '", "') + '"'),
    "title": lambda c: "Prices, by trade\n\nExported,2024-05-06\nBase year,2021\n\n" + c,
    "footnotes": lambda c: c + "\n,,\nAll figures provisional\nSource: our office, 2024\n",
    "empty rows": lambda c: c.replace("\n", "\n \n"),
    "margins": lambda c: each_line(c, lambda line: f",{line},"),
    "reversed columns": lambda c: each_line(c, lambda line: ",".join(line.split(",")[::-1])),
    "header again": lambda c: c + c,
    "units": lambda c: c.replace("\n", "\n,2021=100,2021=100\n", 1),
    "provisional": lambda c: c.replace("72.5", "72.5 (p)"),
}


@pytest.mark.parametrize("change", RESAVED)
@pytest.mark.parametrize("clean", [LONG, WIDE, ACROSS], ids=["long", "wide", "across"])
def test_resaved_copies(read, clean, change):
    assert plain(read(RESAVED[change](clean))) == BOTH


LAYOUTS = {
    "year written once": "Jahr;Quartal;Steel;Glass\n2023;III;98,5;70\n;IV;1001,25;71,5\n"
    "2024;I;1002;72,5\n",
    "French months": "Année;Mois;Steel;Glass\n2023;août;98,5;70\n2023;novembre;1 001,25;71,5\n"
    "2024;février;1 002;72,5\n",
    "quarters across years": "Item,Year,Q1,Q2,Q3,Q4,Annual\nSteel,2023,,,98.5,1001.25,550\n"
    "Steel,2024,1002,,,,\nGlass,2023,,,70,71.5,71\nGlass,2024,72.5,,,,\n",
    "years above quarters": ",2023,,,2024,,\ntrade,Q2,Q3,Q4,Q1,Q2,Q3\n"
    "Steel,,98.5,1001.25,1002,,\nGlass,,70,71.5,72.5,,\n",
    "Eurostat flags": "geo\\TIME_PERIOD\t2023-Q2 \t2023-Q3 \t2023-Q4 \t2024-Q1 \n"
    "Steel\t: \t98.5 \t1001.25 e\t1002 p\nGlass\t: c\t70 \t71.5 \t72.5 p\n",
    "compact months across": ACROSS.replace("-Q3", "08").replace("-Q4", "11").replace("-Q1", "02"),
    "ends of quarters": WIDE.replace("07-01", "09-30")
    .replace("10-01", "12-31")
    .replace("01-01", "03-31"),
    "name written once": re.sub(r"\w+(,2023-Q4|,2024)", r"\1", LONG),
    "names in two cases": LONG.replace("Steel,2023-Q3", "STEEL.,2023-Q3"),
    "unknown headings": LONG.replace("series,period,value", "What,When,How much"),
    "unknown extra column": with_column(LONG, "checked by", *"ababab"),
    "remarks": with_column(WIDE, "checked by", "Ann", "Bo", "Cy"),
    "provisional period": LONG.replace("2024-Q1", "2024-Q1 (p)"),
    "row counter": with_column(WIDE, "No.", 1, 2, 3),
    "total row": WIDE + "Total,2101.75,214\n",
    "total of a long file": LONG + "Total,,2315.75\n",
    "total of the rows": ACROSS + "Total,168.5,1072.75,1074.5\n",
    "year among quarters": LONG + "Steel,2023,550\n",
    "change column": with_column(WIDE, "Steel YoY", 1.5, -2, 3),
    "percent beside its namesake": with_column(WIDE, "Steel (%)", 1.5, 2, 3),
    "change by its group": ",Index,,Percent change\n" + with_column(WIDE, "12 months", 1, 2, 3),
    "change rows": with_column(LONG + "Steel,2024-Q1,0.1\n", "unit", *["I21"] * 6, "PCH_PRE"),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts(read, layout):
    assert plain(read(LAYOUTS[layout])) == BOTH


def test_annual_averages_and_missing_values_are_left_out_by_row(read):
    found = read(
        "Producer prices\n\nseries_id,year,period,value,footnote_codes\nWPU1,2023,M11,100.5,\n"
        "WPU1,2023,M12,101,\nWPU1,2023,M13,99,\n\nWPU1,2024,M01,-,P\n"
    )
    assert plain(found) == {"WPU1": {"2023-11": 100.5, "2023-12": 101}}
    assert [(row, reason.split(":")[0]) for row, reason in found.left_out] == [
        (1, "above the data"),
        (6, "a total or a yearly figure"),
        (8, "no value"),
    ]
    assert list(found.roles.values()) == [
        "series",
        "year",
        "month or quarter",
        "values",
        "not used",
    ]


def test_each_series_has_its_own_frequency_and_any_sign(read):
    rows = [f"2024-0{m}-01,{m / 2 - 1},{'.' if m % 3 != 1 else 100 + m}\n" for m in range(1, 8)]
    series = plain(read("DATE,Interest rate (%),gdp\n" + "".join(rows)))
    assert series["gdp"] == {"2024-Q1": 101, "2024-Q2": 104, "2024-Q3": 107}
    assert series["Interest rate (%)"] == {f"2024-0{m}": m / 2 - 1 for m in range(1, 8)}


def test_a_total_index_is_a_series(read):
    assert plain(read(ACROSS + "Total,80,81,82\n"))["Total"]["2024-Q1"] == 82


def test_a_lone_value_column_is_nameless(read):
    assert list(read("Month,Index\nJan-24,100\nFeb-24,101\n").series) == [NAMELESS]


def test_a_region_becomes_part_of_the_name(read):
    twice = with_column(LONG.replace("Glass", "Steel"), "region", *["North"] * 3, *["South"] * 3)
    assert plain(read(twice)) == {"Steel, North": STEEL, "Steel, South": GLASS}


def test_codes_name_and_words_label(read):
    found = read(with_column(LONG.replace("series", "name"), "code", *[1017] * 3, *[1311] * 3))
    assert plain(found) == {"1017": STEEL, "1311": GLASS}
    assert found.labels == {"1017": "Steel", "1311": "Glass"}


def test_options_name_the_columns(read):
    content = "a,b,from,to,low,high\nSteel,x1,2024-01,2024-02,1,2\nSteel,x2,2024-02,2024-03,3,4\n"
    with pytest.raises(InputError, match=r"2 of the columns.*the periods"):
        read(content)
    found = read(content, series_column="A", period_column="to", value_column="High")
    assert plain(found) == {"Steel": {"2024-02": 2, "2024-03": 4}}
    with pytest.raises(InputError, match=r"no column 'hi'.*'high'"):
        read(content, value_column="hi")


def dated(*dates):
    return "date,Steel\n" + "".join(f"{day},{100 + i}\n" for i, day in enumerate(dates))


REFUSED = [
    (with_column(WIDE, "Sand", 5, "ca. 6", "ca. 7"), "'ca. 6' in row 3"),
    (LONG + "Steel,2023-Q3,99\n", "two values for 2023-Q3: 98.5 in row 2 and 99 in row 8"),
    (LONG.replace("98.5", "ca. 98"), "'ca. 98' in row 2 is not a number"),
    (ACROSS.replace("71.5", "#REF!"), "'#REF!' in row 3 is not a number"),
    (ACROSS.replace("70,71.5,72.5", "ca. 70,ca. 71,ca. 72"), "'ca. 70' in row 3 is not a number"),
    (LONG.replace("Glass,2023-Q4", "Total works,2023-Q5"), "'2023-Q5' in row 6"),
    (ACROSS.replace("Q4", "Q5"), "'2023-Q5' in row 1"),
    (WIDE.replace("2023-10-01", ""), "'' in row 3 is not a month"),
    (LONG.replace("Glass,2024", ",2024"), "Row 7 has a value but nothing under 'series'"),
    (LONG.replace("1001.25", "1,001.25"), "Row 3 has more fields"),
    (LONG.replace("Glass,2024", '"Glass,2024'), "quotation mark"),
    (LONG.split("\n", 1)[1], "No header"),
    ("series,period,value\n", "no rows"),
    (dated("2024-01-22", "2024-01-29", "2024-02-05"), "weekly or daily"),
    (dated("2024-Q1", "2024-04", "2024-05"), "both months and quarters"),
    (dated(*(f"{y}-{q}" for y in (2023, 2024) for q in "1234")), "months or quarters"),
    ("date,Steel % change\n2024-01,1.5\n2024-02,2\n", "only changes"),
    ("12-Month Percent Change\nYear,Jan,Feb\n2024,1.5,2.5\n", "changes, not index levels"),
    ("series,period,value\n" + "".join(f"s{i},2024-01,1\n" for i in range(501)), "501 series"),
]


@pytest.mark.parametrize(("content", "cause"), REFUSED, ids=[cause for _, cause in REFUSED])
def test_refusals_name_the_file_and_the_cause(read, content, cause):
    with pytest.raises(InputError, match=f"^prices.csv: .*{cause}"):
        read(content)


@pytest.mark.parametrize(
    "content",
    [
        'series,label\nW1,"sand, gravel"\nW2,Façades\n',
        "Our labels\nMade by;us\n\nLabel;Code\nsand, gravel;W1\nFac\u0327ades;W2\n",
    ],
)
def test_labels(tmp_path, content):
    (path := tmp_path / "labels.csv").write_text(content, "utf-8")
    assert read_labels(path, ReadOptions()) == {"W1": "sand, gravel", "W2": "Façades"}


@pytest.mark.parametrize(
    ("content", "cause"),
    [("W1,sand\nW2,lime\n", "Head two columns"), ("series,label\nW1,sand\nW1,lime\n", "Row 3")],
)
def test_doubtful_labels_are_refused(tmp_path, content, cause):
    (path := tmp_path / "labels.csv").write_text(content, "utf-8")
    with pytest.raises(InputError, match=cause):
        read_labels(path, ReadOptions())


@pytest.mark.parametrize(("separator", "mark"), [("\t", "."), (";", "."), (";", ",")])
def test_indices_with_three_decimals_are_not_in_thousands(read, separator, mark):
    content = "date;Steel\n2024-01;362.064\n2024-02;363.100\n"
    steel = read(content.replace(".", mark).replace(";", separator)).series["Steel"]
    assert list(steel.values()) == [362.064, 363.1]
    with pytest.raises(InputError, match="Decimal mark"):
        read(content.replace("36", "1").replace(".", mark).replace(";", separator))
