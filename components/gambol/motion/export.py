"""Writing motions in the format that a suffix names."""

import logging
import re
from collections.abc import Sequence
from os import PathLike
from pathlib import Path

from gambol.errors import InputError
from gambol.files import written_whole
from gambol.motion import cycles
from gambol.motion.characters import BvhCharacter, Clips, SkinnedCharacter, animated_mannequin
from gambol.motion.formats import arrays, bvh, fbx, smpl
from gambol.motion.limits import (
    MAX_FRAMES,
    MAX_GIF_FPS,
    MAX_VIDEO_FRAMES,
    check_file,
    check_fps,
    one_of,
)
from gambol.motion.motion import Motion

log = logging.getLogger(__name__)

SUFFIXES = (".glb", ".bvh", ".fbx", ".npy", ".npz", ".csv", ".gif", ".mp4")
_SCENES, _VIDEOS = (".glb", ".fbx"), (".gif", ".mp4")
_MAX_LABEL_BYTES = 80


def slug(label: str) -> str:
    """A prompt as part of a file's name."""
    words = "-".join(re.findall(r"[^\W_]+", label.lower()))
    return words.encode()[:_MAX_LABEL_BYTES].decode(errors="ignore")


class Export:
    """One format and its options. Making it checks them, so make it before any slow work.

    Args:
        fps: By default the motion's own rate, and for .npy its dataset's.
        features: Write features, not joints, to .npy.
        rig: A .bvh for a .bvh, or a skinned .glb or .fbx for either of those.
        bone_map: A JSON file of bone names, for a rig whose own are not recognised.
        loop: Keep whole cycles and close the seam.
        in_place: Take out the travel.
    """

    def __init__(
        self,
        suffix: str,
        *,
        fps: float | None = None,
        features: bool = False,
        rig: str | PathLike[str] | None = None,
        bone_map: str | PathLike[str] | None = None,
        foot_lock: bool = False,
        loop: bool = False,
        in_place: bool = False,
    ) -> None:
        self.suffix, self._fps, self._features = suffix.lower(), fps, features
        self._foot_lock, self._loop, self._in_place = foot_lock, loop, in_place
        self.holds_many = self.suffix in _SCENES
        self._inputs = [Path(file) for file in (rig, bone_map) if file]
        if self.suffix not in SUFFIXES:
            raise InputError(f"Cannot write {suffix!r} files. End the name in {one_of(SUFFIXES)}.")
        if fps is not None:
            check_fps(fps, "--fps")
        if features and self.suffix != ".npy":
            raise InputError(f"Features go in a .npy file, not {suffix}. Drop --features.")
        if features and fps is not None:
            raise InputError("Features are defined at their dataset's frame rate. Drop --fps.")
        if self.suffix == ".mp4":
            from gambol.motion.formats.video import find_ffmpeg

            find_ffmpeg()
        if self.suffix == ".fbx":
            fbx.find_blender()
        self._character = self._read_rig(Path(rig), bone_map) if rig else None

    def _read_rig(
        self, rig: Path, bone_map: str | PathLike[str] | None
    ) -> BvhCharacter | SkinnedCharacter:
        check_file(rig, (".bvh", *_SCENES))
        fitting = _SCENES if rig.suffix.lower() in _SCENES else (".bvh",)
        if self.suffix not in fitting:
            raise InputError(f"--rig {rig} gives {one_of(fitting)}, not {self.suffix}. Rename OUT.")
        kind = SkinnedCharacter if self.holds_many else BvhCharacter
        return kind(rig, Path(bone_map) if bone_map else None)

    def prepare(self, motion: Motion) -> tuple[Motion, dict[str, float]]:
        """The motion as the file will hold it, and the speed that `in_place` took out."""
        # An array cannot record its rate, so by default it has its dataset's.
        fps = self._fps or (motion.skeleton.fps if self.suffix == ".npy" else motion.fps)
        if self.suffix == ".gif" and fps > MAX_GIF_FPS:
            log.info("A GIF plays at most %d frames a second, so it has that rate.", MAX_GIF_FPS)
            fps = MAX_GIF_FPS
        limit = MAX_VIDEO_FRAMES if self.suffix in _VIDEOS else MAX_FRAMES
        if motion.seconds * fps > limit:
            raise InputError(
                f"{motion.seconds:.0f} s at {fps:g} fps is over the limit of {limit:,} frames for "
                f"{self.suffix}. Split the motion, or lower --fps."
            )
        motion, speeds = motion.resampled(fps), {}
        if self._foot_lock:
            motion = motion.foot_locked()
        if self._loop:
            motion = cycles.looped(motion)
        if self._in_place:
            motion, speed = cycles.in_place(motion, is_loop=self._loop)
            speeds["speed_m_s"], unit = round(speed, 3), "m/s"
            if self._character:
                speed *= self._character.binding.stride_scale(motion)
                speeds["rig_units_per_s"], unit = round(speed, 3), "of its own units a second"
            log.info("Took out the travel. Move the character at %.2f %s.", speed, unit)
        # Keyframes and features span the step into the closing frame. Lists of frames repeat it.
        if self._loop and not (self._features or self.suffix in (".bvh", *_SCENES)):
            motion = motion[:-1]
        return motion, speeds

    def check_place(self, path: Path, inputs: Sequence[Path] = ()) -> None:
        """Refuse a path that is a folder, the rig, or one of the other inputs."""
        try:
            place = path.resolve()
            files = [file for file in (*inputs, *self._inputs) if file.exists()]
            is_input, is_folder = place.exists() and any(map(place.samefile, files)), place.is_dir()
        except OSError as error:
            raise InputError(f"Cannot write {path}: {error.strerror}. Rename it.") from error
        if is_input or is_folder:
            taken_by = "one of the input files" if is_input else "a folder"
            raise InputError(
                f"{path} is {taken_by}, and is never overwritten. Choose another name."
            )

    def write(self, clips: Clips, path: Path) -> None:
        """Write named, prepared motions as one file, whole or not at all."""
        self.check_place(path)
        try:
            with written_whole(path) as draft:
                if self.holds_many:
                    self._write_scene(clips, draft)
                else:
                    ((_, motion),) = clips
                    self._write_clip(motion, draft)
        except OSError as error:
            reason = error.strerror or error
            raise InputError(f"Cannot write {path}: {reason}. Choose another place.") from error

    def _write_scene(self, clips: Clips, path: Path) -> None:
        own = self._character
        glb = (
            own.animated(clips) if isinstance(own, SkinnedCharacter) else animated_mannequin(clips)
        )
        if self.suffix == ".fbx":
            fbx.write_fbx(glb, clips[0][1].fps, path)
        else:
            glb.write(path)

    def _write_clip(self, motion: Motion, path: Path) -> None:
        if self.suffix == ".npy":
            arrays.write_npy(motion.features() if self._features else motion.joints, path)
        elif self.suffix == ".npz":
            smpl.write_npz(motion, path)
        elif self.suffix == ".csv":
            arrays.write_csv(motion, path)
        elif isinstance(self._character, BvhCharacter):
            self._character.write(motion, path)
        elif self.suffix == ".bvh":
            animation = motion.animation()
            hierarchy = bvh.own_hierarchy(animation.rig)
            bvh.write_bvh(hierarchy, animation.on(hierarchy.rig), path)
        else:
            from gambol.motion.formats import video

            (video.write_gif if self.suffix == ".gif" else video.write_mp4)(motion, path)
