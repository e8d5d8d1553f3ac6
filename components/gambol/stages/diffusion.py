"""Train the denoiser."""

from dataclasses import replace

from gambol.settings.diffusion import DiffusionSettings
from gambol.stages.stage import ARTIFACTS, Stage, run_stage, system_is_on


def run(stage: Stage) -> None:
    if not system_is_on("diffusion"):
        stage.output("denoiser")
        return
    from gambol.data.corpus import Corpus
    from gambol.models.unitmge.denoiser_job import train_denoiser
    from gambol.stages.training import context_for

    base = stage.base_part("models/diffusion")
    settings = stage.training_settings(DiffusionSettings, base)
    inputs = ("motions", "splits", "annotate", "embed", "ctmv", "mcre")
    folder, checkpoint = stage.training_output("denoiser", *inputs)
    context, corpus = replace(context_for(folder), base=base), Corpus(ARTIFACTS, "annotate")
    train_denoiser(context, corpus, settings, checkpoint)


if __name__ == "__main__":
    run_stage("diffusion", run)
