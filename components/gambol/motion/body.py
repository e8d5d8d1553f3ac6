"""Gambol's own rig: an upright T-pose facing +Z, with the standard humanoid bone names."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from gambol.motion.rig import Animation, Rig
from gambol.motion.rotations import length, turn
from gambol.motion.skeleton import Floats, Skeleton

SIDES = {"left": 1, "right": -1}
"""The sign of X on each side of the T-pose."""

# Each joint's bone name and its offset in metres, on the left side.
_T_POSE = {
    "pelvis": ("Hips", (0, 0, 0)),
    "spine1": ("Spine", (0, 0.127, -0.033)),
    "spine2": ("Spine1", (0, 0.14, 0.028)),
    "spine3": ("Spine2", (0, 0.057, 0.005)),
    "neck": ("Neck", (0, 0.218, -0.022)),
    "head": ("Head", (0, 0.087, 0.055)),
    "collar": ("Shoulder", (0.077, 0.116, -0.016)),
    "shoulder": ("Arm", (0.127, 0, 0)),
    "elbow": ("ForeArm", (0.26, 0, 0)),
    "wrist": ("Hand", (0.268, 0, 0)),
    "hip": ("UpLeg", (0.062, -0.086, 0)),
    "knee": ("Leg", (0, -0.392, 0)),
    "ankle": ("Foot", (0, -0.429, 0)),
    "foot": ("ToeBase", (0, -0.055, 0.135)),
    "toe": ("ToeEnd", (0, 0, 0.06)),
}
_STRAIGHT_SPINE = {"spine1": 0.1, "spine2": 0.15, "neck": 0.27, "head": 0.12}


@dataclass(frozen=True)
class Limb:
    """Three joints with a hinge in the middle."""

    is_leg: bool
    side: int
    top: int
    hinge: int
    end: int
    tip: int
    """A leg's last joint, or an arm's wrist."""


def part(joint_name: str) -> str:
    """A joint's name without its side."""
    return joint_name.rpartition("_")[2]


@cache
def limbs(skeleton: Skeleton) -> tuple[Limb, ...]:
    """The left leg, right leg, left arm and right arm."""
    found = []
    for top in ("hip", "shoulder"):
        for side, sign in SIDES.items():
            joint = skeleton.joint_names.index(f"{side}_{top}")
            chain = next(chain for chain in skeleton.chains if joint in chain)
            hinge, end = chain[chain.index(joint) + 1 :][:2]
            found.append(Limb(top == "hip", sign, joint, hinge, end, chain[-1]))
    return tuple(found)


def legs(skeleton: Skeleton) -> tuple[Limb, ...]:
    return limbs(skeleton)[:2]


def leg_joints(skeleton: Skeleton) -> NDArray[np.integer]:
    """[2, 3]: the hip, knee and ankle of the left leg and of the right."""
    return np.array([(leg.top, leg.hinge, leg.end) for leg in legs(skeleton)])


def leg_length(joints: Floats, skeleton: Skeleton) -> float:
    return float(length(np.diff(joints[:, leg_joints(skeleton)], axis=2)).sum(-1).mean())


def mirrored(joints: Floats, skeleton: Skeleton) -> Floats:
    """[T, J, 3] reflected in X, with the left and right joints swapped."""
    other = {"left": "right", "right": "left"}
    names = ("_".join(other.get(word, word) for word in n.split("_")) for n in skeleton.joint_names)
    twins = [skeleton.joint_names.index(name) for name in names]
    return joints[:, twins] * np.array([-1, 1, 1], joints.dtype)


def chest(skeleton: Skeleton) -> int:
    """The joint that carries the arms."""
    return skeleton.chains[-1][0]


def children(parents: Sequence[int], joint: int) -> list[int]:
    return [child for child, parent in enumerate(parents) if parent == joint]


@cache
def bone_names(skeleton: Skeleton) -> tuple[str, ...]:
    return tuple(
        name.rpartition("_")[0].title() + _T_POSE[part(name)][0] for name in skeleton.joint_names
    )


def standard_offsets(skeleton: Skeleton) -> Floats:
    """[J, 3] from each joint's parent, for an average adult in the T-pose."""
    offsets = np.array([_T_POSE[part(name)][1] for name in skeleton.joint_names], dtype=float)
    offsets[[name.startswith("right") for name in skeleton.joint_names], 0] *= -1
    if "spine3" not in skeleton.joint_names:
        for name, height in _STRAIGHT_SPINE.items():
            offsets[skeleton.joint_names.index(name)] = (0, height, 0)
    return offsets


def fitted_offsets(joints: Floats, world_rotations: Floats, skeleton: Skeleton) -> Floats:
    """[J, 3]: the rigid bones that come nearest to the joints under these rotations."""
    local = turn(world_rotations[:, skeleton.parents[1:]].mT, skeleton.bones(joints))
    return np.concatenate([np.zeros((1, 3)), local.mean(0)])


def own_rig(offsets: Floats, skeleton: Skeleton) -> Rig:
    count = skeleton.joint_count
    movable = tuple(joint == 0 for joint in range(count))
    unturned = np.tile(np.eye(3), (count, 1, 1))
    return Rig(bone_names(skeleton), skeleton.parents, offsets, unturned, movable)


def animated(rig: Rig, rotations: Floats, hips: Floats, fps: float) -> Animation:
    """Our own rig, with [T, J, 3, 3] local rotations and [T, 3] travel on the hips."""
    translations = np.tile(rig.offsets, (len(hips), 1, 1))
    translations[:, 0] = hips
    return Animation(rig, rotations, translations, fps)
