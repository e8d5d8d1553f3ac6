"""What is done with a user's motion before any model is loaded, or with none."""

import math
from os import PathLike

from gambol.errors import InputError
from gambol.motion.body_parts import recombined
from gambol.motion.motion import Motion
from gambol.motion.skeleton import Skeleton
from gambol.motion.spans import Span, frames_of
from gambol.text.steps import MAX_SECONDS, frames_in

MotionLike = Motion | str | PathLike[str]

SHORTEST_S = 0.5
LONGEST_CAPTIONED_S = 120
STRONGEST_EDIT = 3


def opened(motion: MotionLike) -> Motion:
    return motion if isinstance(motion, Motion) else Motion.load(motion)


def motion_for(motion: MotionLike, skeleton: Skeleton) -> Motion:
    """The motion, or the file's, if it has that skeleton."""
    clip = opened(motion)
    if clip.skeleton != skeleton:
        raise InputError(
            f"The motion has {clip.skeleton.name}'s skeleton, where {skeleton.name}'s is needed."
        )
    return clip


def excerpt(motion: Motion, between: Span | None, longest_s: float, task: str) -> slice:
    """The frames that a model is to read."""
    start, stop = (0, len(motion)) if between is None else frames_of(between, motion)
    seconds = (stop - start) / motion.fps
    if seconds < SHORTEST_S:
        raise InputError(f"{task} needs {SHORTEST_S} s of motion or more, not {seconds:g} s.")
    if seconds > longest_s:
        raise InputError(
            f"{task} takes up to {longest_s:g} s of motion, not {seconds:g} s. Choose a span "
            "with --between START:END."
        )
    return slice(start, stop)


def span_to_complete(
    motion: Motion, seconds: float | None, between: Span | None, seed: int
) -> tuple[int, int]:
    if seconds is not None and between is None:
        return len(motion), len(motion) + frames_in(seconds, motion.fps)
    if seconds is not None or between is None:
        raise InputError("Give either --seconds S to go on, or --between START:END to fill in.")
    start, stop = frames_of(between, motion, seed)
    if stop - start == len(motion):
        raise InputError("That span leaves nothing of the clip. Shorten it, or use generate.")
    if stop - start > MAX_SECONDS * motion.fps:
        raise InputError(f"That span is over the limit of {MAX_SECONDS} s. Shorten it.")
    return start, stop


def recombine(
    motion: MotionLike, part: str, donor: MotionLike, *, between: Span | None = None
) -> Motion:
    """The motion, with one body part moving as in `donor`. It needs no bundle."""
    own = opened(motion)
    return recombined(
        own, part, opened(donor), *frames_of(":" if between is None else between, own)
    )


def check_strength(strength: float) -> None:
    if not (math.isfinite(strength) and abs(strength) <= STRONGEST_EDIT):
        raise InputError(
            f"The strength must be -{STRONGEST_EDIT} to {STRONGEST_EDIT}, not {strength:g}."
        )
