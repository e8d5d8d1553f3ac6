"""AMASS, SMPL-X and Motion-X files, and archives of joints."""

from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp
from scipy.spatial.transform import Rotation

from gambol.errors import InputError
from gambol.evaluation.external import MotionFolder
from gambol.motion.motion import Motion
from gambol.motion.skeleton import HUMANML3D
from motion.clips import degrees_between, walk

FRAMES = 6
TRAVEL = np.linspace((0, 1.2, 0), (0.5, 1.2, 0), FRAMES)
TO_Z_UP = Rotation.from_euler("x", 90, degrees=True)


def poses(width, root=(0, 90, 0)):
    """Facing +X, with the left knee bent by a right angle."""
    values = np.zeros((FRAMES, width))
    values[:, :3] = np.radians(root)
    values[:, 3 * 4] = np.pi / 2
    return values


def amass(width=156, root=(0, 90, 0), **more):
    values = poses(width, root)
    values[:, :3] = (TO_Z_UP * Rotation.from_rotvec(values[:, :3])).as_rotvec()
    return {"poses": values, "trans": TO_Z_UP.apply(TRAVEL), "gender": "male", **more}


def motion_x():
    values = poses(322)
    values[:, 159:309], values[:, 309:312] = 0.7, TRAVEL
    return values


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    folder = tmp_path_factory.mktemp("parameters")

    def load(content, **options):
        if isinstance(content, dict):
            np.savez(folder / "clip.npz", **content)
            return Motion.load(folder / "clip.npz", **options)
        np.save(folder / "clip.npy", content)
        return Motion.load(folder / "clip.npy", **options)

    return load


@pytest.mark.parametrize(
    ("content", "fps"),
    [
        (amass(mocap_framerate=120.0, dmpls=np.zeros((FRAMES, 8))), 120),
        (amass(165, mocap_frame_rate=60, surface_model_type="smplx", latent=np.array({})), 60),
        (amass(72, fps=25), 25),
        ({"poses": poses(72).reshape(-1, 24, 3), "trans": TRAVEL}, 30),
        (
            {
                "global_orient": poses(3 * 22)[:, :3],
                "body_pose": poses(66)[:, 3:],
                "transl": TRAVEL,
            },
            30,
        ),
        (motion_x(), 30),
    ],
)
def test_poses_need_no_body_model(load, content, fps):
    motion = load(content)
    joints = motion.joints
    assert (motion.fps, joints[..., 1].min()) == (fps, 0)
    np.testing.assert_allclose(joints[-1] - joints[0], [(0.5, 0, 0)] * 22, atol=1e-5)
    # SMPL's limbs are up to 13 degrees from straight at rest.
    directions = {7: (-1, 0, 0), 8: (0, -1, 0), 20: (0, 0, -1), 21: (0, 0, 1), 12: (0, 1, 0)}
    for joint, direction in directions.items():
        assert degrees_between(HUMANML3D.bones(joints)[0, joint - 1], np.array(direction)) < 13
    assert 1.4 < joints[0, 15, 1] < 1.65


def test_amass_is_z_up_even_for_someone_lying_down(load):
    joints = load(amass(root=(90, 0, 0), mocap_framerate=120, dmpls=np.zeros(8))).joints[0]
    assert abs(joints[15, 1] - joints[0, 1]) < 0.2


def test_a_cameras_axes_are_reported(load, caplog):
    caplog.set_level("INFO")
    load({"poses": poses(72, root=(180, 0, 0)), "trans": TRAVEL})
    assert "upside down" in caplog.text


def test_exported_poses_alone_give_the_limbs_back(load, tmp_path):
    saved = dict(np.load(walk().save(tmp_path / "a.npz")))
    bones = HUMANML3D.bones(saved.pop("joints")), HUMANML3D.bones(load(saved).joints)
    assert degrees_between(*bones)[:, [3, 6, 17, 19]].max() < 0.1


def test_whole_body_features_give_the_body_at_30_fps(load):
    features = walk().features()
    # The column ranges of Motion-X's own conversion to 263.
    whole = np.full((len(features), 623), 9.0)
    whole[:, np.r_[:67, 157:283, 463:529, 619:623]] = features
    motion = load(whole)
    assert motion.fps == 30
    np.testing.assert_array_equal(motion.joints, load(features).joints)
    np.testing.assert_array_equal(motion.joints, load(features.T[None, :, None]).joints)


def test_another_tools_answers_may_be_in_any_format(tmp_path):
    np.savez(tmp_path / "1.npz", **amass(mocap_framerate=30))
    np.save(tmp_path / "2.npy", walk(1).features().T[None, :, None])
    walk(2).save(tmp_path / "10.glb")
    drawn, corpus = SimpleNamespace(requests=[0] * 3), SimpleNamespace(skeleton=HUMANML3D)
    protocol = SimpleNamespace(
        draw=lambda _: drawn, corpus=corpus, settings=SimpleNamespace(passes=1)
    )
    answers = MotionFolder(tmp_path, protocol)(drawn.requests)
    assert [answer.shape for answer in answers] == [(3, 263), (19, 263), (39, 263)]


def test_an_archive_of_joints_with_its_rate(load):
    joints = np.pad(walk().joints, ((0, 0), (0, 33), (0, 0)))
    motion = load({"positions": 100 * joints, "fps": 29.97})
    assert motion.fps == 29.97
    np.testing.assert_allclose(motion.joints, walk().joints, atol=1e-5)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ({"betas": np.zeros(16)}, "holds no motion"),
        (amass() | {"trans": TRAVEL[:2]}, "shaped"),
        (amass(144), "shaped"),
        (amass() | {"trans": TRAVEL * np.nan}, "NaN"),
        (amass() | {"poses": np.array({})}, "pickled"),
        (amass(mocap_framerate=0), "--input-fps"),
        (np.random.default_rng(0).normal(0, 0.2, (50, 24, 3)), "holds no body"),
    ],
)
def test_refusals(load, content, cause):
    with pytest.raises(InputError, match=rf"(?=.*clip\.np).*{cause}"):
        load(content)


SHAPES = st.lists(st.sampled_from([0, 1, 3, 5, 22, 66, 263, 322, 623]), max_size=3)
ARRAYS = hnp.arrays(float, SHAPES.filter(lambda s: np.prod(s) < 1e5), elements=st.floats(-9, 9))
KEYS = st.sampled_from(["joints", "poses", "trans", "root_orient", "pose_body", "fps"])


@given(ARRAYS | st.dictionaries(KEYS, ARRAYS))
def test_any_array_is_read_or_refused_by_name(load, content):
    try:
        load(content)
    except InputError as error:
        assert "clip.np" in str(error)


@given(st.sampled_from(["a.npy", "a.npz", "a.glb"]), st.floats(0, 0.99))
def test_a_file_cut_anywhere_is_refused_by_name(tmp_path_factory, name, share):
    path = walk(0.5).save(tmp_path_factory.mktemp("cut") / name)
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    with pytest.raises(InputError, match=name):
        Motion.load(path)
