"""Plain-text tables and progress bars for the terminal."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from costcast.errors import CostcastError, FailureNote
from costcast.methods import NamedProgress

if TYPE_CHECKING:
    from costcast.imports.pending import Pending


def shown(cell: object, decimals: int = 2) -> str:
    if isinstance(cell, CostcastError):
        return cell.code
    if isinstance(cell, FailureNote):
        cell = cell.for_terminal
    if isinstance(cell, float):
        if decimals <= 4:
            return f"{cell:z.{decimals}f}"
        # A table of factors and amounts together: each gets the places that it needs.
        return f"{cell:z.{2 if abs(cell) >= 10_000 else decimals}f}".rstrip("0").rstrip(".")
    if isinstance(cell, int) and cell >= 10_000:
        return f"{cell:,}"
    # A name from a file must not steer the terminal.
    return "".join(c if c.isprintable() else " " for c in ("-" if cell is None else str(cell)))


def print_table(rows: Sequence[Sequence[object]], decimals: int = 2) -> None:
    """A column is set to the right if it holds a number."""
    columns = []
    for cells in zip(*rows, strict=True):
        texts = [shown(cell, decimals) for cell in cells]
        align = str.rjust if any(isinstance(cell, int | float) for cell in cells) else str.ljust
        width = max(map(len, texts))
        columns.append([align(text, width) for text in texts])
    print("\n".join("  ".join(texts).rstrip() for texts in zip(*columns, strict=True)))


@contextmanager
def progress_bars() -> Iterator[NamedProgress]:
    """A bar for each name, on the error stream."""
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress, TaskID, TimeElapsedColumn

    tasks: dict[str, TaskID] = {}
    columns = (*Progress.get_default_columns()[:-1], TimeElapsedColumn())
    with Progress(*columns, console=Console(stderr=True)) as bars:

        def advance(name: str, done: int, total: int) -> None:
            if name not in tasks:
                tasks[name] = bars.add_task(escape(shown(name)))
            bars.update(tasks[name], completed=done, total=total)

        yield advance


def print_account(title: str, roles: Iterable[tuple[str, str]], remarks: list[str]) -> None:
    """What an import took a file for: each heading with its role, and remarks."""
    headings: dict[str, list[str]] = {}
    for heading, role in roles:
        headings.setdefault(role, []).append(heading)
    print(shown(title))
    for line in [*(f"{role}: {', '.join(each)}" for role, each in headings.items()), *remarks]:
        print(shown(f"  {line}"))


def print_saved(pending: "Pending", outcome: str) -> None:
    key, folder = pending.journal.key, pending.journal.workspace.folder
    print(f"{key.name} in {folder} now holds {outcome}.")
    if pending.is_news:
        print(
            f"Run `costcast refresh` to publish them. `costcast data undo {key} "
            f"{len(pending.journal.entries) + 1}` takes this back."
        )
    else:
        print("It held all of this already, so nothing was stored.")
