"""Filling gaps in joints on the model's own body, a window at a time."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import count, pairwise
from typing import NamedTuple

import numpy as np
from torch import Tensor

from gambol.models.batches import in_batches
from gambol.models.padding import padded
from gambol.models.unitmge.clips import clues, in_tokens, poses_of
from gambol.models.unitmge.denoiser import Denoiser, Frames
from gambol.models.unitmge.motion_vae import MotionVae
from gambol.models.unitmge.sampling import Guide, Guided, carry, noise_for, sample
from gambol.models.unitmge.steering import course_correction
from gambol.motion.features import features_to_joints
from gambol.motion.poses import STEP_COLUMNS, crossing, joints_to_poses
from gambol.motion.skeleton import Floats
from gambol.motion.splicing import spliced

CONTEXT_FRAMES = 64
_LEAST_CONTEXT = 16
_WINDOWS_AT_ONCE = 32


class Noise(NamedTuple):
    share: float = 1
    """The share of the levels that an edit passes through. At 1, its source is forgotten."""
    temperature: float = 1


FULL_NOISE = Noise()


class Piece(NamedTuple):
    start: int
    stop: int
    window: int
    """The most frames that the model sees at once, context included."""
    guide: Guide
    source_guide: Guide = ()


@dataclass
class Gap:
    joints: Floats
    """[T, J, 3]. The pieces' frames are overwritten."""
    pieces: list[Piece]
    seed: int
    source: Floats | None = None
    """For an edit, the [T, W] poses that it starts from."""


class Source(NamedTuple):
    poses: Floats
    clues: Floats
    guide: Guide


class Window(NamedTuple):
    clues: Floats
    guide: Guide
    seed: int
    source: Source | None = None


def piece_spans(start: int, stop: int, total: int, window: int) -> list[tuple[int, int]]:
    """The span in equal pieces, each of which fits in the window beside some context."""
    least = min(_LEAST_CONTEXT, window // 4)
    after = min(total - stop, least)
    if min(start, least) + stop - start + after <= window:
        return [(start, stop)]
    pieces = -(-(stop - start) // (window - least - after))
    edges = [start + n * (stop - start) // pieces for n in range(pieces + 1)]
    return list(pairwise(edges))


class Painter:
    def __init__(self, vae: MotionVae, denoiser: Denoiser, steps: int) -> None:
        self.vae, self._denoiser, self._steps = vae, denoiser, steps
        self.skeleton = vae.skeleton

    def fill(self, gaps: Sequence[Gap], noise: Noise = FULL_NOISE) -> None:
        """All first pieces are one batch, and all second ones the next."""
        skeleton = self.skeleton
        for number in count():
            if not (open_gaps := [gap for gap in gaps if number < len(gap.pieces)]):
                return
            places, windows = zip(*(self._window(gap, number) for gap in open_gaps), strict=True)
            made = in_batches(
                windows,
                [len(window.clues) for window in windows],
                lambda some: self._joints(*self.latents(some, noise)),
                _WINDOWS_AT_ONCE,
            )
            for gap, place, new in zip(open_gaps, places, made, strict=True):
                start, stop = (edge - place.start for edge in gap.pieces[number][:2])
                if stop - start < len(new):
                    new = spliced(gap.joints[place], new, start, stop, skeleton, skeleton.fps)
                gap.joints[place] = new

    def reconstruct(self, clips: Sequence[Floats]) -> list[Floats]:
        """Raw features to joints, through the VAE alone."""
        vae = self.vae

        def work(some: Sequence[Floats]) -> list[Floats]:
            poses = [poses_of(features, self.skeleton) for features in some]
            raw, present = self._padded([clues(each, 0, len(each)) for each in poses])
            latents = padded(vae.latents(poses))[0].to(present.device)
            return self._joints(latents, vae.clue_tokens(raw), present)

        return in_batches(clips, [len(clip) for clip in clips], work)

    def latents(
        self, windows: Sequence[Window], noise: Noise = FULL_NOISE
    ) -> tuple[Tensor, Tensor, Tensor]:
        """The sampled latents, with what `MotionVae.decode` takes beside them."""
        vae, (raw, present) = self.vae, self._padded([window.clues for window in windows])
        correction = None
        if vae.timeline and raw[..., -1 - STEP_COLUMNS].any():
            correction = partial(course_correction, vae, clues=raw, present=present)
        counts = vae.latents_present(present).sum(1).tolist()
        drawn = noise.temperature * noise_for(self._denoiser, [w.seed for w in windows], counts)
        told, tokens = vae.clue_tokens(raw), present[:, :: vae.settings.frames_per_token]
        guided = Guided(self._denoiser, [w.guide for w in windows], Frames(told, tokens))
        if noise.share == 1:
            return sample(guided, drawn, self._steps, correction), told, present
        poses, each_clues, guides = zip(*(w.source for w in windows if w.source), strict=True)
        frames = Frames(vae.clue_tokens(self._padded(each_clues)[0]), tokens)
        source = padded(vae.latents(poses))[0].to(drawn.device)
        before = Guided(self._denoiser, guides, frames)
        carried = carry(source, before, guided, drawn, noise.share, self._steps, correction)
        return carried, told, present

    def _padded(self, each_clues: Sequence[Floats]) -> tuple[Tensor, Tensor]:
        raw, present = in_tokens(each_clues, self.vae.settings.frames_per_token)
        return raw.to(self.vae.scale.mean.device), present.to(self.vae.scale.mean.device)

    def _joints(self, latents: Tensor, told: Tensor, present: Tensor) -> list[Floats]:
        poses = self.vae.scale.undo(self.vae.decode(latents, told, present)).cpu().numpy()
        rows = zip(poses, present.sum(1).tolist(), strict=True)
        return [features_to_joints(each[:frames], self.skeleton) for each, frames in rows]

    def _window(self, gap: Gap, number: int) -> tuple[slice, Window]:
        start, stop, window, guide, source_guide = gap.pieces[number]
        end, total = gap.pieces[-1].stop, len(gap.joints)
        room, before = window - (stop - start), min(start, CONTEXT_FRAMES)
        after = min(total - stop, CONTEXT_FRAMES, room - min(before, room // 2)) * (stop == end)
        place = slice(start - min(before, room - after), stop + after)
        way = None
        if start and end < total:
            both_ends = joints_to_poses(gap.joints[[start - 1, end]], self.skeleton)
            way = crossing(both_ends, 0, 1) / (end - start + 1)
        hidden, source = (start - place.start, stop - place.start), None
        if gap.source is not None:
            source = Source(gap.source[place], clues(gap.source[place], *hidden, way), source_guide)
        told = clues(joints_to_poses(gap.joints[place], self.skeleton), *hidden, way)
        seed = int(np.random.SeedSequence([gap.seed, number]).generate_state(1, np.uint64)[0])
        return place, Window(told, guide, seed, source)
