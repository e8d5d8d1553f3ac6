import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

import gambol
from gambol.errors import InputError
from gambol.motion.body_fit import BodyFit
from gambol.motion.body_parts import body_parts
from gambol.motion.features import features_to_joints
from gambol.motion.motion import Motion
from gambol.motion.poses import crossing, joints_to_poses
from gambol.motion.skeleton import HUMANML3D, KIT
from gambol.motion.spans import frames_of
from gambol.motion.splicing import bridged, spliced, with_span
from motion.clips import posed, walk

WALK = walk(6)


def moved(joints, degrees, shift):
    turned = Rotation.from_euler("y", np.reshape(degrees, (-1, 1)), degrees=True).as_matrix()
    return joints @ turned.mT + shift


def bone_lengths(joints):
    return np.linalg.norm(HUMANML3D.bones(joints), axis=-1)


def worst_acceleration(joints):
    return np.linalg.norm(np.diff(joints, 2, axis=0), axis=-1).mean(1).max()


@pytest.mark.parametrize("skeleton", [HUMANML3D, KIT])
def test_poses_give_back_the_joints_through_several_whole_turns(skeleton):
    joints = walk(4, skeleton).joints
    joints = moved(joints - joints[:1, :1] * [1, 0, 1], np.linspace(0, 800, len(joints)), 0)
    rebuilt = features_to_joints(joints_to_poses(joints, skeleton), skeleton)
    np.testing.assert_allclose(rebuilt, joints, atol=1e-4)


def test_a_crossing_depends_on_its_two_ends_alone():
    joints = moved(WALK.joints, np.linspace(20, 470, len(WALK)), [3, 0, -2])
    by_every_frame = 100 * crossing(joints_to_poses(joints, HUMANML3D), 10, 110)
    by_the_ends = crossing(joints_to_poses(joints[[10, 110]], HUMANML3D), 0, 1)
    np.testing.assert_allclose(by_every_frame, by_the_ends, atol=1e-4)
    travel = np.linalg.norm((joints[110, 0] - joints[10, 0])[::2])
    assert np.hypot(*by_the_ends[1:]) == pytest.approx(travel, abs=1e-4)


def test_a_child_on_a_platform_is_brought_to_the_standard_body_and_back():
    child = 0.6 * WALK.joints + [0, 2, 0]
    fit = BodyFit(child, HUMANML3D)
    standard = fit.standard(child)
    np.testing.assert_allclose(bone_lengths(standard)[7], HUMANML3D.bone_lengths_m, atol=1e-5)
    assert abs(standard[..., 1].min()) < 0.02
    np.testing.assert_allclose(fit.own(standard), child, atol=1e-5)


def test_a_bridge_is_a_straight_line_or_a_held_pose():
    joints = np.arange(6.0)[:, None, None] ** 2
    assert bridged(joints, 1, 4).ravel().tolist() == [0, 4, 8, 12, 16, 25]
    assert bridged(joints, 4, 8).ravel().tolist() == [0, 1, 4, 9, 9, 9, 9, 9]
    assert bridged(joints, 0, 2).ravel().tolist() == [4, 4, 4, 9, 16, 25]


@given(st.integers(0, 119), st.integers(1, 120), st.floats(-180, 180))
def test_the_true_frames_fall_back_into_place_from_anywhere(start, count, degrees):
    stop, elsewhere = min(120, start + count), moved(WALK.joints, degrees, [5, 0, 1])
    result = spliced(WALK.joints, elsewhere, start, stop, HUMANML3D, 20)
    np.testing.assert_allclose(result, WALK.joints, atol=1e-4)


@given(st.integers(2, 50), st.integers(30, 60))
def test_other_frames_meet_both_ends_smoothly_on_the_same_bones(start, count):
    stop = start + count
    other = moved(walk(6.1, speed_m_s=0.9).joints[1:-1], np.linspace(0, 30, 120), [0, 0.04, 0])
    result = spliced(WALK.joints, other, start, stop, HUMANML3D, 20)
    assert np.array_equal(
        np.delete(result, np.s_[start:stop], 0), np.delete(WALK.joints, np.s_[start:stop], 0)
    )
    assert worst_acceleration(result) < 1.5 * worst_acceleration(WALK.joints)
    np.testing.assert_allclose(bone_lengths(result), bone_lengths(WALK.joints), atol=1e-5)


