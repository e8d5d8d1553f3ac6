"""The checks that reading and writing share."""

from collections.abc import Collection, Iterable
from pathlib import Path

from gambol.errors import InputError

FPS_RANGE = (1, 1000)
MAX_GIF_FPS = 50
"""Browsers slow down a GIF that is any faster."""
MAX_FRAMES = 100_000
MAX_VIDEO_FRAMES = 10_000
MAX_BONES = 2000
MAX_BONE_FRAMES = 5_000_000
MAX_FILE_BYTES = 256 << 20
MAX_BVH_BYTES = 2048 << 20
MAX_BVH_FRAMES = 500_000
"""A BVH is read a block at a time, so only its body's 22 joints have to fit in memory."""

MOTION_SUFFIXES = (".npy", ".npz", ".bvh", ".glb", ".fbx")
PICKLE_SUFFIXES = (".pkl", ".pickle", ".pt")


def one_of(choices: Iterable[str]) -> str:
    *others, last = choices
    return f"{', '.join(others)} or {last}" if others else last


def check_fps(fps: float, name: str) -> None:
    low, high = FPS_RANGE
    if not low <= fps <= high:
        raise InputError(f"{name} is {fps:g}. Give {low} to {high} frames a second.")


def check_animation_size(frames: int, bones: int, path: Path) -> None:
    if frames * bones > MAX_BONE_FRAMES:
        raise InputError(
            f"{path} has {frames:,} frames of {bones} bones, over the limit of "
            f"{MAX_BONE_FRAMES:,} in all. Split it."
        )


def check_file(path: Path, suffixes: Collection[str]) -> None:
    try:
        size = path.stat().st_size
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    if path.is_dir() or path.suffix.lower() not in suffixes:
        raise InputError(f"Cannot read {path}. Give a {one_of(suffixes)} file.")
    if not size:
        raise InputError(f"{path} is empty. Export it again.")
    limit = MAX_BVH_BYTES if path.suffix.lower() == ".bvh" else MAX_FILE_BYTES
    if size > limit:
        raise InputError(f"{path} is over the limit of {limit >> 20:,} MB. Split it.")
