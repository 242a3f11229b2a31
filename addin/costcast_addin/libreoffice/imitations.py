"""Calc's operators and a cost plan's usual functions, closely enough for guesses.py.

No cell ever shows these results. Asking Calc itself takes about as long as asking the engine.
A blank is empty text, and a range is rows of cells. What is not imitated raises.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from datetime import date, timedelta
from typing import Any

Rows = tuple[tuple[Any, ...], ...]


def _on_numbers(operation: Callable[[float, float], Any]) -> Callable[[Any, Any], float]:
    return lambda left, right: float(operation(float(left or 0), float(right or 0)))


def _joined(*parts: Any) -> str:
    return "".join(f"{part:.15g}" if isinstance(part, float) else part for part in parts)


OPERATORS: dict[str, tuple[int, Callable[[Any, Any], Any]]] = {  # With how tightly each binds
    "=": (1, lambda left, right: float(left == right)),
    "<>": (1, lambda left, right: float(left != right)),
    "<": (1, _on_numbers(operator.lt)),
    ">": (1, _on_numbers(operator.gt)),
    "<=": (1, _on_numbers(operator.le)),
    ">=": (1, _on_numbers(operator.ge)),
    "&": (2, _joined),
    "+": (3, _on_numbers(operator.add)),
    "-": (3, _on_numbers(operator.sub)),
    "*": (4, _on_numbers(operator.mul)),
    "/": (4, _on_numbers(operator.truediv)),
    "^": (5, _on_numbers(operator.pow)),
}


def functions(day_zero: date) -> dict[str, Callable[..., Any]]:
    """By the last part of the name that Calc's API gives each. Dates count from `day_zero`."""

    def day(serial: float) -> date:
        return day_zero + timedelta(serial)

    def serial(year: float, month: float, day_of_month: float) -> float:
        years, months = divmod(int(month) - 1, 12)
        return (date(int(year) + years, months + 1, 1) - day_zero).days + day_of_month // 1 - 1

    def month_end(start: float, months: float) -> float:
        return serial(day(start).year, day(start).month + int(months) + 1, 0.0)

    def months_on(start: float, months: float) -> float:
        end = month_end(start, months)
        return end - max(day(end).day - day(start).day, 0)

    return {
        "": lambda value: value,  # Plain brackets
        "DATE": serial,
        "YEAR": lambda at: float(day(at).year),
        "MONTH": lambda at: float(day(at).month),
        "DAY": lambda at: float(day(at).day),
        "GETEDATE": months_on,
        "GETEOMONTH": month_end,
        # Calc takes a half away from zero, even one that binary fractions leave just short.
        "ROUND": lambda value, digits=0: round(value * (1 + 1e-15), int(digits)),
        "INT": lambda value: value // 1,
        "SUM": lambda *given: math.fsum(_numbers(given)),
        "PRODUCT": lambda *given: math.prod(_numbers(given)),
        "AVERAGE": lambda *given: math.fsum(_numbers(given)) / len(_numbers(given)),
        "MIN": lambda *given: min(_numbers(given)),
        "MAX": lambda *given: max(_numbers(given)),
        "TRUE": lambda: 1.0,
        "FALSE": lambda: 0.0,
        "IF": lambda test, yes, no=0.0: yes if test else no,
        "IFERROR": lambda value, otherwise: value,
        "MATCH": lambda key, keys, kind=1: _place(key, keys) + 1.0,
        "INDEX": lambda rows, row, column=1: rows[int(row) - 1][int(column) - 1],
        "VLOOKUP": lambda key, rows, column, kind=1: rows[_place(key, rows)][int(column) - 1],
        "XLOOKUP": lambda key, keys, values, *options: values[_place(key, keys)][0],
    }


def _numbers(given: tuple[Any, ...]) -> list[float]:
    blocks = (each if isinstance(each, tuple) else ((each,),) for each in given)
    return [cell for rows in blocks for row in rows for cell in row if isinstance(cell, float)]


def _place(key: object, rows: Rows) -> int:
    return operator.indexOf(map(operator.itemgetter(0), rows), key)
