"""What the stages that train CTMV and MCRE share."""

from collections.abc import Callable

from gambol.data.corpus import Corpus
from gambol.settings.section import Section
from gambol.stages.stage import ARTIFACTS, Stage


def train_on_clips(
    stage: Stage, kind: type[Section], train: Callable[..., None], within: str = ""
) -> None:
    """`within` is the folder of the part's part.json."""
    from gambol.data.embeddings import Embeddings
    from gambol.models.unitmge.clips import training_clips

    base = stage.base_part(stage.name)
    settings = stage.training_settings(kind, base and base / within)
    folder, checkpoint = stage.training_output(stage.name, "motions", "splits", "annotate", "embed")
    corpus, embed = Corpus(ARTIFACTS, captions="annotate"), Embeddings(ARTIFACTS / "embed")
    train(folder, settings, training_clips(corpus), corpus.skeleton, embed, checkpoint, base)
