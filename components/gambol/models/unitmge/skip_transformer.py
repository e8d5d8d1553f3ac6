"""The transformer of all UniTMGE's parts: its late layers also read what its early ones wrote."""

from typing import TypeVar

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from gambol.models.attention import Block, sinusoids
from gambol.settings.transformer import TransformerSettings

L = TypeVar("L", bound=nn.Linear)


def zeroed(layer: L) -> L:
    for weight in layer.parameters():
        nn.init.zeros_(weight)
    return layer


def behind(leading: int, present: Tensor) -> Tensor:
    """The [B, T] mask, with that many tokens in front of the others."""
    return pad(present, (leading, 0), value=True)


class SkipTransformer(nn.Module):
    def __init__(self, settings: TransformerSettings, layers: int, local: bool = False) -> None:
        """If `local`, each token is also mixed with its two neighbours before each layer.

        Attention alone takes thousands of steps to find out which tokens are adjacent.
        """
        super().__init__()
        width = settings.width
        self.blocks = nn.ModuleList(Block(settings) for _ in range(layers))
        self.skips = nn.ModuleList(zeroed(nn.Linear(width, width)) for _ in range(layers // 2))
        self.mixing = nn.Parameter(0.2 * torch.randn(layers, 2, width)) if local else None
        self.norm = nn.LayerNorm(width)

    def forward(self, states: Tensor, present: Tensor, modulations: Tensor | None = None) -> Tensor:
        """[B, T, width] to the same shape. `modulations` has one for each `Block`."""
        states = states + sinusoids(states.shape[1], states.shape[2], states.device)
        early: list[Tensor] = []
        for layer, block in enumerate(self.blocks):
            if (left := len(self.blocks) - 1 - layer) < len(self.skips):
                states = states + self.skips[left](early[left])
            if self.mixing is not None:
                beside = pad(states * present[..., None], (0, 0, 1, 1))
                before, after = self.mixing[layer]
                states = states.addcmul(before, beside[:, :-2]).addcmul(after, beside[:, 2:])
            states = block(
                states, present, None, None if modulations is None else modulations[layer]
            )
            early.append(states)
        return self.norm(states)
