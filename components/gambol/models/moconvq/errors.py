"""How far apart two poses are, as one length that every loss shares."""

from torch import Tensor

from gambol.physics.poses import ANGLE, HEIGHT, POINTS, STEP, TILT, TURN

LEVER_M = 0.3
"""Turns an angle into the distance that it moves a typical joint."""


def size(vectors: Tensor) -> Tensor:
    """Lengths along the last axis, with a gradient at zero."""
    return (vectors.square().sum(-1) + 1e-8).sqrt()


def pose_error_m(gaps: Tensor) -> Tensor:
    """[..., POSE_WIDTH] differences between pose rows to [...]."""
    markers = size(gaps[..., POINTS].unflatten(-1, (-1, 3))).mean(-1)
    pelvis = size(gaps[..., STEP]) + 0.5 * size(gaps[..., HEIGHT])
    angles = size(gaps[..., TURN]) + 0.5 * size(gaps[..., TILT]) + gaps[..., ANGLE].abs().mean(-1)
    return markers + pelvis + LEVER_M * angles
