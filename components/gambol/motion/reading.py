"""Reading motions from a user's file."""

import logging
from contextlib import suppress
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from gambol.errors import InputError
from gambol.motion import axes, body
from gambol.motion.characters import read_armature
from gambol.motion.formats import arrays, smpl
from gambol.motion.formats.bvh import read_bvh
from gambol.motion.limits import check_file, check_fps, one_of
from gambol.motion.motion import Motion
from gambol.motion.npy import read_npy
from gambol.motion.retarget import STANDARD_LEG_M, Binding
from gambol.motion.rig import Animation
from gambol.motion.skeleton import HUMANML3D, SKELETONS, Floats, Skeleton

log = logging.getLogger(__name__)

SUFFIXES = (".npy", ".npz", ".bvh", ".glb", ".fbx")
UNITS = {"m": "metres", "cm": "centimetres", "mm": "millimetres"}


@dataclass(frozen=True, kw_only=True)
class Reading:
    """What a file cannot say for itself, or says wrongly."""

    fps: float | None = None
    units: str | None = None
    """m, cm or mm. By default, whichever gives the legs a human length."""
    up: str | None = None
    """y or z. By default, whichever the body stands along."""
    index: int | None = None
    """One clip of several, counted from 0."""
    mean: str | PathLike[str] | None = None
    std: str | PathLike[str] | None = None
    """The .npy files that features were normalised with."""
    bone_map: str | PathLike[str] | None = None
    """A JSON file of bone names, for a rig whose own are not recognised."""

    def __post_init__(self) -> None:
        if self.fps is not None:
            check_fps(self.fps, "--input-fps")
        for option, value, choices in (("--units", self.units, UNITS), ("--up", self.up, "yz")):
            if value is not None and value not in list(choices):
                raise InputError(f"{option} cannot be {value!r}. Use {one_of(choices)}.")

    def read_one(self, path: Path) -> Motion:
        motions = self.read(path)
        if len(motions) > 1:
            raise InputError(f"{path} holds {len(motions)} clips. Choose one by its index, from 0.")
        return motions[0]

    def read(self, path: Path) -> list[Motion]:
        """Every clip in the file, or the one at `index`."""
        check_file(path, SUFFIXES)
        readers = {".npy": self._read_npy, ".npz": self._read_npz}
        motions = readers.get(path.suffix.lower(), self._read_rig)(path)
        if self.index is None:
            return motions
        if not 0 <= self.index < len(motions):
            raise InputError(f"{path} has clips 0 to {len(motions) - 1}, not {self.index}.")
        return [motions[self.index]]

    def _read_npy(self, path: Path) -> list[Motion]:
        array = read_npy(path)
        if arrays.holds_features(array):
            mean, std = (Path(file) if file else None for file in (self.mean, self.std))
            clips, skeleton = arrays.joints_from_features(array, path, mean, std)
        else:
            clips, skeleton = arrays.as_joints(array, path)
            joints = clips.reshape(-1, *clips.shape[2:])
            clips = self._in_metres_y_up(joints, skeleton, path).reshape(clips.shape)
        return [Motion(clip, self.fps or skeleton.fps, skeleton) for clip in clips]

    def _in_metres_y_up(self, joints: Floats, skeleton: Skeleton, path: Path) -> Floats:
        try:
            unit = UNITS[self.units] if self.units else axes.unit_of(joints, skeleton)
        except InputError as error:
            raise InputError(f"{path}: {error}") from error
        if unit != "metres":
            log.info("%s was read as %s. To override that, give --units.", path, unit)
            joints = joints * axes.UNITS_M[unit]
        if self.up == "z" or (self.up is None and axes.is_z_up(joints, skeleton)):
            log.info("%s was read as Z up. To override that, give --up.", path)
            joints = axes.z_up_to_y_up(joints)
        return joints

    def _read_npz(self, path: Path) -> list[Motion]:
        motion = smpl.read_npz(path)
        joints = self._in_metres_y_up(motion.joints, motion.skeleton, path)
        return [Motion(joints, self.fps or motion.fps)]

    def _read_rig(self, path: Path) -> list[Motion]:
        clips = [read_bvh(path)[1]] if path.suffix.lower() == ".bvh" else read_armature(path).clips
        if not any(map(len, clips)):
            raise InputError(f"{path} holds no animation. To put a motion on it, give it as --rig.")
        return [self._from_animation(clip, path) for clip in clips]

    def _from_animation(self, whole: Animation, path: Path) -> Motion:
        fps = self.fps or whole.fps
        check_fps(fps, f"Without --input-fps, the frame rate of {path}")
        animation = whole.without_lead_pose()
        if len(animation) < len(whole):
            log.info("%s jumps after its first frame, a rest pose, which was left out.", path)
        names = animation.rig.names
        for skeleton in SKELETONS.values():
            own = body.bone_names(skeleton)
            # Gambol's own rig, perhaps under a file's root nodes, needs no folding.
            if set(own) == set(names[-len(own) :]):
                joints = animation.positions[:, [names.index(name) for name in own]]
                with suppress(InputError):
                    return Motion(self._in_metres_y_up(joints, skeleton, path), fps, skeleton)

        binding = Binding(animation, path, Path(self.bone_map) if self.bone_map else None)
        joints = binding.fold(animation)
        # Rigs come in inches and stranger units too, which would pass for a child in centimetres.
        legs_m = [binding.leg_length * unit_m for unit_m in axes.UNITS_M.values()]
        if not self.units and not any(0.55 < leg_m < 1.2 for leg_m in legs_m):
            log.info("%s has no known unit, so it was scaled to an adult. See --units.", path)
            joints *= STANDARD_LEG_M / binding.leg_length
        joints = self._in_metres_y_up(joints, HUMANML3D, path)
        joints[..., 1] -= joints[..., 1].min()
        return Motion(joints, fps)
