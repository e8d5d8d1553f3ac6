"""What can be read off a clip at each frame, in metres and seconds, as the body then faces."""

import numpy as np
from numpy.typing import NDArray

from gambol.motion.poses import STEP_COLUMNS
from gambol.motion.rotations import length
from gambol.motion.skeleton import Floats, Skeleton

Mask = NDArray[np.bool_]
ASIDE, UP, AHEAD = range(3)


def runs_of(mask: Mask) -> list[range]:
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False))
    return [range(*pair) for pair in edges.reshape(-1, 2).tolist()]


def over_its_run(mask: Mask, values: Floats) -> Floats:
    """For each frame of the mask, the sum of the values over the run that it is in."""
    sums = np.zeros(len(mask))
    for run in runs_of(mask):
        sums[run] = values[run].sum()
    return sums


class Signs:
    """Pairs are [T, 2, ...], the left first. Aside and turning are positive to the left."""

    def __init__(self, poses: Floats, skeleton: Skeleton) -> None:
        self.fps, self._names = skeleton.fps, skeleton.joint_names
        metres = poses * skeleton.unit_m
        self._joints = np.pad(metres[:, STEP_COLUMNS + 1 :], ((0, 0), (3, 0)))
        self._joints = self._joints.reshape(len(poses), -1, 3)
        self._joints[:, 0, UP] = self.pelvis = metres[:, STEP_COLUMNS]
        self.aside, self.ahead = self.smoothed(metres[:, 1:STEP_COLUMNS] * self.fps).T
        self.speed = np.hypot(self.aside, self.ahead)
        self.turning = self.smoothed(-2 * poses[:, 0] * self.fps)
        self.wrists, self.shoulders, self.hips, self.knees, self.ankles = (
            self._joints[:, [self._names.index(f"{side}_{name}") for side in ("left", "right")]]
            for name in ("wrist", "shoulder", "hip", "knee", "ankle")
        )
        self.head = self._joints[:, skeleton.head, UP]
        self.feet = self._joints[:, skeleton.contact_joints, UP].min(1)
        """The height of the lower foot."""
        self.tall = self.pelvis - self.feet
        trunk = self._joints[:, self._names.index("neck")] - self._joints[:, 0]
        self.lean = np.degrees(np.arctan2(length(trunk[:, ::2]), trunk[:, UP]))
        self.bustle = self.smoothed(self.speed_of(self._joints).mean(1))

    def speed_of(self, points: Floats) -> Floats:
        """[T, ..., 3] to [T, ...]."""
        return length(np.diff(points, axis=0, prepend=points[:1])) * self.fps

    def change(self, values: Floats) -> Floats:
        return np.diff(values, axis=0, prepend=values[:1]) * self.fps

    def smoothed(self, values: Floats | Mask, seconds: float = 0.5) -> Floats:
        reach = round(seconds * self.fps / 2)
        places = np.arange(len(values))[:, None] + np.arange(-reach, reach + 1)
        return values[places.clip(0, len(values) - 1)].mean(1)
