"""The prepared data, as models and metrics read it."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from gambol.data.actions import Actions
from gambol.data.store import Caption, Motions, Statistics, read_captions, read_splits
from gambol.motion.skeleton import Floats


@dataclass(frozen=True)
class Sample:
    """A clip with its captions, or a span of it with the one caption that names the span."""

    clip: str
    features: Floats
    """[T, D], raw."""
    captions: tuple[Caption, ...]


class Corpus:
    """Opens each output of `ingest` when it is first used."""

    def __init__(self, artifacts: Path, captions: str = "captions") -> None:
        """`captions` is the folder to read them from: `annotate` has tokens for all of them."""
        self._artifacts, self._captions = artifacts, captions
        self.motions = Motions(artifacts / "motions")
        self.skeleton = self.motions.skeleton

    @cached_property
    def splits(self) -> dict[str, list[str]]:
        return read_splits(self._artifacts / "splits")

    @cached_property
    def statistics(self) -> Statistics:
        return Statistics.read(self._artifacts / "statistics")

    @cached_property
    def captions(self) -> dict[str, list[Caption]]:
        by_clip = defaultdict(list)
        for caption in read_captions(self._artifacts / self._captions):
            by_clip[caption.clip].append(caption)
        return by_clip

    @cached_property
    def actions(self) -> Actions:
        return Actions.read(self._artifacts / "annotate")

    def samples(self, split: str, min_frames: int = 1) -> list[Sample]:
        samples = []
        for clip in self.splits[split]:
            features, captions = self.motions[clip], self.captions[clip]
            if whole := tuple(caption for caption in captions if caption.span is None):
                samples.append(Sample(clip, features, whole))
            samples += [Sample(clip, features[slice(*c.span)], (c,)) for c in captions if c.span]
        return [sample for sample in samples if len(sample.features) >= min_frames]
