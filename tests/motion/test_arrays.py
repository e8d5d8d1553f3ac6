import csv

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from gambol.errors import InputError
from gambol.motion.motion import Motion
from gambol.motion.skeleton import HUMANML3D, KIT
from motion.clips import degrees_between, posed, walk

JOINTS = walk().joints
Z_UP = Rotation.from_euler("x", 90, degrees=True).as_matrix()


def load(tmp_path, array, **options):
    np.save(tmp_path / "clip.npy", array)
    return Motion.load(str(tmp_path / "clip.npy"), **options)


@pytest.mark.parametrize(
    "array",
    [
        JOINTS[None].astype(np.float64),
        JOINTS.transpose(1, 2, 0),
        JOINTS.transpose(1, 2, 0)[None],
        JOINTS * 1000,
        JOINTS @ Z_UP.T * 100,
        np.pad(JOINTS, ((0, 0), (0, 2), (0, 0))),
        np.pad(JOINTS, ((0, 0), (0, 30), (0, 0))),
    ],
)
def test_every_layout_is_the_same_motion(tmp_path, array):
    motion = load(tmp_path, array)
    assert motion.joints.dtype == np.float32
    np.testing.assert_allclose(motion.joints, JOINTS, atol=1e-5)


def test_guesses_are_reported_and_can_be_overridden(tmp_path, caplog):
    caplog.set_level("INFO")
    load(tmp_path, JOINTS @ Z_UP.T * 100)
    assert "centimetres" in caplog.text and "Z up" in caplog.text
    forced = load(tmp_path, JOINTS @ Z_UP.T * 100, units="mm", up="y", fps=30)
    np.testing.assert_allclose(forced.joints, JOINTS @ Z_UP.T / 10, atol=1e-6)
    assert forced.fps == 30


@pytest.mark.parametrize(
    ("array", "cause"),
    [
        (JOINTS[:3].transpose(1, 2, 0), "could be"),
        (JOINTS[:, :17], "21, 22, 24, 52 or 55"),
        (JOINTS[:0], "shaped"),
        (np.zeros((9, 100)), "263"),
        (np.stack([JOINTS, JOINTS]), "2 clips"),
        (JOINTS * np.nan, "NaN"),
        (JOINTS * 0, "fits no person"),
        ({"motion": JOINTS}, "pickled"),
    ],
)
def test_refusals_name_the_file_and_the_cause(tmp_path, array, cause):
    with pytest.raises(InputError, match=rf"clip\.npy.*{cause}"):
        load(tmp_path, array)


def test_an_index_chooses_a_clip(tmp_path):
    batch = np.stack([JOINTS, JOINTS[::-1]])
    np.testing.assert_array_equal(load(tmp_path, batch, index=1).joints, JOINTS[::-1])
    with pytest.raises(InputError, match="0 to 1"):
        load(tmp_path, batch, index=2)


def test_published_features_raw_or_normalised_give_the_published_joints(tmp_path, shared_data):
    reference = shared_data / "reference"
    features, joints = (np.load(reference / f"012314.{k}.npy") for k in ("features", "joints"))
    np.testing.assert_allclose(load(tmp_path, features).joints, joints, atol=1e-4)
    files = {name: reference / f"evaluator_{name}.npy" for name in ("mean", "std")}
    normalised = (features - np.load(files["mean"])) / np.load(files["std"])
    with pytest.raises(InputError, match="--mean"):
        load(tmp_path, normalised)
    np.testing.assert_allclose(load(tmp_path, normalised, **files).joints, joints, atol=1e-4)


@pytest.mark.parametrize(("skeleton", "width"), [(HUMANML3D, 263), (KIT, 251)])
def test_arrays_have_their_datasets_rate(tmp_path, skeleton, width):
    motion = walk(skeleton=skeleton)
    saved = np.load(motion.resampled(100).save(tmp_path / "a.NPY"))
    np.testing.assert_allclose(saved, motion.joints, atol=1e-5)
    features = np.load(motion.save(tmp_path / "f.npy", features=True))
    assert features.shape == (len(motion) - 1, width)
    assert Motion.load(tmp_path / "f.npy").skeleton == skeleton


def test_csv_has_a_row_for_each_frame(tmp_path):
    with walk().save(tmp_path / "a.csv", fps=40).open() as file:
        rows = list(csv.DictReader(file))
    assert (len(rows), float(rows[10]["seconds"])) == (160, 0.25)
    assert float(rows[10]["left_wrist_z"]) == pytest.approx(JOINTS[5, 20, 2], abs=1e-6)


def test_smpl_poses_bend_the_named_joint_and_read_back(tmp_path):
    motion = Motion(posed({"left_knee": (70, 0, 0), "pelvis": (0, 90, 0)}, 4))
    with np.load(motion.save(tmp_path / "a.npz")) as saved:
        poses = saved["poses"].reshape(4, 24, 3)
        assert (saved["trans"].shape, saved["mocap_framerate"]) == ((4, 3), 20)
    np.testing.assert_allclose(poses[0, 0], (0, np.pi / 2, 0), atol=1e-4)
    pelvis, hip, knee = Rotation.from_rotvec(poses[0, [0, 1, 4]])
    # SMPL's own left shin at rest.
    shin = (pelvis * hip * knee).apply([-0.0148, -0.4269, -0.0374])
    assert degrees_between(shin, motion.joints[0, 7] - motion.joints[0, 4]) < 1
    np.testing.assert_array_equal(Motion.load(tmp_path / "a.npz").joints, motion.joints)


def test_a_pickle_in_an_npz_is_refused(tmp_path):
    np.savez(tmp_path / "a.npz", joints=np.array({}), mocap_framerate=20)
    with pytest.raises(InputError, match=r"a\.npz"):
        Motion.load(tmp_path / "a.npz")
