"""What teaches the denoiser one step of a plan: an action, often after the end of another."""

import warnings
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.cluster.vq import kmeans2, vq

from gambol.models.found_actions import FRAMES_PER_CODE, FoundActions, bridged, pose_gap_m
from gambol.models.unitmge.clips import MAX_FRAMES, Clip
from gambol.models.unitmge.mcre import SPEED_GAIN
from gambol.models.unitmge.motion_vae import MotionVae
from gambol.models.unitmge.painter import CONTEXT_FRAMES
from gambol.models.unitmge.spotted import SpottedActions, Stretch
from gambol.motion.poses import STEP_COLUMNS
from gambol.motion.skeleton import Floats

_KINDS, _FITTED_ROWS = 1024, 32_768
_LONGEST_FRAMES = (48, 120)
_ALONE_SHARE, _IN_ITS_CLIP_SHARE = 0.45, 0.15
_FROM_THE_MIDDLE_SHARE = 0.3
# Of a few actions to follow, the one that ends in the nearest pose needs the shortest bridge.
_MOST_CANDIDATES = 4
_COAST = np.array([[0.7], [1.1], [1.25]], np.float32)


class StepClip(NamedTuple):
    poses: Floats
    known: int
    """How many frames at its start are context."""
    text: str


class StepClips:
    def __init__(
        self,
        clips: Sequence[Clip],
        instructions: Mapping[str, Sequence[str]],
        vae: MotionVae,
        spotted_share: float = 0,
    ) -> None:
        self._clips, self._skeleton, self._spotted_share = clips, vae.skeleton, spotted_share
        rows = [_summaries(clip.poses, vae.scale.std.cpu().numpy()) for clip in clips]
        kinds = _kinds_of(np.concatenate(rows))
        edges = np.cumsum([len(each) for each in rows])[:-1]
        self.actions = FoundActions(
            [[instructions[text] for text in clip.texts] for clip in clips],
            np.split(vq(np.concatenate(rows), kinds)[0].astype(np.int64), edges),
            [each[:, each.shape[1] // 2 :].mean(1) for each in rows],
            kinds,
        )
        self.spotted = SpottedActions(clips if spotted_share else [], instructions, vae.skeleton)

    def draw(self, rng: np.random.Generator) -> StepClip:
        (poses, start, stop, text), kind = self._stretch(rng), rng.random()
        if kind < _ALONE_SHARE:
            return StepClip(poses[start:stop], 0, text)
        known = min(start, CONTEXT_FRAMES, MAX_FRAMES - (stop - start))
        if kind < _ALONE_SHARE + _IN_ITS_CLIP_SHARE:
            return StepClip(poses[start - known : stop], known, text)
        others = (self._stretch(rng) for _ in range(1 + rng.integers(_MOST_CANDIDATES)))
        before = min(
            (other[first:last][-CONTEXT_FRAMES:] for other, first, last, _ in others),
            key=lambda other: pose_gap_m(other[-1], poses[start], self._skeleton),
        )
        after = _coasting(poses[start:stop][::-1])[::-1]
        joined = bridged(_coasting(before), after, self._skeleton)
        return StepClip(joined[:MAX_FRAMES], len(before), text)

    def _stretch(self, rng: np.random.Generator) -> Stretch:
        if self.spotted.usual_frames and rng.random() < self._spotted_share:
            return self.spotted.draw(rng)
        action = self.actions.pick(rng)
        poses, longest = self._clips[action.sample].poses, int(rng.integers(*_LONGEST_FRAMES))
        start = FRAMES_PER_CODE * action.span.start + int(rng.integers(FRAMES_PER_CODE))
        stop = min(len(poses), FRAMES_PER_CODE * action.span.stop)
        if stop - start > longest and rng.random() < _FROM_THE_MIDDLE_SHARE:
            start += int(rng.integers(stop - start - longest))
        return Stretch(poses, start, min(stop, start + longest), action.text)


def _coasting(poses: Floats) -> Floats:
    """With a few more frames in which the limbs slow down, since a bridge starts from rest."""
    return np.concatenate([poses, poses[-1] + _COAST * (poses[-1] - poses[-2:][0])])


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
