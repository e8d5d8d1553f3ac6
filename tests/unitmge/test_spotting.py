"""The synthetic corpus is the independent answer: each clip is built to show one action."""

import numpy as np
import pytest
import torch

from corpora import tiny
from gambol.models.joint_error import sliding_m_per_s
from gambol.models.unitmge.clips import training_clips
from gambol.models.unitmge.conditions import cues_of
from gambol.models.unitmge.examples import Examples
from gambol.models.unitmge.spotted import best_cycle
from gambol.models.unitmge.step_clips import StepClips
from gambol.motion.features import features_to_joints
from gambol.motion.poses import joints_to_poses
from gambol.motion.skeleton import HUMANML3D
from gambol.motion.spotting import REPEATING, REVERSIBLE, spots_in
from gambol.text.cues import cues_in
from gambol.text.everyday import everyday_actions
from motion.clips import CYCLE_S, walk


@pytest.fixture(scope="module")
def clips(corpus):
    return training_clips(corpus)


def test_measured_cues_agree_with_captions_that_are_true(clips):
    said = np.array([cues_in(text) for clip in clips for text in clip.texts])
    seen = np.array([cues_of(clip.poses, HUMANML3D) for clip in clips for _ in clip.texts])
    agreement = said * seen
    assert (agreement > 0).any(0).all() and agreement.min() == 0
    assert agreement.sum() > 0.8 * np.abs(said).sum()


@pytest.mark.parametrize(
    ("name", "word"), [("sit down", "sit"), ("squat down", "squat"), ("raise both arms", "arms")]
)
def test_a_rule_finds_its_action_and_no_other(clips, name, word):
    found = [c for c in clips if name in {spot.name for spot in spots_in(c.poses, HUMANML3D)}]
    assert found and all(word in " ".join(clip.texts) for clip in found)


def test_every_rule_names_an_everyday_action(clips):
    found = {spot.name for clip in clips for spot in spots_in(clip.poses, HUMANML3D)}
    assert found | REPEATING | REVERSIBLE <= {action.name for action in everyday_actions()}


def test_the_best_cycle_is_one_stride_and_repeats_into_the_same_walk():
    joints = walk(8).joints
    cycle = best_cycle(joints_to_poses(joints[:50], HUMANML3D), HUMANML3D)
    assert len(cycle) == round(CYCLE_S * 20)
    repeated = features_to_joints(np.tile(cycle, (5, 1)), HUMANML3D)
    assert np.linalg.norm(repeated[100, 0] - repeated[0, 0]) == pytest.approx(5 * 1.1, rel=0.02)


def test_the_sliding_loss_is_the_toes_speed_over_the_ground():
    joints = walk().joints
    joints[..., 0] += np.linspace(0, 1, len(joints))[:, None] ** 2
    turns = np.linspace(0, 2, len(joints))[:, None]
    x, z = joints[..., 0].copy(), joints[..., 2].copy()
    joints[..., 0], joints[..., 2] = (
        np.cos(turns) * x + np.sin(turns) * z,
        np.cos(turns) * z - np.sin(turns) * x,
    )
    joints[:, [10, 11], 1] = -1, 1
    speeds = np.linalg.norm(np.diff(joints[:, 10, ::2], axis=0), axis=1) * 20
    poses = torch.from_numpy(joints_to_poses(joints, HUMANML3D))[None]
    np.testing.assert_allclose(
        sliding_m_per_s(poses, HUMANML3D)[0], (speeds - 0.2).clip(0), atol=1e-3
    )


def test_a_spotted_step_comes_with_its_measured_cues(context, corpus, clips):
    changes = {"step_share": 1, "everyday_share": 1, "cue_share": 1, "condition_dropout": 0}
    examples, rng = Examples(clips, context, tiny("diffusion", **changes)), np.random.default_rng(0)
    source = StepClips(clips * 2, corpus.actions.instructions, examples.vae, spotted_share=1)
    examples.add_steps(source)
    examples.add_everyday(corpus.actions.instructions)
    assert {source.draw(rng).text for _ in range(50)} <= source.spotted.usual_frames.keys()
    conditions = np.array([examples.draw(0, rng).condition for _ in range(50)])
    np.testing.assert_allclose(np.linalg.norm(conditions[:, :12], axis=1), 1, atol=1e-5)
    assert set(np.sign(conditions[:, 12:]).ravel()) == {-1, 0, 1}
