"""Unconditional text: the denoiser draws a latent, and the text VAE puts it into words."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch

from gambol.models.parts import read_part
from gambol.models.unitmge.denoiser import Denoiser
from gambol.models.unitmge.sampling import Guided, noise_for, sample
from gambol.models.unitmge.text_vae import TextVae

NO_CONDITION = np.zeros(1, np.float32)
_AT_ONCE = 64


class Writer:
    def __init__(self, folder: Path) -> None:
        self._vae, self._denoiser = TextVae.load(folder / "vae"), Denoiser.load(folder / "denoiser")
        self._steps = read_part(folder / "denoiser")["sampling_steps"]

    def write(self, seeds: Sequence[int]) -> Iterator[str]:
        """A text for each seed."""
        model = self._denoiser
        for start in range(0, len(seeds), _AT_ONCE):
            some = seeds[start : start + _AT_ONCE]
            guided = Guided(model, [[(NO_CONDITION, 1.0)]] * len(some), None)
            noise = noise_for(model, some, [model.sizes.shared] * len(some))
            latents = sample(guided, noise, self._steps)
            with torch.no_grad():
                vectors = self._vae.vectors(latents)
            yield from self._vae.words.write(vectors, seeds=some)
