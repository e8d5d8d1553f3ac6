"""The policy and the world model.

Both read a body's state: its pose row, that row's change over the last step, and its velocities.
An offset is [B, 3]: the X, Z and heading of the guide, as seen from the body.
"""

from functools import cache

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import silu

from gambol.models.moconvq.errors import size
from gambol.physics.humanoid import ANGLES, CONTROL_HZ, DAMPING_S
from gambol.physics.poses import (
    ACTION_WIDTH,
    ANGLE,
    FEET,
    HEIGHT,
    POSE_WIDTH,
    STEP,
    TILT,
    TURN,
    VELOCITY_WIDTH,
    by_block,
    height_column,
)
from gambol.settings.controller import PolicySettings, WorldSettings

STATE_WIDTH = 2 * POSE_WIDTH + VELOCITY_WIDTH
CHANGE, VELOCITY = slice(POSE_WIDTH, 2 * POSE_WIDTH), slice(2 * POSE_WIDTH, STATE_WIDTH)
GUIDE_FRAMES = 5
"""How many frames of its guide the policy reads, from the present one on."""

_POSE_SPREADS = by_block(step=0.04, turn=0.06, height=0.15, tilt=0.15, angle=0.35, points=0.15)
_CHANGE_SPREADS = by_block(step=0.01, turn=0.03, height=0.015, tilt=0.03, angle=0.07, points=0.03)
_VELOCITY_SPREADS = np.repeat([0.6, 1.2], [3, VELOCITY_WIDTH - 3])
_ACTION_SPREADS = np.repeat([0.5, 0.15], [6, len(ANGLES)])
_NEAR_FLOOR_M = 0.03
_LARGEST_INPUT = 8.0
_GATE_WIDTH = 64
# Shares of the cap for each metre or radian of error, and for each m/s or rad/s.
_ASSIST_STIFFNESS = (8.0, 1.0, 8.0, 8.0, 2.0, 8.0)
_ASSIST_DAMPING = (2.0, 0.5, 2.0, 0.25, 0.06, 0.25)


class _Experts(nn.Module):
    """Residual layers whose weights a gate blends from those of several experts."""

    def __init__(
        self, inputs: int, outputs: int, width: int, layers: int, experts: int = 1
    ) -> None:
        super().__init__()
        self.gate = _Experts(inputs, experts, _GATE_WIDTH, 2) if experts > 1 else None
        self.first, self.last = (
            nn.Linear(inputs, experts * width),
            nn.Linear(width, experts * outputs),
        )
        self.middle = nn.ModuleList(nn.Linear(width, experts * width) for _ in range(layers - 1))
        nn.init.zeros_(self.last.weight)
        nn.init.zeros_(self.last.bias)

    def forward(self, inputs: Tensor) -> Tensor:
        inputs = inputs.clamp(-_LARGEST_INPUT, _LARGEST_INPUT)
        shares = self.gate(inputs).softmax(-1)[:, None] if self.gate else None

        def blend(each: Tensor) -> Tensor:
            return (
                each
                if shares is None
                else (shares @ each.unflatten(1, (shares.shape[2], -1)))[:, 0]
            )

        states = blend(self.first(inputs))
        for layer in self.middle:
            states = states + blend(layer(silu(states)))
        return blend(self.last(silu(states)))


class _Reader(nn.Module):
    """Scales states for a network."""

    mean: Tensor
    spreads: Tensor
    action_spreads: Tensor
    feet: Tensor
    WIDTH = STATE_WIDTH + len(FEET)

    def __init__(self) -> None:
        super().__init__()
        spreads = np.concatenate([_POSE_SPREADS, _CHANGE_SPREADS, _VELOCITY_SPREADS])
        self.register_buffer("mean", torch.zeros(STATE_WIDTH))
        self.register_buffer("spreads", torch.tensor(spreads).float())
        self.register_buffer("action_spreads", torch.tensor(_ACTION_SPREADS).float())
        self.register_buffer("feet", torch.tensor([height_column(marker) for marker in FEET]))

    def read(self, states: Tensor) -> list[Tensor]:
        # Contact turns on a few millimetres, which the pose's own scale would hide.
        touch = 3 * (states.index_select(1, self.feet) / _NEAR_FLOOR_M - 1).tanh()
        return [(states - self.mean) / self.spreads, touch]


