"""The transformer that Gambol's models share."""

import functools

import torch
from torch import Tensor, nn
from torch.nn.functional import dropout, gelu, scaled_dot_product_attention

from gambol.device import has_fast_bfloat16
from gambol.narrow import pack
from gambol.settings.transformer import TransformerSettings

_TABLE_ROWS = 256
# A smaller model's token takes less time to compute than to ask for, so it may as well be exact.
_LEAST_NARROWED_WEIGHTS = 10_000_000


def sinusoids(length: int, width: int, device: torch.device | str = "cpu") -> Tensor:
    """[length, width] position codes."""
    return _table(length + -length % _TABLE_ROWS, width, device)[:length]


@functools.cache
def _table(length: int, width: int, device: torch.device | str) -> Tensor:
    angles = torch.arange(length)[:, None] * 10_000 ** (-torch.arange(0, width, 2) / width)
    return torch.stack([angles.sin(), angles.cos()], dim=-1).flatten(1).to(device)


class KeyValueCache:
    """Keys and values of the positions seen so far, so that a causal step costs one position."""

    def __init__(self, tensors: Tensor) -> None:
        self.tensors = tensors
        """[layers, 2, B, heads, positions, head width]."""
        self.length = 0

    def keep(self, rows: Tensor) -> None:
        self.tensors = self.tensors[:, :, rows]


class Block(nn.Module):
    def __init__(self, settings: TransformerSettings) -> None:
        super().__init__()
        width, self.heads, self.dropout = settings.width, settings.heads, settings.dropout
        self.attention_norm, self.feed_norm = nn.LayerNorm(width), nn.LayerNorm(width)
        self.query_key_value, self.merge = nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.expand, self.contract = nn.Linear(width, 4 * width), nn.Linear(4 * width, width)

    def forward(
        self,
        states: Tensor,
        present: Tensor | None,
        cache: Tensor | None = None,
        modulation: Tensor | None = None,
    ) -> Tensor:
        """`modulation` is [2, 2, B, 1, width]: a gain and a shift after each of the two norms."""
        first, second = (None, None) if modulation is None else modulation
        projected = self.query_key_value(_modulated(self.attention_norm(states), first))
        heads = projected.unflatten(-1, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        query, key, value = heads.unbind(0)
        if cache is not None:
            cache[..., -states.shape[1] :, :] = heads[1:]
            key, value = cache.unbind(0)
        attended = scaled_dot_product_attention(
            query,
            key,
            value,
            attn_mask=None if present is None else present[:, None, None],
            is_causal=present is None and states.shape[1] > 1,
        )
        merged = self.merge(attended.transpose(1, 2).flatten(2))
        states = states + dropout(merged, self.dropout, self.training)
        fed = self.contract(gelu(self.expand(_modulated(self.feed_norm(states), second))))
        return states + dropout(fed, self.dropout, self.training)


def _modulated(states: Tensor, by: Tensor | None) -> Tensor:
    return states if by is None else torch.addcmul(by[1], states, 1 + by[0])


class Transformer(nn.Module):
    """Pre-norm blocks with sinusoidal positions."""

    def __init__(self, settings: TransformerSettings) -> None:
        super().__init__()
        self.settings = settings
        self.blocks = nn.ModuleList(Block(settings) for _ in range(settings.layers))
        self.norm = nn.LayerNorm(settings.width)
        self._cache_dtype: torch.dtype | None = None

    def freeze(self) -> None:
        """Make it fast to sample from. It can then be neither trained nor saved."""
        is_large = sum(weight.numel() for weight in self.parameters()) >= _LEAST_NARROWED_WEIGHTS
        if is_large and self.norm.weight.is_cpu and has_fast_bfloat16("cpu"):
            self._cache_dtype = torch.bfloat16
        pack(self, self._cache_dtype or torch.float32)

    def new_cache(self, batch: int, positions: int) -> KeyValueCache:
        layers, heads, width = self.settings.layers, self.settings.heads, self.settings.width
        shape = (layers, 2, batch, heads, positions, width // heads)
        return KeyValueCache(self.norm.weight.new_empty(shape, dtype=self._cache_dtype))

    def forward(
        self, states: Tensor, present: Tensor | None = None, cache: KeyValueCache | None = None
    ) -> Tensor:
        """[B, T, width] to the same shape.

        Args:
            present: [B, T], True where a position is no padding. With it attention looks both
                ways; without it, attention is causal.
            cache: for causal decoding. The first call may bring many positions, later calls one.
        """
        start = cache.length if cache else 0
        end = start + states.shape[1]
        states = states + sinusoids(end, self.settings.width, states.device)[start:]
        for layer, block in enumerate(self.blocks):
            states = block(states, present, cache.tensors[layer, ..., :end, :] if cache else None)
        if cache:
            cache.length = end
        return self.norm(states)
