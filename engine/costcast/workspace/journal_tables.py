"""A journal as people read it: its entries, its revisions, and the data set as a table."""

from collections.abc import Iterator, Sequence
from datetime import date

from costcast.errors import CostcastError, FailureNote
from costcast.phrases import counted, some_of
from costcast.workspace.datasets import Data, IndexData, extent
from costcast.workspace.history_ledger import new_ledger
from costcast.workspace.index_ledger import IndexLedger, IndexValues
from costcast.workspace.journal import Journal, Values

Row = Sequence[object]
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def holding(journal: Journal) -> str:
    """What the data set holds now, or why it cannot be had."""
    try:
        journal.check_whole()
        data = journal.data()
    except CostcastError as error:
        return FailureNote.of("", error)
    if data is None:
        return "nothing, so new editions leave it out"
    if isinstance(data, IndexData):
        macro = f", with {', '.join(data.macro)}" * bool(data.macro)
        return f"{len(data.prices)} series to {max(map(max, data.prices.values()))}{macro}"
    latest = max(filter(None, data.dates), default=None)
    return extent(data) + (f" to {latest}" if latest else "")


def entry_rows(journal: Journal) -> Iterator[Row]:
    for position, (own, entry) in enumerate(journal.entries.items(), 1):
        made = f"{entry.made:%Y-%m-%d %H:%M}" if entry and entry.made else ""
        by = journal.cancelled.get(own)
        states = [
            f"out of force by entry {journal.position(by)}" if by else "",
            "flagged values accepted" if entry and entry.accepted else "",
            "in no edition yet" if own in journal.unpublished else "",
        ]
        what, state = described(journal, own), "; ".join(filter(None, states))
        yield ["", position, made, entry.by if entry else "", what, state]


def described(journal: Journal, own: str) -> str:
    if (entry := journal.entries[own]) is None:
        return "damaged, or not synced yet"
    if entry.action == "undo":
        known = [str(journal.position(each)) for each in entry.cancels if each in journal.entries]
        return f"undo of entry {', '.join(known)}"
    if entry.action == "remove":
        return "removal of the data set"
    # A replacement starts with what it keeps of the entries before it.
    size = _size(entry.values[-len(entry.files) :])
    if entry.action == "migration":
        return f"{size} stored before there were journals"
    source = f" from {some_of(entry.files, 3)}" * bool(entry.files)
    return f"{size}{source}{', replacing all before' * bool(entry.cancels)}"


def _size(given: list[Values]) -> str:
    indices = [each for each in given if isinstance(each, IndexValues)]
    if not indices:
        return extent(*(each for each in given if not isinstance(each, IndexValues)))
    series = (
        values for each in indices for values in (*each.prices.values(), *each.macro.values())
    )
    count = sum(map(len, series))
    return counted(count, "value") if count else "labels"


def revision_rows(journal: Journal) -> list[Row]:
    """A heading row, then each stored value that a later entry changed, oldest first."""
    if journal.key.kind == "indices":
        data = journal.replay(IndexLedger()).data()
        return [["Changed", "Series", "Label", "Period", "Was", "Now"]] + [
            [r.day, r.series, data.labels.get(r.series, ""), r.period or "new base", r.was, r.now]
            for r in data.revisions
        ]
    ledger = journal.replay(new_ledger(journal.key.kind))
    ids = list(ledger.rows)
    return [["Changed", "Project", "Column", "Was", "Now"]] + [
        [day, ids[row], ledger.heading(field), was, now]
        for day, row, field, was, now in ledger.changes
    ]


def table_of(data: Data) -> Iterator[list[str]]:
    """A data set as rows of text, under headings that an import recognises."""
    if isinstance(data, IndexData):
        yield ["series", "period", "value"]
        for name, values in (*data.prices.items(), *data.macro.items()):
            yield from ([_cell(name), period, _cell(value)] for period, value in values.items())
        return
    yield from (list(map(_cell, row)) for row in new_ledger(data.kind).table(data))


def _cell(value: str | float | date | None) -> str:
    """An apostrophe keeps a spreadsheet from running text as a formula."""
    if isinstance(value, str):
        return "'" * value.startswith(_FORMULA_STARTS) + value
    return "" if value is None else str(value).removesuffix(".0")
