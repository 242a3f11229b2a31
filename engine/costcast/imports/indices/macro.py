"""Recognising consumer prices, real GDP and the three-month interest rate among a file's series."""

import re
from typing import NamedTuple

from costcast.errors import InputError
from costcast.phrases import some_of
from costcast.tables.cell_text import words

# The headline series of FRED, the BLS, the ONS, Statistics Canada and the ABS, the best first.
_IDS = {
    "cpi": r"cpiaucns|cpiaucsl|cuur0000sa0|cusr0000sa0|d7bt|l522|v41690973|v41690914|a2325846c"
    r"|[a-z]{3}cpiall[mqa]inmei|cp0000\w{2,4}m086nest",
    "gdp": r"gdpc1|gdpca|abmi|clvmnacscab1gq\w{2,4}",
    "rate": r"tb3ms|dtb3|gs3m|dgs3mo|ir3tib01\w{2}[mqa]156n",
}
_NAMES = {
    "cpi": re.compile(
        r"\b(cpi[uh]?|hicp|h?vpi|ipca|ipch?|consumer prices?|verbraucherpreis\w*"
        r"|prix à la consommation|coicop\w*|products and product groups)\b"
    ),
    "gdp": re.compile(r"\b(gdp|gross domestic product|bip|bruttoinlandsprodukt|pib)\b"),
    "rate": re.compile(r"\b(interest rate|treasury bill|t bill|euribor)s?\b"),
}
_ALL_ITEMS = re.compile(r"\b(all items|all groups|cp00|gesamtindex|ensemble|overall index)\b")
_PART = re.compile(
    r"\b(less|ex|excl\w*|except|without|ohne|hors|core|cc13|cp0?[1-9]\d*|construct\w*"
    r"|building|bau\w*|\w+bau|housing|dwellings?|maintenance|instandhaltung|materials?|highway"
    r"|deflated|deflator|food|energy|rents?|goods)\b"
)
_OTHER_CPI = re.compile(r"\b(construction|contract|cement|concrete) prices? ind|cost performance")
_ADJUSTED = re.compile(
    r"(?<!not )(?<!not seasonally )\b(adjusted|trend|\w*saisonbereinigt\w*|sa)\b"
)
# Words that say which version of a series this is, or where, and not what it measures.
_NEUTRAL = re.compile(
    r"\d+|\w|%|(index|indice|indexe?s|indices|numbers?|values?|werte?|level|base|basis|original\w*"
    r"|not|seasonally|(un)?adjusted|n?sa|trend|konjunktur|komponente|kalender|saisonbereinigte?|bv"
    r"|total|all|headline|urban|consumers|harmoni[sz]ed|harmonisierter|real|chained|volume|month"
    r"|monthly|quarterly|annual|three|3m|rate|percent|for|of|the|in|and|und|für|des|national|us|usa"
    r"|united|states|kingdom|uk|canada|australia|germany|deutschland|france|euro|area)"
)


class SeriesDescription(NamedTuple):
    """A series' name and label, all else that is said of it alone, and its table's titles."""

    name: str
    label: str
    said: str
    setting: list[str]
    is_small: bool


def recognise(series: list[SeriesDescription]) -> dict[int, str]:
    """For each macro series' position, `cpi`, `gdp` or `rate`."""
    kinds = {at: kind for at, each in enumerate(series) if (kind := _kind(each))}
    # By itself, a rate is as likely a price for an hour or a ton.
    for at, each in enumerate(series):
        is_bare = words(each.name) in ("rate", "rate %") and each.is_small
        if is_bare and ("gdp" in kinds.values() or (kinds and each.name != "Rate")):
            kinds[at] = "rate"
    return kinds


def choose(series: list[SeriesDescription]) -> tuple[dict[int, str], set[int]]:
    """One series of each kind, and those that are only its other versions or its parts."""
    kinds, chosen = recognise(series), {}
    for kind in dict.fromkeys(kinds.values()):
        own = {at: _rank(series[at], kind) for at in kinds if kinds[at] == kind}
        best = [at for at in own if own[at] == min(own.values())]
        if len({re.sub(r"\W*i?\d+\W*", "", words(_title(series[at]))) for at in best}) > 1:
            names = some_of([f"'{_title(series[at])}'" for at in best])
            raise InputError(
                f"The file has several series that could be the {kind}: {names}. Keep the one for "
                "the country that the prices come from."
            )
        chosen[best[0]] = kind
    unused = set(kinds) - set(chosen)
    for headline in (series[at] for at, kind in chosen.items() if kind == "cpi"):
        unused |= {at for at, each in enumerate(series) if _is_part(each, headline)} - set(chosen)
    return chosen, unused


def _title(series: SeriesDescription) -> str:
    return series.label or series.name


def _rank(series: SeriesDescription, kind: str) -> tuple[int, bool]:
    """The office's own headline series first, and published values before adjusted ones."""
    ids = _IDS[kind].split("|")
    place = next((at for at, id_ in enumerate(ids) if re.fullmatch(id_, words(series.name))), 99)
    return place, (_ADJUSTED.search(words(series.said)) is None) == (kind == "gdp")


def _kind(series: SeriesDescription) -> str | None:
    for kind, ids in _IDS.items():
        if re.fullmatch(ids, words(series.name)):
            return kind
    title, said = words(_title(series)), words(f"{series.label} ; {series.said}")
    setting = words(" ; ".join(series.setting))
    if _PART.search(f"{title} {said}") or (_OTHER_CPI.search(setting) and "consumer" not in said):
        return None
    for kind, name in _NAMES.items():
        if name.search(title) and _is_neutral(name.sub("", title)):
            return kind if kind != "rate" or series.is_small else None
    cpi = _NAMES["cpi"]
    if not cpi.search(f"{said} {setting}") or (not cpi.search(said) and _PART.search(setting)):
        return None
    if _ALL_ITEMS.search(said) or ("coicop" in setting and _ALL_ITEMS.search(setting)):
        return "cpi"
    cells = map(words, series.said.split(";"))
    if not title and any(cpi.search(cell) and _is_neutral(cpi.sub("", cell)) for cell in cells):
        return "cpi"
    # A series with no name to speak of is what its titles say.
    is_whole = _ALL_ITEMS.search(setting) or _is_neutral(cpi.sub("", setting))
    return "cpi" if is_whole and _is_neutral(title) and not _PART.search(setting) else None


def _is_neutral(said: str) -> bool:
    return all(map(_NEUTRAL.fullmatch, said.split()))


def _is_part(series: SeriesDescription, headline: SeriesDescription) -> bool:
    """Whether a series is one of the groups of goods in an office's table of consumer prices."""
    if series.setting != headline.setting or not _ALL_ITEMS.search(words(headline.said)):
        return False
    cpi = _NAMES["cpi"]
    return bool(cpi.search(words(series.said)) or not cpi.search(words(headline.said)))
