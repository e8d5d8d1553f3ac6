import json

import pytest

from corpora import ROOT
from gambol.errors import InputError
from gambol.storage.objects import Objects
from gambol.storage.store import FolderStore
from gambol.workspace.comparison import Comparison
from gambol.workspace.configuring import configure
from gambol.workspace.creation import create_workspace
from gambol.workspace.downloads import models_of_run
from gambol.workspace.experiments import check_name, is_clone_of, record
from gambol.workspace.git import git
from gambol.workspace.sweeps import points_of, read_grid
from gambol_tasks.sharing import Sharing
from stored import lock_of, write_output


@pytest.fixture
def workspace(tmp_path):
    return create_workspace(tmp_path / "workspace")


def test_recording_touches_nothing_and_leaves_stray_files_out(workspace, monkeypatch):
    monkeypatch.setenv("HOME", str(workspace.root.parent))
    root = workspace.root
    (root / ".env").write_text("a secret")
    (root / "data/ratings/private.json").write_text("a name")
    (root / ".git/info/exclude").write_text("private.json")
    (root / "staged.txt").write_text("mine")
    git(root, "add", "staged.txt")
    first = record(root, None, "stages: {}", "")
    status = git(root, "status", "--porcelain")
    assert status.splitlines() == ["A  staged.txt", "?? .env"]
    recorded = git(root, "ls-tree", "-r", "--name-only", first.ref).split()
    assert {"params.yaml", "dvc.lock", "data/ratings/.gitkeep"} <= set(recorded)
    assert not {".env", "staged.txt", "data/ratings/private.json"} & set(recorded)
    assert record(root, None, "stages: {}", "").name == first.name
    assert git(root, "status", "--porcelain") == status


def test_a_name_that_was_taken_meanwhile_keeps_both_runs(workspace):
    first = record(workspace.root, "a", "stages: {one: {}}", "")
    second = record(workspace.root, "a", "stages: {two: {}}", "")
    assert (list(first.stages), list(second.stages)) == (["one"], ["two"])


def test_only_a_clone_of_the_teams_repository_shares_its_runs(workspace, tmp_path, monkeypatch):
    record(workspace.root, "theirs", "", "")
    git(tmp_path, "clone", "--quiet", str(workspace.root), "clone")
    assert is_clone_of(tmp_path / "clone", str(workspace.root))
    private = create_workspace(tmp_path / "private")
    configure(private, assignments=["act.steps=3"])
    record(private.root, "mine", "", "")
    monkeypatch.setenv("GAMBOL_STORE", "never asked")
    monkeypatch.setenv("GAMBOL_REPO", str(workspace.root))
    assert Sharing(private, writing=True).store is None


@pytest.mark.parametrize("name", ["", "-a", "a b", "a/b", "a..b", "a.", "a.lock", "a;b", "a\n"])
def test_a_name_that_git_or_a_shell_would_misread_is_refused(name):
    with pytest.raises(InputError):
        check_name(name)


def test_a_grid_is_every_combination_under_names_that_are_new(workspace):
    typed = ["act.learning_rate=1e-3, 0.002", "act.betas=[0.5,0.9],[0.9,0.99]", "act.steps=7"]
    grid = read_grid(workspace.root, None, typed)
    points = points_of(workspace.root, "a", grid)
    assert [each.name for each in points] == ["a-0.001-1", "a-0.001-2", "a-0.002-1", "a-0.002-2"]
    act = configure(workspace, assignments=points[2].settings).act
    assert (act.learning_rate, act.betas, act.steps) == (0.002, (0.5, 0.9), 7)
    record(workspace.root, "a-0.002-2", "", "")
    assert points_of(workspace.root, "a", grid)[0].name == "a.2-0.001-1"
    with pytest.raises(InputError, match="1 to 256 points"):
        points_of(workspace.root, "a", {key: range(1000) for key in "abcdef"})


@pytest.mark.parametrize("sweep", sorted(path.stem for path in ROOT.glob("sweeps/*")))
def test_each_shipped_sweep_has_only_valid_and_distinct_points(workspace, sweep):
    points = points_of(workspace.root, sweep, read_grid(workspace.root, sweep.upper(), ()))
    distinct = {
        configure(workspace, assignments=each.settings).model_dump_json() for each in points
    }
    assert len(distinct) == len(points) > 2


def scored(workspace, name, evaluator, split, mean, resamples):
    report = {
        "evaluator": {"hash": evaluator},
        "split": {"hash": split},
        "notes": [],
        "scores": {"act": {"r_at_3": {"mean": mean, "ci95": 0.05}}, "real": {}},
        "pairing": split,
        "resamples": {"act": {"r_at_3": resamples}},
    }
    output = write_output(FolderStore(workspace.state), {"metrics.json": json.dumps(report)})
    configure(workspace, assignments=[f"embed.model='=50%_{name} & \\input{{x}}'"])
    return record(workspace.root, name, lock_of({"artifacts/scores/act": output}), "")


def test_a_comparison_pairs_what_it_can_and_refuses_other_evaluators(workspace):
    runs = [
        scored(workspace, "a", "e", "s", 0.5, [0.4, 0.6]),
        scored(workspace, "b", "e", "s", 0.53, [0.42, 0.64]),
        scored(workspace, "c", "e", "other", 0.6, [0.5, 0.7]),
    ]
    comparison = Comparison(runs, Objects(workspace.state))
    (row,) = comparison.rows
    assert row.gaps() == ["", "+0.030±0.020*", ""]
    assert "different samples" in comparison.notes[0]
    assert r"=50\%\_a \& \textbackslash{}input\{x\}" in comparison.latex()
    assert r"act & R@3 & 0.500$\pm$0.050 & 0.530$\pm$0.050" in comparison.latex()
    with pytest.raises(InputError, match="different evaluators"):
        Comparison([runs[0], scored(workspace, "d", "f", "s", 1, [1, 1])], Objects(workspace.state))


def test_prefetch_wants_the_models_of_the_chosen_systems_alone(workspace):
    wanted = [
        name.rpartition("/")[2] for name, _ in models_of_run(workspace, "cpu", "act,diffusion")
    ]
    assert wanted == ["all-MiniLM-L6-v2", "roberta-base"]
