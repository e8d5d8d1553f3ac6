"""The everyday actions that rules find in the training clips, each cut to just that action."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from gambol.models.unitmge.clips import MAX_FRAMES, Clip, retimed
from gambol.motion.features import features_to_joints
from gambol.motion.poses import STEP_COLUMNS, joints_to_poses
from gambol.motion.skeleton import Floats, Skeleton
from gambol.motion.spotting import REPEATING, REVERSIBLE, spots_in
from gambol.text.everyday import everyday_actions

_CAPTIONED_WEIGHT, _REVERSED_WEIGHT = 5, 0.4
_FEWEST, _ENOUGH = 4, 60
_LOG_TEMPO_RANGE = 0.13
_SLACK_FRAMES = 8
_CYCLE_S = (0.55, 1.9)
_WIDEST_SEAM_M = 0.045
_REPEATED_FRAMES = (40, 110, MAX_FRAMES)
"""The least, the likeliest and the most."""


class Stretch(NamedTuple):
    poses: Floats
    start: int
    stop: int
    text: str


class SpottedActions:
    def __init__(
        self, clips: Sequence[Clip], instructions: Mapping[str, Sequence[str]], skeleton: Skeleton
    ) -> None:
        found = defaultdict(list)
        for weight, stretch in _weighted_stretches(clips, instructions, skeleton):
            found[stretch.text].append((weight, stretch))
        self._found: list[tuple[Floats, Sequence[Stretch]]] = []
        self.usual_frames: dict[str, float] = {}
        for name, pairs in found.items():
            if len(pairs) >= _FEWEST:
                weights, stretches = zip(*pairs, strict=True)
                self._found.append((np.cumsum(weights), stretches))
                usual = np.average([each.stop - each.start for each in stretches], weights=weights)
                self.usual_frames[name] = (
                    _REPEATED_FRAMES[1] if name in REPEATING else usual + _SLACK_FRAMES
                )
        # An action that is seldom found is drawn less often, or it would be learnt by heart.
        self._odds = np.cbrt([min(len(each), _ENOUGH) for _, each in self._found]).cumsum()

    def draw(self, rng: np.random.Generator) -> Stretch:
        odds, stretches = self._found[_place_by(self._odds, rng)]
        poses, start, stop, name = stretches[_place_by(odds, rng)]
        tempo = np.exp(rng.uniform(-_LOG_TEMPO_RANGE, _LOG_TEMPO_RANGE))
        poses = retimed(poses, tempo)
        if name in REPEATING:
            frames = round(rng.triangular(*_REPEATED_FRAMES))
            start = int(rng.integers(len(poses) - frames))
            return Stretch(poses, start, start + frames, name)
        early, late = rng.integers(_SLACK_FRAMES, size=2).tolist()
        start = max(0, round(start / tempo) - early)
        stop = min(len(poses), round(stop / tempo) + late, start + MAX_FRAMES)
        return Stretch(poses, start, stop, name)


def _place_by(sums: Floats, rng: np.random.Generator) -> int:
    return int(np.searchsorted(sums, rng.random() * sums[-1]))


def _weighted_stretches(
    clips: Sequence[Clip], instructions: Mapping[str, Sequence[str]], skeleton: Skeleton
) -> Iterator[tuple[float, Stretch]]:
    patterns = {action.name: action.pattern for action in everyday_actions()}
    for clip in clips:
        steps = [step for text in clip.texts for step in instructions[text]]
        backwards = joints_to_poses(features_to_joints(clip.poses, skeleton)[::-1], skeleton)
        for whole in (clip.poses, backwards):
            for name, frames, captioned in spots_in(whole, skeleton):
                is_said = any(map(patterns[captioned or name].search, steps))
                if (captioned and not is_said) or (whole is backwards and name not in REVERSIBLE):
                    continue
                weight = _REVERSED_WEIGHT if whole is backwards else _CAPTIONED_WEIGHT**is_said
                if name not in REPEATING:
                    yield weight, Stretch(whole, frames.start, frames.stop, name)
                elif len(cycle := best_cycle(whole[frames], skeleton)):
                    repeated = np.tile(cycle, (1 + 3 * MAX_FRAMES // 2 // len(cycle), 1))
                    yield weight, Stretch(repeated, 0, len(repeated), name)


def best_cycle(poses: Floats, skeleton: Skeleton) -> Floats:
    """The frames that repeat most smoothly, with their seam closed and no turn. There may be none.

    A studio has room for about a second of running.
    """
    limbs = poses[:, STEP_COLUMNS:] * skeleton.unit_m
    states = np.concatenate([limbs, 2 * np.gradient(limbs, axis=0)], 1)
    gaps = cdist(states, states) / (2 * skeleton.joint_count) ** 0.5
    seconds = (np.arange(len(poses)) - np.arange(len(poses))[:, None]) / skeleton.fps
    gaps[(seconds < _CYCLE_S[0]) | (seconds > _CYCLE_S[1])] = np.inf
    start, stop = np.unravel_index(gaps.argmin(), gaps.shape)
    if gaps[start, stop] > _WIDEST_SEAM_M:
        return poses[:0]
    shares = np.linspace(0, 1, stop - start, endpoint=False, dtype=np.float32)[:, None]
    cycle = poses[start:stop] - shares * (poses[stop] - poses[start])
    cycle[:, 0] -= cycle[:, 0].mean()
    return cycle
