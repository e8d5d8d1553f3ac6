"""Training Act to predict the next code from a caption and partly corrupted earlier codes."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from gambol.data.corpus import Sample
from gambol.models.padding import padded
from gambol.models.taat.act_model import MAX_CODES, ActModel
from gambol.models.taat.vqvae import FRAMES_PER_CODE, Vqvae
from gambol.motion.skeleton import Floats
from gambol.training.job import Batch, Job

_PADDING = -1
_TRIMMED_SHARE = 1 / 3


class ActJob(Job):
    model: ActModel

    def __init__(
        self,
        model: ActModel,
        samples: Sequence[Sample],
        vqvae: Vqvae,
        embed: Callable[[Sequence[str]], list[Floats]],
    ) -> None:
        super().__init__(model, model.settings)
        self._samples, self._embed = samples, embed
        # Starting a frame or two later gives other codes for the same motion: more data for free.
        shifts = range(FRAMES_PER_CODE if model.settings.shifted_codes else 1)
        self._codes = [
            vqvae.encode([_shifted(sample.features, shift) for sample in samples])
            for shift in shifts
        ]

    def batch(self, step: int, rng: np.random.Generator) -> Batch:
        settings, end = self.model.settings, self.model.end
        texts, sequences = [], []
        for pick in self.picks(step, len(self._samples)):
            captions = self._samples[pick].captions
            texts.append(captions[rng.integers(len(captions))].text)
            codes = self._codes[rng.integers(len(self._codes))][pick]
            if len(codes) > 1 and rng.random() < _TRIMMED_SHARE:
                codes = codes[1:] if rng.random() < 0.5 else codes[:-1]
            sequences.append(np.append(codes, end))
        targets, present = padded(sequences, fill=_PADDING)
        kept = torch.from_numpy(rng.random(targets.shape) < settings.keep_codes)
        random_codes = torch.from_numpy(rng.integers(end, size=targets.shape))
        codes = targets.where(kept & present & (targets != end), random_codes)[:, :-1]
        states, words_present = padded(self._embed(texts))
        drop_text, give_length = torch.from_numpy(rng.random((2, len(texts))))
        return {
            "states": states,
            "words_present": words_present,
            "no_text": drop_text < settings.text_dropout,
            "lengths": (present.sum(1) - 1) * (give_length < settings.length_share),
            "codes": codes,
            "targets": targets,
        }

    def loss(self, batch: Batch) -> Tensor:
        prefix = self.model.prefix(batch["states"], batch["words_present"])
        prefix = self.model.no_text.where(batch["no_text"][:, None, None], prefix)
        logits = self.model(prefix, batch["codes"], batch["lengths"])
        return cross_entropy(
            logits.flatten(0, 1), batch["targets"].flatten(), ignore_index=_PADDING
        )


def _shifted(features: Floats, shift: int) -> Floats:
    start = min(shift, len(features) - FRAMES_PER_CODE)
    return features[start : start + MAX_CODES * FRAMES_PER_CODE]
