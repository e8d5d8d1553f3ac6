"""`gambol gc`."""

import json
from contextlib import ExitStack
from typing import Annotated

import typer

from gambol.cli.models import LocalOption
from gambol.cli.options import JsonOption
from gambol.errors import InputError


def gc(
    delete: Annotated[
        bool, typer.Option("--delete", help="Delete. Without it, only count.")
    ] = False,
    keep_days: Annotated[float, typer.Option(min=0, help="Keep all runs of this many days.")] = 14,
    local: LocalOption = False,
    as_json: JsonOption = False,
) -> None:
    """Free what no current, previous, pinned or recent run needs, in the team's store or here."""
    from gambol.storage.store import FolderStore, Store
    from gambol.storage.team import CHECKPOINTS, RESULTS, has_team, sweeping, team_repo, team_store
    from gambol.workspace.garbage import Layout, find_garbage
    from gambol.workspace.workspace import Workspace

    if keep_days != keep_days:
        raise InputError("--keep-days must be a number.")
    workspace = Workspace.here()
    with ExitStack() as held:
        if has_team() and not local:
            store: Store = team_store().check(writing=delete)
            if delete:
                held.enter_context(sweeping(store))
            layout = Layout("", RESULTS, CHECKPOINTS)
            garbage = find_garbage(workspace.root, store, layout, keep_days, team_repo())
        else:
            store = FolderStore(workspace.root)
            if delete:
                # DVC may put any cached result back at any time, so nothing is safe to take.
                held.enter_context(workspace.locked())
            layout = Layout(".dvc/cache/", ".dvc/cache/runs", ".gambol/checkpoints")
            garbage = find_garbage(workspace.root, store, layout, keep_days)
        if delete:
            garbage.delete(store)
    sizes = {kind: sum(files.values()) for kind, files in vars(garbage).items()}
    bundles = sorted({key.split("/")[1] for key in garbage.bundles})
    if as_json:
        typer.echo(json.dumps({"deleted": delete, "bytes": sizes, "bundles": bundles}))
        return
    for kind, files in vars(garbage).items():
        named = " ".join(bundles) * (kind == "bundles")
        typer.echo(
            f"{kind:<12}{len(files):>7} files {sizes[kind] / 1e6:>9.1f} MB  {named}".rstrip()
        )
    total = f"{sum(sizes.values()) / 1e6:.1f} MB in {store.url}"
    typer.echo(f"Freed {total}." if delete else f"A dry run. --delete would free {total}.")
