"""Keeping a completion on its way to the far end while it is denoised.

The denoiser is told the way, but cannot add up its own steps, and often falls short. Mended early,
the shortfall becomes strides; mended afterwards, it is a slide.
"""

import math

import torch
from torch import Tensor

from gambol.models.unitmge.motion_vae import MotionVae
from gambol.motion.poses import STEP_COLUMNS

_RIDGE = 1e-3


def course_correction(vae: MotionVae, latents: Tensor, clues: Tensor, present: Tensor) -> Tensor:
    """The least change to the latents that makes their turns and steps add up to the clues' way.

    Args:
        clues: [B, T, W], raw.
        present: [B, T].
    """
    assert vae.timeline
    has_way, way = clues[..., -1 - STEP_COLUMNS] * present, clues[..., -STEP_COLUMNS:]
    # The step into the span is the model's too.
    steps = torch.maximum(has_way, has_way.roll(-1, 1))[..., None]
    wanted = (way * has_way[..., None]).sum(1) / has_way.sum(1, True).clamp(min=1) * steps.sum(1)
    with torch.enable_grad():
        latents = latents.detach().requires_grad_()
        tokens = vae.timeline.decode(
            latents[:, vae.settings.latent_length :], present[:, :: vae.settings.frames_per_token]
        )
        poses = vae.scale.undo(tokens.view(*present.shape, -1))
        halves, x, z = (poses[..., :STEP_COLUMNS] * steps).unbind(-1)
        cos, sin = (-2 * halves.cumsum(1)).cos(), (-2 * halves.cumsum(1)).sin()
        turned = (2 * (halves.sum(1) - wanted[:, 0]) + math.pi) % math.tau - math.pi
        travel = torch.stack([cos * x + sin * z, cos * z - sin * x], -1).sum(1) - wanted[:, 1:]
        misses = torch.cat([turned[:, None], travel * vae.skeleton.unit_m], -1)
        rows = [torch.autograd.grad(m.sum(), latents, retain_graph=True)[0] for m in misses.T]
    slopes = torch.stack(rows, 1).flatten(2)
    normal = slopes @ slopes.mT + _RIDGE * torch.eye(STEP_COLUMNS, device=slopes.device)
    return -(slopes.mT @ torch.linalg.solve(normal, misses.detach()[..., None])).view_as(latents)
