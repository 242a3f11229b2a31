"""An import that has been read and checked, and is not yet in its journal."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from costcast import remedies
from costcast.errors import CostcastError, InputError, quoted
from costcast.imports.checks import Doubt, doubt_error
from costcast.workspace.journal import Action, Journal, Values

SHOWN_REVISIONS = 20


@dataclass(frozen=True)
class Decisions:
    """What a user says about how files join a data set. Each is the option of that name."""

    replace: bool = False
    accept: bool = False
    links: Mapping[str, float] = field(default_factory=dict)
    series_name: str = ""
    as_trades: bool = False
    id_prefix: str = ""
    # A page accepts a download only if its warning still has this checksum.
    accepted_warning: str = ""


def read_links(typed: Sequence[str]) -> dict[str, float]:
    """Factors by series, from `SERIES=FACTOR`. A bare factor has the empty name."""
    links = {}
    for each in typed:
        series, _, factor = each.rpartition("=")
        if not re.fullmatch(r"\d*[.,]?\d+", factor.strip()) or not factor.strip(" 0.,"):
            raise InputError(
                f"{quoted(each)} has no factor above zero.",
                remedies.using(
                    'Give {} one such as "WPU1017=0.8", where 100 on the old base is 80 on the '
                    "new.",
                    remedies.LINK,
                ),
            )
        links[series.strip()] = float(factor.replace(",", "."))
    return links


@dataclass
class Pending:
    """`values` has what each of `files` gives. Nothing is stored while there is a `problem`."""

    journal: Journal
    decisions: Decisions
    files: list[str] = field(default_factory=list)
    values: list[Values] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)
    problem: InputError | None = None
    is_news: bool = True

    @property
    def obstacle(self) -> InputError | None:
        return common_obstacle([self])

    def warnings(self) -> list[str]:
        lines = [f"Accepted: {doubt.finding}" for doubt in self.doubts[:SHOWN_REVISIONS]]
        waiting = (
            f"Some of {self.journal.key} has not synced to this computer, so the values were "
            "checked against the rest only."
        )
        return lines * self.decisions.accept + [waiting] * bool(self.journal.missing)

    def save(self, action: Action = "import") -> None:
        """Write the import to its journal, unless it changes nothing."""
        if obstacle := self.obstacle:
            raise obstacle
        if self.is_news:
            cancels = list(self.journal.entries) if self.decisions.replace else []
            accepted = bool(self.doubts)
            self.journal.write(
                self.journal.entry(action, self.values, self.files, cancels, accepted=accepted)
            )


def common_obstacle(imports: Sequence[Pending]) -> InputError | None:
    """Why imports of the same files into several data sets cannot all be saved."""
    problems = [each.problem for each in imports if each.problem]
    doubts = [doubt for each in imports if not each.decisions.accept for doubt in each.doubts]
    return next(iter(problems), doubt_error(list(dict.fromkeys(doubts))) if doubts else None)


def save_all(imports: Sequence[Pending]) -> None:
    """Save one upload in several journals. A failure says which of them have it already."""
    for place, pending in enumerate(imports):
        try:
            pending.save()
        except CostcastError as error:
            if not (saved := [str(each.journal.key) for each in imports[:place]]):
                raise
            raise error.within(
                f"The files are saved in {' and '.join(saved)}. Repeat the import for "
                f"{pending.journal.key}, which lacks them"
            ) from None


def some_revisions(lines: list[str], count: int, name: str) -> list[str]:
    """The first of `count` revisions, and where to see the others."""
    shown = [f"Revised {line}" for line in lines[:SHOWN_REVISIONS]]
    rest = f"There are {count - len(shown):,} more revisions of {name}."
    return shown + [rest] * (count > len(shown))
