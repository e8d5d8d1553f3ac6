"""A metrics report as a table."""

from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table

_METRICS = {
    "r_at_1": ("R@1", 3),
    "r_at_2": ("R@2", 3),
    "r_at_3": ("R@3", 3),
    **{f"hit_at_{count}": (f"Hit, N = {count}", 3) for count in range(1, 6)},
    "hit_gap": ("Hit less Think's", 3),
    "hit_distance": ("Mean Hit Distance", 3),
    "fid": ("FID", 3),
    "mm_dist": ("MM-Dist", 3),
    "diversity": ("Diversity", 3),
    "multimodality": ("MultiModality", 3),
    "skating": ("Foot skating", 3),
    "floating_mm": ("Floating, mm", 1),
    "joint_error_mm": ("Joint error, mm", 1),
}


def show_scores(report: dict[str, Any]) -> None:
    console = Console(markup=False, highlight=False)
    if sources := report["scores"]:
        table = Table("", box=box.SIMPLE_HEAD, pad_edge=False, padding=0)
        for source in sources:
            table.add_column(source.replace("_", "\n"), justify="right", no_wrap=True)
        for metric, (label, digits) in _METRICS.items():
            figures = [scores.get(metric) for scores in sources.values()]
            cells = [f and f"{f['mean']:.{digits}f}±{f['ci95']:.{digits}f}" for f in figures]
            if any(cells):
                table.add_row(label, *cells)
        console.print(table)
        split = report["split"]
        sizes = ", ".join(f"{k} {split[k]}" for k in ("samples", "pool", "passes") if k in split)
        console.print(f"The {split['name']} split: {sizes}. 95% intervals are over clips.")
    for note in report["notes"]:
        console.print(note)
