"""Imports into a workspace, in this process, from a file's text or its path."""

from costcast.calendar.periods import Period
from costcast.errors import InputError
from costcast.imports.histories.roles import Choices
from costcast.imports.history_import import preview_history
from costcast.imports.index_files import preview_indices
from costcast.imports.indices.index_file import read_indices
from costcast.imports.pending import Decisions
from costcast.tables.options import ReadOptions
from costcast.workspace.datasets import Key
from costcast.workspace.folder import Workspace
from costcast.workspace.journal import Journal, load_dataset


def index_file(values, start="2020-Q1", series="Steel"):
    first = Period.stored(start)
    periods = (Period(first.per_year, first.ordinal + step) for step in range(len(values)))
    rows = (f"{series},{p},{value}\n" for p, value in zip(periods, values, strict=True))
    return "series,period,value\n" + "".join(rows)


def rising(count, level=100):
    """About 1% a period, with a wobble."""
    return [round(level * 1.01**step * (1 + step % 3 / 200), 1) for step in range(count)]


class Importer:
    """Every import goes into the data set `set` of its kind."""

    def __init__(self, folder, workspace=None):
        self.folder, self.workspace = folder, workspace or Workspace.create(folder / "team")

    def preview(self, kind, *files, called="file", roles=None, letting=None, **decisions):
        paths = []
        for number, file in enumerate(files):
            paths.append(file)
            if isinstance(file, str):
                paths[-1] = self.folder / f"{called}{number or ''}.csv"
                paths[-1].write_text(file, "utf-8")
        if kind == "indices":
            read = {path: read_indices(path, ReadOptions()) for path in paths}
            return preview_indices(self.workspace, "set", read, Decisions(**decisions))
        choices = Choices(roles or {}, letting=letting)
        return preview_history(self.workspace, kind, "set", paths, choices, Decisions(**decisions))

    def add(self, kind, *files, **options):
        self.last = self.preview(kind, *files, **options)
        self.last.save()
        return self.journal(kind).data()

    @property
    def file(self):
        """What was understood of the last file of a history that was added."""
        return self.last.accounts[-1]

    @property
    def roles(self):
        return {column.heading: column.role for column in self.file.columns}

    def refusal(self, kind, *files, **options):
        """Why an import stops, having stored nothing."""
        before = self.stored()
        try:
            self.add(kind, *files, **options)
        except InputError as error:
            assert self.stored() == before
            return error.for_terminal
        raise AssertionError("The import went through.")

    def data(self, kind="indices"):
        return load_dataset(self.workspace, Key(kind, "set"))

    def series(self, name="Steel"):
        return list(self.data().prices[name].values())

    def journal(self, kind="indices"):
        return Journal.open(self.workspace, Key(kind, "set"))

    def stored(self):
        return {p: p.read_bytes() for p in self.workspace.folder.rglob("*") if p.is_file()}
