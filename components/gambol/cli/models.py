"""`gambol models`."""

import json
import os
import tempfile
import time
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from gambol.cli.options import JsonOption

if TYPE_CHECKING:
    from gambol.storage.registry import Entry, Registry

models = typer.Typer(
    name="models",
    help="List, promote and roll back bundles: the team's if GAMBOL_STORE is set, else this "
    "workspace's.",
)

_NAME = "A bundle's name or its start, or the experiment that built it."
Name = Annotated[str, typer.Argument(help=_NAME)]
NameOrCurrent = Annotated[str | None, typer.Argument(help=f"{_NAME} Default: the current one.")]
LocalOption = Annotated[bool, typer.Option("--local", help="This workspace's, not the team's.")]


@models.callback(invoke_without_command=True)
def _by_default(
    context: typer.Context, local: LocalOption = False, as_json: JsonOption = False
) -> None:
    if context.invoked_subcommand is None:
        list_bundles(local, as_json)
    else:
        context.default_map = {context.invoked_subcommand: {"local": local, "as_json": as_json}}


@models.command("list")
def list_bundles(local: LocalOption = False, as_json: JsonOption = False) -> None:
    """Every bundle, the newest last."""
    registry = _registry(local)
    current, entries = registry.current(), registry.entries().values()
    for entry in entries:
        typer.echo(json.dumps(_about(entry, current)) if as_json else _line(entry, current))
    if not entries:
        typer.echo(f"{registry.store.url} has no bundle yet. A finished run makes one.", err=True)


@models.command()
def show(
    name: NameOrCurrent = None, local: LocalOption = False, as_json: JsonOption = False
) -> None:
    """A bundle's models, lineage and history."""
    registry = _registry(local)
    entry = registry.find(name)
    manifest, splits = registry.manifest(entry.name), registry.splits(entry.name) or {}
    facts = {
        "models": list(manifest["generators"]),
        "parts": list(manifest["parts"]),
        "base_models": {role: each["model"] for role, each in manifest["base_models"].items()},
        "clips": {split: len(clips) for split, clips in splits.items()},
        **manifest["lineage"],
    }
    if as_json:
        history = [asdict(each) for each in entry.history]
        typer.echo(json.dumps(_about(entry, registry.current()) | facts | {"history": history}))
        return
    typer.echo(_line(entry, registry.current()))
    for key, value in facts.items():
        items = [f"{k} {v}" for k, v in value.items()] if isinstance(value, dict) else value
        said = ", ".join(items) if isinstance(items, list) else str(items).lower()
        typer.echo(f"  {key.replace('_', ' '):<13}{said}")
    for each in entry.history:
        typer.echo(f"  {_when(each.at)}  {each.action}  {each.run or each.note}".rstrip())


@models.command()
def promote(name: Name, local: LocalOption = False) -> None:
    """Make a bundle the current one, whatever its scores."""
    registry = _registry(local)
    current, entry = registry.current(), registry.find(name)
    registry.check(entry.name)
    registry.promote(entry.name, current)
    typer.echo(f"{entry.name} is now the current bundle.")


@models.command()
def rollback(local: LocalOption = False) -> None:
    """Return to the bundle that was current before."""
    typer.echo(f"{_registry(local).roll_back()} is now the current bundle.")


@models.command()
def pin(name: NameOrCurrent = None, local: LocalOption = False) -> None:
    """Keep a bundle, and all that its run made, from `gambol gc`."""
    registry = _registry(local)
    registry.record("pinned", found := registry.find(name).name)
    typer.echo(f"{found} is pinned.")


@models.command()
def unpin(name: NameOrCurrent = None, local: LocalOption = False) -> None:
    """Let `gambol gc` take a bundle once it is old."""
    registry = _registry(local)
    registry.record("unpinned", found := registry.find(name).name)
    typer.echo(f"{found} is not pinned.")


@models.command()
def find(clip: str, local: LocalOption = False, as_json: JsonOption = False) -> None:
    """The bundles that used a clip or its mirror, and in which split."""
    registry = _registry(local)
    uses = {name: use for name in registry.entries() if (use := registry.use_of(clip, name))}
    for name, use in uses.items():
        typer.echo(json.dumps({"bundle": name, "use": use}) if as_json else f"{name}  {use}")
    if not uses:
        typer.echo(f"No bundle in {registry.store.url} used {clip!r}.", err=True)


@models.command()
def pull(
    name: NameOrCurrent = None,
    out: Annotated[
        Path | None, typer.Option("-o", "--out", metavar="DIR", help="A new folder to put it in.")
    ] = None,
) -> None:
    """Fetch one of the team's bundles, and make it this workspace's current one."""
    from gambol.errors import InputError
    from gambol.storage.registry import Registry
    from gambol.storage.team import team_store

    if out and out.exists() and any(out.iterdir()):
        raise InputError(f"{out} is not empty. Name a new folder.")
    own, team = None if out else _registry(local=True), Registry(team_store().check(writing=False))
    entry = team.find(name)
    with tempfile.TemporaryDirectory() as folder:
        bundle = team.fetch(entry.name, Path(folder))
        if out:
            bundle.copy_to(out)
        elif own:
            own.promote(own.add(bundle.folder, "".join(entry.runs[-1:])), own.current())
            out = Path(own.store.url, "bundles", entry.name)
    typer.echo(f"{entry.name} is in {os.path.relpath(out or '')}")


def _registry(local: bool) -> "Registry":
    from gambol.storage.registry import Registry
    from gambol.storage.store import FolderStore
    from gambol.storage.team import has_team, team_store
    from gambol.workspace.workspace import Workspace

    if has_team() and not local:
        return Registry(team_store().check(writing=False))
    return Registry(FolderStore(Workspace.here().root))


def _about(entry: "Entry", current: str | None) -> dict[str, Any]:
    verdicts = [
        e.action for e in entry.history if e.action in ("promoted", "refused", "rolled back")
    ]
    last = verdicts[-1] if verdicts and verdicts[-1] != "promoted" else ""
    return {
        "bundle": entry.name,
        "built_at": entry.built_at,
        "bytes": entry.size,
        "state": "current" if entry.name == current else last,
        "pinned": entry.is_pinned,
        "experiments": entry.runs,
    }


def _line(entry: "Entry", current: str | None) -> str:
    state = ", ".join(filter(None, (_about(entry, current)["state"], "pinned" * entry.is_pinned)))
    size = f"{entry.size / 1e6:.0f} MB"
    return f"{entry.name}  {_when(entry.built_at)}  {size:>7}  {state:<16} {' '.join(entry.runs)}"


def _when(at: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(at))
