"""The baseline that replays the training clip whose caption is closest to the prompt."""

from collections.abc import Sequence

from gambol.data.corpus import Sample
from gambol.motion.skeleton import Floats
from gambol.text.nearest import Embed, directions, nearest


class NearestCaption:
    def __init__(self, samples: Sequence[Sample], embed: Embed) -> None:
        self._embed = embed
        self._motions = [sample.features for sample in samples for _ in sample.captions]
        self._keys = directions([c.text for sample in samples for c in sample.captions], embed)

    def __call__(self, texts: Sequence[str]) -> list[Floats]:
        places = nearest(directions(texts, self._embed), self._keys)[:, 0]
        return [self._motions[place] for place in places]
