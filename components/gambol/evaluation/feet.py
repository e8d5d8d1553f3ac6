"""How feet meet the floor, by CLoSD's definitions. Joints are [T, J, 3], in metres, Y up."""

import numpy as np

from gambol.motion.skeleton import Floats, Skeleton

_ON_FLOOR_M = 0.05
_SKATING_M_PER_S = 0.5
_WINDOW = 5
_TOLERANCE_MM = 5


def skating_ratio(joints: Floats, skeleton: Skeleton, fps: float) -> float:
    """The share of steps between frames in which a toe slides along the floor."""
    toes = joints[:, skeleton.contact_joints[1::2]]
    if len(toes) < 2:
        return 0.0
    speed = np.linalg.norm(np.diff(toes[..., ::2], axis=0), axis=-1) * fps
    sums = np.pad(speed, ((_WINDOW // 2 + 1, _WINDOW // 2), (0, 0))).cumsum(0)
    mean_speed = (sums[_WINDOW:] - sums[:-_WINDOW]) / _WINDOW
    low = toes[..., 1] < _ON_FLOOR_M
    sliding = low[:-1] & low[1:] & (np.minimum(speed, mean_speed) > _SKATING_M_PER_S)
    return float(sliding.any(1).mean())


def floating_mm(joints: Floats) -> float:
    """The mean height of the lowest joint above the floor."""
    return float(np.maximum(1000 * joints[..., 1].min(1) - _TOLERANCE_MM, 0).mean())
