"""`costcast import indices`: which stored series each series of a file is."""

import re
from collections.abc import Mapping
from pathlib import Path
from statistics import median

from costcast import remedies
from costcast.errors import InputError, about, quoted
from costcast.imports.checks.truncation import cut_off
from costcast.imports.index_import import IndexImport, as_stored
from costcast.imports.indices.columns import NAMELESS
from costcast.imports.indices.contents import IndexFile
from costcast.imports.pending import Decisions
from costcast.names import plain
from costcast.phrases import some_of
from costcast.workspace.base_years import relative_gap
from costcast.workspace.datasets import SeriesValues
from costcast.workspace.folder import Workspace
from costcast.workspace.index_ledger import IndexValues

Files = Mapping[Path, IndexFile]
# What a browser or a file manager adds to the name of a second copy.
_COPY = re.compile(r"( ?\(\d+\)| - (copy|kopie|copie)| copy( \d+)?)+$", re.IGNORECASE)
_ALIKE = 0.001


def preview_indices(
    workspace: Workspace,
    name: str,
    files: Files,
    decisions: Decisions,
    macro: Files | None = None,
    labels: Mapping[Path, dict[str, str]] | None = None,
) -> IndexImport:
    """Check files against the stored data set, and write nothing. `macro` are those of --macro."""
    account = IndexImport.into(workspace, name, decisions)
    known, given = dict(account.stored.prices), []
    has_macro = bool(account.stored.macro or macro or any(each.macro for each in files.values()))
    try:
        if decisions.series_name and sum(NAMELESS in each.series for each in files.values()) != 1:
            raise InputError(
                "A name can be given only to one file whose only series has no name.",
                remedies.using(
                    "Import that file by itself, or do without {}.", remedies.SERIES_NAME
                ),
            )
        for path, file in files.items():
            with about(path.name):
                given.append((path, _values(account, path, file, known, has_macro)))
        for path, file in (macro or {}).items():
            given.append((path, IndexValues(macro=_macro(path, file))))
        _check_has_prices(account, known, [values for _, values in given])
        if decisions.replace:
            _replace(account, [values for _, values in given])
        for path, values in given:
            doubts = [*cut_off(path), *(files.get(path) or (macro or {})[path]).doubts]
            account.doubts += [doubt.within(path.name) for doubt in doubts]
            account.add(str(path), values)
        for path, names in (labels or {}).items():
            account.add(str(path), IndexValues(labels=names))
        _check_labels(account)
        account.finish()
    except InputError as problem:
        account.problem = problem
    return account


def _values(
    account: IndexImport, path: Path, file: IndexFile, known: SeriesValues, has_macro: bool
) -> IndexValues:
    """`known` gains the file's price series. A series that is stored as a trade stays one."""
    prices, labels, macro = as_stored(file.series), dict(file.labels), {}
    trades = set() if account.decisions.replace else set(map(plain, known))
    roles = dict(file.macro)
    # A bare "rate" may be an hourly one, unless it comes with other macro series and is small.
    if has_macro:
        roles |= {
            n: "rate"
            for n, each in prices.items()
            if plain(n) == "rate" and median(each.values()) < 15
        }
    for series, role in {} if account.decisions.as_trades else roles.items():
        if plain(series) not in trades:
            macro[role] = prices.pop(series)
            account.notes.append(
                f"{quoted(series or path.name)} is kept as the macro series {role}, not as a trade."
            )
    if NAMELESS in prices:
        name = account.decisions.series_name.strip() or _identify(prices[NAMELESS], path, known)
        account.notes.append(f"{path.name} does not name its series. It is {quoted(name)} here.")
        prices[name] = prices.pop(NAMELESS)
        labels |= {name: labels.pop(NAMELESS)} if NAMELESS in labels else {}
    known |= {name: known.get(name, {}) | values for name, values in prices.items()}
    return IndexValues.model_construct(prices=prices, macro=macro, labels=labels)


def _identify(values: dict[str, float], path: Path, known: SeriesValues) -> str:
    """The stored series that has the same values. A new one is first called after its file."""
    shared = {name: sorted(values.keys() & each.keys()) for name, each in known.items()}
    same = [n for n, both in shared.items() if _agree([values[p] / known[n][p] for p in both])]
    if len(same) == 1:
        return same[0]
    name = _COPY.sub("", path.stem).strip() or path.stem
    is_new = all(len(both) >= 6 for both in shared.values()) and not same
    if is_new and plain(name) not in map(plain, known):
        return name
    raise InputError(
        "The file does not name its series, and its values do not show whether it is one of the "
        f"stored {some_of([quoted(each) for each in same or known])}.",
        remedies.using("Say which it is, or give a new name, with {}.", remedies.SERIES_NAME),
    )


def _agree(ratios: list[float]) -> bool:
    """Whether two series are the same in most shared periods, on any base if there are enough."""
    base = median(ratios) if len(ratios) >= 12 else 1
    close = sum(relative_gap(ratio, base) <= _ALIKE for ratio in ratios if ratio > 0)
    return len(ratios) >= 2 and close > 0.6 * len(ratios)


def _macro(path: Path, file: IndexFile) -> SeriesValues:
    series = as_stored(file.series)
    if NAMELESS in series and NAMELESS not in file.macro:
        series[_COPY.sub("", path.stem)] = series.pop(NAMELESS)
    return {file.macro.get(name, plain(name)): values for name, values in series.items()}


def _check_has_prices(account: IndexImport, known: SeriesValues, given: list[IndexValues]) -> None:
    if not known and (names := [name for values in given for name in values.macro]):
        raise InputError(
            f"The files hold only {' and '.join(names)}, and {account.journal.key.name} has no "
            "price indices yet. Import them together, or the indices first.",
            remedies.using("To escalate by this series itself, {}.", remedies.AS_TRADES),
        )


def _check_labels(account: IndexImport) -> None:
    ledger, given = account.ledger, account.values
    named = [name for each in given if isinstance(each, IndexValues) for name in each.labels]
    if named and not account.added and ledger.prices.keys().isdisjoint(map(ledger.spelling, named)):
        raise InputError(
            f"The labels are for {some_of([quoted(each) for each in named])}, and no such series "
            "is stored. Import the indices first, or together with their labels."
        )


def _replace(account: IndexImport, given: list[IndexValues]) -> None:
    """Files of prices replace the prices, and files of macro series the macro series."""
    dropped: dict[str, object] = {"macro": {}} if any(each.macro for each in given) else {}
    if any(each.prices for each in given):
        # The files take the place of any download, which would bring the dropped series back.
        dropped |= {"prices": {}, "source": None}
    account.start_again(account.stored.model_copy(update=dropped), given)
