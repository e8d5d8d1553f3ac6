"""A workspace's stages as plain data, so that a run can be planned with none of their outputs."""

import subprocess
import sys
from dataclasses import dataclass
from graphlib import TopologicalSorter
from pathlib import Path
from typing import Any
from uuid import uuid4

from dvc.dependency import ParamsDependency
from dvc.exceptions import DvcException
from dvc.repo import Repo
from dvc_data.hashfile.build import build
from dvc_data.hashfile.transfer import transfer

from gambol.errors import InputError
from gambol.files import read_text, value_hash
from gambol.settings.section import PARAMS, read_params
from gambol.storage.objects import EMPTY_FOLDER, LockEntry
from gambol.workspace.git import git
from gambol_tasks.graph import FINGERPRINT, stage_graph
from gambol_tasks.pools import POOLS

SETTINGS_FILES = ("dvc.yaml", "params.yaml")


@dataclass(frozen=True)
class Step:
    name: str
    pool: str
    recipe: str
    """A hash of its command, settings and outputs' names."""
    sources: dict[str, str]
    """The hash of each input that no worker makes, by its path."""
    makers: dict[str, str]
    """The stage that makes each other input."""
    known: LockEntry | None = None
    """Its result, if it has nothing to do."""


@dataclass(frozen=True)
class Plan:
    commit: str
    files: dict[str, str]
    """What this run changed of the commit."""
    steps: list[Step]
    """Parents come first."""


def make_plan(root: Path, until: str | None) -> Plan:
    """Its sources are put in the workspace's cache, so the workspace may change afterwards."""
    graph = stage_graph(root, until)
    _write_fingerprints(root)
    graph = {name: needs - {FINGERPRINT} for name, needs in graph.items() if name != FINGERPRINT}
    hashes: dict[str, str] = {}
    systems = read_params(root / PARAMS)["systems"]
    try:
        with Repo(str(root)) as repo:
            stages = {stage.name: stage for stage in repo.index.stages if stage.cmd}
            steps = [
                _step(repo, stages[name], systems, hashes)
                for name in TopologicalSorter(graph).static_order()
            ]
    except DvcException as error:
        raise InputError(f"DVC cannot plan the run: {error}") from error
    files = {name: read_text(root / name) for name in SETTINGS_FILES}
    return Plan(git(root, "rev-parse", "HEAD"), files, steps)


def _write_fingerprints(root: Path) -> None:
    command = [sys.executable, "-m", f"gambol.stages.{FINGERPRINT}"]
    result = subprocess.run(command, cwd=root, capture_output=True, text=True)
    if result.returncode:
        raise InputError(result.stderr.strip().rpartition("gambol ERROR: ")[2])


def _step(repo: Repo, stage: Any, systems: dict[str, bool], hashes: dict[str, str]) -> Step:
    name, meta, outs = stage.name, stage.meta or {}, [out.def_path for out in stage.outs]
    pool = meta.get("pool", "cpu")
    if pool not in POOLS or not all(out.use_cache for out in stage.outs):
        raise InputError(
            f"To run on a worker, {name} needs cached outputs and a pool of cpu or gpu."
        )
    if not systems.get(meta.get("system", ""), True):
        empty = [{"path": path, "hash": "md5", "md5": EMPTY_FOLDER} for path in outs]
        return Step(name, POOLS[pool], "", {}, {}, {"cmd": stage.cmd, "outs": empty})
    settings, sources = [], {}
    makers: dict[str, str] = {}
    for dep in stage.deps:
        if isinstance(dep, ParamsDependency):
            settings.append(dep.read_params())
            continue
        place = Path(dep.fs_path)
        made = {
            out.def_path: out.stage.name
            for out in repo.index.outs
            if out.use_cache and out.stage.cmd and _overlap(place, Path(out.fs_path))
        }
        makers |= made
        if not made:
            if dep.def_path not in hashes:
                hashes[dep.def_path] = _cached(repo, place, dep.def_path)
            sources[dep.def_path] = hashes[dep.def_path]
    recipe = value_hash([stage.cmd, settings, outs, stage.always_changed and uuid4().hex])
    return Step(name, POOLS[pool], recipe, sources, makers)


def _overlap(first: Path, second: Path) -> bool:
    return first.is_relative_to(second) or second.is_relative_to(first)


def _cached(repo: Repo, place: Path, name: str) -> str:
    if not place.exists():
        raise InputError(f"The workspace's last commit lacks {name}. Commit it, and push.")
    cache = repo.cache.local
    staged, _, built = build(cache, str(place), repo.fs, "md5", ignore=repo.dvcignore)
    if transfer(staged, cache, {built.hash_info}, shallow=False).failed:
        raise InputError(f"Cannot copy {name} into {cache.path}. Is the disk full?")
    return str(built.hash_info.value)
