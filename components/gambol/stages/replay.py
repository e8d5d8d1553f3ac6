"""A bundle holds no motion data, so in fine-tuning its own output keeps what it knew alive."""

from collections.abc import Iterator

import numpy as np

from gambol.bundle import Bundle
from gambol.data.dataset import MIN_FRAMES
from gambol.data.store import REPLAYED, Caption
from gambol.models.generator import Context, Request, import_generator
from gambol.motion.skeleton import Floats
from gambol.progress import Progress
from gambol.settings.embed import EmbedSettings
from gambol.text.encoder import TextEncoder

_AT_ONCE = 256


def replayed(base: Bundle, count: int) -> Iterator[tuple[Caption, Floats]]:
    """What the base's Act makes of some of its own training captions."""
    if "act" not in base.generators or not count:
        return
    known = base.captions()
    texts = [known[place] for place in np.random.default_rng(0).permutation(len(known))[:count]]
    encoder = TextEncoder(EmbedSettings(**base.text_encoder))
    context = Context(base.part("models/act"), base.skeleton, encoder, base.part)
    act, progress = import_generator(base.generators["act"])(context), Progress(len(texts), "clips")
    requests = [Request(text, seed) for seed, text in enumerate(sorted(texts, key=len))]
    for start in range(0, len(requests), _AT_ONCE):
        batch = requests[start : start + _AT_ONCE]
        for request, features in zip(batch, act.generate(batch), strict=True):
            if len(features) >= MIN_FRAMES:
                yield Caption(f"{REPLAYED}{request.seed}", request.text, "", None), features
        progress.advance(len(batch))
