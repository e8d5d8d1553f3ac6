"""Finding what no kept run needs, in a workspace or in the team's store.

Only objects that a run is known to have made are ever named, so what else shares a remote stays.
"""

import json
import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from gambol.bundle import MANIFEST
from gambol.storage.objects import HASH, OBJECTS, key_of
from gambol.storage.registry import BUNDLES, Registry
from gambol.storage.store import Store, side_by_side
from gambol.storage.team import WORK
from gambol.workspace.experiments import LOCK, experiments, fetch_experiments
from gambol.workspace.git import git, git_or_none

_DAY_S = 86_400
_LONGEST_RUN_DAYS = 30
_THEIRS = "refs/gambol"
_TIPS = ("refs/heads", "refs/tags", "refs/remotes", _THEIRS)


@dataclass(frozen=True)
class Layout:
    """Where in a store things lie."""

    cache: str
    results: str
    """The records of which inputs gave which outputs."""
    checkpoints: str


@dataclass
class Garbage:
    """The size of each key, by kind. Deleted in this order, nothing ever points at a gap."""

    results: dict[str, int] = field(default_factory=dict)
    objects: dict[str, int] = field(default_factory=dict)
    bundles: dict[str, int] = field(default_factory=dict)
    checkpoints: dict[str, int] = field(default_factory=dict)

    def delete(self, store: Store) -> None:
        for keys in vars(self).values():
            listings = {key for key in keys if key.endswith((".dir", f"/{MANIFEST}"))}
            store.delete(listings)
            store.delete(keys.keys() - listings)


def find_garbage(
    root: Path, store: Store, layout: Layout, days: float, repo: str | None = None
) -> Garbage:
    """The commits and experiments of the workspace `root`, and of `repo`, say what is needed."""
    now, registry, garbage = time.time(), Registry(store), Garbage()
    # A run gives up its claims only once its experiment is pushed, so they are read first.
    stale = _sizes(store, WORK, now - _LONGEST_RUN_DAYS * _DAY_S)
    claims = _hashes_in(store, _sizes(store, WORK).keys() - stale)
    if repo:
        fetch_experiments(root, repo)
        theirs = (f"+refs/{kind}/*:{_THEIRS}/{kind}/*" for kind in ("heads", "tags"))
        git(root, "fetch", "--quiet", "--prune", "--no-write-fetch-head", "--", repo, *theirs)
    since = now - days * _DAY_S
    wanted, kept_runs = {registry.current(), registry.previous()}, set()
    for entry in registry.entries().values():
        # A run that has just stored its bundle may be about to promote it.
        is_recent = entry.built_at > min(since, now - _DAY_S * bool(claims))
        if entry.name in wanted or entry.is_pinned or is_recent:
            kept_runs.update(entry.runs)
        else:
            garbage.bundles |= _sizes(store, f"{BUNDLES}/{entry.name}")
    garbage.checkpoints = _sizes(store, layout.checkpoints, min(since, now - _DAY_S))

    runs = experiments(root)
    kept = {run.ref for run in runs if run.at > since or run.name in kept_runs}
    tips = git(root, "for-each-ref", "--format=%(refname)", *_TIPS).split()
    needed = _hashes_at(root, [*kept, *tips]).union(*claims.values())
    needed |= set(HASH.findall((root / LOCK).read_text("utf-8") if (root / LOCK).exists() else ""))
    made = _hashes_at(root, [run.ref for run in runs if run.ref not in kept])

    sizes, old = _sizes(store, layout.results), _sizes(store, layout.results, since)
    results = _hashes_in(store, sizes)
    for key, hashes in results.items():
        (made if key in old else needed).update(hashes)

    stored = {n.replace("/", ""): s.size for n, s in store.listing(layout.cache + OBJECTS).items()}
    made, needed = (_with_files(store, layout, each & stored.keys()) for each in (made, needed))
    doomed = (made - needed) & stored.keys()
    garbage.objects = {layout.cache + key_of(md5): stored[md5] for md5 in doomed}
    garbage.results = {
        key: sizes[key] for key, hashes in results.items() if hashes & doomed
    } | stale
    return garbage


def _sizes(store: Store, folder: str, before: float = float("inf")) -> dict[str, int]:
    listed = store.listing(folder).items()
    return {f"{folder}/{name}": each.size for name, each in listed if each.modified <= before}


def _hashes_at(root: Path, refs: list[str]) -> set[str]:
    """Those in the lock and `.dvc` files of these commits."""
    found: set[str] = set()
    for ref in refs:
        lines = git_or_none(root, "grep", "-h", "md5:", ref, "--", f"*{LOCK}", "*.dvc")
        found.update(HASH.findall(lines or ""))
    return found


def _hashes_in(store: Store, keys: Iterable[str]) -> dict[str, set[str]]:
    def read(key: str) -> tuple[str, set[str]]:
        return key, set(HASH.findall((store.read(key) or b"").decode(errors="replace")))

    return dict(side_by_side(read, keys))


def _with_files(store: Store, layout: Layout, hashes: set[str]) -> set[str]:
    def files(md5: str) -> list[str]:
        return [each["md5"] for each in json.loads(store.read(layout.cache + key_of(md5)) or "[]")]

    return hashes.union(*side_by_side(files, [md5 for md5 in hashes if md5.endswith(".dir")]))