def test_a_bones_twist_carries_through_a_span():
    source = Motion.from_animation(WALK.animation(), HUMANML3D)
    rotations, twist = source.rotations.copy(), Rotation.from_euler("x", 70, degrees=True)
    rotations[:, 20] = twist.as_quat(scalar_first=True)
    twisted = Motion(source.joints, 20, HUMANML3D, rotations)
    result = with_span(twisted, twisted.joints[20:90], 20, 40, 70)
    assert np.array_equal(result.rotations[:40], rotations[:40])
    assert np.abs((result.rotations * rotations).sum(-1)).min() > np.cos(np.radians(1))


@pytest.mark.parametrize(
    ("span", "frames"),
    [
        ("1.5:3", (30, 60)),
        (" 1,5s : 3 S", (30, 60)),
        ("2:", (40, 120)),
        (":.5", (0, 10)),
        ("25%:75 %", (30, 90)),
        ((0, 6), (0, 120)),
    ],
)
def test_spans_as_users_type_them(span, frames):
    assert frames_of(span, WALK) == frames


@given(st.integers(0, 10**6))
def test_a_random_half_has_frames_on_both_sides(seed):
    start, stop = frames_of("Random", WALK, seed)
    assert (stop - start, start > 0, stop < 120) == (60, True, True)


@pytest.mark.parametrize(
    ("span", "message"),
    [
        ("5:7", "lies outside the clip, which lasts 6 s"),
        ("-1:2", "lies outside"),
        ((0, float("nan")), "lies outside"),
        ("3:1", "must come after"),
        ("1:1.01", "holds no frame"),
        ("1-2", "is no span"),
    ],
)
def test_a_wrong_span_is_named(span, message):
    with pytest.raises(InputError, match=message):
        frames_of(span, WALK)


def raised_arms(frames, fps=20):
    angles = {"left_shoulder": (0, 0, 60), "right_shoulder": (0, 0, -60)}
    angles |= {"left_elbow": (0, -40, 0), "right_elbow": (0, 40, 0), "pelvis": (0, 90, 0)}
    return Motion(1.3 * posed(angles, frames), fps)


def test_a_part_moves_as_the_donors_on_its_own_bones_and_the_rest_stays():
    result = gambol.recombine(WALK, "Left Arm", raised_arms(400, fps=60)).joints
    assert np.array_equal(np.delete(result, [18, 20], 1), np.delete(WALK.joints, [18, 20], 1))
    expected = posed({"left_shoulder": (0, 0, 60), "left_elbow": (0, -40, 0)}, 1)
    arm = result[:, [18, 20]] - result[:, [16]]
    assert np.abs(arm - (expected[:, [18, 20]] - expected[:, [16]])).max() < 0.005


@pytest.mark.parametrize("part", body_parts(HUMANML3D))
def test_a_short_donor_fades_in_and_out(part):
    source = Motion.from_animation(WALK.animation(), HUMANML3D)
    result = gambol.recombine(source, part, raised_arms(40), between=(1, 6))
    for kept in (np.s_[:20], np.s_[60:]):
        assert np.array_equal(result.joints[kept], source.joints[kept])
    assert np.linalg.norm(np.diff(result.joints, axis=0), axis=-1).max() < 0.3
    np.testing.assert_allclose(result.animation().positions, result.joints, atol=1e-4)


def test_a_single_pose_is_held_and_an_unknown_part_is_refused():
    assert gambol.recombine(WALK, "arms", raised_arms(1)).joints[:, 20, 1].min() > 1.5
    with pytest.raises(InputError, match=r"no body part 'tail'\. Use left_arm, right_arm"):
        gambol.recombine(WALK, "tail", WALK)
