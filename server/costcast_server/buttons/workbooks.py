"""The buttons that read a scratch copy of a workbook. `title` is the workbook's own name."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from werkzeug.datastructures import FileStorage

from costcast.errors import CostcastError, InputError, quoted
from costcast.workspace.files import write_new
from costcast.workspace.journal import dataset_names
from costcast.workspace.registry import Registry, workspace_for_import
from costcast_server.buttons.caller import Caller
from costcast_server.pages.imports import CONTENTS
from costcast_server.pages.uploads import Upload


def preview(caller: Caller, copy: Path, title: str, edition: str) -> str:
    from costcast_templates.issue import preview_move

    with _named(copy, title):
        move = preview_move(copy, caller.edition(edition).pin, workspace=caller.choice)
    digits, change = move.decimals, move.after - move.before
    share = f" ({change / abs(move.before):+z.2%})" if move.before else ""
    lines = [
        move.total,
        f"Now: {move.before:,.{digits}f}",
        f"After the move: {move.after:,.{digits}f}",
        f"Change: {change:+z,.{digits}f}{share}",
        *(f"    {cause}: {amount:+z,.{digits}f}" for cause, amount in move.causes.items()),
        *move.notes,
    ]
    return "\n".join(lines).replace(str(copy), title)


def basis_of_estimate(caller: Caller, copy: Path, title: str) -> dict[str, list[tuple[str, str]]]:
    from costcast_templates.issue import basis_of

    with _named(copy, title):
        sections = basis_of(copy, caller.choice, title).sections
    return {
        heading: [(item, text.replace(str(copy), title)) for item, text in rows]
        for heading, rows in sections.items()
    }


def export_values(caller: Caller, copy: Path, title: str, path: Path) -> list[str]:
    """Notes for the user."""
    from costcast_templates.issue import export

    with _named(copy, title):
        exported = export.export_values(copy, caller.choice, path.suffix)
    write_new(path, exported.workbook)
    return [note.replace(str(copy), title) for note in exported.notes]


def compare_issues(caller: Caller, copy: Path, title: str, earlier: Path, path: Path) -> None:
    from costcast_templates.issue.reconciliation import reconcile
    from costcast_templates.issue.reconciliation_workbook import reconciliation_workbook

    with _named(copy, title):
        found = reconcile(earlier, copy, workspace=caller.choice)
    found.new.title = title
    write_new(path, reconciliation_workbook(found))


def review_bids(caller: Caller, tab: Path, path: Path, accept: bool = False) -> str | None:
    """A question for the user if the tab's low bids are in doubt. Nothing is written then."""
    from costcast.imports.checks import DoubtError
    from costcast.unitprices.review.letting import review_letting
    from costcast_templates.review.workbook import review_workbook

    try:
        confirm = None if accept else "choose Yes to review it"
        found = review_letting(tab, workspace=caller.choice, confirm=confirm)
    except DoubtError as doubts:
        return str(doubts)
    write_new(path, review_workbook(found))
    return None


def trace_total(caller: Caller, copy: Path, title: str, at: tuple[int, int, int]) -> dict[str, Any]:
    """`at` is a cell's sheet, row and column, each from 0."""
    from costcast_server.buttons.totals import traced
    from costcast_templates.xlsx.areas import Place
    from costcast_templates.xlsx.workbook import SavedWorkbook

    with _named(copy, title):
        book = SavedWorkbook(copy)
    return traced(book, Place(list(book.sheets)[at[0]], at[1] + 1, at[2] + 1))


@contextmanager
def _named(copy: Path, title: str) -> Iterator[None]:
    try:
        yield
    except CostcastError as error:
        raise type(error)(error.cause.replace(str(copy), title), error.remedy) from None


def upload_table(
    caller: Caller, copy: Path, title: str, sheet: str, top: int, left: int, height: int, width: int
) -> str:
    """The path of the page that asks what the table holds. Rows and columns count from 0."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with CalamineWorkbook.from_path(copy) as book:
            cells = book.get_sheet_by_name(sheet).to_python(
                skip_empty_area=False, nrows=top + height
            )
    except (CalamineError, OSError) as error:
        raise InputError(
            f"The sheet {quoted(sheet)} of {title} cannot be read ({error}). Save it as .xlsx "
            "with no password, and try again."
        ) from None
    rows = [row[left : left + width] for row in cells[top : top + height]]
    if sum(any(cell != "" for cell in row) for row in rows) < 2:
        raise InputError("The selection holds no table. Select its headings and rows, or one cell.")
    upload = Upload.of([FileStorage(_workbook_of(rows, top), f"{sheet}.xlsx")])
    return f"/table/{workspace_for_import(caller.choice).id}/{upload.token}"


def first_step(workspace_id: str, token: str) -> dict[str, object]:
    workspace = Registry.load().workspace(workspace_id)
    return {
        "workspace": workspace,
        "upload": token,
        "sheet": Upload(token).paths()[0].stem,
        "kinds": CONTENTS,
        "names": dataset_names(workspace),
    }


def _workbook_of(rows: list[list[Any]], top: int) -> io.BytesIO:
    """Each row keeps its number, so that the preview's remarks point to the user's own rows."""
    import xlsxwriter

    from costcast_templates.builder.book import write_value

    content = io.BytesIO()
    options = {"in_memory": True, "default_date_format": "yyyy-mm-dd"}
    with xlsxwriter.Workbook(content, options) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(rows, top):
            for column, cell in enumerate(row):
                if cell != "":
                    write_value(sheet, number, column, cell)
    content.seek(0)
    return content
