"""Tables that give series readable names."""

from pathlib import Path

from costcast.errors import InputError, about
from costcast.imports.indices.columns import HEADINGS, LABEL_HEADINGS, SERIES_HEADINGS
from costcast.tables.cell_text import text
from costcast.tables.cells import mostly
from costcast.tables.header import is_figure
from costcast.tables.options import ReadOptions
from costcast.tables.table import FileTable, read_table


def read_labels(path: Path, options: ReadOptions) -> dict[str, str]:
    """Read a file of series and their labels."""
    with about(path.name):
        return labels_in(read_table(path, options, HEADINGS))


def _headed(table: FileTable) -> tuple[list[int], list[int]]:
    label = table.headed(LABEL_HEADINGS)[:1]
    return [c for c in table.headed(SERIES_HEADINGS) if c not in label][:1], label


def is_label_table(table: FileTable) -> bool:
    """Whether a table has columns headed as series and labels, and no figures or periods."""
    series, label = _headed(table)
    others = (cells for c, cells in enumerate(table.cells.T) if c not in series)
    return bool(series and label) and not any(mostly(is_figure, cells) for cells in others)


def labels_in(table: FileTable) -> dict[str, str]:
    series, label = _headed(table)
    if not (series and label) and (len(table.headings) != 2 or not (series or label)):
        raise InputError(f"The header is {table.listing()}. Head two columns 'series' and 'label'.")
    first = series[0] if series else 1 - label[0]
    pairs = table.cells[:, [first, label[0] if label else 1 - first]]
    labels: dict[str, str] = {}
    for row, pair in zip(table.rows, pairs, strict=True):
        name, meaning = map(text, pair)
        if name and meaning and labels.setdefault(name, meaning) != meaning:
            raise InputError(
                f"Row {row} labels {name} '{meaning}', and an earlier row '{labels[name]}'. "
                "Keep one of the two."
            )
    return labels
