"""Train unconditional text."""

from pathlib import Path

from gambol.data.texts import read_texts
from gambol.files import value_hash
from gambol.settings.text_generation import CAPTIONS, TextGenerationSettings
from gambol.stages.stage import ARTIFACTS, Stage, run_stage, system_is_on


def run(stage: Stage) -> None:
    if not system_is_on("text"):
        stage.output("text")
        return
    settings = stage.settings(TextGenerationSettings, "text_generation")
    if settings.corpus == CAPTIONS and stage.inherit("text"):
        return
    from gambol.data.embeddings import Embeddings
    from gambol.models.unitmge.writer_job import train_writer

    texts = read_texts(Path(settings.corpus)).train
    folder, checkpoint = stage.training_output("text", "embed", texts=value_hash(texts))
    train_writer(folder, settings, texts, Embeddings(ARTIFACTS / "embed", warns=False), checkpoint)


if __name__ == "__main__":
    run_stage("text_generation", run)
