"""Training the motion adapter: towards each clip's caption, and away from other clips' captions."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from gambol.models.unitmge.clips import Clip, cropped, frame_limit, in_tokens
from gambol.models.unitmge.mcre import Mcre
from gambol.motion.skeleton import Skeleton
from gambol.settings.mcre import McreSettings
from gambol.text.nearest import Embed, directions
from gambol.training.fit import fit
from gambol.training.job import Batch, Job

# Each clip's posture is shaken, or the model knows clips by their actor's build.
_POSTURE_NOISE = 0.2


class McreJob(Job):
    model: Mcre

    def __init__(self, model: Mcre, clips: Sequence[Clip], embed: Embed) -> None:
        super().__init__(model, model.settings)
        self._clips, self._captions = clips, [model.of_texts(clip.texts, embed) for clip in clips]

    def batch(self, step: int, rng: np.random.Generator) -> Batch:
        picks, limit = self.picks(step, len(self._clips)), frame_limit(rng)
        crops = [cropped(self._clips[pick].poses, limit, rng) for pick in picks]
        poses, present = in_tokens(crops, self.model.settings.frames_per_token)
        captions = np.array([rng.choice(self._captions[pick]) for pick in picks])
        return {"poses": poses, "present": present, "captions": torch.from_numpy(captions)}

    def loss(self, batch: Batch) -> Tensor:
        scaled = self.model.scale(batch["poses"])
        scaled = scaled + _POSTURE_NOISE * torch.randn_like(scaled[:, :1])
        cosines = self.model(scaled, batch["present"]) @ batch["captions"].T
        return margin_loss(cosines, self.model.settings.margin)


def margin_loss(cosines: Tensor, margin: float) -> Tensor:
    """Equation 12 over [motions, captions], with each other caption in turn as the negative."""
    others = ~torch.eye(len(cosines), dtype=torch.bool, device=cosines.device)
    too_near = ((cosines - margin).relu() * others).sum() / max(1, len(cosines) - 1)
    return ((1 - cosines.diagonal()).sum() + too_near) / len(cosines)


def train_mcre(
    folder: Path,
    settings: McreSettings,
    clips: Sequence[Clip],
    skeleton: Skeleton,
    embed: Embed,
    checkpoint: Path,
    base: Path | None = None,
) -> None:
    if base:
        model = Mcre.load(base).requires_grad_().train()
        model.settings = settings
    else:
        sentences = directions([text for clip in clips for text in clip.texts], embed)
        torch.manual_seed(settings.seed)
        model = Mcre(settings, skeleton, sentences.shape[1])
        model.scale.fit(clips)
        model.fit_whitening(sentences)
    model.save(folder, fit(McreJob(model, clips, embed), checkpoint))
