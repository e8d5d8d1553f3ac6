"""Turning finished stages into a DVC experiment with DVCLive's curves, and sharing it."""

import io
import os
import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import chdir, contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

from ruamel.yaml import YAML

from gambol.fingerprints import imported_modules
from gambol.loss_curves import Points, curves_in
from gambol.settings.section import PARAMS, read_params
from gambol.storage.objects import LockEntry, Objects, outputs_of
from gambol.workspace.experiments import CURVES, Experiment, baseline, record, reports_of

BUNDLE = "artifacts/bundle"
_HEADLINE = ("r_at_3", "fid", "hit_at_5", "mauve")


@dataclass(frozen=True)
class Recorded:
    experiment: Experiment
    curves: dict[str, Points]
    reports: dict[str, dict[str, Any]]


def record_run(
    root: Path, name: str | None, stages: Mapping[str, LockEntry], objects: Objects, note: str
) -> Recorded:
    """`stages` are this run's alone, so that no stale score stands beside new settings."""
    outputs = outputs_of(stages.values())
    curves: dict[str, Points] = {}
    for path, md5 in outputs.items():
        if path.startswith("artifacts/") and path != BUNDLE:
            for file, fields in objects.documents(md5, "part.json").items():
                part = PurePosixPath(path, file).parent.relative_to("artifacts")
                curves |= curves_in(str(part), fields)
    reports = reports_of(outputs, objects)
    baseline(root)  # DVCLive fails in a repository with no commit.
    _write_live(root / CURVES, curves, reports)
    YAML().dump({"schema": "2.0", "stages": dict(stages)}, lock := io.StringIO())
    return Recorded(record(root, name, lock.getvalue(), note, _own_code(root)), curves, reports)


def _write_live(folder: Path, curves: Mapping[str, Points], reports: Mapping[str, Any]) -> None:
    os.environ["DVC_STUDIO_OFFLINE"] = "true"
    from dvclive import Live

    live = Live(str(folder), save_dvc_exp=False, dvcyaml=None)
    for name, points in curves.items():
        for step, loss in points:
            live.step = step
            live.log_metric(f"{re.sub(r'[^a-z0-9_]+', '_', name.lower())}/loss", loss)
    # The headline figures also stand in git, so that `dvc exp show` needs no remote for them.
    live.summary = {
        name: {metric: figures[metric]["mean"] for metric in _HEADLINE if metric in figures}
        for name, report in reports.items()
        for figures in list(report["scores"].values())[:1]
        if "/" not in name
    }
    live.make_summary()


def _own_code(root: Path) -> list[str]:
    """The workspace's modules that its generators import."""
    generators = read_params(root / PARAMS).get("generators") or {}
    modules = [each["path"].partition(":")[0] for each in generators.values()]
    with chdir(root), _importable(root):
        paths = imported_modules(*modules).values()
    return [
        str(path.relative_to(root))
        for path in paths
        if path.is_relative_to(root) and "site-packages" not in path.parts
    ]


@contextmanager
def _importable(root: Path) -> Iterator[None]:
    sys.path.append(str(root))
    try:
        yield
    finally:
        sys.path.remove(str(root))
