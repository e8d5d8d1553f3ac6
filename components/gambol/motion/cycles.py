"""Loops and motion on the spot, as game engines want them."""

from dataclasses import replace

import numpy as np

from gambol.errors import InputError
from gambol.motion.curves import smoothed, velocities
from gambol.motion.motion import Motion
from gambol.motion.rotations import length, to_quaternions
from gambol.motion.skeleton import Floats

MAX_SEARCH_FRAMES = 3000
_SHORTEST_CYCLE_S = 0.5
_MAX_MISMATCH_M = 0.07
_GROUND = np.array([1.0, 0, 1])


def looped(motion: Motion) -> Motion:
    """Whole cycles of the motion. The last frame is the first one again, further along."""
    start, stop = _find_cycle(motion)
    joints = motion.joints.astype(np.float64)
    cycle = joints[start : stop + 1].copy()
    travel = (cycle[-1, 0] - cycle[0, 0]) * _GROUND
    cycle -= np.linspace(0, 1, len(cycle))[:, None, None] * (cycle[-1] - cycle[0] - travel)
    # Arrive at the seam with the step that first led into the cycle.
    surplus = (cycle[-1] - cycle[-2]) - (joints[start] - joints[start - 1])
    count = max(2, min(round(0.3 * motion.fps), stop - start))
    left = np.arange(count, -1, -1)
    cycle[-len(left) :] += surplus * (left * ((count - left) / (count - 1)) ** 2)[:, None, None]

    # Rotations are solved with a cycle on either side, so that they meet at the seam too.
    repeated = np.concatenate([cycle[:-1] + lap * travel for lap in range(-2, 3)])
    frames = len(cycle) - 1
    solved = Motion(repeated, motion.fps, motion.skeleton).animation()[2 * frames : 3 * frames + 1]
    joints = solved.positions - cycle[0, 0] * _GROUND
    return Motion(joints, motion.fps, motion.skeleton, to_quaternions(solved.rotations))


def in_place(motion: Motion, *, is_loop: bool = False) -> tuple[Motion, float]:
    """The motion without its travel but with its sway, and the speed taken out, in m/s."""
    ground = motion.joints[:, 0] * _GROUND
    path = np.linspace(ground[0], ground[-1], len(motion))
    if not is_loop:
        path += smoothed(ground - path, 0.4 * motion.fps)
    speed = length(velocities(path, motion.fps)).mean()
    return replace(motion, joints=motion.joints - path[:, None]), float(speed)


def _find_cycle(motion: Motion) -> tuple[int, int]:
    """The two frames that are most alike in pose and speed, with the clip's action between them."""
    if len(motion) > MAX_SEARCH_FRAMES:
        raise InputError(
            f"--loop searches up to {MAX_SEARCH_FRAMES} frames, and this clip has {len(motion)}. "
            "Shorten it, or lower --fps."
        )
    joints = motion.joints.astype(np.float64)
    poses = (joints - joints[:, :1] * _GROUND).reshape(len(joints), -1)
    speeds = velocities(joints, motion.fps).reshape(len(joints), -1)
    scale = motion.skeleton.joint_count**-0.5
    apart = _distances(scale * poses)
    mismatch = np.hypot(apart, _distances(0.1 * scale * speeds))
    # From each start, the furthest that the pose has been by each stop.
    range_m = np.maximum.accumulate(np.triu(apart), axis=1)
    starts, stops = np.ogrid[: len(joints), : len(joints)]
    frames = stops - starts
    is_idle = apart.max() < _MAX_MISMATCH_M
    usable = (starts > 0) & (frames >= max(2, _SHORTEST_CYCLE_S * motion.fps))
    usable &= mismatch < _MAX_MISMATCH_M
    if not is_idle:
        usable &= (mismatch < 0.4 * range_m) & (range_m > 0.3 * apart.max())
    if not usable.any():
        raise InputError(
            "The clip has no cycle: it never returns to a pose at the same speed and heading. "
            "Use a longer or more repetitive motion, or drop --loop."
        )
    nearly_best = usable & (mismatch <= mismatch[usable].min() + 0.005)
    start, stop = np.unravel_index((frames * nearly_best).argmax(), frames.shape)
    return int(start), int(stop)


def _distances(rows: Floats) -> Floats:
    squares = (rows * rows).sum(1)
    return np.sqrt(np.maximum(squares[:, None] + squares - 2 * rows @ rows.T, 0))
