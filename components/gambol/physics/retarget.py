"""Any motion as a reference for the body: at its size and rate, and standing on the floor."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from gambol.errors import InputError
from gambol.motion import body
from gambol.motion.curves import smoothed, velocities, windows
from gambol.motion.ik import solve_rotations
from gambol.motion.motion import Motion
from gambol.motion.rig import Animation, to_local
from gambol.motion.rotations import Y, length
from gambol.motion.skeleton import Floats
from gambol.physics.humanoid import (
    CONTROL_HZ,
    MASS_KG,
    SKELETON,
    Humanoid,
    Poses,
    angles_of,
    check_skeleton,
)
from gambol.physics.poses import HEIGHT, MARKERS, PATH, facing, heading_of, height_column, to_rows

_LONGEST_FLIGHT_S = 1.0
_HIGHEST_GROUND_M = 0.17
_TOUCHING_M = 0.1
_OVERHANG_M, _AT_REST_M_S, _LONGEST_OVERHANG_S = 0.12, 0.25, 0.75


@dataclass(frozen=True)
class Reference:
    rows: Floats
    """[T, POSE_WIDTH]."""
    joints: Floats
    """[T, J, 3]: the motion's own joints, only resampled, scaled and set on the floor."""
    place: Floats
    heading_rad: float
    """Where on the floor it starts, and which way it faces there."""
    prop: str | None
    """What it seems to need that a flat floor lacks."""


def fitted_humanoid(motions: Iterable[Motion]) -> Humanoid:
    """The body with these motions' mean proportions."""
    return Humanoid(np.mean([motion.animation().rig.offsets for motion in motions], 0).round(4))


def retarget(motion: Motion, humanoid: Humanoid) -> Reference:
    check_skeleton(motion.skeleton)
    joints = motion.resampled(CONTROL_HZ).joints.astype(float)
    if len(joints) < 2:
        raise InputError(f"A motion must last {2 / CONTROL_HZ} s or more to be simulated.")
    if not (leg := body.leg_length(joints, SKELETON)):
        raise InputError("The motion's legs have no length. Check the joints.")
    joints *= humanoid.leg_m / leg
    # The solver levels the soles near a height of zero.
    joints[..., 1] -= _ground_m(joints[..., 1].min(1))[:, None]
    local = to_local(solve_rotations(joints, SKELETON, CONTROL_HZ), SKELETON.parents)
    poses = Poses(joints[:, 0], local[:, 0], angles_of(local))
    rows = to_rows(poses, poses[np.arange(-1, len(joints) - 1).clip(0)], humanoid)
    rows[0, PATH] = rows[1, PATH]

    animation = humanoid.animation(poses)
    clearances = humanoid.clearances_m(animation)
    ground = _ground_m(clearances.min((1, 2)))
    rows[:, [HEIGHT.start, *map(height_column, MARKERS)]] -= ground[:, None]
    prop = None
    if _rise_m(motion) * humanoid.leg_m / leg > _HIGHEST_GROUND_M:
        prop = "stairs, a platform or something to hang from"
    elif _overhangs(animation, clearances - ground[:, None, None] < _TOUCHING_M, humanoid):
        prop = "a seat or something to lean on"
    place, heading = joints[0, 0] * (1, 0, 1), float(heading_of(poses.turn[:1])[0])
    return Reference(rows, joints - ground[:, None, None] * Y, place, heading, prop)


def _ground_m(lowest_m: Floats, fps: float = CONTROL_HZ) -> Floats:
    """The height under a body, which in a recording drifts by centimetres. Jumps stay jumps."""
    steady = np.median(windows(lowest_m, 1), -1)
    radius = round(_LONGEST_FLIGHT_S * fps / 2)
    return smoothed(windows(windows(steady, radius).min(-1), radius).max(-1), 0.2 * fps)


def _rise_m(motion: Motion) -> float:
    return float(np.ptp(_ground_m(motion.joints[..., 1].min(1), motion.fps)))


def _overhangs(animation: Animation, touching: np.ndarray, humanoid: Humanoid) -> bool:
    """Whether the body rests for a while with its weight outside all that touches the floor."""
    ends = humanoid.capsule_ends(animation)
    masses = np.array([capsule.mass_kg for capsule in humanoid.capsules])
    centre = np.einsum("tced,c->td", ends, masses) / (2 * MASS_KG)
    axes = facing(heading_of(animation.rotations[:, 0]))
    spread = (ends.reshape(len(ends), -1, 3) - centre[:, None]) @ axes
    supports = touching.reshape(len(ends), -1, 1)
    gaps = [np.where(supports, side * spread[..., ::2], np.inf).min(1) for side in (1, -1)]
    is_at_rest = length(velocities(centre, CONTROL_HZ)) < _AT_REST_M_S
    overhanging = is_at_rest & (np.max(gaps, (0, 2)) > _OVERHANG_M)
    return bool(overhanging.sum() > _LONGEST_OVERHANG_S * CONTROL_HZ)
