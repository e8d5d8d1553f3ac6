"""HumanML3D's motion features, 263 wide (KIT-ML: 251), and their inverse.

Published checkpoints and evaluators depend on the format's quirks, so all of them are kept.
Joints are in metres. Features are in the dataset's unit, at its frame rate, not normalised.
"""

from functools import cache
from itertools import accumulate, pairwise

import numpy as np

from gambol.motion.skeleton import SKELETONS, Floats, Skeleton

_SMOOTHING_RADIUS = 80
_SMOOTHING = np.exp(-0.5 * (np.arange(-_SMOOTHING_RADIUS, _SMOOTHING_RADIUS + 1) / 20) ** 2)
_TINY = 1e-12


@cache
def feature_blocks(skeleton: Skeleton) -> dict[str, slice]:
    """The columns of each block of a feature row."""
    count = skeleton.joint_count
    widths = {
        "half_turn": 1,
        "root_step": 2,
        "root_height": 1,
        "positions": 3 * (count - 1),
        "rotations": 6 * (count - 1),
        "velocities": 3 * count,
        "contacts": 4,
    }
    edges = pairwise(accumulate(widths.values(), initial=0))
    return {name: slice(*edge) for name, edge in zip(widths, edges, strict=True)}


def feature_width(skeleton: Skeleton) -> int:
    return feature_blocks(skeleton)["contacts"].stop


SKELETON_BY_WIDTH = {feature_width(skeleton): skeleton for skeleton in SKELETONS.values()}


def joints_to_features(joints_m: Floats, skeleton: Skeleton) -> Floats:
    """[T, J, 3] at the skeleton's frame rate to float32 [T - 1, D]."""
    # Coordinates first and time last, so that every operation runs over contiguous memory.
    joints: Floats = np.array(joints_m.T, dtype=np.float64, order="C") / skeleton.unit_m
    directions: Floats = joints[:, 1:] - joints[:, skeleton.parents[1:]]
    lengths = np.sqrt(np.einsum("cjt,cjt->jt", directions, directions))
    directions /= np.maximum(lengths, _TINY)
    if skeleton.bone_lengths_m is not None:
        target = np.array(skeleton.bone_lengths_m) / skeleton.unit_m
        legs = np.array(skeleton.leg_bones) - 1
        root = joints[:, :1] * (target[legs].sum() / lengths[legs, 0].sum())
        joints = root + (_ancestry(skeleton) * target) @ directions
    joints[1] -= joints[1].min()
    joints[::2] -= joints[::2, :1, :1]
    start_yaw = facing_yaw(joints[..., 0].T, skeleton)
    joints, directions = _turn(joints, -start_yaw), _turn(directions, -start_yaw)

    yaw = -_smoothed_heading(joints, skeleton)
    yaw[0] = 0
    steps = np.diff(joints, axis=-1)
    offsets = joints[:, 1:, :-1].copy()
    offsets[::2] -= joints[::2, :1, :-1]
    feet = steps[:, skeleton.contact_joints]
    rows = {
        "half_turn": np.arcsin(np.sin(np.diff(yaw) / 2)),
        "root_step": _turn(steps[:, 0], yaw[1:])[::2],
        "root_height": joints[1, 0, :-1],
        "positions": _turn(offsets, yaw[:-1]),
        "rotations": _chain_rotations(directions[..., :-1], yaw[:-1], skeleton),
        "velocities": _turn(steps, yaw[:-1]),
        "contacts": np.einsum("cjt,cjt->jt", feet, feet) < skeleton.contact_threshold,
    }
    features = np.empty((steps.shape[-1], feature_width(skeleton)), np.float32)
    for name, columns in feature_blocks(skeleton).items():
        features[:, columns] = rows[name].T.reshape(len(features), -1)
    return features


def features_to_joints(features: Floats, skeleton: Skeleton) -> Floats:
    """[T, D] to float32 [T, J, 3], starting above the origin."""
    blocks = feature_blocks(skeleton)
    yaw = np.zeros(len(features))
    yaw[1:] = -2 * features[:-1, blocks["half_turn"]].cumsum(dtype=np.float64)
    root_steps = np.zeros((3, len(features)))
    root_steps[::2, 1:] = features[:-1, blocks["root_step"]].T
    joints = np.zeros((3, skeleton.joint_count, len(features)))
    joints[1, :1] = features[:, blocks["root_height"]].T
    joints[:, 1:] = _turn(features[:, blocks["positions"]].reshape(len(features), -1, 3).T, yaw)
    joints += _turn(root_steps, yaw).cumsum(-1)[:, None]
    return np.ascontiguousarray(joints.T * skeleton.unit_m, dtype=np.float32)


