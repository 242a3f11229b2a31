"""Ready trades: the baskets that come with a preset, which a Refresh adds to a team's settings.

An edition keeps its settings, so a later change to these baskets moves no published number.
"""

import tomllib
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from functools import cache
from importlib.resources import files

from costcast.calendar.periods import Period
from costcast.errors import quoted
from costcast.frozen import Frozen
from costcast.names import plain
from costcast.phrases import some_of
from costcast.workspace.datasets import Data, IndexData, Key
from costcast.workspace.settings import Basket, Settings

Shares = dict[str, float]
# An office may not publish every trade for every kind of building.
_LEAST_PRESENT = 0.8


class Recipes(Frozen):
    """One country's baskets. Each one's name is its code, a space and its title.

    code_forms: the ways to write a code that is a number. synonyms: further names, by code.
    """

    presets: list[str]
    base: str
    code_forms: list[str]
    blends: dict[str, Shares] = {}  # noqa: RUF012
    synonyms: dict[str, list[str]] = {}  # noqa: RUF012
    baskets: dict[str, Shares]

    def shares(self, name: str) -> Shares:
        """By series' label, adding up to 1."""
        parts = self.blends.get(name) or self.baskets.get(name)
        if parts is None:
            return {name: 1}
        shares = defaultdict[str, float](float)
        for part, percent in parts.items():
            for label, share in self.shares(part).items():
                shares[label] += share * percent / 100
        return shares

    def names(self, name: str) -> list[str]:
        """A spreadsheet turns a typed 03 into 3, so that finds it too."""
        code, _, title = name.partition(" ")
        codes = [code]
        if code.isdecimal():
            codes = [*(form.format(code) for form in self.code_forms), code.lstrip("0")]
        return list(dict.fromkeys([name, *codes, title, f"{code} - {title}"]))


@cache
def recipes() -> dict[str, Recipes]:
    """By preset."""
    text = files(__package__).joinpath("ready_trades.toml").read_text("utf-8")
    countries = map(Recipes.model_validate, tomllib.loads(text).values())
    return {preset: each for each in countries for preset in each.presets}


def with_ready_trades(settings: Settings, datasets: Mapping[Key, Data]) -> Settings:
    """A ready trade takes no name that a series or a team's basket has.

    A team's basket with one of its names replaces it, and answers to the others too. One that is
    named like a synonym only takes that name, since drywall is not all of the finishes.
    """
    panels = {key.name: data for key, data in datasets.items() if isinstance(data, IndexData)}
    own = {plain(each): name for name, b in settings.baskets.items() for each in (name, *b.aliases)}
    taken = {*own, *(name for data in panels.values() for name in _series_by_name(data))}
    offered = [(name, *each) for name, data in panels.items() for each in _offered(name, data)]
    counts, baskets = Counter(names[0] for _, names, *_ in offered), dict(settings.baskets)
    for dataset, names, synonyms, basket in offered:
        free = [name for name in (*names, *synonyms) if plain(name) not in taken]
        replacement = next((own[plain(name)] for name in names if plain(name) in own), None)
        if counts[names[0]] > 1:
            # As with series, a formula must then say which data set it means.
            baskets.setdefault(f"{names[0]} ({dataset})", _also_named(basket, free))
        elif replacement:
            baskets[replacement] = _also_named(baskets[replacement], free)
        elif free:
            baskets[free[0]] = _also_named(basket, free[1:])
    return settings.model_copy(update={"baskets": baskets})


def lost_names(earlier: Settings, now: Settings) -> list[str]:
    """A note, if names no longer stand for a ready trade."""
    kept = set(map(plain, _ready_names(now)))
    lost = [quoted(name) for name in _ready_names(earlier) if plain(name) not in kept]
    note = (
        f"These names no longer stand for a ready trade: {some_of(lost, 8)}. A series or a basket "
        "of yours has taken them, or their data is gone."
    )
    return [note] if lost else []


def _ready_names(settings: Settings) -> list[str]:
    ready = ((name, basket) for name, basket in settings.baskets.items() if basket.ready)
    return [each for name, basket in ready for each in (name, *basket.aliases)]


def _offered(dataset: str, data: IndexData) -> Iterator[tuple[list[str], list[str], Basket]]:
    """Each basket that the data set has the series for, with its names and its synonyms."""
    # The starter data has no source, and is named after its preset.
    country = recipes().get(data.source.preset if data.source else dataset)
    if country is None:
        return
    per_year = Period.stored(min(next(iter(data.prices.values())))).per_year
    base = str(Period.holding(Period.stored(country.base).middle_month, per_year))
    series = {name: key for name, key in _series_by_name(data).items() if base in data.prices[key]}
    seen: set[str] = set()
    for name in country.baskets:
        shares = {
            f"{dataset}/{series[plain(label)]}": share
            for label, share in country.shares(name).items()
            if plain(label) in series
        }
        # A division and a group can have one title, which goes to the first.
        names = [each for each in country.names(name) if plain(each) not in seen]
        seen.update(map(plain, names))
        if (present := round(sum(shares.values()), 6)) >= _LEAST_PRESENT:
            weights = {key: round(share / present, 6) for key, share in shares.items()}
            synonyms = country.synonyms.get(name.split()[0], [])
            yield names, synonyms, Basket(base=base, weights=weights, ready=True)


def _series_by_name(data: IndexData) -> dict[str, str]:
    return {
        plain(name): series
        for series in data.prices
        for name in (series, data.labels.get(series, series), *data.aliases.get(series, []))
    }


def _also_named(basket: Basket, names: list[str]) -> Basket:
    return basket.model_copy(update={"aliases": [*basket.aliases, *names]})
