"""The bundle that is installed with Gambol, as a newcomer meets it."""

import json
import logging

import numpy as np
import pytest

import gambol as package
from corpora import profile
from gambol.bundle import SHIPPED, Bundle
from gambol.errors import InputError
from gambol.files import folder_hashes, read_json
from gambol.shipping import MOST_BYTES, MOST_BYTES_IN_A_FILE, ship
from gambol.text.everyday import everyday_actions
from running import gambol

PELVIS, LEFT_WRIST, RIGHT_WRIST = 0, 20, 21


@pytest.fixture(scope="module")
def models():
    return package.load("shipped")


def test_it_is_whole_small_and_made_by_its_profile():
    bundle = Bundle(SHIPPED)
    sizes = [path.stat().st_size for path in bundle.files().values()]
    assert len(sizes) == len(folder_hashes(SHIPPED))
    assert sum(sizes) <= MOST_BYTES and max(sizes) <= MOST_BYTES_IN_A_FILE
    recipe = profile("shipped")
    assert bundle.default_model == recipe.default_model
    for part, section in {
        "evaluator": recipe.evaluator,
        "vqvae": recipe.vqvae,
        "models/act": recipe.act,
        "think": recipe.think,
        "ctmv/motion": recipe.ctmv,
        "mcre": recipe.mcre,
        "models/diffusion": recipe.diffusion,
        "controller": recipe.controller,
        "models/physics": recipe.controller_text,
    }.items():
        assert type(section)(**read_json(SHIPPED / part / "part.json")["settings"]) == section


def test_it_holds_no_caption_of_the_corpus():
    ours = {prompt for action in everyday_actions() for prompt in action.prompts}
    examples = read_json(SHIPPED / "models/physics/part.json")["examples"]
    assert {*Bundle(SHIPPED).captions(), *examples} <= ours


def test_a_bundle_that_is_too_large_leaves_the_last_one(tmp_path, monkeypatch):
    monkeypatch.setattr("gambol.shipping.MOST_BYTES", 1000)
    monkeypatch.setattr("gambol.shipping._own_codes", lambda *_: {})
    (tmp_path / "shipped").mkdir()
    with pytest.raises(InputError, match="The limits are 1,000"):
        ship(Bundle(SHIPPED), tmp_path / "shipped")
    assert [path.name for path in tmp_path.rglob("*")] == ["shipped"]


def test_the_first_command_jumps_and_then_walks_away(tmp_path):
    result = gambol(tmp_path, "generate", "a person jumps and then walks away", "-o", "jump.glb")
    assert result.stderr.splitlines() == ["Using the shipped bundle"]
    joints = package.Motion.load(tmp_path / "jump.glb").resampled(20).joints
    first, second = np.array_split(joints, 2)
    assert first[..., 1].min(1).max() > 0.1
    assert np.linalg.norm(second[-1, PELVIS] - second[0, PELVIS]) > 1.2


def test_sides_and_ways_are_followed(models):
    for text, sign in (("forward", 1), ("backwards", -1)):
        for motion in models.generate([f"she walks {text}"] * 3, 4):
            assert sign * motion.joints[-1, PELVIS, 2] > 1
    for text, sign in (("left", 1), ("right", -1)):
        for motion in models.generate([f"he waves his {text} hand"] * 3):
            peaks = motion.joints[..., 1].max(0)
            assert sign * (peaks[LEFT_WRIST] - peaks[RIGHT_WRIST]) > 0.2


def test_a_walk_is_captioned_continued_sped_up_and_tracked(models):
    walk = models.generate("a person walks forward", 4)
    assert "walk" in models.caption(walk)
    longer = models.complete(walk, 2, text="a person walks forward")
    np.testing.assert_array_equal(longer.joints[:80], walk.joints)
    assert longer.joints[-1, PELVIS, 2] > walk.joints[-1, PELVIS, 2] + 0.8
    run = models.edit(walk, "a person walks", "a person runs")
    assert run.joints[-1, PELVIS, 2] > walk.joints[-1, PELVIS, 2]
    assert models.track(walk).succeeded


def test_only_a_prompt_that_is_no_motion_gets_the_notice(models, caplog):
    with caplog.at_level(logging.WARNING, "gambol"):
        models.generate(["the old man sweeps the floor", "a nurse runs down the corridor"], 1)
        assert "is far from" not in caplog.text
        models.generate("quarterly inflation figures for the eurozone", 1)
    assert "The nearest actions that it knows" in caplog.text


@pytest.mark.slow
def test_a_scene_is_acted(tmp_path):
    command = ["generate", "--scene", "a man sees his bus pull away", "--json", "-o", "bus.npy"]
    best = json.loads(gambol(tmp_path, *command).stdout.splitlines()[0])
    assert any(step.split()[0] in ("run", "wave", "jog", "walk") for step in best["plan"])
    assert np.load(tmp_path / "bus.npy").shape[1:] == (22, 3)
