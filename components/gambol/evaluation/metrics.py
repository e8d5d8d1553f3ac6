"""The standard text-to-motion metrics, on [N, E] embeddings."""

import numpy as np
from numpy.typing import NDArray

from gambol.motion.skeleton import Floats

POOL = 32
MULTIMODALITY_REPEATS = 30
_DIVERSITY_PAIRS = 300
_MULTIMODALITY_PAIRS = 10


def retrieval_ranks(texts: Floats, motions: Floats, pool: int) -> NDArray[np.integer]:
    """For each text, its own motion's place among its pool's, by distance, counted from 0.

    Pools are consecutive, and N is a multiple of `pool`. Ties go by the order in the pool, so one
    motion for every prompt scores as chance does.
    """
    texts, motions = (each.reshape(-1, pool, each.shape[1]) for each in (texts, motions))
    distances = np.array(
        [np.linalg.norm(t[:, None] - m, axis=-1) for t, m in zip(texts, motions, strict=True)]
    )
    return distances.argsort(kind="stable").argsort().diagonal(axis1=1, axis2=2).ravel()


def frechet_distance(first: Floats, second: Floats) -> float:
    gap = first.mean(0) - second.mean(0)
    first, second = (np.atleast_2d(np.cov(each, rowvar=False)) for each in (first, second))
    # The symmetric form has the product's eigenvalues, and stays real with few samples.
    values, vectors = np.linalg.eigh(first)
    root = vectors * np.sqrt(values.clip(0))
    shared = np.sqrt(np.linalg.eigvalsh(root.T @ second @ root).clip(0)).sum()
    return max(0.0, float(gap @ gap + np.trace(first) + np.trace(second) - 2 * shared))


def diversity(motions: Floats, rng: np.random.Generator) -> float:
    return _mean_pair_distance(motions, min(_DIVERSITY_PAIRS, len(motions)), rng)


def multimodality(repeats: Floats, rng: np.random.Generator) -> float:
    """The spread among one text's motions."""
    return _mean_pair_distance(repeats, _MULTIMODALITY_PAIRS, rng)


def _mean_pair_distance(embeddings: Floats, pairs: int, rng: np.random.Generator) -> float:
    first, second = (rng.choice(len(embeddings), pairs, replace=False) for _ in range(2))
    return float(np.linalg.norm(embeddings[first] - embeddings[second], axis=1).mean())
