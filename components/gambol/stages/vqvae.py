"""Train TAAT's motion codes."""

import torch

from gambol.data.corpus import Corpus
from gambol.models.taat.vqvae import Vqvae
from gambol.models.taat.vqvae_job import VqvaeJob
from gambol.settings.fine_tune import TuningSettings
from gambol.settings.vqvae import VqvaeSettings
from gambol.stages.stage import ARTIFACTS, Stage, run_stage
from gambol.training.fit import fit


def run(stage: Stage) -> None:
    corpus, settings = Corpus(ARTIFACTS), stage.settings(VqvaeSettings, "vqvae")
    if stage.base:
        tuning = stage.settings(TuningSettings, "fine_tune", "vqvae")
        model = Vqvae.load(stage.base.part("vqvae")).train()
        model.settings = VqvaeSettings(**tuning.applied_to(model.settings.model_dump()))
        # The encoder stays as it is, so that the codes that Act knows keep their meaning.
        model.decoder.requires_grad_()
    else:
        torch.manual_seed(settings.seed)
        model = Vqvae(settings, corpus.skeleton)
        model.set_statistics(corpus.statistics)
    folder, checkpoint = stage.training_output("vqvae", "motions", "splits", "statistics")
    job = VqvaeJob(model, [corpus.motions[clip] for clip in corpus.splits["train"]])
    model.save(folder, curve=fit(job, checkpoint))


if __name__ == "__main__":
    run_stage("vqvae", run)
