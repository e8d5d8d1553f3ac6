import json
import re
import shlex
import shutil

import numpy as np
import pytest

import gambol as package
from corpora import ROOT
from gambol.evaluation.benchmark import Benchmark
from gambol.files import read_json
from gambol.motion.features import facing_yaw, features_to_joints
from gambol.settings.evaluation import EvaluationSettings
from gambol.settings.section import read_params
from running import gambol, refusal


@pytest.fixture
def bundle(trained, tmp_path):
    return shutil.copytree(trained / "artifacts/bundle", tmp_path / "moved")


def test_a_moved_bundle_gives_the_same_motion_to_the_command_and_to_python(bundle, tmp_path):
    (tmp_path / "prompts.txt").write_text("walk forward\n\njump/now\n")
    arguments = (
        "--prompts prompts.txt --samples 2 --seconds 2.35 --seed 5 --format npy -o out --json"
    )
    result = gambol(tmp_path, "generate", "--bundle", bundle, *arguments.split())
    assert f"Using the bundle {bundle}" in result.stderr
    assert [json.loads(line)["seed"] for line in result.stdout.splitlines()] == [5, 6, 7, 8]
    files = [np.load(path) for path in sorted((tmp_path / "out").iterdir())]
    assert {file.shape for file in files} == {(47, 22, 3)}

    model = package.load(bundle)
    np.testing.assert_allclose(model.generate("jump/now", 2.35, seed=7).joints, files[2], atol=1e-3)
    for motion in model.generate(["walk", "jump"]):
        np.testing.assert_allclose(motion.joints[0, 0, ::2], 0, atol=1e-5)
        assert facing_yaw(motion.joints[0], motion.skeleton) == pytest.approx(0, abs=1e-3)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([""], "The prompt has no words"),
        ([], "Give either a prompt"),
        (["walk", "--seconds", "0"], "0.05 to 600 s, not 0"),
        (["walk", "--seconds", "601"], "0.05 to 600 s, not 601"),
        (["walk", "--bundle", "artifacts"], "is no bundle"),
    ],
)
def test_a_wrong_request_leaves_an_earlier_file_whole(trained, tmp_path, arguments, message):
    (tmp_path / "out.bvh").write_text("earlier")
    assert message in refusal(trained, "generate", *arguments, "-o", tmp_path / "out.bvh")
    assert (tmp_path / "out.bvh").read_text() == "earlier"


@pytest.mark.parametrize(
    "file", ["manifest.json", "models/act/weights.safetensors", "vqvae/part.json"]
)
def test_a_cut_off_bundle_names_its_file(bundle, tmp_path, file):
    content = (bundle / file).read_bytes()
    (bundle / file).write_bytes(content[: len(content) // 2])
    message = refusal(tmp_path, "generate", "walk", "--bundle", bundle, "-o", "walk.npy")
    assert file in message
    assert "cut off" in message


def test_a_bundle_of_a_later_format_is_refused(bundle):
    manifest = read_json(bundle / "manifest.json") | {"format": 2}
    (bundle / "manifest.json").write_text(json.dumps(manifest))
    with pytest.raises(package.InputError, match="has format 2"):
        package.load(bundle)


def test_another_tools_motions_are_scored_as_gambols_own(trained, tmp_path):
    gambol(trained, "evaluate", "--export-prompts", tmp_path / "prompts.jsonl")
    prompts = [json.loads(line) for line in (tmp_path / "prompts.jsonl").read_text().splitlines()]
    settings = EvaluationSettings(**read_params(trained / "params.yaml")["evaluation"])
    benchmark = Benchmark(trained / "artifacts", settings)
    drawn = benchmark.protocol.draw(0)
    assert [prompt["text"] for prompt in prompts] == [request.text for request in drawn.requests]

    # A perfect tool: it answers with the real clips, as features and as joints.
    for number, features in enumerate(drawn.real + drawn.real[:1] * 30):
        joints = features_to_joints(features, benchmark.skeleton)
        np.save(tmp_path / f"{number}.npy", features if number < 32 else joints)
    scores = json.loads(gambol(trained, "evaluate", "--motions", tmp_path, "--json").stdout)[
        "scores"
    ]
    assert scores["motions"].pop("multimodality")["mean"] == pytest.approx(0, abs=1e-5)
    assert scores["motions"] == scores["real"]

    (tmp_path / "7.npy").unlink()
    assert "has 61 motion files" in refusal(trained, "evaluate", "--motions", tmp_path)


def test_evaluating_the_bundle_repeats_the_stages_figures(trained):
    report = json.loads(gambol(trained, "evaluate", "--json").stdout)
    staged = read_json(trained / "artifacts/scores/act/metrics.json")
    assert (report["evaluator"], report["split"]) == (staged["evaluator"], staged["split"])
    assert report["scores"]["real"] == staged["scores"]["real"]
    assert report["scores"]["act"]["mm_dist"] == pytest.approx(
        staged["scores"]["act"]["mm_dist"], abs=0.02
    )


def test_the_readmes_examples_run(workspace, monkeypatch):
    readme = (ROOT / "README.md").read_text()
    commands = re.findall(r"^gambol ((?!init|run).*)$", readme, re.MULTILINE)
    assert commands
    for command in commands:
        printed = gambol(workspace, *shlex.split(command, comments=True)).stdout.splitlines()
        assert printed
        for path in () if command.startswith("caption") else printed:
            assert (workspace / path).stat().st_size
    monkeypatch.chdir(workspace)
    exec(re.search(r"```python\n(.*?)```", readme, re.DOTALL)[1], names := {})
    assert isinstance(names["motion"], package.Motion)
