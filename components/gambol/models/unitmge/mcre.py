"""MCRE: texts and motions as unit vectors in one space, that of the frozen text encoder."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from gambol.models.batches import in_batches
from gambol.models.parts import load_weights, read_part, save_part
from gambol.models.unitmge.clips import MAX_FRAMES, PoseScale, in_tokens, tokens_of
from gambol.models.unitmge.skip_transformer import SkipTransformer, behind
from gambol.motion.skeleton import SKELETONS, Floats, Skeleton
from gambol.settings.mcre import McreSettings
from gambol.text.nearest import Embed, directions

SPEED_GAIN = 6  # Brings a pose's change per frame to about the spread of the pose itself.


class Mcre(nn.Module):
    centre: Tensor
    stretch: Tensor

    def __init__(self, settings: McreSettings, skeleton: Skeleton, text_width: int) -> None:
        super().__init__()
        self.settings, self.skeleton, self.scale = settings, skeleton, PoseScale(skeleton)
        self.register_buffer("centre", torch.zeros(text_width))
        self.register_buffer("stretch", torch.eye(text_width))
        self.read = nn.Linear((settings.frames_per_token + 1) * self.scale.width, settings.width)
        self.first = nn.Parameter(torch.randn(1, 1, settings.width))
        self.transformer = SkipTransformer(settings, settings.layers)
        self.head = nn.Linear(settings.width, text_width)

    def fit_whitening(self, sentences: Floats) -> None:
        """Captions crowd into one corner of the space, where left and right all but coincide."""
        if not (power := self.settings.whitening):
            return
        self.centre.copy_(torch.from_numpy(sentences.mean(0)))
        rows = (torch.from_numpy(sentences) - self.centre).double()
        variances, axes = torch.linalg.eigh(rows.T @ rows / len(rows))
        spreads = (variances.clamp(min=0) + 0.1 * variances.mean() + 1e-9).sqrt()
        self.stretch.copy_(axes / spreads**power @ axes.T)

    def forward(self, scaled: Tensor, present: Tensor) -> Tensor:
        """[B, T, W] scaled poses to [B, text width]."""
        size = self.settings.frames_per_token
        speeds = SPEED_GAIN * scaled.diff(dim=1, prepend=scaled[:, :1]).abs()
        bustle = speeds.unflatten(1, (-1, size)).mean(2)
        states = self.read(torch.cat([tokens_of(scaled, size), bustle], -1))
        states = torch.cat([self.first.expand(len(states), -1, -1), states], 1)
        states = self.transformer(states, behind(1, present[:, ::size]))
        return normalize(self.head(states[:, 0]), dim=-1)

    def of_texts(self, texts: Sequence[str], embed: Embed) -> Floats:
        sentences = torch.from_numpy(directions(texts, embed)).to(self.centre.device)
        return normalize((sentences - self.centre) @ self.stretch, dim=-1).cpu().numpy()

    def of_motions(self, clips: Sequence[Floats]) -> Floats:
        def work(some: Sequence[Floats]) -> Floats:
            batch = in_tokens([clip[:MAX_FRAMES] for clip in some], self.settings.frames_per_token)
            poses, present = (each.to(self.centre.device) for each in batch)
            return self(self.scale(poses), present).cpu().numpy()

        return np.array(in_batches(clips, [len(clip) for clip in clips], work))

    def save(self, folder: Path, curve: list[dict[str, float]]) -> None:
        about = {"skeleton": self.skeleton.name, "text_width": len(self.centre), "curve": curve}
        save_part(folder, self, settings=self.settings.model_dump(), **about)

    @classmethod
    def load(cls, folder: Path) -> "Mcre":
        part = read_part(folder)
        settings, skeleton = McreSettings(**part["settings"]), SKELETONS[part["skeleton"]]
        return load_weights(folder, cls(settings, skeleton, part["text_width"]))
