"""What a token model is told in training: a text or none, and a length or none."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from gambol.models.padding import padded
from gambol.motion.skeleton import Floats


def text_conditions(
    states: Sequence[Floats],
    lengths: Tensor,
    text_dropout: float,
    length_share: float,
    rng: np.random.Generator,
) -> dict[str, Tensor]:
    """A batch's fields. A length of 0 is an open one."""
    batch, words_present = padded(states)
    drop_text, give_length = torch.from_numpy(rng.random((2, len(states))))
    return {
        "states": batch,
        "words_present": words_present,
        "no_text": drop_text < text_dropout,
        "lengths": lengths * (give_length < length_share),
    }
