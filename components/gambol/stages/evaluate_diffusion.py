"""Score the diffusion model's motions, captions and completions."""

from gambol.settings.evaluation import EvaluationSettings
from gambol.settings.tasks import TaskSettings
from gambol.stages.stage import ARTIFACTS, Stage, run_stage, system_is_on
from gambol.versioned import write_versioned


def run(stage: Stage) -> None:
    folder = stage.output("scores/diffusion")
    if not system_is_on("diffusion"):
        return
    from gambol.evaluation.benchmark import FORMAT, Benchmark
    from gambol.evaluation.tasks import task_reports
    from gambol.models.unitmge.diffusion import Diffusion
    from gambol.stages.training import context_for

    stage.spread()
    benchmark = Benchmark(ARTIFACTS, stage.settings(EvaluationSettings, "evaluation"))
    model = Diffusion(context_for(ARTIFACTS / "models/diffusion"))
    for name, report in task_reports(benchmark, model, stage.settings(TaskSettings, "tasks")):
        write_versioned(folder / f"{name}.json", FORMAT, **report)


if __name__ == "__main__":
    run_stage("evaluate_diffusion", run)
