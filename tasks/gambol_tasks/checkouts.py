"""A worker's own folder: one cache, and a checkout for each job that runs at the same time."""

import itertools
import json
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout
from platformdirs import user_cache_path

from gambol.errors import InputError
from gambol.storage.objects import OBJECTS, Objects
from gambol.storage.store import Store
from gambol.storage.team import team_repo
from gambol.workspace.git import git
from gambol.workspace.workspace import Workspace

WORK_DIR = "GAMBOL_WORK_DIR"
_UNUSED_FOR_S = 14 * 86_400


def work_dir() -> Path:
    return Path(os.environ.get(WORK_DIR) or user_cache_path("gambol") / "worker").absolute()


def worker_objects(store: Store) -> Objects:
    return Objects(work_dir() / "cache", store)


@contextmanager
def checkout(kind: str, revision: str, kept: tuple[str, ...] = ()) -> Iterator[Workspace]:
    """The team's workspace at that revision, with nothing of the last job but the `kept` paths."""
    if revision.startswith("-") or ":" in revision:
        raise InputError(f"{revision!r} is no branch, tag or commit.")
    for number in itertools.count():
        root = work_dir() / f"{kind}-{number}"
        root.mkdir(parents=True, exist_ok=True)
        try:
            held = FileLock(root.with_suffix(".lock")).acquire(timeout=0)
            break
        except Timeout:
            continue
    with held:
        _trim_cache()
        # This job alone holds the checkout, so any lock in it is a killed job's.
        for stale in root.glob(".git/*.lock"):
            stale.unlink()
        shutil.rmtree(root / ".dvc/tmp", ignore_errors=True)
        git(root, "init", "--quiet")
        git(root, "fetch", "--quiet", "--", team_repo(), revision)
        git(root, "checkout", "--quiet", "--force", "--detach", "FETCH_HEAD")
        spared = (f"--exclude=/{path}" for path in (".gambol", *kept))
        git(root, "clean", "--quiet", "--force", "-d", "-x", *spared)
        if not (root / "dvc.yaml").exists() or not (root / ".dvc").exists():
            raise InputError(f"{revision} of the team's repository is no workspace. Push one.")
        workspace = Workspace(root)
        workspace.state.mkdir(exist_ok=True)
        cache, site = (json.dumps(str(p)) for p in (work_dir() / "cache", workspace.state / "dvc"))
        (root / ".dvc/config.local").write_text(
            f'[core]\nsite_cache_dir = {site}\n[cache]\ndir = {cache}\ntype = "hardlink,copy"\n',
            encoding="utf-8",
        )
        yield workspace


def _trim_cache() -> None:
    """Each use of an object links it, which sets the time at which it was last changed."""
    for path in (work_dir() / "cache" / OBJECTS).glob("*/*"):
        with suppress(FileNotFoundError):
            if path.stat().st_ctime < time.time() - _UNUSED_FOR_S:
                path.unlink()
