"""Training the evaluator to find each caption's motion within a batch, and the reverse."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from gambol.data.corpus import Sample
from gambol.evaluation.contrastive import ContrastiveEvaluator, word_slots
from gambol.evaluation.evaluator import MAX_FRAMES
from gambol.models.padding import padded
from gambol.motion.features import feature_blocks
from gambol.motion.skeleton import Floats
from gambol.training.job import Batch, Job

_TEMPERATURE = 0.1
_WORD_DROPOUT = 0.1
_PATCH_DROPOUT = 0.2
_SHORTEST_CROP = 0.7
_LOG_TEMPO_RANGE = 0.15
# Each clip's posture and reach are shaken, or the model knows clips by their actor's build.
_OFFSET_DEVIATIONS = 0.3
_GAIN_SPREAD = 0.15


class ContrastiveJob(Job):
    model: ContrastiveEvaluator

    def __init__(self, model: ContrastiveEvaluator, samples: Sequence[Sample]) -> None:
        super().__init__(model, model.settings)
        self._samples = samples

    def batch(self, step: int, rng: np.random.Generator) -> Batch:
        words, motions = [], []
        for pick in self.picks(step, len(self._samples)):
            sample = self._samples[pick]
            slots = word_slots(sample.captions[rng.integers(len(sample.captions))].text)
            kept = rng.random(len(slots)) > _WORD_DROPOUT
            words.append(slots[kept] if kept.any() else slots)
            motions.append(self._crop_and_retime(sample.features[:, : self.model.columns], rng))
        names = ("slots", "words_present", "poses", "poses_present")
        return dict(zip(names, (*padded(words), *self.model.pad_motions(motions)), strict=True))

    def loss(self, batch: Batch) -> Tensor:
        model, poses = self.model, batch["poses"]
        gain, offset = torch.randn(2, len(poses), 1, model.columns, device=poses.device)
        poses = poses + _GAIN_SPREAD * gain * (poses - model.mean)
        poses = poses + _OFFSET_DEVIATIONS * offset * model.std
        patches, present = model.patches(poses, batch["poses_present"])
        own, losses = torch.arange(len(poses), device=poses.device), []
        for member in model.members:
            kept = torch.rand(present.shape, device=poses.device) > _PATCH_DROPOUT
            kept[:, 0] = True
            texts = member.read_words(batch["slots"], batch["words_present"])
            logits = texts @ member.read_patches(patches, present & kept).T / _TEMPERATURE
            losses += [cross_entropy(logits, own), cross_entropy(logits.T, own)]
        return torch.stack(losses).mean()

    def _crop_and_retime(self, poses: Floats, rng: np.random.Generator) -> Floats:
        frames = min(MAX_FRAMES, round(len(poses) * rng.uniform(_SHORTEST_CROP, 1)))
        tempo = np.exp(rng.uniform(-_LOG_TEMPO_RANGE, _LOG_TEMPO_RANGE))
        times = rng.integers(len(poses) - frames + 1) + np.arange(0, frames, tempo)[:MAX_FRAMES]
        retimed = poses[times.astype(int)]
        retimed += (times % 1).astype(np.float32)[:, None] * (
            poses[np.minimum(times.astype(int) + 1, len(poses) - 1)] - retimed
        )
        retimed[:, : feature_blocks(self.model.skeleton)["root_step"].stop] *= tempo
        return retimed
