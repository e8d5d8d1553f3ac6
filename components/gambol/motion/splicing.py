"""Putting new frames into a motion so that they meet the old ones, which stay as they are."""

import numpy as np

from gambol.motion.body_fit import with_bone_lengths
from gambol.motion.curves import sampled
from gambol.motion.features import facing_yaws
from gambol.motion.ik import solve_rotations
from gambol.motion.motion import Motion
from gambol.motion.rig import to_local, to_world
from gambol.motion.rotations import (
    Y,
    about,
    from_quaternions,
    from_rotation_vectors,
    length,
    to_quaternions,
    to_rotation_vectors,
    turn,
)
from gambol.motion.skeleton import Floats, Skeleton

_GROUND = np.array([1.0, 0, 1])
_BLEND_S = 0.5
_CREEP_M_S = 0.1


def bridged(joints: Floats, start: int, stop: int) -> Floats:
    """The frames `start:stop` as a straight line between their neighbours, or as the only one."""
    first = joints[start - 1 if start else stop]
    last = joints[stop] if stop < len(joints) else first
    share = np.arange(1, stop - start + 1)[:, None, None] / (stop - start + 1)
    return np.concatenate([joints[:start], first + share * (last - first), joints[stop:]])


def spliced(
    old: Floats, new: Floats, start: int, stop: int, skeleton: Skeleton, fps: float
) -> Floats:
    """`old` with `new`'s frames `start:stop`, moved and bent to meet both ends at their speed.

    Both are [T, J, 3]. Around the span, `new` is a rough copy of `old`, anywhere on the floor.
    """
    seams = [seam for seam in ((start - 1, 1), (stop, -1)) if 0 <= seam[0] < len(old)]
    ends = [frame for frame, _ in seams]
    new = _placed(new.astype(np.float64), old, ends or [0], skeleton, fps)
    blend, offsets = min(_BLEND_S * fps, stop - start + 1), old - new
    for frame, inwards in seams:
        outer = frame - inwards
        drift = offsets[frame] - offsets[outer] if 0 <= outer < len(old) else 0
        gone = (inwards * (np.arange(start, stop) - frame) / blend).clip(max=1)[:, None, None]
        new[start:stop] += (1 - gone) ** 2 * (
            (1 + 2 * gone) * offsets[frame] + gone * blend * drift
        )
    if ends:
        lengths = _between(length(skeleton.bones(old[ends])), ends, start, stop)
        new[start:stop] = with_bone_lengths(new[start:stop], lengths, skeleton)
    return np.concatenate([old[:start], new[start:stop].astype(old.dtype), old[stop:]])


def _placed(new: Floats, old: Floats, ends: list[int], skeleton: Skeleton, fps: float) -> Floats:
    """`new`, turned and moved so that it stands and faces as `old` does at each of `ends`."""
    first, last = ends[0], ends[-1]
    gaps = np.unwrap(facing_yaws(old[ends], skeleton) - facing_yaws(new[ends], skeleton))
    ground = new[:, 0] * _GROUND
    steps = np.diff(ground, axis=0, prepend=ground[:1])
    # A gap is closed mostly while the body travels, where a longer or shorter stride hides it.
    shares = (length(steps) + _CREEP_M_S / fps).cumsum()
    shares = ((shares - shares[first]) / (shares[last] - shares[first] or 1)).clip(0, 1)
    turns = about(Y, gaps[0] + shares * (gaps[-1] - gaps[0]))
    path = turn(turns, steps).cumsum(0)
    misses = old[ends, 0] * _GROUND - path[ends]
    path += misses[0] + shares[:, None] * (misses[-1] - misses[0])
    return (new - ground[:, None]) @ turns.mT + path[:, None]


def _between(values: Floats, ends: list[int], start: int, stop: int) -> Floats:
    """One value for each of the frames `start:stop`, from one for each of `ends`."""
    return sampled(values, (np.arange(start, stop) - ends[0]) / (ends[-1] - ends[0] or 1))


def with_span(motion: Motion, joints: Floats, first: int, start: int, stop: int) -> Motion:
    """The motion with new frames `start:stop`, which may run past its end.

    `joints` holds them with some frames on either side, from frame `first` on.
    """
    span = slice(start - first, stop - first)
    whole = np.concatenate([motion.joints[:start], joints[span], motion.joints[stop:]])
    if motion.rotations is None:
        return Motion(whole, motion.fps, motion.skeleton)
    parents = motion.skeleton.parents
    solved = solve_rotations(joints, motion.skeleton, motion.fps)
    world = solved[span]
    if ends := [frame for frame in (start - 1, stop) if 0 <= frame < len(motion)]:
        # Joints say nothing of a bone's twist, so it carries over from the frames on either side.
        true = to_world(from_quaternions(motion.rotations[ends]), parents)
        twists = solved[np.subtract(ends, first)].mT @ true
        change = to_rotation_vectors(twists[:1].mT @ twists)
        world = world @ twists[0] @ from_rotation_vectors(_between(change, ends, start, stop))
    made = to_quaternions(to_local(world, parents))
    rotations = np.concatenate([motion.rotations[:start], made, motion.rotations[stop:]])
    return Motion(whole, motion.fps, motion.skeleton, rotations)
