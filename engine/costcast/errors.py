"""Errors that a user can fix. Each gives the value and the cause, and then the remedy."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from costcast.phrases import shortened


class Remedy(NamedTuple):
    """What to do, in the words of each interface. Without `cell`, a cell takes a page's words."""

    terminal: str
    page: str
    cell: str = ""


class CostcastError(Exception):
    """A failure with a reason for the user, and the error value that a cell shows for it.

    `cause` never names a command or an option. If the remedy is the same everywhere, `cause` ends
    with it. As text, the error has a page's wording, which suits every reader of a stored note.
    """

    code = "#VALUE!"

    def __init__(self, cause: str, remedy: Remedy | None = None) -> None:
        super().__init__(cause)
        self.cause, self.remedy = cause, remedy or Remedy("", "")

    def __str__(self) -> str:
        return self._with(self.remedy.page)

    @property
    def for_terminal(self) -> str:
        return self._with(self.remedy.terminal)

    @property
    def for_cell(self) -> str:
        return self._with(self.remedy.cell or self.remedy.page)

    def within(self, place: str) -> "CostcastError":
        """The same failure, saying where it lies."""
        return type(self)(f"{place}: {self.cause}", self.remedy)

    def _with(self, remedy: str) -> str:
        separator = "\n" if "\n" in self.cause else " "
        return self.cause + separator + remedy if remedy else self.cause


class FailureNote(str):
    """A note on a failure that did not stop the work. Its text has a page's wording."""

    for_terminal: str
    error: CostcastError

    @classmethod
    def of(cls, outcome: str, error: CostcastError) -> "FailureNote":
        note = cls(f"{outcome} {error}".lstrip())
        note.for_terminal, note.error = f"{outcome} {error.for_terminal}".lstrip(), error
        return note


class InputError(CostcastError, ValueError):
    """A value or a file is not what was asked for."""


class UnavailableError(CostcastError):
    """A well-formed request names something that is unknown, or out of reach for now."""

    code = "#N/A"


def quoted(value: object) -> str:
    """A user's value as a message shows it: text in quotes, and nothing very long."""
    text = shortened(f"{value:.15g}" if isinstance(value, float) else str(value))
    return f'"{text}"' if isinstance(value, str) else text


@contextmanager
def about(place: str) -> Iterator[None]:
    """Name the place of any failure inside."""
    try:
        yield
    except CostcastError as error:
        raise error.within(place) from None
