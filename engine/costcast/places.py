"""A team's location factors, found by the names that people type."""

from collections import defaultdict
from collections.abc import Mapping

from costcast import remedies
from costcast.errors import InputError, UnavailableError, quoted
from costcast.names import plain, suggestion


class Places:
    """`Boston` finds `Boston, MA`, unless the table has another Boston."""

    def __init__(self, factors: Mapping[str, float]) -> None:
        self.factors = factors
        self._names = defaultdict[str, list[str]](list)
        for name in factors:
            self._names[_key(name.partition(",")[0])].append(name)
        self._names |= {_key(name): [name] for name in factors}

    def match(self, typed: str) -> str | None:
        """The table's own spelling, if just one place has that name."""
        found = self._names.get(_key(typed), [])
        return found[0] if len(found) == 1 else None

    def find(self, typed: str) -> str:
        if name := self.match(typed):
            return name
        if rivals := self._names.get(_key(typed)):
            choices = " or ".join(map(quoted, rivals[:5]))
            raise InputError(f"{quoted(typed)} names more than one place. Write {choices}.")
        raise UnavailableError(
            f"No location factor is given for {quoted(typed)}.{suggestion(typed, self.factors)}",
            remedies.on_page(
                "Add it with `costcast import places`, then refresh.",
                "Add it on the Settings page, then refresh.",
            ),
        )

    def factor(self, typed: str) -> float:
        return self.factors[self.find(typed)]


def _key(name: str) -> str:
    return plain(name.replace(",", " ").replace(".", ""))