class WorldModel(_Reader):
    """Stands in for the simulator, and has a gradient."""

    def __init__(self, settings: WorldSettings) -> None:
        super().__init__()
        rates = STATE_WIDTH - POSE_WIDTH
        self.network = _Experts(self.WIDTH + ACTION_WIDTH, rates, settings.width, settings.layers)
        self.inertia = nn.Parameter(torch.full((rates,), 0.5))

    def forward(self, states: Tensor, actions: Tensor) -> Tensor:
        """The states one control step on."""
        poses, rates = states.split([POSE_WIDTH, STATE_WIDTH - POSE_WIDTH], 1)
        efforts = (actions - nn.functional.pad(poses[:, ANGLE], (6, 0))) / self.action_spreads
        pushes = self.network(torch.cat([*self.read(states), efforts], 1))
        rates = self.inertia * rates + pushes * self.spreads[POSE_WIDTH:]
        return torch.cat([poses + rates[:, :POSE_WIDTH], rates], 1)


class Policy(_Reader):
    """Corrects `plain_pd`, from which it starts. It sees decoded codes, and never the clip."""

    def __init__(self, settings: PolicySettings, control_width: int) -> None:
        super().__init__()
        inputs = self.WIDTH + 3 * POSE_WIDTH + control_width + 4
        sizes = settings.width, settings.layers, settings.experts
        self.network = _Experts(inputs, ACTION_WIDTH, *sizes)

    def forward(self, states: Tensor, offsets: Tensor, ahead: Tensor, assisted: Tensor) -> Tensor:
        """[B, ACTION_WIDTH] to add to `plain_pd`, given [B, GUIDE_FRAMES, ...] of each guide."""
        now, goal, later = (ahead[:, frame, :POSE_WIDTH] for frame in (0, 1, -1))
        spreads = self.spreads[CHANGE]
        inputs = [
            *self.read(states),
            (now - states[:, :POSE_WIDTH]) / spreads,
            (goal - now) / spreads,
            (later - goal) / (spreads * (GUIDE_FRAMES - 2)),
            ahead[:, 1, POSE_WIDTH:],
            4 * (4 * offsets).tanh(),
            4 * assisted[:, None] - 2,
        ]
        return self.network(torch.cat(inputs, 1)) * self.action_spreads


def plain_pd(states: Tensor, offsets: Tensor, ahead: Tensor) -> Tensor:
    """The action that follows the guide's pose and speed, with a spring on the pelvis."""
    now, goal = ahead[:, 0, :POSE_WIDTH], ahead[:, 1, :POSE_WIDTH]
    change, gaps = goal - now, now - states[:, :POSE_WIDTH]
    # The target leads the pose by as much as the joints' damping would make them lag.
    targets = now[:, ANGLE] + (0.5 + DAMPING_S * CONTROL_HZ) * change[:, ANGLE]

    def pelvis(path: Tensor, rest: Tensor) -> Tensor:
        (x, z, heading), (pitch, roll) = path.unbind(1), rest[:, TILT].unbind(1)
        return torch.stack([x, rest[:, HEIGHT.start], z, pitch, heading, roll], 1)

    lag = CONTROL_HZ * pelvis(goal[:, : TURN.stop], change) - states[:, VELOCITY][:, :6]
    stiffness, damping = _assist_gains(states.device)
    return torch.cat([stiffness * pelvis(offsets, gaps) + damping * lag, targets], 1)


@cache
def _assist_gains(device: torch.device) -> Tensor:
    # Rollouts ask first, and training could not use a tensor made in their mode.
    with torch.inference_mode(False):
        return torch.tensor([_ASSIST_STIFFNESS, _ASSIST_DAMPING], device=device)


def capped(actions: Tensor, assisted: Tensor) -> Tensor:
    """With the force and the torque on the pelvis each within its cap, or off."""
    assist, targets = actions.split([6, len(ANGLES)], 1)
    assist = assist.unflatten(1, (2, 3))
    assist = assist * (assisted[:, None] / size(assist).clamp(min=1))[..., None]
    return torch.cat([assist.flatten(1), targets], 1)


def moved_offsets(offsets: Tensor, body: Tensor, guide: Tensor) -> Tensor:
    """The offsets once body and guide have each taken the step that opens their new rows."""
    place, heading = offsets.split([2, 1], 1)
    step, turn = body[:, STEP], body[:, TURN]
    place = turned(place + turned(guide[:, STEP], heading) - step, -turn)
    heading = (heading + guide[:, TURN] - turn + torch.pi) % (2 * torch.pi) - torch.pi
    return torch.cat([place, heading], 1)


def turned(places: Tensor, angle_rad: Tensor) -> Tensor:
    """[..., 2] of X and Z, turned about +Y by [..., 1]."""
    x, z = places.split(1, -1)
    return angle_rad.cos() * places + angle_rad.sin() * torch.cat([z, -x], -1)
