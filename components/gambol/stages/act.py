"""Train Act."""

from gambol.models.taat.act import Act
from gambol.settings.act import ActSettings
from gambol.stages.stage import Stage, run_stage, system_is_on
from gambol.stages.training import train


def run(stage: Stage) -> None:
    if system_is_on("act"):
        train(stage, "act", Act, stage.settings(ActSettings, "act").model_dump())
    else:
        stage.output("models/act")


if __name__ == "__main__":
    run_stage("act", run)
