"""Score a new bundle beside the current one, on val and under the current one's evaluator.

Scheduled retraining adds this stage to the graph, and fills its folder.
"""

from pathlib import Path

from gambol.bundle import Bundle
from gambol.evaluation.benchmark import FORMAT, Benchmark, generated_by
from gambol.settings.evaluation import EvaluationSettings
from gambol.stages.bundled import generator_in
from gambol.stages.stage import ARTIFACTS, Stage, run_stage
from gambol.versioned import write_versioned

_CURRENT = Path("data/raw/current-bundle")


def run(stage: Stage) -> None:
    folder = stage.output("gate")
    stage.spread()
    bundles = {"current": Bundle(_CURRENT), "new": Bundle(ARTIFACTS / "bundle")}
    settings = stage.settings(EvaluationSettings, "evaluation").model_copy(update={"split": "val"})
    benchmark = Benchmark(ARTIFACTS, settings, bundles["current"].part("evaluator"))
    reports: dict[str, dict] = {role: {} for role in bundles}
    for name in bundles["current"].generators:
        for role, bundle in bundles.items():
            if name in bundle.generators and bundle.skeleton == benchmark.skeleton:
                source = generated_by(generator_in(bundle, name))
                reports[role][name] = benchmark.score(name, source)
    write_versioned(folder / "reports.json", FORMAT, **reports)


if __name__ == "__main__":
    run_stage("gate", run)
