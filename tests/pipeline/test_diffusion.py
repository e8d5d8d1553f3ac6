import json

import numpy as np
import pytest

import gambol as package
from gambol.files import file_hash, read_json
from motion.clips import walk
from running import gambol, refusal, stages_run


@pytest.fixture
def clip(tmp_path):
    return walk(4).save(tmp_path / "walk.npy")


def lines(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_every_task_is_scored_beside_its_baseline(trained):
    def scores(name):
        return read_json(trained / f"artifacts/scores/{name}.json")["scores"]

    assert scores("diffusion/metrics")["real"] == scores("act/metrics")["real"]
    assert {"bleu_4", "rouge_l", "cider", "r_at_3", "words"} <= {
        *scores("diffusion/captions")["commonest"]
    }
    for task, baseline in (("prediction", "last_pose"), ("middle_half", "interpolation")):
        ours, plain = (scores(f"diffusion/{task}")[row] for row in ("diffusion", baseline))
        assert 0 < ours["best_ade"]["mean"] < ours["ade"]["mean"]
        assert plain["best_ade"] == plain["ade"]
    figures = {"mauve", "perplexity", "text_diversity", "memorisation"}
    assert (
        {*scores("text/metrics")["diffusion"]} == {*scores("text/metrics")["fine_tuned"]} == figures
    )


def test_the_commands_give_what_python_gives(trained, clip, tmp_path):
    model, out = package.load(trained / "artifacts/bundle"), tmp_path / "out.npy"
    (said,) = lines(gambol(trained, "caption", clip, "--json"))
    assert said["caption"] == model.caption(clip)
    written = lines(gambol(trained, "write", "--samples", 2, "--seed", 4, "--json"))
    assert [each["text"] for each in written] == model.write(2, seed=4)

    gambol(trained, "complete", clip, "--seconds", 1.5, "--text", "jump", "-o", out)
    assert np.array_equal(np.load(out)[:80], np.load(clip))
    np.testing.assert_allclose(
        np.load(out), model.complete(clip, 1.5, text="jump").joints, atol=1e-4
    )
    gambol(trained, "edit", clip, "--from", clip, "--to", "run", "--between", "1:3", "-o", out)
    edited = model.edit(clip, package.Motion.load(clip), "run", between=(1, 3))
    np.testing.assert_allclose(np.load(out), edited.joints, atol=1e-4)
    assert np.array_equal(np.load(out)[60:], np.load(clip)[60:])
    gambol(trained, "edit", clip, "--from", "walk", "--to", "run", "--strength", 0, "-o", out)
    assert np.array_equal(np.load(out), np.load(clip))
    assert len(model.generate("(walk for 1 s, jump for 2 s)", model="diffusion")) == 60


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("complete walk.npy --between 3:9", "lies outside the clip, which lasts 4 s"),
        ("complete walk.npy --between 0:4", "leaves nothing"),
        ("complete walk.npy", "either --seconds"),
        ("edit walk.npy --part tail --with walk.npy", "no body part 'tail'"),
        ("edit walk.npy --from walk --to rnu.bvh", "Cannot read rnu.bvh"),
        ("edit walk.npy --from walk --to run --strength nan", "must be -3 to 3"),
        ("edit walk.npy --to run", "either --from and --to"),
        ("edit pose.npy --from walk --to run", "needs 0.5 s of motion or more, not 0.05 s"),
        ("edit hour.npy --from walk --to run", "takes up to 600 s"),
        ("caption walk.npy pose.npy", "pose.npy: A caption needs 0.5 s"),
        ("caption hour.npy", "Choose a span with --between"),
    ],
)
def test_a_wrong_request_gets_one_message(trained, clip, tmp_path, arguments, message):
    walk()[:1].save(tmp_path / "pose.npy")
    if "hour" in arguments:
        np.save(tmp_path / "hour.npy", np.tile(walk(1.2).joints, (3000, 1, 1)))
    output = [] if arguments.startswith("caption") else ["-o", "out.bvh"]
    bundle = trained / "artifacts/bundle"
    assert message in refusal(tmp_path, *arguments.split(), *output, "--bundle", bundle)
    assert not (tmp_path / "out.bvh").exists()


def test_feedback_retrains_only_what_follows_it(workspace, clip):
    def weights(part):
        return file_hash(workspace / f"artifacts/{part}/weights.safetensors")

    assert weights("models/diffusion") == weights("denoiser")
    before = read_json(workspace / "artifacts/bundle/manifest.json")["lineage"]["data"]
    gambol(workspace, "feedback", "keep", clip, "--text", "a person strolls")
    (entry,) = lines(gambol(workspace, "feedback", "list", "--json"))
    assert (entry["text"], entry["verdict"]) == ("a person strolls", "keep")
    assert stages_run(workspace) == {"feedback", "evaluate_diffusion", "bundle", "report"}
    assert weights("bundle/models/diffusion") != weights("denoiser")
    after = read_json(workspace / "artifacts/bundle/manifest.json")["lineage"]["data"]
    assert {name for name in after if after[name] != before[name]} == {"feedback"}


def test_diffusion_alone_and_a_corpus_of_texts(workspace, tmp_path):
    (tmp_path / "tales.txt").write_text("\n".join(f"a dog barks {n} times" for n in range(80)))
    ran = stages_run(workspace, "--systems", "diffusion", "--text", tmp_path / "tales.txt")
    assert "text_generation" in ran
    assert "ctmv" not in ran
    manifest = read_json(workspace / "artifacts/bundle/manifest.json")
    assert {*manifest["parts"]} == {
        "evaluator",
        "ctmv",
        "mcre",
        "models/diffusion",
        "text",
        "captions",
        "clips",
        "topics",
    }
    (result,) = lines(gambol(workspace, "generate", "jump", "--json", "-o", "a.npy"))
    assert result["model"] == "diffusion"


def test_a_bundle_is_scored_on_another_dataset_with_no_workspace(trained, starter, tmp_path):
    arguments = ("evaluate", "--bundle", trained / "artifacts/bundle", "--json", "--data")
    (report,) = lines(gambol(tmp_path, *arguments, starter))
    own = read_json(trained / "artifacts/scores/act/metrics.json")
    assert report["evaluator"] == own["evaluator"]
    assert report["scores"]["act"]["fid"]["mean"] > 0
    assert "no folder at nowhere" in refusal(tmp_path, *arguments, "nowhere")
