"""Cache the frozen text encoder's states for every caption and action instruction."""

from gambol.data.actions import Actions
from gambol.data.embeddings import write_embeddings
from gambol.settings.embed import EmbedSettings
from gambol.stages.stage import ARTIFACTS, Stage, run_stage
from gambol.text.encoder import TextEncoder
from gambol.text.instructions import openings


def run(stage: Stage) -> None:
    settings = stage.settings(EmbedSettings, "embed")
    encoder = TextEncoder(EmbedSettings(**stage.base.text_encoder) if stage.base else settings)
    instructions = Actions.read(ARTIFACTS / "annotate").instructions
    steps = [step for plan in instructions.values() for step in plan]
    texts = [*instructions, *steps, *(opening for step in steps for opening in openings(step))]
    write_embeddings(stage.output("embed"), texts, encoder)


if __name__ == "__main__":
    run_stage("embed", run)
