"""A formula restated so that the calculator treats its ranges as a spreadsheet does.

Left alone, the calculator gives a function such as LEFT only the first cell of a range. A
spreadsheet applies it to each cell in an array formula, and elsewhere to the cell in the formula's
own row or column (implicit intersection).
"""

import re
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from costcast.formulas.declarations import FORMULAS
from costcast_templates.xlsx.areas import COLUMNS, ROWS, Area, Place, split_sheet
from costcast_templates.xlsx.functions import PREFIX, REPLACED
from costcast_templates.xlsx.signatures import (
    ARRAY_FUNCTIONS,
    REFERENCE_FUNCTIONS,
    argument_kinds,
)
from costcast_templates.xlsx.syntax import (
    Call,
    Expression,
    bare,
    is_operator,
    parse,
    split_at_last,
    written,
)
from costcast_templates.xlsx.tokens import Token, copied
from costcast_templates.xlsx.translation import Translation

_COMPARISONS = ("=", "<>", "<", ">", "<=", ">=")
_PERCENT_CRITERION = re.compile(r'"([<>=]*)(-?\d*\.?\d+)%"')
# The calculator's LOOKUP takes an empty cell for 0, and its VALUE refuses 1,200.
_PREPARED = {"LOOKUP": (1, "GAPS"), "VALUE": (0, "UNGROUPED")}
_PREPARED |= dict.fromkeys(["CEILING.MATH", "FLOOR.MATH"], (0, "DIGITS"))
_NEEDS_RESTATING = re.compile(
    "|".join(["[:{#&<>=%]", *REPLACED, *_PREPARED, *REFERENCE_FUNCTIONS, *ARRAY_FUNCTIONS])
)


class NotFollowedError(Exception):
    """Its text says what the formula has, that the calculator would get wrong."""


class _Size(IntEnum):
    ONE = 0
    EITHER = 1
    MANY = 2


class _Part(NamedTuple):
    text: str
    size: _Size = _Size.ONE


class _Context(NamedTuple):
    """is_array: inside an array formula. takes_range: where a function wants a whole range."""

    is_array: bool
    takes_range: bool = False


def for_calculator(formula: Translation, is_array: bool, corner: tuple[int, int]) -> str:
    """`corner` is the last row and column in use, where a reference such as `A:A` may stop."""
    first = formula.original
    text, can_be_copied = _restated(first.text, first.place, is_array, corner)
    if formula is not first and can_be_copied:
        return copied(text, formula.place.row - first.place.row)
    return _restated(formula.text, formula.place, is_array, corner)[0]


@lru_cache(maxsize=4096)
def _restated(
    formula: str, place: Place, is_array: bool, corner: tuple[int, int]
) -> tuple[str, bool]:
    if not _NEEDS_RESTATING.search(formula.upper().replace('=""', "")):
        return formula, True
    restater = _Restater(place, corner)
    return restater.expression(parse(formula), _Context(is_array)).text, restater.can_be_copied


