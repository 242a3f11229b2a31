"""The buttons that move a workbook's pin."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from .workbook import PIN_NAME, ActionError, Session


def refresh_forecasts(session: Session) -> None:
    refresh_then(session, partial(_after_refresh, session))


def refresh_then(session: Session, finish: Callable[[str, str], None]) -> None:
    """Refreshes the workspace that the workbook is pinned to, which need not be the current one.

    `finish` later gets the newest edition's pin, and the notes of the Refresh.
    """
    workspace = session.ask("start_refresh", pin=session.pin)

    def follow() -> None:
        state = session.ask("refresh_state", workspace_id=workspace)
        if state["edition"] is None:
            session.desktop.show_progress(f"Costcast: {state['progress']}")
            session.desktop.later(lambda: session.guarded(follow))
        else:
            session.desktop.show_progress(None)
            finish(state["edition"], "".join(f"{n}\n\n" for n in state["notes"]))

    follow()


def undo_refresh(session: Session) -> None:
    previous = session.book.previous_pin()
    if previous is None:
        raise ActionError(f"{session.book.name()} has no Refresh to undo.")
    if _move_on_a_yes(session, previous, "back to"):
        session.book.keep_previous_pin(None)


def offer_edition(session: Session, edition: str, preface: str) -> None:
    previous = session.pin
    if _move_on_a_yes(session, edition, "to", preface):
        session.book.keep_previous_pin(previous)


def _after_refresh(session: Session, edition: str, notes: str) -> None:
    is_open = session.workbook and session.workbook.is_open()
    pin = session.pin if is_open else None
    if pin is None:
        if is_open:
            # Its cells may have failed for want of an edition, and would go on showing that.
            session.book.recalculate()
        session.desktop.tell(f"{notes}The newest edition is {edition}.")
    elif pin == edition:
        session.desktop.tell(f"{notes}{session.book.name()} has the newest edition, {edition}.")
    else:
        offer_edition(session, edition, notes)


def _move_on_a_yes(session: Session, edition: str, direction: str, preface: str = "") -> bool:
    book = session.book
    session.desktop.show_progress("Costcast: working out what would change")
    try:
        changes = session.ask_about_copy("preview", pin=session.pin, edition=edition)
    except ActionError as failure:
        # A workbook whose edition is lost, or that has a password, must still be able to move.
        changes = f"The change in its numbers cannot be shown. {failure}"
    session.desktop.show_progress(None)
    question = f"Move {book.name()} from edition {session.pin} {direction} {edition}?"
    if not session.desktop.confirm(f"{preface}{changes}\n\n{question}"):
        return False
    if not book.move_pin(edition):
        raise ActionError(
            f"The pin has not moved: the cell that {PIN_NAME} refers to is protected, or holds a "
            "formula. Unprotect it, or put the pin there as text."
        )
    return True
