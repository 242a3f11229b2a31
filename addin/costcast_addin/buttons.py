"""Every button, declared once for Excel's ribbon and LibreOffice's menu, and what it does.

The heavy work is the server's.
"""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import count
from pathlib import PurePath
from typing import Any, NamedTuple

from .client import DOCTOR_ADVICE
from .pin_buttons import offer_edition, refresh_forecasts, refresh_then, undo_refresh
from .workbook import ActionError, Cell, Position, Session, is_formula

_BASIS_SHEET = "Basis of Estimate"
_STARTER_QUESTION = (
    "The self-test needs forecasts, and you have none yet. Make some now from the US price indices "
    "that come with Costcast? It needs no internet connection, and the test follows by itself.\n\n"
    "To use your team's data instead, answer No and click Choose Workspace."
)
_ONE_CALL = re.compile(r"\{?=[\w.]+\([^()]*\)\}?")


class Choice(NamedTuple):
    """`group` is its submenu, or empty."""

    group: str
    label: str
    value: str


class Action(NamedTuple):
    """`icon` is Office's name. `choices` is the route of a list, from which `run` gets a value."""

    group: str
    label: str
    tip: str
    icon: str
    run: Callable[..., None]
    choices: str = ""


def perform(session: Session, key: str, *chosen: str) -> None:
    session.client.try_again()
    session.guarded(lambda: ACTIONS[key].run(session, *chosen))


def choices(session: Session, key: str) -> list[Choice]:
    return [Choice(*each) for each in session.ask(ACTIONS[key].choices, pin=session.pin)]


def edition_label(session: Session) -> str:
    label: str = session.ask("edition_status", pin=session.pin)["label"]
    return label


def _show_edition(session: Session) -> None:
    session.desktop.tell(session.ask("edition_status", pin=session.pin)["details"])


def _import_history(session: Session) -> None:
    table = session.book.selected_table()
    session.open_page(session.ask_about_copy("upload_table", **table._asdict()))


def _new_from_template(session: Session, template: str) -> None:
    if path := _ask_file(session, template, ".xlsx"):
        session.ask("new_from_template", template=template, path=path)
        session.desktop.open_file(path)


def _insert_formula(session: Session, formula: str) -> None:
    cell = session.book.active_cell()
    if cell.is_locked:
        raise ActionError("The cell is protected. Unprotect its sheet, or select another.")
    if not cell.typed or session.desktop.confirm(f"Replace what {cell.address} holds?"):
        session.book.enter(formula)


def _explain_cell(session: Session) -> None:
    cell = session.book.active_cell()
    if not is_formula(cell.typed):
        raise ActionError(
            f"{cell.address} holds no formula. Select a cell with one of Costcast's formulas, or a "
            "total that is worked out from them."
        )
    paragraphs = _workings(session, cell, _calls_of(session, cell))
    if not paragraphs:
        paragraphs = _traced(session, cell)
    elif not _ONE_CALL.fullmatch(cell.typed):
        with suppress(ActionError):  # Its own working needs no copy of the workbook.
            paragraphs = _traced(session, cell)
    session.desktop.tell("\n\n".join([f"{cell.address} shows {cell.text}", *paragraphs]))


def _workings(session: Session, cell: Cell, calls: list[dict[str, Any]]) -> list[str]:
    return [session.ask("explain", place=cell.place, **call) for call in calls]


def _traced(session: Session, total: Cell) -> list[str]:
    """The steps back to Costcast's formulas, and then the working of one of those."""
    trace = session.ask_about_copy("trace_total", at=total.at)
    paragraphs: list[str] = trace["paragraphs"]
    if not (source := trace["source"]):
        return paragraphs
    cell = session.book.cell(Position(*source["at"]))
    try:
        calls = _calls_of(session, cell, source["formulas"])
        working = "\n\n".join(_workings(session, cell, calls)) or (
            "It made no call to Costcast. Unprotect its sheet, and check its ranges for errors or "
            "whole columns."
        )
    except ActionError as refusal:
        working = str(refusal)
    return [*paragraphs, f"{source['heading']}\n{working}".strip()]


