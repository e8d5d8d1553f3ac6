"""The synthetic starter corpus does what its captions say, measured on the joints."""

import re
from typing import NamedTuple

import numpy as np
import pytest

from gambol.data.starter.actions import ACTIONS
from gambol.data.starter.corpus import write_starter_corpus
from gambol.files import folder_hashes
from gambol.motion.features import facing_yaw
from gambol.motion.skeleton import HUMANML3D

PELVIS, HEAD = 0, 15
ANKLES, TOES, WRISTS = [7, 8], [10, 11], [20, 21]
X, Y, Z = range(3)


class Clip(NamedTuple):
    joints: np.ndarray
    text: str


@pytest.fixture(scope="module")
def clips(tmp_path_factory):
    folder = tmp_path_factory.mktemp("starter") / "corpus"
    write_starter_corpus(folder, clips_per_action=8, seed=0)
    return {
        path.stem: Clip(np.load(path), (folder / "texts" / f"{path.stem}.txt").read_text())
        for path in (folder / "new_joints").iterdir()
    }


@pytest.fixture(scope="module")
def smallest(tmp_path_factory):
    folder = tmp_path_factory.mktemp("starter") / "corpus"
    write_starter_corpus(folder, clips_per_action=3, seed=1)
    return folder


def action_of(clip_id):
    return clip_id.removeprefix("M").rpartition("_")[0]


def takes(clips, action, saying=""):
    found = [
        clip.joints
        for clip_id, clip in clips.items()
        if action_of(clip_id) == action and re.search(saying, clip.text)
    ]
    assert found
    return found


def travel(joints):
    return joints[-1, PELVIS] - joints[0, PELVIS]


def total_turn(joints):
    return np.unwrap([facing_yaw(pose, HUMANML3D) for pose in joints])[-1]


def left_lead(pair, axis):
    return lambda joints: joints[:, pair[0], axis].max() - joints[:, pair[1], axis].max()


def test_every_clip_is_a_humanml3d_body_on_the_floor(clips):
    assert len(clips) == 2 * 8 * len(ACTIONS)
    for joints, _ in clips.values():
        assert joints.dtype == np.float32 and joints.shape[1:] == (22, 3)
        assert 44 <= len(joints) <= 120
        lengths = np.linalg.norm(HUMANML3D.bones(joints), axis=-1)
        # float32 rounding, some metres from the origin.
        assert np.abs(lengths - HUMANML3D.bone_lengths_m).max() < 1e-5
        assert abs(joints[..., Y].min()) < 1e-5
        assert abs(facing_yaw(joints[0], HUMANML3D)) < 0.02


def test_captions_are_three_plain_lines(clips):
    for _, text in clips.values():
        assert re.fullmatch(r"([a-z]+( [a-z]+)*\n){3}", text)


def test_planted_feet_stay_put(clips):
    for clip_id, (joints, _) in clips.items():
        toes = joints[:, TOES]
        grounded = toes[..., Y] < 1e-4
        steps = np.linalg.norm(np.diff(toes, axis=0), axis=-1)
        # A foot that barely clears the floor, as a step begins or ends, may move a millimetre.
        assert steps[grounded[1:] & grounded[:-1]].max() < 0.002, clip_id


def test_only_runs_and_jumps_leave_the_floor(clips):
    for clip_id, (joints, _) in clips.items():
        clearance = joints[:, TOES, Y].min(axis=1).max()
        if re.match("run|jump", action_of(clip_id)):
            assert clearance > 0.05, clip_id
        else:
            assert clearance < 0.01, clip_id


@pytest.mark.parametrize(
    ("action", "measure", "least"),
    [
        ("walk_forward", lambda joints: travel(joints)[Z], 1.5),
        ("walk_backward", lambda joints: -travel(joints)[Z], 1.0),
        ("run", lambda joints: travel(joints)[Z], 2.5),
        ("jump_forward", lambda joints: travel(joints)[Z], 0.6),
        ("sit_down", lambda joints: -travel(joints)[Y], 0.3),
        ("stand_up", lambda joints: travel(joints)[Y], 0.3),
        ("squat", lambda joints: np.ptp(joints[:, PELVIS, Y]), 0.35),
        ("bow", lambda joints: np.ptp(joints[:, HEAD, Z]), 0.25),
        ("raise_both_arms", lambda joints: joints[:, WRISTS, Y].min(axis=1).max(), 1.8),
    ],
)
def test_actions_go_the_way_that_they_are_named(clips, action, measure, least):
    assert min(map(measure, takes(clips, action))) > least


