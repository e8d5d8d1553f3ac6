"""A grid of settings, and the workspace in which this machine runs its points."""

import itertools
import json
import re
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from gambol.errors import InputError
from gambol.settings.ingest import RAW, STARTER
from gambol.settings.section import parse_yaml, read_params
from gambol.workspace.experiments import baseline, check_name, experiments
from gambol.workspace.git import git
from gambol.workspace.workspace import Workspace

MOST_POINTS = 256
Grid = dict[str, list[Any]]


class Point(NamedTuple):
    name: str
    settings: list[str]
    """As `-S` takes them."""


def read_grid(root: Path, sweep: str | None, assignments: Sequence[str]) -> Grid:
    """From a file, or one in sweeps/ by its name, and then from `key=a,b,c` texts."""
    values: dict[str, Any] = {}
    if sweep:
        shipped = {path.stem.lower(): path for path in sorted(root.glob("sweeps/*.yaml"))}
        path = Path(sweep) if Path(sweep).is_file() else shipped.get(sweep.lower())
        if not path:
            raise InputError(f"There is no sweep {sweep!r}. Choose from {', '.join(shipped)}.")
        values = dict(read_params(path))
    for assignment in assignments:
        key, equals, text = assignment.partition("=")
        if not equals:
            raise InputError(f"-S takes key=values, such as act.steps=100,200, not {assignment!r}.")
        values[key.strip()] = parse_yaml(f"[{text}]", f"-S {assignment}")
    plain = json.loads(json.dumps(values, default=str))
    return {key: each if isinstance(each, list) else [each] for key, each in plain.items()}


def points_of(root: Path, name: str, grid: Mapping[str, Sequence[Any]]) -> list[Point]:
    """Each is named after the sweep and its values. A repeated sweep gets a number."""
    check_name(name)
    count = 1
    for key, values in grid.items():
        if not 0 < (count := count * len(values)) <= MOST_POINTS:
            raise InputError(f"A sweep has 1 to {MOST_POINTS} points. Check the values of {key}.")
    if count == 1:
        raise InputError("A sweep needs a setting with several values: -S act.steps=100,200.")
    labels = {key: _labels(values) for key, values in grid.items() if len(values) > 1}
    taken = {each.name for each in experiments(root)}
    for prefix in itertools.chain([name], (f"{name}.{n}" for n in itertools.count(2))):
        points = []
        for places in itertools.product(*(range(len(values)) for values in grid.values())):
            chosen = dict(zip(grid, places, strict=True))
            label = "-".join([prefix, *(labels[key][chosen[key]] for key in labels)])
            points.append(
                Point(label, [f"{k}={json.dumps(grid[k][n])}" for k, n in chosen.items()])
            )
        if not taken & {point.name for point in points}:
            break
    return points


def _labels(values: Sequence[Any]) -> list[str]:
    """The values themselves where they make short names, and else their numbers."""
    texts = [str(value).lower() for value in values]
    is_plain = all(re.fullmatch(r"[a-z0-9_]+([.-][a-z0-9]+)?", t) and len(t) < 16 for t in texts)
    numbers = [str(number) for number in range(1, len(texts) + 1)]
    return texts if is_plain and len(set(texts)) == len(texts) else numbers


def copy_for_sweep(workspace: Workspace, cache: Path) -> Workspace:
    """The workspace as it stands, on the same cache, so that its finished stages are shared."""
    root, copy = workspace.root, workspace.state / "sweep"
    copy.mkdir(parents=True, exist_ok=True)
    shutil.rmtree(copy / ".git", ignore_errors=True)
    git(copy, "init", "--quiet")
    git(copy, "fetch", "--quiet", "--", str(root), baseline(root))
    git(copy, "checkout", "--quiet", "--force", "--detach", "FETCH_HEAD")
    git(copy, "clean", "--quiet", "--force", "-d")
    for name in git(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard").split(
        "\0"
    ):
        if (root / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(root / name, copy / name)
        elif (copy / name).is_file():
            (copy / name).unlink()
    # Datasets are large and are only read, so they are linked.
    for path in (*(root / RAW).glob("[!.]*"), *root.glob("data/evaluator/[!.]*")):
        link = copy / path.relative_to(root)
        if path != root / STARTER and not link.is_symlink():
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(path)
    (copy / ".dvc/config.local").write_text(f"[cache]\ndir = {json.dumps(str(cache))}\n", "utf-8")
    return Workspace(copy)
