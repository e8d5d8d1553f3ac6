"""A span of a motion, as users name it."""

import re

import numpy as np

from gambol.errors import InputError
from gambol.motion.motion import Motion

Span = str | tuple[float, float]
"""A start and an end in seconds, or text: `1.5:3`, `2:`, `25%:75%` or `random`."""

_EDGE = r"\s*(?:(-?(?:\d+[.,]?\d*|[.,]\d+))\s*(%|s?)\s*)?"


def frames_of(span: Span, motion: Motion, seed: int = 0) -> tuple[int, int]:
    """The first frame, and the one after the last. `random` is half the clip, inside it."""
    count, fps = len(motion), motion.fps
    if isinstance(span, str) and span.strip().lower() == "random":
        start = int(np.random.default_rng(seed).integers(1, max(2, count - count // 2)))
        times = [start / fps, (start + count // 2) / fps]
    elif isinstance(span, str):
        if not (found := re.fullmatch(f"{_EDGE}:{_EDGE}", span, re.IGNORECASE)):
            raise InputError(
                f"{span!r} is no span. Give START:END in seconds, as in 1.5:3, or in percent, as "
                "in 25%:75%, or random."
            )
        units = [motion.seconds / 100 if found[group] == "%" else 1 for group in (2, 4)]
        numbers = found[1] or "0", found[3] or repr(motion.seconds)
        times = [float(n.replace(",", ".")) * unit for n, unit in zip(numbers, units, strict=True)]
    else:
        times = list(span)
    named = f"The span {times[0]:g} to {times[1]:g} s"
    if not all(0 <= time * fps < count + 0.5 for time in times):
        raise InputError(f"{named} lies outside the clip, which lasts {motion.seconds:g} s.")
    start, stop = (round(time * fps) for time in times)
    if start >= stop:
        raise InputError(f"{named} holds no frame. Its end must come after its start.")
    return start, stop
