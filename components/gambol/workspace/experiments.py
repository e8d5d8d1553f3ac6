"""Runs as DVC experiments: commits under refs/exps, each on the commit that it started from.

They are written with git's plumbing. `dvc exp run` would stash and reset the user's files, and
`dvc exp save` needs every output on this machine.
"""

import re
import tempfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path
from typing import Any

from gambol.errors import InputError
from gambol.settings.section import PARAMS, parse_yaml
from gambol.storage.objects import LockEntry, Objects
from gambol.workspace.git import git, git_or_none, identity

LOCK, CURVES = "dvc.lock", "dvclive"
_NAME = re.compile(r"[A-Za-z0-9](?:[\w-]|\.(?=\w))*(?<!\.lock)", re.ASCII)
_THEIRS = "refs/gambol-team"
_REFS = "refs/exps/??/*/*"
_OWN_FILES = (
    *("dvc.yaml", str(PARAMS), "prefect.yaml", "profiles", "sweeps", ".gitignore", ".dvcignore"),
    *(".dvc/config", ".dvc/.gitignore", "data/evaluator/.gitignore"),
    *("data/ratings", "data/feedback", "data/held_out"),
)


@dataclass(frozen=True)
class Experiment:
    root: Path
    ref: str
    at: float

    @property
    def name(self) -> str:
        return self.ref.rpartition("/")[2]

    @cached_property
    def params(self) -> Any:
        return self._yaml(str(PARAMS))

    @cached_property
    def stages(self) -> dict[str, LockEntry]:
        return self._yaml(LOCK).get("stages", {})

    def _yaml(self, name: str) -> Any:
        return parse_yaml(git_or_none(self.root, "show", f"{self.ref}:{name}") or "{}", name)


def experiments(root: Path) -> list[Experiment]:
    """The oldest first."""
    shown = "--format=%(refname) %(committerdate:unix)"
    lines = git(root, "for-each-ref", "--sort=committerdate", shown, _REFS).splitlines()
    return [Experiment(root, ref, float(at)) for ref, at in map(str.split, lines)]


def find_experiment(root: Path, name: str) -> Experiment:
    known = {each.name: each for each in experiments(root)}
    if name in known:
        return known[name]
    close = get_close_matches(name, known, n=1)
    hint = f"Did you mean {close[0]}?" if close else "`dvc exp list -A` names them."
    raise InputError(f"There is no experiment {name!r}. {hint}")


def check_name(name: str) -> None:
    if not _NAME.fullmatch(name) or len(name) > 100:
        raise InputError(
            f"{name!r} is no experiment's name. Use letters, digits, '-', '_' and '.'."
        )


def check_new_name(root: Path, name: str) -> None:
    check_name(name)
    if any(each.name == name for each in experiments(root)):
        raise InputError(f"There is already an experiment {name}. Choose another name.")


def baseline(root: Path) -> str:
    """The commit that is checked out. A workspace that has none gets one, of Gambol's files."""
    if not (head := git_or_none(root, "rev-parse", "--verify", "--quiet", "HEAD")):
        tree = _tree(root, None, (), {})
        head = _commit(root, tree, "Start a Gambol workspace")
        git(root, "update-ref", "HEAD", head)
        git(root, "reset", "--quiet", "--", *_OWN_FILES)
    return head


def record(
    root: Path, name: str | None, lock: str, note: str, code: Iterable[str] = ()
) -> Experiment:
    """Commit the workspace with this dvc.lock, touching neither its files nor its index.

    Untracked files stay out, but for Gambol's own and `code`. With no name, the content gives one.
    A name that another run took meanwhile gets the same as an ending.
    """
    head = baseline(root)
    tree = _tree(root, head, (CURVES, *code), {LOCK: lock})
    taken = {each.name: each.ref for each in experiments(root)}
    if not name or (name in taken and git(root, "rev-parse", f"{taken[name]}^{{tree}}") != tree):
        name = f"{name or 'run'}-{tree[:7]}"
    ref = f"refs/exps/{head[:2]}/{head[2:]}/{name}"
    git(root, "update-ref", ref, _commit(root, tree, f"{name}\n\n{note}", "-p", head))
    return find_experiment(root, name)


def reports_of(outputs: Mapping[str, str], objects: Objects) -> dict[str, dict[str, Any]]:
    """The scores among a run's outputs, by names such as `act` and `diffusion/captions`."""
    reports = {}
    for path, md5 in outputs.items():
        if system := path.partition("artifacts/scores/")[2]:
            found = objects.documents(md5, "*.json")
            for file in sorted(found, key=lambda name: (name != "metrics.json", name)):
                reports[f"{system}/{Path(file).stem}".removesuffix("/metrics")] = found[file]
    return reports


def is_clone_of(root: Path, repo: str) -> bool:
    """Whether the two have a commit in common."""
    git(
        root,
        "fetch",
        "--quiet",
        "--no-tags",
        "--no-write-fetch-head",
        "--",
        repo,
        f"+HEAD:{_THEIRS}",
    )
    return bool(git_or_none(root, "merge-base", "HEAD", _THEIRS))


def fetch_experiments(root: Path, repo: str, only_theirs: bool = False) -> None:
    options = ("--quiet", "--no-write-fetch-head", "--prune" if only_theirs else "--no-prune")
    git(root, "fetch", *options, "--", repo, "+refs/exps/*:refs/exps/*")


def push_experiment(experiment: Experiment, repo: str) -> None:
    ref = experiment.ref
    git(experiment.root, "push", "--quiet", "--no-verify", "--", repo, f"+{ref}:{ref}")


def _tree(root: Path, head: str | None, more: Iterable[str], contents: Mapping[str, str]) -> str:
    with tempfile.TemporaryDirectory() as folder:
        index = {"GIT_INDEX_FILE": str(Path(folder, "index"))}
        if head:
            git(root, "read-tree", head, variables=index)
            git(root, "add", "--update", variables=index)
        # What the user has told git to ignore, such as raters' names, stays out.
        listing = ("ls-files", "-z", "--others", "--exclude-standard", "--", *_OWN_FILES, *more)
        new = git(root, *listing, variables=index)
        git(root, "update-index", "--add", "-z", "--stdin", given=new, variables=index)
        for name, content in contents.items():
            blob = git(root, "hash-object", "-w", "--stdin", given=content)
            git(root, "update-index", "--add", "--cacheinfo", "100644", blob, name, variables=index)
        return git(root, "write-tree", variables=index)


def _commit(root: Path, tree: str, message: str, *options: str) -> str:
    return git(root, "commit-tree", *options, tree, given=message, variables=identity(root))
