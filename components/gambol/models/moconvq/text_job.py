"""Training the text model to predict each step's codes from a caption and the steps before."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from gambol.models.moconvq.codec import FRAMES_PER_CODE, Codec
from gambol.models.moconvq.text_model import FREE, MAX_CODES, TextModel
from gambol.models.padding import padded
from gambol.models.text_conditions import text_conditions
from gambol.motion.skeleton import Floats
from gambol.text.nearest import Embed
from gambol.training.job import Batch, Job


class CaptionedClip(NamedTuple):
    captions: list[str]
    rows: Floats


class TextJob(Job):
    model: TextModel

    def __init__(
        self, model: TextModel, clips: Sequence[CaptionedClip], codec: Codec, embed: Embed
    ) -> None:
        super().__init__(model, model.settings)
        self._clips, self._embed = clips, embed
        # Starting a frame or two later gives other codes for the same motion.
        frames, depth = MAX_CODES * FRAMES_PER_CODE, model.settings.codebooks
        self._codes = [
            codec.encode_all([clip.rows[shift:][:frames] for clip in clips], depth)
            for shift in range(FRAMES_PER_CODE)
        ]

    def batch(self, step: int, rng: np.random.Generator) -> Batch:
        settings, texts, sequences = self.model.settings, [], []
        ending = np.full((1, settings.codebooks), FREE)
        ending[0, 0] = self.model.end
        for pick in self.picks(step, len(self._clips)):
            captions = self._clips[pick].captions
            texts.append(captions[rng.integers(len(captions))])
            sequences.append(self._codes[rng.integers(FRAMES_PER_CODE)][pick])
        codes, present = padded([np.concatenate([each, ending]) for each in sequences], fill=FREE)
        kept = torch.from_numpy(
            rng.random((len(codes), codes.shape[1] - 1, 1)) < settings.keep_codes
        )
        strangers = torch.from_numpy(rng.choice(np.concatenate(sequences), kept.shape[:2]))
        shares = settings.text_dropout, settings.length_share
        return text_conditions(self._embed(texts), present.sum(1) - 1, *shares, rng) | {
            "heard": codes[:, :-1].where(kept, strangers),
            "codes": codes,
        }

    def loss(self, batch: Batch) -> Tensor:
        prefix, codes = self.model.prefix(batch["states"], batch["words_present"]), batch["codes"]
        prefix = self.model.no_text.where(batch["no_text"][:, None, None], prefix)
        logits = self.model(prefix, batch["heard"], codes, batch["lengths"])
        targets = codes[codes[..., 0] != FREE]
        return cross_entropy(logits.flatten(0, 1), targets.flatten(), ignore_index=FREE)
