import json
import shutil

import pytest

from gambol.bundle import Bundle
from gambol.errors import InputError
from gambol.storage.registry import Registry
from gambol.storage.store import FolderStore
from gambol.workspace.creation import create_workspace
from running import gambol, refusal
from stored import write_bundle


@pytest.fixture
def registry(tmp_path):
    return Registry(FolderStore(tmp_path / "workspace"))


@pytest.fixture
def names(registry, tmp_path):
    """Three bundles, each promoted in turn."""
    names = []
    for run in "abc":
        names.append(registry.add(write_bundle(tmp_path / run, run), f"run-{run}"))
        registry.promote(names[-1], registry.current())
    return names


def test_rollbacks_go_ever_further_back(registry, names):
    assert [registry.roll_back(), registry.roll_back()] == [names[1], names[0]]
    with pytest.raises(InputError, match="No earlier bundle"):
        registry.roll_back()
    registry.promote(names[2], names[0])
    assert registry.roll_back() == names[0] == registry.current()


def test_a_promotion_yields_to_one_that_came_between(registry, names):
    with pytest.raises(InputError, match=f"{names[2]} became the current bundle"):
        registry.promote(names[0], over=names[1])
    assert registry.current() == names[2]


def test_a_damaged_bundle_is_never_returned_to_and_a_rerun_mends_it(registry, names, tmp_path):
    registry.store.write(f"bundles/{names[1]}/models/act/weights", b"x")
    with pytest.raises(InputError, match="damaged"):
        registry.roll_back()
    assert registry.current() == names[2]
    registry.add(tmp_path / "b", "run-b")
    assert registry.roll_back() == names[1]


def test_a_clip_is_found_by_its_file_mirror_or_piece_and_through_a_base(registry, tmp_path):
    splits = {"train": ["dance/spin@1", "Mwalk"], "val": [], "test": ["run"]}
    base = registry.add(write_bundle(tmp_path / "base", "1", splits), "base")
    tuned = registry.add(write_bundle(tmp_path / "t", "2", {"train": ["hop"]}, base), "tuned")
    old = registry.add(write_bundle(tmp_path / "old", "3"), "old")
    asked = ("Walk", "dance/spin.bvh", "spin", "run.npy", "other/spin", "hop")
    assert [registry.use_of(each, base) for each in asked] == [*["train"] * 3, "test", None, None]
    assert registry.use_of("walk", tuned) == f"train, in its base {base}"
    assert registry.use_of("walk", old) == "not recorded"


def test_the_commands_work_on_a_workspace_from_before_the_log(tmp_path):
    root = create_workspace(tmp_path / "workspace").root
    old = [Bundle(write_bundle(tmp_path / each, each)).name for each in "ab"]
    for name, each in zip(old, "ab", strict=True):
        shutil.copytree(tmp_path / each, root / "bundles" / name)
    (root / "bundles/current").write_text(f"{old[1]}\n")
    assert "gambol " in gambol(root, "models", "show").stdout
    gambol(root, "models", "promote", old[0][:5].upper())
    gambol(root, "models", "pin")
    listed = [json.loads(line) for line in gambol(root, "models", "--json").stdout.splitlines()]
    states = {each["bundle"]: (each["state"], each["pinned"]) for each in listed}
    assert states == {old[0]: ("current", True), old[1]: ("", False)}
    gambol(root, "models", "rollback")
    assert (root / "bundles/current").read_text() == f"{old[1]}\n"
    assert "no bundle or run 'nothing'" in refusal(root, "models", "promote", "nothing")
    assert "Set GAMBOL_STORE" in refusal(root, "models", "pull")
