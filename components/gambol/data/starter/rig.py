"""A small body rig: a few controls in, HumanML3D joints out. Y is up and left is +X at yaw 0."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.ndimage import convolve1d, maximum_filter1d

from gambol.motion.skeleton import HUMANML3D, Floats

LEFT, RIGHT = 0, 1
OUTWARD = np.array([[1.0, 1, 1], [-1, 1, 1]])
"""Per side, turns a vector whose X points away from the midline into body axes."""
X, Y, Z = range(3)

_JOINT = {name: index for index, name in enumerate(HUMANML3D.joint_names)}
_TWIN = [
    _JOINT[name.replace("left", "right") if "left" in name else name.replace("right", "left")]
    for name in _JOINT
]
_LENGTHS_M = np.array([0.0, *(HUMANML3D.bone_lengths_m or ())])
# Each bone's direction in a relaxed stance, and its share of the trunk's lean and twist.
_SPINE = {
    "spine1": ((0, 1, -0.22), 0.7),
    "spine2": ((0, 1, 0.17), 0.9),
    "spine3": ((0, 1, 0.17), 1.0),
    "neck": ((0, 1, -0.03), 1.1),
    "head": ((0, 1, 0.7), 1.0),
}
_HIP, _FOOT, _COLLAR = (0.62, -0.78, 0.05), (0.12, -0.33, 0.94), (0.54, 0.84, -0.04)
_KNEE_HINGES = np.array([[[1, 0, -0.15]], [[1, 0, 0.15]]])  # Knees bend a little outward.


class Body:
    """The controls of one clip, a row per frame. It starts standing, and actions move it."""

    def __init__(self, seconds: float, rng: np.random.Generator, tempo: float = 1.0) -> None:
        frames = max(44, int(seconds / tempo * HUMANML3D.fps))
        self.time = np.arange(frames) / HUMANML3D.fps * tempo
        """The action's own clock, which runs `tempo` times as fast as a real one."""

        def drift(size: float) -> Floats:
            wave = np.sin(rng.uniform(0.8, 2.2) * self.time + rng.uniform(0, 2 * np.pi))
            return size * (wave - wave[0])

        self.pelvis_m = vectors(drift(0.006), rng.uniform(0.935, 0.95), drift(0.005))
        """A wish: the pelvis sinks as far as the legs need to reach the feet."""
        self.yaw_rad = np.zeros(frames)
        self.lean_rad = rng.uniform(-0.03, 0.07) + drift(0.01)
        self.twist_rad = drift(0.02)
        self.nod_rad = rng.uniform(-0.1, 0.1) + drift(0.04)
        half_stance = vectors(np.full(frames, rng.uniform(0.085, 0.125)), 0, -0.03)
        self.feet_m = OUTWARD[:, None] * half_stance
        """[2, T, 3], the sole below each ankle, were the foot flat."""
        self.foot_yaw_rad = np.zeros((2, frames))
        self.heel_rad = np.zeros((2, frames))
        """Positive lifts the heel about the toe. Negative lifts the toe about the ankle."""
        spread, bend = rng.uniform(0.07, 0.17), rng.uniform(0.15, 0.4)
        self.upper_arms = np.array([vectors(spread, -1, drift(0.02) - 0.08) for _ in OUTWARD])
        self.forearms = np.array([vectors(0.04, -1, drift(0.03) + bend) for _ in OUTWARD])
        """[2, T, 3] directions, X outward. Arms turn with the chest but do not lean with it."""

    def aim_arm(self, side: int, upper: ArrayLike, fore: ArrayLike, amount: Floats) -> None:
        """Blend one arm towards two directions, by an amount from 0 to 1 per frame."""
        for bones, aim in ((self.upper_arms, upper), (self.forearms, fore)):
            bones[side] = _unit(bones[side] + amount[:, None] * (_unit(aim) - bones[side]))

    def joints(self, mirrored: bool = False) -> Floats:
        """Float32 [T, 22, 3] in metres, starting above the origin."""
        # The skeleton is not symmetric, so a mirror is solved with its twin bones' lengths.
        joints = self._solve(_LENGTHS_M[_TWIN] if mirrored else _LENGTHS_M)
        joints -= joints[0, 0] * (1, 0, 1)
        return (joints[:, _TWIN] * OUTWARD[RIGHT] if mirrored else joints).astype(np.float32)

    def _solve(self, lengths_m: Floats) -> Floats:
        joints = np.zeros((len(self.time), len(_JOINT), 3))

        def grow(name: str, direction: ArrayLike, pitch: ArrayLike, yaw: ArrayLike) -> None:
            joint = _JOINT[name]
            bone = lengths_m[joint] * turned(turned(_unit(direction), X, pitch), Y, yaw)
            joints[:, joint] = joints[:, HUMANML3D.parents[joint]] + bone

        for name, (direction, share) in _SPINE.items():
            pitch = share * self.lean_rad + (name == "head") * self.nod_rad
            grow(name, direction, pitch, self.yaw_rad + share * self.twist_rad)
        chest_yaw = self.yaw_rad + self.twist_rad
        for side, name in enumerate(("left", "right")):
            outward, upper = OUTWARD[side], _unit(self.upper_arms[side])
            shrug = vectors(1, 0.15 + 0.33 * upper[:, Y], 0.25 * upper[:, Z])
            grow(f"{name}_hip", outward * _HIP, 0.5 * self.lean_rad, self.yaw_rad)
            grow(f"{name}_collar", outward * _COLLAR, self.lean_rad, chest_yaw)
            grow(f"{name}_shoulder", outward * shrug, self.lean_rad, chest_yaw)
            grow(f"{name}_elbow", outward * upper, 0, chest_yaw)
            grow(f"{name}_wrist", outward * self.forearms[side], 0, chest_yaw)
        joints += self.pelvis_m[:, None]
        self._plant_legs(joints, lengths_m)
        return joints

    def _plant_legs(self, joints: Floats, lengths_m: Floats) -> None:
        """Lower the body until both feet are in reach, then place the legs by two-bone IK."""
        hips, knees, ankles, toes = (
            [_JOINT[f"left_{name}"], _JOINT[f"right_{name}"]]
            for name in ("hip", "knee", "ankle", "foot")
        )
        by_side = joints.swapaxes(0, 1)
        thigh, shin = lengths_m[knees, None, None], lengths_m[ankles, None, None]
        flat = (lengths_m[toes, None] * OUTWARD * _unit(_FOOT))[:, None]
        heel_lift = flat - turned(flat, X, np.maximum(self.heel_rad, 0))
        ankle = self.feet_m + turned(heel_lift, Y, self.foot_yaw_rad)
        ankle[..., Y] -= flat[..., Y]

        offset = by_side[hips] - ankle
        reach = 0.998 * (thigh + shin)[..., 0]
        excess = offset[..., Y] - np.sqrt(reach**2 - offset[..., X] ** 2 - offset[..., Z] ** 2)
        # A soft maximum, so that knees do not snap straight.
        sink = 0.006 * np.log1p(np.exp(excess / 0.006).sum(0))
        # Widening each dip before smoothing it keeps the feet in reach.
        sink = convolve1d(maximum_filter1d(sink, 5), np.array([1, 2, 3, 2, 1]) / 9)
        joints[..., Y] -= sink[:, None]

        leg = ankle - by_side[hips]
        span = np.linalg.norm(leg, axis=-1, keepdims=True)
        along = (thigh**2 - shin**2 + span**2) / (2 * span)
        kneecap = _unit(
            np.cross(leg, turned(_KNEE_HINGES, Y, (self.foot_yaw_rad + self.yaw_rad) / 2))
        )
        by_side[knees] = by_side[hips] + along * leg / span + np.sqrt(thigh**2 - along**2) * kneecap
        by_side[ankles] = ankle
        by_side[toes] = ankle + turned(turned(flat, X, self.heel_rad), Y, self.foot_yaw_rad)


