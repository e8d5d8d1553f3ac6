"""Working out an array's unit, up axis and normalisation from the body in it."""

import numpy as np

from gambol.errors import InputError
from gambol.motion.features import feature_blocks
from gambol.motion.skeleton import Floats, Skeleton

UNITS_M = {"metres": 1.0, "centimetres": 0.01, "millimetres": 0.001}
_LEG_RANGE_M = (0.3, 1.3)


def unit_of(joints: Floats, skeleton: Skeleton) -> str:
    """The unit in which the legs of [T, J, 3] have a human length."""
    bones = skeleton.bones(joints)[:, np.array(skeleton.leg_bones) - 1]
    leg = float(np.median(np.linalg.norm(bones, axis=-1).sum(-1)))
    for name, unit_m in UNITS_M.items():
        if _LEG_RANGE_M[0] <= leg * unit_m <= _LEG_RANGE_M[1]:
            return name
    raise InputError(
        f"The legs are {leg:.3g} long, which fits no person in metres, centimetres or "
        "millimetres. Save the joints in metres."
    )


def is_z_up(joints: Floats, skeleton: Skeleton) -> bool:
    """Whether [T, J, 3] stands along Z.

    Someone who lies along Z also has the head towards it, but rests on the floor at Y = 0,
    and so is told apart by which axis has the floor.
    """
    spine = (joints[:, skeleton.head] - joints[:, 0]).mean(0)
    if spine[2] < 2 * abs(spine[1]):
        return False
    _, lowest_y, lowest_z = np.abs(joints.min(1)).mean(0)
    on_y_floor = lowest_y < 0.25 * np.linalg.norm(spine)
    return bool(lowest_z < lowest_y or not on_y_floor)


def z_up_to_y_up(joints: Floats) -> Floats:
    return joints[..., [0, 2, 1]] * np.array([1, 1, -1], joints.dtype)


def to_metres_y_up(joints: Floats, skeleton: Skeleton) -> tuple[Floats, list[str]]:
    """[T, J, 3] in Gambol's frame, and a note on each change that this took."""
    notes = []
    unit = unit_of(joints, skeleton)
    if unit != "metres":
        joints = joints * UNITS_M[unit]
        notes.append(f"read as {unit}")
    if is_z_up(joints, skeleton):
        joints = z_up_to_y_up(joints)
        notes.append("read as Z up")
    return joints, notes


def looks_normalised(features: Floats, skeleton: Skeleton) -> bool:
    """Whether [T, D] has been standardised: raw rotations are pairs of unit vectors."""
    columns = features[:, feature_blocks(skeleton)["rotations"]].reshape(-1, 3)
    # A model's output falls a little short of unit length; standardised columns miss by far.
    return bool(np.median(np.abs(np.linalg.norm(columns, axis=-1) - 1)) > 0.2)
