"""Cache the frozen text encoder's states for every caption."""

from gambol.data.embeddings import write_embeddings
from gambol.data.store import read_captions
from gambol.settings.embed import EmbedSettings
from gambol.stages.stage import ARTIFACTS, Stage, run_stage
from gambol.text.encoder import TextEncoder


def run(stage: Stage) -> None:
    encoder = TextEncoder(stage.settings(EmbedSettings, "embed"))
    texts = [caption.text for caption in read_captions(ARTIFACTS / "annotate")]
    write_embeddings(stage.output("embed"), texts, encoder)


if __name__ == "__main__":
    run_stage("embed", run)
