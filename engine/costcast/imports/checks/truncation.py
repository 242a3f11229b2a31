"""A text file that stops in the middle of its last row, as a broken download does."""

import csv
import re
from pathlib import Path

from costcast.imports.checks import Cause, Doubt
from costcast.phrases import shortened
from costcast.tables.cells import TOTAL_WORDS

_TAIL_BYTES = 30_000
_FEWEST_ROWS = 3
# With fewer rows above it, a number with fewer digits than all of them is too often chance.
_ROWS_FOR_DIGITS = 12
_NOTE = re.compile(rf"\s*(?:[^\w\s$]|.*:|.*\b(?:{TOTAL_WORDS}|average|sum)\b)", re.IGNORECASE)
_NUMBER = re.compile(r"\D{0,4}(\d[\d.,' ]*)")


def cut_off(path: Path) -> list[Doubt]:
    """Many whole files lack the last line break too, so the row must also be unlike the others."""
    with path.open("rb") as file:
        start = file.seek(max(0, path.stat().st_size - _TAIL_BYTES))
        tail = file.read()
    if b"\0" in tail or tail.endswith((b"\n", b"\r")):
        return []
    # Only separators and digits matter here, and they are the same in every 8-bit encoding.
    *above, last = tail.decode("latin-1").splitlines()[1 if start else 0 :] or [""]
    above = [line for line in above[1:] if line.strip()][-200:]
    if len(above) < _FEWEST_ROWS:
        return []
    separator = max("\t;|,", key=lambda each: min(line.count(each) for line in above[-3:]) > 0)
    *rows, row = (next(csv.reader([line], delimiter=separator), []) for line in [*above, last])
    rows = [each for each in rows if len(each) == len(rows[-1])]
    if len(row) < 2 or _NOTE.match(row[0]) or not any(map(_NUMBER.fullmatch, row)):
        return []
    if len(row) < len(rows[-1]) or not row[-1]:
        is_short = sum(bool(each[-1]) for each in rows) >= max(0.95 * len(above), _FEWEST_ROWS)
        is_short |= len(row) < len(rows[-1]) and len(rows) == len(above)
    else:
        *others, own = (_NUMBER.fullmatch(each[-1]) for each in (*rows, row))
        is_short = bool(own and _is_short(own[1], [each[1] for each in others if each]))
    finding = (
        f"The file seems to be cut off. It ends with '{shortened(last[-80:])}', after rows such as "
        f"'{shortened(above[-1][-80:])}'."
    )
    return [Doubt(Cause.CUT_OFF, finding)] * is_short


def _is_short(number: str, above: list[str]) -> bool:
    """Whether it lacks the decimals that all the others have, or has fewer digits than any."""
    if not number[-1].isdigit() or re.search(r"\d[,']\d{3}[,']\d\d?$", number):
        return True
    if len(above) < _ROWS_FOR_DIGITS:
        return False
    decimals = [len(found[1]) if (found := re.search(r"[.,](\d+)$", n)) else 0 for n in above]
    own = re.search(r"[.,](\d+)$", number)
    if len(set(decimals)) == 1 and decimals[0]:
        return len(own[1] if own else "") < decimals[0]
    return not own and len(number) < min(map(len, above)) - (2 if min(decimals) == 0 else 0)
