"""Import the published evaluator if the user has supplied it, and otherwise train one."""

import logging
from pathlib import Path

import torch

from gambol.data.corpus import Corpus
from gambol.evaluation.contrastive import ContrastiveEvaluator
from gambol.evaluation.contrastive_job import ContrastiveJob
from gambol.evaluation.published import PublishedEvaluator
from gambol.settings.evaluator import EvaluatorSettings
from gambol.stages.stage import ARTIFACTS, Stage, run_stage
from gambol.training.fit import fit

log = logging.getLogger(__name__)

_SUPPLIED = Path("data/evaluator")


def run(stage: Stage) -> None:
    if stage.inherit("evaluator"):
        return
    corpus = Corpus(ARTIFACTS)
    if any(_SUPPLIED.glob("[!.]*")):
        PublishedEvaluator.import_from(_SUPPLIED, corpus.skeleton).save(stage.output("evaluator"))
        log.info("Imported the published evaluator from %s.", _SUPPLIED)
        return
    settings = stage.settings(EvaluatorSettings, "evaluator")
    folder, checkpoint = stage.training_output(
        "evaluator", "motions", "captions", "splits", "statistics"
    )
    torch.manual_seed(settings.seed)
    model = ContrastiveEvaluator(settings, corpus.skeleton)
    model.set_statistics(corpus.statistics)
    model.save(folder, curve=fit(ContrastiveJob(model, corpus.samples("train")), checkpoint))


if __name__ == "__main__":
    run_stage("evaluator", run)
