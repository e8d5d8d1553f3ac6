"""Sequences of unequal length, as one tensor."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

_ROWS_PADDED_TOGETHER = 32


def padded(sequences: Sequence[NDArray], fill: int = 0, length: int = 0) -> tuple[Tensor, Tensor]:
    """[B, T, ...], at least `length` long, and [B, T] that is True where there is no padding."""
    lengths = np.array([len(sequence) for sequence in sequences])
    present = np.arange(max(length, lengths.max())) < lengths[:, None]
    batch = np.full((*present.shape, *sequences[0].shape[1:]), fill, sequences[0].dtype)
    for row, sequence in zip(batch, sequences, strict=True):
        row[: len(sequence)] = sequence
    return torch.from_numpy(batch), torch.from_numpy(present)


def filled_to(rows: NDArray, frames: int) -> NDArray:
    """The first `frames` rows, with the last one repeated if there are too few."""
    return rows[np.arange(frames).clip(max=len(rows) - 1)]


def mean_where(values: Tensor, present: Tensor) -> Tensor:
    """`values[present].mean()`, without the wait for a GPU that indexing by a mask takes."""
    each = values.reshape(*present.shape, -1).mean(-1)
    return each.where(present, 0).sum() / present.sum()


def like_lengths(present: Tensor) -> Iterator[tuple[Tensor, int]]:
    """The rows of a [B, T] mask in groups, each with its length.

    A processor pays for padding in full. A GPU takes all rows at once.
    """
    counts, groups = present.sum(1), len(present) // _ROWS_PADDED_TOGETHER
    if present.is_cuda or groups < 2:
        yield torch.arange(len(present), device=present.device), present.shape[1]
        return
    for rows in counts.argsort(stable=True).chunk(groups):
        yield rows, int(counts[rows[-1]])
