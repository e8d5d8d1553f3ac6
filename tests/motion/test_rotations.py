from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from gambol.motion import rotations as r

ORDERS = ["".join(order) for order in permutations("XYZ")]
RANDOM = Rotation.random(50, np.random.default_rng(0))
vectors = st.tuples(*[st.integers(-2, 2)] * 3).filter(any).map(lambda v: np.array(v, float))


def test_quaternions_and_rotation_vectors_match_scipy():
    quaternions = RANDOM.as_quat(scalar_first=True)
    np.testing.assert_allclose(r.from_quaternions(quaternions), RANDOM.as_matrix(), atol=1e-12)
    ours = r.to_quaternions(RANDOM.as_matrix())
    np.testing.assert_allclose(np.abs(r.dot(ours, quaternions)), 1)
    assert (r.dot(ours[1:], ours[:-1]) >= 0).all()
    np.testing.assert_allclose(r.to_rotation_vectors(RANDOM.as_matrix()), RANDOM.as_rotvec())
    np.testing.assert_allclose(r.mean_rotation(RANDOM.as_matrix()), RANDOM.mean().as_matrix())


@pytest.mark.parametrize("order", ORDERS)
def test_euler_angles_match_scipy_even_in_gimbal_lock(order):
    locked = Rotation.from_euler(order, [(0.3, np.pi / 2, 0.5), (1, -np.pi / 2, -2)])
    matrices = Rotation.concatenate([RANDOM, locked]).as_matrix()
    angles = r.to_euler(matrices, order)
    np.testing.assert_allclose(Rotation.from_euler(order, angles).as_matrix(), matrices, atol=1e-9)
    np.testing.assert_allclose(r.from_euler(angles, order), matrices, atol=1e-9)


@pytest.mark.parametrize("order", ORDERS)
def test_euler_curves_stay_smooth_through_whole_turns(order):
    angles = np.linspace((0, 0, 0), (9, 7, -8), 200)
    found = r.to_euler(Rotation.from_euler(order, angles).as_matrix(), order)
    np.testing.assert_allclose(found, angles, atol=1e-9)


@given(vectors, vectors)
def test_arc_is_the_smallest_turn(start, end):
    for goal in (end, -start):
        turn = Rotation.from_matrix(r.arc(start, goal))
        np.testing.assert_allclose(turn.apply(r.unit(start)), r.unit(goal), atol=1e-9)
        assert np.cos(turn.magnitude()) == pytest.approx(r.unit(start) @ r.unit(goal))
