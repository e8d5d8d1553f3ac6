"""Training unconditional text: CTMV's text half alone, and then a denoiser on its latents."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from gambol.models.batches import in_batches
from gambol.models.padding import padded
from gambol.models.unitmge.denoiser import Denoiser, Sizes
from gambol.models.unitmge.denoiser_job import DenoisingJob
from gambol.models.unitmge.text_vae import TextVae, new_text_vae
from gambol.models.unitmge.writer import NO_CONDITION
from gambol.motion.skeleton import Floats
from gambol.settings.text_generation import TextGenerationSettings
from gambol.text.nearest import Embed
from gambol.training.fit import fit
from gambol.training.job import Batch, Job


class TextVaeJob(Job):
    model: TextVae

    def __init__(self, model: TextVae, texts: Sequence[str], states: Embed) -> None:
        super().__init__(model, model.settings)
        self._texts, self._states = texts, states

    def batch(self, step: int, rng: np.random.Generator) -> Batch:
        texts = [self._texts[pick] for pick in self.picks(step, len(self._texts))]
        states, present = padded(self._states(texts))
        return {"states": states, "present": present, "ids": self.model.words.ids(texts)}

    def loss(self, batch: Batch) -> Tensor:
        model, latent = self.model, self.model.encode(batch["states"], batch["present"])
        reconstruction = model.words.loss(model.vectors(latent.sample()), batch["ids"])
        return reconstruction + model.settings.kl_weight * latent.divergence().mean()


class TextDenoisingJob(DenoisingJob):
    def __init__(self, model: Denoiser, latents: Sequence[Floats]) -> None:
        super().__init__(model, model.settings)
        self._latents = latents

    def batch(self, step: int, rng: np.random.Generator) -> Batch:
        latents, present = padded([self._latents[n] for n in self.picks(step, len(self._latents))])
        conditions = torch.from_numpy(NO_CONDITION).repeat(len(latents), 1)
        return {"latents": latents, "latents_present": present, "conditions": conditions}


def train_writer(
    folder: Path,
    settings: TextGenerationSettings,
    texts: Sequence[str],
    embed: Embed,
    checkpoint: Path,
) -> None:
    texts, second = texts[: settings.max_texts], checkpoint.with_stem(f"{checkpoint.stem}-denoiser")
    (folder / "vae").mkdir()
    vae, states = new_text_vae(settings.vae, folder / "vae", embed, texts)
    vae_curve = fit(TextVaeJob(vae, texts, states), checkpoint)
    vae.save(folder / "vae")

    def encoded(some: Sequence[str]) -> Floats:
        batch = (each.to(vae.queries.device) for each in padded(states(some)))
        return vae.encode(*batch).mean.cpu().numpy()

    latents = in_batches(texts, [len(text) for text in texts], encoded)
    torch.manual_seed(settings.denoiser.seed)
    sizes = Sizes(settings.vae.latent_length, settings.vae.latent_width, len(NO_CONDITION), clues=0)
    model = Denoiser(settings.denoiser, sizes)
    model.fit_scale(latents)
    about = {"curve": fit(TextDenoisingJob(model, latents), second), "vae_curve": vae_curve}
    model.save(folder / "denoiser", sampling_steps=settings.sampling_steps, **about)
    second.unlink(missing_ok=True)
