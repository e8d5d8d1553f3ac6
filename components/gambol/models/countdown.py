"""Telling a token model how many codes it has left to write."""

from torch import Tensor, nn


class Countdown(nn.Embedding):
    def __init__(self, most_codes: int, width: int) -> None:
        # Row 0 stays zero, and means that the length is open.
        super().__init__(most_codes + 2, width, padding_idx=0)
        nn.init.zeros_(self.weight)

    def at(self, lengths: Tensor, places: Tensor) -> Tensor:
        """[B] lengths, 0 for any, and [T] places to [B, T, width]."""
        return self((lengths[:, None] + 1 - places).clamp(min=0) * (lengths[:, None] > 0))
