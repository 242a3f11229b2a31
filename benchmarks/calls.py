"""Time every formula through every interface: `python benchmarks/calls.py [FORMULA ...]`.

Each is timed on 1, 100 and 1,000 rows, and a total also on 10,000 lines, or on as many as it takes.
Each timed call has rows that no earlier call had, so no cache of answers is at work, except in
LibreOffice, which recalculates one sheet. The UDF figures leave out Excel and COM.
"""

import random
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median
from typing import Any

import pandas as pd
import xlsxwriter
from xlsxwriter.utility import xl_range

import costcast
from bench import BID_LINES, DATA, PLACES, megabytes, milliseconds, real_home, watched
from calc_host import Calc
from commands import command, environment
from costcast.editions.pins import Pins
from costcast.formulas.declarations import FORMULAS
from costcast.limits import RISK_LINES
from costcast_addin.client import Client
from costcast_addin.excel import udfs
from costcast_addin.excel.modules import build_stamp
from risk_oracle import random_plan

SIZES, TOTAL_LINES, REPEATS = (1, 100, 1000), 10_000, 3
# EXPLAIN and COMPARABLES are timed on these formulas.
SUBJECTS = {"EXPLAIN": ["ESCALATETOTAL", "LSPRICE", "UNITPRICE"], "COMPARABLES": ["LSPRICE"]}
# Windows allows no longer command line.
_COMMAND_CHARACTERS = 32_000
RECALCULATE = """
result = []
for path in paths:
    document = load(path)
    start = time.perf_counter()
    document.calculateAll()
    result.append(1000 * (time.perf_counter() - start))
    assert not document.Sheets[0].getCellByPosition(0, 0).getError(), path
    document.close(True)
"""
draw = random.Random(9)


def column(rows: int, make: Callable[[], object]) -> list[list[object]]:
    return [[make()] for _ in range(rows)]


def days(rows: int, first: int, span: int) -> list[list[object]]:
    return column(rows, lambda: float(first + draw.randrange(span)))


class Inputs:
    """For each formula, its arguments for so many rows. Projects are real, with every attribute."""

    def __init__(self, home: Path) -> None:
        edition = Pins(home / "workspace").edition()
        self.pin, self._models = edition.pin, edition.histories
        self._trades = [trade.name for trade in edition.catalogue.trades]
        self._roads = pd.read_csv(DATA / "bids/michigan.csv")
        self._buildings = pd.read_csv(DATA / "buildings/cambridge.csv")
        bids = pd.read_parquet(BID_LINES).query("bidder_rank == 1 and quantity * unit_price > 0")
        self._bid_lines = bids.assign(name=bids["item"] + " (" + bids["unit"] + ")")

    def of(self, case: str, rows: int) -> list[Any]:
        """A case is a formula's name, and after EXPLAIN or COMPARABLES that of its subject."""
        formula, _, subject = case.partition(" ")
        if subject:
            return [subject, *self.of(subject, rows)]
        cost = column(rows, lambda: draw.uniform(3e5, 1e7))
        match formula:
            case "COSTRISK" | "COSTCHANCE" | "COSTDRIVERS":
                plan = random_plan(draw.randrange(10**6), self._trades, "2023-Q2", rows, 10, 3)
                return [*plan, 1e6 * rows if formula == "COSTCHANCE" else 0.8]
            case "LSPRICE" | "SUBCOSTS" | "BIDRATIO" | "BIDCHANCE":
                return self._projects(formula, rows, cost)
            case "UNITPRICE" | "BIDTOTAL":
                lines = self._bid_lines.sample(rows, random_state=draw.randrange(10**6))
                schedule = (lines[[name]].to_numpy().tolist() for name in ("name", "quantity"))
                return [*schedule, 45500.0 + draw.randrange(400), None, None, 0.8]
            case "LOCATIONFACTOR":
                return [column(rows, lambda: draw.choice(list(PLACES))) for _ in range(2)]
            case _:
                return self._lines(formula, rows, cost)

    def _lines(self, formula: str, rows: int, cost: list[Any]) -> list[Any]:
        trade, start = column(rows, lambda: draw.choice(self._trades)), days(rows, 45400, 1500)
        line, end = [cost, trade, days(rows, 43500, 1700), start], days(rows, 46950, 700)
        clause = [0.2, [draw.sample(self._trades, 2)], [[0.5, 0.3]]]
        return {
            "ESCALATE": [*line, 0.8, end],
            "PRICEINDEX": [trade, start, 0.8],
            "ESCALATETOTAL": [*line, 0.8, end],
            "ESCALATEFLOW": [*line, end, 0.8, "s-curve"],
            "PRICEADJUST": [cost, *clause, days(rows, 43500, 800), days(rows, 44400, 800)],
        }[formula]

    def _projects(self, formula: str, rows: int, cost: list[Any]) -> list[Any]:
        dates = days(rows, 45850, 400)
        if formula == "SUBCOSTS":
            model = self._models.find("subcosts", "cambridge")
            areas = column(rows, lambda: draw.uniform(2e3, 2e5))
            return ["cambridge", areas, dates, *self._known(model, self._buildings, rows)]
        if formula == "LSPRICE":
            model = self._models.find("lumpsums", "minor traffic devices")
            return [model.item, cost, dates, *self._known(model, self._roads, rows)]
        model, _ = self._models.find_by_type("bids", None)
        bounds = [None, None] if formula == "BIDCHANCE" else []
        return [cost, "michigan/", dates, *bounds, *self._known(model, self._roads, rows)]

    @staticmethod
    def _known(model: Any, table: pd.DataFrame, rows: int) -> list[Any]:
        names = [each.name for each in model.predictor.attributes if each.name in table]
        picked = table[names].sample(rows, replace=True, random_state=draw.randrange(10**6))
        return [[names], picked.astype(object).where(picked.notna(), None).to_numpy().tolist()]


