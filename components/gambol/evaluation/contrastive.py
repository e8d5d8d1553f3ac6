"""The evaluator that Gambol trains. It shares no weights and no text encoder with a generator."""

import re
import zlib
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from gambol.data.store import Caption, Statistics
from gambol.evaluation.evaluator import Evaluator
from gambol.models.attention import Transformer
from gambol.models.padding import padded
from gambol.models.parts import load_weights, read_part, save_part
from gambol.motion.features import feature_blocks
from gambol.motion.skeleton import SKELETONS, Floats, Skeleton
from gambol.settings.evaluator import EvaluatorSettings

FRAMES_PER_PATCH = 8
_WORD_SLOTS = 8192
_STEM_LENGTHS = (3, 4, 5, 7)
_MAX_WORDS = 40
_STEP_GAIN = 6  # Brings a pose's change per frame to about the spread of the pose itself.


@lru_cache(maxsize=1 << 17)
def word_slots(text: str) -> NDArray[np.int64]:
    """[words, stems] rows of the word table. Hashed stems tie `walks` to `walking`."""
    words = re.findall(r"\w+", text.lower())[:_MAX_WORDS] or [""]
    return np.array(
        [[zlib.crc32(word[:n].encode()) % _WORD_SLOTS for n in _STEM_LENGTHS] for word in words]
    )


class _Tower(nn.Module):
    def __init__(self, settings: EvaluatorSettings) -> None:
        super().__init__()
        self.transformer = Transformer(settings)
        self.head = nn.Linear(settings.width, settings.embedding_width)

    def forward(self, states: Tensor, present: Tensor) -> Tensor:
        states = self.transformer(states, present) * present[..., None]
        pooled = states.sum(1) / present.sum(1, keepdim=True)
        return nn.functional.normalize(self.head(pooled), dim=-1)


class ContrastiveEvaluator(Evaluator):
    """Reads only the columns that decide the joints, so it scores what a viewer would see."""

    mean: Tensor
    std: Tensor

    def __init__(self, settings: EvaluatorSettings, skeleton: Skeleton) -> None:
        super().__init__()
        self.settings, self.skeleton = settings, skeleton
        self._columns = feature_blocks(skeleton)["positions"].stop
        self.register_buffer("mean", torch.zeros(self._columns))
        self.register_buffer("std", torch.ones(self._columns))
        self.words = nn.Embedding(_WORD_SLOTS, settings.width)
        nn.init.normal_(self.words.weight, std=0.02)
        self.word_order = nn.Conv1d(settings.width, settings.width, 3, padding=1)
        self.patches = nn.Linear(2 * self._columns * FRAMES_PER_PATCH, settings.width)
        self.text_tower, self.motion_tower = _Tower(settings), _Tower(settings)

    def set_statistics(self, statistics: Statistics) -> None:
        self.mean.copy_(torch.from_numpy(statistics.mean[: self._columns]))
        self.std.copy_(torch.from_numpy(statistics.std[: self._columns]))

    def pad_motions(self, motions: Sequence[Floats]) -> tuple[Tensor, Tensor]:
        longest = max(map(len, motions))
        poses = [motion[:, : self._columns] for motion in motions]
        return padded(poses, length=longest + -longest % FRAMES_PER_PATCH)

    def read_words(self, slots: Tensor, present: Tensor) -> Tensor:
        words = self.words(slots).sum(2) * self.settings.width**0.5 / 2 * present[..., None]
        return self.text_tower(words + self.word_order(words.mT).mT, present)

    def read_poses(self, poses: Tensor, present: Tensor) -> Tensor:
        poses = (poses - self.mean) / self.std
        steps = _STEP_GAIN * poses.diff(dim=1, prepend=poses[:, :1])
        frames = torch.cat([poses, steps], dim=-1) * present[..., None]
        patches = self.patches(frames.unflatten(1, (-1, FRAMES_PER_PATCH)).flatten(2))
        return self.motion_tower(patches, present[:, ::FRAMES_PER_PATCH])

    def embed_caption_batch(self, captions: Sequence[Caption]) -> Tensor:
        batch = padded([word_slots(caption.text) for caption in captions])
        return self.read_words(*(tensor.to(self.mean.device) for tensor in batch))

    def embed_motion_batch(self, motions: Sequence[Floats]) -> Tensor:
        return self.read_poses(*(t.to(self.mean.device) for t in self.pad_motions(motions)))

    def save(self, folder: Path, **about: Any) -> None:
        settings = self.settings.model_dump()
        save_part(
            folder, self, kind="trained", settings=settings, skeleton=self.skeleton.name, **about
        )

    @classmethod
    def load(cls, folder: Path) -> "ContrastiveEvaluator":
        part = read_part(folder)
        model = cls(EvaluatorSettings(**part["settings"]), SKELETONS[part["skeleton"]])
        return load_weights(folder, model)
