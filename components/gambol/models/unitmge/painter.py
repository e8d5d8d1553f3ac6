"""Filling gaps in joints on the model's own body, a window at a time."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count, pairwise
from typing import NamedTuple

import numpy as np
from torch import Tensor

from gambol.models.batches import in_batches
from gambol.models.padding import padded
from gambol.models.unitmge.clips import MAX_FRAMES, clues, in_tokens, poses_of
from gambol.models.unitmge.denoiser import Denoiser, Frames, Guide
from gambol.models.unitmge.motion_vae import MotionVae
from gambol.motion.features import features_to_joints
from gambol.motion.poses import crossing, joints_to_poses
from gambol.motion.skeleton import Floats
from gambol.motion.splicing import spliced

CONTEXT_FRAMES = 64
_LEAST_CONTEXT = 16
_WINDOWS_AT_ONCE = 32


class Piece(NamedTuple):
    start: int
    stop: int
    guide: Guide


@dataclass
class Gap:
    joints: Floats
    """[T, J, 3]. The pieces' frames are overwritten."""
    pieces: list[Piece]
    seed: int
    source: Floats | None = None
    """For an edit, the [T, W] poses that it starts from."""


class Window(NamedTuple):
    clues: Floats
    guide: Guide
    seed: int
    source: Floats | None = None


def piece_spans(start: int, stop: int, total: int) -> list[tuple[int, int]]:
    """The span in equal pieces, each of which fits in a window beside some context."""
    context = min(start, _LEAST_CONTEXT) + min(total - stop, _LEAST_CONTEXT)
    if stop - start + context <= MAX_FRAMES:
        return [(start, stop)]
    pieces = -(-(stop - start) // (MAX_FRAMES - 2 * _LEAST_CONTEXT))
    edges = [start + n * (stop - start) // pieces for n in range(pieces + 1)]
    return list(pairwise(edges))


class Painter:
    def __init__(self, vae: MotionVae, denoiser: Denoiser, steps: int) -> None:
        self.vae, self._denoiser, self._steps = vae, denoiser, steps
        self.skeleton = vae.skeleton

    def fill(self, gaps: Sequence[Gap], noise_share: float = 1) -> None:
        """All first pieces are one batch, and all second ones the next."""
        skeleton = self.skeleton
        for number in count():
            if not (open_gaps := [gap for gap in gaps if number < len(gap.pieces)]):
                return
            places, windows = zip(*(self._window(gap, number) for gap in open_gaps), strict=True)
            made = in_batches(
                windows,
                [len(window.clues) for window in windows],
                lambda some: self._joints(*self.latents(some, noise_share)),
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
            told, present = self._told([clues(each, 0, len(each)) for each in poses])
            latents = padded(vae.latents(poses))[0].to(present.device)
            return self._joints(latents, told, present)

        return in_batches(clips, [len(clip) for clip in clips], work)

    def latents(
        self, windows: Sequence[Window], noise_share: float = 1
    ) -> tuple[Tensor, Tensor, Tensor]:
        """The sampled latents, with what `MotionVae.decode` takes beside them."""
        vae, size = self.vae, self.vae.settings.frames_per_token
        told, present = self._told([window.clues for window in windows])
        if noise_share < 1:
            starts = vae.latents([w.source for w in windows if w.source is not None])
        else:
            counts = vae.latents_present(present).sum(1).tolist()
            starts = [np.empty((count, vae.settings.latent_width)) for count in counts]
        frames = Frames(told, present[:, ::size])
        seeds, guides = [w.seed for w in windows], [w.guide for w in windows]
        latents = self._denoiser.sample(seeds, starts, guides, self._steps, frames, noise_share)
        return latents, told, present

    def _told(self, each_clues: Sequence[Floats]) -> tuple[Tensor, Tensor]:
        batch = in_tokens(each_clues, self.vae.settings.frames_per_token)
        told, present = (each.to(self.vae.scale.mean.device) for each in batch)
        return self.vae.clue_tokens(told), present

    def _joints(self, latents: Tensor, told: Tensor, present: Tensor) -> list[Floats]:
        poses = self.vae.scale.undo(self.vae.decode(latents, told, present)).cpu().numpy()
        rows = zip(poses, present.sum(1).tolist(), strict=True)
        return [features_to_joints(each[:frames], self.skeleton) for each, frames in rows]

    def _window(self, gap: Gap, number: int) -> tuple[slice, Window]:
        (start, stop, guide), end, total = gap.pieces[number], gap.pieces[-1].stop, len(gap.joints)
        room, before = MAX_FRAMES - (stop - start), min(start, CONTEXT_FRAMES)
        after = min(total - stop, CONTEXT_FRAMES, room - min(before, room // 2)) * (stop == end)
        place = slice(start - min(before, room - after), stop + after)
        way = None
        if start and end < total:
            both_ends = joints_to_poses(gap.joints[[start - 1, end]], self.skeleton)
            way = crossing(both_ends, 0, 1) / (end - start + 1)
        poses = joints_to_poses(gap.joints[place], self.skeleton)
        told = clues(poses, start - place.start, stop - place.start, way)
        seed = int(np.random.SeedSequence([gap.seed, number]).generate_state(1, np.uint64)[0])
        return place, Window(told, guide, seed, None if gap.source is None else gap.source[place])
