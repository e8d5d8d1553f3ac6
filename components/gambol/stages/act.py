"""Train Act."""

from gambol.models.parts import read_part
from gambol.models.taat.act import Act
from gambol.settings.act import ActSettings
from gambol.settings.fine_tune import TuningSettings
from gambol.stages.stage import Stage, run_stage, system_is_on
from gambol.stages.training import train


def run(stage: Stage) -> None:
    if not system_is_on("act"):
        stage.output("models/act")
        return
    options = stage.settings(ActSettings, "act").model_dump()
    if stage.base and stage.base.has("models/act"):
        tuning = stage.settings(TuningSettings, "fine_tune", "act")
        options = tuning.applied_to(read_part(stage.base.part("models/act"))["settings"])
    train(stage, "act", Act, options)


if __name__ == "__main__":
    run_stage("act", run)
