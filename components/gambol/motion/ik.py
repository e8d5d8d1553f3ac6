"""Joint rotations from joint positions, in closed form and for all frames at once.

World rotations here start from the T-pose of `body.py`, where each of them is the identity.
"""

import numpy as np

from gambol.motion import body
from gambol.motion.body import Limb
from gambol.motion.curves import ramp, smoothed, velocities, windows
from gambol.motion.rotations import (
    X,
    Y,
    Z,
    about,
    arc,
    basis,
    dot,
    length,
    perpendicular,
    turn,
    unit,
)
from gambol.motion.skeleton import Floats, Skeleton

_MAX_JERK_RAD = np.radians(12)
"""How far a limb's twist may stray from its course over the nearest frames."""
_LONG_BONES = ("spine2", "shoulder", "elbow", "wrist", "knee", "ankle")


def solve_rotations(joints: Floats, skeleton: Skeleton, fps: float) -> Floats:
    """[T, J, 3] positions to [T, J, 3, 3] world rotations."""
    joints = joints.astype(np.float64)
    rest = body.standard_offsets(skeleton)
    chest = body.chest(skeleton)
    world = np.tile(np.eye(3), (*joints.shape[:2], 1, 1))
    world[:, 0], world[:, chest] = _pelvis(joints, rest, skeleton), _chest(joints, rest, skeleton)
    joints = _with_rigid_bones(joints, world, skeleton)

    in_limbs = {joint for limb in body.limbs(skeleton) for joint in (limb.top, limb.hinge)}
    spine = skeleton.chains[2][: skeleton.chains[2].index(chest) + 1]
    for joint, parent in enumerate(skeleton.parents):
        if joint in (0, chest):
            continue
        below = body.children(skeleton.parents, joint)
        if not below:
            world[:, joint] = world[:, parent]
        elif joint in spine:
            share = spine.index(joint) / (len(spine) - 1)
            left = (1 - share) * world[:, 0, :, 0] + share * world[:, chest, :, 0]
            up = joints[:, below[0]] - joints[:, joint]
            world[:, joint] = basis(up, left) @ basis(rest[below[0]], X).T
        elif parent == chest and joint not in in_limbs:
            bone = joints[:, below[0]] - joints[:, joint]
            world[:, joint] = aimed(world[:, parent], rest[below[0]], bone)

    for limb in body.limbs(skeleton):
        trunk = world[:, 0 if limb.is_leg else chest]
        world[:, limb.top], world[:, limb.hinge] = limb_rotations(joints, limb, trunk, fps)
        world[:, limb.end] = world[:, limb.hinge]
        if limb.is_leg:
            _place_foot(world, joints, limb, skeleton, fps)
    return world


def aimed(rotations: Floats, rest_direction: Floats, direction: Floats) -> Floats:
    """The rotations, turned as little as will point a bone along a world direction."""
    return arc(turn(rotations, rest_direction), direction) @ rotations


def limb_rotations(joints: Floats, limb: Limb, trunk: Floats, fps: float) -> tuple[Floats, Floats]:
    """World rotations of a limb's two bones, twisted so that the lower one swings on a hinge."""
    along, bends_to = (-Y, -Z) if limb.is_leg else (limb.side * X, Z)
    upper = unit(joints[:, limb.hinge] - joints[:, limb.top], along)
    lower = unit(joints[:, limb.end] - joints[:, limb.hinge], along)
    if limb.is_leg:
        # A swing has no defined twist opposite its start, so start in the middle of the range.
        relaxed = aimed(trunk @ arc(-Y, Z - Y), along, upper)
    else:
        # An arm rolls outwards as it rises above the shoulder.
        raised = np.maximum(dot(upper, trunk[..., 1]), 0)
        relaxed = aimed(trunk, along, upper) @ about(X, np.radians(-100) * raised)

    seen = turn(relaxed.mT, lower)
    twist = np.arctan2(dot(seen, np.cross(along, bends_to)), dot(seen, bends_to))
    bend_deg = np.degrees(np.arccos(dot(upper, lower).clip(-1, 1)))
    # A straight limb shows no twist, and one bent backwards is overstretched, not turned round.
    limits_deg = (130, 80) if limb.is_leg else (178, 135)
    trust = ramp(bend_deg, 6, 35) * ramp(np.degrees(np.abs(twist)), *limits_deg)
    nearby = smoothed(trust * twist, 0.15 * fps) / (smoothed(trust, 0.15 * fps) + 0.05)
    twist = trust * twist + (1 - trust) * nearby
    steady = smoothed(twist, 0.1 * fps)
    top = relaxed @ about(along, steady + np.clip(twist - steady, -_MAX_JERK_RAD, _MAX_JERK_RAD))
    # The smallest turn is unsteady in a limb folded flat, so most of that turn goes on the hinge.
    folded = about(np.cross(along, bends_to), np.radians(2 * np.maximum(bend_deg - 90, 0)))
    return top, aimed(top @ folded, along, lower)


