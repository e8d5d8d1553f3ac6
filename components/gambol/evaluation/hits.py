"""TAAT's measures for a task with many right answers, on [scenes, N] distances to the real clip."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from gambol.motion.skeleton import Floats

MOTIONS_EACH = 5
CHANCE = 0.1
_DRAWS = 20_000


def hit_threshold(real: Floats, clips: Sequence[str], rng: np.random.Generator) -> float:
    """The distance within which five motions of other clips hit a real one a tenth of the time."""
    names = np.array(clips)
    nearest = []
    for own, embedding in zip(names, real, strict=True):
        others = np.linalg.norm(real[names != own] - embedding, axis=1)
        nearest.append(rng.choice(others, (-(-_DRAWS // len(real)), MOTIONS_EACH)).min(1))
    return float(np.quantile(nearest, CHANCE))


def hits_within(distances: Floats, threshold: float) -> NDArray[np.bool_]:
    """[scenes, N]: whether any of the first 1, 2, ... N motions hits."""
    return np.minimum.accumulate(distances, axis=1) <= threshold


def hit_distances(distances: Floats, threshold: float) -> tuple[Floats, Floats]:
    """Each scene's mean and weight in Mean Hit Distance: its hits, or else its nearest miss."""
    counted = distances <= threshold
    counted[np.arange(len(distances)), distances.argmin(1)] = True
    return (distances * counted).sum(1) / counted.sum(1), counted.sum(1)
