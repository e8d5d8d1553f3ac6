"""Comparing texts by their sentence vectors."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from gambol.motion.skeleton import Floats

Embed = Callable[[Sequence[str]], list[Floats]]
_AT_ONCE = 256


def directions(texts: Sequence[str], embed: Embed) -> Floats:
    """[N, width], each of length 1."""
    vectors = np.array([states[0] for states in embed(texts)], np.float32)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def nearest(queries: Floats, keys: Floats, count: int = 1) -> NDArray[np.integer]:
    """[N, count] rows of `keys`, the nearest first."""
    found = []
    for start in range(0, len(queries), _AT_ONCE):
        likeness = queries[start : start + _AT_ONCE] @ keys.T
        best = np.empty((len(likeness), min(count, len(keys))), int)
        for column in best.T:
            column[:] = likeness.argmax(1)
            likeness[np.arange(len(likeness)), column] = -np.inf
        found.append(best)
    return np.concatenate(found)


def groups_of_neighbours(
    keys: Floats, kinds: Sequence[str], size: int, rng: np.random.Generator
) -> list[list[int]]:
    """Every row once, in groups of near rows of different kinds, each group's centre last.

    A model tuned on such groups learns to use retrieved examples, and no token is only context.
    """
    free, groups = np.ones(len(keys), bool), []
    numbers = np.unique(kinds, return_inverse=True)[1]
    for centre in rng.permutation(len(keys)).tolist():
        if not free[centre]:
            continue
        group, likeness = [centre], keys @ keys[centre] + rng.normal(0, 1e-3, len(keys))
        free[centre], allowed = False, free.copy()
        while len(group) < size and (allowed := allowed & (numbers != numbers[group[-1]])).any():
            group.append(int(np.where(allowed, likeness, -np.inf).argmax()))
        free[group] = False
        groups.append(group[::-1])
    return groups
