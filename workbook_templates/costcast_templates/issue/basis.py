"""The Basis of Estimate: what a workbook's numbers rest on, and what they leave out."""

import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from costcast.editions.edition import Edition
from costcast.errors import InputError
from costcast.formulas.arguments import percentile_label
from costcast.indices.outlook import level_of
from costcast.phrases import column_label, counted, some_of
from costcast.workspace.registry import Choice
from costcast_templates.builder.book import TOTAL_NAME, Book, Sheet
from costcast_templates.builder.early_starts import EARLY_STARTS
from costcast_templates.builder.report import row_height
from costcast_templates.issue import records
from costcast_templates.issue.concept import concept_of
from costcast_templates.issue.entries import (
    ESTIMATE,
    PROJECT_IN_WORKBOOK,
    SHEET_NAME,
    SIGN_OFF,
    WARNINGS,
    earlier_basis,
    is_prompt,
    own_sections,
    project_name,
)
from costcast_templates.issue.estimate import open_estimate, pinned_edition
from costcast_templates.issue.lines import EstimateLine, TotalReader
from costcast_templates.issue.records import Row
from costcast_templates.issue.statements import (
    escalation_rows,
    line_rows,
    own_price_rows,
    risk_rows,
)
from costcast_templates.issue.totals import inferred_total, labelled, named_total
from costcast_templates.issue.usage import Usage
from costcast_templates.xlsx.answers import MovedPins
from costcast_templates.xlsx.calculator import Calculator, Outcome
from costcast_templates.xlsx.workbook import SavedWorkbook

# How the statement on the edition starts, with its pin.
EDITION_STATEMENT = re.compile(r"(\S+/e\S+), published on ")
_WIDTHS = (19, 28, 70)
_SHOWN_PERCENTILES = 6
_DATES = {
    "Base dates": ("base_date",),
    "Carried to": ("target_date", "start_date", "end_date"),
    "Price dates": ("price_date",),
    "Letting dates": ("letting_date",),
}
_BASES = {
    "nominal": "Escalated costs are nominal: in the money of the day when they are spent.",
    "real": "Costs marked real are net of general inflation (the CPI).",
}


class Basis(NamedTuple):
    """`sections` has rows of an item and a statement, by heading. All of it is plain text.

    notes: warnings for the user, which the sections hold too.
    """

    edition: Edition
    sections: dict[str, list[Row]]
    notes: list[str]


def basis_of(
    path: Path, workspace: Choice = None, title: str | None = None, entries: Path | None = None
) -> Basis:
    """Its outline is that of AACE International's Recommended Practice 34R-05.

    title: what to call the workbook, when `path` is a scratch copy.
    entries: an earlier Basis, whose own entries it keeps. By default, that is a sheet of `path`.
    """
    calculator = open_estimate(path)
    book, usage = calculator.book, Usage()
    edition = pinned_edition(book, workspace)
    outcome, pins = calculator.on(edition), MovedPins(edition)
    for name, arguments in outcome.calls:
        usage.add_call(name, arguments, pins, book.date1904)
    if not usage.formulas:
        reason = [*outcome.failures, *outcome.unknown.values(), "Fill in the estimate first."][0]
        raise InputError(f"No Costcast formula in {path} gives a number. {reason}")
    earlier = earlier_basis(SavedWorkbook(entries) if entries else book)
    project, (total, lines, amounts) = project_name(book), _total(calculator, outcome)
    own, concept = own_sections(earlier, project), concept_of(calculator, outcome)
    named = [("Workbook", title or path.name), *[(PROJECT_IN_WORKBOOK, project)] * bool(project)]
    notes = [*_warnings(calculator, outcome, bool(total)), *_doubts(usage)]
    notes += _signed_for_another(earlier, total)
    sections = {
        "Project": own["Project"],
        ESTIMATE: [*named, *total, *_estimate(usage)],
        WARNINGS: [("Warning", each) for each in notes],
        "Scope": own["Scope"],
        "The building": concept.building if concept else [],
        "Estimate class": own["Estimate class"],
        "Pricing basis": list(_dates(usage, lines, bool(concept))),
        "Lines and their trades": list(line_rows(lines, amounts)),
        "Own prices": concept.own_costs if concept else list(own_price_rows(lines, amounts)),
        "Against the budget": concept.budget if concept else [],
        "Escalation by year": list(escalation_rows(lines, usage, edition)),
        "Risks": list(risk_rows(usage, bool(concept))),
        "What the ranges leave out": list(_left_out(usage, bool(concept))),
        "House views and past projects left out": list(records.judgements(usage))
        or [("None", "No forecast was overridden, and no past project was left out.")],
        "Assumptions": own["Assumptions"],
        "Exclusions": own["Exclusions"],
        SIGN_OFF: own[SIGN_OFF],
        "Appendix A: Sources": list(records.sources(usage)),
        "Appendix B: Methods and back-tests": list(records.methods(usage)),
    }
    return Basis(edition, {heading: rows for heading, rows in sections.items() if rows}, notes)


