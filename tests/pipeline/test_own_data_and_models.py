import json
import shutil

import numpy as np
import pytest

import gambol as package
from corpora import ROOT, write_kit
from gambol.files import read_json
from running import gambol, refusal, stages_run


def test_a_kit_folder_runs_in_its_own_rate_and_units(workspace, starter, tmp_path):
    kit = write_kit(starter, tmp_path / "KIT-ML")
    np.save(kit / "new_joints/run_000.npy", np.full((50, 21, 3), np.nan))
    said = gambol(workspace, "run", "--data", kit).stderr
    assert said.count("run_000.npy holds NaN") == 1
    assert "Physics is off" in said
    (reject,) = read_json(workspace / "artifacts/rejects/rejects.json")["rejects"]
    assert reject["clip"] == "run_000"

    models = package.load(workspace / "artifacts/bundle")
    for name in ("act", "diffusion"):
        motion = models.generate("a person waves", seconds=4, model=name)
        assert (motion.joints.shape, motion.fps) == ((50, 21, 3), 12.5)
        assert 0.6 < motion.joints[:, 0, 1].mean() < 1.2
    with pytest.raises(package.InputError, match="where kit's is needed"):
        models.caption(starter / "new_joints/run_001.npy")


def test_a_researchers_generator_is_trained_and_scored_on_the_cached_stages(workspace):
    shutil.copy(ROOT / "examples/phrase_book.py", workspace)
    ran = stages_run(workspace, "-S", "generators.book.path=phrase_book:PhraseBook")
    assert ran == {"generator@book", "evaluate_generator@book", "bundle", "report"}
    book, act = (
        read_json(workspace / f"artifacts/scores/{n}/metrics.json") for n in ("book", "act")
    )
    assert (book["evaluator"], book["split"]) == (act["evaluator"], act["split"])
    assert book["scores"]["real"] == act["scores"]["real"]
    assert book["scores"]["book"]["multimodality"]["mean"] > 0

    source = workspace / "phrase_book.py"
    source.write_text(source.read_text().replace("DEFAULT_FRAMES = 80", "DEFAULT_FRAMES = 60"))
    assert "generator@book" in stages_run(workspace, "--systems", "none")
    result = gambol(workspace, "generate", "jump", "--model", "book", "--json", "-o", "a.npy")
    assert json.loads(result.stdout)["frames"] == 60
    said = refusal(workspace, "generate", "jump", "--model", "act", "-o", "a.npy")
    assert "no model 'act'. It has: book" in said
