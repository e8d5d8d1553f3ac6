"""Running a model over many items of unequal length, with little padding."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

T = TypeVar("T")
R = TypeVar("R")
_EQUAL_AT_ONCE = 32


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


@torch.no_grad()
def by_equal_length(
    items: Sequence[NDArray], work: Callable[[Tensor], Tensor], device: torch.device
) -> list[NDArray]:
    """As `in_batches`, for convolutions, through which padding would reach the last frames."""
    places = defaultdict(list)
    for place, item in enumerate(items):
        places[len(item)].append(place)
    results: dict[int, NDArray] = {}
    for group in places.values():
        for start in range(0, len(group), _EQUAL_AT_ONCE):
            chosen = group[start : start + _EQUAL_AT_ONCE]
            batch = torch.from_numpy(np.stack([items[place] for place in chosen]))
            outputs = work(batch.to(device)).contiguous().cpu().numpy()
            results.update(zip(chosen, outputs, strict=True))
    return [results[place] for place in range(len(items))]
