"""Scoring all that the diffusion model does with motion."""

from collections.abc import Iterator, Sequence
from typing import Any

from gambol.evaluation.benchmark import Benchmark, generated_by
from gambol.evaluation.captions import score_captions
from gambol.evaluation.completion import TASKS, score_completion
from gambol.models.unitmge.clips import poses_of
from gambol.models.unitmge.diffusion import Diffusion
from gambol.motion.skeleton import Floats
from gambol.settings.tasks import TaskSettings


def task_reports(
    benchmark: Benchmark, model: Diffusion, settings: TaskSettings
) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each report with the stem of its file. Generation's is `metrics`."""

    def caption(clips: Sequence[Floats]) -> list[str]:
        return model.caption([poses_of(features, model.skeleton) for features in clips])

    yield "metrics", benchmark.score("diffusion", generated_by(model), model.reconstruct)
    if benchmark.refusal:
        return
    yield "captions", score_captions(benchmark, "diffusion", caption, settings.bert_score_model)
    for task in TASKS:
        yield task, score_completion(benchmark, "diffusion", model.complete, task, settings)
