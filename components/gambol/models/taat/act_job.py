"""Training Act to predict the next code from a caption and partly corrupted earlier codes."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from gambol.data.corpus import Sample
from gambol.models.padding import like_lengths, padded
from gambol.models.taat.act_model import MAX_CODES, ActModel
from gambol.models.taat.step_examples import Example, StepExamples
from gambol.models.taat.vqvae import FRAMES_PER_CODE, Vqvae
from gambol.models.text_conditions import text_conditions
from gambol.motion.skeleton import Floats
from gambol.text.nearest import Embed
from gambol.training.job import Batch, Job

_PADDING = -1
_TRIMMED_SHARE = 1 / 3


class ActJob(Job):
    model: ActModel

    def __init__(
        self,
        model: ActModel,
        samples: Sequence[Sample],
        instructions: Mapping[str, Sequence[str]],
        vqvae: Vqvae,
        embed: Embed,
    ) -> None:
        settings = model.settings
        super().__init__(model, settings)
        self._samples, self._embed = samples, embed
        # Starting a frame or two later gives other codes for the same motion: more data for free.
        shifts = range(FRAMES_PER_CODE if settings.shifted_codes else 1)
        self._codes = [
            vqvae.encode([_shifted(sample.features, shift) for sample in samples])
            for shift in shifts
        ]
        self._steps = StepExamples(samples, instructions, self._codes, vqvae, settings)

    def batch(self, step: int, rng: np.random.Generator) -> Batch:
        settings, end = self.model.settings, self.model.end
        # Steps are far shorter than whole clips, so a batch of both would be mostly padding.
        step_batches, up_to_this = (int(n * settings.step_share) for n in (step, step + 1))
        if up_to_this > step_batches and self._steps:
            examples = [self._steps.draw(rng) for _ in range(settings.batch_size)]
        else:
            picks = self.picks(step - step_batches, len(self._samples))
            examples = [self._whole_clip(pick, rng) for pick in picks]
        texts, contexts, sequences = zip(*examples, strict=True)
        targets, present = padded([np.append(each, end) for each in sequences], fill=_PADDING)
        kept = torch.from_numpy(rng.random(targets.shape) < settings.keep_codes)
        random_codes = torch.from_numpy(rng.integers(end, size=targets.shape))
        inputs = targets.where(kept & present & (targets != end), random_codes)[:, :-1]
        shares = settings.text_dropout, settings.length_share
        return text_conditions(self._embed(texts), present.sum(1) - 1, *shares, rng) | {
            "context": torch.from_numpy(np.stack(contexts)),
            "codes": inputs,
            "targets": targets,
        }

    def loss(self, batch: Batch) -> Tensor:
        prefix = self.model.prefix(batch["states"], batch["words_present"])
        prefix = self.model.no_text.where(batch["no_text"][:, None, None], prefix)
        present, losses = batch["targets"] != _PADDING, []
        for rows, width in like_lengths(present):
            codes, targets = batch["codes"][rows, : width - 1], batch["targets"][rows, :width]
            logits = self.model(prefix[rows], batch["context"][rows], codes, batch["lengths"][rows])
            losses.append(
                cross_entropy(
                    logits.flatten(0, 1), targets.flatten(), ignore_index=_PADDING, reduction="sum"
                )
            )
        return torch.stack(losses).sum() / present.sum()

    def _whole_clip(self, pick: int, rng: np.random.Generator) -> Example:
        captions = self._samples[pick].captions
        text = captions[rng.integers(len(captions))].text
        codes = self._codes[rng.integers(len(self._codes))][pick]
        if len(codes) > 1 and rng.random() < _TRIMMED_SHARE:
            codes = codes[1:] if rng.random() < 0.5 else codes[:-1]
        return Example(text, codes[:0], codes)


def _shifted(features: Floats, shift: int) -> Floats:
    start = min(shift, len(features) - FRAMES_PER_CODE)
    return features[start : start + MAX_CODES * FRAMES_PER_CODE]
