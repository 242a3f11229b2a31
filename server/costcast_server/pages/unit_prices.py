"""The page of a history of unit prices: find an item, price it, or price a pasted schedule."""

from contextlib import suppress
from functools import partial
from typing import Any

from flask import render_template, request

from costcast.calendar.dates import When, read_date
from costcast.editions.backtest_records import model_record
from costcast.editions.edition import Edition
from costcast.errors import CostcastError, InputError, about
from costcast.indices.outlook import MEDIAN_RANK, RANKS
from costcast.unitprices import explain_tables, formulas
from costcast.unitprices.catalogue import PayItem
from costcast.unitprices.kind import UNITPRICE
from costcast.unitprices.published import PublishedUnitPrices
from costcast.unitprices.wording import unit_key
from costcast_server.pages.form import read_typed_number
from costcast_server.pages.item_bids import ItemBids

_ITEMS = 25


def unit_prices_page(edition: Edition, model: PublishedUnitPrices) -> tuple[str, int]:
    """Everything but a schedule is in the address, so an item's result can be shared."""
    catalogue, answer, problem = model.predictor.catalogue, dict[str, Any](), ""
    try:
        if request.method == "POST":
            answer = {"schedule": _schedule(edition, model)}
        elif typed := request.args.get("pay_item"):
            answer = {"item": (item := catalogue.find(model.item_name(typed)))}
            answer |= _item(edition, model, item, typed)
    except CostcastError as error:
        problem = str(error)
    text = request.args.get("q", "").strip()[:100]
    found = catalogue.search(text, _ITEMS) if text else model.commonest(_ITEMS)
    shown = render_template(
        "unit_prices.html",
        edition=edition,
        model=model,
        found=[(_name(model, item), item) for item in found],
        record=model_record(model),
        problem=problem,
        **answer,
    )
    return shown, 400 if problem else 200


def _name(model: PublishedUnitPrices, item: PayItem) -> str:
    """The shortest text that a formula takes for this item and no other."""
    name = model.typed_name(item)
    if model.predictor.catalogue.find(name).variant == item.variant:
        return name
    return f"{item.code} {item.description} ({item.unit})"


def _letting(model: PublishedUnitPrices) -> tuple[When, dict[str, Any]]:
    """With no date, it is the history's last."""
    with about("The letting date"):
        when = read_date(request.values.get("date", "").strip() or model.predictor.dates[1])
    known = {}
    for attribute in model.predictor.attributes:
        if text := request.values.get(f"a.{attribute.name}", "").strip():
            known[attribute.name] = _as_cell(text) if attribute.kind == "number" else text
    return when, known


def _as_cell(text: str) -> float | str:
    with suppress(InputError):
        return read_typed_number(text)
    return text.strip()


def _item(
    edition: Edition, model: PublishedUnitPrices, item: PayItem, typed: str
) -> dict[str, Any]:
    (when, known), given = _letting(model), request.args.get("quantity", "").strip()
    name = _qualified(edition, model, typed)
    bids = ItemBids(model.predictor, item, model.item_name(typed), model.letting(when.day, known))
    with about("The quantity"):
        quantity = read_typed_number(given) if given else bids.usual_quantity
    jobs = [formulas.line(name, quantity, when, known, r, None, None, edition) for r in RANKS]
    ranges = [[list(known)], [list(known.values())]] if known else []
    return {
        "quantity": quantity,
        "when": when,
        "prices": dict(zip(("P10", "P50", "P90"), formulas.answers(jobs), strict=True)),
        "formula": UNITPRICE.typed(name, quantity, str(when), *ranges),
        "charts": [bids.by_quantity(), bids.by_date(quantity)],
        "regions": bids.by_region(quantity),
        "working": explain_tables.explain_line(jobs[1]),
        "comparables": explain_tables.comparables(jobs[1]),
    }


def _qualified(edition: Edition, model: PublishedUnitPrices, name: str) -> str:
    is_alone = len(edition.histories.of_kind(model.kind.key)) == 1
    return name if is_alone or model.is_named_in(name) else f"{model.dataset.name}/{name}"


def _has_unit(model: PublishedUnitPrices, name: str, unit: str) -> bool:
    with suppress(InputError):
        if found := model.predictor.catalogue.match(model.item_name(name)):
            return not found.unit or unit_key(found.unit) == unit_key(unit)
    return False


def _schedule(edition: Edition, model: PublishedUnitPrices) -> dict[str, Any]:
    """A line that has no price shows why, and the total is then left out."""
    # The readers load pandas, which would double the wait for the first cell.
    from costcast_server.pages.pasted_schedule import Vocabulary, read_pasted

    known_items = Vocabulary(
        model.knows, set(model.predictor.catalogue.texts.units), partial(_has_unit, model)
    )
    pasted = read_pasted(request.form.get("lines", ""), known_items)
    rows = [
        row._replace(item=row.item and _qualified(edition, model, row.item)) for row in pasted.rows
    ]
    schedule = pasted._replace(rows=rows).schedule(with_prices=True)
    (when, known), contract = _letting(model), model.contract(schedule)
    problems = [f"Line {number}: {problem}" for number, problem in contract.problems.items()]
    if problems:
        return {"problems": problems}
    total = formulas.whole_bid(schedule, when, known, MEDIAN_RANK, None, edition)
    question = formulas.parts_of(total)[1]
    prices = model.predictor.price(contract.lines, question.letting)
    levels = (prices.unit_prices(rank / 1000).tolist() for rank in RANKS)
    lines = zip(contract.lines, prices.items, *levels, strict=True)
    totals = formulas.answers([total._replace(rank=rank) for rank in RANKS])
    return {
        "when": when,
        "totals": dict(zip(("P10", "P50", "P90"), totals, strict=True)),
        "lines": list(lines),
        "warnings": model.doubts(question).values(),
        "unused": pasted.unused,
        "left_out": [
            row.item
            for number, row in enumerate(pasted.rows, 1)
            if row.item and number not in contract.numbers
        ],
    }
