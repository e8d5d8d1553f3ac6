"""Learning the codes from the clips alone, which is far cheaper than through the world model."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from gambol.models.moconvq.codec import Codec
from gambol.models.moconvq.errors import pose_error_m, size
from gambol.models.padding import filled_to
from gambol.motion.skeleton import Floats
from gambol.physics.poses import PATH, POSE_WIDTH, STEP, TURN
from gambol.settings.controller import CodecSettings
from gambol.training.job import Batch, Job

_LOSS_PER_M = 10
_DRIFT_WEIGHT = 0.3
_BEND = 0.003
"""For one frame, in metres and radians."""


class CodecJob(Job):
    model: Codec
    needs_float32 = True

    def __init__(self, model: Codec, clips: Sequence[Floats]) -> None:
        super().__init__(model, model.settings)
        self._clips = clips

    def batch(self, step: int, rng: np.random.Generator) -> Batch:
        settings = self.model.settings
        windows, _ = draw_windows(self._clips, settings.batch_size, settings.window, rng)
        # Else a path could be told from the legs alone, and `encode_on_course` could not bend it.
        windows[..., PATH] += rng.normal(0, _BEND, (len(windows), 1, PATH.stop))
        depths = draw_depths(settings, len(windows), rng)
        return {"rows": torch.from_numpy(windows), "depths": torch.from_numpy(depths)}

    def loss(self, batch: Batch) -> Tensor:
        return guides_and_loss(self.model, batch["rows"], batch["depths"])[1]


def draw_windows(
    clips: Sequence[Floats], count: int, frames: int, rng: np.random.Generator
) -> tuple[Floats, NDArray[np.integer]]:
    """[count, frames, POSE_WIDTH], and how many of each window's frames its clip could fill."""
    windows = []
    for pick in rng.integers(len(clips), size=count):
        start = rng.integers(max(1, len(clips[pick]) - frames + 1))
        windows.append(clips[pick][start : start + frames])
    return np.stack([filled_to(w, frames) for w in windows]), np.array([len(w) for w in windows])


def draw_depths(settings: CodecSettings, count: int, rng: np.random.Generator) -> NDArray:
    """How many codebooks each sample keeps. The first alone is what a language model writes."""
    fewer = rng.integers(1, settings.codebooks + 1, count)
    return np.where(rng.random(count) < settings.depth_dropout, fewer, settings.codebooks)


def guides_and_loss(codec: Codec, rows: Tensor, depths: Tensor) -> tuple[Tensor, Tensor]:
    guides, commitment = codec(rows, depths)
    gaps = guides[..., :POSE_WIDTH] - rows
    drift = size(gaps[..., STEP].cumsum(1)) + size(gaps[..., TURN].cumsum(1))
    error_m = (
        pose_error_m(gaps).mean()
        + pose_error_m(gaps.diff(dim=1)).mean()
        + _DRIFT_WEIGHT * drift.mean()
    )
    return guides, _LOSS_PER_M * error_m + codec.settings.commitment_weight * commitment
