import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from gambol.motion.motion import Motion
from gambol.motion.skeleton import HUMANML3D, KIT
from motion.clips import distances, posed, walk

JOINT = HUMANML3D.joint_names.index


def local(joints, name):
    return Rotation.from_matrix(Motion(joints).animation().rotations[:, JOINT(name)])


@pytest.mark.parametrize("skeleton", [HUMANML3D, KIT])
def test_the_t_pose_has_no_rotation(skeleton):
    rotations = Motion(posed({}, 3, skeleton), 20, skeleton).animation().rotations
    np.testing.assert_allclose(rotations, np.broadcast_to(np.eye(3), rotations.shape), atol=1e-4)


@given(st.integers(-70, 30), st.integers(-45, 45), st.integers(40, 130), st.integers(-180, 180))
def test_a_bent_knee_is_a_hinge_and_shows_the_twist_of_the_thigh(lift, twist, bend, heading):
    angles = {"pelvis": (0, heading, 0), "left_hip": (lift, twist, 0), "left_knee": (bend, 0, 0)}
    joints = posed(angles, 2)
    for name, expected in angles.items():
        error = local(joints, name).inv() * Rotation.from_euler("XYZ", expected, degrees=True)
        assert error.magnitude().max() < 1e-4  # The joints are float32.


def test_an_elbow_is_a_hinge():
    joints = posed({"right_shoulder": (30, 20, 50), "right_elbow": (0, 80, 0)}, 2)
    bend = local(joints, "right_elbow").as_rotvec(degrees=True)
    np.testing.assert_allclose(bend, [(0, 80, 0)] * 2, atol=0.01)


def test_a_limb_does_not_flip_as_it_straightens_and_overstretches():
    bend = np.linspace(60, -15, 40)
    joints = posed({"left_knee": (bend, 0, 0), "left_elbow": (0, -bend, 0)}, 40)
    joints += np.random.default_rng(0).normal(0, 0.002, joints.shape)
    for name in ("left_hip", "left_shoulder"):
        assert np.degrees(local(joints, name).magnitude()).max() < 8


@given(st.integers(0, 100), st.sampled_from([0, 1e-12, 1]), st.sampled_from([HUMANML3D, KIT]))
def test_any_points_give_true_rotations(seed, spread, skeleton):
    joints = np.random.default_rng(seed).normal(0, spread, (3, skeleton.joint_count, 3))
    rotations = Motion(joints, 20, skeleton).animation().rotations
    np.testing.assert_allclose(np.linalg.det(rotations), 1, atol=1e-5)


def test_resampling_follows_the_true_curve():
    coarse, fine = walk(skeleton=KIT), walk(skeleton=KIT).resampled(50)
    assert (len(fine), fine.seconds) == (200, coarse.seconds)
    np.testing.assert_allclose(fine.joints[::4], coarse.joints, atol=1e-6)
    times = np.arange(40)[:, None, None] / 20
    wave = Motion(np.sin(6 * times) * np.ones((22, 3))).resampled(60)
    exact = np.sin(6 * np.arange(120) / 60)[:, None, None] * np.ones((22, 3))
    # Straight lines are off by 0.010 on average here.
    assert distances(wave.joints, exact)[3:-6].mean() < 0.002


def test_an_arm_turned_past_its_range_does_not_snap_round():
    joints = posed(
        {"left_shoulder": (np.linspace(60, 300, 30), 0, 0), "left_elbow": (0, -90, 0)}, 30
    )
    shoulder = local(joints, "left_shoulder")
    assert np.degrees((shoulder[1:] * shoulder[:-1].inv()).magnitude()).max() < 60
