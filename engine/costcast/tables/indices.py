"""Index files: price series by month or quarter."""

import csv
from dataclasses import dataclass
from pathlib import Path

from costcast.errors import InputError
from costcast.periods import Period, parse_period
from costcast.tables.options import ReadOptions


@dataclass(frozen=True)
class IndexFile:
    """What was understood of a file."""

    series: dict[str, dict[Period, float]]
    roles: dict[str, str]
    left_out: list[tuple[int, str]]
    labels: dict[str, str]


def read_indices(
    path: Path,
    options: ReadOptions,
    *,
    series_column: str | None = None,
    period_column: str | None = None,
    value_column: str | None = None,
) -> IndexFile:
    """Read a tidy CSV of series, period and value."""
    names = series_column or "series", period_column or "period", value_column or "value"
    series: dict[str, dict[Period, float]] = {}
    for row in csv.DictReader(path.read_text("utf-8").splitlines()):
        name, text, value = (row[heading] for heading in names)
        if (period := parse_period(text)) is None:
            raise InputError(f"'{text}' is not a month or a quarter. Write it as 2024-Q3.")
        series.setdefault(name, {})[period] = float(value)
    return IndexFile(series, dict(zip(names, ("series", "period", "value"), strict=True)), [], {})


def read_labels(path: Path, options: ReadOptions) -> dict[str, str]:
    """Read a tidy CSV of series and label."""
    return dict(list(csv.reader(path.read_text("utf-8").splitlines()))[1:])
