"""Train the adapter from motion into the text encoder's space."""

from gambol.settings.mcre import McreSettings
from gambol.stages.stage import Stage, run_stage, system_is_on
from gambol.stages.unitmge import train_on_clips


def run(stage: Stage) -> None:
    if not system_is_on("diffusion"):
        stage.output("mcre")
        return
    from gambol.models.unitmge.mcre_job import train_mcre

    train_on_clips(stage, McreSettings, train_mcre)


if __name__ == "__main__":
    run_stage("mcre", run)
