"""The single actions within captioned clips, from which models learn the steps of a plan."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gambol.models.alignment import Codes, align
from gambol.motion.features import feature_blocks
from gambol.motion.skeleton import Floats, Skeleton
from gambol.text.instructions import openings

FRAMES_PER_CODE = 4
_SHORTEST_CODES = 4
_LEAST_WIDENED_CODES = 8
_FIT_POWER = 1.5
_SHORTENED_SHARE = 0.3
# How fast the farthest joint moves while one clip's pose turns into another's.
_BRIDGE_M_PER_S = 1.0
_BRIDGE_CODES = (1, 5)


class Action(NamedTuple):
    text: str
    sample: int
    span: range
    """In codes."""
    trust: float
    """Higher where the span is typical of its verb, and its caption has few other actions."""


class FoundActions:
    def __init__(
        self,
        plans: Sequence[Sequence[Sequence[str]]],
        codes: Sequence[Codes],
        speeds: Sequence[Floats],
        codebook: Floats,
    ) -> None:
        """Each sample has a plan for each of its captions, its codes, and its speed in each."""
        owners = [number for number, each in enumerate(plans) for _ in each]
        said = [plan for each in plans for plan in each]
        clips = [codes[owner] for owner in owners]
        paces = [speeds[owner][: len(codes[owner])] for owner in owners]
        spans = align(said, clips, paces, codebook, _SHORTEST_CODES)
        self.all = [
            Action(text, owner, _widened(span), fit**_FIT_POWER / len(plan))
            for plan, owner, found in zip(said, owners, spans, strict=True)
            for text, (span, fit) in zip(plan, found, strict=False)
        ]
        self._odds = _odds_of(self.all).cumsum()

    def __len__(self) -> int:
        return len(self.all)

    def pick(self, rng: np.random.Generator) -> Action:
        action = self.all[np.searchsorted(self._odds, rng.random() * self._odds[-1])]
        if rng.random() < _SHORTENED_SHARE:
            return action._replace(text=openings(action.text)[rng.integers(2)])
        return action


def _widened(span: range) -> range:
    """Actions overlap: the flight of "jumps and spins" may have gone to "spin"."""
    start = max(0, span.start - 1)
    return range(start, max(span.stop + 1, start + _LEAST_WIDENED_CODES))


def pose_gap_m(first: Floats, second: Floats, skeleton: Skeleton) -> float:
    """How far the farthest joint has to go from one row of features to another."""
    gap = (second - first)[feature_blocks(skeleton)["positions"]].reshape(-1, 3)
    return float(np.linalg.norm(gap, axis=1).max()) * skeleton.unit_m


def bridged(first: Floats, second: Floats, skeleton: Skeleton) -> Floats:
    """Two clips' features with whole codes between them, more the further apart the poses are."""
    seconds = pose_gap_m(first[-1], second[0], skeleton) / _BRIDGE_M_PER_S
    codes = np.clip(round(seconds * skeleton.fps / FRAMES_PER_CODE), *_BRIDGE_CODES)
    time = np.linspace(0, 1, FRAMES_PER_CODE * codes + 2, dtype=np.float32)[1:-1, None]
    eased = time * time * (3 - 2 * time)
    return np.concatenate([first, first[-1] + eased * (second[0] - first[-1]), second])


def _odds_of(actions: Sequence[Action]) -> Floats:
    """Lifts "sit" towards "walk", and among one verb's actions the short, trusted ones."""
    names = [action.text.split()[0] for action in actions]
    _, verbs, counts = np.unique(names, return_inverse=True, return_counts=True)
    # A verb seen a few times is mostly a typing slip, and gets no further lift.
    shares = counts / np.sqrt(np.maximum(counts, len(actions) / 300))
    weights = np.array([action.trust / max(3, len(action.text.split())) for action in actions])
    return weights * (shares / np.bincount(verbs, weights))[verbs]