@dataclass
class _Restater:
    """can_be_copied: whether its result also holds for a copy of the formula in another row."""

    place: Place
    corner: tuple[int, int]
    can_be_copied: bool = True

    def expression(self, nodes: Expression, context: _Context) -> _Part:
        if any(is_operator(each, (",", " ")) for each in nodes):
            raise NotFollowedError("a union or an intersection of ranges")
        if sides := split_at_last(nodes, _COMPARISONS) or split_at_last(nodes, ("&",)):
            return self._with_fifteen_digits(*sides, _Context(context.is_array))
        if any(is_operator(each, (":",)) for each in nodes):
            parts = [self._operand(each, _Context(context.is_array, True)) for each in nodes]
            return _Part("".join(each.text for each in parts), _Size.MANY)
        context = context if len(nodes) == 1 else _Context(context.is_array)
        parts = [self._operand(each, context) for each in nodes]
        return _Part("".join(each.text for each in parts), _largest(parts))

    def _with_fifteen_digits(
        self, left: Expression, sign: str, right: Expression, context: _Context
    ) -> _Part:
        """Spreadsheets compare and spell numbers to 15 digits, so 0.1 + 0.2 = 0.3."""
        if (
            sign != "&"
            and written(right) == "0"
            and not split_at_last(bare(left), (*_COMPARISONS, "&"))
            and (terms := split_at_last(bare(left), ("+", "-")))
            and terms[1] == "-"
        ):
            # A difference is 0 when its terms agree, which is how a check cell is written.
            left, right = [_as_number(terms[0])], [_as_number(terms[2])]
        parts = [self.expression(side, context) for side in (left, right)]
        is_text = [written(side).startswith('"') and len(side) == 1 for side in (left, right)]
        first, second = (
            part.text if text or (sign != "&" and any(is_text)) else f"{PREFIX}DIGITS({part.text})"
            for part, text in zip(parts, is_text, strict=True)
        )
        return _Part(first + sign + second, _largest(parts))

    def _operand(self, node: Token | Call, context: _Context) -> _Part:
        if isinstance(node, Call):
            if node.opening.function:
                return self._call(node, context)
            text, size = self.expression(node.arguments[0], context)
            # The calculator takes a range in brackets for a plain array.
            return _Part(text if len(node.arguments[0]) == 1 else f"({text})", size)
        if node.kind == "reference":
            return self._reference(node.text, context)
        return _Part(node.text, _Size(2 * (node.kind == "array" or node.text == "#")))

    def _reference(self, text: str, context: _Context) -> _Part:
        if not (area := Area.of(*split_sheet(text))):
            return _Part(text, _Size.EITHER)
        if ":" not in text:
            return _Part(text)
        is_bounded = area.shape[0] < ROWS and area.shape[1] < COLUMNS
        if context.takes_range or (context.is_array and is_bounded):
            return _Part(text, _Size.MANY)
        self.can_be_copied = False
        if context.is_array:
            bottom = self.corner[0] if area.shape[0] == ROWS else area.bottom
            right = self.corner[1] if area.shape[1] == COLUMNS else area.right
            return _Part(
                area.prefix + area._replace(bottom=bottom, right=right).address, _Size.MANY
            )
        row = area.top if area.shape[0] == 1 else self.place.row
        column = area.left if area.shape[1] == 1 else self.place.column
        cell = Place(area.sheet, row, column)
        return _Part(area.prefix + cell.area.address if area.holds(cell) else "#VALUE!")

    def _call(self, call: Call, context: _Context) -> _Part:
        call = _in_supported_form(call)
        name, given = call.opening.function, call.arguments
        if name in ("ROW", "COLUMN"):
            return self._position(call, context)
        kinds = argument_kinds(name, len(given))
        contexts = {
            "v": _Context(context.is_array),
            "p": context,
            "r": _Context(context.is_array, True),
            "a": _Context(True, name == "INDEX"),
            "?": _Context(True, True),
        }
        otherwise = ("r" if call.opening.is_costcast else "?") * len(given)
        pairs = list(zip(given, kinds or otherwise, strict=True))
        parts = [self.expression(argument, contexts[kind]) for argument, kind in pairs]
        size = _largest([p for p, (_, kind) in zip(parts, pairs, strict=True) if kind == "v"])
        if kinds and size >= (_Size.EITHER if context.is_array else _Size.MANY):
            if name not in ("OFFSET", "INDIRECT") and (name != "INDEX" or size == _Size.MANY):
                return self._for_each(name, pairs, context, size)
            if size == _Size.MANY:
                raise NotFollowedError(f"{name} with an array of positions")
        if call.opening.is_costcast:
            size = _Size.ONE if FORMULAS[name].is_total else _Size.EITHER
        elif not kinds and _largest(parts) == _Size.MANY:
            raise NotFollowedError(f"the function {name} over a range")
        elif name in ARRAY_FUNCTIONS | REFERENCE_FUNCTIONS:
            size = _Size.MANY if name in ARRAY_FUNCTIONS - {"LET"} else _Size.EITHER
        elif kinds and "p" in kinds:
            size = _largest(parts)
        opening = f"{PREFIX}{name}(" if name in REPLACED else call.opening.text
        return _Part(f"{opening}{','.join(each.text for each in parts)})", size)

    def _for_each(
        self, name: str, pairs: list[tuple[Expression, str]], context: _Context, size: _Size
    ) -> _Part:
        kinds = "".join(kind if argument else "-" for argument, kind in pairs)
        texts = [
            self.expression(argument, _Context(context.is_array or kind in "ra")).text or "0"
            for argument, kind in pairs
        ]
        return _Part(f'{PREFIX}EACH("{name}","{kinds}",{",".join(texts)})', size)

    def _position(self, call: Call, context: _Context) -> _Part:
        """ROW and COLUMN, of which the calculator gives only the first."""
        name = call.opening.function
        text, size = self.expression(call.arguments[0], _Context(True, not context.is_array))
        if not context.is_array or size == _Size.ONE:
            return _Part(f"{name}({text})")
        shape = f"ROWS({text}),1" if name == "ROW" else f"1,COLUMNS({text})"
        return _Part(f"SEQUENCE({shape},{name}({text}))", _Size.MANY)


def _largest(parts: list[_Part]) -> _Size:
    return max((each.size for each in parts), default=_Size.ONE)


def _as_number(nodes: Expression) -> Call:
    return Call(Token("Paren Open", "("), [[*nodes, *parse("0+0")[1:]]])


def _in_supported_form(call: Call) -> Call:
    name = call.opening.function
    if name.endswith(("IF", "IFS")) and name not in ("IF", "IFS"):
        return call._replace(arguments=[_without_percent(each) for each in call.arguments])
    if name in _PREPARED and len(call.arguments) > _PREPARED[name][0]:
        (place, function), arguments = _PREPARED[name], list(call.arguments)
        arguments[place] = [Call(Token("call", f"{PREFIX}{function}("), [arguments[place]])]
        return call._replace(arguments=arguments)
    if name != "AGGREGATE":
        return call
    number, options, *rest = map(written, call.arguments + [[]] * (len(call.arguments) < 2))
    if number in ("14", "15") and options in ("2", "3", "6", "7") and len(rest) == 2:
        function = "LARGE" if number == "14" else "SMALL"
        ranked = parse(f'SUMPRODUCT({function}(IFERROR({rest[0]},""),{rest[1]}))')[0]
        assert isinstance(ranked, Call)
        return ranked
    if not number.isdigit() or int(number) > 11:
        raise NotFollowedError(f"the function AGGREGATE({number}, ...)")
    return call


def _without_percent(criterion: Expression) -> Expression:
    found = _PERCENT_CRITERION.fullmatch(written(criterion))
    return parse(f'"{found[1]}{float(f"{found[2]}e-2")}"') if found else criterion
