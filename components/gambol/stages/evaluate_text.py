"""Score unconditional text beside a fine-tuned causal model."""

from pathlib import Path

from gambol.data.texts import read_texts
from gambol.settings.text_evaluation import TextEvaluationSettings
from gambol.settings.text_generation import TextGenerationSettings
from gambol.stages.stage import ARTIFACTS, Stage, run_stage, system_is_on
from gambol.versioned import write_versioned

_FEWEST_TEXTS = 4


def run(stage: Stage) -> None:
    path = stage.output("scores/text") / "metrics.json"
    if not system_is_on("text"):
        return
    from gambol.evaluation.texts import baseline_texts, score_texts
    from gambol.models.unitmge.writer import Writer

    trained = stage.settings(TextGenerationSettings, "text_generation")
    settings = stage.settings(TextEvaluationSettings, "evaluate_text")
    corpus = read_texts(Path(trained.corpus))
    corpus = corpus._replace(train=corpus.train[: trained.max_texts])
    if (count := min(settings.samples, len(corpus.held_out))) < _FEWEST_TEXTS:
        write_versioned(path, 1, scores={}, notes=["No text is scored: too few are held out."])
        return
    checkpoint, longest = stage.checkpoint(corpus.train), trained.vae.max_tokens
    sources = {
        "diffusion": list(Writer(ARTIFACTS / "text").write(range(count))),
        "fine_tuned": baseline_texts(settings.baseline, corpus.train, count, longest, checkpoint),
    }
    write_versioned(path, 1, **score_texts(sources, corpus, settings))


if __name__ == "__main__":
    run_stage("evaluate_text", run)
