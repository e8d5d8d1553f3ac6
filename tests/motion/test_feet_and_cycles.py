import numpy as np
import pytest

from gambol.errors import InputError
from gambol.evaluation.feet import floating_mm, skating_ratio
from gambol.motion.cycles import in_place, looped
from gambol.motion.motion import Motion
from gambol.motion.skeleton import HUMANML3D, KIT
from motion.clips import CYCLE_S, distances, posed, walk


def standing(frames):
    joints = posed({"left_knee": (10, 0, 0), "right_knee": (10, 0, 0)}, frames)
    return joints - (0, joints[..., 1].min(), 0)


@pytest.mark.parametrize("height", [-0.04, 0, 0.04])
@pytest.mark.parametrize("skeleton", [HUMANML3D, KIT])
def test_locked_feet_neither_slide_sink_nor_hover(skeleton, height):
    sliding = walk(skeleton=skeleton, speed_m_s=1.5)
    assert skating_ratio(sliding.joints, skeleton, sliding.fps) > 0.2
    locked = Motion(sliding.joints + np.array([0, height, 0]), sliding.fps, skeleton).foot_locked()
    assert skating_ratio(locked.joints, skeleton, locked.fps) < 0.1
    assert locked.joints[..., 1].min() > -0.003 and floating_mm(locked.joints) < 5
    assert np.linalg.norm(skeleton.bones(locked.joints), axis=-1).std(0).max() < 1e-5


def test_a_drifting_stand_is_held_still():
    drift = np.linspace((0, 0, 0), (0.3, 0, 0.2), 60)[:, None]
    toes = Motion(standing(60) + drift).foot_locked().joints[:, 10:12]
    assert np.ptp(toes, axis=0).max() < 0.002


def test_a_jump_and_a_platform_keep_their_height():
    times = np.arange(60) / 20
    rise = np.maximum(0.3 - 4.9 * (times - 1.5) ** 2, 0)[:, None, None] * (0, 1, 0)
    for joints in (standing(60) + rise, standing(60) + np.array([0, 0.4, 0])):
        assert distances(Motion(joints).foot_locked().joints, joints).max() < 0.02


@pytest.mark.parametrize("frames", [1, 2, 3])
def test_the_shortest_clips_can_be_locked(frames):
    assert len(walk()[:frames].foot_locked()) == frames


def test_a_loop_is_whole_cycles_with_no_jolt_at_the_seam():
    joints = walk(5).joints
    joints[:, 20] += np.linspace(0, 0.08, 100)[:, None] ** 1.2
    loop = looped(Motion(joints))
    cycles = (len(loop) - 1) / 20 / CYCLE_S
    assert cycles == pytest.approx(round(cycles)) and cycles >= 1
    travel = loop.joints[-1, 0] - loop.joints[0, 0]
    np.testing.assert_allclose(loop.joints[-1], loop.joints[0] + travel, atol=1e-5)
    np.testing.assert_allclose(np.abs((loop.rotations[0] * loop.rotations[-1]).sum(-1)), 1)
    seam = loop.joints[1] + travel - 2 * loop.joints[-1] + loop.joints[-2]
    usual = np.linalg.norm(np.diff(joints, 2, axis=0), axis=-1).max(0)
    assert (np.linalg.norm(seam, axis=-1) <= usual + 1e-3).all()


def test_a_single_action_between_pauses_has_no_cycle():
    bow = np.clip(np.linspace(-90, 180, 90), 0, 90)
    with pytest.raises(InputError, match="no cycle"):
        looped(Motion(posed({"spine1": (bow, 0, 0)}, 90)))


def test_only_keyframe_formats_keep_the_closing_frame(tmp_path):
    keys, frames = (Motion.load(walk().save(tmp_path / n, loop=True)) for n in ("a.glb", "a.npy"))
    np.testing.assert_allclose(keys.joints[:-1], frames.joints, atol=1e-4)


def test_in_place_takes_out_travel_and_keeps_sway():
    still, speed = in_place(walk(6, speed_m_s=1.3))
    assert speed == pytest.approx(1.3, abs=0.01)
    assert np.abs(still.joints[:, 0, 2]).max() < 0.001
    assert np.ptp(still.joints[20:-20, 0, 0]) == pytest.approx(0.04, abs=0.006)


def test_a_glide_keeps_most_of_its_travel():
    glide = np.linspace((0, 0, 0), (0, 0, 3), 60)[:, None]
    assert np.ptp(Motion(standing(60) + glide).foot_locked().joints[:, 0, 2]) > 1.7
