"""Working out an array's unit, up axis and normalisation from the body in it."""

import numpy as np

from gambol.errors import InputError
from gambol.motion.features import feature_blocks
from gambol.motion.skeleton import Floats, Skeleton

UNITS_M = {"metres": 1.0, "centimetres": 0.01, "millimetres": 0.001}
_LEG_RANGE_M = (0.3, 1.3)
_FLOOR_MARGIN_LEGS = 0.15


def unit_of(joints: Floats, skeleton: Skeleton) -> str:
    """The unit in which the legs of [T, J, 3] have a human length."""
    leg = _leg_length(joints, skeleton)
    for name, unit_m in UNITS_M.items():
        if _LEG_RANGE_M[0] <= leg * unit_m <= _LEG_RANGE_M[1]:
            return name
    raise InputError(
        f"The legs are {leg:.3g} long, which fits no person in metres, centimetres or "
        "millimetres. Save the joints in metres."
    )


def is_z_up(joints: Floats, skeleton: Skeleton) -> bool:
    """Whether Z is up in [T, J, 3]. The body decides, and the floor where the body lies flat."""
    _, body_y, body_z = _ankles_to_trunk(joints, skeleton)
    leg = _leg_length(joints, skeleton)
    _, lowest_y, lowest_z = joints.min((0, 1)) / leg
    if body_z > abs(body_y):
        return not lowest_z < -_FLOOR_MARGIN_LEGS < lowest_y
    stands_along_y = body_y > 0.8 * leg
    on_z_floor = lowest_y < -_FLOOR_MARGIN_LEGS and abs(lowest_z) < _FLOOR_MARGIN_LEGS / 4
    return bool(on_z_floor and not stands_along_y)


def is_upside_down(joints: Floats, skeleton: Skeleton) -> bool:
    """Whether [T, J, 3] hangs along -Y throughout, as in a camera's axes."""
    return bool(_ankles_to_trunk(joints, skeleton)[1] < -_leg_length(joints, skeleton))


def _ankles_to_trunk(joints: Floats, skeleton: Skeleton) -> Floats:
    ankles = joints[:, skeleton.contact_joints[::2]].mean(1)
    return (joints[:, [0, skeleton.head]].mean(1) - ankles).mean(0)


def _leg_length(joints: Floats, skeleton: Skeleton) -> float:
    bones = skeleton.bones(joints)[:, np.array(skeleton.leg_bones) - 1]
    return max(1e-9, float(np.median(np.linalg.norm(bones, axis=-1).sum(-1))))


def z_up_to_y_up(joints: Floats) -> Floats:
    return joints[..., [0, 2, 1]] * np.array([1, 1, -1], joints.dtype)


def looks_normalised(features: Floats, skeleton: Skeleton) -> bool:
    """Whether [T, D] has been standardised: raw rotations are pairs of unit vectors."""
    columns = features[:, feature_blocks(skeleton)["rotations"]].reshape(-1, 3)
    # A model's output falls a little short of unit length; standardised columns miss by far.
    return bool(np.median(np.abs(np.linalg.norm(columns, axis=-1) - 1)) > 0.2)
