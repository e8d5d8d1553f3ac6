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

_FRAMES_PER_PATCH = 8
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


class _Member(nn.Module):
    def __init__(self, settings: EvaluatorSettings, patch_width: int) -> None:
        super().__init__()
        self.words = nn.Embedding(_WORD_SLOTS, settings.width)
        nn.init.normal_(self.words.weight, std=0.02)
        self.word_order = nn.Conv1d(settings.width, settings.width, 3, padding=1)
        self.patches = nn.Linear(patch_width, settings.width)
        self.text_tower, self.motion_tower = _Tower(settings), _Tower(settings)

    def read_words(self, slots: Tensor, present: Tensor) -> Tensor:
        words = self.words(slots).sum(2) * self.words.embedding_dim**0.5 / 2 * present[..., None]
        return self.text_tower(words + self.word_order(words.mT).mT, present)

    def read_patches(self, patches: Tensor, present: Tensor) -> Tensor:
        return self.motion_tower(self.patches(patches), present)


class ContrastiveEvaluator(Evaluator):
    """Reads only the columns that decide the joints, so it scores what a viewer would see.

    A few hours of motion are soon learnt by heart, so several small members, whose embeddings
    are joined, do better on new clips than one large one.
    """

    mean: Tensor
    std: Tensor

    def __init__(self, settings: EvaluatorSettings, skeleton: Skeleton) -> None:
        super().__init__()
        self.settings, self.skeleton = settings, skeleton
        self.columns = feature_blocks(skeleton)["positions"].stop
        self.register_buffer("mean", torch.zeros(self.columns))
        self.register_buffer("std", torch.ones(self.columns))
        self.members = [_Member(settings, 5 * self.columns) for _ in range(settings.members)]
        self.ensemble = nn.ModuleList(self.members)

    def set_statistics(self, statistics: Statistics) -> None:
        self.mean.copy_(torch.from_numpy(statistics.mean[: self.columns]))
        self.std.copy_(torch.from_numpy(statistics.std[: self.columns]))

    def pad_motions(self, motions: Sequence[Floats]) -> tuple[Tensor, Tensor]:
        longest = max(map(len, motions))
        poses = [motion[:, : self.columns] for motion in motions]
        return padded(poses, length=longest + -longest % _FRAMES_PER_PATCH)

    def patches(self, poses: Tensor, present: Tensor) -> tuple[Tensor, Tensor]:
        """Sum up each eight raw frames: the mean and trend of pose and speed, and the bustle."""
        poses = (poses - self.mean) / self.std
        steps = _STEP_GAIN * poses.diff(dim=1, prepend=poses[:, :1])
        frames = torch.cat([poses, steps], dim=-1) * present[..., None]
        frames = frames.unflatten(1, (-1, _FRAMES_PER_PATCH))
        early, late = frames.unflatten(2, (2, -1)).mean(3).unbind(2)
        bustle = frames[..., self.columns :].abs().mean(2)
        summary = torch.cat([(early + late) / 2, early - late, bustle], dim=-1)
        return summary, present[:, ::_FRAMES_PER_PATCH]

    def embed_caption_batch(self, captions: Sequence[Caption]) -> Tensor:
        batch = padded([word_slots(caption.text) for caption in captions])
        slots, present = (tensor.to(self.mean.device) for tensor in batch)
        return _joined([member.read_words(slots, present) for member in self.members])

    def embed_motion_batch(self, motions: Sequence[Floats]) -> Tensor:
        patches = self.patches(*(t.to(self.mean.device) for t in self.pad_motions(motions)))
        return _joined([member.read_patches(*patches) for member in self.members])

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


def _joined(embeddings: list[Tensor]) -> Tensor:
    return torch.cat(embeddings, dim=-1) / len(embeddings) ** 0.5
