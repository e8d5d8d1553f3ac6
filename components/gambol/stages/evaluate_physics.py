"""Score the controller's tracking, its effect on Act's motion, and its motion from text."""

from gambol.settings.evaluate_physics import EvaluatePhysicsSettings
from gambol.settings.evaluation import EvaluationSettings
from gambol.stages.stage import ARTIFACTS, Stage, run_stage, system_is_on
from gambol.versioned import write_versioned


def run(stage: Stage) -> None:
    folder = stage.output("scores/physics")
    if not system_is_on("physics"):
        return
    from gambol.evaluation.benchmark import FORMAT
    from gambol.evaluation.physics_reports import PhysicsReports
    from gambol.models.moconvq.generator import Moconvq
    from gambol.models.taat.act import Act
    from gambol.stages.training import context_for

    stage.spread()
    scoring = PhysicsReports(
        ARTIFACTS,
        Moconvq(context_for(ARTIFACTS / "models/physics")),
        stage.settings(EvaluationSettings, "evaluation"),
        stage.settings(EvaluatePhysicsSettings, "evaluate_physics"),
    )
    reports = scoring.tracking() | {"metrics": scoring.from_text()}
    if system_is_on("act"):
        reports["generated"] = scoring.simulated("act", Act(context_for(ARTIFACTS / "models/act")))
    for name, report in reports.items():
        write_versioned(folder / f"{name}.json", FORMAT, **report)


if __name__ == "__main__":
    run_stage("evaluate_physics", run)
