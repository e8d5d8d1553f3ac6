"""A metrics report as a table."""

from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table

from gambol.metric_names import METRICS
from gambol.score_tables import cell, describe_split, metrics_in


def show_scores(report: dict[str, Any]) -> None:
    console = Console(markup=False, highlight=False)
    if sources := report["scores"]:
        table = Table(report.get("title", ""), box=box.SIMPLE_HEAD, pad_edge=False, padding=0)
        for source in sources:
            table.add_column(source.replace("_", "\n"), justify="right", no_wrap=True)
        for metric in metrics_in(sources):
            table.add_row(METRICS[metric][0], *(cell(each, metric) for each in sources.values()))
        console.print(table)
        console.print(describe_split(report))
    for note in report["notes"]:
        console.print(note)
