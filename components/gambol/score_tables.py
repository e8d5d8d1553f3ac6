"""The words and numbers of a metrics report, as the terminal and the run's report show them."""

from collections.abc import Mapping
from typing import Any

from gambol.metric_names import METRICS

Figures = Mapping[str, Mapping[str, float]]
"""One source's mean of each metric, with its interval where it has one."""


def metrics_in(sources: Mapping[str, Figures]) -> list[str]:
    return [metric for metric in METRICS if any(each.get(metric) for each in sources.values())]


def cell(figures: Figures, metric: str) -> str:
    figure, digits = figures.get(metric) or {}, METRICS[metric][1]
    return "±".join(f"{figure[key]:.{digits}f}" for key in ("mean", "ci95") if key in figure)


def describe_split(report: Mapping[str, Any]) -> str:
    split, sources = report["split"], report["scores"].values()
    has_intervals = any("ci95" in figure for each in sources for figure in each.values())
    intervals = " 95% intervals are over clips." * has_intervals
    sizes = ", ".join(
        f"{k} {split[k]}" for k in ("samples", "pool", "passes", "tries") if k in split
    )
    return f"The {split['name']} split: {sizes}.{intervals}"
