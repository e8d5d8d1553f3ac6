"""Drawing latents from the denoiser, and carrying a latent from one condition to another."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import one_hot

from gambol.models.padding import padded
from gambol.models.unitmge.denoiser import Denoiser, Frames
from gambol.motion.skeleton import Floats

Guide = Sequence[tuple[Floats, float]]
"""Conditions with weights that add up to 1. The vector of zeros stands for no condition."""
Correction = Callable[[Tensor], Tensor]
"""What to add to an estimate of the latents."""

# Levels lie closer towards the end, where each one changes the ratio of signal to noise most.
_SPACING_POWER = 1.5
# An edit's last steps forget its source, which clears away what is left over of it.
_FREE_SHARE = 0.25


class Guided:
    """The denoiser under a guide for each sample: equation 9, for any number of conditions."""

    def __init__(self, model: Denoiser, guides: Sequence[Guide], frames: Frames | None) -> None:
        readings = [(n, c, w) for n, guide in enumerate(guides) for c, w in guide if w]
        self._rows, self._conditions, weights = (
            torch.from_numpy(np.array(column, kind)).to(model.mean.device)
            for column, kind in zip(zip(*readings, strict=True), ("i8", "f4", "f4"), strict=True)
        )
        # A product adds in a fixed order, as a GPU's scattered sums do not.
        self._mixing = one_hot(self._rows, len(guides)).T * weights
        self.model, self._frames = model, [each[self._rows] for each in frames or ()]

    def estimate(self, noisy: Tensor, level: Tensor) -> Tensor:
        """The clean latents, scaled. `level` is [1]."""
        levels = level.expand(len(self._rows))
        each = self.model.predict(noisy[self._rows], levels, self._conditions, *self._frames)
        return self.model.estimate(torch.tensordot(self._mixing, each, 1), noisy, level)


def noise_for(model: Denoiser, seeds: Sequence[int], counts: Sequence[int]) -> Tensor:
    """[B, N, latent width], with that many tokens from each seed."""
    rows = [
        np.random.default_rng(seed).standard_normal((count, model.sizes.latent), np.float32)
        for seed, count in zip(seeds, counts, strict=True)
    ]
    return padded(rows)[0].to(model.mean.device)


@torch.no_grad()
def sample(
    guided: Guided, noise: Tensor, steps: int, correction: Correction | None = None
) -> Tensor:
    """DPM-Solver++ of the second order (Lu et al., 2022). diffusers takes a second to import."""
    model, latents, levels = guided.model, noise, _levels(guided.model, 1, steps)
    signal = model.signal[levels].cpu().double().numpy()
    kept, spread = np.sqrt(signal), np.sqrt(1 - signal)
    strides, earlier = np.diff(np.log(kept / spread)), None
    for step, level in enumerate(levels[:, None]):
        clean = guided.estimate(latents, level)
        if correction:
            # Later steps undo part of an early correction, so it overshoots.
            clean = clean.lerp(_corrected(model, clean, correction), 1.5 - signal[step] / 2)
        if step == len(strides):
            break
        heading = clean
        if earlier is not None:
            heading = clean.lerp(earlier, -strides[step] / strides[step - 1] / 2)
        latents = spread[step + 1] / spread[step] * latents
        latents, earlier = latents - kept[step + 1] * np.expm1(-strides[step]) * heading, clean
    return model.unscaled(clean)


@torch.no_grad()
def carry(
    source: Tensor,
    before: Guided,
    after: Guided,
    noise: Tensor,
    noise_share: float,
    steps: int,
    correction: Correction | None = None,
) -> Tensor:
    """The source's latents, moved by how the two guides differ (after Kulikov et al., 2024).

    Both see the same noise, so whatever they agree on stays as it is in the source.
    """
    model = after.model
    levels = _levels(model, noise_share, steps)
    signal = model.signal[levels]
    noisiness = [*(1 / (1 + (signal / (1 - signal)).sqrt())).tolist(), 0]
    latents = source = model.scaled(source)
    for step, level in enumerate(levels[:, None]):
        pull = after.estimate(model.noised(latents, noise, level), level) - latents
        if step < (1 - _FREE_SHARE) * len(levels):
            pull -= before.estimate(model.noised(source, noise, level), level) - source
        latents = latents + (1 - noisiness[step + 1] / noisiness[step]) * pull
        latents = _corrected(model, latents, correction) if correction else latents
    return model.unscaled(latents)


def _levels(model: Denoiser, share: float, steps: int) -> Tensor:
    shares = share * (1 - np.arange(steps) / steps) ** _SPACING_POWER
    levels = np.unique((shares * (model.settings.levels - 1)).round().astype(int))
    return torch.from_numpy(levels).flip(0).to(model.mean.device)


def _corrected(model: Denoiser, scaled: Tensor, correction: Correction) -> Tensor:
    latents = model.unscaled(scaled)
    return model.scaled(latents + correction(latents))
