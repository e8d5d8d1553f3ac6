"""Training CTMV: both reconstructions, the three KL terms and the cosine term."""

import shutil
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cosine_similarity, cross_entropy, normalize

from gambol.models.joint_error import joint_errors_m, sliding_m_per_s
from gambol.models.padding import mean_where, padded
from gambol.models.unitmge.clips import Clip, cropped, frame_limit, in_tokens, random_clues
from gambol.models.unitmge.gaussian import Gaussian
from gambol.models.unitmge.motion_vae import MotionVae
from gambol.models.unitmge.text_vae import TextStates, TextVae, new_text_vae
from gambol.motion.skeleton import Skeleton
from gambol.settings.ctmv import CtmvSettings
from gambol.text.nearest import Embed
from gambol.training.fit import fit
from gambol.training.job import Batch, Job

_TEMPERATURE = 0.15


class CtmvJob(Job):
    def __init__(
        self, motion: MotionVae, text: TextVae, clips: Sequence[Clip], states: Embed
    ) -> None:
        super().__init__(nn.ModuleList([motion, text]).train(), motion.settings)
        self._halves, self._clips, self._states = (motion, text), clips, states

    def batch(self, step: int, rng: np.random.Generator) -> Batch:
        motion, text = self._halves
        settings, limit = motion.settings, frame_limit(rng)
        clips = [self._clips[pick] for pick in self.picks(step, len(self._clips))]
        texts = [clip.texts[rng.integers(len(clip.texts))] for clip in clips]
        crops = [cropped(clip.poses, limit, rng) for clip in clips]
        clues = [random_clues(poses, settings.masked_share, rng) for poses in crops]
        poses, present = in_tokens(crops, settings.frames_per_token)
        states, words_present = padded(self._states(texts))
        return {
            "poses": poses,
            "present": present,
            "clues": in_tokens(clues, settings.frames_per_token)[0],
            "states": states,
            "words_present": words_present,
            "ids": text.words.ids(texts),
            "captioned": torch.from_numpy(rng.random(len(clips)) < settings.caption_share),
        }

    def loss(self, batch: Batch) -> Tensor:
        motion, text = self._halves
        settings, present = motion.settings, batch["present"]
        of_text = text.encode(batch["states"], batch["words_present"])
        of_motion = motion.encode(batch["poses"], present)
        said, moved = of_text.sample(), of_motion.sample()
        shared = Gaussian(*(each[:, : settings.latent_length] for each in of_motion))
        moved_shared = moved[:, : settings.latent_length]
        divergence = (
            of_text.divergence(shared).mean()
            + of_text.divergence().mean()
            + mean_where(of_motion.divergence(), motion.latents_present(present))
        )
        to_read = moved_shared.where(batch["captioned"][:, None, None], said)
        output = motion.decode(moved, motion.clue_tokens(batch["clues"]), present)
        return (
            text.words.loss(text.vectors(to_read), batch["ids"])
            + _motion_loss(motion, output, batch["poses"], present)
            + settings.kl_weight * divergence
            + settings.cosine_weight * (1 - cosine_similarity(said, moved_shared, dim=-1)).mean()
            + settings.contrast_weight * _contrast(said, moved_shared)
        )


def _contrast(texts: Tensor, motions: Tensor) -> Tensor:
    """The cosine term alone is met by giving every sample the same latent. This parts them."""
    logits = normalize(texts.flatten(1)) @ normalize(motions.flatten(1)).T / _TEMPERATURE
    own = torch.arange(len(logits), device=logits.device)
    return (cross_entropy(logits, own) + cross_entropy(logits.T, own)) / 2


def _motion_loss(model: MotionVae, output: Tensor, poses: Tensor, present: Tensor) -> Tensor:
    settings, errors = model.settings, output - model.scale(poses)
    by_frame = errors.square().mean(-1)
    if settings.joint_weight:
        distances = joint_errors_m(model.scale.undo(output), poses, model.skeleton)
        by_frame = by_frame + settings.joint_weight * distances.mean(-1)
    jitter = errors.diff(dim=1, prepend=errors[:, :1]).square().mean(-1)
    loss = mean_where(by_frame + settings.speed_weight * jitter, present)
    if settings.skating_weight:
        sliding = sliding_m_per_s(model.scale.undo(output), model.skeleton)
        loss = loss + settings.skating_weight * mean_where(sliding, present[:, 1:])
    return loss


def train_ctmv(
    folder: Path,
    settings: CtmvSettings,
    clips: Sequence[Clip],
    skeleton: Skeleton,
    embed: Embed,
    checkpoint: Path,
    base: Path | None = None,
) -> None:
    """Fill `folder`. The halves are saved apart, so that generating loads no language model."""
    if base:
        shutil.copytree(base / "text", folder / "text")
        motion, text = MotionVae.load(base / "motion"), TextVae.load(base / "text")
        motion.settings, states = settings, TextStates(text.settings, text.words, embed)
        states([text for clip in clips for text in clip.texts])  # Workers cannot ask a GPU.
        nn.ModuleList([motion, text]).requires_grad_()
        # The encoder stays as it is, so that the latents keep their meaning for the denoiser.
        nn.ModuleList(motion.encoding_parts()).requires_grad_(False)
    else:
        (folder / "text").mkdir()
        texts = sorted({text for clip in clips for text in clip.texts})
        text, states = new_text_vae(settings, folder / "text", embed, texts)
        motion = MotionVae(settings, skeleton)
        motion.fit(clips)
    motion.save(folder / "motion", fit(CtmvJob(motion, text, clips, states), checkpoint))
    text.save(folder / "text")
