"""Training the denoiser on cached latents, with a text, a motion, both or neither as condition."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from gambol.data.corpus import Corpus
from gambol.models.generator import Context
from gambol.models.padding import mean_where, padded
from gambol.models.unitmge.clips import (
    MAX_FRAMES,
    Clip,
    clues,
    frame_limit,
    in_tokens,
    random_clues,
    training_clips,
)
from gambol.models.unitmge.denoiser import Denoiser, Frames, Sizes
from gambol.models.unitmge.mcre import Mcre
from gambol.models.unitmge.motion_vae import MotionVae
from gambol.motion.rotations import unit
from gambol.motion.skeleton import Floats
from gambol.settings.diffusion import DiffusionSettings
from gambol.settings.schedule import Schedule
from gambol.training.fit import fit
from gambol.training.job import Batch, Job

_SHIFTS = 4
# Completion mostly comes with no text.
_TEXTLESS_MASKED_SHARE = 0.4
Inputs = tuple[Tensor, Tensor, Tensor, Frames | None]


class Example(NamedTuple):
    latent: Floats
    condition: Floats
    clues: Floats


def batch_of(examples: Sequence[Example], vae: MotionVae) -> Batch:
    latents, conditions, each_clues = zip(*examples, strict=True)
    told, present = in_tokens(each_clues, vae.settings.frames_per_token)
    return {
        "latents": padded(latents)[0],
        "latents_present": vae.latents_present(present),
        "conditions": torch.from_numpy(np.array(conditions, np.float32)),
        "clues": told,
        "present": present[:, :: vae.settings.frames_per_token],
    }


class Examples:
    """The training clips, with all that the frozen models make of them."""

    def __init__(
        self, clips: Sequence[Clip], context: Context, settings: DiffusionSettings
    ) -> None:
        vae, mcre = MotionVae.load(context.part("ctmv") / "motion"), Mcre.load(context.part("mcre"))
        self.vae, self._settings, size = vae, settings, vae.settings.frames_per_token
        # Starting a few frames later gives other tokens for the same motion: more data for free.
        shifts = sorted({number * size // _SHIFTS for number in range(_SHIFTS)})
        self._poses = [
            [clip.poses[min(shift, len(clip.poses) - 1) :][:MAX_FRAMES] for clip in clips]
            for shift in shifts
        ]
        self.latents = [vae.latents(poses) for poses in self._poses]
        self.texts = [mcre.of_texts(clip.texts, context.embed) for clip in clips]
        self.motions = mcre.of_motions(self._poses[0])

    def __len__(self) -> int:
        return len(self.motions)

    def plain(self, pick: int, rng: np.random.Generator) -> Example:
        """The whole clip, under its text."""
        shift = rng.integers(len(self._poses))
        poses, text = self._poses[shift][pick], rng.choice(self.texts[pick])
        return Example(self.latents[shift][pick], text, clues(poses, 0, len(poses)))

    def draw(self, pick: int, rng: np.random.Generator, limit: int = MAX_FRAMES) -> Example:
        shift, size = rng.integers(len(self._poses)), self.vae.settings.frames_per_token
        poses, latent = self._poses[shift][pick], self.latents[shift][pick]
        shared, kept = self.vae.settings.latent_length, limit // size
        if (spare := len(latent) - shared - kept) > 0 and kept:
            first = rng.integers(spare + 1)
            latent = np.concatenate([latent[:shared], latent[shared + first :][:kept]])
            poses = poses[first * size :][: kept * size]
        settings, (masking, dropping, choosing) = self._settings, rng.random(3)
        is_masked, text = masking < settings.masked_share, rng.choice(self.texts[pick])
        condition = text
        if dropping < (_TEXTLESS_MASKED_SHARE if is_masked else settings.condition_dropout):
            condition = np.zeros_like(text)
        elif choosing < settings.motion_share:
            is_both = choosing < settings.motion_share / 2
            condition = unit(self.motions[pick] + is_both * text, text)
        return Example(latent, condition, random_clues(poses, is_masked, rng))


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
    texts = np.array([each.mean(0) for each in examples.texts])
    frames = np.array([min(len(clip.poses), MAX_FRAMES) for clip in clips])
    slopes = np.linalg.solve(
        texts.T @ texts + np.eye(texts.shape[1]), texts.T @ (frames - frames.mean())
    )
    model.save(context.folder, lengths={"mean": frames.mean(), "slopes": [*slopes]}, curve=curve)
