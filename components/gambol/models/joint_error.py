"""A loss on joints, for models that write rows of features."""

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
