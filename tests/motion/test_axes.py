import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from gambol.errors import InputError
from gambol.motion.axes import UNITS_M, is_z_up, looks_normalised, unit_of, z_up_to_y_up
from gambol.motion.skeleton import HUMANML3D


@pytest.mark.parametrize("scale", [1, 100, 1000])
@pytest.mark.parametrize("z_up", [False, True])
@pytest.mark.parametrize("clip", ["walk_backward_000", "pick_up_000", "sit_down_000"])
def test_units_and_up_axis_are_undone_without_mirroring(starter, clip, scale, z_up):
    joints = np.load(starter / f"new_joints/{clip}.npy")
    saved = scale * joints @ Rotation.from_euler("x", 90 * z_up, degrees=True).as_matrix().T
    assert is_z_up(saved, HUMANML3D) == z_up
    read = (z_up_to_y_up(saved) if z_up else saved) * UNITS_M[unit_of(saved, HUMANML3D)]
    np.testing.assert_allclose(read, joints, atol=1e-5)


@pytest.mark.parametrize("height", [0, 0.4])
def test_someone_who_lies_or_swims_along_z_is_not_stood_up(starter, height):
    standing = np.load(starter / "new_joints/stand_000.npy")
    lying = standing @ Rotation.from_euler("x", 90, degrees=True).as_matrix().T
    lying -= [0, lying[..., 1].min() - height, lying[0, 0, 2]]
    assert not is_z_up(lying, HUMANML3D)


def test_a_size_that_fits_no_unit_is_refused(starter):
    with pytest.raises(InputError, match="fits no person"):
        unit_of(12 * np.load(starter / "new_joints/stand_000.npy"), HUMANML3D)


def test_normalised_features_are_told_from_raw_ones(corpus):
    for sample in corpus.samples("test"):
        normalised = (sample.features - corpus.statistics.mean) / corpus.statistics.std
        assert looks_normalised(normalised, HUMANML3D)
        assert not looks_normalised(sample.features, HUMANML3D)
