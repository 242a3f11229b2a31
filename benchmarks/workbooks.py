"""The CPU time of each workbook command and ribbon button, on small and large estimates.

`python benchmarks/workbooks.py [WORD...]` runs the cases whose names hold one of the words.
A command's time includes the start of its process. A button's is that of the running server.
An estimate's cases run only if a word is part of its name, such as `357` or `cost plan`.
"""

import gc
import io
import os
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from datetime import date
from functools import partial
from itertools import count
from pathlib import Path

import openpyxl
import psutil

from bench import DATA, require_data, run
from commands import add_settings
from costcast.editions.edition import Edition
from costcast.editions.pins import Pins
from costcast.unitprices.reader import read_bid_tab
from costcast_server.buttons import cells, choices, selftest, workbooks
from costcast_server.buttons.caller import Caller
from costcast_templates.issue import pinned_copy
from costcast_templates.issue.totals import named_total
from costcast_templates.templates.catalogue import TEMPLATES, new_workbook
from costcast_templates.templates.cost_plan import PlanLine, Setup, cost_plan
from costcast_templates.xlsx.workbook import SavedWorkbook

HOME = Path(tempfile.gettempdir()) / "costcast-workbooks-benchmark"
WORKSPACE = HOME / "workspace"
LARGE_TAB = DATA / "formats/bid_tabs/michigan_2024-12-06.xlsx"
SMALL_TAB = DATA / "formats/bid_tabs/michigan_2024-02-09.xlsx"
IMPORTS = [
    ("indices", DATA / "indices/us.csv", "--name", "us"),
    ("unitprices", LARGE_TAB, "--name", "michigan", "--also", "lumpsums", "--also", "bids"),
    ("subcosts", DATA / "buildings/cambridge.csv", "--name", "cambridge"),
]
Case = tuple[str, Callable[[], object]]


def two_editions() -> tuple[Edition, Edition]:
    """They are fitted once, and kept between runs. The second has a house view."""
    if not (HOME / "fitted").exists():
        shutil.rmtree(HOME, ignore_errors=True)
        HOME.mkdir()
        run(HOME, "workspace", "add", WORKSPACE)
        for words in IMPORTS:
            run(HOME, "import", *words)
        run(HOME, "refresh")
        (HOME / "first").write_text(Pins(WORKSPACE).edition().pin)
        add_settings(WORKSPACE, '[views."us/"]\nrate = 0.05\nreason = "A benchmark"')
        run(HOME, "refresh")
        (HOME / "fitted").touch()
    return Pins(WORKSPACE).edition((HOME / "first").read_text()), Pins(WORKSPACE).edition()


def long_plan(edition: Edition, lines: int) -> bytes:
    trades = [trade.full_name for trade in edition.catalogue.trades if not trade.refusal]
    made = []
    for number in range(lines):
        cost, start = 1000.0 * (50 + number), date(2025 + number % 3, 1 + number % 12, 1)
        dates = date(2023, 11, 15), start, start.replace(year=start.year + 1)
        trade, section = trades[number % len(trades)], f"Section {number // 50}"
        made.append(
            PlanLine(f"Line {number}", trade, cost, *dates, 0.9 * cost, 1.3 * cost, section)
        )
    return cost_plan(edition, made, setup=Setup(mark_ups={"Fee": 0.05}))


def real_schedule(edition: Edition, path: Path) -> bytes:
    """Michigan's contract 39081-210813, pasted into the template and worked out."""
    bids = read_bid_tab(LARGE_TAB).bids
    lines = bids[(bids["contract"] == "39081-210813") & (bids["bidder_rank"] == 1)]
    book = openpyxl.load_workbook(io.BytesIO(new_workbook("highway-estimate", edition)))
    for row, line in enumerate(lines.itertuples(), 6):
        name = f"{line.item} ({line.unit})" if "Obliterate" in line.item else line.item
        book["Items"].cell(row, 1, name)
        book["Items"].cell(row, 2, line.quantity)
    book.save(path)
    return pinned_copy(path, edition.pin, WORKSPACE).workbook


