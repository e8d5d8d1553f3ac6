"""The Motion type."""

from dataclasses import dataclass
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from gambol.errors import InputError
from gambol.motion import body
from gambol.motion.curves import sampled
from gambol.motion.features import features_to_joints, joints_to_features
from gambol.motion.ik import solve_rotations
from gambol.motion.rig import Animation, to_local, to_world
from gambol.motion.rotations import from_quaternions, to_quaternions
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
        if self.rotations is not None and self.rotations.shape != (*joints.shape[:2], 4):
            raise InputError(f"Each joint needs one quaternion a frame: {self.rotations.shape}.")
        object.__setattr__(self, "joints", joints)

    def __len__(self) -> int:
        return len(self.joints)

    def __getitem__(self, frames: slice) -> "Motion":
        rotations = None if self.rotations is None else self.rotations[frames]
        return Motion(self.joints[frames], self.fps, self.skeleton, rotations)

    def __repr__(self) -> str:
        return f"Motion({len(self)} frames, {self.fps:g} fps, {self.skeleton.name})"

    @property
    def seconds(self) -> float:
        return len(self) / self.fps

    @classmethod
    def load(cls, path: str | PathLike[str], **options: Any) -> "Motion":
        """Read a file whose suffix names its format. The options are the fields of `Reading`."""
        # Imported by name, here and below, so that no stage is fingerprinted with the file formats.
        return import_module("gambol.motion.reading").Reading(**options).read_one(Path(path))

    def save(self, path: str | PathLike[str], **options: Any) -> Path:
        """Write a file whose suffix names its format. The options are the fields of `Export`."""
        path = Path(path)
        export = import_module("gambol.motion.export").Export(path.suffix, **options)
        export.write([(path.stem, export.prepare(self)[0])], path)
        return path

    @classmethod
    def from_animation(cls, animation: Animation, skeleton: Skeleton) -> "Motion":
        return cls(
            animation.positions, animation.fps, skeleton, to_quaternions(animation.rotations)
        )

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
        rotations = None
        if self.rotations is not None:
            steady = to_quaternions(from_quaternions(self.rotations))
            rotations = sampled(steady, frames)
            rotations /= np.linalg.norm(rotations, axis=-1, keepdims=True)
        return Motion(sampled(self.joints, frames), fps, self.skeleton, rotations)

    def animation(self) -> Animation:
        """The motion on a rigid T-posed rig of its own proportions. Solves unknown rotations."""
        parents = self.skeleton.parents
        if self.rotations is None:
            world = solve_rotations(self.joints, self.skeleton, self.fps)
        else:
            world = to_world(from_quaternions(self.rotations), parents)
        rig = body.own_rig(body.fitted_offsets(self.joints, world, self.skeleton), self.skeleton)
        return body.animated(rig, to_local(world, parents), self.joints[:, 0], self.fps)

    def foot_locked(self) -> "Motion":
        """The motion with rigid bones, and planted feet that neither slide, sink nor hover."""
        from gambol.motion.foot_lock import lock_feet

        return Motion.from_animation(lock_feet(self.animation(), self.skeleton), self.skeleton)