def _forecast_chart(session: Session) -> None:
    cell = session.book.active_cell()
    if calls := _calls_of(session, cell):
        session.open_page(session.ask("page_of_call", place=cell.place, **calls[0]))
    else:
        session.open_page(session.ask("page_of_trade", pin=session.pin, trade=cell.text))


def _calls_of(session: Session, cell: Cell, formulas: Sequence[str] = ()) -> list[dict[str, Any]]:
    """Only the spreadsheet knows what the arguments come to, so it is watched at work.

    `formulas` are any that the cell is known to call, such as through a defined name.
    """
    if not is_formula(cell.typed):
        return []
    names = re.findall(r"(\w+)\(", cell.typed.upper())
    names += [name for name in formulas if name not in names]
    calls = []
    for call in session.client.calls_during(lambda: session.book.recalculate_cell(cell.at)):
        if call["formula"] in names:  # Cells that depend on it may have followed.
            if "refusal" in call:
                raise ActionError(call["refusal"])
            names.remove(call["formula"])
            calls.append(call)
    return calls


def _basis_of_estimate(session: Session) -> None:
    if session.book.is_protected():
        raise ActionError("The workbook is protected, and takes no new sheet. Unprotect it.")
    # A heading shares a row with its first statement, so no page break can separate them.
    rows = [[_BASIS_SHEET, "", ""]]
    for heading, statements in session.ask_about_copy("basis_of_estimate").items():
        rows.append(["", "", ""])
        rows += [["" if place else heading, *each] for place, each in enumerate(statements)]
    taken = {name.lower() for name in session.book.sheet_names()}
    names = (_BASIS_SHEET if number == 1 else f"{_BASIS_SHEET} {number}" for number in count(1))
    session.book.add_sheet(next(name for name in names if name.lower() not in taken), rows)


def _export_values(session: Session) -> None:
    stem = PurePath(session.book.name()).stem
    if path := _ask_file(session, f"{stem} values", session.book.copy_suffix()):
        notes = session.ask_about_copy("export_values", path=path)
        session.desktop.tell("\n\n".join([f"Saved {path}. It opens without Costcast.", *notes]))


def _compare_issues(session: Session) -> None:
    stem = PurePath(session.book.name()).stem
    earlier = session.desktop.ask_saved_file("The earlier issue of this estimate")
    if earlier and (path := _ask_file(session, f"{stem} reconciliation", ".xlsx")):
        session.ask_about_copy("compare_issues", earlier=earlier, path=path)
        session.desktop.open_file(path)


def _review_bids(session: Session) -> None:
    tab = session.desktop.ask_saved_file("The bid tab of an opened letting")
    if not (tab and (path := _ask_file(session, f"{PurePath(tab).stem} review", ".xlsx"))):
        return
    if question := session.ask("review_bids", tab=tab, path=path):
        if not session.desktop.confirm(question):
            return
        session.ask("review_bids", tab=tab, path=path, accept=True)
    session.desktop.open_file(path)


def _ask_file(session: Session, stem: str, suffix: str) -> str | None:
    path = session.desktop.ask_new_file(stem, suffix)
    return path if not path or path.lower().endswith(suffix) else path + suffix


def _choose_workspace(session: Session, chosen: str) -> None:
    """`chosen` is empty if the user wants a folder that is not in the list."""
    folder = chosen or session.desktop.ask_folder()
    if not folder:
        return
    is_new = not session.ask("is_workspace", folder=folder)
    if is_new and not session.desktop.confirm(f"{folder} is no workspace. Start one there?"):
        return
    used = session.ask("use_workspace", folder=folder)
    message, pin = f"The current workspace is {folder}.", session.pin
    if pin and used["newest"] and not pin.startswith(f"{used['id']}/"):
        offer_edition(session, used["newest"], f"{message} This workbook uses another.\n\n")
        return
    if pin:
        session.book.recalculate()  # Its pin may have been unknown until now.
    session.desktop.tell(message)


def _open_dashboard(session: Session) -> None:
    session.open_page(session.ask("dashboard", pin=session.pin))


