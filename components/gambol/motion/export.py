"""Writing motions in the format that a suffix names."""

import logging
from collections.abc import Mapping
from pathlib import Path

from gambol.errors import InputError
from gambol.files import written_whole
from gambol.motion.formats import arrays, bvh
from gambol.motion.limits import MAX_FRAMES, MAX_VIDEO_FRAMES, check_fps, one_of
from gambol.motion.motion import Motion

log = logging.getLogger(__name__)

SUFFIXES = (".bvh", ".npy", ".csv", ".gif", ".mp4")
_VIDEOS = (".gif", ".mp4")


class Export:
    """One format and its options. Making it checks them, so make it before any slow work."""

    def __init__(self, suffix: str, *, fps: float | None = None, features: bool = False) -> None:
        self.suffix, self._fps, self._features = suffix.lower(), fps, features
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

    def at_file_rate(self, motion: Motion) -> Motion:
        # An array cannot record its rate, so by default it has its dataset's.
        fps = self._fps or (motion.skeleton.fps if self.suffix == ".npy" else motion.fps)
        limit = MAX_VIDEO_FRAMES if self.suffix in _VIDEOS else MAX_FRAMES
        if motion.seconds * fps > limit:
            raise InputError(
                f"{motion.seconds:.0f} s at {fps:g} fps is over the limit of {limit:,} frames for "
                f"{self.suffix}. Split the motion, or lower --fps."
            )
        return motion.resampled(fps)

    def write(self, clips: Mapping[str, Motion], path: Path) -> None:
        """Write named clips as one file, whole or not at all."""
        clips = {name: self.at_file_rate(motion) for name, motion in clips.items()}
        try:
            with written_whole(path) as draft:
                self._write(clips, draft)
        except OSError as error:
            reason = error.strerror or error
            raise InputError(f"Cannot write {path}: {reason}. Choose another place.") from error

    def _write(self, clips: Mapping[str, Motion], path: Path) -> None:
        (motion,) = clips.values()
        if self.suffix == ".npy":
            arrays.write_npy(motion.features() if self._features else motion.joints, path)
        elif self.suffix == ".csv":
            arrays.write_csv(motion, path)
        elif self.suffix == ".bvh":
            animation = motion.animation()
            bvh.write_bvh(bvh.own_hierarchy(animation.rig), animation, path)
        else:
            from gambol.motion.formats import video

            (video.write_gif if self.suffix == ".gif" else video.write_mp4)(motion, path)
