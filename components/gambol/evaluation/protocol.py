"""Which captions and crops each evaluation pass uses. It follows from the data and a seed alone."""

from dataclasses import dataclass

import numpy as np

from gambol.data.corpus import Corpus, Sample
from gambol.data.store import Caption
from gambol.evaluation.metrics import MULTIMODALITY_REPEATS, POOL
from gambol.models.generator import Request
from gambol.motion.skeleton import Floats, Skeleton
from gambol.settings.evaluation import EvaluationSettings

_MIN_FRAMES = {"humanml3d": 40, "kit": 24}
_FRAMES_LIMIT = 200
_UNIT_FRAMES = 4


@dataclass(frozen=True)
class Pass:
    captions: list[Caption]
    """In pool order."""
    real: list[Floats]
    requests: list[Request]
    """One for each caption, then 30 for each text that MultiModality repeats."""


def scored_frames(skeleton: Skeleton) -> range:
    return range(_MIN_FRAMES[skeleton.name], _FRAMES_LIMIT)


class Protocol:
    def __init__(self, corpus: Corpus, settings: EvaluationSettings) -> None:
        self.corpus, self.settings = corpus, settings
        self.samples = self.samples_of(settings.split)
        self.pool = min(POOL, len(self.samples))

    def samples_of(self, split: str) -> list[Sample]:
        lengths = scored_frames(self.corpus.skeleton)
        return [
            sample
            for sample in self.corpus.samples(split)
            if len(sample.features) in lengths and len(self.corpus.motions[sample.clip]) in lengths
        ]

    def draw(self, number: int) -> Pass:
        rng = np.random.default_rng([self.settings.seed, number])
        captions, real = [], []
        in_full_pools = len(self.samples) - len(self.samples) % self.pool
        for place in rng.permutation(len(self.samples))[:in_full_pools]:
            sample = self.samples[place]
            captions.append(sample.captions[rng.integers(len(sample.captions))])
            frames = _UNIT_FRAMES * (len(sample.features) // _UNIT_FRAMES - (rng.random() < 1 / 3))
            start = rng.integers(len(sample.features) - frames + 1)
            real.append(sample.features[start : start + frames])
        places = np.arange(len(captions))
        repeated = places[: self.settings.multimodality_texts].repeat(MULTIMODALITY_REPEATS)
        requests = [
            Request(captions[place].text, int(rng.integers(2**31)), len(real[place]))
            for place in (*places, *repeated)
        ]
        return Pass(captions, real, requests)
