"""The edition that judges a letting: the newest whose history of unit prices lacks its bids."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date
from typing import NamedTuple, cast

from costcast.editions.edition import Edition, SyncingError, edition_ids, open_edition
from costcast.editions.histories import Model
from costcast.editions.pins import Pins
from costcast.errors import InputError, UnavailableError
from costcast.names import plain
from costcast.phrases import some_of
from costcast.unitprices.kind import UNIT_PRICES
from costcast.unitprices.predictor import UnitPricePredictor
from costcast.unitprices.review.contracts import ContractBids
from costcast.unitprices.schedule_reader import ScheduleReader
from costcast.workspace.datasets import HistoryData
from costcast.workspace.folder import Workspace
from costcast.workspace.registry import Choice, Registry

# A history that knows fewer of the tab's lines than this is another agency's.
_FEWEST_KNOWN = 0.25
_WITHOUT = "There is no expected range, so bids are compared with any estimate and each other."
_IMPORT = "Import earlier lettings as unit prices, refresh, and review this tab again."


class ReviewBasis(NamedTuple):
    """`statement` says which edition judges, or why none does and what to do about it."""

    statement: str
    edition: Edition | None = None
    predictor: UnitPricePredictor | None = None


def find_basis(
    contracts: Sequence[ContractBids], workspace: Choice = None, pin: str | None = None
) -> ReviewBasis:
    """`pin` names the edition to use, which is refused if it has seen the bids."""
    registry = Registry.load()
    if not pin and registry.folder(workspace) is None:
        return ReviewBasis(f"{_WITHOUT} No workspace is in use. {_IMPORT}")
    editions = [Pins(workspace).edition(pin)] if pin else _editions(registry.workspace(workspace))
    passed: list[Model] = []
    seen_in: dict[str, list[str]] = {}
    for edition in editions:
        models = [each for each in edition.histories.fitted if each.kind is UNIT_PRICES]
        for data in {model.dataset.data: model.dataset for model in models}.values():
            if data.data not in seen_in:
                seen_in[data.data] = _seen(contracts, cast(HistoryData, edition.data(data)))
        if seen := [model for model in models if seen_in[model.dataset.data]]:
            passed.append(seen[0])
        elif basis := _judged_by(edition, models, contracts, bool(passed)):
            return basis
        elif not passed:
            break
    if not passed:
        lack = "The edition" if pin else "The workspace's newest edition"
        return ReviewBasis(f"{_WITHOUT} {lack} has no history of these pay items. {_IMPORT}")
    name, held = passed[0].dataset.name, some_of(seen_in[passed[0].dataset.data], 3)
    if pin:
        raise InputError(
            f"Edition {pin} has seen these bids: its history {name} holds {held}. Name an earlier "
            "edition, or none."
        )
    return ReviewBasis(
        f"{_WITHOUT} Every edition that knows these pay items has seen these bids, and cannot "
        f"judge them: the history {name} holds {held}. Undo this letting's import into the unit "
        f"prices of {name} (or replace them with the earlier lettings alone), refresh, review the "
        "tab, and then import it again."
    )


def _editions(workspace: Workspace) -> Iterator[Edition]:
    """Those that have fully arrived, newest first."""
    ids = edition_ids(workspace)
    if not ids and not workspace.folder.is_dir():
        raise UnavailableError(f"The workspace {workspace.folder} is away. Connect its drive.")
    for edition_id in reversed(ids):
        with suppress(SyncingError):
            yield open_edition(workspace, edition_id)


def _seen(contracts: Sequence[ContractBids], data: HistoryData) -> list[str]:
    """A stored contract is the same if two of its name, its date and its low bid agree.

    So another spelling or a corrected price hides nothing, and a contract let again is new.
    """

    def pairs(name: str, day: date | None, low_bid: float) -> set[tuple[object, object]]:
        name, amount = plain(name.removesuffix(f" ({day})")), round(low_bid)
        return {(name, day), (name, amount), (day, amount)}

    stored = set().union(*map(pairs, data.ids, data.dates, data.sizes))
    return [each.name for each in contracts if stored & pairs(each.name, each.day, each.low_bid)]


def _judged_by(
    edition: Edition, models: list[Model], contracts: Sequence[ContractBids], has_newer: bool
) -> ReviewBasis | None:
    """By the edition's history that knows most of the lines, if any knows enough of them."""
    items = Counter(line.item + line.bracketed_unit for each in contracts for line in each.lines)
    predictors = {m.dataset.name: cast(UnitPricePredictor, m.predictor) for m in models}
    known = {name: _known(predictor, items) for name, predictor in predictors.items()}
    if not known or max(known.values()) < _FEWEST_KNOWN * items.total():
        return None
    name = max(known, key=known.__getitem__)
    first, last = predictors[name].dates
    statement = (
        f"The expected range is from edition {edition.manifest.number} ({edition.pin}), which has "
        f"not seen these bids. Its history {name} runs from {first} to {last}, and knows the items "
        f"of {known[name] / items.total():.0%} of the lines."
    )
    if last > str(min(each.day for each in contracts)):
        statement += " That history includes later lettings, so the range has some hindsight."
    if has_newer:
        statement += " Newer editions have seen these bids, and were passed over."
    return ReviewBasis(statement, edition, predictors[name])


def _known(predictor: UnitPricePredictor, items: Counter[str]) -> int:
    """The number of lines whose items the history has."""
    knows = ScheduleReader(predictor).knows
    return sum(lines for item, lines in items.items() if knows(item))
