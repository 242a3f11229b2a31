"""Changes are told from levels by their values, and macro series from price series."""

import numpy as np
import pandas as pd
import pytest

from costcast.errors import InputError
from costcast.imports.indices.columns import NAMELESS
from index_files import read_text

MONTHS = pd.period_range("2021-01", periods=42, freq="M")


def walk(seed, start=500.0):
    steps = np.random.default_rng(seed).normal(0.006, 0.003, len(MONTHS)).clip(0.0005)
    return pd.Series(start * np.exp(steps.cumsum()), MONTHS)


LEVEL = walk(0)
DECEMBER = LEVEL.reindex([pd.Period(f"{m.year - 1}-12", "M") for m in MONTHS]).to_numpy()
CHANGES = {
    "on the month": (100 * LEVEL.pct_change()).round(2),
    "on the year": (100 * LEVEL.pct_change(12)).round(1),
    "on the quarter": (100 * LEVEL.pct_change(3)).round(1),
    "in the year": (100 * (LEVEL / DECEMBER - 1)).round(2),
    "as a fraction": LEVEL.pct_change(),
    "as a rounded fraction": LEVEL.pct_change(12).round(3),
    "in points": LEVEL.diff().round(1),
    "with the year before as 100": (100 * LEVEL / LEVEL.shift(12)).round(1),
    "as a factor": (LEVEL / LEVEL.shift()).round(4),
    "as a factor to date": (LEVEL.iloc[-1] / LEVEL).round(4),
    "since an earlier base": (100 * (LEVEL / 490 - 1)).round(2),
}


@pytest.mark.parametrize("form", CHANGES)
@pytest.mark.parametrize("layout", ["columns", "no heading", "rows", "long"])
def test_changes_are_known_by_their_values(tmp_path, form, layout):
    frame = pd.DataFrame({"Teräs": LEVEL.round(1), "Muutos": CHANGES[form], "Lasi": walk(1)})
    frame = frame[12:].rename_axis("kk")
    content = {
        "columns": frame.to_csv(),
        "no heading": frame.to_csv().replace("Muutos", ""),
        "rows": frame.T.rename_axis("laji").to_csv(),
        "long": frame.reset_index().melt("kk", var_name="series").to_csv(index=False),
    }[layout]
    assert list(read_text(tmp_path, content).series) == ["Teräs", "Lasi"]


def test_a_name_is_the_same_with_or_without_rows_of_changes(tmp_path):
    frame = pd.DataFrame({"taso": LEVEL.round(1), "kk": CHANGES["on the month"]})
    long = frame.rename_axis("date").reset_index().melt("date").assign(series="Steel")
    found = read_text(tmp_path, long.to_csv(index=False))
    assert list(found.series) == ["Steel"]
    assert "a change" in found.left_out[-1][1]


@pytest.mark.parametrize(
    "column", ["12 meses (%),4.1,4.3,4.2", "Anual,4.1%,4.3%,4.2%", "Saldo,0.4,-0.2,0.9"]
)
def test_percentages_that_the_file_is_too_short_to_check(tmp_path, column):
    rows = zip(["Date,Index", "2024-01,500", "2024-02,501", "2024-03,503"], column.split(","))  # noqa: B905
    assert list(read_text(tmp_path, "\n".join(map(",".join, rows))).series) == [NAMELESS]


def test_small_prices_and_copies_on_another_base_stay(tmp_path):
    frame = pd.DataFrame(
        {
            "Steel": LEVEL.round(1),
            "Steel factor": (LEVEL / LEVEL.iloc[0]).round(3),
            "Steel rebased": (100 * LEVEL / LEVEL.iloc[0]).round(1),
            "Diesel with 19% VAT": walk(2, 0.6).round(2),
            "Steady": np.arange(100, 142),
            "Steady factor": np.arange(100, 142) / 100,
            "Frozen": 100,
        }
    )
    assert list(read_text(tmp_path, frame.rename_axis("Date").to_csv()).series) == list(frame)


def yearly(column):
    return "".join(map("{},{}\n".format, ["Year", *range(2020, 2024)], column.split(",")))


@pytest.mark.parametrize(
    "column",
    ["Steel (%),3.5,3.6,3.7,4", "Escalation,0.03,0.03,0.035,0.035", "Steel,0.03,0.08,0.1,0.02"],
)
def test_percentages_alone_are_refused(tmp_path, column):
    with pytest.raises(InputError, match="only percentages"):
        read_text(tmp_path, yearly(column))


@pytest.mark.parametrize("column", ["Escalation,1,1.03,1.11,1.2", "Diesel,2.55,3.29,4.99,4.21"])
def test_factors_and_small_prices_alone_are_read(tmp_path, column):
    assert len(read_text(tmp_path, yearly(column)).series) == 1


