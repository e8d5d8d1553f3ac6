"""`gambol evaluate`."""

import functools
import json
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from gambol.cli.options import BundleOption, JsonOption, ModelOption
from gambol.errors import InputError
from gambol.gaps import without_resamples

if TYPE_CHECKING:
    from gambol.api import Gambol
    from gambol.evaluation.benchmark import Benchmark


def evaluate(
    motions: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Score another tool's answers to the exported prompts."),
    ] = None,
    export_prompts: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write the prompts: .txt, or .jsonl with lengths."),
    ] = None,
    data: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Score on this dataset, with the bundle's evaluator."),
    ] = None,
    model: ModelOption = None,
    bundle: BundleOption = None,
    as_json: JsonOption = False,
) -> None:
    """Score a model, or another tool's motions, with this workspace's data and evaluator."""
    from gambol.api import load
    from gambol.cli.scores import show_scores
    from gambol.settings.evaluation import EvaluationSettings
    from gambol.settings.section import PARAMS, parse_section, read_params
    from gambol.workspace.creation import TEMPLATE
    from gambol.workspace.other_data import prepared_for
    from gambol.workspace.workspace import Workspace

    if motions and export_prompts:
        raise InputError("Give --export-prompts first, and --motions once your tool has answered.")
    if export_prompts and export_prompts.suffix.lower() not in (".txt", ".jsonl"):
        raise InputError(f"{export_prompts} must end in .txt or .jsonl.")
    workspace = Workspace.around(Path.cwd()) if data else Workspace.here()
    values = read_params(TEMPLATE / "profiles/cpu.yaml")
    values.update(read_params(workspace.root / PARAMS) if workspace else {})
    settings = parse_section(EvaluationSettings, values["evaluation"], "evaluation")
    models = functools.cache(lambda: load(bundle))
    with ExitStack() as stack:
        if data:
            artifacts = stack.enter_context(prepared_for(models().bundle, data, values))
        else:
            artifacts = Workspace.here().artifacts

        from gambol.evaluation import external
        from gambol.evaluation.benchmark import Benchmark

        benchmark = Benchmark(artifacts, settings)
        if benchmark.refusal:
            raise InputError(benchmark.refusal)
        if export_prompts:
            each, path = external.export_prompts(benchmark.protocol, export_prompts), export_prompts
            result = {"path": str(path), "passes": settings.passes, "prompts_per_pass": each}
            summary = f"{path}: {settings.passes} x {each} prompts, pass after pass"
            typer.echo(json.dumps(result) if as_json else summary)
            return
        if motions:
            folder = external.MotionFolder(motions, benchmark.protocol)
            reports = iter([benchmark.score("motions", folder, passes=folder.passes)])
        else:
            reports = _model_reports(benchmark, models(), model, values["tasks"])
        for report in reports:
            if as_json:
                typer.echo(json.dumps(without_resamples(report)))
            else:
                show_scores(report)


def _model_reports(
    benchmark: "Benchmark", models: "Gambol", name: str | None, tasks: Any
) -> Iterator[dict[str, Any]]:
    from gambol.evaluation.benchmark import generated_by
    from gambol.settings.section import parse_section
    from gambol.settings.tasks import TaskSettings

    name = name or models.default_model
    if name != "diffusion":
        yield benchmark.score(name, generated_by(models.generator(name)))
        return
    from gambol.evaluation.tasks import task_reports

    settings = parse_section(TaskSettings, tasks, "tasks")
    yield from (report for _, report in task_reports(benchmark, models.diffusion, settings))
