"""The checks that reading and writing share."""

from collections.abc import Collection, Iterable
from pathlib import Path

from gambol.errors import InputError

FPS_RANGE = (1, 1000)
MAX_FRAMES = 100_000
MAX_VIDEO_FRAMES = 10_000
MAX_FILE_BYTES = 256 << 20


def one_of(choices: Iterable[str]) -> str:
    *others, last = choices
    return f"{', '.join(others)} or {last}" if others else last


def check_fps(fps: float, name: str) -> None:
    low, high = FPS_RANGE
    if not low <= fps <= high:
        raise InputError(f"{name} is {fps:g}. Give {low} to {high} frames a second.")


def check_file(path: Path, suffixes: Collection[str]) -> None:
    try:
        size = path.stat().st_size
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    if path.is_dir() or path.suffix.lower() not in suffixes:
        raise InputError(f"Cannot read {path}. Give a {one_of(suffixes)} file.")
    if size > MAX_FILE_BYTES:
        raise InputError(f"{path} is over the limit of {MAX_FILE_BYTES >> 20} MB. Split it.")
