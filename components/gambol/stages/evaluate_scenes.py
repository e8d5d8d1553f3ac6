"""Score Think and Act on scenes, beside three simpler routes from a scene to a motion."""

from collections.abc import Sequence

from gambol.data.scenes import read_scene_texts
from gambol.ranks import dealt
from gambol.settings.evaluation import EvaluationSettings
from gambol.stages.stage import ARTIFACTS, Stage, run_stage, system_is_on
from gambol.text.bank import Plan
from gambol.versioned import write_versioned

_SCENES_AT_ONCE = 256


def run(stage: Stage) -> None:
    folder = stage.output("scores/scenes")
    if not (system_is_on("think") and system_is_on("act")):
        return
    from gambol.evaluation.benchmark import FORMAT, Benchmark
    from gambol.evaluation.scenes import SceneBenchmark
    from gambol.models.taat.act import Act
    from gambol.models.taat.think import Think
    from gambol.stages.training import context_for

    stage.spread()
    benchmark = Benchmark(ARTIFACTS, stage.settings(EvaluationSettings, "evaluation"))
    scenes = SceneBenchmark(benchmark, read_scene_texts(ARTIFACTS / "validation"))
    context = context_for(ARTIFACTS / "models/act")
    plans: dict[str, Sequence[Sequence[Plan]]] = {}
    if not scenes.refusal:
        think = Think(ARTIFACTS / "think", context.embed)
        plans["think"] = dealt(think, scenes.texts, _SCENES_AT_ONCE)
        nearest = [each[0].plans for each in think.nearest_examples(scenes.texts, 1)]
        del think  # Two copies of a large model may not fit.
        untuned = Think(ARTIFACTS / "think", context.embed, tuned=False)
        plans["untuned"] = dealt(untuned, scenes.texts, _SCENES_AT_ONCE)
        plans["nearest_example"] = nearest
    write_versioned(folder / "metrics.json", FORMAT, **scenes.score(Act(context), plans))


if __name__ == "__main__":
    run_stage("evaluate_scenes", run)