def cases(folder: Path, old: Edition, new: Edition) -> Iterator[Case]:
    numbers, caller = count(), Caller(str(WORKSPACE), old.pin)

    def unused() -> Path:
        return folder / f"{next(numbers)}.xlsx"

    for name in TEMPLATES:
        yield f"new {name}", partial(run, HOME, "new", name, unused())
        yield (
            f"New from Template, {name}",
            partial(choices.new_from_template, caller, name, unused()),
        )
    estimates: dict[str, Callable[[Edition], bytes]] = {
        "cost plan of 6 lines": partial(new_workbook, "cost-plan"),
        "cost plan of 1,000 lines": partial(long_plan, lines=1000),
        "highway estimate of 10 lines": partial(new_workbook, "highway-estimate"),
        "highway estimate of 357 lines": lambda edition: real_schedule(edition, unused()),
    }
    for name, make in estimates.items():
        if is_wanted(name):
            (earlier := unused()).write_bytes(make(old))
            (later := unused()).write_bytes(make(new))
            for label, action in issuing(caller, earlier, later, new, unused):
                yield f"{label}, {name}", action
    for name, tab in (("1 contract", SMALL_TAB), ("67 contracts", LARGE_TAB)):
        yield f"review, {name}", partial(run, HOME, "review", tab, unused())
        yield f"Review Bids, {name}", partial(workbooks.review_bids, caller, tab, unused())
    yield from other_buttons(caller, old)


def issuing(
    caller: Caller, earlier: Path, later: Path, new: Edition, unused: Callable[[], Path]
) -> Iterator[Case]:
    yield "pin", partial(run, HOME, "pin", earlier, "--output", unused())
    yield "compare", partial(run, HOME, "compare", earlier, later, unused())
    yield "basis", partial(run, HOME, "basis", earlier, unused())
    yield "export", partial(run, HOME, "export", earlier, unused())
    copy, book = (caller, earlier, earlier.name), SavedWorkbook(earlier)
    yield "The preview of Refresh Forecasts", partial(workbooks.preview, *copy, new.pin)
    yield "Compare Issues", partial(workbooks.compare_issues, *copy, later, unused())
    yield "Basis of Estimate", partial(workbooks.basis_of_estimate, *copy)
    yield "Export Values", partial(workbooks.export_values, *copy, unused())
    (total,) = named_total(book).places
    at = list(book.sheets).index(total.sheet), total.row - 1, total.column - 1
    yield "Explain Cell on the total", partial(workbooks.trace_total, *copy, at)


def other_buttons(caller: Caller, edition: Edition) -> Iterator[Case]:
    trade = edition.catalogue.trades[0].full_name
    call = "ESCALATE", [1000, trade, "2023-Q4", "2026-Q4"], edition.pin, False, None
    yield "Explain Cell on a formula", partial(cells.explain, caller, *call)
    yield "Forecast Chart", partial(cells.page_of_call, caller, *call)
    yield "Pinned Edition", partial(choices.edition_status, caller)
    yield "Insert Formula", partial(choices.formula_choices, caller)
    yield "Choose Workspace", partial(choices.workspace_choices, caller)
    yield "Open Dashboard", partial(choices.dashboard, caller)
    yield "Self-test", partial(selftest.self_test, caller)
    sheet = next(iter(SavedWorkbook(LARGE_TAB).sheets))
    for rows in (100, 20_000):
        table = (LARGE_TAB, LARGE_TAB.name, sheet, 0, 0, rows, 20)
        yield f"Import History, {rows:,} rows", partial(workbooks.upload_table, caller, *table)


def is_wanted(name: str) -> bool:
    return any(word in name for word in sys.argv[1:] or [""])


def cpu_seconds() -> float:
    times = psutil.Process().cpu_times()
    return float(time.process_time() + times.children_user + times.children_system)


def main() -> None:
    require_data()
    os.environ["COSTCAST_HOME"] = str(HOME)
    editions = two_editions()
    gc.freeze()  # As the server does once it has started.
    with tempfile.TemporaryDirectory() as folder:
        for name, action in cases(Path(folder), *editions):
            if is_wanted(name):
                start = cpu_seconds()
                action()
                print(f"{name:65} {cpu_seconds() - start:6.2f} CPU s", flush=True)


if __name__ == "__main__":
    main()
