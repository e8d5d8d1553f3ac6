"""A codebook that follows its latents by a moving average, and restarts unused codes."""

import torch
from torch import Tensor, nn

_DECAY = 0.99
# T2M-GPT restarts a code that is used under once a step, which is an eighth of the mean use at its
# batch size. As a share, the rule also holds for smaller batches.
_RESTART_BELOW_SHARE = 1 / 8


class Quantiser(nn.Module):
    codebook: Tensor
    counts: Tensor

    def __init__(self, codes: int, width: int) -> None:
        super().__init__()
        self.register_buffer("codebook", torch.zeros(codes, width))
        self.register_buffer("counts", torch.zeros(codes))

    def nearest(self, latents: Tensor) -> Tensor:
        """[..., width] to the index of each one's closest code."""
        squares = self.codebook.square().sum(1)
        return nn.functional.linear(latents, -2 * self.codebook, squares).argmin(-1)

    def forward(self, latents: Tensor) -> tuple[Tensor, Tensor]:
        """The codes, with the gradient passed straight through, and the commitment loss."""
        if self.training:
            self._follow(latents.detach().flatten(0, -2))
        codes = self.codebook[self.nearest(latents.detach())]
        return latents + (codes - latents).detach(), nn.functional.mse_loss(latents, codes)

    def _follow(self, latents: Tensor) -> None:
        floor = _RESTART_BELOW_SHARE * len(latents) / len(self.codebook)
        unused = self.counts < floor
        self.codebook[unused] = latents[torch.randint(len(latents), (int(unused.sum()),))]
        self.counts[unused] = 2 * floor

        nearest = self.nearest(latents)
        sums = torch.zeros_like(self.codebook).index_add_(0, nearest, latents)
        sums = (self.codebook * self.counts[:, None]).lerp(sums, 1 - _DECAY)
        self.counts.lerp_(nearest.bincount(minlength=len(sums)).float(), 1 - _DECAY)
        self.codebook.copy_(sums / self.counts[:, None])