def basis_workbook(basis: Basis) -> bytes:
    """A heading shares a row with its first statement, so no page break can part the two."""
    book, row = Book(basis.edition), 4
    sheet = Sheet(book, SHEET_NAME, "What the numbers rest on, and what they leave out", _WIDTHS)
    sheet.page.set_portrait()
    for heading, rows in basis.sections.items():
        for place, statement in enumerate(rows):
            cells, rule = ("" if place else heading, *statement), "" if place else "opening"
            for column, text in enumerate(cells):
                style = ["heading", "row", "input" if is_prompt(text) else "row"][column]
                sheet.put(row, column, text or None, f"{style} wrap {rule}")
            sheet.page.set_row(row, row_height(zip(cells, _WIDTHS, strict=True)))
            row += 1
    return book.finish()


def _total(
    calculator: Calculator, outcome: Outcome
) -> tuple[list[Row], list[EstimateLine], list[float]]:
    """Its statement, and its lines with their amounts.

    A cell that cannot be worked out for sure stands at the value that was saved in it.
    """
    book, outcome = calculator.book, calculator.confirmed(outcome)
    try:
        named = named_total(book)
        total = named or inferred_total(calculator, outcome)
    except InputError:
        return [], [], []
    amounts = [outcome.at(place, book) for place in total.places]
    numbers = [each for each in amounts if isinstance(each, float)]
    if len(numbers) < len(amounts):
        return [], [], []
    where = labelled(book, outcome, total.places[0]) if named else total.words
    reader = TotalReader(calculator, outcome)
    lines = reader.lines(total)
    stated = [("Total", f"{math.fsum(numbers):,.2f}, {'in ' * (len(numbers) == 1)}{where}")]
    return stated, lines, [reader.amount(line, outcome) for line in lines]


def _signed_for_another(earlier: dict[str, list[Row]], total: list[Row]) -> list[str]:
    was, now = (
        dict(rows).get("Total", "").split(", ")[0] for rows in (earlier.get(ESTIMATE, []), total)
    )
    is_signed = any(text and not is_prompt(text) for _, text in earlier.get(SIGN_OFF, []))
    warning = f"The sign-off was entered for a total of {was}. Have this issue signed again."
    return [warning] * (is_signed and bool(was) and was != now)


def _estimate(usage: Usage) -> Iterator[Row]:
    for edition in usage.editions:
        manifest = edition.manifest
        yield (
            manifest.title,
            f"{edition.pin}, published on {manifest.published:%Y-%m-%d} by {manifest.publisher} "
            f"with Costcast {manifest.release}. Later editions do not change this estimate.",
        )
        if manifest.simulated:
            yield "Data", "SIMULATED sample data, not for a real estimate."
    yield "Formulas", ", ".join(sorted(usage.formulas))


