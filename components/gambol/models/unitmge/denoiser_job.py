"""Training the denoiser on cached latents, with a text, a motion, both or neither as condition."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from gambol.data.corpus import Corpus
from gambol.models.generator import Context
from gambol.models.padding import like_lengths, mean_where
from gambol.models.unitmge.clips import frame_limit, training_clips
from gambol.models.unitmge.denoiser import Denoiser, Frames, Sizes
from gambol.models.unitmge.examples import Examples, batch_of
from gambol.models.unitmge.step_clips import StepClips
from gambol.settings.diffusion import DiffusionSettings
from gambol.settings.schedule import Schedule
from gambol.training.fit import fit
from gambol.training.job import Batch, Job

Inputs = tuple[Tensor, Tensor, Tensor, Frames | None]


class DenoisingJob(Job):
    """Equation 8. Subclasses say where the latents come from."""

    model: Denoiser

    def loss(self, batch: Batch) -> Tensor:
        model, clean = self.model, self.model.scaled(batch["latents"])
        # Spread evenly over the levels, a small batch gives a steadier gradient.
        order, within = torch.rand(2, len(clean), device=clean.device)
        shares = (order.argsort() + within) / len(clean)
        levels = (shares * model.settings.levels).long().clamp(max=model.settings.levels - 1)
        noisy = model.noised(clean, torch.randn_like(clean), levels)
        inputs = noisy, levels, batch["conditions"], self.frames(batch)
        errors = model(*inputs) - self.wanted(batch, clean, inputs)
        return mean_where(errors.square(), batch["latents_present"])

    def frames(self, batch: Batch) -> Frames | None:
        return None

    def wanted(self, batch: Batch, clean: Tensor, inputs: Inputs) -> Tensor:
        return self.model.target(clean, *inputs[:2])


class MotionDenoisingJob(DenoisingJob):
    def __init__(self, model: Denoiser, schedule: Schedule, examples: Examples) -> None:
        super().__init__(model, schedule)
        self._examples = examples

    def loss(self, batch: Batch) -> Tensor:
        settings, losses = self._examples.vae.settings, []
        for rows, tokens in like_lengths(batch["present"]):
            latents = settings.latent_length + tokens
            ends = {"present": tokens, "clues": tokens * settings.frames_per_token}
            ends |= {"latents": latents, "latents_present": latents}
            some = {name: each[rows] for name, each in batch.items()}
            some |= {name: some[name][:, :end] for name, end in ends.items()}
            losses.append(super().loss(some) * some["latents_present"].sum())
        return torch.stack(losses).sum() / batch["latents_present"].sum()

    def frames(self, batch: Batch) -> Frames:
        return Frames(self._examples.vae.clue_tokens(batch["clues"]), batch["present"])

    def batch(self, step: int, rng: np.random.Generator) -> Batch:
        picks, limit = self.picks(step, len(self._examples)), frame_limit(rng)
        return batch_of([self._examples.draw(n, rng, limit) for n in picks], self._examples.vae)


def train_denoiser(
    context: Context, corpus: Corpus, settings: DiffusionSettings, checkpoint: Path
) -> None:
    clips = training_clips(corpus)
    examples = Examples(clips, context, settings)
    if settings.step_share:
        instructions = corpus.actions.instructions
        examples.add_steps(StepClips(clips, instructions, examples.vae, settings.spotted_share))
    if settings.everyday_share:
        examples.add_everyday(corpus.actions.instructions)
    if context.base:
        model = Denoiser.load(context.base).requires_grad_().train()
        model.settings = settings
    else:
        torch.manual_seed(settings.seed)
        shared, width = examples.vae.settings.latent_length, examples.vae.settings.latent_width
        clue_width = examples.vae.read_clues.in_features
        model = Denoiser(settings, Sizes(shared, width, examples.motions.shape[1], clue_width))
        model.fit_scale(examples.latents[0])
    curve = fit(MotionDenoisingJob(model, settings, examples), checkpoint)
    # A ridge regression on the text says how long a clip is when the user does not.
    texts, frames = examples.lengths()
    slopes = np.linalg.solve(
        texts.T @ texts + np.eye(texts.shape[1]), texts.T @ (frames - frames.mean())
    )
    model.save(context.folder, lengths={"mean": frames.mean(), "slopes": [*slopes]}, curve=curve)
