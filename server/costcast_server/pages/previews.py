"""What the import page shows of files before they are saved."""

from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from pydantic_core import to_json

from costcast.calendar.periods import Period
from costcast.errors import CostcastError, InputError
from costcast.imports.checks import Doubt, shown_doubts
from costcast.imports.histories.roles import Choices, Column
from costcast.imports.history_import import preview_histories
from costcast.imports.index_files import preview_indices
from costcast.imports.index_import import IndexImport
from costcast.imports.indices.index_file import read_index_table, read_indices
from costcast.imports.indices.labels import is_label_table, labels_in, read_labels
from costcast.imports.pending import Decisions, Pending
from costcast.kinds import KINDS
from costcast.names import plain
from costcast.phrases import counted
from costcast.tables.cell_text import text
from costcast.tables.files import open_sheets
from costcast.tables.options import ReadOptions
from costcast.unitprices.ledger import PAY_ITEMS
from costcast.workspace.datasets import HistoryData, IndexData
from costcast.workspace.files import checksum
from costcast.workspace.folder import Workspace
from costcast.workspace.index_ledger import IndexValues
from costcast.workspace.journal import dataset_keys, load_dataset
from costcast_server.pages.charts import Axis, Chart, Mark, short

_INDEX_ROLES = ("series", "period", "value")
_CHARTED_SERIES, _CHARTED_PROJECTS = 6, 400
# A larger file is not read once more to see whether it holds only labels.
_LABEL_FILE_BYTES = 100_000


class SeriesRow(NamedTuple):
    name: str
    label: str
    first: str
    last: str
    value: float


@dataclass
class ImportPreview:
    """`columns` has each heading's role and an example, and `files` each file's name and lines.

    `pending` has what saving would store in each data set, and nothing if there is a `problem`.
    `unfed` says why the files do not feed other kinds that a bid tab can.
    """

    kinds: list[str]
    roles: tuple[str, ...] = ()
    columns: dict[str, tuple[Column, str]] = field(default_factory=dict)
    files: list[tuple[str, str, list[str]]] = field(default_factory=list)
    outcome: str = ""
    pending: list[Pending] = field(default_factory=list)
    problem: str = ""
    series: list[SeriesRow] = field(default_factory=list)
    charts: list[Chart] = field(default_factory=list)
    shown: int | None = None
    unfed: list[str] = field(default_factory=list)

    @property
    def recognised_columns(self) -> int:
        unknown = ("ignore", "attribute", "category", "not known")
        return sum(column.role not in unknown for column, _ in self.columns.values())

    @property
    def checksum(self) -> str:
        """A checksum of the values, and of the stored entries that they were checked against."""
        held = [
            [each.decisions.replace, list(each.journal.entries), each.values[: self.shown]]
            for each in self.pending
        ]
        return checksum(to_json(held)) if held else ""

    @property
    def all_doubts(self) -> list[Doubt]:
        return list(dict.fromkeys(doubt for each in self.pending for doubt in each.doubts))

    @property
    def doubts(self) -> list[str]:
        return [doubt.finding for doubt in shown_doubts(self.all_doubts)]

    @property
    def advice(self) -> list[str]:
        return list(dict.fromkeys(doubt.cause.remedy.page for doubt in self.all_doubts))


def history_preview(
    workspace: Workspace,
    kinds: list[str],
    name: str,
    paths: list[Path],
    choices: Choices,
    decisions: Decisions,
    *,
    is_guess: bool,
) -> ImportPreview:
    """The columns are the first kind's. Of guessed `kinds`, a later one that fails is left out."""
    imports = preview_histories(workspace, kinds, name, paths, choices, decisions)
    preview = ImportPreview(kinds, KINDS[kinds[0]].roles)
    if is_guess:
        preview.unfed = [str(each.problem) for each in imports[1:] if each.problem]
        imports[1:] = [each for each in imports[1:] if not each.problem]
        preview.kinds = [each.journal.key.kind for each in imports]
    for file in imports[0].accounts:
        for column, example in zip(file.columns, file.examples, strict=True):
            preview.columns.setdefault(column.heading, (column, example))
    outcomes = []
    for pending in imports:
        purpose = f" for {KINDS[pending.journal.key.kind].noun}" * (len(imports) > 1)
        preview.files += [(f.path.name + purpose, f.summary, f.remarks()) for f in pending.accounts]
        outcomes.append(pending.outcome + purpose)
    preview.outcome = ", ".join(outcomes)
    preview.problem = next((str(each.problem) for each in imports if each.problem), "")
    preview.pending = [] if preview.problem else list(imports)
    if preview.pending and isinstance(data := imports[0].data, HistoryData):
        preview.charts = _project_chart(data)
    return preview


