"""How well the world model foresees simulated steps that it was not trained on."""

import torch
from torch import Tensor

from gambol.evaluation.tracking import Measures
from gambol.models.moconvq.networks import WorldModel, turned
from gambol.physics.poses import POINTS, STEP, TURN

STEPS = 8


@torch.no_grad()
def foresight_measures(world: WorldModel, states: Tensor, actions: Tensor) -> Measures:
    """Mean marker error over 8 open-loop steps of one episode, beside constant velocity's.

    The episode must have more than `STEPS + 1` states.
    """
    starts = torch.arange(1, len(states) - STEPS, STEPS, device=states.device)[:, None]
    places = starts + torch.arange(-1, STEPS + 1, device=states.device)
    true, foreseen = states[places], states[places]
    for step in range(1, STEPS + 1):
        foreseen[:, step + 1] = world(foreseen[:, step], actions[places[:, step]])
    markers = markers_of(true)
    counts = torch.arange(1, STEPS + 1).to(states)[:, None, None]
    guesses = {
        "world_model_mm": markers_of(foreseen)[:, 2:],
        "constant_velocity_mm": markers[:, 1:2] + counts * markers[:, :2].diff(dim=1),
    }
    return {
        name: (1000 * (guess - markers[:, 2:]).norm(dim=-1).mean().item(), len(starts))
        for name, guess in guesses.items()
    }


def markers_of(rows: Tensor) -> Tensor:
    """[B, T, ...] pose rows to [B, T, markers, 3], in axes that stay put."""
    headings = rows[..., TURN].cumsum(1)
    places = turned(rows[..., STEP], headings - rows[..., TURN]).cumsum(1)
    markers = rows[..., POINTS].unflatten(-1, (-1, 3)).clone()
    markers[..., ::2] = turned(markers[..., ::2], headings[:, :, None]) + places[:, :, None]
    return markers
