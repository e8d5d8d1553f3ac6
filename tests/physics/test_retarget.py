import numpy as np
import pytest

from corpora import as_kit
from gambol.errors import InputError
from gambol.motion.motion import Motion
from gambol.motion.rotations import Y, about
from gambol.motion.skeleton import KIT
from gambol.physics.humanoid import ANGLES, SKELETON, Poses
from gambol.physics.poses import path_of, to_poses
from gambol.physics.retarget import retarget
from physics.small import motion_of


def posed(reference, humanoid):
    places, headings = path_of(reference.rows)
    places = places @ about(Y, reference.heading_rad).T + reference.place
    return humanoid.animation(to_poses(reference.rows, places, headings + reference.heading_rad))


def test_the_body_takes_the_clips_poses_and_stands_on_the_floor(corpus, references):
    walk = motion_of(corpus, "circle")
    moved = Motion(walk.joints @ about(Y, 2.0).T + (3, 0, -1))
    animation = posed(retarget(moved, references.humanoid), references.humanoid)
    assert np.linalg.norm(animation.positions - moved.joints, axis=-1).mean() < 0.03
    assert abs(np.median(references.humanoid.lowest_m(animation))) < 0.005


@pytest.mark.parametrize(("scale", "lift"), [(1000, 0), (0.01, 0), (1, -0.8), (100, 40)])
def test_wrong_units_and_a_wrong_floor_are_put_right(corpus, humanoid, scale, lift):
    walk = motion_of(corpus, "walk")
    wrong = retarget(Motion(walk.joints * scale + lift * Y), humanoid)
    np.testing.assert_allclose(wrong.rows, retarget(walk, humanoid).rows, atol=1e-3)
    assert wrong.prop is None


def test_another_frame_rate_keeps_the_real_speed(corpus, humanoid):
    walk = motion_of(corpus, "walk")
    fast, usual = (retarget(each, humanoid) for each in (walk.resampled(60), walk))
    np.testing.assert_allclose(fast.joints, usual.joints, atol=0.005)


def test_a_jump_still_leaves_the_floor(corpus, humanoid):
    jump = motion_of(corpus, "jump")
    reference = retarget(jump, humanoid)
    flights = [np.ptp(joints[..., 1].min(1)) for joints in (reference.joints, jump.joints)]
    assert flights[0] == pytest.approx(flights[1], abs=0.02)
    assert flights[0] > 0.1
    assert reference.prop is None


def test_stairs_are_noticed(corpus, humanoid):
    joints = motion_of(corpus, "walk").joints.copy()
    joints[..., 1] += np.linspace(0, 0.8, len(joints))[:, None]
    assert "stairs" in retarget(Motion(joints), humanoid).prop


@pytest.mark.parametrize(("hips_rad", "knees_rad", "prop"), [(-1.57, 1.57, "seat"), (0, 0, None)])
def test_a_seat_is_noticed(humanoid, hips_rad, knees_rad, prop):
    angles = np.zeros((40, len(ANGLES)))
    for part, angle in (("hip", hips_rad), ("knee", knees_rad)):
        for side in ("left", "right"):
            angles[:, ANGLES.index((SKELETON.joint_names.index(f"{side}_{part}"), 0))] = angle
    poses = Poses(np.zeros((40, 3)), np.tile(np.eye(3), (40, 1, 1)), angles)
    found = retarget(Motion(humanoid.animation(poses).positions), humanoid).prop
    assert prop in found if prop else found is None


def test_what_cannot_be_simulated_gets_a_message(corpus, humanoid):
    walk = motion_of(corpus, "walk")
    for motion, message in [
        (walk[:1], "must last 0.1 s"),
        (Motion(np.zeros((9, 22, 3))), "legs have no length"),
        (Motion(as_kit(walk.joints) / 1000, 12.5, KIT), "has the 21 of kit"),
    ]:
        with pytest.raises(InputError, match=message):
            retarget(motion, humanoid)
