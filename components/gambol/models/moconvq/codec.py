"""Poses to codes and back: the encoder, the residual quantiser and the upsampler."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.functional import silu

from gambol.models.batches import by_equal_length
from gambol.models.padding import filled_to
from gambol.models.quantiser import ResidualQuantiser
from gambol.motion.rotations import turn
from gambol.motion.skeleton import Floats
from gambol.physics.poses import POSE_WIDTH, STEP, TURN, by_block, facing, path_of, wrapped
from gambol.settings.controller import CodecSettings

FRAMES_PER_CODE = 4
Codes = NDArray[np.int64]
"""[T / 4, depth] indices into the first codebooks."""

_SPREADS = by_block(step=0.03, turn=0.04, height=0.1, tilt=0.15, angle=0.35, points=0.15)
_CODES_PER_CORRECTION = 6
_LARGEST_CORRECTION = (0.01, 0.01)
"""For one frame, in metres and radians."""


class _Block(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.near, self.mix = nn.Conv1d(width, width, 3, padding=1), nn.Conv1d(width, width, 1)

    def forward(self, states: Tensor) -> Tensor:
        return states + self.mix(silu(self.near(states)))


class _Doubling(nn.Conv1d):
    """Writes two frames for each one, as a transposed convolution does."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__(inputs, 2 * outputs, 3, padding=1)

    def forward(self, input: Tensor) -> Tensor:
        return super().forward(input).unflatten(1, (-1, 2)).mT.flatten(2)


class Codec(nn.Module):
    """A guide is what it decodes: each frame's pose row, and then its control vector."""

    mean: Tensor
    spreads: Tensor

    def __init__(self, settings: CodecSettings) -> None:
        super().__init__()
        self.settings, width = settings, settings.width
        self.register_buffer("mean", torch.zeros(POSE_WIDTH))
        self.register_buffer("spreads", torch.tensor(_SPREADS))

        def blocks() -> list[nn.Module]:
            return [_Block(width) for _ in range(settings.depth)]

        self.encoder = nn.Sequential(
            *(nn.Conv1d(POSE_WIDTH, width, 4, stride=2, padding=1), *blocks()),
            *(nn.Conv1d(width, width, 4, stride=2, padding=1), *blocks()),
            nn.Conv1d(width, settings.code_width, 1),
        )
        self.quantiser = ResidualQuantiser(settings.codebooks, settings.codes, settings.code_width)
        self.upsampler = nn.Sequential(
            *(nn.Conv1d(settings.code_width, width, 3, padding=1), *blocks()),
            *(_Doubling(width, width), *blocks()),
            _Doubling(width, POSE_WIDTH + settings.control_width),
        )

    def forward(self, rows: Tensor, depths: Tensor) -> tuple[Tensor, Tensor]:
        """[B, T, POSE_WIDTH] to guides, by `depths` [B] codebooks, and the commitment loss."""
        vectors, commitment = self.quantiser(self._latents(rows), depths)
        return self._guides(vectors), commitment

    def encode(self, rows: Floats, depth: int | None = None) -> Codes:
        """One clip's codes, the last of which may reach past its end."""
        return self.encode_all([rows], depth)[0]

    def encode_all(self, clips: Sequence[Floats], depth: int | None = None) -> list[Codes]:
        return by_equal_length(
            [filled_to(rows, len(rows) + -len(rows) % FRAMES_PER_CODE) for rows in clips],
            lambda batch: self.quantiser.choose(self._latents(batch.float()), depth),
            self.mean.device,
        )

    @torch.no_grad()
    def decode(self, codes: Codes) -> Floats:
        vectors = self.quantiser.vectors(torch.tensor(codes, device=self.mean.device))
        return self._guides(vectors.sum(-2)[None])[0].contiguous().cpu().numpy()

    def encode_on_course(self, rows: Floats, depth: int | None = None) -> Codes:
        """As `encode`, but the decoded path does not drift away from the clip's.

        Codes hold steps, whose errors add up. So the clip is encoded a piece at a time, and each
        piece's steps are first bent to make up for the drift so far.
        """
        piece, reach = _CODES_PER_CORRECTION, self.settings.depth + 3
        places, headings = path_of(rows)
        bent, codes = rows.copy(), self.encode(rows, depth)
        place, heading = places[0], headings[0]
        for first in range(piece, len(codes), piece):
            start, frames = first * FRAMES_PER_CODE, piece * FRAMES_PER_CODE
            since = max(0, first - piece - reach)
            last_piece = self.decode(codes[since : first + reach])[:, :POSE_WIDTH]
            steps, turns = path_of(last_piece[-since * FRAMES_PER_CODE + start - frames :])
            place, heading = place + turn(facing(heading), steps[frames]), heading + turns[frames]

            ahead = slice(start + 1, start + 1 + frames)
            gap = turn(facing(-headings[start:][: len(bent[ahead])]), places[start] - place)
            most_m, most_rad = _LARGEST_CORRECTION
            bent[ahead, STEP] += (gap[:, ::2] / frames).clip(-most_m, most_m)
            bent[ahead, TURN] += (wrapped(headings[start] - heading) / frames).clip(
                -most_rad, most_rad
            )
            since = max(0, first - reach)
            nearby = bent[since * FRAMES_PER_CODE : (first + piece + 2 * reach) * FRAMES_PER_CODE]
            fresh = self.encode(nearby, depth)[first - since :][: piece + reach]
            codes[first : first + len(fresh)] = fresh
        return codes

    def centre_on(self, clips: Sequence[Floats]) -> None:
        means, lengths = [clip.mean(0) for clip in clips], [len(clip) for clip in clips]
        self.mean.copy_(torch.from_numpy(np.average(means, 0, lengths)))

    def _latents(self, rows: Tensor) -> Tensor:
        return self.encoder(((rows - self.mean) / self.spreads).mT).mT

    def _guides(self, vectors: Tensor) -> Tensor:
        output = self.upsampler(vectors.mT).mT
        poses = output[..., :POSE_WIDTH] * self.spreads + self.mean
        return torch.cat([poses, output[..., POSE_WIDTH:]], -1)
