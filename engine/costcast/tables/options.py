"""What a user can say to settle a file that could be read in two ways."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class ReadOptions:
    """The `--decimal`, `--dates` and `--sheet` options. None leaves the choice to the file."""

    decimal: Literal["point", "comma"] | None = None
    dates: Literal["dmy", "mdy"] | None = None
    sheet: str | None = None
