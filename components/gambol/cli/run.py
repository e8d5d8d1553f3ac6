"""`gambol init` and `gambol run`."""

import json
import os
from pathlib import Path
from typing import Annotated

import typer

from gambol.cli.options import JsonOption


def init(folder: Annotated[Path, typer.Argument(metavar="DIR")]) -> None:
    """Make a workspace: a git and DVC repository for settings, data and results."""
    from gambol.workspace.creation import create_workspace

    create_workspace(folder)
    typer.echo(f"{folder} is a workspace. In it, `gambol run` trains the demo.")


def run(
    profile: Annotated[
        str | None, typer.Option(help="Write demo, cpu or paper into params.yaml first.")
    ] = None,
    data: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A dataset, or a folder of your own capture.")
    ] = None,
    systems: Annotated[
        str | None,
        typer.Option(metavar="A,B", help="Of act, think, diffusion, physics and text; or none."),
    ] = None,
    text: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A corpus for `gambol write` to learn.")
    ] = None,
    base_bundle: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Fine-tune this bundle; none stops that.")
    ] = None,
    settings: Annotated[
        list[str] | None,
        typer.Option("-S", "--set", metavar="KEY=VALUE", help="Change one setting. Repeatable."),
    ] = None,
    until: Annotated[
        str | None, typer.Option(metavar="STAGE", help="Run only this stage and what it needs.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Train, score and bundle. Stages that are up to date are skipped, and stopped ones resume."""
    from gambol.cli.scores import report_name, show_scores
    from gambol.cli.watching import watch
    from gambol.files import read_json
    from gambol.workspace.configuring import configure
    from gambol.workspace.upgrading import upgrade
    from gambol.workspace.workspace import Workspace
    from gambol_flows.embedded import start_pipeline

    workspace = Workspace.here()
    with workspace.locked():
        upgrade(workspace)
        params = configure(workspace, profile, data, systems, settings or (), base_bundle, text)
        typer.echo(f"Data: {params.ingest.data}", err=True)
        if params.base_bundle:
            said = "Its models keep their own settings, and train as `fine_tune` says."
            typer.echo(f"Base bundle: {params.base_bundle}. {said}", err=True)
        outcomes = watch(start_pipeline(workspace, until), workspace.state / "run.log")
        bundle = workspace.promote() if "bundle" in outcomes else None

    scored = [n.removeprefix("evaluate_") for n in outcomes if n.startswith("evaluate_")]
    reports = {
        report_name(name, path.stem): read_json(path)
        for name in (each.removeprefix("generator@") for each in scored)
        for path in sorted(
            (workspace.artifacts / "scores" / name).glob("*.json"),
            key=lambda p: (p.stem != "metrics", p),
        )
    }
    if as_json:
        result = {"bundle": bundle and str(bundle), "stages": outcomes, "metrics": reports}
        typer.echo(json.dumps(result))
        return
    for report in reports.values():
        show_scores(report)
    if bundle:
        typer.echo(f"The current bundle is {os.path.relpath(bundle)}")
