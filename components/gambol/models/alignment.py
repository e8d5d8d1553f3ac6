"""Finding where in a clip each action of its caption happens, with no time labels.

As in IBM's first translation model, each code is explained by a word of the caption or by no word.
A word thereby learns the codes that are special to it. Each action then takes the span that its
words explain best, in the caption's order.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from gambol.motion.skeleton import Floats
from gambol.text.instructions import openings

Codes = NDArray[np.int64]

_ROUNDS = 2
_NO_WORD_SHARE = 0.5
_NEIGHBOURS = 24
_PRIOR_CLIPS = 0.1
_LEAST_LIFT = 0.3
# An action takes in the movement around it, and leaves out the waiting before and after.
_IDLE_SHARE, _IDLE_SCORE, _MOVING_BONUS = 0.3, -0.3, 0.5


class Found(NamedTuple):
    span: range
    fit: float
    """How much likelier than usual the action's verb makes these codes."""


def align(
    plans: Sequence[Sequence[str]],
    clips: Sequence[Codes],
    speeds: Sequence[Floats],
    codebook: Floats,
    shortest: int,
) -> list[list[Found]]:
    """For each clip, the span of each instruction of its plan; none if the clip is too short.

    `speeds` says how fast the body moves during each code.
    """
    words = {w: None for plan in plans for step in plan for w in _words_of(step)}
    numbers = {word: number for number, word in enumerate(words)}
    steps = [[[numbers[w] for w in _words_of(step)] for step in plan] for plan in plans]
    said = _shares([[w for step in plan for w in step] for plan in steps], len(words))
    lift = _lift(said, _shares(clips, len(codebook)), codebook)
    found: list[list[Found]] = []
    for plan, codes, speed in zip(steps, clips, speeds, strict=True):
        if not 0 < len(plan) * shortest <= len(codes):
            found.append([])
            continue
        scores = np.log(
            [lift[np.ix_(np.array(step), codes)].mean(0).clip(_LEAST_LIFT) for step in plan]
        )
        moving = speed > _IDLE_SHARE * np.sort(speed)[-shortest]
        spans = best_spans(np.where(moving, scores + _MOVING_BONUS, _IDLE_SCORE), shortest)
        lifts = (lift[step[0], codes[span]] for step, span in zip(plan, spans, strict=True))
        found.append([Found(s, np.median(each)) for s, each in zip(spans, lifts, strict=True)])
    return found


def best_spans(scores: Floats, shortest: int) -> list[range]:
    """From [steps, T], the spans in order, none overlapping, with the highest total."""
    sums = np.pad(scores.cumsum(1), ((0, 0), (1, 0)))
    so_far, tables = np.zeros(sums.shape[1]), []
    for row in sums:
        starting, ending = so_far - row, np.full(len(row), -np.inf)
        ending[shortest:] = row[shortest:] + np.maximum.accumulate(starting)[:-shortest]
        so_far = np.maximum.accumulate(ending)
        tables.append((starting, ending))
    spans, start = [], scores.shape[1]
    for starting, ending in reversed(tables):
        stop = int(ending[: start + 1].argmax())
        start = int(starting[: stop - shortest + 1].argmax())
        spans.append(range(start, stop))
    return spans[::-1]


def _words_of(instruction: str) -> list[str]:
    """The verb counts twice, and is told apart by the word after it: "sit down", "sit up"."""
    return [*instruction.split(), *openings(instruction)]


def _shares(lists: Sequence[Sequence[int] | Codes], kinds: int) -> csr_array:
    """[lists, kinds]: the share of each list that is of each kind."""
    lengths = np.array([len(each) for each in lists])
    rows = np.arange(len(lists)).repeat(lengths)
    columns = np.concatenate(lists).astype(int)
    return csr_array((1 / lengths[rows], (rows, columns)), (len(lists), kinds))


def _lift(said: csr_array, seen: csr_array, codebook: Floats) -> Floats:
    """[words, codes]: how many times likelier than usual each word makes each code."""
    squares = (codebook**2).sum(1)
    near = (squares - 2 * codebook @ codebook.T).argsort(1)[:, :_NEIGHBOURS]
    # A rare word is seen with few codes, so each count is shared with the codes most like it.
    blur = _shares(near, len(codebook))
    usual = seen.mean(0) @ blur + 1e-9
    lift = np.ones((said.shape[1], len(codebook)))
    for _ in range(_ROUNDS):
        explained = _NO_WORD_SHARE + (1 - _NO_WORD_SHARE) * (said @ lift)
        counts = (lift * (said.T @ seen.multiply(1 / explained)).toarray()) @ blur
        lift = (counts / usual + _PRIOR_CLIPS) / (counts.sum(1, keepdims=True) + _PRIOR_CLIPS)
    return lift
