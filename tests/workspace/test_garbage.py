import json
import os
import time

import pytest

from gambol.storage.objects import Objects, key_of
from gambol.storage.registry import Registry
from gambol.storage.store import FolderStore
from gambol.storage.team import claim
from gambol.workspace.creation import create_workspace
from gambol.workspace.experiments import record
from gambol.workspace.garbage import Layout, find_garbage
from gambol.workspace.workspace import Workspace
from running import gambol
from stored import lock_of, write_bundle, write_output
from team import commit

RUNS = ("pinned", "old", "claimed", "committed", "previous", "current", "recent")


def fill(root, store, cache, monkeypatch):
    """Each run's output and bundle. All but the last run are 40 days old."""
    registry, made, now = Registry(store), {}, time.time()
    for run in RUNS:
        then = now - 40 * 86_400 * (run != "recent")
        with monkeypatch.context() as past:
            past.setenv("GIT_COMMITTER_DATE", f"{int(then)} +0000")
            past.setattr(time, "time", lambda then=then: then)
            output = write_output(cache, {"own": run, "shared": "by all"})
            record(root, run, lock_of({"artifacts/a": output}), "")
            made[run] = output, registry.add(write_bundle(root.parent / run, run), run)
            if run != "recent":
                registry.promote(made[run][1], registry.current())
        store.write(f"results/{run}.json", output.encode())
        os.utime(store.root / f"results/{run}.json", (then, then))
    registry.record("pinned", made["pinned"][1])
    (root / "kept.dvc").write_text(f"outs:\n- md5: {made['committed'][0]}\n  path: kept\n")
    commit(root)
    return made


@pytest.fixture
def root(tmp_path):
    return create_workspace(tmp_path / "workspace").root


def test_only_what_old_runs_alone_need_is_deleted(root, tmp_path, monkeypatch):
    store = FolderStore(tmp_path / "store")
    made, foreign = fill(root, store, store, monkeypatch), write_output(store, {"a": "not ours"})
    claim(store, "a-run", [made["claimed"][0]])
    find_garbage(root, store, Layout("", "results", "checkpoints"), 14).delete(store)

    objects = Objects(tmp_path / "cache", store)
    assert {run for run in RUNS if not objects.is_stored(made[run][0])} == {"old"}
    assert objects.is_stored(foreign)
    assert set(store.listing("results")) == {f"{run}.json" for run in RUNS if run != "old"}
    kept = {each.runs[0] for each in Registry(store).entries().values()}
    assert kept == {"pinned", "previous", "current", "recent"}


def test_the_command_deletes_only_when_told_and_spares_a_running_run(root, monkeypatch):
    cache = FolderStore(root / ".dvc/cache")
    made = fill(root, FolderStore(root), cache, monkeypatch)
    counted = json.loads(gambol(root, "gc", "--json").stdout)
    assert counted["bundles"] == sorted(made[run][1] for run in ("old", "claimed", "committed"))
    with Workspace(root).locked():
        gambol(root, "gc", "--delete", status=2)
    assert cache.has(key_of(made["old"][0]))
    assert json.loads(gambol(root, "gc", "--delete", "--json").stdout) == counted | {
        "deleted": True
    }
    assert [run for run in RUNS if not cache.has(key_of(made[run][0]))] == ["old", "claimed"]
