"""Between a clip's own body and floor, and those of its skeleton's dataset."""

import numpy as np

from gambol.motion.poses import joints_to_poses
from gambol.motion.rotations import length, unit
from gambol.motion.skeleton import Floats, Skeleton


def with_bone_lengths(joints: Floats, lengths: Floats, skeleton: Skeleton) -> Floats:
    """The same root and bone directions. `lengths` is [J - 1], or [T, J - 1]."""
    bones, rebuilt = unit(skeleton.bones(joints)) * lengths[..., None], joints.copy()
    for joint, parent in enumerate(skeleton.parents[1:], start=1):
        rebuilt[:, joint] = rebuilt[:, parent] + bones[:, joint - 1]
    return rebuilt


class BodyFit:
    def __init__(self, joints: Floats, skeleton: Skeleton) -> None:
        self._skeleton, self.floor = skeleton, np.array([0, joints[..., 1].min(), 0])
        self._own = length(skeleton.bones(joints)).mean(0)
        self.standard_lengths = np.array(skeleton.bone_lengths_m or self._own)
        legs = np.array(skeleton.leg_bones) - 1
        self._scale = self.standard_lengths[legs].sum() / max(self._own[legs].sum(), 1e-6) or 1

    def standard(self, joints: Floats) -> Floats:
        scaled = (joints - self.floor) * self._scale
        return with_bone_lengths(scaled, self.standard_lengths, self._skeleton)

    def own(self, joints: Floats) -> Floats:
        return with_bone_lengths(joints / self._scale + self.floor, self._own, self._skeleton)


def standard_poses(joints: Floats, skeleton: Skeleton) -> Floats:
    """[T, J, 3] at the skeleton's frame rate, as a model reads them."""
    return joints_to_poses(BodyFit(joints, skeleton).standard(joints), skeleton)