def vectors(x: ArrayLike, y: ArrayLike, z: ArrayLike) -> Floats:
    """[..., 3] from coordinates that broadcast."""
    result = np.empty((*np.broadcast(x, y, z).shape, 3))
    result[..., X], result[..., Y], result[..., Z] = x, y, z
    return result


def turned(vector: Floats, axis: int, angle_rad: ArrayLike) -> Floats:
    """[..., 3] after a right-handed turn: about X it tips forward, about Y it turns left."""
    cos, sin = np.cos(angle_rad), np.sin(angle_rad)
    x, y, z = vector[..., X], vector[..., Y], vector[..., Z]
    if axis == X:
        return vectors(x, cos * y - sin * z, sin * y + cos * z)
    return vectors(cos * x + sin * z, y, cos * z - sin * x)


def ease(time: Floats, start: float, duration: float) -> Floats:
    """Rises smoothly from 0 to 1."""
    progress = np.clip((time - start) / duration, 0, 1)
    return progress**2 * (3 - 2 * progress)


def pulse(time: Floats, start: float, rise: float, hold: float, fall: float) -> Floats:
    """Eases from 0 to 1, stays there, and eases back."""
    return ease(time, start, rise) - ease(time, start + rise + hold, fall)


def _unit(vector: ArrayLike) -> Floats:
    array = np.asarray(vector, dtype=float)
    return array / np.sqrt((array * array).sum(-1, keepdims=True))
