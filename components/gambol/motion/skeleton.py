"""The two skeletons that the public datasets use. Y is up and the body faces +Z."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]


@dataclass(frozen=True, kw_only=True)
class Skeleton:
    """A joint tree, with what its dataset's features assume about it.

    Bone j runs from the parent of joint j to j. Parents come before their children.
    """

    name: str
    joint_names: tuple[str, ...]
    chains: tuple[tuple[int, ...], ...]
    rest_axes: tuple[str, ...]
    """Each bone's direction in the features' rest pose, which is not a T-pose."""
    facing_joints: tuple[int, int, int, int]
    """Right hip, left hip, right shoulder, left shoulder."""
    contact_joints: tuple[int, int, int, int]
    """Ankle and toe of one foot, then of the other."""
    leg_bones: tuple[int, int]
    head: int
    fps: float
    unit_m: float
    """The length of the dataset's unit, in which its joints and features are stored."""
    contact_threshold: float
    """The squared step per frame, in dataset units, below which a foot is in contact."""
    bone_lengths_m: tuple[float, ...] | None
    """The body that features are scaled to. None keeps each clip's own."""

    @property
    def joint_count(self) -> int:
        return len(self.joint_names)

    @cached_property
    def parents(self) -> tuple[int, ...]:
        parent_of = {child: parent for chain in self.chains for parent, child in pairwise(chain)}
        return tuple(parent_of.get(joint, -1) for joint in range(self.joint_count))

    @cached_property
    def rest_directions(self) -> Floats:
        """[J - 1, 3] unit vectors, for bones 1 and up."""
        signs = np.array([float(axis[0] + "1") for axis in self.rest_axes])
        return signs[:, None] * np.eye(3)[["XYZ".index(axis[1]) for axis in self.rest_axes]]

    def bones(self, joints: Floats) -> Floats:
        """[..., J, 3] positions to [..., J - 1, 3] vectors, for bones 1 and up."""
        return joints[..., 1:, :] - joints[..., self.parents[1:], :]


def _pair(name: str) -> tuple[str, str]:
    return f"left_{name}", f"right_{name}"


def _kit_limbs(*names: str) -> tuple[str, ...]:
    # KIT labels the first limb of each pair "L", but its features put that limb at -X when the
    # body faces +Z, which is the body's right.
    return tuple(f"{side}_{name}" for side in ("right", "left") for name in names)


# fmt: off
HUMANML3D = Skeleton(
    name="humanml3d",
    joint_names=(
        "pelvis", *_pair("hip"), "spine1", *_pair("knee"), "spine2", *_pair("ankle"), "spine3",
        *_pair("foot"), "neck", *_pair("collar"), "head", *_pair("shoulder"), *_pair("elbow"),
        *_pair("wrist"),
    ),
    chains=(
        (0, 2, 5, 8, 11), (0, 1, 4, 7, 10), (0, 3, 6, 9, 12, 15),
        (9, 14, 17, 19, 21), (9, 13, 16, 18, 20),
    ),
    rest_axes=(
        "+X", "-X", "+Y", "-Y", "-Y", "+Y", "-Y", "-Y", "+Y", "+Z", "+Z",
        "+Y", "+X", "-X", "+Z", "-Y", "-Y", "-Y", "-Y", "-Y", "-Y",
    ),
    facing_joints=(2, 1, 17, 16),
    contact_joints=(7, 10, 8, 11),
    leg_bones=(5, 8),
    head=15,
    fps=20.0,
    unit_m=1.0,
    contact_threshold=0.002,
    bone_lengths_m=(
        0.10307, 0.10988, 0.13157, 0.39362, 0.39019, 0.14319, 0.43243, 0.42564, 0.05736, 0.14338,
        0.14942, 0.21936, 0.13749, 0.14338, 0.10304, 0.13161, 0.12298, 0.25684, 0.26309, 0.26601,
        0.26988,
    ),
)

KIT = Skeleton(
    name="kit",
    joint_names=(
        "pelvis", "spine1", "spine2", "neck", "head",
        *_kit_limbs("shoulder", "elbow", "wrist"),
        *_kit_limbs("hip", "knee", "ankle", "foot", "toe"),
    ),
    chains=(
        (0, 11, 12, 13, 14, 15), (0, 16, 17, 18, 19, 20), (0, 1, 2, 3, 4),
        (3, 5, 6, 7), (3, 8, 9, 10),
    ),
    rest_axes=(
        "+Y", "+Y", "+Y", "+Y", "+X", "-Y", "-Y", "-X", "-Y", "-Y",
        "+X", "-Y", "-Y", "+Z", "+Z", "-X", "-Y", "-Y", "+Z", "+Z",
    ),
    facing_joints=(11, 16, 5, 8),
    contact_joints=(19, 20, 14, 15),
    leg_bones=(17, 18),
    head=4,
    fps=12.5,
    unit_m=0.001,
    contact_threshold=0.05,
    bone_lengths_m=None,
)
# fmt: on

SKELETONS = {skeleton.name: skeleton for skeleton in (HUMANML3D, KIT)}
