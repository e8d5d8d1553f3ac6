"""`gambol cluster`."""

import json
import re
import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gambol.cli.options import JsonOption
from gambol.errors import InputError

if TYPE_CHECKING:
    from gambol_flows.local_cluster import LocalCluster

cluster = typer.Typer(
    name="cluster",
    help="Run the pipeline on a Prefect server, workers and S3: local ones, or your team's.",
    no_args_is_help=True,
)


@cluster.command()
def up() -> None:
    """Start a Prefect server, an S3 server and two workers on loopback, for this workspace."""
    from gambol.workspace.experiments import baseline
    from gambol.workspace.git import git
    from gambol.workspace.upgrading import upgrade
    from gambol.workspace.workspace import Workspace

    upgrade(workspace := Workspace.here())
    baseline(workspace.root)
    local = _local()
    local.up(lambda text: typer.echo(text, err=True))
    if git(workspace.root, "status", "--porcelain", "--", "*.yaml", "*.py", "data"):
        typer.echo("The workspace has uncommitted changes. Workers run its last commit.", err=True)
    typer.echo(
        f"The cluster is up. Prefect's UI is at {local.status()['server']['url']}, and its "
        "password is PREFECT_API_AUTH_STRING. Next:\n"
        '  eval "$(gambol cluster env)"\n'
        "  prefect deployment run full-pipeline/default --watch"
    )


@cluster.command()
def env(as_json: JsonOption = False) -> None:
    """Print the variables that point a shell at the local cluster. They hold its credentials."""
    variables = _local().variables()
    lines = (f"export {name}={shlex.quote(value)}" for name, value in variables.items())
    typer.echo(json.dumps(variables) if as_json else "\n".join(lines))


@cluster.command()
def status(as_json: JsonOption = False) -> None:
    """Say which of the local cluster's services run. Exit with 1 unless all do."""
    services = _local().status()
    for name, service in services.items():
        state = f"runs as process {service['pid']}" if service["pid"] else "is stopped"
        said = f"{name:<11}{state:<25}{service['url'] or '':<24}{service['log']}"
        typer.echo(json.dumps({"service": name, **service}) if as_json else said)
    if not all(service["pid"] for service in services.values()):
        typer.echo("`gambol cluster up` starts what is stopped.", err=True)
        raise typer.Exit(1)


@cluster.command()
def down() -> None:
    """Stop the local cluster. Its runs and its bucket stay, in .gambol/cluster."""
    _local().down()
    typer.echo("The cluster is down.")


@cluster.command()
def deploy() -> None:
    """Register pools, deployments and automations with the server at PREFECT_API_URL."""
    from gambol.workspace.upgrading import upgrade
    from gambol.workspace.workspace import Workspace
    from gambol_flows import deploying

    upgrade(workspace := Workspace.here())
    deploying.deploy(workspace.root)
    typer.echo("Deployed full-pipeline/default, retrain/default and sweep/default.")


@cluster.command()
def upload(
    folder: Annotated[Path, typer.Argument(metavar="DIR")],
    name: Annotated[str | None, typer.Option(help="Default: the folder's own.")] = None,
    delete: Annotated[
        bool, typer.Option("--delete", help="Also remove files that the folder lacks.")
    ] = False,
) -> None:
    """Put a dataset in the team's store, or add its new files. Runs then take `data=NAME`."""
    from gambol.settings.ingest import DATASET_NAME
    from gambol.storage.team import DATA, team_store
    from gambol.workspace.raw_data import dataset_files

    name = name or folder.resolve().name
    if not re.fullmatch(DATASET_NAME, name) or name == "starter" or name.startswith("base-"):
        raise InputError(
            f"{name!r} cannot name a dataset. Give a --name of letters, digits and '-'."
        )
    if folder.is_dir() and (name == "evaluator" or name.startswith("text-")):
        paths = (path for path in folder.rglob("[!.]*") if path.is_file())
        files = {path.relative_to(folder).as_posix(): path for path in paths}
    else:
        files = dataset_files(folder)
    store, place = team_store().check(), f"{DATA}/{name}"
    sent, others = store.send(files, place), store.listing(place).keys() - files.keys()
    if delete:
        store.delete(f"{place}/{each}" for each in others)
    rest = f" Files there that the folder lacks: {len(others)}, {'removed' if delete else 'kept'}."
    typer.echo(f"{store.url}/{place}: sent {sent} of {len(files)} files.{rest * bool(others)}")


def _local() -> "LocalCluster":
    from gambol.workspace.workspace import Workspace
    from gambol_flows.local_cluster import LocalCluster

    return LocalCluster(Workspace.here())
