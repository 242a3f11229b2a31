"""Taking back an entry or a whole data set. Both add an entry, so both can be taken back."""

from costcast import remedies
from costcast.errors import InputError
from costcast.imports.checks import doubt_error
from costcast.imports.index_import import broken_joins
from costcast.workspace.journal import Journal


def undo(journal: Journal, position: int | None, *, accept: bool = False) -> str:
    """Undo an entry and return its id. Without a position, each call goes one further back."""
    ids = list(journal.entries)
    if position is None:
        standing = [
            own for own in ids if own not in journal.cancelled and not _is_undo(journal, own)
        ]
        if not standing:
            raise InputError(
                f"Every entry of {journal.key} is undone.",
                remedies.listed("data", "Data", "its entries"),
            )
        journal.check_whole()
        position = journal.position(standing[-1])
    if not 1 <= position <= len(ids):
        raise InputError(
            f"{journal.key} has no entry {position}: its entries are 1 to {len(ids)}.",
            remedies.listed("data", "Data", "its entries"),
        )
    if by := journal.cancelled.get(undone := ids[position - 1]):
        raise InputError(
            f"Entry {position} of {journal.key} is out of force already, by entry "
            f"{journal.position(by)}. To bring it back, undo that entry."
        )
    entry = journal.entry("undo", cancels=[undone], accepted=accept)
    after = journal.with_entry(entry)
    after.data()
    if journal.key.kind == "indices" and not accept:
        touched = [own for own in after.in_force if own > undone or own not in journal.in_force]
        if doubts := broken_joins(after, touched):
            outcome = (
                f"Nothing was undone: without entry {position}, the others seem to be on different "
                "base years. Undo the later ones first."
            )
            raise doubt_error(doubts, outcome, advice=False)
    journal.write(entry)
    return undone


def remove(journal: Journal) -> None:
    """Cancel every entry that this user can see. A colleague's import at that moment stays."""
    if not (journal.in_force or journal.missing):
        raise InputError(
            f"{journal.key} holds nothing now.", remedies.listed("data", "Data", "its entries")
        )
    journal.write(journal.entry("remove", cancels=list(journal.entries)))


def _is_undo(journal: Journal, own: str) -> bool:
    entry = journal.entries[own]
    return entry is not None and entry.action == "undo"
