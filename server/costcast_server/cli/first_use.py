"""A user's first commands: `demo`, on simulated data, and `start`, on the shipped US indices."""

from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, cast

import typer

from costcast_server.cli.options import BrowserOption, WorkspaceOption
from costcast_server.cli.output import print_table, progress_bars, shown
from costcast_server.cli.server import show_page

if TYPE_CHECKING:
    from costcast.editions.edition import Edition

commands = typer.Typer()
# Description, trade, cost, and the first and last month of its spending.
_PLAN = [
    ("Site clearance and excavation", "Earthworks", 1_150_000, "2027-07", "2027-11"),
    ("Foundations and cores", "Concrete", 4_000_000, "2027-09", "2028-06"),
    ("Frame", "Structural steel", 3_200_000, "2028-01", "2028-09"),
    ("Roof", "Roofing", 780_000, "2028-08", "2028-12"),
    ("Curtain wall", "Facade", 2_900_000, "2028-07", "2029-04"),
    ("Heating, cooling and power", "Building services", 5_400_000, "2028-09", "2029-09"),
    ("Partitions, floors and ceilings", "Finishes", 2_350_000, "2029-03", "2029-12"),
]
_SHELL_LINES = 5
# Name, chance, cost, its low and high, and months of delay.
_RISKS = [
    ("Contaminated ground", 0.3, 600_000, 300_000, 1_200_000, 2),
    ("A late planning consent", 0.25, None, None, None, 6),
    ("The tenant changes the layout", 0.5, 400_000, 200_000, 900_000, None),
]
_MARK_UPS = {
    "Design allowance": 0.05,
    "General conditions": 0.08,
    "Contractor's fee": 0.04,
    "Owner's costs": 0.1,
}
_NEXT = """
Next
  1. Open {workbook}
     It holds the plan above. `costcast install` makes its formulas live.
  2. See the forecasts and their back-test at {page}
  3. Try a formula: costcast calc --workspace demo ESCALATE 1000000 Concrete 2026-Q2 2029-Q1 P80
  4. Make another workbook: costcast new --workspace demo highway-estimate
  5. Use real data:
       costcast start               (US price indices, with no download)
       costcast fetch us-ppi        (or: costcast import indices FILE --name NAME)
       costcast refresh
From a checkout, `python run.py` stands for `costcast`. `costcast stop` ends the server."""
_AFTER_START = """
Next
  costcast install          add the formulas to Excel or LibreOffice Calc
  costcast trades           list the names that they take
  costcast new cost-plan    write a workbook to fill in
  costcast open             see the forecasts and their back-tests"""


@commands.command()
def demo(browser: BrowserOption = True) -> None:
    """Try Costcast on simulated data: a cost plan, a workbook and a web page."""
    from costcast.sample import sample_workspace
    from costcast.workspace.refresh import refresh

    print("This demo's data is SIMULATED, and lives in a workspace of its own.", flush=True)
    with progress_bars() as progress:
        edition = refresh(sample_workspace(), progress).edition
    names = (Path(f"costcast-demo{f'-{n}' if n > 1 else ''}.xlsx") for n in count(1))
    workbook = next(name for name in names if not name.exists()).resolve()
    _write_plan(edition, workbook)
    _print_plan(workbook)
    _print_examples(edition)
    print(_NEXT.format(workbook=workbook, page=show_page(f"/{edition.pin}/", browser)))


def _write_plan(edition: "Edition", workbook: Path) -> None:
    from datetime import date, timedelta

    from costcast.calendar.dates import read_date
    from costcast.calendar.periods import month_start
    from costcast.workspace.files import write_whole
    from costcast_templates.templates.cost_plan import PlanLine, PlanRisk, Setup, cost_plan

    lines = [
        PlanLine(
            description,
            trade,
            cost,
            base=date(2026, 5, 15),
            start=month_start(read_date(start).month),
            end=month_start(read_date(end).month + 1) - timedelta(days=1),
            low=round(0.93 * cost),
            high=round(1.15 * cost),
            section="Substructure and shell" if place < _SHELL_LINES else "Services and fit-out",
        )
        for place, (description, trade, cost, start, end) in enumerate(_PLAN)
    ]
    setup = Setup(area=9_000, unit="m²", mark_ups=_MARK_UPS)
    risks = [PlanRisk(*each) for each in _RISKS]
    write_whole(workbook, cost_plan(edition, lines, "Sample office building", risks, setup))


def _print_plan(workbook: Path) -> None:
    """The lines and the Summary's budget, as the workbook holds them."""
    from costcast_templates.xlsx.areas import Place
    from costcast_templates.xlsx.workbook import SavedWorkbook

    values = SavedWorkbook(workbook).values
    rows = {(v, p.sheet): p.row for p, v in values.items() if p.column == 1}

    def amount(sheet: str, label: str, column: int) -> int:
        return round(cast(float, values[Place(sheet, rows[label, sheet], column)]))

    table: list[list[object]] = [["Sample office building", "Spent", "2026-Q2 prices", "Escalated"]]
    for description, _, cost, start, end in _PLAN:
        table.append([description, f"{start} to {end}", cost, amount("Cost plan", description, 13)])
    labels = ("Base cost", "Escalated cost", "Contingency", "Budget at P80")
    base, escalated, contingency, budget = (amount("Summary", label, 2) for label in labels)
    table.append(["With mark-ups", "", base, escalated])
    table.append(["Contingency for prices, ranges and risks", "", "", contingency])
    print()
    print_table([*table, ["Budget at P80", "", "", budget]])


def _print_examples(edition: "Edition") -> None:
    from costcast.formulas.call import calc
    from costcast.formulas.declarations import FORMULAS

    print("\nEach formula")
    for formula in FORMULAS.values():
        value = calc(formula.name, *formula.example, workspace=edition.workspace.folder)
        result = (
            f"a table of {len(value)} rows"
            if isinstance(value, list)
            else shown(value, formula.decimals)
        )
        print(f"  {formula.example_text}\n      {result}")


@commands.command()
def start(workspace: WorkspaceOption = None) -> None:
    """Start on the US price indices that come with Costcast. It needs no network."""
    from costcast.editions.edition import edition_ids, newest_edition
    from costcast.formulas.call import calc
    from costcast.starter import (
        EXAMPLE,
        EXAMPLE_FORMULA,
        add_starter,
        index_names,
        rests_on_starter,
    )
    from costcast.workspace.refresh import refresh
    from costcast.workspace.registry import workspace_for_import

    target = workspace_for_import(workspace)
    had_indices = bool(index_names(target))
    print(shown(add_starter(target)), flush=True)
    # A team's imports that wait for a Refresh are theirs to publish.
    if had_indices and edition_ids(target) and (edition := newest_edition(target)).panels:
        print(f"The newest edition is {edition.pin}.")
    else:
        with progress_bars() as progress:
            edition, _, _, notes = refresh(target, progress, download=False)
        print(*map(shown, notes), f"Published edition {edition.pin}.", sep="\n")
    if rests_on_starter(edition) and edition.catalogue.directory.matches(EXAMPLE[1]):
        value = calc("ESCALATE", *EXAMPLE, workspace=target.folder)
        print(f"\n  {EXAMPLE_FORMULA}    {value:,.0f}")
    print(_AFTER_START)
