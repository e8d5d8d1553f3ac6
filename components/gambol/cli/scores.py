"""A metrics report as a table."""

from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table

from gambol.metric_names import METRICS


def report_name(system: str, stem: str) -> str:
    return system if stem == "metrics" else f"{system}/{stem}"


def _cell(figure: dict[str, float], digits: int) -> str:
    return "±".join(f"{figure[key]:.{digits}f}" for key in ("mean", "ci95") if key in figure)


def show_scores(report: dict[str, Any]) -> None:
    console = Console(markup=False, highlight=False)
    if sources := report["scores"]:
        table = Table(report.get("title", ""), box=box.SIMPLE_HEAD, pad_edge=False, padding=0)
        for source in sources:
            table.add_column(source.replace("_", "\n"), justify="right", no_wrap=True)
        for metric, (label, digits) in METRICS.items():
            figures = [scores.get(metric) for scores in sources.values()]
            cells = [figure and _cell(figure, digits) for figure in figures]
            if any(cells):
                table.add_row(label, *cells)
        console.print(table)
        split = report["split"]
        has_intervals = any("ci95" in f for scores in sources.values() for f in scores.values())
        intervals = " 95% intervals are over clips." * has_intervals
        sizes = ", ".join(
            f"{k} {split[k]}" for k in ("samples", "pool", "passes", "tries") if k in split
        )
        console.print(f"The {split['name']} split: {sizes}.{intervals}")
    for note in report["notes"]:
        console.print(note)
