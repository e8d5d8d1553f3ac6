"""Train Act."""

from gambol.models.taat.act import Act
from gambol.settings.act import ActSettings
from gambol.stages.stage import Stage, run_stage, system_is_on
from gambol.stages.training import train


def run(stage: Stage) -> None:
    if not system_is_on("act"):
        stage.output("models/act")
        return
    settings = stage.training_settings(ActSettings, stage.base_part("models/act"))
    train(stage, "act", Act, settings.model_dump())


if __name__ == "__main__":
    run_stage("act", run)
