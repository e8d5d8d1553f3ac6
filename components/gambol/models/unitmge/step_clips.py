"""What teaches the denoiser one step of a plan: an action, often after the end of another."""

import warnings
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.cluster.vq import kmeans2, vq

from gambol.models.found_actions import FRAMES_PER_CODE, Action, FoundActions, bridged, pose_gap_m
from gambol.models.unitmge.clips import Clip
from gambol.models.unitmge.mcre import SPEED_GAIN
from gambol.models.unitmge.motion_vae import MotionVae
from gambol.models.unitmge.painter import CONTEXT_FRAMES
from gambol.motion.poses import STEP_COLUMNS
from gambol.motion.skeleton import Floats

_KINDS, _FITTED_ROWS = 1024, 32_768
_LONGEST_FRAMES = (48, 120)
_ALONE_SHARE, _IN_ITS_CLIP_SHARE = 0.35, 0.2
_FROM_THE_MIDDLE_SHARE = 0.3
# Of a few actions to follow, the one that ends in the nearest pose needs the shortest bridge.
_MOST_CANDIDATES = 4


class StepClip(NamedTuple):
    poses: Floats
    known: int
    """How many frames at its start are context."""
    text: str


class StepClips:
    def __init__(
        self, clips: Sequence[Clip], instructions: Mapping[str, Sequence[str]], vae: MotionVae
    ) -> None:
        self._clips, self._skeleton = clips, vae.skeleton
        rows = [_summaries(clip.poses, vae.scale.std.cpu().numpy()) for clip in clips]
        kinds = _kinds_of(np.concatenate(rows))
        edges = np.cumsum([len(each) for each in rows])[:-1]
        self.actions = FoundActions(
            [[instructions[text] for text in clip.texts] for clip in clips],
            np.split(vq(np.concatenate(rows), kinds)[0].astype(np.int64), edges),
            [each[:, each.shape[1] // 2 :].mean(1) for each in rows],
            kinds,
        )

    def draw(self, rng: np.random.Generator) -> StepClip:
        action, kind = self.actions.pick(rng), rng.random()
        poses, start, stop = self._frames(action, rng)
        if kind < _ALONE_SHARE:
            return StepClip(poses[start:stop], 0, action.text)
        if kind < _ALONE_SHARE + _IN_ITS_CLIP_SHARE:
            known = min(start, CONTEXT_FRAMES)
            return StepClip(poses[start - known : stop], known, action.text)
        count = 1 + rng.integers(_MOST_CANDIDATES)
        others = (self._frames(self.actions.pick(rng), rng) for _ in range(count))
        before = min(
            (other[first:last][-CONTEXT_FRAMES:] for other, first, last in others),
            key=lambda other: pose_gap_m(other[-1], poses[start], self._skeleton),
        )
        joined = bridged(before, poses[start:stop], self._skeleton)
        return StepClip(joined, len(before), action.text)

    def _frames(self, action: Action, rng: np.random.Generator) -> tuple[Floats, int, int]:
        poses, longest = self._clips[action.sample].poses, int(rng.integers(*_LONGEST_FRAMES))
        start = FRAMES_PER_CODE * action.span.start + int(rng.integers(FRAMES_PER_CODE))
        stop = min(len(poses), FRAMES_PER_CODE * action.span.stop)
        if stop - start > longest and rng.random() < _FROM_THE_MIDDLE_SHARE:
            start += int(rng.integers(stop - start - longest))
        return poses, start, min(stop, start + longest)


def _kinds_of(rows: Floats) -> Floats:
    """Centres that stand in for a codebook, which is what actions are found by."""
    some = rows[np.random.default_rng(0).permutation(len(rows))[:_FITTED_ROWS]]
    # A centre that loses all of its rows stays where it is, which does no harm.
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        return kmeans2(some, some[:_KINDS], minit="matrix")[0]


def _summaries(poses: Floats, spreads: Floats) -> Floats:
    """[T / 4, 2 W]: the mean pose of each four frames, and how much each column moves in them."""
    scaled = poses[: len(poses) - len(poses) % FRAMES_PER_CODE] / spreads
    speeds = SPEED_GAIN * np.abs(np.diff(scaled, axis=0, prepend=scaled[:1]))
    speeds[:, :STEP_COLUMNS] = SPEED_GAIN * np.abs(scaled[:, :STEP_COLUMNS])
    both = np.concatenate([scaled, speeds], 1)
    return both.reshape(-1, FRAMES_PER_CODE, both.shape[1]).mean(1)
