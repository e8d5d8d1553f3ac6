"""What the metrics ask of an evaluator."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from gambol.data.store import Caption
from gambol.motion.skeleton import Floats

MAX_FRAMES = 196
_BATCH = 128
T = TypeVar("T")


class Evaluator(nn.Module, ABC):
    """Embeds captions and motions in one space, where a near pair is a matching pair."""

    @abstractmethod
    def embed_caption_batch(self, captions: Sequence[Caption]) -> Tensor: ...

    @abstractmethod
    def embed_motion_batch(self, motions: Sequence[Floats]) -> Tensor: ...

    def embed_captions(self, captions: Sequence[Caption]) -> Floats:
        return _in_batches(captions, [len(c.text) for c in captions], self.embed_caption_batch)

    def embed_motions(self, motions: Sequence[Floats]) -> Floats:
        """Raw [T, D] features to [N, E]. Frames past the 196th are not seen."""
        motions = [motion[:MAX_FRAMES] for motion in motions]
        return _in_batches(motions, [len(motion) for motion in motions], self.embed_motion_batch)


@torch.no_grad()
def _in_batches(
    items: Sequence[T], lengths: list[int], embed: Callable[[Sequence[T]], Tensor]
) -> Floats:
    order = np.argsort(lengths, kind="stable")
    batches = [
        embed([items[place] for place in order[start : start + _BATCH]]).cpu()
        for start in range(0, len(order), _BATCH)
    ]
    return torch.cat(batches).double().numpy()[np.argsort(order)]
