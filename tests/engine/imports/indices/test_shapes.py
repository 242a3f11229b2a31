"""Index files as offices and estimators shape them: ids, several tables and sheets, years."""

from datetime import date

import pytest

from costcast.errors import InputError
from costcast.imports.indices.columns import NAMELESS
from costcast.imports.indices.index_file import read_indices
from costcast.tables.options import ReadOptions
from index_files import plain, read_text, workbook

ONE = {"2023-11": 100.5, "2023-12": 101.0, "2024-01": 102.5}
TWO = {"2023-11": 70.0, "2023-12": 71.5, "2024-01": 71.0}
YEARS = {"2021": 100.5, "2022": 101.0, "2023": 102.5}
QUARTERS = {"2023-Q3": 100.5, "2023-Q4": 101.0, "2024-Q1": 102.5}


def down(header, *series, before=""):
    rows = (",".join([before + p, *(str(s[p]) for s in series)]) for p in series[0])
    return "\n".join([header, *rows, ""])


def report(name, values):
    november, december, january = values.values()
    return (
        f"Producer prices\nSeries Id:,{name}\nNot Seasonally Adjusted\nSeries Title:,{name} works\n"
        f"Base Date:,198200\nYears:,2023 to 2024\n\nYear,Jan,Nov,Dec,Annual,HALF1\n"
        f"2023,,{november},{december},99,98\n2024,{january}(P),,,,\nP : Preliminary.\n\n"
    )


