"""Holding planted feet still and on the floor."""

import numpy as np
from numpy.typing import NDArray

from gambol.motion import body
from gambol.motion.curves import ramp, smoothed, velocities, windows
from gambol.motion.ik import reach
from gambol.motion.rig import Animation, to_local
from gambol.motion.rotations import length
from gambol.motion.skeleton import Floats, Skeleton

_CONTACT_HEIGHT_M = 0.06
_STILL_M_S = 0.35
_FASTEST_SLIP_M_S = 2.0
_CLEARANCE_M = 0.06
_MAX_SHIFT_M = 0.15


def lock_feet(animation: Animation, skeleton: Skeleton) -> Animation:
    """Settle the body on the floor, let the planted feet set its travel, then pin each of them."""
    fps, legs = animation.fps, body.leg_joints(skeleton)
    tips = [leg.tip for leg in body.legs(skeleton)]
    joints = animation.positions.copy()
    joints[..., 1] -= _hover(joints[..., 1].min(1), fps)[:, None]

    rest = animation.rig.at_rest().positions[0, :, 1]
    heels = joints[:, legs[:, 2], 1] - (rest[legs[:, 2]] - rest[tips])
    soles = np.minimum(joints[:, tips, 1], heels)
    joints[..., ::2] -= _glide(joints[:, 0], joints[:, tips], soles, fps)[:, None]

    toes = joints[:, tips]
    planted = _planted(toes[..., ::2], soles, fps)
    shifts = np.stack([_pinning(toes[:, n], soles[:, n], planted[:, n], fps) for n in (0, 1)], 1)
    # A foot that travels is lifted clear of the floor, and none goes under it.
    speed = length(velocities((toes + shifts)[..., ::2], fps))
    lift = _CLEARANCE_M * ramp(speed, 0.15, 0.6) * ~planted
    rise = smoothed(np.maximum(shifts[..., 1], lift - toes[..., 1]), 0.05 * fps)
    shifts[..., 1] = np.max([rise, 0.85 * lift - toes[..., 1], -soles], axis=0)

    world = animation.world_rotations.copy()
    goals = joints[:, legs[:, 2]] + shifts
    drop, turns = reach(joints[:, legs], goals, world[:, legs[:, 0]][..., 0], fps)
    world[:, legs[:, :2]] = turns @ world[:, legs[:, :2]]
    hips = joints[:, 0] - drop[:, None] * [0, 1, 0]
    return body.animated(animation.rig, to_local(world, skeleton.parents), hips, fps)


def _hover(lowest: Floats, fps: float) -> Floats:
    """[T] heights of the body over the floor. Jumps are too brief to count, and stairs too high."""
    base = smoothed(windows(lowest, round(0.3 * fps)).min(-1), 0.15 * fps)
    return base * ramp(base, 0.25, 0.12)


def _planted(toes: Floats, soles: Floats, fps: float) -> NDArray[np.bool_]:
    """[T, 2]: a low foot is planted if it is still, or slips while it bears the weight."""
    speed = length(velocities(toes, fps))
    # A centimetre of height counts for as much as 0.2 m/s of speed.
    lightness = speed + 20 * soles
    supporting = (lightness <= lightness[:, ::-1]) & (lightness < _FASTEST_SLIP_M_S)
    rising = np.abs(velocities(soles, fps)) > 0.5
    planted = (soles < _CONTACT_HEIGHT_M) & ~rising & ((speed < _STILL_M_S) | supporting)
    return windows(planted.astype(float), max(1, round(0.04 * fps))).mean(-1) > 0.5


def _glide(hips: Floats, toes: Floats, soles: Floats, fps: float) -> Floats:
    """[T, 2]: how far the planted feet have slid over the ground, with the body on them."""
    toes, glide = toes[..., ::2], np.zeros((len(toes), 2))
    # Travel is part of what was asked for, so only a share of it may go.
    limit = (0.1 + 0.3 * smoothed(length(velocities(hips[:, ::2], fps)), 0.2 * fps)) / fps
    for _ in range(2):  # Once the worst of a glide is gone, more of the contacts show.
        planted = _planted(toes - glide[:, None], soles, fps)
        held = (planted[1:] & planted[:-1])[..., None]
        steps = (np.diff(toes, axis=0) * held).sum(1) / np.maximum(held.sum(1), 1)
        steps = smoothed(np.concatenate([np.zeros((1, 2)), steps]), 0.2 * fps)
        glide = (steps * (limit / np.maximum(length(steps), limit))[:, None]).cumsum(0)
    return glide - glide[0]


def _pinning(toe: Floats, sole: Floats, planted: NDArray[np.bool_], fps: float) -> Floats:
    """[T, 3] shifts that hold one foot at one place in each contact, and fade between them."""
    shifts = np.zeros_like(toe)
    if not planted.any():
        return shifts
    edges = np.flatnonzero(np.diff(planted, prepend=False, append=False))
    for start, stop in edges.reshape(-1, 2):
        shifts[start:stop] = toe[start:stop].mean(0) - toe[start:stop]
    shifts[:, 1] = 0
    shifts *= (_MAX_SHIFT_M / np.maximum(length(shifts), _MAX_SHIFT_M))[:, None]
    shifts[:, 1] = -sole
    frames, held = np.arange(len(toe)), np.flatnonzero(planted)
    between = np.stack([np.interp(frames, held, curve[held]) for curve in shifts.T], axis=-1)
    nearness = np.minimum(1, 2 * smoothed(planted.astype(float), 0.15 * fps))
    return np.where(planted[:, None], shifts, between * nearness[:, None])
