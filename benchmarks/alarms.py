"""False alarms of the check of plausibility, on real data: `python benchmarks/alarms.py`.

Each panel is imported period by period: as files with the new period alone, as files that repeat
the year before it, and as files of a whole new year. It is also imported as first files of ten
years each, and so are its yearly averages. Each history is imported month by
month. Every doubt counts as a false alarm.
"""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from bench import DATA, require_data
from costcast.calendar.periods import Period
from costcast.imports.histories.roles import Choices
from costcast.imports.history_import import preview_history
from costcast.imports.index_import import IndexImport
from costcast.imports.pending import Decisions
from costcast.workspace.folder import Workspace
from costcast.workspace.index_ledger import IndexValues

HISTORIES: dict[str, list[str]] = {
    "bids": ["bids/michigan", "bids/colorado", "bids/ohio"],
    "lumpsums": ["bids/michigan", "bids/colorado", "bids/ohio", "bids/north_carolina"],
    "subcosts": ["buildings/cambridge", "buildings/north_carolina_roads"],
}
WAYS = ("new period", "with the year before", "new year")
FIRST_FILES = ("first file", "first yearly file")


def files(values: dict[str, float], way: str) -> Iterator[dict[str, float]]:
    periods = list(values)
    if way == "new year":
        for year in dict.fromkeys(period[:4] for period in periods):
            yield {period: values[period] for period in periods if period[:4] == year}
        return
    overlap = 0 if way == "new period" else Period.stored(periods[0]).per_year
    for end in range(len(periods)):
        yield {period: values[period] for period in periods[max(end - overlap, 0) : end + 1]}


def alarms(workspace: Workspace, table: pd.DataFrame, way: str, part: str) -> Iterator[str]:
    for series, rows in table.groupby("series"):
        pending = IndexImport.into(workspace, "panel", Decisions())
        for values in files(dict(zip(rows["period"], rows["value"], strict=True)), way):
            pending.add(way, IndexValues.model_validate({part: {series: values}}))
        yield from (doubt.finding for doubt in pending.doubts)


def first_alarms(workspace: Workspace, table: pd.DataFrame, way: str, part: str) -> Iterator[str]:
    if way == "first yearly file":
        table = table.groupby(["series", table["period"].str[:4]])["value"].mean().reset_index()
    for (series, _), rows in table.groupby(["series", table["period"].str[:3]]):
        pending = IndexImport.into(workspace, "panel", Decisions())
        values = dict(zip(rows["period"], rows["value"], strict=True))
        pending.add(way, IndexValues.model_validate({part: {series: values}}))
        yield from (doubt.finding for doubt in pending.doubts)


def history_alarms(folder: Path, kind: str, path: Path) -> tuple[int, list[str]]:
    """The number of amounts in a history that is imported month by month, and the doubts."""
    table, files = pd.read_csv(path, dtype=str), []
    months = table[next(name for name in table if "date" in name or "year" in name)].str[:7]
    for month, rows in table.groupby(months.clip(lower=sorted(months)[30])):
        files.append(folder / f"{month}.csv")
        rows.to_csv(files[-1], index=False)
    pending = preview_history(Workspace.create(folder), kind, "past", files, Choices(), Decisions())
    assert pending.data, pending.problem
    amounts = sum(sum(map(bool, column)) for column in pending.data.amounts.values())
    return amounts, [doubt.finding for doubt in pending.doubts]


def main() -> None:
    require_data()
    counts, findings = {}, []
    with tempfile.TemporaryDirectory() as folder:
        workspace = Workspace.create(Path(folder))
        for path in sorted(DATA.glob("indices/*.csv")):
            if "value" in (table := pd.read_csv(path, dtype={"period": str})):
                part = "macro" if "cpi" in set(table["series"]) else "prices"
                found = {way: list(alarms(workspace, table, way, part)) for way in WAYS}
                found |= {w: list(first_alarms(workspace, table, w, part)) for w in FIRST_FILES}
                years = len(table.groupby(["series", table["period"].str[:4]]))
                counts[path.stem] = {"values": len(table), "years": years}
                counts[path.stem] |= {way: len(each) for way, each in found.items()}
                findings += [f"{path.stem}, {one}" for each in found.values() for one in each]
        for kind, names in HISTORIES.items():
            for name in names:
                amounts, doubts = history_alarms(Path(folder), kind, DATA / f"{name}.csv")
                findings += [*doubts, f"{kind} of {name}: {len(doubts)} in {amounts:,} amounts"]
    result = pd.DataFrame(counts).T
    print(*findings, result.to_string(), sep="\n")
    totals = result.sum()
    for way in (*WAYS, *FIRST_FILES):
        values = totals["years" if "yearly" in way else "values"]
        print(f"{way}: {1000 * totals[way] / values:.2f} in 1,000 of {values:,} values")


if __name__ == "__main__":
    main()
