"""Training the VQ-VAE on windows of motion."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import smooth_l1_loss

from gambol.errors import InputError
from gambol.models.joint_error import joint_errors_m
from gambol.models.taat.vqvae import Vqvae
from gambol.motion.features import feature_blocks
from gambol.motion.skeleton import Floats
from gambol.training.job import Batch, Job


class VqvaeJob(Job):
    model: Vqvae

    def __init__(self, model: Vqvae, clips: Sequence[Floats]) -> None:
        super().__init__(model, model.settings)
        window = model.settings.window
        self._clips = [clip for clip in clips if len(clip) >= window]
        if not self._clips:
            raise InputError(
                f"vqvae.window is {window} frames, but the longest training clip has "
                f"{max(map(len, clips))}. Lower it."
            )

    def batch(self, step: int, rng: np.random.Generator) -> Batch:
        settings, windows = self.model.settings, []
        for pick in self.picks(step, len(self._clips)):
            clip = self._clips[pick]
            # A clip's first row holds a jolt in heading that turns all of the rest.
            at_start = rng.random() < settings.clip_start_share
            start = 0 if at_start else rng.integers(len(clip) - settings.window + 1)
            windows.append(clip[start : start + settings.window])
        return {"features": torch.from_numpy(np.stack(windows))}

    def loss(self, batch: Batch) -> Tensor:
        model, settings = self.model, self.model.settings
        target = model.normalised(batch["features"])
        output, commitment = model(target)
        blocks = feature_blocks(model.skeleton)
        positions = blocks["positions"]
        loss = (
            smooth_l1_loss(output, target)
            + settings.position_weight
            * smooth_l1_loss(output[..., positions], target[..., positions])
            + settings.commitment_weight * commitment
        )
        if settings.joint_weight:
            pose = slice(positions.stop)
            raw = output[..., pose] * model.std[pose] + model.mean[pose]
            error_m = joint_errors_m(raw, batch["features"][..., pose], model.skeleton).mean()
            loss = loss + settings.joint_weight * error_m
        return loss
