import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import psutil
import pytest

import gambol as package
from corpora import ROOT
from gambol.files import folder_hashes, read_json
from running import COMMAND, gambol, refusal, stages_run
from team import assert_all_end

AFTER_ACT = {"act", "evaluate_act", "evaluate_scenes", "evaluate_physics", "bundle", "report"}


def test_a_run_shows_its_stages_and_ends_with_scores_and_a_bundle(first_run):
    root, result = first_run
    assert "[8/27] act: done in" in result.stderr
    assert "The data is synthetic." in result.stdout
    assert (root / result.stdout.split()[-1] / "manifest.json").exists()
    scores = read_json(root / "artifacts/scores/act/metrics.json")["scores"]
    assert set(scores) == {"act", "real", "reconstructed", "nearest_caption", "shuffled_captions"}
    standard = {"r_at_1", "r_at_2", "r_at_3", "fid", "mm_dist", "diversity", "multimodality"}
    assert set(scores["act"]) == standard | {"skating", "floating_mm"}
    assert str(root) not in (root / "dvc.lock").read_text()


def test_only_what_a_change_touches_is_run_again(workspace, tmp_path):
    assert stages_run(workspace) == set()
    assert stages_run(workspace, "-S", "act.steps=9") == AFTER_ACT

    code = shutil.copytree(Path(package.__file__).parent, tmp_path / "code/gambol")
    (code / "template").mkdir(exist_ok=True)
    shutil.copy(ROOT / "dvc.yaml", code / "template")
    environment = os.environ | {"PYTHONPATH": str(code.parent)}
    for module in ("cli/run.py", "api.py", "models/taat/act_job.py"):
        path = code / module
        path.write_text(
            path.read_text().replace("_TRIMMED_SHARE = 1 / 3", "_TRIMMED_SHARE = 1") + "\n"
        )
    assert stages_run(workspace, env=environment) == AFTER_ACT


def test_plain_dvc_builds_the_same_graph(workspace):
    before = folder_hashes(workspace / "artifacts")
    shutil.rmtree(workspace / ".dvc/cache")
    shutil.rmtree(workspace / "artifacts/models")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    dvc = {"command": [sys.executable, "-m", "dvc"], "env": os.environ | {"PATH": path}}
    assert "Running stage 'act'" in gambol(workspace, "repro", **dvc).stdout
    assert folder_hashes(workspace / "artifacts") == before
    assert "r_at_3" in gambol(workspace, "metrics", "show", "--json", **dvc).stdout


def start_training(workspace, *arguments):
    """A run in a terminal's process group, returned once Act has reported its progress."""
    run = subprocess.Popen(
        [*COMMAND, "run", *arguments],
        cwd=workspace,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )
    said = ""
    while "steps, " not in said:
        said += (line := run.stderr.readline())
        assert line, said
    return run, said, psutil.Process(run.pid).children(recursive=True)


def test_a_stopped_run_resumes_and_is_never_recorded(workspace):
    earlier, steps = folder_hashes(workspace / "artifacts"), [0]
    current = (workspace / "bundles/current").read_text()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGKILL):
        run, said, processes = start_training(workspace, "-S", "act.steps=1000000")
        assert (f"Resuming from step {steps[-1]} " in said) == bool(steps[-1])
        os.killpg(run.pid, number)
        said = run.communicate()[1]
        assert_all_end(processes)
        assert "Traceback" not in said
        assert "1000000" not in (workspace / "dvc.lock").read_text()
        assert folder_hashes(workspace / "artifacts") == earlier
        if number != signal.SIGKILL:
            assert run.returncode == 128 + number
            steps.append(int(said.partition("Stopped at step ")[2].partition(".")[0]))
    assert steps == sorted(set(steps))
    assert (workspace / "bundles/current").read_text() == current


def test_wrong_input_gets_one_message_and_spoils_nothing(workspace, starter, tmp_path):
    earlier = folder_hashes(workspace / "artifacts") | folder_hashes(workspace / "bundles")
    assert "no folder at nowhere" in refusal(workspace, "run", "--data", "nowhere")
    assert "Did you mean act.steps?" in refusal(workspace, "run", "-S", "act.step=3")
    assert "no stage 'acts'" in refusal(workspace, "run", "--until", "acts")
    assert "gambol init" in refusal(tmp_path, "run")
    broken = shutil.copytree(starter, tmp_path / "broken")
    (broken / "train.txt").write_text("run_000\n")
    np.save(broken / "new_joints/run_000.npy", np.full((50, 22, 3), np.nan))
    assert "run_000.npy holds NaN" in refusal(workspace, "run", "--data", broken)
    assert folder_hashes(workspace / "artifacts") | folder_hashes(workspace / "bundles") == earlier


@pytest.mark.slow
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_gambol_works_outside_the_checkout(source, tiny_settings, tmp_path):
    pip = [sys.executable, "-m", "pip", "--quiet"]
    requirement = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT], check=True)
        (requirement,) = tmp_path.glob("*.whl")
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "env"], check=True)
    install = ["install", "--quiet", "--constraint", ROOT / "constraints.txt", requirement]
    subprocess.run([tmp_path / "env/bin/pip", *install], check=True)
    installed = {"command": [tmp_path / "env/bin/gambol"]}
    gambol(tmp_path, "generate", "a person jumps and then walks away", "-o", "a.glb", **installed)
    assert (tmp_path / "a.glb").stat().st_size
    gambol(tmp_path, "init", "study", **installed)
    assert stages_run(tmp_path / "study", *tiny_settings, **installed) >= AFTER_ACT
    gambol(tmp_path / "study", "generate", "jump", "--seconds", 2, "-o", "jump.npy", **installed)
    assert np.load(tmp_path / "study/jump.npy").shape == (40, 22, 3)