def cases(names: list[str]) -> Iterator[tuple[str, int]]:
    """Each case, with each number of rows that it is timed on."""
    for name in names:
        for subject in SUBJECTS.get(name, [name]):
            formula, case = FORMULAS[subject], name if subject == name else f"{name} {subject}"
            if "plan" in (argument.name for argument in formula.arguments):
                sizes = (*SIZES, RISK_LINES)
            elif formula.is_total or formula.lines:
                sizes = (*SIZES, TOTAL_LINES)
            else:
                sizes = SIZES if subject == name else SIZES[:1]
            yield from ((case, rows) for rows in sizes)


def typed(value: Any) -> str:
    if isinstance(value, list):
        return "{" + ";".join(",".join(f'"{typed(c)}"' for c in row) for row in value) + "}"
    return "" if value is None else str(value).replace(";", " ").replace('"', "")


def write_sheet(path: Path, formula: str, arguments: list[Any], answer: Any) -> Path:
    with xlsxwriter.Workbook(path) as book:
        sheet, data, texts, left = book.add_worksheet(), book.add_worksheet("Data"), [], 0
        for value in arguments:
            rows = value if isinstance(value, list) else [[value]]
            for place, row in enumerate(rows):
                data.write_row(place, left, row)
            right = left + len(rows[0])
            texts.append(
                "" if value is None else f"Data!{xl_range(0, left, len(rows) - 1, right - 1)}"
            )
            left = right
        height, width = (len(answer), len(answer[0])) if isinstance(answer, list) else (1, 1)
        sheet.write_array_formula(0, 0, height - 1, width - 1, f"={formula}({','.join(texts)})")
    return path


def main() -> None:
    with real_home() as home:
        inputs, client = Inputs(home), Client(home, sys.executable)
        udfs.client, stamp = client, build_stamp()
        routes: dict[str, Callable[[str, list[Any]], Any]] = {
            "Python": lambda f, given: costcast.calc(f, *given, workspace=home / "workspace"),
            "HTTP": lambda f, given: client.calc(f, given, inputs.pin).value,
            "UDF": lambda f, given: udfs.calculate(stamp, f, inputs.pin, False, tuple(given)),
        }
        table, sheets = {}, []
        for case, rows in cases(sys.argv[1:] or list(FORMULAS)):
            formula, given = case.split()[0], inputs.of(case, rows)
            answer = routes["HTTP"](formula, given)
            assert "'error'" not in str(answer).lower(), (case, str(answer)[:500])
            sheets.append(write_sheet(home / f"{case}{rows}.xlsx", formula, given, answer))
            table[case, rows] = found = {
                name: median(
                    milliseconds(ask, formula, inputs.of(case, rows)) for _ in range(REPEATS)
                )
                for name, ask in routes.items()
            }
            found["Server MB"] = megabytes(client.ensure_running()["pid"])
            words = command("calc", formula, *map(typed, given))
            if sum(map(len, words)) < _COMMAND_CHARACTERS:
                seconds, found["Command MB"] = watched(words, env=environment(home))
                found["Command"] = 1000 * seconds
        report = pd.DataFrame.from_dict(table, orient="index")
        report["LibreOffice"] = Calc(home / "calc").script(RECALCULATE, home, *sheets)
        order = ["Python", "HTTP", "UDF", "LibreOffice", "Command", "Server MB", "Command MB"]
        print("Milliseconds, by formula and rows")
        print(report[order].to_string(float_format="{:.1f}".format, na_rep="-"))


if __name__ == "__main__":
    main()
