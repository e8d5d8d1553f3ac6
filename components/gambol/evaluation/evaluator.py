"""What the metrics ask of an evaluator."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np
from torch import Tensor, nn

from gambol.data.store import Caption
from gambol.models.batches import in_batches
from gambol.motion.skeleton import Floats

MAX_FRAMES = 196
T = TypeVar("T")


class Evaluator(nn.Module, ABC):
    """Embeds captions and motions in one space, where a near pair is a matching pair."""

    @abstractmethod
    def embed_caption_batch(self, captions: Sequence[Caption]) -> Tensor: ...

    @abstractmethod
    def embed_motion_batch(self, motions: Sequence[Floats]) -> Tensor: ...

    def embed_captions(self, captions: Sequence[Caption]) -> Floats:
        return _embedded(captions, [len(c.text) for c in captions], self.embed_caption_batch)

    def embed_motions(self, motions: Sequence[Floats]) -> Floats:
        """Raw [T, D] features to [N, E]. Frames past the 196th are not seen."""
        motions = [motion[:MAX_FRAMES] for motion in motions]
        return _embedded(motions, [len(motion) for motion in motions], self.embed_motion_batch)


def _embedded(
    items: Sequence[T], lengths: list[int], embed: Callable[[Sequence[T]], Tensor]
) -> Floats:
    return np.array(in_batches(items, lengths, lambda some: embed(some).double().cpu().numpy()))
