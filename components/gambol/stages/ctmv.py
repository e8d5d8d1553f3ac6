"""Train the text and motion VAEs that share a latent."""

from gambol.settings.ctmv import CtmvSettings
from gambol.stages.stage import Stage, run_stage, system_is_on
from gambol.stages.unitmge import train_on_clips


def run(stage: Stage) -> None:
    if not system_is_on("diffusion"):
        stage.output("ctmv")
        return
    from gambol.models.unitmge.ctmv_job import train_ctmv

    train_on_clips(stage, CtmvSettings, train_ctmv, within="motion")


if __name__ == "__main__":
    run_stage("ctmv", run)
