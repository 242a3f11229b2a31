"""Detects a column of bidders' names, which are known only after the opening."""

from collections.abc import Collection

import pandas as pd

from costcast.imports.histories import headings as h
from costcast.tables.cell_text import words
from costcast.tables.cells import Cells

_SAMPLE = 500


def names_bidders(heading: str, column: Cells, bidders: Collection[str]) -> bool:
    """Whether a column (n,) holds the names of known `bidders`, given as `words`, or of firms."""
    names = pd.unique(column[~pd.isna(column)])[:_SAMPLE]
    if not len(names):
        return False
    if 2 * sum(words(name) in bidders for name in names) >= len(names):
        return True
    is_firms = sum(map(h.is_company, names[:50])) > 0.6 * len(names[:50])
    return is_firms and not h.BEFOREHAND.search(h.spoken(heading))
