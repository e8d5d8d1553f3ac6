from itertools import combinations_with_replacement

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from gambol.models.alignment import align, best_spans


@given(st.integers(0, 999), st.integers(1, 3))
def test_the_best_spans_match_a_search_of_all(seed, steps):
    scores = np.random.default_rng(seed).normal(size=(steps, 9))

    def total(spans):
        return sum(row[span].sum() for row, span in zip(scores, spans, strict=True))

    edges = combinations_with_replacement(range(10), 2 * steps)
    every = (list(map(range, each[::2], each[1::2])) for each in edges)
    assert best_spans(scores, 2) == max((s for s in every if min(map(len, s)) >= 2), key=total)


def test_actions_are_found_with_no_time_labels():
    rng, verbs = np.random.default_rng(0), ["walk", "sit", "jump", "run"]
    codebook = np.eye(5).repeat(30, 0) + rng.normal(0, 0.01, (150, 5))
    plans, clips, truth = [], [], []
    for _ in range(300):
        order, (wait, first, second) = rng.permutation(4)[:2], rng.integers(4, 12, 3)
        kinds = np.repeat([4, *order], [wait, first, second])
        plans.append([verbs[n] for n in order])
        clips.append(30 * kinds + rng.integers(30, size=len(kinds)))
        truth.append([range(wait, wait + first), range(wait + first, len(kinds))])
    found = align(plans, clips, [1.0 * (clip < 120) for clip in clips], codebook, 4)
    assert [[each.span for each in plan] for plan in found] == truth
