"""The skip-connected denoiser and its noise levels."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from gambol.models.attention import sinusoids
from gambol.models.graphs import Graphed
from gambol.models.parts import load_weights, read_part, save_part
from gambol.models.unitmge.motion_vae import overlaid
from gambol.models.unitmge.skip_transformer import SkipTransformer, behind, zeroed
from gambol.motion.skeleton import Floats
from gambol.settings.diffusion import DenoiserSettings


class Sizes(NamedTuple):
    shared: int
    latent: int
    condition: int
    clues: int
    """The width of a token of clues. Unconditional text has none."""


class Frames(NamedTuple):
    """What is told of a batch's frames."""

    clues: Tensor
    """[B, N, clue width]."""
    present: Tensor


class Denoiser(nn.Module):
    mean: Tensor
    spread: Tensor
    signal: Tensor
    level_codes: Tensor

    def __init__(self, settings: DenoiserSettings, sizes: Sizes) -> None:
        super().__init__()
        self.settings, self.sizes, width = settings, sizes, settings.width
        # The last row is for every token of the timeline.
        self.register_buffer("mean", torch.zeros(sizes.shared + 1, sizes.latent))
        self.register_buffer("spread", torch.ones(sizes.shared + 1, 1))
        signal = (1 - torch.linspace(*settings.noise_range, settings.levels)).cumprod(0)
        self.register_buffer("signal", signal, persistent=False)
        self.register_buffer("level_codes", sinusoids(settings.levels, width), persistent=False)
        self.read_latent = nn.Linear(sizes.latent, width)
        self.read_clues = nn.Linear(sizes.clues, width) if sizes.clues else None
        self.read_condition = nn.Sequential(
            nn.Linear(sizes.condition + width, 2 * width), nn.SiLU(), nn.Linear(2 * width, width)
        )
        self.modulate = zeroed(nn.Linear(width, 4 * width + 2 * sizes.latent))
        self.layer_gains = nn.Parameter(torch.ones(settings.layers, 2, 2, 1, 1, width))
        self.transformer = SkipTransformer(settings, settings.layers, local=bool(sizes.clues))
        self.head = zeroed(nn.Linear(width, sizes.latent))

    def fit_scale(self, latents: Sequence[Floats]) -> None:
        shared = self.sizes.shared
        rows = [np.array([each[n] for each in latents]) for n in range(shared)]
        rows += [np.concatenate([each[shared:] for each in latents])] * (len(latents[0]) > shared)
        for number, values in enumerate(map(torch.from_numpy, rows)):
            self.mean[number] = values.mean(0)
            deviation = (values - values.mean(0)).square().mean().sqrt().clamp(min=1e-4)
            self.spread[number] = deviation / self.settings.latent_scale

    def scaled(self, latents: Tensor) -> Tensor:
        rows = self._rows(latents)
        return (latents - self.mean[rows]) / self.spread[rows]

    def unscaled(self, scaled: Tensor) -> Tensor:
        rows = self._rows(scaled)
        return scaled * self.spread[rows] + self.mean[rows]

    def noised(self, clean: Tensor, noise: Tensor, levels: Tensor) -> Tensor:
        signal = self.signal[levels][:, None, None]
        return signal.sqrt() * clean + (1 - signal).sqrt() * noise

    def target(self, clean: Tensor, noisy: Tensor, levels: Tensor) -> Tensor:
        """The prediction that leads from `noisy` to `clean`."""
        signal = self.signal[levels][:, None, None]
        if self.settings.prediction == "epsilon":
            return (noisy - signal.sqrt() * clean) / (1 - signal).sqrt()
        return (signal.sqrt() * noisy - clean) / (1 - signal).sqrt()

    def estimate(self, prediction: Tensor, noisy: Tensor, levels: Tensor) -> Tensor:
        """The clean latent that the prediction leads to."""
        signal = self.signal[levels][:, None, None]
        if self.settings.prediction == "epsilon":
            return (noisy - (1 - signal).sqrt() * prediction) / signal.sqrt()
        return signal.sqrt() * noisy - (1 - signal).sqrt() * prediction

    @cached_property
    def predict(self) -> Graphed:
        """`forward` for sampling, with the fields of `frames` as further arguments."""
        return Graphed(
            lambda *inputs: self(*inputs[:3], Frames(*inputs[3:]) if inputs[3:] else None)
        )

    def forward(
        self, noisy: Tensor, levels: Tensor, conditions: Tensor, frames: Frames | None = None
    ) -> Tensor:
        """[B, N, latent width] to the same shape."""
        shared, width = self.sizes.shared, self.settings.width
        told = torch.cat([self.sizes.condition**0.5 * conditions, self.level_codes[levels]], -1)
        told = self.read_condition(told)[:, None]
        modulation, gains = self.modulate(told).tensor_split([4 * width], -1)
        modulation = modulation.unflatten(-1, (2, 2, width)).permute(2, 3, 0, 1, 4)
        states, present = self.read_latent(noisy), torch.ones_like(noisy[..., 0], dtype=torch.bool)
        if frames and self.read_clues:
            states = overlaid(states, self.read_clues(frames.clues), shared)
            present = behind(shared, frames.present)
        states = self.transformer(states + told, present, self.layer_gains * modulation)
        head_gain, input_gain = gains.chunk(2, -1)
        return (1 + head_gain) * self.head(states[:, : noisy.shape[1]]) + input_gain * noisy

    def _rows(self, latents: Tensor) -> Tensor:
        return torch.arange(latents.shape[1], device=latents.device).clamp(max=self.sizes.shared)

    def save(self, folder: Path, **about: Any) -> None:
        save_part(
            folder, self, settings=self.settings.model_dump(), sizes=self.sizes._asdict(), **about
        )

    @classmethod
    def load(cls, folder: Path) -> "Denoiser":
        part = read_part(folder)
        settings = {key: part["settings"][key] for key in DenoiserSettings.model_fields}
        return load_weights(folder, cls(DenoiserSettings(**settings), Sizes(**part["sizes"])))