def index_preview(
    workspace: Workspace,
    name: str,
    paths: list[Path],
    choices: Choices,
    decisions: Decisions,
    labels: dict[Path, dict[str, str]],
    *,
    is_macro: bool,
) -> ImportPreview:
    preview, files = ImportPreview(["macro" if is_macro else "indices"], _INDEX_ROLES), {}
    named = {f"{role}_column": heading for heading, role in choices.roles.items()}
    try:
        if len(named) < len(choices.roles) or set(choices.roles.values()) - set(_INDEX_ROLES):
            raise InputError("Choose one column each for the series, the periods and the values.")
        for path in paths:
            files[path] = file = read_indices(path, choices.options, **named)
            preview.columns |= {h: (Column(h, role), "") for h, role in file.roles.items()}
            preview.files.append((path.name, file.summary, file.remarks()))
    except InputError as problem:
        preview.problem = str(problem)
        preview.columns = preview.columns or _headings(paths[0], choices)
        return preview
    prices, macro = ({}, files) if is_macro else (files, {})
    _complete(preview, preview_indices(workspace, name, prices, decisions, macro), labels)
    return preview


def label_preview(
    workspace: Workspace,
    name: str,
    paths: list[Path],
    options: ReadOptions,
    typed: dict[Path, dict[str, str]],
) -> ImportPreview:
    try:
        files = {path: read_labels(path, options) for path in paths}
    except InputError as problem:
        return ImportPreview(["labels"], problem=str(problem))
    preview = ImportPreview(
        ["labels"], files=[(p.name, counted(len(files[p]), "name"), []) for p in files]
    )
    _complete(preview, preview_indices(workspace, name, {}, Decisions(), {}, files), typed)
    preview.charts, preview.outcome = [], f"names for {len(preview.series):,} of its series"
    return preview


def labelled_data_set(workspace: Workspace, paths: list[Path]) -> str | None:
    """If the files hold only labels, the data set that has most of their series."""
    named, shared = set[str](), {}
    with suppress(CostcastError):
        for path in paths:
            if path.stat().st_size > _LABEL_FILE_BYTES or len(open_sheets(path, None)) > 1:
                return None
            if not is_label_table(table := read_index_table(path, ReadOptions())):
                return None
            named |= set(map(plain, labels_in(table)))
        for key in (key for key in dataset_keys(workspace) if key.kind == "indices"):
            with suppress(CostcastError):
                if isinstance(data := load_dataset(workspace, key), IndexData):
                    shared[key.name] = len(named & set(map(plain, data.prices)))
    return max(shared, key=shared.__getitem__, default=None)


def _complete(
    preview: ImportPreview, pending: IndexImport, labels: dict[Path, dict[str, str]]
) -> None:
    """Add what the checked import would store, with the names that were typed into the page."""
    if pending.problem:
        preview.problem = str(pending.problem)
    else:
        preview.pending, preview.outcome = [pending], pending.outcome
        preview.files[-1][2].extend(pending.remarks())
        preview.series, preview.charts = _series_shown(pending)
        # Names are typed into the preview itself, so they are no part of what it must have shown.
        preview.shown = len(pending.values)
        for path, names in labels.items():
            pending.add(str(path), IndexValues(labels=names))
            pending.finish()


def _series_shown(pending: IndexImport) -> tuple[list[SeriesRow], list[Chart]]:
    """The files' series as they would be stored, and a chart of the first few."""
    data, given = pending.ledger.data(), (v for v in pending.values if isinstance(v, IndexValues))
    spelt = (pending.ledger.spelling(n) for each in given for n in (*each.prices, *each.labels))
    names = [name for name in dict.fromkeys(spelt) if name in data.prices]
    rows, marks = [], []
    for number, name in enumerate(names, 1):
        values, label = data.prices[name], data.labels.get(name, "")
        rows.append(SeriesRow(name, label, min(values), *max(values.items())))
        if number <= _CHARTED_SERIES:
            years = [Period.stored(period).middle_month / 12 for period in values]
            marks.append(
                Mark("line", f"colour{number}", label or name, years, list(values.values()))
            )
    title = "The series" if len(names) == len(marks) else f"The first {len(marks)} series"
    return rows, [Chart(title, marks, Axis("", whole=True), Axis("Index"))] * bool(marks)


def _project_chart(data: HistoryData) -> list[Chart]:
    """Each amount against size, where a typing error stands out."""
    marks, step = [], len(data.ids) // _CHARTED_PROJECTS + 1
    money = [each for each in data.amounts.items() if each[0] != PAY_ITEMS]
    for number, (name, amounts) in enumerate(money[:_CHARTED_SERIES], 1):
        points = [
            (x, y) for x, y in zip(data.sizes[::step], amounts[::step], strict=True) if x and y
        ]
        sizes, values = ([point[side] for point in points] for side in (0, 1))
        marks.append(Mark("dots", f"colour{number}", name.replace("_", " "), sizes, values))
    x, y = (Axis(title, label=short, log=True) for title in (data.size_name, "Amount"))
    return [Chart("The history as it would be", marks, x, y)] * any(mark.x for mark in marks)


def _headings(path: Path, choices: Choices) -> dict[str, tuple[Column, str]]:
    """The columns of a file that could not be read, so that the user can say what they are."""
    try:
        table = read_index_table(path, choices.options)
    except InputError:
        return {}
    return {
        heading: (Column(heading, "not known"), text(cell))
        for heading, cell in zip(table.headings, table.cells[0], strict=True)
    }
