"""A history's attributes and contract types, as a template's input cells."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from costcast.editions.histories import Model
from costcast.names import plain
from costcast.phrases import column_label
from costcast.projects.attributes import Attribute
from costcast_templates.builder.book import Sheet, SheetColumn, match
from costcast_templates.xlsx.tokens import text_constant

_LONGEST_LIST = 500
_UNSEEN = "No past project has this, so it tells the model little. Keep it?"
# An import of bid tabs works these out from each contract's lines.
_OF_SCHEDULE = {
    plain("n_items"): "The number of pay items, if you know it",
    plain("top_items"): "The three costliest measured items, if known",
}
# A formula's attribute_names and attribute_values.
Known = tuple[str, str] | tuple[None, None]


class Asked(NamedTuple):
    """A contract's attributes, each once. A formula refuses a name that its history lacks, so
    they are ordered to give each history one run of them.

    contract_type: the place of that attribute, if the lump sums take it.
    """

    attributes: list[Attribute]
    for_items: slice
    for_bids: slice
    contract_type: int | None


def asked_of_contract(
    items: Sequence[Model], bids: Sequence[Model], has_schedule: bool = False
) -> Asked:
    """The low bid takes its type as an argument, and the bidders are known only afterwards.

    has_schedule: whether the formulas are given the schedule, so that nobody need sum it up.
    """
    kind, bidders = (
        getattr(bids[0].predictor, role, None) if bids else None
        for role in ("contract_type", "bidders")
    )
    of_items = _shared(items)
    of_bids = {key: each for key, each in _shared(bids).items() if each.name not in (kind, bidders)}
    for key in _OF_SCHEDULE if has_schedule else ():
        of_items.pop(key, None)
        of_bids.pop(key, None)
    keys = sorted(of_items | of_bids, key=lambda key: (key in of_bids) - (key in of_items))
    return Asked(
        [(of_bids | of_items)[key] for key in keys],
        slice(len(of_items)),
        slice(len(keys) - len(of_bids), None),
        keys.index(plain(kind)) if kind and plain(kind) in keys else None,
    )


def _shared(models: Sequence[Model]) -> dict[str, Attribute]:
    each = [{plain(a.name): a for a in model.predictor.attributes} for model in models] or [{}]
    return {key: found for key, found in each[0].items() if all(key in own for own in each)}


def offer_categories(sheet: Sheet, rows: range, column: int, attribute: Attribute) -> None:
    if names := sorted(attribute.categories[:_LONGEST_LIST]):
        sheet.offer(rows, column, sheet.book.choices(attribute.name, names), _UNSEEN)


def write_down(sheet: Sheet, row: int, attributes: Sequence[Attribute]) -> range:
    """One project's, under a heading in this row. Gives their rows."""
    rows = range(row + 1, row + 1 + len(attributes))
    if attributes:
        heads = [
            SheetColumn("What is known (any may be blank)", "left"),
            SheetColumn("Value", "right"),
        ]
        sheet.heads(row, heads)
    for place, attribute in zip(rows, attributes, strict=True):
        style = "input right" if attribute.kind == "number" else "input text right"
        sheet.labelled(place, column_label(attribute.name), None, style, _hint(attribute))
        offer_categories(sheet, range(place, place + 1), 1, attribute)
    return rows


def show_warnings(sheet: Sheet, entries: Mapping[int, Attribute], working: str) -> str:
    """Beside each row's entry, EXPLAIN's warning in place of the hint. Gives a test for any.

    A drop-down list asks nothing about a value that is pasted, or written by another program.
    """
    tests = []
    for row, attribute in entries.items():
        label, hint = sheet.cell(row, 0), text_constant(f" {_hint(attribute)}")
        found = f'" "&INDEX({working},{match(label, f"INDEX({working},0,2)")},3)'
        text = f'IF({sheet.cell(row, 1)}="",{hint},IFERROR({found},{hint}))'
        tests.append(f"{sheet.formula(row, 2, text, 'note')}<>{hint}")
        sheet.highlight(range(row, row + 1), range(2, 3), f"$C${row + 1}<>{hint}", "doubtful")
    return f"OR({','.join(tests)})"


def known_down(sheet: Sheet, rows: range) -> Known:
    return (sheet.cells(rows, 0), sheet.cells(rows, 1)) if rows else (None, None)


def _hint(attribute: Attribute) -> str:
    if meaning := _OF_SCHEDULE.get(plain(attribute.name)):
        return meaning
    if attribute.kind == "number":
        return f"Past projects: {attribute.low:,.7g} to {attribute.high:,.7g}"
    return "Choose from the list" if attribute.kind == "category" else "Paste the text"


def type_heading(model: Model) -> str:
    hint = "may be blank" if model.predictor.contract_types else "none in this history"
    return f"Contract type ({hint})"


def offer_types(sheet: Sheet, rows: range, column: int, model: Model) -> None:
    if types := model.predictor.contract_types[:_LONGEST_LIST]:
        sheet.offer(rows, column, sheet.book.choices("Contract types", types))


def qualified_type(model: Model, cell: str) -> str:
    """The cell's contract type behind its history's name, as a later edition may have others."""
    return f'"{model.dataset.name}/"&{cell}'
