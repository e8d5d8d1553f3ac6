"""Train TAAT's motion codes."""

from gambol.files import read_json
from gambol.settings.vqvae import VqvaeSettings
from gambol.stages.stage import ARTIFACTS, CODES_WANTED, Stage, run_stage


def run(stage: Stage) -> None:
    if (wanted := ARTIFACTS / "fingerprints" / CODES_WANTED).exists() and not read_json(wanted):
        stage.output("vqvae")
        return
    import torch

    from gambol.data.corpus import Corpus
    from gambol.models.taat.vqvae import Vqvae
    from gambol.models.taat.vqvae_job import VqvaeJob
    from gambol.training.fit import fit

    corpus, base = Corpus(ARTIFACTS), stage.base_part("vqvae")
    settings = stage.training_settings(VqvaeSettings, base)
    if base:
        model = Vqvae.load(base).train()
        model.settings = settings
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
