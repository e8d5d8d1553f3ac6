"""A bundle holds no motion data, so in fine-tuning its own output keeps what it knew alive."""

from collections.abc import Iterator

import numpy as np

from gambol.bundle import Bundle
from gambol.data.dataset import MIN_FRAMES
from gambol.data.store import REPLAYED, Caption
from gambol.models.generator import Request
from gambol.motion.skeleton import Floats
from gambol.progress import Progress
from gambol.stages.bundled import generator_in

_AT_ONCE = 256


def replayed(base: Bundle, count: int) -> Iterator[tuple[Caption, Floats]]:
    """What the base makes of some of its own training captions."""
    name = next((name for name in base.generators if name in ("act", "diffusion")), None)
    if not (name and count):
        return
    known = base.captions()
    texts = [known[place] for place in np.random.default_rng(0).permutation(len(known))[:count]]
    model = generator_in(base, name)
    progress = Progress(len(texts), "clips")
    requests = [Request(text, seed) for seed, text in enumerate(sorted(texts, key=len))]
    for start in range(0, len(requests), _AT_ONCE):
        batch = requests[start : start + _AT_ONCE]
        for request, features in zip(batch, model.generate(batch), strict=True):
            if len(features) >= MIN_FRAMES:
                yield Caption(f"{REPLAYED}{request.seed}", request.text, "", None), features
        progress.advance(len(batch))
