"""Latent distributions, and the encoder that reads them off two sets of learnt tokens."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from gambol.models.unitmge.skip_transformer import SkipTransformer, behind
from gambol.settings.ctmv import TextVaeSettings

FIRST_LOG_VARIANCE = -4


class Gaussian(NamedTuple):
    mean: Tensor
    log_variance: Tensor

    def sample(self) -> Tensor:
        return self.mean + torch.randn_like(self.mean) * (self.log_variance / 2).exp()

    def divergence(self, other: "Gaussian | None" = None) -> Tensor:
        """KL from `other`, or from the standard normal, for each element."""
        mean, log_variance = other or (0, self.mean.new_zeros(()))
        ratio = self.log_variance - log_variance
        return (ratio.exp() + (self.mean - mean).square() / log_variance.exp() - 1 - ratio) / 2


class GaussianEncoder(nn.Module):
    def __init__(self, settings: TextVaeSettings, layers: int, local: bool = False) -> None:
        super().__init__()
        self.tokens = nn.Parameter(torch.randn(1, 2 * settings.latent_length, settings.width))
        self.transformer = SkipTransformer(settings, layers, local)
        self.head = nn.Linear(settings.width, settings.latent_width)

    def forward(self, states: Tensor, present: Tensor) -> tuple[Gaussian, Tensor]:
        """[B, T, width] to a [B, latent length, latent width] Gaussian, and the new states."""
        count = self.tokens.shape[1]
        states = torch.cat([self.tokens.expand(len(states), -1, -1), states], 1)
        states = self.transformer(states, behind(count, present))
        mean, log_variance = self.head(states[:, :count]).chunk(2, 1)
        return Gaussian(mean, log_variance + FIRST_LOG_VARIANCE), states[:, count:]