def facing_yaws(joints: Floats, skeleton: Skeleton) -> Floats:
    """The turn about +Y, in radians from +Z, that the hips and shoulders of [..., J, 3] face."""
    right_hip, left_hip, right_shoulder, left_shoulder = (
        joints[..., joint, :] for joint in skeleton.facing_joints
    )
    across = right_hip - left_hip + right_shoulder - left_shoulder
    return np.arctan2(across[..., 2], -across[..., 0])


def facing_yaw(pose: Floats, skeleton: Skeleton) -> float:
    return float(facing_yaws(pose, skeleton))


def face_forward(joints: Floats, skeleton: Skeleton) -> Floats:
    """[T, J, 3] turned about the origin, so that the first frame faces +Z."""
    return np.ascontiguousarray(_turn(joints.T, -facing_yaw(joints[0], skeleton)).T)


def _turn(vectors: Floats, yaw_rad: Floats | float) -> Floats:
    """Turn [3, ..., T] about +Y, by one angle or by one per frame."""
    cos, sin = np.cos(yaw_rad), np.sin(yaw_rad)
    turned = np.empty_like(vectors)
    turned[0] = cos * vectors[0] + sin * vectors[2]
    turned[1] = vectors[1]
    turned[2] = cos * vectors[2] - sin * vectors[0]
    return turned


def _smoothed_heading(joints: Floats, skeleton: Skeleton) -> Floats:
    right_hip, left_hip, right_shoulder, left_shoulder = skeleton.facing_joints
    # The format has the hips the wrong way round here.
    across = joints[:, left_hip] - joints[:, right_hip]
    across += joints[:, right_shoulder] - joints[:, left_shoulder]
    across /= np.maximum(np.sqrt((across * across).sum(0)), _TINY)
    frames = across.shape[-1]
    padded = np.arange(-_SMOOTHING_RADIUS, frames + _SMOOTHING_RADIUS).clip(0, frames - 1)
    x, z = (np.convolve(across[axis, padded], _SMOOTHING, "valid") for axis in (0, 2))
    return np.arctan2(z, -x)


def _chain_rotations(directions: Floats, yaw: Floats, skeleton: Skeleton) -> Floats:
    """[3, J - 1, T] bone directions to [6, J - 1, T], each relative to its chain's last bone."""
    along, cross, half_turn_axis, previous = _arc_tables(skeleton)
    x, y, z = directions
    arcs = np.zeros((4, skeleton.joint_count, len(yaw)))
    arcs[0, 0], arcs[2, 0] = np.cos(yaw / 2), np.sin(yaw / 2)
    arcs[0, 1:] = 1 + along[0] * x + along[1] * y + along[2] * z
    arcs[1:, 1:] = cross[0] * x + cross[1] * y + cross[2] * z
    # A bone opposite to its rest direction has no shortest arc: any half turn will do.
    arcs[1:, 1:] += half_turn_axis * (arcs[0, 1:] < _TINY)
    arcs /= np.sqrt(np.einsum("cjt,cjt->jt", arcs, arcs))

    arcs32 = arcs.astype(np.float32)
    (aw, ax, ay, az), (bw, bx, by, bz) = arcs32[:, previous], arcs32[:, 1:]
    w = aw * bw + ax * bx + ay * by + az * bz
    x = aw * bx - ax * bw - ay * bz + az * by
    y = aw * by + ax * bz - ay * bw - az * bx
    z = aw * bz - ax * by + ay * bx - az * bw
    xy, zw, zz = x * y, z * w, z * z
    first = (0.5 - y * y - zz, xy + zw, x * z - y * w)
    second = (xy - zw, 0.5 - x * x - zz, y * z + x * w)
    return 2 * np.array(first + second)


@cache
def _arc_tables(skeleton: Skeleton) -> tuple[Floats, Floats, Floats, list[int]]:
    rest = skeleton.rest_directions
    cross = np.array([np.cross(rest, axis).T for axis in np.eye(3)])
    previous = [0] * (skeleton.joint_count - 1)
    for chain in skeleton.chains:
        for before, joint in pairwise(chain[1:]):
            previous[joint - 1] = before
    return rest.T[..., None], cross[..., None], np.roll(rest.T, 1, axis=0)[..., None], previous


@cache
def _ancestry(skeleton: Skeleton) -> Floats:
    """[J, J - 1], 1 where the bone lies between the root and the joint."""
    table = np.eye(skeleton.joint_count)
    for joint, parent in enumerate(skeleton.parents[1:], start=1):
        table[joint] += table[parent]
    return table[:, 1:]
