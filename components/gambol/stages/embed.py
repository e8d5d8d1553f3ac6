"""Cache the frozen text encoder's states for every caption and action instruction."""

from gambol.data.actions import Actions
from gambol.data.embeddings import write_embeddings
from gambol.settings.embed import EmbedSettings
from gambol.stages.stage import ARTIFACTS, Stage, run_stage
from gambol.text.encoder import TextEncoder


def run(stage: Stage) -> None:
    encoder = TextEncoder(stage.settings(EmbedSettings, "embed"))
    instructions = Actions.read(ARTIFACTS / "annotate").instructions
    texts = [*instructions, *(step for steps in instructions.values() for step in steps)]
    write_embeddings(stage.output("embed"), texts, encoder)


if __name__ == "__main__":
    run_stage("embed", run)
