"""Losses on joints, for models that write rows of features."""

import torch
from torch import Tensor

from gambol.motion.features import feature_blocks
from gambol.motion.skeleton import Skeleton

_ON_FLOOR_M, _SOFTNESS_M = 0.05, 0.01
_CREEP_M_PER_S = 0.2


def joint_errors_m(output: Tensor, target: Tensor, skeleton: Skeleton) -> Tensor:
    """[B, T, J - 1] distances between the root-relative joints of two raw [B, T, D] batches.

    Errors in turning speed add up into the heading, which no loss on single rows can see.
    """
    blocks = feature_blocks(skeleton)
    slip = (output - target)[..., blocks["half_turn"]]
    drift = -2 * (slip.cumsum(1) - slip)
    x, y, z = output[..., blocks["positions"]].unflatten(-1, (-1, 3)).unbind(-1)
    true_x, true_y, true_z = target[..., blocks["positions"]].unflatten(-1, (-1, 3)).unbind(-1)
    cos, sin = drift.cos(), drift.sin()
    squares = (
        (cos * x + sin * z - true_x).square()
        + (y - true_y - (output - target)[..., blocks["root_height"]]).square()
        + (cos * z - sin * x - true_z).square()
    )
    return (squares * skeleton.unit_m**2 + 1e-10).sqrt()


def sliding_m_per_s(rows: Tensor, skeleton: Skeleton) -> Tensor:
    """[B, T - 1]: how fast the toes of a raw [B, T, D] batch move along the floor."""
    blocks = feature_blocks(skeleton)
    offsets = rows[..., blocks["positions"]].unflatten(-1, (-1, 3))
    x, y, z = offsets[:, :, [toe - 1 for toe in skeleton.contact_joints[1::2]]].unbind(-1)
    turn = 2 * rows[:, :-1, blocks["half_turn"]]
    aside, ahead = rows[:, :-1, blocks["root_step"], None].unbind(-2)
    aside = aside + x[:, 1:] - turn.cos() * x[:, :-1] - turn.sin() * z[:, :-1]
    ahead = ahead + z[:, 1:] - turn.cos() * z[:, :-1] + turn.sin() * x[:, :-1]
    speed = ((aside.square() + ahead.square()) * skeleton.unit_m**2 + 1e-10).sqrt() * skeleton.fps
    height_m = torch.maximum(y[:, :-1], y[:, 1:]) * skeleton.unit_m
    on_floor = ((_ON_FLOOR_M - height_m) / _SOFTNESS_M).sigmoid()
    return (on_floor * (speed - _CREEP_M_PER_S).relu()).sum(-1)
