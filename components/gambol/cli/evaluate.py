"""`gambol evaluate`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from gambol.cli.options import BundleOption, JsonOption, ModelOption
from gambol.errors import InputError


def evaluate(
    motions: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Score another tool's answers to the exported prompts."),
    ] = None,
    export_prompts: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write the prompts: .txt, or .jsonl with lengths."),
    ] = None,
    model: ModelOption = "act",
    bundle: BundleOption = None,
    as_json: JsonOption = False,
) -> None:
    """Score a model, or another tool's motions, with this workspace's data and evaluator."""
    from gambol.api import load
    from gambol.cli.scores import show_scores
    from gambol.settings.evaluation import EvaluationSettings
    from gambol.settings.section import PARAMS, parse_section, read_params
    from gambol.workspace.workspace import Workspace

    if motions and export_prompts:
        raise InputError("Give --export-prompts first, and --motions once your tool has answered.")
    if export_prompts and export_prompts.suffix.lower() not in (".txt", ".jsonl"):
        raise InputError(f"{export_prompts} must end in .txt or .jsonl.")
    workspace = Workspace.here()
    values = read_params(workspace.root / PARAMS).get("evaluation")
    settings = parse_section(EvaluationSettings, values, "evaluation")

    from gambol.evaluation import external
    from gambol.evaluation.benchmark import Benchmark, generated_by

    benchmark = Benchmark(workspace.artifacts, settings)
    if benchmark.refusal:
        raise InputError(benchmark.refusal)
    if export_prompts:
        each = external.export_prompts(benchmark.protocol, export_prompts)
        result = {"path": str(export_prompts), "passes": settings.passes, "prompts_per_pass": each}
        summary = f"{export_prompts}: {settings.passes} x {each} prompts, pass after pass"
        typer.echo(json.dumps(result) if as_json else summary)
        return
    if motions:
        folder = external.MotionFolder(motions, benchmark.protocol)
        report = benchmark.score("motions", folder, passes=folder.passes)
    else:
        report = benchmark.score(model, generated_by(load(bundle).generator(model)))
    if as_json:
        typer.echo(json.dumps(report))
    else:
        show_scores(report)
