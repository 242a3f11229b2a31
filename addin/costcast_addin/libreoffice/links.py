"""Binds the formulas of a workbook from Excel, which saves them as calls into Costcast.xlam."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any

from .cells import array_around, formula_blocks, is_locked, measure_arrays, unrecorded

_ADDIN = re.compile(r"(^|[\\/])costcast\.xlam$", re.IGNORECASE)


def relink(document: Any, formula_names: Iterable[str]) -> list[str]:
    """Remove each link, and give the names of the sheets whose protection prevented that."""
    if not any(map(_ADDIN.search, document.ExternalDocLinks.ElementNames)):
        return []
    # Once Calc has compiled a formula again, the name after the link has the add-in's prefix.
    call = rf"(?:\w+\.)*(?:{'|'.join(formula_names)})\("
    linked = re.compile(rf'("[^"]*")|\[\d+\]!(?={call})', re.IGNORECASE)

    def bare(typed: str) -> str:
        return linked.sub(r"\1", typed)

    refused = {}
    with unrecorded(document):
        for name in document.NamedRanges:
            if bare(name.Content) != name.Content:
                name.setContent(bare(name.Content))
        measure_arrays(document)
        for block, texts in formula_blocks(document):
            for row, line in enumerate(texts):
                for column in (at for at, typed in enumerate(line) if bare(typed) != typed):
                    if is_locked(cell := block.getCellByPosition(column, row)):
                        refused[cell.Spreadsheet.Name] = True
                    else:
                        _enter(cell, bare(line[column]))
        document.calculateAll()
    return list(refused)


def _enter(cell: Any, typed: str) -> None:
    array = array_around(cell)
    if not array:
        cell.setFormula(typed)
    elif cell.CellAddress == array.getCellByPosition(0, 0).CellAddress:
        array.setArrayFormula(typed[1:-1])
