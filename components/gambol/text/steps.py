"""From a prompt to the steps that it asks for, each with its length if it states one."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from gambol.errors import InputError
from gambol.text.instructions import Verbs, instructions_in

MAX_SECONDS = 600
NUMBER_WORDS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_DURATION = re.compile(
    rf"\s*(?:\bfor )?(?:about )?(?<![\w.])(?P<count>-?\d*[.,]?\d+|{'|'.join(NUMBER_WORDS)})"
    r" ?(?P<unit>s|secs?|seconds?|mins?|minutes?)\b",
    re.IGNORECASE,
)
_SAYS_AN_ORDER = re.compile(r"\b(then|finally|lastly|before|after\w*)\b|[,;.>→]\s*\w", re.I)
_DONE_ALONGSIDE = frozenset(
    {"wave", "clap", "look", "hold", "carry", "swing", "shake", "point", "talk", "smile", "spin"}
    | {"twist", "keep", "move", "flap", "sway", "nod", "land", "rotate", "use"}
)
"""Verbs for what a body can do during another action."""


@dataclass(frozen=True)
class Step:
    text: str
    frames: int | None = None


class Reading(NamedTuple):
    text: str
    frames: int | None
    steps: tuple[Step, ...]
    """Empty, unless the prompt is a plan."""


def frames_in(seconds: float, fps: float) -> int:
    if not 1 / fps <= seconds <= MAX_SECONDS:
        raise InputError(f"A length must be {1 / fps:g} to {MAX_SECONDS} s, not {seconds:g}.")
    return round(seconds * fps)


def read_steps(prompt: str, verbs: Verbs, fps: float, frames: int | None = None) -> Reading:
    """A prompt is a plan if it puts actions in order, or is written as one: `(jump, sit down)`.

    "Runs and sits down" can only be meant in order, but "walks and waves" stays whole. `frames` is
    the length of it all.
    """
    texts: list[str] = []
    if written := re.fullmatch(r"\(([^()]*)\)", prompt):
        texts = [text.strip() for text in re.split(r",(?!\d)", written[1]) if text.strip()]
    elif len(found := instructions_in(prompt, verbs)) > 1:
        says_an_order = _SAYS_AN_ORDER.search(prompt) or len(_DURATION.findall(prompt)) > 1
        actions = {text.split()[0] for text in found}
        exclude_each_other = actions <= {*verbs.values()} - _DONE_ALONGSIDE and len(actions) > 1
        texts = found if says_an_order or exclude_each_other else []
    steps = [_timed(text, fps) for text in texts or [prompt]]
    if frames is not None:
        steps = _filling(steps, frames, fps)
    stated = [step.frames for step in steps if step.frames]
    if sum(stated) > MAX_SECONDS * fps:
        raise InputError(f"The prompt's steps add up to over {MAX_SECONDS} s. Shorten them.")
    frames = sum(stated) if len(stated) == len(steps) else None
    return Reading(prompt, frames, tuple(steps)) if texts else Reading(steps[0].text, frames, ())


def _timed(text: str, fps: float) -> Step:
    frames = sum(frames_in(_seconds(found), fps) for found in _DURATION.finditer(text))
    return Step(_DURATION.sub("", text).strip() or text, frames or None)


def _filling(steps: list[Step], frames: int, fps: float) -> list[Step]:
    """The steps, with those that state no length sharing what the others leave of `frames`."""
    left = frames - sum(step.frames or 0 for step in steps)
    sharing = [place for place, step in enumerate(steps) if step.frames is None]
    if left < len(sharing) or (left and not sharing):
        raise InputError(
            f"The prompt's steps do not fit a length of {frames / fps:g} s. "
            "Change the length, or leave it out."
        )
    shares = {place: (left + n) // len(sharing) for n, place in enumerate(sharing)}
    return [Step(step.text, shares.get(place, step.frames)) for place, step in enumerate(steps)]


def _seconds(duration: re.Match[str]) -> float:
    count = duration["count"].lower().replace(",", ".")
    number = NUMBER_WORDS.index(count) + 1 if count in NUMBER_WORDS else float(count)
    return number * (60 if duration["unit"][0] in "mM" else 1)
