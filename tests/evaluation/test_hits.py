import numpy as np
import pytest

from gambol.evaluation.hits import hit_distances, hit_threshold, hits_within


def test_hits_and_their_distance_on_a_worked_example():
    distances = np.array([[3.0, 0.5, 1.0], [4.0, 2.0, 5.0]])
    assert hits_within(distances, 1).tolist() == [[False, True, True], [False] * 3]
    means, weights = hit_distances(distances, 1)
    assert np.average(means, weights=weights) == pytest.approx((0.5 + 1.0 + 2.0) / 3)


def test_unrelated_motions_hit_a_tenth_of_the_time_and_twins_do_not_count():
    rng = np.random.default_rng(0)
    val = rng.normal(size=(1000, 3)).repeat(2, 0)
    threshold = hit_threshold(val, [str(n // 2) for n in range(2000)], rng)
    gaps = rng.normal(size=(20_000, 5, 3)) - rng.normal(size=(20_000, 1, 3))
    hits = hits_within(np.linalg.norm(gaps, axis=-1), threshold)
    assert hits[:, -1].mean() == pytest.approx(0.1, abs=0.015)
