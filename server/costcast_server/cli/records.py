"""Back-test records, for the terminal."""

from costcast.indices.report import Report
from costcast_server.cli.printing import print_table, shown

_SHOWN_QUARTERS = (1, 2, 4, 8, 12, 20)


def print_panel_record(report: Report) -> None:
    print(f"Method: {report.method}")
    if report.origins:
        print(
            f"{len(report.origins)} origins from {report.origins[0]} to {report.origins[-1]}, each "
            "forecast from what was known by then.\n\nMean absolute % error, by quarters ahead"
        )
        steps = [step for step in _SHOWN_QUARTERS if step <= len(report.outcomes_by_horizon)]
        rows: list[list[object]] = [["", "", *steps, "All", "Weight %"]]
        for score in report.scores:
            errors = [score.mape_by_horizon[step - 1] for step in steps]
            rows.append([score.name, score.kind, *errors, score.mape, _percent(score.weight)])
        inside = [_percent(report.coverage_by_horizon[step - 1]) for step in steps]
        rows.append(["% inside P10 to P90", "aim: 80", *inside, _percent(report.coverage), None])
        print_table(rows)
    if report.diagnostics:
        print("\nThe paper's study")
        heads = ["Series", "Differences", "Cointegration rank", "Vintage", "Penalty", "Best model"]
        facts = [
            [d.series, d.differences, d.cointegration_rank, d.vintage, d.penalty, d.chosen]
            for d in report.diagnostics
        ]
        print_table([heads, *facts])
    for note in report.notes:
        print(f"\n{shown(note)}")


def _percent(share: float | None) -> int | None:
    return None if share is None else round(100 * share)
