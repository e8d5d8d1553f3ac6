"""Write two scenes that would cause each action, for a seeded sample of the captions."""

import logging
from pathlib import Path

from gambol.data.corpus import Corpus
from gambol.data.scenes import mirror_names, write_scene_texts
from gambol.data.store import REPLAYED, Caption
from gambol.errors import InputError
from gambol.files import value_hash
from gambol.ranks import rank
from gambol.settings.evaluation import EvaluationSettings
from gambol.settings.scene_texts import SceneTextSettings
from gambol.stages.stage import ARTIFACTS, Stage, run_stage, system_is_on

log = logging.getLogger(__name__)


def run(stage: Stage) -> None:
    folder = stage.output("scene_texts")
    if not system_is_on("think"):
        return
    from gambol.data.embeddings import Embeddings
    from gambol.models.taat.scene_writer import SceneWriter

    settings = stage.settings(SceneTextSettings, "scene_texts")
    scored = stage.settings(EvaluationSettings, "evaluation").split
    corpus, embed = Corpus(ARTIFACTS, captions="annotate"), Embeddings(ARTIFACTS / "embed")
    if settings.source != "endpoint":
        stage.spread()
    # SQLite cannot be shared across machines, so each rank keeps its own replies.
    replies = Path(f".gambol/replies{rank() or ''}.sqlite")
    writer = SceneWriter(settings, corpus.actions, embed, replies)
    captions = [
        caption for split in ("train", scored) for caption in _sample(corpus, split, settings)
    ]
    texts = writer.write(captions) if captions else []
    counts = {"captions": len(captions), **dict(sorted(writer.counts.items()))}
    summary = ", ".join(f"{count} {name.replace('_', ' ')}" for name, count in counts.items())
    if captions and not texts and settings.source == "endpoint":
        raise InputError(f"{settings.model} wrote no usable scene: {summary}. Name another model.")
    write_scene_texts(folder, texts, model_written_by=settings.model, counts=counts)
    log.info("Model-written scenes: %s.", summary)


def _sample(corpus: Corpus, split: str, settings: SceneTextSettings) -> list[Caption]:
    """Each clip's first turn comes before any clip's second, and new clips reorder no old ones."""
    mirrors = set(mirror_names(corpus.splits[split]).values())

    def luck(caption: Caption) -> str:
        return value_hash([settings.seed, caption.clip, caption.text])

    turns = [
        (turn, luck(caption), caption)
        for clip in set(corpus.splits[split]) - mirrors
        if not clip.startswith(REPLAYED)
        for turn, caption in enumerate(sorted(corpus.captions[clip], key=luck))
    ]
    count = settings.train_captions if split == "train" else settings.held_out_captions
    return [caption for *_, caption in sorted(turns, key=lambda each: each[:2])[:count]]


if __name__ == "__main__":
    run_stage("scene_texts", run)