@pytest.mark.parametrize(
    ("action", "leftward", "least"),
    [
        ("sidestep", lambda joints: travel(joints)[X], 0.5),
        ("walk_curve", lambda joints: travel(joints)[X], 1.0),
        ("walk_circle", total_turn, 5.8),
        ("turn", total_turn, 1.4),
        ("turn_around", total_turn, 2.8),
        ("kick", left_lead(ANKLES, Y), 0.4),
        ("punch", left_lead(WRISTS, Z), 0.2),
        ("wave", left_lead(WRISTS, Y), 0.5),
        ("raise_arm", left_lead(WRISTS, Y), 0.8),
        ("pick_up", lambda joints: np.diff(joints[:, WRISTS, Y].min(axis=0))[0], 0.1),
    ],
)
def test_left_and_right_are_the_bodys_own(clips, action, leftward, least):
    assert min(map(leftward, takes(clips, action, "left|counterclockwise"))) > least
    assert max(map(leftward, takes(clips, action, r"\b(right|clockwise)"))) < -least


@pytest.mark.parametrize("action", [name for name in ACTIONS if ACTIONS[name].paced])
def test_quickly_is_faster_than_slowly(clips, action):
    def top_speed(joints):
        return np.linalg.norm(np.diff(joints, axis=0), axis=-1).mean(axis=1).max()

    slow, quick = (takes(clips, action, words) for words in ("slow", "quick|fast|rapid"))
    assert max(map(top_speed, slow)) < min(map(top_speed, quick))


@pytest.mark.parametrize("action", ["walk_forward", "run"])
def test_arms_swing_against_the_legs(clips, action):
    for joints in takes(clips, action):
        arms, legs = (np.diff(joints[:, pair, Z])[:, 0] for pair in (WRISTS, ANKLES))
        assert np.corrcoef(arms, legs)[0, 1] < -0.8


def test_twins_are_mirror_images(clips):
    for clip_id in (clip_id for clip_id in clips if not clip_id.startswith("M")):
        wrists, mirrored = (clips[twin].joints[:, WRISTS] for twin in (clip_id, f"M{clip_id}"))
        # The skeleton's left and right bones differ by up to 9 mm each.
        assert np.abs(wrists - mirrored[:, ::-1] * (-1, 1, 1)).max() < 0.04


def test_every_split_has_every_action_and_both_twins(smallest):
    splits = [(smallest / f"{name}.txt").read_text().split() for name in ("train", "val", "test")]
    for clip_ids in splits:
        assert set(map(action_of, clip_ids)) == set(ACTIONS)
        originals = {clip_id.removeprefix("M") for clip_id in clip_ids}
        assert set(clip_ids) == originals | {f"M{clip_id}" for clip_id in originals}
    listed = sorted(clip_id for clip_ids in splits for clip_id in clip_ids)
    assert listed == sorted(path.stem for path in (smallest / "new_joints").iterdir())
    assert "synthetic" in (smallest / "SYNTHETIC.txt").read_text()


def test_the_seed_decides_the_bytes(smallest, clips, tmp_path):
    write_starter_corpus(tmp_path / "again", clips_per_action=3, seed=1)
    assert folder_hashes(tmp_path / "again") == folder_hashes(smallest)
    other_seed = np.load(smallest / "new_joints" / "run_000.npy")
    assert not np.array_equal(other_seed, clips["run_000"].joints)


def test_too_few_clips_for_three_splits_are_refused(tmp_path):
    with pytest.raises(ValueError, match="3 or more"):
        write_starter_corpus(tmp_path / "corpus", clips_per_action=2, seed=0)
