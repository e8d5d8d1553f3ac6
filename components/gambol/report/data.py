"""What a run's data holds, and what was left out of it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gambol.data.corpus import Corpus
from gambol.data.store import FORMAT, REPLAYED
from gambol.files import read_json
from gambol.review.summary import describe_agreement
from gambol.versioned import read_versioned


@dataclass(frozen=True)
class Split:
    name: str
    clips: int
    minutes: float
    shortest_s: float
    longest_s: float
    captions: int


def split_summaries(corpus: Corpus) -> list[Split]:
    """A clip counts once, however often training draws it. Replayed clips get their own row."""
    groups = {
        name: {clip for clip in clips if not clip.startswith(REPLAYED)}
        for name, clips in corpus.splits.items()
    }
    groups["replayed from the base bundle"] = set(corpus.splits["train"]) - groups["train"]
    summaries = []
    for name, clips in groups.items():
        # Features describe the steps between frames, so a clip has one frame more.
        if lengths := [(len(corpus.motions[clip]) + 1) / corpus.skeleton.fps for clip in clips]:
            captions = sum(len(corpus.captions[clip]) for clip in clips)
            minutes = sum(lengths) / 60
            summaries.append(Split(name, len(clips), minutes, min(lengths), max(lengths), captions))
    return summaries


def rejects(artifacts: Path) -> list[dict[str, Any]]:
    return read_versioned(artifacts / "rejects/rejects.json", FORMAT)["rejects"]


def describe_scene_texts(artifacts: Path) -> str:
    path = artifacts / "validation/summary.json"
    if not path.exists():
        return ""
    summary = read_json(path)
    counts = "Model-written scene texts: {total}, of which {rated} rated and {dropped} dropped. "
    rest = (
        describe_agreement(summary["agreement"]) if summary["validated"] else "None is validated."
    )
    return counts.format(**summary["texts"]) + rest
