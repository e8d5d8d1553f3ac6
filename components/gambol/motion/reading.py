"""Reading motions from a user's file."""

import logging
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain
from os import PathLike
from pathlib import Path

import numpy as np

from gambol.errors import InputError
from gambol.motion import axes, body
from gambol.motion.characters import read_armature
from gambol.motion.formats import arrays, smpl
from gambol.motion.formats.bvh import open_bvh
from gambol.motion.formats.npz import Archive
from gambol.motion.limits import MOTION_SUFFIXES, PICKLE_SUFFIXES, check_file, check_fps, one_of
from gambol.motion.motion import Motion
from gambol.motion.npy import read_npy
from gambol.motion.retarget import STANDARD_LEG_M, Binding
from gambol.motion.rig import Animation
from gambol.motion.skeleton import HUMANML3D, SKELETONS, Floats, Skeleton

log = logging.getLogger(__name__)

UNITS = {"m": "metres", "cm": "centimetres", "mm": "millimetres"}
_SURVEYED_FRAMES = 2000


@dataclass
class Take:
    """What one file held."""

    path: Path
    motions: list[Motion] = field(default_factory=list)
    inferred: list[str] = field(default_factory=list)
    """Each guess that was made, worded to follow the file's name."""
    warnings: list[str] = field(default_factory=list)
    """What was left out of a damaged file."""


