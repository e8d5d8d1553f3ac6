"""A loss on joints, for models that write rows of features."""

import torch
from torch import Tensor

from gambol.motion.features import feature_blocks
from gambol.motion.skeleton import Skeleton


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


def foot_step_errors_m(errors: Tensor, skeleton: Skeleton) -> Tensor:
    """[B, T, feet] from raw [B, T, D] errors: how wrong each foot's step over the ground is.

    A planted foot stays put only if the errors of the root and of the leg cancel.
    """
    blocks = feature_blocks(skeleton)
    places = errors[..., blocks["positions"]].unflatten(-1, (-1, 3))[..., ::2]
    feet = torch.stack([places[:, :, joint - 1] for joint in skeleton.contact_joints], 2)
    steps = feet.diff(dim=1) + errors[:, :-1, None, blocks["root_step"]]
    return torch.nn.functional.pad(
        (steps.square().sum(-1) * skeleton.unit_m**2 + 1e-10).sqrt(), (0, 0, 1, 0)
    )
