"""The Motion type."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import numpy as np

from gambol.errors import InputError
from gambol.motion.features import features_to_joints, joints_to_features
from gambol.motion.skeleton import HUMANML3D, Floats, Skeleton


@dataclass(frozen=True, eq=False)
class Motion:
    """A body over time, in metres, Y up."""

    joints: Floats
    """[T, J, 3] world positions."""
    fps: float = HUMANML3D.fps
    skeleton: Skeleton = HUMANML3D
    rotations: Floats | None = None
    """[T, J, 4] local (w, x, y, z) quaternions from the T-pose, where they are known."""

    def __post_init__(self) -> None:
        joints = np.asarray(self.joints, dtype=np.float32)
        expected = (self.skeleton.joint_count, 3)
        if joints.shape[1:] != expected or not len(joints):
            raise InputError(f"Joints must be shaped (frames, {expected[0]}, 3): {joints.shape}.")
        if not np.isfinite(joints).all():
            raise InputError("The joints hold NaN or infinite values.")
        if not 0 < self.fps < np.inf:
            raise InputError(f"The frame rate must be above zero, not {self.fps}.")
        object.__setattr__(self, "joints", joints)

    def __len__(self) -> int:
        return len(self.joints)

    def __repr__(self) -> str:
        return f"Motion({len(self)} frames, {self.fps:g} fps, {self.skeleton.name})"

    @property
    def seconds(self) -> float:
        return len(self) / self.fps

    @classmethod
    def from_features(cls, features: Floats, skeleton: Skeleton) -> "Motion":
        return cls(features_to_joints(features, skeleton), skeleton.fps, skeleton)

    def features(self) -> Floats:
        """[T - 1, D] raw features, at the rate and in the units of the skeleton's dataset."""
        joints = self.resampled(self.skeleton.fps).joints
        if len(joints) < 2:
            raise InputError("Features describe steps between frames, so they need two frames.")
        return joints_to_features(joints, self.skeleton)

    def resampled(self, fps: float) -> "Motion":
        """The same movement, for the same time, at another frame rate."""
        if fps == self.fps:
            return self
        frames = np.arange(max(1, round(self.seconds * fps))) * (self.fps / fps)
        before = np.minimum(frames.astype(int), len(self) - 1)
        after = np.minimum(before + 1, len(self) - 1)
        share = (frames - before)[:, None, None]
        joints = (1 - share) * self.joints[before] + share * self.joints[after]
        return Motion(joints, fps, self.skeleton)
