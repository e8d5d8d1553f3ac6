"""Drawing tokens so that each sample depends on its own seed alone."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

TOP_TOKENS = 30
"""How many of a language model's likeliest tokens are drawn from."""


def uniform_noise(seeds: Sequence[int], steps: int) -> Tensor:
    """[B, steps] in (0, 1], a row from each seed."""
    rows = [np.random.default_rng(seed).random(steps, np.float32) for seed in seeds]
    return 1 - torch.from_numpy(np.array(rows))


def draw(logits: Tensor, noise: Tensor) -> Tensor:
    """[B, classes] and [B] to [B], by inverting each row's distribution function."""
    cumulative = logits.softmax(-1).cumsum(-1)
    return torch.searchsorted(cumulative, noise[:, None] * cumulative[:, -1:])[:, 0]


def guided(logits: Tensor, weights: Sequence[float]) -> Tensor:
    """Classifier-free guidance: the weighted sum of the batch's copies, one for each weight."""
    first, *others = logits.chunk(len(weights))
    total = weights[0] * first
    for weight, copy in zip(weights[1:], others, strict=True):
        total.add_(copy, alpha=weight)
    return total
