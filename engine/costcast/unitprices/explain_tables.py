"""EXPLAIN's and COMPARABLES' tables for UNITPRICE and BIDTOTAL."""

import numpy as np

from costcast.formulas.cells import Cell, Table
from costcast.formulas.explain.projects import COMPARABLES, closing_rows, percentile_rows, shown
from costcast.formulas.projects import Job
from costcast.phrases import column_label
from costcast.unitprices import explain
from costcast.unitprices.formulas import answers, parts_of
from costcast.unitprices.report import Accuracy

_LARGEST_RISKS = 5
_STEPS = {
    "Market level": "From the dates of those bids to the history's last date",
    "Typical line": "From an average that large lines dominate to a line of the usual quantity",
    "Quantity": "From the item's usual quantity to this one",
    "Letting date": "The price index and the season, from the history's last date",
    "Rest of the schedule": "The kind and size of the job, and any own prices on its other lines",
    "Own price": "Weighted by how close own prices have been to past low bids",
    "Printed limit": "The least or the most that may be bid, as the item's name says",
    "Record of own prices": "How own prices have differed from past low bids",
}


def explain_line(job: Job) -> Table:
    model, (lines, place, letting, _) = parts_of(job)
    predictor, line = model.predictor, lines[place or 0]
    steps = explain.working(predictor, line, letting, lines if len(lines) > 1 else ())
    table: Table = [_history(job)]
    if item := predictor.price(lines, letting).items[place or 0]:
        table += [["Item", item.code, item.description], ["Quantity", line.quantity, item.unit]]
        table.append(["Weighted average", steps.baseline, f"The low bidders' {steps.rule}"])
        if line.own_price:
            table.append(["Own price", line.own_price, "As given"])
    else:
        table += [["Item", line.item, "Not in the history"], ["Quantity", line.quantity, ""]]
        table.append(["Own price", steps.baseline, "As given"])
    table += [
        [f"Factor: {column_label(name)}", factor, _STEPS.get(name, "")]
        for name, factor in steps.drivers
    ]
    start = "Weighted average" if item else "Own price"
    table.append(["P50", steps.p50, f"{start} * every factor, for {letting.day}"])
    table += percentile_rows(job, answers)
    table.append(["Amount", answers([job])[0] * line.quantity, "Result * Quantity"])
    tested = "Lines with own prices" if line.own_price else "Lines"
    return [*table, *closing_rows(job, steps.model, _record(job, tested), steps.warnings)]


def explain_total(job: Job) -> Table:
    model, question = parts_of(job)
    lines, prices = question.lines, model.predictor.price(question.lines, question.letting)
    amounts = prices.unit_prices() * [line.quantity for line in lines]
    summed, middle = float(amounts.sum()), prices.total()
    owned = sum(line.has_own_price for line in lines)
    table: Table = [
        _history(job),
        ["Lines", len(lines), "Without headings, blank rows and quantities of zero"],
        ["Lines with own prices", owned, f"{prices.items.count(None)} are not in the history"],
        ["Sum of the lines", summed, "Each quantity * its UNITPRICE at P50"],
        ["Factor: Skew", middle / summed, "The P50 of a sum is not the sum of the lines' P50s"],
        ["P50", middle, f"Sum of the lines * Factor, for {question.day}"],
        *percentile_rows(job, answers),
    ]
    shares = prices.risk_shares()
    for at in np.argsort(-shares, kind="stable")[:_LARGEST_RISKS].tolist():
        item = prices.items[at]
        name = (item and item.description) or lines[at].item
        note = shown(f"{name}, {amounts[at]:,.0f} at P50")
        table.append(
            [f"Share of uncertainty: line {question.numbers[at]}", float(shares[at]), note]
        )
    tested = "Whole bid with own prices" if 2 * owned > len(lines) else "Measured total"
    warnings = model.warnings(question)
    return [*table, *closing_rows(job, model.report.model, _record(job, tested), warnings)]


def comparables(job: Job) -> Table:
    """The low bidders' prices on the item's most similar past lines."""
    model, (lines, place, letting, _) = parts_of(job)
    predictor, schedule = model.predictor, lines if len(lines) > 1 else ()
    found = explain.comparables(predictor, lines[place or 0], letting, COMPARABLES, schedule)
    names = [attribute.name for attribute in predictor.attributes]
    is_described = any(bid.description for bid in found)
    heads = ["Contract", "Date", "Quantity", "Unit price", f"Unit price at {letting.day:%Y-%m}"]
    table: Table = [
        [*heads, "Similarity", *["Description"] * is_described, *map(column_label, names)]
    ]
    for bid in found:
        numbers = bid.quantity, bid.price, bid.adjusted, bid.similarity
        words = [*[bid.description] * is_described, *map(bid.attributes.get, names)]
        table.append([bid.contract, str(bid.day), *map(shown, (*numbers, *words))])
    return table


def _history(job: Job) -> list[Cell]:
    model = parts_of(job)[0]
    report = model.report
    held = f"{report.contracts:,} contracts, {report.rows_used:,} bids"
    return ["History", model.full_name, held]


def _record(job: Job, name: str) -> Table:
    """The back-test of the same question, if the history allowed one."""
    model = parts_of(job)[0]
    found: Accuracy | None = next((a for a in model.report.accuracies if a.name == name), None)
    if found is None:
        return [["Back-test error", "Unknown", f"The history allows no test of this: {name}"]]
    own, *rules = found.scores
    tested = f"Median % error on {found.rows_tested:,} unseen cases: {name}"
    table: Table = [["Back-test error", own.median_error, tested]]
    for rule in sorted(rules, key=lambda score: score.loss)[:1]:
        table.append(["Rule's error", rule.median_error, f"The same for the {rule.name}"])
    table.append(["Back-test coverage", found.coverage, "Share of those between P10 and P90"])
    if excluded := model.settings.exclude:
        table.append(["Excluded contracts", len(excluded), "Reasons are in the settings"])
    return table
