"""Plain-text tables for the terminal."""

from collections.abc import Sequence

from costcast.errors import CostcastError


def shown(cell: object, decimals: int = 2) -> str:
    if isinstance(cell, CostcastError):
        return cell.code
    if isinstance(cell, float):
        if decimals <= 4:
            return f"{cell:z.{decimals}f}"
        # A table of factors and amounts together: each gets the places that it needs.
        return f"{cell:z.{2 if abs(cell) >= 10_000 else decimals}f}".rstrip("0").rstrip(".")
    if isinstance(cell, int) and cell >= 10_000:
        return f"{cell:,}"
    # A name from a file must not steer the terminal.
    return "".join(c if c.isprintable() else " " for c in ("-" if cell is None else str(cell)))


def print_table(rows: Sequence[Sequence[object]], decimals: int = 2) -> None:
    """A column is set to the right if it holds a number."""
    columns = []
    for cells in zip(*rows, strict=True):
        texts = [shown(cell, decimals) for cell in cells]
        align = str.rjust if any(isinstance(cell, int | float) for cell in cells) else str.ljust
        width = max(map(len, texts))
        columns.append([align(text, width) for text in texts])
    print("\n".join("  ".join(texts).rstrip() for texts in zip(*columns, strict=True)))