def wide(*headings, title=""):
    rows = (
        ",".join(
            [
                f"2024-0{m}",
                *(
                    f"{(5 if 'ate' in h or 'TB' in h else 90) + c + m * m / 7:.2f}"
                    for c, h in enumerate(headings)
                ),
            ]
        )
        for m in (1, 2, 3)
    )
    return "\n".join([title, ",".join(["Date", *headings]), *rows])


def long(header, *keys):
    rows = (f"{key},2024-0{m},{120 + n + m}" for n, key in enumerate(keys) for m in (1, 2))
    return "\n".join([header, *rows])


EUROSTAT, FLOW = "DATAFLOW,unit,coicop,geo,TIME_PERIOD,OBS_VALUE", "ESTAT:PRC_HICP_MIDX(1.0),I15"
CANADA = "GEO,Products and product groups,VECTOR,REF_DATE,VALUE"
MACRO = [
    (wide("CPIAUCSL", "GDPC1", "TB3MS"), {"CPIAUCSL": "cpi", "GDPC1": "gdp", "TB3MS": "rate"}, []),
    (wide("CPIAUCSL", "CPIAUCNS", "WPU081"), {"CPIAUCNS": "cpi"}, ["WPU081"]),
    (wide("cpi", "rate"), {"cpi": "cpi", "rate": "rate"}, []),
    (wide("Steel", "US CPI", title="Construction costs"), {"US CPI": "cpi"}, ["Steel"]),
    (wide("Steel", "CPI all items", title="CPI and more"), {"CPI all items": "cpi"}, ["Steel"]),
    (wide("Index", title="Consumer price index"), {NAMELESS: "cpi"}, []),
    ("Series Id:,CUUR0000SA0\n\nYear,Jan,Feb\n2024,308.4,310.3", {"CUUR0000SA0": "cpi"}, []),
    ("Title,CPI INDEX 00: ALL ITEMS\nCDID,D7BT\n2024 JAN,131.5\n2024 FEB,132", {"D7BT": "cpi"}, []),
    (
        "Tabelle: 61111-0002\nVerbraucherpreisindex für Deutschland;;;\n"
        ";;Verbraucherpreisindex;Veränderung zum Vorjahresmonat\n;;2020=100;in (%)\n"
        "2024;Januar;117,6;+2,9\n2024;Februar;118,1;+2,5\n__________\nStand: 13.03.2024\n",
        {"Verbraucherpreisindex": "cpi"},
        [],
    ),
    (long(EUROSTAT, f"{FLOW},CP00,AT"), {NAMELESS: "cpi"}, []),
    (long(EUROSTAT, f"{FLOW},CP00,AT", f"{FLOW},CP01,AT"), {"CP00": "cpi"}, []),
    (
        long(CANADA, "Canada,All-items,v41690973", "Canada,Food,v2", "Yukon,All-items,v3"),
        {"v41690973": "cpi"},
        [],
    ),
    (long("Country,Indicator,Date,Value", "Chile,Consumer price index"), {NAMELESS: "cpi"}, []),
    (
        "Classification (COICOP),,All-items HICP\n\nTIME,2024-01,2024-02\nAustria,131.1,131.9\n",
        {NAMELESS: "cpi"},
        [],
    ),
    (long(EUROSTAT, f"{FLOW},CP0432,AT"), {}, [NAMELESS]),
    (wide("Rate"), {}, ["Rate"]),
    (wide("CPI", "Rate"), {"CPI": "cpi"}, ["Rate"]),
    (wide("CPI", title="Construction Price Index (CPI)"), {}, ["CPI"]),
    (wide("All items", "Steel", title="Highway bid prices"), {}, ["All items", "Steel"]),
    (wide("Index", title="Building costs, deflated by the CPI"), {}, [NAMELESS]),
    (wide("CPI carpets", "GDP deflator"), {}, ["CPI carpets", "GDP deflator"]),
    (wide("CPI all items less food"), {}, ["CPI all items less food"]),
    (wide("Tools", title="Consumer price index"), {}, ["Tools"]),
]


@pytest.mark.parametrize(("content", "macro", "prices"), MACRO, ids=range(len(MACRO)))
def test_macro_series(tmp_path, content, macro, prices):
    found = read_text(tmp_path, content)
    assert (found.macro, [name for name in found.series if name not in macro]) == (macro, prices)


def test_consumer_prices_of_two_countries_are_refused(tmp_path):
    with pytest.raises(InputError, match="could be the cpi: 'AT', 'DE'"):
        read_text(tmp_path, long(EUROSTAT, f"{FLOW},CP00,AT", f"{FLOW},CP00,DE"))
