"""Scoring routes from a scene to a motion, on the scenes that were written for held-out clips."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from gambol.data.layout import original_of
from gambol.data.scenes import SceneText
from gambol.evaluation.benchmark import Benchmark
from gambol.evaluation.hits import CHANCE, MOTIONS_EACH, hit_distances, hit_threshold, hits_within
from gambol.evaluation.scores import Scores
from gambol.files import value_hash
from gambol.models.generator import Generator, Request
from gambol.motion.skeleton import Floats
from gambol.progress import Progress
from gambol.ranks import dealt, rank_count
from gambol.text.bank import Plan
from gambol.text.steps import Step

_MIN_CLIPS = 4
_SCENES_AT_ONCE = 100


class SceneBenchmark:
    def __init__(self, benchmark: Benchmark, texts: Sequence[SceneText]) -> None:
        """Each caption is scored once, by its first scene."""
        self._benchmark, protocol = benchmark, benchmark.protocol
        real = {(s.clip, c.text): s.features for s in protocol.samples for c in s.captions}
        first = {(text.clip, text.caption): text for text in reversed(texts)}
        self._scenes = [first[key] for key in real if key in first]
        self._real = [real[scene.clip, scene.caption] for scene in self._scenes]
        self._val = protocol.samples_of("val")
        self.texts = [scene.scene for scene in self._scenes]

    @property
    def refusal(self) -> str | None:
        scored = {scene.clip for scene in self._scenes}
        if min(len(scored), len({original_of(s.clip) for s in self._val})) >= _MIN_CLIPS:
            return None
        return (
            f"No scene is scored: that needs {_MIN_CLIPS} val clips, and {_MIN_CLIPS} "
            f"{self._benchmark.protocol.settings.split} clips with scenes."
        )

    def score(
        self, act: Generator, plans: Mapping[str, Sequence[Sequence[Plan]]]
    ) -> dict[str, Any]:
        """`plans` has each route's plans for `texts`. The first route is the one on trial."""
        if self.refusal:
            return {"notes": [self.refusal], "scores": {}}
        benchmark, settings = self._benchmark, self._benchmark.protocol.settings
        embed, rng = benchmark.evaluator.embed_motions, np.random.default_rng(settings.seed)
        val = embed([sample.features for sample in self._val])
        threshold = hit_threshold(val, [original_of(s.clip) for s in self._val], rng)
        real, clips = embed(self._real), [scene.clip for scene in self._scenes]
        seeds = rng.integers(2**31, size=(len(clips), MOTIONS_EACH)).tolist()
        routes = {**plans, "direct": [[()]] * len(clips)}
        progress, figures, on_trial = Progress(len(routes) * len(clips), "scenes"), {}, None
        resamples = {}

        def acted(requests: Sequence[Request]) -> list[Floats]:
            motions = list(embed(act.generate(requests)))
            progress.advance(rank_count() * len(requests) // MOTIONS_EACH)
            return motions

        for name, route in routes.items():
            each = zip(self.texts, route, seeds, strict=True)
            requests = [request for scene in each for request in _requests(*scene)]
            embedded = dealt(acted, requests, _SCENES_AT_ONCE * MOTIONS_EACH)
            motions = np.reshape(embedded, (len(clips), MOTIONS_EACH, -1))
            distances = np.linalg.norm(motions - real[:, None], axis=-1)
            hits = hits_within(distances, threshold)
            scores = Scores(benchmark.skeleton, len(clips), settings.seed)
            for count, column in enumerate(hits.T, start=1):
                scores.add_values(f"hit_at_{count}", clips, column)
            scores.add_values("hit_distance", clips, *hit_distances(distances, threshold))
            scores.add_embeddings(clips, real, motions[:, 0])
            if on_trial is None:
                on_trial = hits[:, -1].astype(int)
            else:
                scores.add_values("hit_gap", clips, hits[:, -1] - on_trial)
            figures[name], resamples[name] = scores.figures(), scores.resamples
        split = {"name": settings.split, "hash": value_hash([s.key for s in self._scenes])}
        return {
            "evaluator": benchmark.evaluator_identity,
            "split": split | {"samples": len(clips)},
            "hit_threshold": round(threshold, 5),
            "notes": [
                "The scenes are model-written.",
                f"A hit lies within {threshold:.3f}, where {MOTIONS_EACH} unrelated val motions "
                f"hit {CHANCE:.0%} of the time. TAAT's 79.9% is not comparable: its threshold "
                "and N are unpublished.",
            ],
            "scores": figures,
            "pairing": value_hash([benchmark.evaluator_identity, clips, settings.seed]),
            "resamples": dict(list(resamples.items())[:1]),
        }


def _requests(scene: str, plans: Sequence[Plan], seeds: Sequence[int]) -> list[Request]:
    """The plans in turn, over again if there are fewer than seeds."""
    return [
        Request(scene, seed, steps=tuple(map(Step, plans[number % len(plans)])))
        for number, seed in enumerate(seeds)
    ]
