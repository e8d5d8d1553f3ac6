"""The baseline that replays the training clip whose caption is closest to the prompt."""

from collections.abc import Callable, Sequence

import numpy as np

from gambol.data.corpus import Sample
from gambol.motion.skeleton import Floats


class NearestCaption:
    def __init__(
        self, samples: Sequence[Sample], embed: Callable[[Sequence[str]], list[Floats]]
    ) -> None:
        self._embed = embed
        self._motions = [sample.features for sample in samples for _ in sample.captions]
        self._keys = self._directions([c.text for sample in samples for c in sample.captions])

    def __call__(self, texts: Sequence[str]) -> list[Floats]:
        nearest = [
            (self._directions(texts[start : start + 256]) @ self._keys.T).argmax(1)
            for start in range(0, len(texts), 256)
        ]
        return [self._motions[place] for place in np.concatenate(nearest)]

    def _directions(self, texts: Sequence[str]) -> Floats:
        vectors = np.array([states[0] for states in self._embed(texts)], np.float32)
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
