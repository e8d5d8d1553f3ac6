"""`gambol init` and `gambol run`."""

import json
import os
from pathlib import Path
from typing import Annotated

import typer

from gambol.cli.options import JsonOption
from gambol.gaps import without_resamples

ProfileOption = Annotated[
    str | None, typer.Option(help="Start from the settings of demo, cpu or paper.")
]
DataOption = Annotated[
    Path | None, typer.Option(metavar="DIR", help="A dataset, or a folder of your own capture.")
]
SystemsOption = Annotated[
    str | None,
    typer.Option(metavar="A,B", help="Of act, think, diffusion, physics and text; or none."),
]
UntilOption = Annotated[
    str | None, typer.Option(metavar="STAGE", help="Run only this stage and what it needs.")
]


def init(folder: Annotated[Path, typer.Argument(metavar="DIR")]) -> None:
    """Make a workspace: a git and DVC repository for settings, data and results."""
    from gambol.workspace.creation import create_workspace

    create_workspace(folder)
    typer.echo(f"{folder} is a workspace. In it, `gambol run` trains the demo.")


def run(
    profile: ProfileOption = None,
    data: DataOption = None,
    systems: SystemsOption = None,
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
    until: UntilOption = None,
    name: Annotated[
        str | None, typer.Option(metavar="EXPERIMENT", help="A name for `gambol compare`.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Train, score and bundle. Stages that are up to date are skipped, and stopped ones resume."""
    from gambol.cli.scores import show_scores
    from gambol.cli.watching import watch
    from gambol.storage.objects import outputs_of
    from gambol.storage.registry import Registry
    from gambol.storage.store import FolderStore
    from gambol.workspace.configuring import configure
    from gambol.workspace.experiments import check_new_name, find_experiment, reports_of
    from gambol.workspace.upgrading import upgrade
    from gambol.workspace.workspace import Workspace
    from gambol_flows.embedded import start_pipeline
    from gambol_tasks.sharing import Sharing

    workspace = Workspace.here()
    with workspace.locked():
        upgrade(workspace)
        sharing = Sharing(workspace, writing=True)
        if name is not None:
            check_new_name(workspace.root, name)
        params = configure(workspace, profile, data, systems, settings or (), base_bundle, text)
        typer.echo(f"Data: {params.ingest.data}", err=True)
        if params.base_bundle:
            said = "Its models keep their own settings, and train as `fine_tune` says."
            typer.echo(f"Base bundle: {params.base_bundle}. {said}", err=True)
        outcomes, name = watch(start_pipeline(workspace, until, name), workspace.state / "run.log")
        experiment, bundle = find_experiment(workspace.root, name), None
        if "bundle" in outcomes:
            registry = Registry(FolderStore(workspace.root))
            registry.promote(registry.add(workspace.artifacts / "bundle", name), registry.current())
            bundle = workspace.current_bundle()
        sharing.push(experiment, bundle)

    reports = reports_of(outputs_of(experiment.stages.values()), sharing.objects)
    if as_json:
        metrics = {key: without_resamples(report) for key, report in reports.items()}
        result = {"bundle": bundle and str(bundle), "stages": outcomes, "metrics": metrics}
        typer.echo(json.dumps(result | {"experiment": name}))
        return
    for report in reports.values():
        show_scores(report)
    typer.echo(f"The experiment is {name}")
    if "report" in outcomes:
        typer.echo(f"The report is {os.path.relpath(workspace.artifacts / 'report/report.html')}")
    if bundle:
        typer.echo(f"The current bundle is {os.path.relpath(bundle)}")
