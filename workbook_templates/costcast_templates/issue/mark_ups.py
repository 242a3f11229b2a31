"""The terms of an estimate's mark-ups: their rates, and the lines that are exempt from them."""

import re

from costcast_templates.builder.book import EXEMPT, YES
from costcast_templates.xlsx.areas import Place
from costcast_templates.xlsx.calculator import Calculator
from costcast_templates.xlsx.workbook import SavedWorkbook

_TYPED_RATE = re.compile(r"(?<![\w.$])(0?\.\d+|[\d.]+%)(?=\*)|(?<=\*)([\d.]+%|0?\.\d+)")


def rate_behind(calculator: Calculator, place: Place) -> str:
    """In words, if the formulas in the cell's row multiply by just one share. Otherwise nothing.

    The share may be typed into a formula, or stand in a cell. Words that they read in the same
    row say what it is a share of.
    """
    rates, words, cells = set[float](), list[str](), [place]
    for cell in cells:
        if not (formula := calculator.translations.get(cell)):
            value = calculator.book.values.get(cell)
            if isinstance(value, float) and 0 < abs(value) < 1:
                rates.add(value)
            elif isinstance(value, str) and cell[:2] == place[:2]:
                words.append(value.strip().lower())
        elif cell[:2] == place[:2]:
            typed = ("".join(each) for each in _TYPED_RATE.findall(formula.text))
            rates |= {float(each.replace("%", "e-2")) for each in typed}
            singles = (area.first for area in formula.reads if area.shape == (1, 1))
            cells += [each for each in dict.fromkeys(singles) if each not in cells]
    if len(rates) != 1:
        return ""
    return f"at {100 * rates.pop():.6g}%" + "".join(f" of {each}" for each in words[:1])


def exempt_rows(book: SavedWorkbook) -> set[tuple[str, int]]:
    """The sheets and rows that say Yes under the cost plan's heading for that."""
    columns = book.columns_headed(EXEMPT)
    marks = ((p, value) for p, value in book.values.items() if (p.sheet, p.column) in columns)
    return {(p.sheet, p.row) for p, value in marks if str(value).title() in YES}
