"""The run's metrics as tables, with a row for each source of motion."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gambol.bundle import Bundle
from gambol.files import read_json
from gambol.metric_names import METRICS
from gambol.report.published import CAVEAT, PUBLISHED
from gambol.score_tables import Figures, cell, describe_split, metrics_in

_BASELINES = ("real", "nearest_caption", "shuffled_captions")
_LEGEND = (
    "“Nearest caption” plays the training clip whose caption is closest, “shuffled captions” is "
    "chance, and “reconstructed” is a real clip through a model's own codes."
)
_TITLES = {
    "generation": "Text to motion",
    "scenes/metrics": "Scenes",
    "physics/generated": "Generated motion, before and after the simulated body",
    "physics/tracking": "Tracking, with a capped force on the pelvis",
    "physics/tracking_unassisted": "Tracking, unassisted",
}
_HIGHER = ("r_at", "hit_at", "bleu", "rouge", "cider", "bert", "mauve", "success", "lasted")
_LOWER = ("fid", "mm_dist", "ade", "fde", "best_", "hit_distance", "global_error", "joint_error")


@dataclass(frozen=True)
class Row:
    source: str
    kind: str
    """`own` for a model of the run, `published`, or empty."""
    cells: list[str]


@dataclass(frozen=True)
class Table:
    title: str
    columns: list[str]
    rows: list[Row]
    notes: list[str]


def score_tables(scores: Path, bundle: Bundle) -> list[Table]:
    reports = dict(_reports(scores, bundle))
    generation = {
        n: reports.pop(key) for n in bundle.generators if (key := f"{n}/metrics") in reports
    }
    if generation:
        reports = {"generation": _merged(generation)} | reports
    return [_table(name, report, bundle) for name, report in reports.items()]


def _reports(scores: Path, bundle: Bundle) -> Iterator[tuple[str, dict[str, Any]]]:
    # A generator that was dropped from the settings leaves its scores behind.
    others = {"scenes": bundle.has("think"), "text": bundle.has("text")}
    for system in (*bundle.generators, *(name for name, is_on in others.items() if is_on)):
        for path in sorted((scores / system).glob("*.json")):
            yield f"{system}/{path.stem}", read_json(path)


def _merged(reports: Mapping[str, Mapping[str, Any]]) -> dict[str, Any]:
    """One run scores all its generators on the same clips, so they share their baselines."""
    own, rest = {}, {}
    baselines: dict[str, Figures] = {}
    for system, report in reports.items():
        for source, figures in report["scores"].items():
            if source in _BASELINES:
                baselines.setdefault(source, figures)
            elif source == system:
                own[source] = figures
            else:
                rest[f"{source} by {system}"] = figures
    notes = dict.fromkeys(note for report in reports.values() for note in report["notes"])
    return {
        **next(iter(reports.values())),
        "scores": own | baselines | rest,
        "notes": [*notes, *[_LEGEND] * bool(own)],
    }


def _table(name: str, report: Mapping[str, Any], bundle: Bundle) -> Table:
    sources: dict[str, Figures] = dict(report["scores"])
    notes = [*([describe_split(report)] if sources else []), *report["notes"]]
    kinds = dict.fromkeys((*bundle.generators, "think", name.partition("/")[0]), "own")
    is_published = report.get("evaluator", {}).get("kind") == "published"
    if sources and is_published and bundle.skeleton.name == "humanml3d" and name in PUBLISHED:
        notes.append(CAVEAT)
        for system, means in PUBLISHED[name].items():
            sources[f"{system}, published"] = {metric: {"mean": x} for metric, x in means.items()}
            kinds[f"{system}, published"] = "published"
    metrics = metrics_in(sources)
    rows = [
        Row(source.replace("_", " "), kinds.get(source, ""), [cell(figures, m) for m in metrics])
        for source, figures in sources.items()
    ]
    title = _TITLES.get(name) or report.get("title") or name
    return Table(title, [METRICS[metric][0] + _arrow(metric) for metric in metrics], rows, notes)


def _arrow(metric: str) -> str:
    return "\u00a0↑" if metric.startswith(_HIGHER) else "\u00a0↓" * metric.startswith(_LOWER)
