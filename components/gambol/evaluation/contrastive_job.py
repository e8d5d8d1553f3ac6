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
from gambol.motion.skeleton import Floats
from gambol.training.job import Batch, Job

_TEMPERATURE = 0.1
_WORD_DROPOUT = 0.1
_SHORTEST_CROP = 0.7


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
            motions.append(_crop(sample.features, rng))
        names = ("slots", "words_present", "poses", "poses_present")
        return dict(zip(names, (*padded(words), *self.model.pad_motions(motions)), strict=True))

    def loss(self, batch: Batch) -> Tensor:
        texts = self.model.read_words(batch["slots"], batch["words_present"])
        motions = self.model.read_poses(batch["poses"], batch["poses_present"])
        logits = texts @ motions.T / _TEMPERATURE
        own = torch.arange(len(logits), device=logits.device)
        return (cross_entropy(logits, own) + cross_entropy(logits.T, own)) / 2


def _crop(features: Floats, rng: np.random.Generator) -> Floats:
    frames = max(1, min(MAX_FRAMES, round(len(features) * rng.uniform(_SHORTEST_CROP, 1))))
    start = rng.integers(len(features) - frames + 1)
    return features[start : start + frames]
