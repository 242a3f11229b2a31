"""The words, units and families in a pay item's name, however it is spelt."""

import re

from costcast.names import plain

_WORD = re.compile(r"\d+(?:[./]\d+)?[^\W_]*|[^\W_]+")
_CODE = re.compile(r"[^\W\d_]{0,3}[ .-]?\d{2}")
_UNIT_SPELLINGS = {
    "ls": "lsum lumpsum lump lpsm sum psch pauschal",
    "ea": "each",
    "ft": "lf lft linft linearfeet linearfoot feet foot",
    "sy": "syd sqyd sys squareyard",
    "sf": "sft sqft squarefoot squarefeet",
    "cy": "cyd cuyd cys cubicyard",
    "cf": "cft cuft",
    "ton": "tons tn",
    "lb": "lbs pound",
    "hr": "hour hours",
    "acre": "ac acr",
    "dlr": "dol doll dollar dollars",
}
_UNITS = {each: unit for unit, others in _UNIT_SPELLINGS.items() for each in others.split()}


def words_of(text: str) -> list[str]:
    return _WORD.findall(plain(text))


def unit_key(unit: str) -> str:
    """What the spellings of one unit share: "L.S.", "LSUM" and "Lump Sum" are all "ls"."""
    key = "".join(words_of(unit)) or plain(unit)
    return _UNITS.get(key, key)


def is_code(name: str) -> bool:
    """Whether a name starts as an item's code does."""
    return bool(_CODE.match(name))


def family_of(code: str, digits: int) -> str:
    """The first `digits` characters of a code, or the first word of a name."""
    words = words_of(code)
    return "".join(words)[:digits] if is_code(code) else "".join(words[:1])


def terms_of(code: str, unit: str, description: str) -> dict[str, float]:
    """A variant's words and code prefixes, each with the prior standard deviation of its effect.

    `unit` is a `unit_key`.
    """
    terms, words = {}, words_of(description)
    if is_code(code):
        joined = "".join(words_of(code))
        terms = {f"{unit}|#{joined[:size]}": 0.3 for size in range(2, min(len(joined), 8))}
    words = (words or words_of(code))[:12]
    each = 0.7 / max(len(words), 1) ** 0.35
    terms |= {f"{unit}|{word}": each for word in words}
    terms |= {f"|{word}": each / 2 for word in words}
    return terms | {f"{unit}|^{' '.join(words[:size])}": 0.3 for size in (1, 2, 3, 4)}


def spelling(name: str) -> str:
    """A name without punctuation. A spreadsheet drops a code's leading zeros, so this does too."""
    return "".join(words_of(name)).lstrip("0")
