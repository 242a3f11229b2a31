"""What the project templates share: a history's attributes as inputs, and example values."""

from datetime import date
from typing import NamedTuple

from costcast.errors import UnavailableError
from costcast.projects.attributes import Attribute
from costcast.workspace.editions import Edition
from costcast.workspace.models import Model, contract_types
from costcast_templates.book import Column, Sheet
from costcast_templates.terms import Term

_IMPORTS = {"lumpsums": "lump sums", "subcosts": "sub-costs", "bids": "bids"}


class Known(NamedTuple):
    """The ranges of attribute names and values, and the row after them."""

    names: Term | None
    values: Term | None
    end: int


def fitted(edition: Edition, kind: str, name: str | None = None) -> list[Model]:
    """The models of one data set: that of this name, or else the first."""
    models = [m for m in edition.histories.of_kind(kind) if m.item in m.dataset.fits]
    named = [m for m in models if m.dataset.name == name]
    return named or [m for m in models if m.dataset is models[0].dataset]


def required(edition: Edition, kind: str, name: str | None) -> list[Model]:
    if name:
        name = edition.dataset(kind, name).name
    if (models := fitted(edition, kind, name)) and name in (None, models[0].dataset.name):
        return models
    raise UnavailableError(
        f"This template needs a history of {_IMPORTS[kind]} with enough projects for a model. Run "
        f"`costcast import {kind}`, then `costcast refresh`."
    )


def typical_size(model: Model) -> float:
    return float(f"{model.predictor.size.median:.2g}")


def example_day(edition: Edition, model: Model, years_on: int = 1) -> date:
    """After the history's end: an edition, and so a template, does not depend on today's date."""
    dates = model.predictor.dates
    return date((int(dates[1][:4]) if dates else edition.manifest.published.year) + years_on, 6, 15)


def offer_types(sheet: Sheet, rows: range, column: int, model: Model) -> str:
    """Offer the history's contract types in these cells, and give their heading."""
    if not (types := contract_types(model)):
        return "Contract type (none in this history)"
    sheet.offer(rows, column, sheet.book.choices("Contract types", types[:200]))
    return "Contract type (may be blank)"


def qualified_type(model: Model, cell: Term) -> Term:
    """The cell's contract type behind its history's name, as a later edition may have others."""
    history = Term.of(f"{model.dataset.name}/")
    return Term(f"{history.text}&{cell.text}", history.value + (cell.value or ""), True)


def labelled(sheet: Sheet, row: int, label: str, value: object, style: str, note: str = "") -> Term:
    sheet.put(row, 0, label, "row")
    sheet.put(row, 2, note and f" {note}", "note")
    return sheet.put(row, 1, value, style)


def write_attributes(sheet: Sheet, row: int, attributes: list[Attribute]) -> Known:
    if not attributes:
        return Known(None, None, row)
    sheet.heads(row, [Column("What is known (any may be blank)", "left"), Column("Value", "right")])
    rows = range(row + 1, row + 1 + len(attributes))
    for place, attribute in zip(rows, attributes, strict=True):
        style = "input right" if attribute.kind == "number" else "input text right"
        labelled(sheet, place, attribute.name, None, style, _hint(attribute))
        if attribute.categories:
            names = sorted(attribute.categories[:500])
            sheet.offer(range(place, place + 1), 1, sheet.book.choices(attribute.name, names))
    return Known(sheet.cells(rows, 0), sheet.cells(rows, 1), rows[-1] + 1)


def _hint(attribute: Attribute) -> str:
    if attribute.kind == "number":
        return f"Past projects: {attribute.low:,.7g} to {attribute.high:,.7g}"
    return "Choose from the list" if attribute.kind == "category" else "Paste the text"
