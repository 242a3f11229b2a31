"""What works out each declared formula."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from costcast.formulas import escalation, evidence, pricing, working
from costcast.formulas.cells import Table
from costcast.formulas.pricing import Job, Price


@dataclass(frozen=True)
class Body:
    """`compute` and `about` take one row's arguments, as read.

    about: the tables of EXPLAIN and COMPARABLES, by those names.
    lines: the arguments that list a plan's lines, which come first and as one.
    price: answers the jobs that `compute` gives, where it only checks a project.
    """

    compute: Callable[..., Any]
    about: dict[str, Callable[..., Table]]
    lines: tuple[str, ...] = ()
    gives_table: bool = False
    price: Price | None = None


def _on_projects(check: Callable[..., Job], price: Price) -> Body:
    about: dict[str, Callable[..., Table]] = {
        "EXPLAIN": lambda *row: evidence.working(check(*row)),
        "COMPARABLES": lambda *row: evidence.comparables(check(*row)),
    }
    return Body(check, about, price=price)


BODIES = {
    "ESCALATE": Body(escalation.escalate, {"EXPLAIN": working.escalate}),
    "PRICEINDEX": Body(escalation.price_index, {"EXPLAIN": working.price_index}),
    "ESCALATETOTAL": Body(
        escalation.escalate_total,
        {"EXPLAIN": working.escalate_total},
        lines=("cost", "trade", "base_date", "target_date", "end_date"),
    ),
    "ESCALATEFLOW": Body(
        escalation.escalate_flow,
        {"EXPLAIN": working.escalate_flow},
        lines=("cost", "trade", "base_date", "start_date", "end_date"),
        gives_table=True,
    ),
    "PRICEADJUST": Body(escalation.price_adjust, {"EXPLAIN": working.price_adjust}),
    "LSPRICE": _on_projects(pricing.lump_sum, pricing.quantiles),
    "SUBCOSTS": _on_projects(pricing.building, pricing.splits),
    "BIDRATIO": _on_projects(pricing.letting, pricing.quantiles),
    "BIDCHANCE": _on_projects(pricing.bounded_letting, pricing.chances),
}
