"""Codebooks that follow their latents by a moving average, and restart unused codes."""

import torch
from torch import Tensor, distributed, nn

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
        with torch.autocast(latents.device.type, enabled=False):
            return nn.functional.linear(latents.float(), -2 * self.codebook, squares).argmin(-1)

    def forward(self, latents: Tensor) -> tuple[Tensor, Tensor]:
        """The codes, with the gradient passed straight through, and the commitment loss."""
        return _straight_through(latents, self.codebook[self.choose(latents.detach())])

    def choose(self, latents: Tensor) -> Tensor:
        """As `nearest`, but in training the codebook first moves towards the latents."""
        if self.training:
            self._follow(latents.flatten(0, -2).float())
        return self.nearest(latents)

    def _follow(self, latents: Tensor) -> None:
        if distributed.is_initialized():
            shares = [torch.empty_like(latents) for _ in range(distributed.get_world_size())]
            distributed.all_gather(shares, latents.contiguous())
            latents = torch.cat(shares)
        floor = _RESTART_BELOW_SHARE * len(latents) / len(self.codebook)
        unused = self.counts < floor
        fresh = latents[torch.randint(len(latents), unused.shape, device=unused.device)]
        self.codebook.copy_(fresh.where(unused[:, None], self.codebook))
        if distributed.is_initialized():
            distributed.broadcast(self.codebook, 0)
        self.counts.masked_fill_(unused, 2 * floor)

        nearest = self.nearest(latents)
        sums = torch.zeros_like(self.codebook).index_add_(0, nearest, latents)
        sums = (self.codebook * self.counts[:, None]).lerp(sums, 1 - _DECAY)
        uses = torch.zeros_like(self.counts).index_add_(0, nearest, torch.ones_like(latents[:, 0]))
        self.counts.lerp_(uses, 1 - _DECAY)
        self.codebook.copy_(sums / self.counts[:, None])


class ResidualQuantiser(nn.Module):
    """A stack of codebooks, each of which quantises what those before it left over."""

    def __init__(self, codebooks: int, codes: int, width: int) -> None:
        super().__init__()
        self._layers = [Quantiser(codes, width) for _ in range(codebooks)]
        self.layers = nn.ModuleList(self._layers)

    @property
    def codebooks(self) -> Tensor:
        """[codebooks, codes, width]."""
        return torch.stack([layer.codebook for layer in self._layers])

    def choose(self, latents: Tensor, depth: int | None = None) -> Tensor:
        """[..., width] to [..., depth] indices, by default one from every codebook."""
        chosen = []
        for layer in self._layers[:depth]:
            chosen.append(layer.choose(latents))
            latents = latents - layer.codebook[chosen[-1]]
        return torch.stack(chosen, -1)

    def vectors(self, codes: Tensor) -> Tensor:
        """[..., depth] indices from the first codebooks to their [..., depth, width] vectors."""
        pairs = zip(self._layers, codes.unbind(-1), strict=False)
        return torch.stack([layer.codebook[indices] for layer, indices in pairs], -2)

    def forward(self, latents: Tensor, depths: Tensor) -> tuple[Tensor, Tensor]:
        """As `Quantiser`, for [B, T, width], with each sample's first `depths` [B] codebooks.

        One gradient passes through the sum, so that its size does not depend on the depth.
        """
        kept = torch.arange(len(self.layers), device=depths.device) < depths[:, None]
        vectors = self.vectors(self.choose(latents.detach()))
        return _straight_through(latents, (vectors * kept[:, None, :, None]).sum(-2))


def _straight_through(latents: Tensor, codes: Tensor) -> tuple[Tensor, Tensor]:
    return latents + (codes - latents).detach(), nn.functional.mse_loss(latents, codes)
