import numpy as np
import pytest
import scipy.linalg
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from corpora import profile
from gambol.evaluation import metrics
from gambol.evaluation.feet import floating_mm, skating_ratio
from gambol.evaluation.protocol import Protocol
from gambol.evaluation.scores import Scores
from gambol.motion.skeleton import HUMANML3D

seeds = st.integers(0, 2**32)


@given(seeds)
def test_ranks_match_sorting_each_pool(seed):
    texts, noise = np.random.default_rng(seed).normal(size=(2, 64, 5))
    expected = [
        np.argsort(row).tolist().index(own)
        for pool in (slice(32), slice(32, 64))
        for own, row in enumerate(cdist(texts[pool], (texts + noise)[pool]))
    ]
    assert metrics.retrieval_ranks(texts, texts + noise, 32).tolist() == expected


def test_one_motion_for_every_prompt_scores_as_chance():
    texts = np.random.default_rng(0).normal(size=(32, 5))
    assert metrics.retrieval_ranks(texts, np.ones((32, 5)), 32).tolist() == list(range(32))


@given(seeds)
def test_fid_matches_scipys_matrix_root(seed):
    rng = np.random.default_rng(seed)
    first, second = rng.normal(size=(50, 6)), rng.normal(1, size=(70, 6)) @ rng.normal(size=(6, 6))
    a, b = np.cov(first.T), np.cov(second.T)
    gap = np.square(first.mean(0) - second.mean(0)).sum()
    expected = gap + np.trace(a + b - 2 * scipy.linalg.sqrtm(a @ b).real)
    assert metrics.frechet_distance(first, second) == pytest.approx(expected, rel=1e-6)


def test_fid_stays_real_with_fewer_samples_than_dimensions():
    few = np.random.default_rng(0).normal(size=(5, 64))
    assert metrics.frechet_distance(few, few + 0.5) == pytest.approx(64 * 0.25, abs=1e-3)


def test_diversity_of_a_gaussian():
    rng = np.random.default_rng(0)
    # The mean distance between two standard normal points in the plane is the root of pi.
    assert metrics.diversity(rng.normal(size=(5000, 2)), rng) == pytest.approx(np.pi**0.5, rel=0.08)


def test_intervals_count_a_mirror_as_no_new_evidence():
    rng = np.random.default_rng(0)
    hits, clips = rng.random(400) < 0.7, [f"{n:06}" for n in range(400)]
    scores = Scores(HUMANML3D, 32, seed=0)
    for shift in (0, 0.02):
        scores.add_values("hit", clips + [f"M{c}" for c in clips], np.tile(hits, 2) + shift)
    scores.add_matching(clips[:32], *rng.normal(size=(3, 32, 4)))
    figure = scores.figures()["hit"]
    assert figure["mean"] == pytest.approx(hits.mean() + 0.01)
    assert figure["ci95"] == pytest.approx(1.96 * hits.std() / 400**0.5, rel=0.15)
    assert figure["ci95_passes"] == pytest.approx(1.96 * 0.01 / 2**0.5, abs=1e-5)


@pytest.mark.parametrize(
    ("speed", "height", "ratio"), [(0.4, 0.01, 0), (1.0, 0.01, 1), (1.0, 0.06, 0), (0.7, 0, 0.8)]
)
def test_skating_needs_speed_and_the_floor(speed, height, ratio):
    joints = np.ones((11, 22, 3))
    joints[:, 10, 0], joints[:, 10, 1] = np.arange(11) * speed / 20, height
    # At 0.7 m/s the first and last steps fail, where the five-frame mean takes in two zeros.
    assert skating_ratio(joints, HUMANML3D, 20) == pytest.approx(ratio)
    assert floating_mm(joints) == pytest.approx(max(0, 1000 * height - 5))


def test_a_pass_follows_the_standard_protocol(corpus):
    protocol = Protocol(corpus, profile().evaluation)
    drawn = protocol.draw(0)
    assert (len(protocol.samples), len(drawn.captions), len(drawn.requests)) == (
        52,
        32,
        32 + 3 * 30,
    )
    for caption, real, request in zip(drawn.captions, drawn.real, drawn.requests, strict=False):
        assert caption.clip in corpus.splits["test"]
        assert len(corpus.motions[caption.clip]) // 4 * 4 - len(real) in (0, 4)
        assert (request.text, request.frames) == (caption.text, len(real))
    assert len({request.seed for request in drawn.requests}) == len(drawn.requests)
    assert protocol.draw(0).requests == drawn.requests != protocol.draw(1).requests
