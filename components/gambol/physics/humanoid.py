"""The body's links, shapes and motors. Lengths are in metres, Y up, from the T-pose."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from gambol.errors import InputError
from gambol.motion import body
from gambol.motion.rig import Animation
from gambol.motion.rotations import X, Y, Z, about, to_rotation_vectors, turn
from gambol.motion.skeleton import HUMANML3D, Floats, Skeleton

SKELETON = HUMANML3D
CONTROL_HZ = 20
MASS_KG = 70.0
GRAVITY_M_S2 = 9.81
ASSIST_CAP = 0.3 * MASS_KG * GRAVITY_M_S2
"""The most that may push the pelvis, in newtons, and that may turn it, in newton metres."""
DAMPING_S = 0.06
"""Each joint's damping, as a multiple of its stiffness."""

_SOLE_RADIUS_M = 0.022
_HEEL_M, _HALF_FOOT_M, _TOES_M = 0.045, 0.028, 0.02


class Part(NamedTuple):
    axes: int
    """3 for a ball joint and 1 for a hinge."""
    stiffness_nm_rad: float
    limit_nm: float
    mass_share: float
    radius_m: float


# Shares of mass are an average adult's, with each hand in its forearm.
PARTS = {
    "pelvis": Part(0, 0, 0, 0.112, 0.085),
    "hip": Part(3, 700, 300, 0.1416, 0.06),
    "knee": Part(1, 600, 300, 0.0433, 0.042),
    "ankle": Part(3, 400, 180, 0.0137, _SOLE_RADIUS_M),
    "spine1": Part(3, 1200, 300, 0.09, 0.08),
    "spine2": Part(3, 1200, 300, 0.073, 0.08),
    "spine3": Part(3, 1000, 250, 0.12, 0.09),
    "neck": Part(3, 120, 50, 0.0694, 0.085),
    "collar": Part(3, 500, 120, 0.0198, 0.04),
    "shoulder": Part(3, 250, 100, 0.0271, 0.04),
    "elbow": Part(1, 150, 70, 0.0223, 0.032),
}
LINKS = {
    joint: PARTS[body.part(name)]
    for joint, name in enumerate(SKELETON.joint_names)
    if body.part(name) in PARTS
}
"""By joint. The other joints, which are the toes, wrists and head, ride on their parents."""
HINGES = {limb.hinge: X if limb.is_leg else -limb.side * Y for limb in body.limbs(SKELETON)}
ANGLES = [(joint, axis) for joint, link in LINKS.items() for axis in range(link.axes)]
"""The joint and axis of each angle. A ball joint's three are a rotation vector."""
_LOWERED = {arm.top: -arm.side * np.radians(50) for arm in body.limbs(SKELETON)[2:]}
NEUTRAL = about(Z, np.array([_LOWERED.get(joint, 0) for joint in range(SKELETON.joint_count)]))
"""Each joint's rotation at zero angles. The arms are half lowered, to the middle of their range."""
_AXES = np.array(
    [
        np.kron(np.eye(SKELETON.joint_count)[joint], HINGES.get(joint, np.eye(3)[axis]))
        for joint, axis in ANGLES
    ]
)
"""Takes angles to every joint's rotation vector, laid end to end."""


class Capsule(NamedTuple):
    joint: int
    ends: Floats
    """[2, 3] in the joint's axes."""
    radius_m: float
    mass_kg: float


@dataclass(frozen=True)
class Poses:
    """N poses, of one body over time or of many bodies at once."""

    root: Floats
    """[N, 3] the pelvis in the world."""
    turn: Floats
    """[N, 3, 3] the pelvis's rotation."""
    angles: Floats
    """[N, len(ANGLES)] in radians."""

    def __getitem__(self, which: slice | NDArray) -> "Poses":
        return Poses(self.root[which], self.turn[which], self.angles[which])


def check_skeleton(skeleton: Skeleton) -> None:
    if skeleton != SKELETON:
        raise InputError(
            f"The simulated body has HumanML3D's {SKELETON.joint_count} joints, and this motion "
            f"has the {skeleton.joint_count} of {skeleton.name}. Leave physics out."
        )


def angles_of(local: Floats) -> Floats:
    """[N, J, 3, 3] local rotations to the nearest angles that the joints allow."""
    return to_rotation_vectors(NEUTRAL.mT @ local).reshape(len(local), -1) @ _AXES.T


class Humanoid:
    def __init__(self, offsets: Floats | list[list[float]]) -> None:
        """`offsets` is [J, 3]: each joint from its parent."""
        self.offsets = np.array(offsets, float)
        self.rig = body.own_rig(self.offsets, SKELETON)
        self.leg_m = body.leg_length(self.rig.at_rest().positions, SKELETON)

    def animation(self, poses: Poses) -> Animation:
        # SciPy's conversion is the quicker, and this runs at every simulated step.
        turns = Rotation.from_rotvec((poses.angles @ _AXES).reshape(-1, 3)).as_matrix()
        local = NEUTRAL @ turns.reshape(len(poses.angles), -1, 3, 3)
        local[:, 0] = poses.turn
        return body.animated(self.rig, local, poses.root, CONTROL_HZ)

    @cached_property
    def capsules(self) -> list[Capsule]:
        return [
            Capsule(joint, ends, link.radius_m, MASS_KG * link.mass_share / len(shapes))
            for joint, link in LINKS.items()
            for shapes in [self._shapes(joint)]
            for ends in shapes
        ]

    def capsule_ends(self, animation: Animation) -> Floats:
        """[N, capsules, 2, 3] in the world."""
        joints = [capsule.joint for capsule in self.capsules]
        ends = np.array([capsule.ends for capsule in self.capsules])
        return animation.positions[:, joints, None] + ends @ animation.world_rotations[:, joints].mT

    def clearances_m(self, animation: Animation) -> Floats:
        """[N, capsules, 2]: how far the surface at each end is above the floor."""
        radii = np.array([capsule.radius_m for capsule in self.capsules])
        return self.capsule_ends(animation)[..., 1] - radii[:, None]

    def lowest_m(self, animation: Animation) -> Floats:
        return self.clearances_m(animation).min((1, 2))

    def heels(self, animation: Animation) -> Floats:
        """[N, 2, 3], the left one first."""
        legs = body.legs(SKELETON)
        ankles = [leg.end for leg in legs]
        heels = np.array([(0, self.offsets[leg.tip, 1], -_HEEL_M) for leg in legs])
        return animation.positions[:, ankles] + turn(animation.world_rotations[:, ankles], heels)

    def _shapes(self, joint: int) -> list[Floats]:
        """The ends of each of a link's capsules."""
        part = body.part(SKELETON.joint_names[joint])
        bone = self.offsets[body.children(SKELETON.parents, joint)[0]]
        if part == "ankle":
            sole = np.array([(0, bone[1], -_HEEL_M), bone + _TOES_M * Z])
            return [sole + side * _HALF_FOOT_M * X for side in (1, -1)]
        if part in ("pelvis", "spine1", "spine2", "spine3"):
            middle = 0.6 * bone * (0, 1, 1)
            return [np.array([middle + 0.06 * X, middle - 0.06 * X])]
        reach = {"neck": (0.9, 1.3), "elbow": (0.1, 1.3), "knee": (0.1, 0.85)}.get(part, (0.1, 0.9))
        return [np.outer(reach, bone)]