def _warnings(calculator: Calculator, outcome: Outcome, has_total: bool) -> Iterator[str]:
    yield from calculator.doubts(outcome)
    texts = (
        each for each in (calculator.book.values | outcome.values).values() if isinstance(each, str)
    )
    yield from dict.fromkeys(text for text in texts if text.endswith(EARLY_STARTS))
    if calculator.book.name(TOTAL_NAME) and not has_total:
        yield f"The cell named {TOTAL_NAME} holds no number, so this sheet states no total."
    if outcome.failures:
        yield f"Some formulas fail, and are left out here. The first: {outcome.failures[0]}"
    lost = [p for p, each in calculator.translations.items() if each.calls and p in outcome.unknown]
    if lost:
        yield (
            f"This sheet may leave out what is used in {some_of(list(map(str, lost)))}, since "
            f"{outcome.unknown[lost[0]]}, which Costcast cannot work out."
        )


def _doubts(usage: Usage) -> Iterator[str]:
    for name, (first, *others) in usage.doubts.items():
        more = f" The same goes for {counted(len(others), 'other value')}." * bool(others)
        yield f"{column_label(name)}: {first}{more}"


def _dates(usage: Usage, lines: list[EstimateLine], is_concept: bool) -> Iterator[Row]:
    given = usage.given
    for label, names in _DATES.items():
        if dates := [when for name in names for when in given[name]]:
            ends = (min(dates, key=lambda w: w.start), max(dates, key=lambda w: w.end))
            yield label, " to ".join(dict.fromkeys(map(str, ends)))
    bases = given["basis"] | ({"nominal"} if "ESCALATEFLOW" in usage.formulas else set())
    yield from (("Price basis", text) for basis, text in _BASES.items() if basis in bases)
    if usage.models:
        yield (
            "Price basis",
            "Prices from past projects are in the money of their price or letting date.",
        )
    if "PRICEADJUST" in usage.formulas:
        yield "Price basis", "Contract adjustments use published index values only."
    if is_concept:
        yield "Percentiles", "The total is the sum of the trades at P50, with no contingency."
    elif ranks := sorted(given["percentile"]):
        first, last = percentile_label(ranks[0]), percentile_label(ranks[-1])
        labels = ", ".join(map(percentile_label, ranks))
        labels = labels if len(ranks) <= _SHOWN_PERCENTILES else f"From {first} to {last}"
        of_total = {line.rank for line in lines if line.rank is not None}
        if len(of_total) == 1:
            rank = of_total.pop()
            stated = f"The total is at {percentile_label(rank)}"
            yield "Percentiles", f"{stated}. The chance of exceeding it is {_beyond(rank)}."
        else:
            chance = f"The chance of exceeding a figure at {last} is {_beyond(ranks[-1])}."
            yield "Percentiles", f"{labels}. {chance}"
    if scenarios := given["scenario"] - {"unconditional"}:
        rest = ", beside the expected future" * ("unconditional" in given["scenario"])
        yield "Price scenarios", ", ".join(sorted(scenarios)).capitalize() + rest


def _beyond(rank: int) -> str:
    return f"{1 - level_of(rank):.1%}".replace(".0", "")


def _left_out(usage: Usage, is_concept: bool) -> Iterator[Row]:
    if usage.risk_models and not is_concept:
        yield (
            "Other risks",
            "The allowance covers prices and the ranges and risks above, and no others.",
        )
    else:
        yield (
            "Changes of scope",
            "Price risk is not scope risk. The ranges hold nothing for changes of design or "
            "quantity, omissions, ground conditions, claims or delay. Carry a separate contingency "
            "for those.",
        )
    if usage.trades:
        yield (
            "Prices",
            "An index follows a whole market, not this project's suppliers or its region. The "
            "ranges come from past price movements, and a shock unlike any of them can fall "
            "outside.",
        )
    if len({trade.panel.path_group for trade in usage.trades}) > 1:
        yield (
            "Several data sets",
            "In a total, indices of different data sets are taken to move in step.",
        )
    if usage.models:
        yield (
            "Past projects",
            "A range is the spread among past projects like this one. It does not cover a project "
            "of a new kind, or a market unlike the history's. Bids are prices at award, not final "
            "costs.",
        )
    yield "Adding up", "Percentiles do not add: the sum of the lines' P80s is not the total's P80."
