"""Train TAAT's motion codes."""

import torch

from gambol.data.corpus import Corpus
from gambol.models.taat.vqvae import Vqvae
from gambol.models.taat.vqvae_job import VqvaeJob
from gambol.settings.vqvae import VqvaeSettings
from gambol.stages.stage import ARTIFACTS, Stage, run_stage
from gambol.training.fit import fit


def run(stage: Stage) -> None:
    corpus, settings = Corpus(ARTIFACTS), stage.settings(VqvaeSettings, "vqvae")
    folder, checkpoint = stage.training_output("vqvae", "motions", "splits", "statistics")
    torch.manual_seed(settings.seed)
    model = Vqvae(settings, corpus.skeleton)
    model.set_statistics(corpus.statistics)
    job = VqvaeJob(model, [corpus.motions[clip] for clip in corpus.splits["train"]])
    model.save(folder, curve=fit(job, checkpoint))


if __name__ == "__main__":
    run_stage("vqvae", run)
