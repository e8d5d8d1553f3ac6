"""TAAT's motion codes: a convolutional VQ-VAE with one code for every four frames."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from gambol.data.store import Statistics
from gambol.models.batches import by_equal_length
from gambol.models.parts import load_weights, read_part, save_part
from gambol.models.quantiser import Quantiser
from gambol.motion.features import feature_blocks, feature_width
from gambol.motion.skeleton import SKELETONS, Floats, Skeleton
from gambol.settings.vqvae import VqvaeSettings

FRAMES_PER_CODE = 4
Codes = NDArray[np.int64]


class _Residual(nn.Sequential):
    def __init__(self, width: int, dilation: int) -> None:
        dilated = nn.Conv1d(width, width, 3, padding=dilation, dilation=dilation)
        super().__init__(nn.ReLU(), dilated, nn.ReLU(), nn.Conv1d(width, width, 1))

    def forward(self, input: Tensor) -> Tensor:
        return input + super().forward(input)


class Vqvae(nn.Module):
    mean: Tensor
    std: Tensor

    def __init__(self, settings: VqvaeSettings, skeleton: Skeleton) -> None:
        super().__init__()
        self.settings, self.skeleton = settings, skeleton
        features, width = feature_width(skeleton), settings.width
        self.register_buffer("mean", torch.zeros(features))
        self.register_buffer("std", torch.ones(features))

        def conv(inputs: int = width, outputs: int = width) -> nn.Module:
            return nn.Conv1d(inputs, outputs, 3, padding=1)

        def stack() -> list[nn.Module]:
            return [_Residual(width, 3**power) for power in reversed(range(settings.depth))]

        def halve() -> list[nn.Module]:
            return [nn.Conv1d(width, width, 4, stride=2, padding=1), *stack()]

        def double() -> list[nn.Module]:
            return [*stack(), nn.Upsample(scale_factor=2), conv()]

        self.encoder = nn.Sequential(
            conv(features), nn.ReLU(), *halve(), *halve(), conv(width, settings.code_width)
        )
        self.quantiser = Quantiser(settings.codes, settings.code_width)
        self.decoder = nn.Sequential(
            *(conv(settings.code_width), nn.ReLU(), *double(), *double()),
            *(conv(), nn.ReLU(), conv(width, features)),
        )

    def set_statistics(self, statistics: Statistics) -> None:
        self.mean.copy_(torch.from_numpy(statistics.mean))
        self.std.copy_(torch.from_numpy(statistics.std))
        for block in ("half_turn", "root_step", "root_height", "contacts"):
            self.std[feature_blocks(self.skeleton)[block]] /= self.settings.root_emphasis

    def normalised(self, features: Tensor) -> Tensor:
        return (features - self.mean) / self.std

    def forward(self, normalised: Tensor) -> tuple[Tensor, Tensor]:
        """[B, T, D] to its reconstruction, and the commitment loss."""
        codes, commitment = self.quantiser(self.encoder(normalised.mT).mT)
        return self.decoder(codes.mT).mT, commitment

    def encode(self, clips: Sequence[Floats]) -> list[Codes]:
        """Raw [T, D] features to T // 4 codes each."""
        whole = [clip[: len(clip) - len(clip) % FRAMES_PER_CODE] for clip in clips]
        return by_equal_length(
            whole,
            lambda batch: self.quantiser.nearest(self.encoder(self.normalised(batch).mT).mT),
            self.mean.device,
        )

    def decode(self, codes: Sequence[Codes]) -> list[Floats]:
        """Codes to raw features, four frames for each."""
        return by_equal_length(
            codes,
            lambda batch: self.decoder(self.quantiser.codebook[batch].mT).mT * self.std + self.mean,
            self.mean.device,
        )

    def reconstruct(self, clips: Sequence[Floats]) -> list[Floats]:
        return self.decode(self.encode(clips))

    def save(self, folder: Path, **about: Any) -> None:
        save_part(
            folder, self, settings=self.settings.model_dump(), skeleton=self.skeleton.name, **about
        )

    @classmethod
    def load(cls, folder: Path) -> "Vqvae":
        part = read_part(folder)
        return load_weights(
            folder, cls(VqvaeSettings(**part["settings"]), SKELETONS[part["skeleton"]])
        )