SHAPES = {
    "a report": (report("W1", ONE), {"W1": ONE}),
    "stacked reports": (report("W1", ONE) + report("W2", TWO), {"W1": ONE, "W2": TWO}),
    "a report with its changes": (
        report("W1", ONE) + "12-Month Percent Change\nSeries Id:,W1\n\nYear,Jan,Feb\n2024,2.5,3\n",
        {"W1": ONE},
    ),
    "an id in one cell": ("Series Id: W1\n" + down("Date,Value", ONE), {"W1": ONE}),
    "an id over two columns": ("Series Id:,W1\n\n" + down("Date,Value", ONE), {"W1": ONE}),
    "a name as a fact": ("Title,Steel\n\n" + down("Date,Value", ONE), {"Steel": ONE}),
    "ids under the header": (
        down(
            "Libellé,Acier,Codes,Verre,Codes\nidBank,0017,,0018,\n"
            "Dernière mise à jour,15/03/2024 08:45,,15/03/2024 08:45,\nPériode,,,,",
            ONE,
            dict.fromkeys(ONE, "A"),
            TWO,
            dict.fromkeys(ONE, "P"),
        ),
        {"0017": ONE, "0018": TWO},
    ),
    "years, quarters and months in one column": (
        "Title,Steel,Glass\nCDID,AB1,AB2\nPreUnit,,\nUnit,Index,Index\n"
        "Release date,18-02-2024,18-02-2024\nNext release,20 March 2024,20 March 2024\n"
        "Important notes,Weights change,\n2022,95,60\n2023,99,69\n2023 Q4,100.1,70.2\n"
        "2023 NOV,100.5,70\n2023 DEC,101,71.5\n2024 JAN,102.5,71\n",
        {"AB1": ONE, "AB2": TWO},
    ),
    "titles name stacked tables": (
        f"Our prices\n\nSteel\n{down('Date,Index', ONE)}\nGlass\n{down('Date,Index', TWO)}",
        {"Steel": ONE, "Glass": TWO},
    ),
    "titles of two lines": (
        f"Prices\nSteel\nper ton\n{down('Date,Price', ONE)}"
        f"\nGlass\nper pane\n{down('Date,Price', TWO)}",
        {"Steel, per ton": ONE, "Glass, per pane": TWO},
    ),
    "titles tell namesakes apart": (
        f"North\n{down('Date,Steel', ONE)}South\n{down('Date,Steel', TWO)}",
        {"North, Steel": ONE, "South, Steel": TWO},
    ),
    "headings name stacked tables": (
        f"{down('Date,Steel', ONE)}\n{down('Date,Glass', TWO)}",
        {"Steel": ONE, "Glass": TWO},
    ),
    "a table for each year": (
        "In 2023\nDate,Steel\n2023-11,100.5\n2023-12,101\n\nIn 2024\nDate,Steel\n2024-01,102.5",
        {"Steel": ONE},
    ),
    "tables side by side": (
        "Date,Steel,,Date,Glass\n2023-11,100.5,,2024-01,71\n2023-12,101,,2023-12,71.5\n"
        "2024-01,102.5,,2023-11,70\n",
        {"Steel": ONE, "Glass": TWO},
    ),
    "one table wrapped": (
        "Year,Index,Year,Index\n2021,100.5,2023,102.5\n2022,101,,\n",
        {NAMELESS: YEARS},
    ),
    "quarters over a table of years": (
        "Quarter,Index,Δ%\n1st Quarter 2024,102.5,1.49\n4th Quarter 2023,101,0.50\n"
        "3rd Quarter 2023,100.5,1.1\n\nYear,Average Index,Δ%\n2023,99,4.2\n2022,95,3\n",
        {NAMELESS: QUARTERS},
    ),
    "a table of weights below": (
        down("Date,Steel,Glass", ONE, TWO) + "\nMaterial,Share,Tons\nSteel,0.6,12\nGlass,0.4,3\n",
        {"Steel": ONE, "Glass": TWO},
    ),
    "months down": (
        "Month,2023,2024 (p),Average\nJan,,102.5,102\nNov,100.5,,100\nDec,101,,101\n"
        "Annual average,100.7,102.5,101\n% change,2,1.8,\n",
        {NAMELESS: ONE},
    ),
    "quarters down": (",2023,2024\nQ1,,102.5\nQ3,100.5,\nQ4,101,\n", {NAMELESS: QUARTERS}),
    "numbered quarters down": (
        "Quarter,2023,2024\n1,,102.5\n3,100.5,\n4,101,\n",
        {NAMELESS: QUARTERS},
    ),
    "months down for each trade": (
        "Trade,Month,2023,2024\nSteel,1,,102.5\nSteel,11,100.5,\nSteel,12,101,\n"
        "Glass,1,,71\nGlass,11,70,\nGlass,12,71.5,\n",
        {"Steel": ONE, "Glass": TWO},
    ),
    "Roman quarters": (
        "Year,I,II,III,IV\n2023,,,100.5,101\n2024,102.5,,,\n",
        {NAMELESS: QUARTERS},
    ),
    "numbered months across": (
        f"Year,1,2,3,4,5,6,7,8,9,10,11,12\n2023{',' * 11}100.5,101\n2024,102.5{',' * 11}\n",
        {NAMELESS: ONE},
    ),
    "series named like months": (down("series,Year,value", YEARS, before="M1,"), {"M1": YEARS}),
    "Spanish months": ("Año,Ene,Nov,Dic\n2023,,100.5,101\n2024,102.5,,\n", {NAMELESS: ONE}),
    "a year written once": (
        "Period,Steel\n2023 Nov,100.5\nDec,101\n2024 Jan,102.5\n",
        {"Steel": ONE},
    ),
    "a row for each year": (
        "Month,Steel\n2023\nNov,100.5\nDec,101\n2024\nJan,102.5\n",
        {"Steel": ONE},
    ),
    "a year as each table's title": (
        "2023\nMonth,Steel\nNov,100.5\nDec,101\n\n2024\nMonth,Steel\nJan,102.5\n",
        {"Steel": ONE},
    ),
    "years above months": (
        ",2023,,2024\n,November,Dezember,Januar\nSteel,100.5,101,102.5\nGlass,70,71.5,71\n",
        {"Steel": ONE, "Glass": TWO},
    ),
    "ordinal quarters": (
        "Year,Quarter,Index\n2023,3rd,100.5\n,4th,101\n2024,1st,102.5\n",
        {NAMELESS: QUARTERS},
    ),
    "quarters as ranges of months": (
        "Year,Jan-Mar,Jul-Sep,Oct to Dec\n2023,,100.5,101\n2024,102.5,,\n",
        {NAMELESS: QUARTERS},
    ),
    "flags and footnotes": (
        "TIME,2023-11,,2023-12,,2024-01,\nGEO,,,,,,\nSteel,100.5,,101,e,102.5,p\n"
        "Glass,70,,71.5,,71,\n\nFootnotes:\n1,Revised each year\np,provisional\n",
        {"Steel": ONE, "Glass": TWO},
    ),
    "a list of the series above": (
        "SERIES\nid,label,description\nV1,Steel,Steel bars\n\nOBSERVATIONS\n"
        + down("date,V1", ONE),
        {"V1": ONE},
    ),
    "percentages under each row": (
        "Item,2021,2022,2023\nSteel,100.5,101,102.5\n%,,0.5,1.5\nGlass,100.5,101,102.5\n%,,1,2\n",
        {"Steel": YEARS, "Glass": YEARS},
    ),
    "fiscal years": (down("Year,Steel", YEARS, before="FY"), {"Steel": YEARS}),
    "years down": (down("Year,Steel", YEARS) + "Average,101.3\n", {"Steel": YEARS}),
    "years across": ("Trade,2021,2022,2023*\nSteel,100.5,101,102.5\n", {"Steel": YEARS}),
    "ends of years": (
        "Date,Steel\n2021-12-31,100.5\n2022-12-31,101\n2023-12-31,102.5\n",
        {"Steel": YEARS},
    ),
    "years and days of publication": (
        "Year,Steel,Published\n2021,100.5,2022-02-01\n2022,101,2023-02-01\n2023,102.5,2024-02-01\n",
        {"Steel": YEARS},
    ),
    "years as periods of a long file": (
        down("LAST UPDATE,geo,TIME_PERIOD,OBS_VALUE", YEARS, before="06/02/24 23:00:00,AT,"),
        {NAMELESS: YEARS},
    ),
    "levels that look like years": (
        "Ano,Custo\n1971,1981\n1972,2053\n1973,2212\n1974,2401\n",
        {"Custo": {"1971": 1981, "1972": 2053, "1973": 2212, "1974": 2401}},
    ),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_shapes(tmp_path, shape):
    content, series = SHAPES[shape]
    assert plain(read_text(tmp_path, content)) == series


def test_titles_become_labels(tmp_path):
    assert read_text(tmp_path, SHAPES["stacked reports"][0]).labels["W2"] == "W2 works"
    assert read_text(tmp_path, SHAPES["ids under the header"][0]).labels["0018"] == "Verre"


@pytest.mark.parametrize("heading", ["id", "code", "Record ID", "Beleg", "#"])
@pytest.mark.parametrize("spelling", ["R{:03}", "{}", "a{0}f-{0}c"])
def test_an_id_for_each_row_is_no_series(tmp_path, heading, spelling):
    rows = [(name, *pair) for name, s in (("Steel", ONE), ("Glass", TWO)) for pair in s.items()]
    lines = [f"{spelling.format(n)},{name},{p},{v}" for n, (name, p, v) in enumerate(rows, 1)]
    content = "\n".join([f"{heading},what,when,cost", *lines])
    assert plain(read_text(tmp_path, content)) == {"Steel": ONE, "Glass": TWO}


def test_series_with_one_value_each_keep_their_names(tmp_path):
    content = "series,period,value\nW1,2024-01,1.5\nW2,2024-02,2.5\nW3,2024-03,3.5\n"
    assert list(read_text(tmp_path, content).series) == ["W1", "W2", "W3"]


REFUSED = [
    (down("Date,Index,Index", ONE, TWO), "no name of their own"),
    (down("Date,Steel,Steel", ONE, TWO), "no name of their own"),
    (down("Date,,", ONE, TWO).replace(",", ";"), "No header"),
    (f"{down('Date,Steel', ONE)}\n{down('Date,Value', TWO)}", "rows 6-9 has no name"),
    (f"{down('Date,Steel', ONE)}\n{down('Month,Steel', TWO)}", "two values for 2023-11"),
    ("Year,Steel\n2005-06,100\n2006-07,104\n", "'2005-06' is a fiscal year"),
    ("Month,2023,2024\nJul,100,112\nDec,105,117\nJan,106,118\n", "to be fiscal years"),
    ("Year,Q3,Q4,Q1,Q2\n2023,100,101,102,103\n", "to be fiscal years"),
    ("Year,Month,Value\nFY2024,Dec,101\nFY2024,Jan,102\n", "to be fiscal years"),
    ("Date,Steel\n2023 Dec,101\nJan,102\n2024 Feb,103\n", "'Jan' in row 3"),
    ("Date,Steel\nlatest,103\n2024-02,102\n2024-01,101\n", "'latest' in row 2"),
    ("Year,Period,Value\n2023,1,100\n2023,2,101\n", "Head the column 'Month' or 'Quarter'"),
    ("Year,K1,K2,K3,K4\n2022,100,101,102,103\n2023,104,105,106,107\n", "'K1' to 'K4' seem"),
    ("Year,Steel\n2021/22,100\n2022/23,104\n", "'2021/22' is a fiscal year"),
    ("Fiscal year,Quarter,Steel\n2023,1,100\n2023,2,104\n", "fiscal year"),
    ("Year,H1,H2\n2022,100,101\n2023,102,104\n", "half-year"),
    ("Year,Month,Value\n2022,tammi,100\n2022,helmi,101\n", "'tammi' in row 2 is not a month"),
    ("Year,Jan,Fbe,Mar\n2022,100,101,102\n", "'Fbe' in row 1"),
    ("Month,2022,2023\nJan,100,105\nFbe,101,106\nMar,102,107\n", "'Fbe' in row 3"),
    ("Year,Steel\n2021,100\n2O22,101\n2023,102\n", "'2O22' in row 3"),
    ("Trade,2021,2O22,2023\nSteel,100,101,102\n", "'2O22' in row 1"),
    (",Steel,,Glass,\nMonth,2022,2023,2022,2023\nJan,90,91,70,71\n", "columns are headed '2022'"),
    ("Month,2021,2022,2023,2023\nJan,90,91,70,71\n", "columns are headed '2023'"),
    ("Trade,Cost\nSteel,100\nGlass,70\n", "None of the columns"),
]


@pytest.mark.parametrize(("content", "cause"), REFUSED, ids=[cause for _, cause in REFUSED])
def test_refusals(tmp_path, content, cause):
    with pytest.raises(InputError, match=cause):
        read_text(tmp_path, content)


DAYS = [date(2023, 9, 1), date(2023, 12, 1), date(2024, 3, 1)]
CONTENTS = [
    ["Time series workbook"],
    ["Data Item Description", "Series ID", "Series Start", "Series End", "No. Obs."],
    ["Index ; Halls ; Perth ;", "A1", DAYS[0], DAYS[-1], 3],
    ["Index ; Roads ; Perth ;", "A2", DAYS[0], DAYS[-1], 3],
]


def described(*columns):
    """A sheet with each column's title, unit and id over its values."""
    labels = [None, "Unit", "Frequency", "Series Start", "No. Obs", "Series ID", *DAYS]
    filled = [[t, unit, "Quarter", DAYS[0], 3, code, *values] for t, unit, code, values in columns]
    return list(zip(labels, *filled, strict=True))


HALLS = "Index ; Halls ; Perth ;", "Index Numbers", "A1", QUARTERS.values()
ROADS = "Index ; Roads ; Perth ;", "Index Numbers", "A2", QUARTERS.values()
RISES = "Percentage Change ; Halls ; Perth ;", "Percent", "A3", (1.1, 0.5, 1.5)


def sheets(folder, **rows):
    return read_indices(workbook(folder / "a.xlsx", **rows), ReadOptions())


def test_rows_of_details_give_ids_and_labels(tmp_path):
    found = sheets(tmp_path, Index=CONTENTS, Data1=described(HALLS, RISES, ROADS))
    assert plain(found) == {"A1": QUARTERS, "A2": QUARTERS}
    assert found.labels == {"A1": "Halls", "A2": "Roads"}
    assert list(found.roles) == ["Series ID", "A1", "A3", "A2"]
    assert "Left out, rows 2-4 of the sheet 'Index': a table without index levels" in found.notes


def test_numbered_sheets_and_sheets_with_ids_are_read_together(tmp_path):
    both = {"A1": QUARTERS, "A2": QUARTERS}
    halls, roads, rises = map(described, (HALLS, ROADS, RISES))
    assert plain(sheets(tmp_path, Index=CONTENTS, Data1=halls, Data2=roads, Data3=rises)) == both
    assert plain(sheets(tmp_path, Halls=halls, Roads=roads)) == both


def test_a_list_of_tables_needs_no_option(tmp_path):
    listing = [["Table", "Updated", "Rows"], ["Steel", DAYS[0], 3], ["Glass", DAYS[1], 3]]
    data = [["Date", "Steel"], *ONE.items()]
    assert plain(sheets(tmp_path, Contents=listing, Prices=data)) == {"Steel": ONE}
    listing[0][0] = "Series"
    assert plain(sheets(tmp_path, Index=listing, Prices=data)) == {"Steel": ONE}


def test_sheets_that_differ_are_named(tmp_path):
    one, two = ([["Date", "Steel"], *values.items()] for values in (ONE, TWO))
    with pytest.raises(InputError, match=r"series of their own: North, South\. .*Sheet"):
        sheets(tmp_path, North=one, South=two)
    with pytest.raises(InputError, match=r"two values for 2023-11.*'Data1'.*'Data2'.*Sheet"):
        sheets(tmp_path, Data1=one, Data2=two)


def test_a_large_sheet_that_cannot_be_read_is_not_passed_over(tmp_path):
    weeks = [["Week", "Steel"], *([f"week {week}", 100 + week] for week in range(30))]
    with pytest.raises(InputError, match=r"sheet 'Prices'.*None of the columns"):
        sheets(tmp_path, Prices=weeks, Trial=[["Date", "Steel"], *ONE.items()])
