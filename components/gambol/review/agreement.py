"""How far raters agree."""

from collections.abc import Iterable, Sequence

import numpy as np


def ordinal_alpha(units: Iterable[Sequence[int]]) -> float | None:
    """Krippendorff's alpha for ranks: 1 is full agreement, and 0 is that of chance.

    With two ranks it equals the nominal alpha. It is undefined, and None, until units that were
    rated twice hold two different ranks.

    Args:
        units: The ranks, from 0, that each item was given.
    """
    paired = [unit for unit in units if len(unit) > 1]
    ranks = {rank for unit in paired for rank in unit}
    if len(ranks) < 2:
        return None
    counts = np.array([np.bincount(unit, minlength=max(ranks) + 1) for unit in paired])
    totals = counts.sum(0)
    midranks = totals.cumsum() - totals / 2
    distances = np.subtract.outer(midranks, midranks) ** 2
    observed = (((counts @ distances) * counts).sum(1) / (counts.sum(1) - 1)).sum()
    expected = totals @ distances @ totals / (totals.sum() - 1)
    return float(1 - observed / expected)
