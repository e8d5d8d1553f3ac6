"""Running a model over many items of unequal length, with little padding."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

import numpy as np
import torch

T = TypeVar("T")
R = TypeVar("R")


@torch.no_grad()
def in_batches(
    items: Sequence[T],
    lengths: Sequence[int],
    work: Callable[[Sequence[T]], Iterable[R]],
    size: int = 128,
) -> list[R]:
    """`work`'s result for each item, in the items' order."""
    order, results = np.argsort(lengths, kind="stable"), []
    for start in range(0, len(order), size):
        results += list(work([items[place] for place in order[start : start + size]]))
    return [results[place] for place in np.argsort(order)]
