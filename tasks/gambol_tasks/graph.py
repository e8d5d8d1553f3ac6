"""The stage graph, as DVC reads it from dvc.yaml."""

from pathlib import Path

from dvc.exceptions import DvcException
from dvc.repo import Repo
from ruamel.yaml import YAML

from gambol.errors import InputError
from gambol.storage.objects import LockEntry

FINGERPRINT = "fingerprint"


def is_up_to_date(workspace: Path, stage: str) -> bool:
    """Asked in this process, it spares starting DVC. In any doubt, DVC is started after all."""
    try:
        with Repo(str(workspace)) as repo:
            return not repo.status([stage])
    except DvcException:
        return False


def cache_of(workspace: Path) -> Path:
    with Repo(str(workspace)) as repo:
        return Path(repo.cache.local_cache_dir)


def locked_stages(workspace: Path) -> dict[str, LockEntry]:
    return YAML(typ="safe").load(workspace / "dvc.lock")["stages"]


def stage_graph(workspace: Path, until: str | None = None) -> dict[str, set[str]]:
    """Each wanted stage with its parents, in dvc.yaml's order."""
    try:
        with Repo(str(workspace)) as repo:
            edges = {
                stage.name: {each.name for each in repo.index.graph.successors(stage) if each.cmd}
                for stage in repo.index.stages
                if stage.cmd
            }
    except DvcException as error:
        raise InputError(f"DVC cannot read the graph in {workspace}: {error}") from error
    if until is not None and until not in edges:
        raise InputError(f"There is no stage {until!r}. Choose from {', '.join(edges)}.")
    # The starter corpus is made only for a stage that reads it.
    waiting = [until] if until else [name for name in edges if name != "starter"]
    wanted = set()
    while waiting:
        wanted.add(name := waiting.pop())
        waiting += edges[name] - wanted
    return {name: needs for name, needs in edges.items() if name in wanted}
