"""Making a span of a user's motion anew, on their own body and at their own frame rate."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from gambol.models.unitmge.painter import CONTEXT_FRAMES, Gap, Noise, Painter, Piece, piece_spans
from gambol.models.unitmge.sampling import Guide
from gambol.motion.body_fit import BodyFit
from gambol.motion.curves import sampled
from gambol.motion.motion import Motion
from gambol.motion.poses import joints_to_poses
from gambol.motion.skeleton import Floats
from gambol.motion.splicing import bridged, spliced, with_span


@dataclass(frozen=True)
class Revision:
    motion: Motion
    start: int
    stop: int
    """It may lie past the motion's end."""
    seed: int
    window: int
    guide: Guide | Callable[[Floats], tuple[Guide, Guide]]
    """For an edit, what gives the new guide and the source's from a piece's poses as they were."""


class _Excerpt:
    """The span with its context. In a completion, the frames that were there are never read."""

    def __init__(self, revision: Revision) -> None:
        self._revision, motion, guide = revision, revision.motion, revision.guide
        model, is_edit = motion.skeleton, callable(guide)
        ratio, reach = motion.fps / model.fps, int(np.ceil(CONTEXT_FRAMES * motion.fps / model.fps))
        self._first = max(0, revision.start - reach)
        start, stop = self._span = revision.start - self._first, revision.stop - self._first
        old = motion.joints[self._first : revision.stop + reach]
        self._old = old if is_edit else bridged(old, start, stop).astype(np.float32)
        kept = old if is_edit else np.concatenate([old[:start], old[stop:]])
        self._fit = BodyFit(kept, model)

        # The model's frames are laid out so that one of them is the last frame before the span.
        anchor, last = max(0, start - 1), len(self._old) - 1
        numbers = np.arange(-int(anchor / ratio), int(np.ceil((last - anchor) / ratio)) + 1)
        times = (anchor + ratio * numbers).clip(0)
        self._frames = (np.arange(last + 1) - times[0]).clip(0) / ratio
        joints = self._fit.standard(sampled(self._old, times))
        hidden_from = int((numbers <= 0).sum()) if start else 0
        hidden_to = max(hidden_from + 1, int((times < stop - 1e-6).sum()))
        total = len(joints)
        spans = piece_spans(
            hidden_from, hidden_to if stop <= last else total, total, revision.window
        )
        if callable(guide):
            poses = joints_to_poses(joints, model)
            pieces = [Piece(a, b, revision.window, *guide(poses[a:b])) for a, b in spans]
            self.gap = Gap(joints, pieces, revision.seed, poses)
        else:
            pieces = [Piece(*span, revision.window, guide) for span in spans]
            self.gap = Gap(joints, pieces, revision.seed)

    def result(self, foot_lock: bool) -> Motion:
        motion, start, stop = self._revision.motion, self._revision.start, self._revision.stop
        made = self._fit.own(sampled(self.gap.joints, self._frames))
        if foot_lock:
            floor = self._fit.floor
            made = Motion(made - floor, motion.fps, motion.skeleton).foot_locked().joints + floor
        joints = spliced(self._old, made, *self._span, motion.skeleton, motion.fps)
        return with_span(motion, joints, self._first, start, stop)


def revised(
    painter: Painter, revisions: Sequence[Revision], foot_lock: bool, noise: Noise
) -> list[Motion]:
    excerpts = [_Excerpt(revision) for revision in revisions]
    painter.fill([excerpt.gap for excerpt in excerpts], noise)
    return [excerpt.result(foot_lock) for excerpt in excerpts]