@dataclass(frozen=True, kw_only=True)
class Reading:
    """What a file cannot say for itself, or says wrongly."""

    fps: float | None = None
    units: str | None = None
    """m, cm or mm. By default, arrays get whichever gives the legs a human length, and rigs are
    scaled to Gambol's body."""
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
        """Every clip in the file, or the one at `index`. Logs what was inferred."""
        take = self.take(path)
        for level, notes in ((logging.INFO, take.inferred), (logging.WARNING, take.warnings)):
            for note in dict.fromkeys(notes):
                log.log(level, "%s %s", path, note)
        if self.index is None:
            return take.motions
        if not 0 <= self.index < len(take.motions):
            raise InputError(f"{path} has clips 0 to {len(take.motions) - 1}, not {self.index}.")
        return [take.motions[self.index]]

    def take(self, path: Path) -> Take:
        """Every clip in the file, with nothing logged."""
        take, suffix = Take(path), path.suffix.lower()
        if suffix in PICKLE_SUFFIXES:
            raise InputError(
                f"{path} is pickled, and could run code, so it was not opened. Save its arrays "
                "with numpy.save or numpy.savez."
            )
        check_file(path, MOTION_SUFFIXES)
        if suffix == ".npy":
            self._add_array(take, read_npy(path))
        elif suffix == ".npz":
            self._add_archive(take, Archive(path))
        elif suffix == ".bvh":
            with open_bvh(path) as bvh:
                self._add_animation(take, bvh.blocks())
            take.warnings += bvh.warnings
        else:
            for clip in read_armature(path).clips:
                self._add_animation(take, iter([clip]))
        if not take.motions:
            raise InputError(f"{path} holds no animation. To put a motion on it, give it as --rig.")
        return take

    def _add_array(self, take: Take, array: Floats, stated_fps: float | None = None) -> None:
        array = arrays.frames_first(array)
        if arrays.holds_motion_x_poses(array):
            fps = self._rate(take, stated_fps, arrays.MOTION_X_FPS)
            for clip in array.reshape(-1, *array.shape[-2:]):
                self._add_posed(take, smpl.motion_x_joints(clip), fps)
        elif arrays.holds_features(array):
            mean, std = (Path(file) if file else None for file in (self.mean, self.std))
            clips, skeleton, usual_fps = arrays.joints_from_features(array, take.path, mean, std)
            fps = self._rate(take, stated_fps, usual_fps)
            take.motions += [Motion(clip, fps, skeleton) for clip in clips]
        else:
            clips, skeleton = arrays.as_joints(array, take.path)
            joints = self._in_metres(take, clips.reshape(-1, *clips.shape[2:]), skeleton)
            arrays.check_bones(clips, skeleton, take.path)
            clips = self._y_up(take, joints, skeleton).reshape(clips.shape)
            fps = self._rate(take, stated_fps, skeleton.fps)
            take.motions += [Motion(clip, fps, skeleton) for clip in clips]

    def _add_archive(self, take: Take, archive: Archive) -> None:
        stated_fps = None if self.fps else archive.fps()
        if (array := archive.numbers(*arrays.KEYS)) is not None:
            self._add_array(take, array, stated_fps)
            return
        joints = smpl.archive_joints(archive)
        fps = self._rate(take, stated_fps, arrays.MOTION_X_FPS)
        self._add_posed(take, joints, fps, known_up="z" if smpl.is_amass(archive) else None)

    def _add_posed(
        self, take: Take, joints: Floats, fps: float, known_up: str | None = None
    ) -> None:
        take.inferred.append("holds SMPL poses, which were put on a body of average shape.")
        joints = _on_floor(self._y_up(take, joints, HUMANML3D, known_up))
        take.motions.append(Motion(joints, fps))

    def _add_animation(self, take: Take, blocks: Iterator[Animation]) -> None:
        """`blocks` are the parts of one clip, in order. The first shows what the rig is like."""
        whole = next(blocks, None)
        if not whole:
            return
        fps = self.fps or whole.fps
        check_fps(fps, f"Without --input-fps, the frame rate of {take.path}")
        first = whole.without_lead_pose()
        if len(first) < len(whole):
            take.inferred.append("jumps after its first frame, a rest pose, which was left out.")
        blocks = chain([first], blocks)
        if own := _own_rig(first):
            skeleton, bones = own
            joints = np.concatenate([block.positions[:, bones] for block in blocks], dtype="f4")
            joints = self._y_up(take, self._in_metres(take, joints, skeleton), skeleton)
            take.motions.append(Motion(joints, fps, skeleton))
            return

        binding = Binding(first, take.path, Path(self.bone_map) if self.bone_map else None)
        if binding.is_four_legged:
            raise InputError(f"{take.path} stands on four legs. Gambol reads people only.")
        if binding.by_shape:
            take.inferred.append(
                "has unknown bone names, so its limbs were found by their shape. To override "
                "that, give --bone-map."
            )
        scale = self._rig_scale(take, binding.leg_length)
        joints = np.concatenate([(binding.fold(block) * scale).astype("f4") for block in blocks])
        take.inferred.append(f"was read at {fps:g} fps. To override that, give --input-fps.")
        take.motions.append(Motion(_on_floor(self._y_up(take, joints, HUMANML3D)), fps))

    def _rig_scale(self, take: Take, leg_length: float) -> float:
        if self.units:
            return axes.UNITS_M[UNITS[self.units]]
        # Rigs come in inches and stranger units too, which would pass for a child in centimetres.
        units = [name for name, m in axes.UNITS_M.items() if 0.55 < leg_length * m < 1.2]
        take.inferred.append(
            f"{f'is in {units[0]}' if units else 'has no known unit'}, and was scaled to Gambol's "
            "body. To keep its own size, give --units."
        )
        return STANDARD_LEG_M / leg_length

    def _rate(self, take: Take, stated: float | None, usual: float) -> float:
        if not self.fps and not stated:
            take.inferred.append(
                f"states no rate, and was read at {usual:g} fps. To override that, give "
                "--input-fps."
            )
        return self.fps or stated or usual

    def _in_metres(self, take: Take, joints: Floats, skeleton: Skeleton) -> Floats:
        try:
            unit = UNITS[self.units] if self.units else axes.unit_of(_survey(joints), skeleton)
        except InputError as error:
            raise InputError(f"{take.path}: {error}") from error
        if unit == "metres":
            return joints
        if not self.units:
            take.inferred.append(f"was read as {unit}. To override that, give --units.")
        return joints * axes.UNITS_M[unit]

    def _y_up(
        self, take: Take, joints: Floats, skeleton: Skeleton, known_up: str | None = None
    ) -> Floats:
        up = self.up or known_up or ("z" if axes.is_z_up(_survey(joints), skeleton) else "y")
        if up == "z":
            joints = axes.z_up_to_y_up(joints)
            if not self.up:
                take.inferred.append("was read as Z up. To override that, give --up.")
        if axes.is_upside_down(_survey(joints), skeleton):
            take.inferred.append("is upside down. If that is no handstand, save it with Y up.")
        return joints


def _own_rig(animation: Animation) -> tuple[Skeleton, list[int]] | None:
    """Gambol's own rig, perhaps under a file's root nodes, which needs no folding."""
    names = animation.rig.names
    for skeleton in SKELETONS.values():
        own = body.bone_names(skeleton)
        if set(own) == set(names[-len(own) :]):
            bones = [names.index(name) for name in own]
            with suppress(InputError):
                axes.unit_of(animation.positions[:, bones], skeleton)
                return skeleton, bones
    return None


def _survey(joints: Floats) -> Floats:
    return joints[:: len(joints) // _SURVEYED_FRAMES + 1]


def _on_floor(joints: Floats) -> Floats:
    joints[..., 1] -= joints[..., 1].min()
    return joints
