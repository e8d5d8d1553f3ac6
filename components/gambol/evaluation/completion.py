"""Scoring completion by MotionGPT's protocol, beside holding still and beside a straight line."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from gambol.evaluation.benchmark import Benchmark
from gambol.evaluation.feet import skating_ratio
from gambol.evaluation.scores import Scores
from gambol.motion.motion import Motion
from gambol.motion.skeleton import Floats
from gambol.motion.spans import frames_of
from gambol.motion.splicing import bridged
from gambol.progress import Progress
from gambol.ranks import dealt
from gambol.settings.tasks import TaskSettings

Complete = Callable[[Sequence[tuple[Motion, int, int, int]]], list[Motion]]
"""From each (motion, start, stop, seed) to the motion with those frames made anew."""

_CLIPS_AT_ONCE = 100
TASKS = {
    "prediction": "Prediction from the first 20%",
    "middle_half": "In-betweening of the middle half",
    "random_half": "In-betweening of a random half",
}


def hidden_span(task: str, motion: Motion, seed: int) -> tuple[int, int]:
    frames = len(motion)
    if task == "prediction":
        return frames // 5, frames
    if task == "middle_half":
        return frames // 4, frames - frames // 4
    return frames_of("random", motion, seed)


def frame_errors(made: Floats, true: Floats) -> Floats:
    """[T]: the norm of all of a frame's world coordinates together, in metres."""
    return np.linalg.norm((made - true).reshape(len(true), -1), axis=1)


def score_completion(
    benchmark: Benchmark, name: str, complete: Complete, task: str, settings: TaskSettings
) -> dict[str, Any]:
    protocol, skeleton = benchmark.protocol, benchmark.skeleton
    rng = np.random.default_rng(protocol.settings.seed)
    samples = [protocol.samples[n] for n in rng.permutation(len(protocol.samples))]
    samples = samples[: settings.completion_clips]
    clips, real = (
        [s.clip for s in samples],
        [Motion.from_features(s.features, skeleton) for s in samples],
    )
    spans = [hidden_span(task, motion, int(rng.integers(2**31))) for motion in real]
    plain = [
        Motion(bridged(motion.joints, *span), motion.fps, skeleton)
        for motion, span in zip(real, spans, strict=True)
    ]
    progress = Progress(settings.completion_samples * len(real), "motions")

    def errors_of(motions: Sequence[Motion]) -> Floats:
        """[N, 2]: ADE and FDE."""
        triples = zip(motions, real, spans, strict=True)
        each = [frame_errors(made.joints, true.joints)[a:b] for made, true, (a, b) in triples]
        return np.array([(errors.mean(), errors[-1]) for errors in each])

    def sampled() -> list[Motion]:
        # The model is handed the baseline's frames, so it cannot see those that it is to find.
        seeds = rng.integers(2**31, size=len(real)).tolist()
        gaps = [(m, *span, seed) for m, span, seed in zip(plain, spans, seeds, strict=True)]
        made = dealt(complete, gaps, _CLIPS_AT_ONCE)
        progress.advance(len(made))
        return made

    first = sampled()
    errors = [
        errors_of(first),
        *(errors_of(sampled()) for _ in range(settings.completion_samples - 1)),
    ]
    baseline = "last_pose" if task == "prediction" else "interpolation"
    embedded_real, rows = benchmark.evaluator.embed_motions([m.features() for m in real]), {}
    for row, motions in {name: first, baseline: plain, "real": real}.items():
        scores = rows[row] = Scores(skeleton, protocol.pool, protocol.settings.seed)
        each = np.array(errors if row == name else [errors_of(motions)])
        for column, metric in enumerate(("ade", "fde") * (row != "real")):
            scores.add_values(metric, clips, each[..., column].mean(0))
            scores.add_values(f"best_{metric}", clips, each[..., column].min(0))
        hidden = [m.joints[start:stop] for m, (start, stop) in zip(motions, spans, strict=True)]
        skating = [skating_ratio(joints, skeleton, skeleton.fps) for joints in hidden]
        scores.add_values("skating", clips, skating, [len(joints) for joints in hidden])
        embedded = benchmark.evaluator.embed_motions([motion.features() for motion in motions])
        scores.add_embeddings(clips, embedded_real, embedded)
    report = benchmark.report(
        {row: scores.figures() for row, scores in rows.items()}, 1, len(samples)
    )
    report["split"] |= {"samples": len(samples), "tries": settings.completion_samples}
    del report["split"]["pool"], report["split"]["passes"]
    return report | {"title": TASKS[task]}
