"""Experiments side by side: the settings that differ, and their scores."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from gambol.errors import InputError
from gambol.gaps import Report, paired_gap
from gambol.metric_names import METRICS
from gambol.score_tables import cell
from gambol.settings.section import PARAMS
from gambol.storage.objects import LostObjectError, Objects, outputs_of
from gambol.workspace.experiments import Experiment, reports_of

_SYNTHETIC = "The data is synthetic."
_LATEX = {
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
    **{"\\": r"\textbackslash{}", "^": r"\^{}", "~": r"\~{}", "±": r"$\pm$"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "*": "{*}"},
}


@dataclass(frozen=True)
class Row:
    task: str
    metric: str
    figures: list[dict[str, float] | None]
    """Each experiment's `mean` and `ci95`, and its paired `gap` and `gap_ci95` from the first."""

    @property
    def label(self) -> str:
        return METRICS[self.metric][0]

    def cells(self) -> list[str]:
        return [cell({self.metric: figure or {}}, self.metric) for figure in self.figures]

    def gaps(self) -> list[str]:
        """With a star where the gap lies beyond its interval."""
        digits = METRICS[self.metric][1]
        pairs = [(f["gap"], f["gap_ci95"]) if f and "gap" in f else None for f in self.figures]
        return [
            f"{pair[0]:+.{digits}f}±{pair[1]:.{digits}f}{'*' * (abs(pair[0]) > pair[1])}"
            if pair
            else ""
            for pair in pairs
        ]


class Comparison:
    def __init__(self, runs: Sequence[Experiment], objects: Objects) -> None:
        self.names = [run.name for run in runs]
        values = [_settings_of(run) for run in runs]
        keys = dict.fromkeys(key for each in values for key in each)
        shown = {key: [each.get(key, "") for each in values] for key in keys}
        self.settings = {key: cells for key, cells in shown.items() if len(set(cells)) > 1}
        reports = [_scored(run, objects) for run in runs]
        self._check_evaluators(reports)
        self.rows: list[Row] = []
        self.notes: list[str] = []
        self.legend = (
            f"Signed figures are gaps from {self.names[0]}, with paired 95% intervals. A * marks "
            "one beyond its interval."
        )
        for task in dict.fromkeys(task for each in reports for task in each):
            self._add(task, [each.get(task) for each in reports])

    def csv(self) -> tuple[list[str], list[list[str | float]]]:
        """A line for each setting or figure of each experiment, as plotting tools want it."""
        columns = ("mean", "ci95", "gap", "gap_ci95")
        lines: list[list[str | float]] = [
            [name, "settings", key, value, "", "", ""]
            for key, cells in self.settings.items()
            for name, value in zip(self.names, cells, strict=True)
        ]
        lines += [
            [name, row.task, row.metric, *(figure.get(column, "") for column in columns)]
            for row in self.rows
            for name, figure in zip(self.names, row.figures, strict=True)
            if figure
        ]
        return ["experiment", "task", "name", "value", *columns[1:]], lines

    def latex(self) -> str:
        """A `tabular` with no need for a package."""

        def line(*cells: str) -> str:
            escaped = ("".join(_LATEX.get(sign, sign) for sign in each) for each in cells)
            return " & ".join(re.sub(r"\s+", " ", each) for each in escaped) + r" \\"

        lines = [rf"\begin{{tabular}}{{ll{'r' * len(self.names)}}}", line("", "", *self.names)]
        lines += [r"\hline", *(line("", key, *cells) for key, cells in self.settings.items())]
        for before, row in zip([None, *self.rows], self.rows, strict=False):
            opens = before is None or before.task != row.task
            lines += [r"\hline"] * opens + [line(row.task * opens, row.label, *row.cells())]
        return "\n".join([*lines, r"\end{tabular}", ""])

    def _check_evaluators(self, reports: Sequence[Mapping[str, Report]]) -> None:
        users = {
            report["evaluator"]["hash"]: name
            for name, each in zip(self.names, reports, strict=True)
            for report in each.values()
            if "evaluator" in report
        }
        if len(users) > 1:
            first, second, *_ = users.values()
            raise InputError(
                f"{first} and {second} were scored by different evaluators, so their figures do "
                "not compare. `gambol evaluate --bundle DIR` scores any bundle by this workspace's."
            )

    def _add(self, task: str, reports: Sequence[Report | None]) -> None:
        present = [report for report in reports if report]
        if len({report["split"].get("hash") for report in present}) > 1:
            self.notes.append(f"{task} was scored on different samples, so it has no paired gaps.")
        if (
            any(_SYNTHETIC in report["notes"] for report in present)
            and _SYNTHETIC not in self.notes
        ):
            self.notes.append(_SYNTHETIC)
        source = _source_on_trial(task, present[0])
        for metric in METRICS:
            figures = [r and r["scores"].get(source, {}).get(metric) for r in reports]
            shown = [{k: f[k] for k in ("mean", "ci95") if k in f} if f else None for f in figures]
            for figure, report in zip(shown[1:], reports[1:], strict=True):
                gap = paired_gap(reports[0] or {}, report or {}, source, metric)
                if figure and gap:
                    figure |= {"gap": round(gap.mean, 5), "gap_ci95": round(gap.ci95, 5)}
            if any(shown):
                self.rows.append(Row(task, metric, shown))


def _source_on_trial(task: str, report: Report) -> str:
    """The model's own row, and not a baseline's. In tracking, that is its fullest form."""
    sources = list(report["scores"])
    simulated = [each for each in sources if each.startswith("codebooks_") or "simulated" in each]
    return simulated[-1] if task.startswith("physics/") and simulated else sources[0]


def _scored(run: Experiment, objects: Objects) -> dict[str, Report]:
    try:
        reports = reports_of(outputs_of(run.stages.values()), objects)
    except LostObjectError:
        raise InputError(
            f"The scores of {run.name} are not here. Set GAMBOL_STORE if your team has them, or "
            "repeat the run if `gambol gc` took them."
        ) from None
    return {task: report for task, report in reports.items() if report.get("scores")}


def _settings_of(run: Experiment) -> dict[str, str]:
    """What a stage really read counts, since params.yaml may be edited during a run."""
    read = (stage.get("params", {}).get(str(PARAMS), {}) for stage in run.stages.values())
    return dict(pair for values in (run.params, *read) for pair in _flat(values))


def _flat(values: Any, prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in values.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{prefix}{key}.")
        else:
            yield (
                f"{prefix}{key}",
                value if isinstance(value, str) else json.dumps(value, default=str),
            )
