"""What stays in a client's copy that its sender might not expect."""

from collections import defaultdict
from collections.abc import Iterator

from costcast.phrases import some_of
from costcast_templates.issued.basis import EDITION_STATEMENT
from costcast_templates.saved.recalculating import Calculator
from costcast_templates.saved.tokens import tokens


def surprises(calculator: Calculator) -> Iterator[str]:
    """Once the cells hold their values. A note may come more than once."""
    book = calculator.book
    for part, element in book.package.formula_elements():
        if any(token.is_costcast for token in tokens(element.text)):
            sheet = next((name for name, own in book.sheets.items() if own == part), part)
            yield f"A formatting or validation rule on {sheet} still needs the add-in."
    if errors := book.errors(book.values):
        yield f"These cells show errors: {some_of(errors)}."
    if book.hidden_sheets:
        yield f"The copy holds these hidden sheets: {some_of(book.hidden_sheets)}."
    editions = defaultdict[str, set[str]](set)
    for place, value in book.values.items():
        if isinstance(value, str) and (found := EDITION_STATEMENT.match(value)):
            editions[place.sheet].add(found[1])
    for sheet in (sheet for sheet, pins in editions.items() if book.pin not in pins):
        yield f"The sheet {sheet} is the Basis of another edition's numbers. Make it again."
    for place, formula in calculator.translations.items():
        if "COMPARABLES" in formula.calls:
            yield f"The sheet {place.sheet} shows the prices of your past projects."
