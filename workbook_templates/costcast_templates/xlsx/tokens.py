"""The words of a saved formula."""

import re
from functools import lru_cache
from typing import NamedTuple

import formualizer

from costcast.formulas.declarations import FORMULAS
from costcast_templates.xlsx.areas import ROWS, shifted

_DOUBLED_BRACES = str.maketrans({"{": "{{", "}": "}}"})


class Token(NamedTuple):
    """`kind` is `call`, `reference`, or the tokenizer's type and subtype, such as `Sep Arg`."""

    kind: str
    text: str

    @property
    def function(self) -> str:
        """A call's name, without the add-in's path or a prefix such as `_xlfn.`."""
        return _bare(self.text)

    @property
    def is_costcast(self) -> bool:
        return self.kind == "call" and self.function in FORMULAS


@lru_cache(maxsize=1024)
def _bare(call: str) -> str:
    name = call.removesuffix("(").rpartition("!")[2].upper().lstrip("@")
    last = name.rpartition(".")[2]
    return last if last in FORMULAS else re.sub(r"^(_XL[A-Z]+\.)+", "", name)


@lru_cache(maxsize=4096)
def tokens(formula: str) -> tuple[Token, ...]:
    """A formula, without its `=`. One that cannot be read is a single token, `unreadable`."""
    try:
        found = formualizer.tokenize(f"={formula}").tokens()
    except formualizer.TokenizerError:
        return (Token("unreadable", formula),)
    kinds = {"Func Open": "call", "Operand Range": "reference"}
    pairs = ((f"{each.token_type} {each.subtype}", each.value) for each in found)
    return tuple(Token(kinds.get(kind, kind), text) for kind, text in pairs)


def copied(formula: str, down: int, across: int = 0) -> str:
    """A formula as it reads when it is copied to another cell."""
    pattern, rows = _row_pattern(formula, across)
    return pattern.format(*[(row - 1 + down) % ROWS + 1 for row in rows]) if rows else pattern


@lru_cache(maxsize=8192)
def _row_pattern(formula: str, across: int) -> tuple[str, tuple[int, ...]]:
    """A format string with a field for each relative row, so that no copy needs to be parsed."""
    pieces: list[str | int] = []
    for kind, text in tokens(formula):
        pieces += shifted(text, across) if kind == "reference" else [text]
    rows = tuple({each for each in pieces if isinstance(each, int)})
    fields = (
        f"{{{rows.index(each)}}}" if isinstance(each, int) else each.translate(_DOUBLED_BRACES)
        for each in pieces
    )
    pattern = "".join(fields)
    return pattern if rows else pattern.format(), rows


def text_constant(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'