def _self_test(session: Session) -> None:
    if test := session.ask("self_test", pin=session.pin):
        _try_formulas(session, test)
    elif session.desktop.confirm(_STARTER_QUESTION):
        # By then the workbook may be closed, so the test is of the new edition itself.
        refresh_then(
            session, lambda pin, _: _try_formulas(session, session.ask("self_test", pin=pin))
        )


def _try_formulas(session: Session, test: dict[str, Any]) -> None:
    labels, formulas, wanted = zip(*test["checks"])  # noqa: B905 (Python 3.9)
    shown = session.desktop.try_formulas(test["pin"], formulas)
    lines = [
        f"Passed: {label}" if _agree(value, right) else f"FAILED: {label}: {value!r}, not {right!r}"
        for label, value, right in zip(labels, shown, wanted)  # noqa: B905
    ]
    has_failed = any(line.startswith("FAILED") for line in lines)
    verdict = DOCTOR_ADVICE if has_failed else "Costcast works here."
    session.desktop.tell("\n".join([*lines, "", verdict]))


def _agree(value: object, right: float) -> bool:
    return isinstance(value, float) and math.isclose(value, right, rel_tol=1e-12)


ACTIONS = {
    "refresh": Action(
        "Edition",
        "Refresh Forecasts",
        "Fetch and refit, see how this workbook would change, then choose whether to move it.",
        "RefreshAll",
        refresh_forecasts,
    ),
    "undo": Action(
        "Edition",
        "Undo Refresh",
        "Go back to the edition that this workbook had before.",
        "Undo",
        undo_refresh,
    ),
    "edition": Action(
        "Edition",
        "Pinned Edition",
        "The edition that this workbook uses, and whether a newer one exists.",
        "Info",
        _show_edition,
    ),
    "new": Action(
        "Build",
        "New from Template",
        "Make a workbook on the current workspace's newest edition.",
        "FileNew",
        _new_from_template,
        "template_choices",
    ),
    "insert": Action(
        "Build",
        "Insert Formula",
        "Choose a trade or an item, then fill in the rest in the function wizard.",
        "FunctionWizard",
        _insert_formula,
        "formula_choices",
    ),
    "import": Action(
        "Build",
        "Import History",
        "Import the selected table of past projects or indices, after a preview.",
        "ImportExcel",
        _import_history,
    ),
    "explain": Action(
        "Check",
        "Explain Cell",
        "Show the working behind the active cell or total, or the reason for its error.",
        "TracePrecedents",
        _explain_cell,
    ),
    "chart": Action(
        "Check",
        "Forecast Chart",
        "Show the forecast or the model behind the active cell, in a web browser.",
        "ChartTypeLineInsertGallery",
        _forecast_chart,
    ),
    "review": Action(
        "Check",
        "Review Bids",
        "Review the bid tab of an opened letting, with an award memo for each contract.",
        "FindDialog",
        _review_bids,
    ),
    "compare": Action(
        "Issue",
        "Compare Issues",
        "Reconcile this workbook with an earlier issue of it, by line and by trade.",
        "ReviewCompareTwoVersions",
        _compare_issues,
    ),
    "basis": Action(
        "Issue",
        "Basis of Estimate",
        "Add a sheet of the data, methods and assumptions behind this workbook.",
        "FileProperties",
        _basis_of_estimate,
    ),
    "export": Action(
        "Issue",
        "Export Values",
        "Save a copy for a reader who has no Costcast.",
        "FileSaveAs",
        _export_values,
    ),
    "workspace": Action(
        "Workspace",
        "Choose Workspace",
        "Choose the folder that holds your team's data and editions.",
        "FileOpen",
        _choose_workspace,
        "workspace_choices",
    ),
    "dashboard": Action(
        "Workspace",
        "Open Dashboard",
        "Show this workbook's edition in a web browser.",
        "WebPagePreview",
        _open_dashboard,
    ),
    "selftest": Action(
        "Workspace",
        "Self-test",
        "Try the formulas in a scratch workbook, and compare them with the engine.",
        "AcceptInvitation",
        _self_test,
    ),
}