def reach(legs: Floats, goals: Floats, hinges: Floats, fps: float) -> tuple[Floats, Floats]:
    """Bend both legs so that the ankles reach their goals, lowering the hips where they must.

    Args:
        legs: [T, 2, 3, 3] positions of each leg's hip, knee and ankle, Y up.
        goals: [T, 2, 3] for the ankles.
        hinges: [T, 2, 3] knee axes, pointing to the body's left.

    Returns:
        [T] drops of the hips, and [T, 2, 2, 3, 3] world turns of each thigh and shin.
    """
    bones = np.diff(legs, axis=2)
    thigh, shin = np.moveaxis(length(bones), -1, 0)
    old, new = bones.sum(2), goals - legs[:, :, 0]
    # A knee snaps as it locks, so no leg is made straighter than this unless it already was.
    longest = np.maximum(length(old), 0.995 * (thigh + shin))
    short = -new[..., 1] - np.sqrt(np.maximum(longest**2 - length(new[..., ::2]) ** 2, 0))
    short = short.clip(0, 0.08 * longest) * ramp(-new[..., 1] / longest, 0.6, 0.8)
    drop = smoothed(windows(short.max(1), round(0.1 * fps)).max(-1), 0.06 * fps)
    new[..., 1] += drop[:, None]

    span = np.clip(length(new), np.abs(thigh - shin) + 1e-9, longest)
    along = (thigh**2 - shin**2 + span**2) / (2 * span)
    out = np.sqrt(np.maximum(thigh**2 - along**2, 0))
    # The knee keeps its own bend, and any more goes the way that its hinge allows.
    bend = bones[:, :, 0] - dot(bones[:, :, 0], unit(old))[..., None] * unit(old)
    more = 2 * np.maximum(out - length(bend), 0) + 0.01 * thigh
    pointing = perpendicular(unit(old), bend + more[..., None] * np.cross(unit(old), hinges))
    knee = along[..., None] * unit(new) + out[..., None] * turn(arc(old, new), pointing)
    return drop, arc(bones, np.stack([knee, span[..., None] * unit(new) - knee], axis=2))


def _across(joints: Floats, skeleton: Skeleton, parent: int) -> Floats:
    """[T, 2, 3]: the joint's left and right children."""
    below = body.children(skeleton.parents, parent)
    by_side = {skeleton.joint_names[joint].partition("_")[0]: joint for joint in below}
    return joints[:, [by_side[side] for side in body.SIDES]]


def _pelvis(joints: Floats, rest: Floats, skeleton: Skeleton) -> Floats:
    hips, waist = _across(joints, skeleton, 0), skeleton.chains[2][1]
    rest_up = rest[waist] - _across(rest[None], skeleton, 0)[0].mean(0)
    # The line of the hips is kept exactly, since any error in it would move the feet.
    measured = basis(unit(hips[:, 0] - hips[:, 1], X), joints[:, waist] - hips.mean(1))
    return measured @ basis(X, rest_up).T


def _chest(joints: Floats, rest: Floats, skeleton: Skeleton) -> Floats:
    chest, neck = body.chest(skeleton), skeleton.joint_names.index("neck")
    sides = _across(joints, skeleton, chest)
    up = joints[:, neck] - joints[:, skeleton.parents[neck]]
    return basis(up, unit(sides[:, 0] - sides[:, 1], X)) @ basis(rest[neck], X).T


def _with_rigid_bones(joints: Floats, world: Floats, skeleton: Skeleton) -> Floats:
    """The nearest positions that a skeleton with fixed bones can take."""
    offsets = body.fitted_offsets(joints, world, skeleton)
    lengths = length(skeleton.bones(joints)).mean(0)
    rigid = joints.copy()
    for joint, parent in enumerate(skeleton.parents[1:], start=1):
        if parent in (0, body.chest(skeleton)):
            bone = turn(world[:, parent], offsets[joint])
        else:
            # A long bone can make up for its parent's error. A short one would wobble.
            start = rigid if body.part(skeleton.joint_names[joint]) in _LONG_BONES else joints
            bone = lengths[joint - 1] * unit(joints[:, joint] - start[:, parent])
        rigid[:, joint] = rigid[:, parent] + bone
    return rigid


def _place_foot(world: Floats, joints: Floats, leg: Limb, skeleton: Skeleton, fps: float) -> None:
    ankle, tip = joints[:, leg.end], joints[:, leg.tip]
    forwards, shin = unit(tip - ankle, Z), world[:, leg.hinge]
    rest = turn(about(X, _standing_pitch(ankle, forwards, shin, fps)), Z)
    foot = aimed(shin, rest, forwards)
    # Positions say nothing of a foot's roll. Near the floor, its sole is level from side to side.
    grounded = ramp(tip[:, 1], 0.15, 0.05) * ramp(shin[:, 1, 1], 0.3, 0.7)
    level = np.cross(Y, forwards)
    weight = 4 * grounded * ramp(dot(level, foot[..., 0]), 0, 0.6)
    foot = basis(forwards, foot[..., 0] + weight[:, None] * level) @ basis(rest, X).T
    world[:, leg.end] = foot
    ball = body.children(skeleton.parents, leg.end)[0]
    if ball == leg.tip:
        # As the heel rises, the toes bend and stay on the floor.
        heel_rise = np.arcsin(np.clip(-foot[:, 1, 2], 0, 0.85))
        world[:, ball] = foot @ about(X, -grounded * heel_rise)
    else:
        toes = tip - joints[:, ball]
        world[:, ball] = world[:, leg.tip] = aimed(foot, turn(foot.mT, toes).mean(0), toes)


def _standing_pitch(ankle: Floats, forwards: Floats, shin: Floats, fps: float) -> float:
    """How far the foot's bone points down when its sole is flat. Datasets differ by 15 degrees."""
    standing = (shin[:, 1, 1] > 0.9) & (length(velocities(ankle, fps)) < 0.6)
    if not standing.any():
        return float(np.radians(22))
    standing &= ankle[:, 1] <= np.median(ankle[standing, 1])
    return float(np.arcsin(np.clip(np.median(-forwards[standing, 1]), 0, 0.6)))
