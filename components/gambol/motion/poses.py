"""Poses: the columns of the features that decide the joints, with each frame's own heading.

HumanML3D smooths the heading over eight seconds, so each of its rows gives away frames that a
completion must not see. `features_to_joints` inverts both forms.
"""

import numpy as np
from numpy.typing import NDArray

from gambol.motion.features import facing_yaws, feature_blocks
from gambol.motion.rotations import Y, about, turn
from gambol.motion.skeleton import Floats, Skeleton

STEP_COLUMNS = 3
"""The first columns hold the turn and the step to the next frame."""


def pose_width(skeleton: Skeleton) -> int:
    return feature_blocks(skeleton)["positions"].stop


def joints_to_poses(joints_m: Floats, skeleton: Skeleton) -> Floats:
    """[T, J, 3] to float32 [T, W], in the dataset's unit. The last row repeats the last step."""
    joints = joints_m.astype(np.float64) / skeleton.unit_m
    yaw = np.unwrap(facing_yaws(joints, skeleton))
    to_heading, ground = about(Y, -yaw), joints[:, 0] * [1, 0, 1]
    poses = np.zeros((len(joints), pose_width(skeleton)), np.float32)
    poses[:-1, 0] = -np.diff(yaw) / 2
    poses[:-1, 1:STEP_COLUMNS] = turn(to_heading[1:], np.diff(ground, axis=0))[:, ::2]
    poses[-1] = poses[max(0, len(poses) - 2)]
    poses[:, STEP_COLUMNS] = joints[:, 0, 1]
    offsets = (joints[:, 1:] - ground[:, None]) @ to_heading.mT
    poses[:, STEP_COLUMNS + 1 :] = offsets.reshape(len(joints), -1)
    return poses


def given_columns(known: NDArray[np.bool_], width: int) -> NDArray[np.bool_]:
    """[T, W]: what the known frames tell. A step is known only if both of its ends are."""
    given = np.repeat(known[:, None], width, axis=1)
    given[:, :STEP_COLUMNS] &= np.append(known[1:], False)[:, None]
    return given


def crossing(poses: Floats, start: int, stop: int) -> Floats:
    """The mean turn and step that lead from frame `start` to `stop`, as `start` faces."""
    halves, (x, z) = poses[start:stop, 0].astype(np.float64), poses[start:stop, 1:STEP_COLUMNS].T
    yaw = -2 * halves.cumsum()
    cos, sin = np.cos(yaw), np.sin(yaw)
    # The two ends do not tell how many whole turns lie between them.
    half_turn = (halves.sum() + np.pi / 2) % np.pi - np.pi / 2
    totals = half_turn, (cos * x + sin * z).sum(), (cos * z - sin * x).sum()
    return np.array(totals, np.float32) / (stop - start)
