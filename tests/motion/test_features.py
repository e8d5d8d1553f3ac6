import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from corpora import as_kit
from gambol.motion.features import (
    face_forward,
    feature_blocks,
    feature_width,
    features_to_joints,
    joints_to_features,
)
from gambol.motion.skeleton import HUMANML3D, KIT


@pytest.fixture(scope="module")
def walk(starter):
    return np.load(starter / "new_joints/walk_curve_000.npy")


@pytest.fixture(scope="module")
def real_joints(shared_data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("real")
    subprocess.run([sys.executable, shared_data / "unpack.py", folder], check=True)
    return folder / "new_joints"


@pytest.mark.parametrize("clip", ["002586", "003007", "012181"])
def test_features_match_the_official_code(shared_data, real_joints, clip):
    official = np.load(shared_data / f"reference/{clip}.official.npy")
    features = joints_to_features(np.load(real_joints / f"{clip}.npy"), HUMANML3D)
    np.testing.assert_allclose(features, official, rtol=0, atol=1e-3)


def test_the_inverse_gives_the_published_joints(shared_data):
    joints = features_to_joints(np.load(shared_data / "reference/012314.features.npy"), HUMANML3D)
    published = np.load(shared_data / "reference/012314.joints.npy")
    np.testing.assert_allclose(joints, published, rtol=0, atol=1e-5)


def test_widths_and_parents_are_the_datasets():
    assert (feature_width(HUMANML3D), feature_width(KIT)) == (263, 251)
    assert KIT.parents == (-1, 0, 1, 2, 3, 3, 5, 6, 3, 8, 9, 0, 11, 12, 13, 14, 0, 16, 17, 18, 19)


@given(st.floats(-np.pi, np.pi), st.floats(0.5, 2), st.tuples(*[st.floats(-20, 20)] * 3))
def test_features_ignore_place_heading_and_size(walk, yaw, size, place):
    moved = size * walk @ Rotation.from_euler("y", yaw).as_matrix().T + place
    expected = joints_to_features(walk, HUMANML3D)
    np.testing.assert_allclose(joints_to_features(moved, HUMANML3D), expected, atol=1e-4)


def test_kit_features_are_in_millimetres_and_invert_to_metres(walk):
    joints_mm = as_kit(walk)
    joints_mm -= [joints_mm[0, 0, 0], joints_mm[..., 1].min(), joints_mm[0, 0, 2]]
    features = joints_to_features(joints_mm / 1000, KIT)
    height = features[:, feature_blocks(KIT)["root_height"]][:, 0]
    np.testing.assert_allclose(height, joints_mm[:-1, 0, 1], atol=0.01)
    expected = face_forward(joints_mm, KIT)[:-1] / 1000
    np.testing.assert_allclose(features_to_joints(features, KIT), expected, atol=1e-4)


def test_a_bone_opposite_to_its_rest_direction_gives_a_rotation(walk):
    joints = np.repeat(joints_to_features(walk, HUMANML3D)[:1], 3, axis=0)
    joints = features_to_joints(joints * (np.arange(263) > 2), HUMANML3D)
    joints[:, 20] = joints[:, 18] + [0, 0.25, 0]
    rotations = joints_to_features(joints, HUMANML3D)[:, feature_blocks(HUMANML3D)["rotations"]]
    np.testing.assert_allclose(np.linalg.norm(rotations.reshape(-1, 3), axis=1), 1, atol=1e-5)
