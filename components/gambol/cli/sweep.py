"""`gambol sweep`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from gambol.cli.options import JsonOption
from gambol.cli.run import ProfileOption, SystemsOption, UntilOption
from gambol.errors import InputError

if TYPE_CHECKING:
    from gambol.workspace.sweeps import Point
    from gambol.workspace.workspace import Workspace
    from gambol_tasks.sharing import Sharing


def sweep(
    file: Annotated[
        str | None, typer.Argument(metavar="[SWEEP]", help="A YAML file, or one's name in sweeps/.")
    ] = None,
    settings: Annotated[
        list[str] | None,
        typer.Option("-S", "--set", metavar="KEY=A,B", help="A setting's values. Repeatable."),
    ] = None,
    name: Annotated[str | None, typer.Option(help="The start of each experiment's name.")] = None,
    profile: ProfileOption = None,
    data: Annotated[
        str | None,
        typer.Option(metavar="DIR", help="A dataset. With --cluster, as a run takes it."),
    ] = None,
    systems: SystemsOption = None,
    until: UntilOption = None,
    on_cluster: Annotated[
        bool, typer.Option("--cluster", help="Run the last commit on the team's workers.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Run a grid of settings, each point as an experiment. Stages in common run once."""
    from gambol.cli.compare import compare
    from gambol.workspace.sweeps import points_of, read_grid
    from gambol.workspace.upgrading import upgrade
    from gambol.workspace.workspace import Workspace
    from gambol_tasks.sharing import Sharing

    upgrade(workspace := Workspace.here())
    sharing = Sharing(workspace, writing=True)
    grid = read_grid(workspace.root, file, settings or ())
    name = name or (Path(file).stem if file else "sweep")
    points = points_of(workspace.root, name, grid)
    if on_cluster:
        from gambol_flows.submitting import run_and_wait

        chosen: dict[str, Any] = {"profile": profile, "data": data, "systems": systems}
        run_and_wait("sweep/default", {"name": name, "grid": grid, "until": until, **chosen})
    else:
        with workspace.locked():
            chosen = {"profile": profile, "data": data and Path(data), "systems": systems}
            _run_here(workspace, sharing, points, chosen, until)
    if as_json:
        for point in points:
            typer.echo(json.dumps({"experiment": point.name, "settings": point.settings}))
        return
    names = [point.name for point in points]
    try:
        compare(names)
    except InputError as error:
        typer.echo(f"The experiments are {', '.join(names)}. {error}")


def _run_here(
    workspace: "Workspace",
    sharing: "Sharing",
    points: list["Point"],
    chosen: dict[str, Any],
    until: str | None,
) -> None:
    from gambol.cli.watching import watch
    from gambol.storage.registry import Registry
    from gambol.storage.store import FolderStore
    from gambol.workspace.configuring import configure
    from gambol.workspace.experiments import fetch_experiments, find_experiment
    from gambol.workspace.sweeps import copy_for_sweep
    from gambol_flows.embedded import start_pipeline

    copy = copy_for_sweep(workspace, sharing.cache)
    own = (copy.root / "params.yaml").read_bytes()

    def turn_to(point: "Point") -> None:
        (copy.root / "params.yaml").write_bytes(own)
        configure(copy, **chosen, assignments=point.settings)

    # A wrong value in the last point must show before the first one trains.
    for point in points:
        turn_to(point)
    copy.state.mkdir(exist_ok=True)
    for number, point in enumerate(points, start=1):
        typer.echo(f"Point {number} of {len(points)}: {' '.join(point.settings)}", err=True)
        turn_to(point)
        outcomes, name = watch(start_pipeline(copy, until, point.name), copy.state / "run.log")
        fetch_experiments(workspace.root, str(copy.root))
        if bundle := copy.artifacts / "bundle" if "bundle" in outcomes else None:
            Registry(FolderStore(workspace.root)).add(bundle, name)
        sharing.push(find_experiment(workspace.root, name), bundle)
