"""A team's location factors, found by the names that people type."""

from collections import defaultdict
from collections.abc import Mapping

from costcast import remedies
from costcast.errors import InputError, UnavailableError, quoted
from costcast.names import plain, suggestion

# A word processor turns an apostrophe or a hyphen into one of its look-alikes.
_PUNCTUATION = str.maketrans(
    "\u2018\u2019\u02bb\u02bc\u00b4`\u2010\u2011\u2013,", "''''''--- ", "."
)


class Places:
    """`Boston` finds `Boston, MA`, unless the table has another Boston."""

    def __init__(self, factors: Mapping[str, float]) -> None:
        self.factors = factors
        self._names = defaultdict[str, list[str]](list)
        for name in factors:
            self._names[place_key(name.partition(",")[0])].append(name)
        self._names |= {place_key(name): [name] for name in factors}
        # An earlier import may have stored two spellings of one place, and each keeps its factor.
        self._spellings = {plain(name): name for name in factors}

    def match(self, typed: str) -> str | None:
        """The table's own spelling, if just one place has that name."""
        if name := self._spellings.get(plain(typed)):
            return name
        found = self._names.get(place_key(typed), [])
        return found[0] if len(found) == 1 else None

    def find(self, typed: str) -> str:
        if name := self.match(typed):
            return name
        if rivals := self._names.get(place_key(typed)):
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


def place_key(name: str) -> str:
    """What the spellings of one place share, such as `St. John's, NL` and `St John\u2019s NL`."""
    return plain(name.translate(_PUNCTUATION))
